"""The public displays, and the style and the helpers with which the book draws.

A chapter's own figures are in `stopwise.studies.chapters`, and start from `new_figure`.
A notebook hands a figure to `glue_figure`, and the numbers of its prose to `glue_values`.
The three displays need only matplotlib, and the rest needs the ``book`` extra.
"""

# Names are imported on first use, so that the displays work without the book's packages.
lazy from stopwise.plotting.displays import CVDisplay, PathDisplay, StoppingDisplay
lazy from stopwise.plotting.glue import glue_figure, glue_table, glue_values
lazy from stopwise.plotting.style import METHODS, new_figure

__all__ = [
    "METHODS",
    "CVDisplay",
    "PathDisplay",
    "StoppingDisplay",
    "glue_figure",
    "glue_table",
    "glue_values",
    "new_figure",
]
