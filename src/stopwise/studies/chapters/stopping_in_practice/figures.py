"""Figures and tables on the default stopping rule."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from stopwise.boosting.estimators import RULES
from stopwise.plotting.style import INK, METHODS, MUTED, Method, add_legend, new_figure


def plot_units(table: pd.DataFrame, *, title: str) -> Figure:
    """Draw the number of columns kept against the factor that multiplies the response."""
    figure, (panel,) = new_figure("factor that multiplies $y$", "columns kept", title, height=3)
    styles = {
        "absolute": METHODS["control"].line(label=r"two-step, absolute $C_{AIC} = 2$", marker="X"),
        "false-discovery": METHODS["fdr"].points(fillstyle="none", markersize=9, linestyle="-"),
    }
    for rule, style in styles.items():
        rows = table[table["rule"] == rule]
        panel.plot(rows["factor"], rows["kept"], linewidth=1, **style)
    panel.set_xscale("log")
    panel.yaxis.set_major_locator(MaxNLocator(integer=True))
    add_legend(figure)
    return figure


def plot_prices(gains: NDArray, prices: NDArray, kept: int, *, title: str) -> Figure:
    """Draw the gain and the price of each step read, and mark the step kept."""
    figure, (panel,) = new_figure("step $k$", "fall in $\\log r^2$", title, height=3.2)
    steps = np.arange(1, len(gains) + 1)
    panel.plot(steps, gains, **METHODS["fdr"].points(label="gain $g_k$", markersize=5))
    panel.plot(steps, prices, color=INK, linewidth=1, label=r"price $\pi_k$")
    panel.axvline(kept, color=MUTED, linestyle="--", label="step kept")
    panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    panel.set_ylim(bottom=0)
    add_legend(figure)
    return figure


def plot_regimes(medians: pd.DataFrame, bars: float | NDArray, *, title: str) -> Figure:
    """Draw each rule's median efficiency in each regime, with the bar that the default faces."""
    height = 1.4 + 0.3 * len(medians)
    figure, (panel,) = new_figure("median relative efficiency", "regime", title, height=height)
    rows = np.arange(len(medians))
    for rank, rule in enumerate(medians):
        style = _method(rule).points(markersize=5 if rank else 10)
        panel.plot(medians[rule], rows + (rank and 0.14 * (rank - 2.5)), **style)
    panel.vlines(bars + 0 * rows, rows - 0.5, rows + 0.5, color=INK, lw=1, label="the check's bar")
    labels = medians.index.str.replace(r"j\^(-[\d.]+)", r"$j^{\1}$", regex=True)
    panel.set_yticks(rows, labels, fontsize=9)
    panel.set(xlim=(0, 1.03), ylim=(len(rows) - 0.5, -0.5))
    add_legend(figure, columns=3)
    return figure


def plot_classes(probability: NDArray, labels: NDArray, *, title: str) -> Figure:
    """Draw each leukemia patient's held-out probability of AML, by true class."""
    figure, (panel,) = new_figure("patient", "held-out probability of AML", title, height=3)
    patients = np.arange(1, len(labels) + 1)
    for label, (name, fill) in enumerate([("has ALL", "none"), ("has AML", "full")]):
        style = METHODS["fdr"].points(label=name, fillstyle=fill)
        panel.plot(patients[labels == label], probability[labels == label], **style)
    panel.axhline(0.5, color=INK, linestyle="--", linewidth=1, label="decision boundary")
    add_legend(figure)
    return figure


def table_rows(table: pd.DataFrame, heading: str, spec: str) -> list[dict[str, object]]:
    """Return the rows for `glue_table`, with the index under `heading` and numbers formatted."""
    return [
        {heading: _label(name)} | {_label(key): format(value, spec) for key, value in row.items()}
        for name, row in table.iterrows()
    ]


def real_data_rows(results: Mapping[str, pd.DataFrame]) -> list[dict[str, object]]:
    """Return one row for each method, with its error and its size on each data set."""
    return [
        {"method": _label(method)}
        | {_label(name): "{:.3f} ({:g})".format(*table[method]) for name, table in results.items()}
        for method in next(iter(results.values()))
    ]


def _label(name: object) -> str:
    """Call a rule in a table what the legends call it, and keep a size on one line."""
    if name in RULES:
        return _method(str(name)).label
    return str(name).replace(" x ", "\N{NO-BREAK SPACE}x\N{NO-BREAK SPACE}")


def _method(rule: str) -> Method:
    return METHODS["fdr" if rule == "false-discovery" else rule]
