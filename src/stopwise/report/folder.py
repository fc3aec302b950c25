"""Keep a new report from replacing a user's files, or a notebook that has been edited."""

import hashlib
from pathlib import Path

import nbformat

from stopwise.compendium.errors import CompendiumError
from stopwise.compendium.publish import require_room
from stopwise.report import COEFFICIENTS, MODEL, NOTEBOOK, PAGE, SUMMARY

FILES = {PAGE, COEFFICIENTS, SUMMARY, MODEL, NOTEBOOK}
_DIGEST = "stopwise_cells"


def check_folder(out: Path) -> None:
    """Refuse a folder in which a new report would destroy something."""
    require_room(out, FILES)
    if (out / NOTEBOOK).exists() and _is_edited(out / NOTEBOOK):
        raise CompendiumError(
            f"{out / NOTEBOOK} has been edited, and the report would overwrite it. "
            "Rename or delete it, or choose another --out."
        )


def seal_notebook(path: Path) -> None:
    """Record the notebook's cells in it, so that a later edit shows."""
    notebook = nbformat.read(path, as_version=4)
    notebook.metadata[_DIGEST] = _digest(notebook)
    nbformat.write(notebook, path)


def _is_edited(path: Path) -> bool:
    try:
        notebook = nbformat.read(path, as_version=4)
    except ValueError, nbformat.ValidationError:
        return True
    return notebook.metadata.get(_DIGEST) != _digest(notebook)


def _digest(notebook: nbformat.NotebookNode) -> str:
    return hashlib.sha256(repr([cell.source for cell in notebook.cells]).encode()).hexdigest()
