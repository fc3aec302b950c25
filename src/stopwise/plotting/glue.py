"""Hand the results of a run to the text of its page. Keys are local to a notebook."""

import re
from collections.abc import Mapping, Sequence
from io import BytesIO

import numpy as np
from IPython.display import Image, Markdown
from matplotlib.figure import Figure
from myst_nb import glue  # type: ignore[import-untyped]

# In characters. A longer cell is text, and the site wraps only cells that are aligned left.
LONGEST_NUMBER, LONGEST_NUMBER_WITH_WORDS = 40, 20


def glue_values(**values: float | str | np.generic) -> None:
    """Store numbers or strings for roles such as ``{glue:text}`key:.2f```."""
    for key, value in values.items():
        # The page would otherwise show NumPy's repr, "np.float64(0.5)".
        glue(key, value.item() if isinstance(value, np.generic) else value, display=False)


def glue_figure(key: str, figure: Figure) -> None:
    """Store a figure for a ``{glue:figure} key`` directive, which adds caption and alt text."""
    png = BytesIO()
    figure.savefig(png, format="png", dpi=200, facecolor="white", metadata={"Software": None})
    glue(key, Image(png.getvalue()))


def glue_table(key: str, rows: Sequence[Mapping[str, object]]) -> None:
    """Store a table for a ``{glue:md} key`` directive with the option ``:format: myst``.

    Parameters
    ----------
    key : str
        The name that the directive uses.
    rows : sequence of mappings
        Each maps the column headings to its cells. Floats get three significant digits.
    """
    headings = list(rows[0])
    cells = [[_cell(row[heading]) for heading in headings] for row in rows]
    _, *columns = zip(*cells, strict=True)
    alignments = [":--"] + ["--:" if _holds_numbers(column) else ":--" for column in columns]
    lines = [headings, alignments, *cells]
    glue(key, Markdown("\n".join(f"| {' | '.join(line)} |" for line in lines)))


def _holds_numbers(column: Sequence[str]) -> bool:
    return any(re.search(r"\d", cell) for cell in column) and all(
        len(cell) <= (LONGEST_NUMBER_WITH_WORDS if re.search("[a-z]{3}", cell) else LONGEST_NUMBER)
        for cell in column
    )


def _cell(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    return f"{value:.0f}" if abs(value) >= 99.95 else f"{value:#.3g}"
