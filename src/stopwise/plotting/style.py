"""The book's look, and the one colour and marker that each method has in every figure."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

INK = "#222222"
MUTED = "#999999"
WIDTH = 7.0


@dataclass(frozen=True)
class Method:
    """How a method appears. The marker tells it apart where colour cannot."""

    label: str
    color: str
    marker: str

    def line(self, **overrides: Any) -> dict[str, Any]:
        """Return the keywords of ``Axes.plot`` for a curve."""
        return {"label": self.label, "color": self.color, **overrides}

    def points(self, **overrides: Any) -> dict[str, Any]:
        """Return the keywords of ``Axes.plot`` for markers with no line."""
        return self.line(**{"marker": self.marker, "linestyle": "none", **overrides})


# The Okabe-Ito palette, with Tol's indigo, wine and olive. It has too few colours for the whole
# book, so a stopping rule shares one with a grid; no figure compares those two.
METHODS: Mapping[str, Method] = MappingProxyType(
    {
        "oracle": Method("best step (oracle)", INK, "*"),
        "balanced-oracle": Method("balanced oracle", MUTED, "P"),
        "true-noise": Method("discrepancy, true noise", "#56B4E9", "v"),
        "discrepancy": Method("discrepancy", "#0072B2", "o"),
        "two-step": Method("two-step", "#009E73", "s"),
        "hdaic": Method("HDAIC", "#CC79A7", "^"),
        "residual-ratio": Method("residual ratio", "#999933", "<"),
        "fdr": Method("default rule", "#882255", ">"),
        "leave-one-out": Method("early-stopped boosting", "#44AA99", "p"),
        "lasso-cv": Method("cross-validated Lasso", "#E69F00", "D"),
        "safe-cv": Method("certified cross-validation", "#332288", "h"),
        "exact-path": Method("exact path", INK, "*"),
        "safe-grid": Method("safe grid", "#0072B2", "o"),
        "unilateral-grid": Method("safe grid, unilateral", "#56B4E9", "v"),
        "uniform-grid": Method("uniform safe grid", "#009E73", "s"),
        "default-grid": Method("default grid", "#E69F00", "D"),
        "control": Method("control", "#D55E00", "X"),
    }
)


def new_figure(
    xlabel: str, ylabel: str, *titles: str, height: float = 3.4, sharey: bool = True
) -> tuple[Figure, list[Axes]]:
    """Start a figure as wide as the page, outside pyplot's global state.

    Parameters
    ----------
    xlabel, ylabel : str
        The labels of the axes.
    *titles : str
        One for each panel, naming the data it shows. Panels sit in a row.
    height : float
        In inches.
    sharey : bool
        Whether the panels share the y axis.

    Returns
    -------
    figure : Figure
    panels : list of Axes
    """
    figure = Figure(figsize=(WIDTH, height), layout="constrained")
    panels = list(figure.subplots(1, len(titles), sharey=sharey, squeeze=False)[0])
    for panel, title in zip(panels, titles, strict=True):
        panel.set_title(title, loc="left", fontsize=10)
        panel.set_xlabel(xlabel)
        panel.spines[["top", "right"]].set_visible(False)
        panel.set_axisbelow(True)
        panel.grid(color="#EBEBEB")
    panels[0].set_ylabel(ylabel)
    return figure, panels


def plain_log_axis(panel: Axes) -> None:
    """Give the y axis a log scale that is marked at 1, 2, 5, 10 and so on, in plain numbers."""
    panel.set_yscale("log")
    panel.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    panel.yaxis.set_major_formatter("{x:g}")
    panel.yaxis.set_minor_formatter(NullFormatter())


def add_legend(figure: Figure, *, columns: int = 4) -> None:
    """Put one legend under all the panels, where it hides no data, with each label once."""
    entries: dict[str, Artist] = {}
    for panel in figure.axes:
        handles, labels = panel.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    figure.legend(
        entries.values(), entries, loc="outside lower center", ncols=columns, frameon=False
    )
