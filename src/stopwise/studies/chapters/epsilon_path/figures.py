"""Figures of the certificates along a path, and of the size of its grids."""

from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure
from numpy.typing import NDArray

from stopwise.plotting.style import INK, METHODS, MUTED, add_legend, new_figure
from stopwise.studies.figures import PENALTY_RATIO


def plot_bounds(
    alphas: NDArray, curves: Mapping[str, tuple[NDArray, NDArray, NDArray]], tol: float
) -> Figure:
    """Draw a panel for each triple of grid, gaps at the grid, and certificates at `alphas`."""
    figure, panels = new_figure(PENALTY_RATIO, "duality gap / tolerance", *curves)
    for panel, (grid, gaps, bounds) in zip(panels, curves.values(), strict=True):
        x = alphas / grid[0]
        parabolas = panel.plot(x, bounds.T / tol, color=MUTED, linewidth=0.6)
        parabolas[0].set_label("each solve's certificate")
        panel.plot(x, bounds.min(axis=0) / tol, **METHODS["safe-grid"].line(label="best bound"))
        panel.plot(grid / grid[0], gaps / tol, "o", color=INK, markersize=4, label="solves")
        panel.axhline(1, color=INK, linestyle="--", linewidth=1, label="tolerance")
        panel.set_ylim(-0.05, 1.4)
    add_legend(figure)
    return figure


def plot_growth(
    tols: Sequence[float], sizes: Mapping[str, Mapping[tuple[str, str], NDArray]], bound: NDArray
) -> Figure:
    """Draw the size of each type of grid, with a panel for each data set."""
    figure, panels = new_figure("tolerance", "number of penalties", *sizes)
    for panel, counts in zip(panels, sizes.values(), strict=True):
        for (grid, step), values in counts.items():
            method = METHODS["safe-grid" if grid == "adaptive" else "uniform-grid"]
            dashes = "-" if step == "bilateral" else "--"
            panel.loglog(tols, values, **method.points(label=f"{grid}, {step}", linestyle=dashes))
        panel.loglog(tols, bound, color=INK, linestyle=":", label="proven bound")
        panel.set_xticks([], minor=True)
        panel.invert_xaxis()
    add_legend(figure, columns=3)
    return figure
