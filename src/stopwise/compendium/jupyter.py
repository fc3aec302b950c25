"""Turn an executed notebook into one that reads well in a plain JupyterLab."""

from collections.abc import Iterator
from copy import deepcopy

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from stopwise.compendium.live import GLUED_TEXT, fill
from stopwise.compendium.markup import PlainMarkdown

# MyST-NB stores a glued output under this prefix to its MIME types, which Jupyter does not show.
_HIDDEN = "application/papermill.record/"

_LIVE_TEXT = """\
# Run this first. It keeps the numbers in the text equal to those of your run.
from stopwise.compendium.live import LiveText

show_text = LiveText()"""
_NO_SLIDER = "*A figure with a slider appears here when you choose Run All Cells in the Run menu.*"


def for_jupyter(notebook: NotebookNode, plain: PlainMarkdown, page: str) -> NotebookNode:
    """Return a copy that shows its figures and tables, and has plain text and its references.

    Text that quotes the run becomes the output of a folded cell, so a new run replaces it.
    """
    notebook, values = _with_outputs_shown(notebook)
    for position, cell in enumerate(notebook.cells):
        if cell.cell_type == "markdown":
            cell.source = text = plain(cell.source, page)
            if GLUED_TEXT.search(text):
                lines = "".join(f"    {line!r}\n" for line in text.splitlines(keepends=True))
                notebook.cells[position] = new_code_cell(
                    f"# Text, with the numbers of the run\nshow_text(\n{lines})",
                    metadata={"jupyter": {"source_hidden": True}},
                    outputs=[_markdown_output(fill(text, values))],
                )
        elif cell.cell_type == "code":
            # Jupyter strips the drawing from a notebook that is not trusted, and leaves its digits.
            cell.outputs = [
                _markdown_output(_NO_SLIDER) if _is_slider(output) else output
                for output in cell.outputs
            ]
    notebook.cells.insert(0, new_code_cell(_LIVE_TEXT))
    if references := plain.references(page):
        notebook.cells.append(new_markdown_cell(references))
    return notebook


def _markdown_output(text: str) -> NotebookNode:
    return new_output("display_data", {"text/markdown": text})


def _is_slider(output: NotebookNode) -> bool:
    return "slider-figure" in output.get("data", {}).get("text/html", "")


def _with_outputs_shown(notebook: NotebookNode) -> tuple[NotebookNode, dict[str, str]]:
    """Return a copy that shows the glued figures and tables, and the glued numbers by key."""
    notebook = deepcopy(notebook)
    show_glued(notebook, shown=True)
    values = {
        output.metadata.scrapbook.name: output.data.pop("text/plain").strip("'\"")
        for output in _glued(notebook)
        if set(output.data) == {"text/plain"}
    }
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("data") != {}]
    return notebook, values


def _glued(notebook: NotebookNode) -> Iterator[NotebookNode]:
    for cell in notebook.cells:
        yield from (o for o in cell.get("outputs", []) if "scrapbook" in o.get("metadata", {}))


def show_glued(notebook: NotebookNode, *, shown: bool) -> None:
    """Show each glued output under its cell, or leave it for the page to place."""
    prefix = "" if shown else _HIDDEN
    for output in _glued(notebook):
        output.data = {prefix + kind.removeprefix(_HIDDEN): x for kind, x in output.data.items()}
        output.metadata.scrapbook.mime_prefix = prefix
