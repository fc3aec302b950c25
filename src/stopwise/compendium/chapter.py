"""Turn an executed notebook into a page of the book."""

import ast
import json
import shlex
from copy import deepcopy
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from stopwise.compendium.claims import anchor, verdicts_of
from stopwise.compendium.fingerprint import named_files
from stopwise.compendium.jupyter import show_glued
from stopwise.compendium.parameters import Job
from stopwise.compendium.source import ARCHIVE, FOLDER

_LONGEST_UNFOLDED = 14

_RERUN = """\
````{{admonition}} Rerun this chapter
:class: rerun

It ran with these parameters:

```python
{parameters}
```

To repeat the run, download <a href="../{archive}">the source that made this book</a>.{repository}
Then run these commands beside the file, with Python 3.15:

```sh
python3 -m zipfile -e {archive} .
cd {folder}
python3 -m venv .venv
source .venv/bin/activate
pip install -c requirements.txt -e ".[book]"
{command}
```
{absent}
Next time you need only the last command, to which `-p KEY VALUE` adds a change of parameter.
You can also {{download}}`download the notebook <{download}>` for JupyterLab in that environment.
````"""

_ABSENT = """
This page was made with data that the archive does not include, so that command can give other
numbers. If you have the data, put it in that folder and add `{options}`.
The downloaded notebook names the same data among its parameters.
"""


def parameters_of(notebook: NotebookNode) -> dict[str, Any]:
    """Return the values that replaced an executed notebook's defaults."""
    return dict(notebook.metadata.papermill.parameters)


def page(
    notebook: NotebookNode, job: Job, *, profile: str, download: str, repository: str = ""
) -> NotebookNode:
    """Return the book's page, which anchors its checks and ends with how to rerun it.

    Parameters
    ----------
    notebook : NotebookNode
        The executed notebook.
    job : Job
        What the profile alone would have run. The command passes any other value with ``-p``,
        but for files, which a reader may lack.
    profile : str
    download : str
        The path from the page to the notebook's `for_jupyter` copy.
    repository : str, optional
        The address of the project's repository.
    """
    command = ["stopwise", "run", job.notebook.name, "--profile", profile]
    file_options: list[str] = []
    for key, value in (job.values | parameters_of(notebook)).items():
        # Compared as JSON, in which the notebook has stored a tuple as a list.
        if json.dumps(value, sort_keys=True) != json.dumps(job.values[key], sort_keys=True):
            options = file_options if any(named_files(value)) else command
            value = _without_folders(value)
            options += ["-p", key, value if isinstance(value, str) else json.dumps(value)]

    notebook = portable(notebook)
    show_glued(notebook, shown=False)
    cells, boxes = [], []
    anchored: set[str] = set()
    for cell in notebook.cells:
        tags = cell.metadata.setdefault("tags", [])
        if "parameters" in tags:
            box = _RERUN.format(
                parameters=cell.source,
                command=shlex.join(command),
                absent=_ABSENT.format(options=shlex.join(file_options)) if file_options else "",
                download=download,
                archive=ARCHIVE,
                folder=FOLDER,
                repository=repository and f" Its repository is <{repository}>.",
            )
            boxes.append(new_markdown_cell(box, id=cell.id))
            continue
        if cell.cell_type == "code" and len(cell.source.splitlines()) > _LONGEST_UNFOLDED:
            tags.append("hide-input")
        new = {anchor(v.name) for v in verdicts_of(cell) if not v.is_control} - anchored
        cells += [new_markdown_cell(f'<div id="{name}"></div>') for name in sorted(new)]
        anchored |= new
        cells.append(cell)
    notebook.cells = cells + boxes
    return notebook


def portable(notebook: NotebookNode) -> NotebookNode:
    """Return a copy with one cell of parameters, which names no folder of this machine."""
    values, notebook = parameters_of(notebook), deepcopy(notebook)
    del notebook.metadata["papermill"]
    notebook.cells = [c for c in notebook.cells if "injected-parameters" not in _tags(c)]
    for cell in notebook.cells:
        cell.metadata.pop("papermill", None)
        cell.metadata.pop("execution", None)
        if "parameters" in _tags(cell):
            cell.source = _with_values(cell.source, values)
    return notebook


def _tags(cell: NotebookNode) -> list[str]:
    return cell.metadata.get("tags", [])


def _with_values(source: str, values: dict[str, Any]) -> str:
    # Edited in place, to keep the comments. The parser counts columns in bytes.
    lines = source.encode().splitlines(keepends=True)
    statement: Any
    for statement in reversed(ast.parse(source).body):
        target: Any = (
            statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
        )
        if target.id in values:
            old, new = statement.value, repr(_without_folders(values[target.id])).encode()
            first, last = old.lineno - 1, old.end_lineno - 1
            line = lines[first][: old.col_offset] + new + lines[last][old.end_col_offset :]
            lines[first : last + 1] = [line]
    return b"".join(lines).decode()


def _without_folders(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_folders(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_folders(item) for item in value]
    return next((path.name for path in named_files(value)), value)
