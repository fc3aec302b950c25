"""The figures, and the parts of figures, that several chapters draw."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from stopwise.plotting.displays import CVDisplay
from stopwise.plotting.style import METHODS, add_legend, new_figure, plain_log_axis
from stopwise.studies.exponents import THEORY, Sweep

PENALTY_RATIO = r"penalty $\alpha / \alpha_{\max}$"
EXACT, GRID, SAFE = (METHODS[key] for key in ("exact-path", "default-grid", "safe-grid"))
CONTROL = METHODS["control"]

_RATIOS = {"stop": "stop / balance", "risk": "population risk / rate", "error": "error / rate"}


def draw_band(
    panel: Axes, rows: pd.DataFrame, x: str, y: str, *, percent: float = 50, **style: Any
) -> None:
    """Draw the median of `y` at each `x`, and shade the middle `percent` of its values.

    Make an axis logarithmic only afterwards, or seaborn takes the quantiles of the logarithms.
    """
    sns.lineplot(
        rows,
        x=x,
        y=y,
        estimator="median",
        errorbar=("pi", percent),
        err_kws={"alpha": 0.15, "linewidth": 0},
        markeredgecolor=style["color"],
        legend=False,
        ax=panel,
        **style,
    )


def plot_ratios(sweep: Sweep, y: str, curves: Mapping[str, str], *, xlabel: str) -> Figure:
    """Draw `y` over its theory for the independent law, in one panel for each signal."""
    rows = sweep.table[sweep.table["law"] == "independent"]
    rows = rows.assign(ratio=rows[y] / rows[THEORY[y]])
    labels = {"xlabel": xlabel, "ylabel": _RATIOS[y]}
    figure = plot_medians(rows, sweep.x, "ratio", curves, panels="signal", log_x=True, **labels)
    for panel in figure.axes:
        panel.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        panel.yaxis.set_major_formatter("{x:g}")
        panel.yaxis.set_minor_locator(NullLocator())
    return figure


def plot_medians(
    table: pd.DataFrame,
    x: str,
    y: str,
    curves: Mapping[str, str],
    *,
    panels: str,
    xlabel: str,
    ylabel: str,
    log_x: bool = True,
) -> Figure:
    """Draw the median of `y` against `x` for some rules, with a band between the quartiles.

    Parameters
    ----------
    table : DataFrame
        One row for each run, with a ``rule`` column.
    x, y : str
        Columns of the table.
    curves : mapping
        From a rule's name to its key in ``METHODS``. A repeated key is drawn dashed and hollow.
    panels : str
        The column whose values title the panels.
    xlabel, ylabel : str
    log_x : bool, default True
        Whether x is on a logarithmic scale, as y always is.
    """
    groups = table.groupby(panels, sort=False)
    figure, axes = new_figure(xlabel, ylabel, *(str(title) for title, _ in groups))
    keys = list(curves.values())
    for panel, (_, rows) in zip(axes, groups, strict=True):
        for position, (rule, key) in enumerate(curves.items()):
            method = METHODS[key]
            style: dict[str, Any] = {"label": rule, "marker": method.marker, "markersize": 5}
            if key in keys[:position]:
                style |= {"linestyle": "--", "markerfacecolor": "white"}
            draw_band(panel, rows[rows["rule"] == rule], x, y, **method.line(**style))
    for panel, (_, rows) in zip(axes, groups, strict=True):
        panel.set_yscale("log")
        if log_x:
            ticks = sorted(set(rows[x]))
            ticks = [ticks[0], ticks[-1]] if len(axes) > 3 else ticks
            panel.set_xscale("log")
            panel.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
            panel.xaxis.set_minor_locator(NullLocator())
    add_legend(figure)
    return figure


def plot_curves(models: Mapping[str, Any], *, ceiling: float | None = None) -> Figure:
    """Draw fitted models side by side, on a log scale, or from 0 up to ``ceiling``."""
    figure, panels = new_figure("", "", *models)
    for panel, model in zip(panels, models.values(), strict=True):
        CVDisplay.from_estimator(model, ax=panel)
        panel.legend().remove()
        panel.label_outer()
    if ceiling is None:
        panels[0].set_yscale("log")
        low, high = panels[0].get_ylim()
        if high < 100 * low:
            plain_log_axis(panels[0])
    else:
        panels[0].set_ylim(0, ceiling)
    add_legend(figure, columns=3)
    return figure
