"""Figures of a greedy path and of where the rules stop on it, and a table of their scores."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from stopwise.datasets import Dataset
from stopwise.plotting.style import INK, METHODS, MUTED, add_legend, new_figure, plain_log_axis
from stopwise.studies.comparison import Scores
from stopwise.studies.monte_carlo import Row


def medians(scores: Mapping[str, Scores], heading: str) -> list[Row]:
    """Return each method's median score, under `heading`, and its median size."""
    return [
        {"method": name, heading: np.median(s.score), "columns kept": f"{np.median(s.columns):g}"}
        for name, s in scores.items()
    ]


def plot_stop(residuals: NDArray, noise_variance: float, stop: int, *, title: str) -> Figure:
    """Draw the mean squared residuals, from step 0, falling through the noise level at `stop`."""
    figure, (panel,) = new_figure("step $m$", "mean squared residual $r_m^2$", title)
    steps, rule = np.arange(len(residuals)), METHODS["discrepancy"]
    panel.plot(steps[: stop + 1], residuals[: stop + 1], **rule.line(label="computed", marker="."))
    panel.plot(steps[stop:], residuals[stop:], color=MUTED, linestyle=":", label="not needed")
    panel.axhline(noise_variance, color=INK, linestyle="--", lw=1, label="estimated noise")
    panel.plot(stop, residuals[stop], **rule.points(label=r"stop $\tau$", markersize=9))
    _steps_against_log(panel)
    add_legend(figure)
    return figure


def plot_errors(errors: NDArray, stops: Mapping[str, int], *, title: str) -> Figure:
    """Draw the error at each step, and mark the best step and the one each method keeps."""
    figure, (panel,) = new_figure("step $m$", r"error $\|\hat F^{(m)} - f^*\|_n$", title)
    panel.plot(errors, color=MUTED, label="every step")
    # Hollow markers of growing size stay visible when two methods keep the same step.
    for rank, (method, m) in enumerate(stops.items()):
        style = METHODS[method].points(markersize=11 + 4 * rank, fillstyle="none", mew=2)
        panel.plot(m, errors[m], **style)
    panel.plot(errors.argmin(), errors.min(), **METHODS["oracle"].points(markersize=8))
    _steps_against_log(panel)
    add_legend(figure)
    return figure


def plot_spectra(data: Dataset, selected: NDArray, *, method: str) -> Figure:
    """Draw spectra whose columns are named like ``"900 nm"``, and mark the selected columns."""
    figure, (panel,) = new_figure("wavelength (nm)", "absorbance, log(1/R)", data.name)
    wavelengths = np.array([float(name.split()[0]) for name in data.feature_names])
    spectra = panel.plot(wavelengths, data.X.T, color=MUTED, linewidth=0.4)
    spectra[0].set_label("one spectrum for each sample")
    style = METHODS[method].line(label=f"kept by the {METHODS[method].label} rule", linewidth=1.2)
    for wavelength in wavelengths[selected]:
        panel.axvline(wavelength, **style)
    add_legend(figure)
    return figure


def _steps_against_log(panel: Axes) -> None:
    panel.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    plain_log_axis(panel)
    panel.margins(y=0.1)
