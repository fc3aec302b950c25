"""The book's two sliders, and what each position of them shows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from IPython.display import HTML
from matplotlib.ticker import MaxNLocator

from stopwise import omp_path
from stopwise._numeric import Floats
from stopwise.boosting.rules import discrepancy
from stopwise.datasets import Dataset
from stopwise.plotting.slider import Axis, Mark, Panel, slider_figure
from stopwise.plotting.style import METHODS, MUTED
from stopwise.studies.grids import GridProblem
from stopwise.studies.models import Sample
from stopwise.studies.risks import Decomposition, empirical_risks

_STOP, _GRID = METHODS["discrepancy"].color, METHODS["safe-grid"].color


@dataclass(frozen=True, eq=False)
class ThresholdSweep:
    """One path of OMP, and the discrepancy rule's `stops` at `factors` times the noise level."""

    residuals: Floats
    terms: Decomposition
    noise_level: float
    factors: Floats
    stops: list[int]


def sweep_thresholds(sample: Sample, factors: Floats, *, steps: int) -> ThresholdSweep:
    """Stop one path of `steps` steps at each multiple of the true noise level."""
    n, p = sample.X.shape
    path = omp_path(sample.X, sample.y, max_iter=steps, fit_intercept=False)
    levels = factors * sample.noise_level
    stops = [discrepancy(path.residuals, n=n, p=p, noise_variance=level) for level in levels]
    if not all(stop.met for stop in stops):
        raise ValueError("The path ends before the lowest threshold: raise steps.")
    terms = empirical_risks(path, sample)
    return ThresholdSweep(path.residuals, terms, sample.noise_level, factors, [s.m for s in stops])


@dataclass(frozen=True, eq=False)
class GridFrame:
    """A safe `grid` for `tol`, and at each of `alphas` its least `gap` and its true `excess`.

    Penalties are shares of the largest. `coarse_gap` is the least gap of the grid that is laid for
    twice the tolerance.
    """

    tol: float
    grid: Floats
    alphas: Floats
    gap: Floats
    excess: Floats
    coarse_gap: Floats


def sweep_tolerances(data: Dataset, tols: Iterable[float], *, probes: int) -> list[GridFrame]:
    """Build a safe Lasso grid for each tolerance, and measure it at `probes` penalties."""
    problem = GridProblem(data)
    paths = {tol: problem.path(tol) for tol in tols}
    top, bottom = next(iter(paths.values())).alphas[[0, -1]]
    exact = problem.exact(np.geomspace(top, bottom, probes))
    return [
        GridFrame(
            tol,
            path.alphas / top,
            exact.alphas / top,
            problem.lasso_gaps(path, exact.alphas).min(axis=0),
            problem.excess(path, exact),
            problem.lasso_gaps(problem.path(2 * tol), exact.alphas).min(axis=0),
        )
        for tol, path in paths.items()
    ]


def threshold_slider(
    residuals: Floats,
    bias: Floats,
    stochastic: Floats,
    *,
    noise_level: float,
    factors: Floats,
    stops: Sequence[int],
) -> HTML:
    """Move the threshold over the residuals, and show where the stop falls on the risk."""
    risk, steps = bias + stochastic, np.arange(len(residuals))
    best = int(risk.argmin())
    x = Axis("step m", list(MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(0, steps[-1])))
    relative = residuals / noise_level
    above = Panel(
        x,
        _log_axis("Residual / noise level", relative.min(), relative.max(), base=2),
        "The residual falls with the step. The rule stops where it meets the threshold.",
        [Mark("residual", steps, relative)],
        [
            [
                Mark("threshold", [0, steps[-1]], factor, _STOP, dashes="6 5"),
                Mark("stop", [m], relative[m], _STOP, dots=True),
            ]
            for factor, m in zip(factors, stops, strict=True)
        ],
    )
    y = _log_axis("Squared distance to the signal", risk.min() / 4, risk.max())
    below = Panel(
        x,
        y,
        "The squared bias falls and the stochastic error rises. A line marks the stop.",
        [
            Mark("squared bias", steps, bias, MUTED, dashes="6 5"),
            Mark("stochastic error", steps, stochastic, MUTED, dashes="1 5"),
            Mark("risk, their sum", steps, risk),
            Mark("best step", [best], risk[best], dots=True),
        ],
        [[Mark("stop", m, [0, y.ticks[-1]], _STOP)] for m in stops],
    )
    readings = [
        f"At {factor:.2f} times the noise level, the rule stops at step {m}. "
        f"Its risk is {risk[m] / risk[best]:.2f} times that of the best step, {best}."
        for factor, m in zip(factors, stops, strict=True)
    ]
    start = int(np.abs(factors - 1).argmin())
    return slider_figure("Threshold, from low to high", [above, below], readings, start=start)


def tolerance_slider(
    tols: Sequence[float],
    grids: Sequence[Floats],
    alphas: Floats,
    gaps: Sequence[Floats],
    excesses: Sequence[Floats],
) -> HTML:
    """Move the tolerance, and show the grid that it takes, with its gap and its true excess."""
    y = _log_axis("Share of the empty model's objective", min(tols) / 100, 2 * max(tols))
    frames, readings = [], []
    for tol, grid, gap, excess in zip(tols, grids, gaps, excesses, strict=True):
        frames.append(
            [
                Mark("tolerance", alphas[[0, -1]], tol, dashes="6 5"),
                Mark("true excess objective", alphas, excess, MUTED),
                Mark("duality gap", alphas, gap, _GRID),
                Mark("solved penalties", grid, y.ticks[0], _GRID, dots=True),
            ]
        )
        readings.append(
            f"A tolerance of {tol:.2g} takes {len(grid)} solves. "
            f"The largest excess drawn is {excess.max() / tol:.2f} times the tolerance."
        )
    x = _log_axis("penalty / largest penalty", alphas.min(), alphas.max())
    alt = "The duality gap dips at each solved penalty, and stays under the tolerance in between."
    panel = Panel(x, y, alt, [], frames)
    return slider_figure("Tolerance, from loose to tight", [panel], readings, start=len(tols) // 3)


def _log_axis(label: str, low: float, high: float, base: float = 10) -> Axis:
    first, last = (np.log([low, high]) / np.log(base)).round(9)
    return Axis(label, list(base ** np.arange(np.floor(first), np.ceil(last) + 1)), log=True)
