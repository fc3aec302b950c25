"""The logistic certificate, term by term, the bounds on it, and the size of its grids."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.special import expit, rel_entr, xlogy

from stopwise.datasets import Dataset
from stopwise.plotting.style import INK, METHODS, add_legend, new_figure
from stopwise.studies.figures import PENALTY_RATIO
from stopwise.studies.grids import GridProblem, one_solution
from stopwise.studies.reference.objective import Fits, thinned
from stopwise.tuning.safe_path import SafePath


def dual_probabilities(problem: GridProblem, fits: Fits) -> NDArray:
    """Return each fit's probabilities of the wrong class, scaled to be feasible for the Lasso."""
    X, signs = problem.data.X, 2 * problem.data.y - 1
    wrong = expit(-signs * fits.predict(X))
    top = np.abs((signs * wrong) @ X).max(axis=1) / len(X)
    return wrong * np.minimum(1, fits.alphas / top)[:, None]


def bregman(q: NDArray, t: NDArray) -> NDArray:
    """Return the mean Kullback-Leibler divergence between ``t * q`` and q, for each t."""
    moved = np.outer(t, q)
    return (rel_entr(moved, q) + rel_entr(1 - moved, 1 - q)).mean(axis=1)


def self_concordant_bounds(v: NDArray, t: NDArray) -> dict[str, NDArray]:
    """Return the self-concordant expression for `bregman` with each distance, for t other than 1.

    Only the one with the largest odds is an upper bound on steps back.
    """
    odds, rho = v / (1 - v), 1 - t
    signed = rho * odds.sum() / np.linalg.norm(v)
    distances = {
        "largest odds": np.maximum(rho, -rho * odds.max()),
        "signed distance": signed,
        "absolute distance": np.abs(signed),
    }
    return {
        name: (xlogy(1 - d, 1 - d) + d) / d**2 * rho**2 * odds.mean()
        for name, d in distances.items()
    }


def identity_errors(
    problem: GridProblem, share: float, shrink: float
) -> tuple[float, float, float]:
    """Compare the identity with the gap's definition and with the package's certificate.

    Returns the largest difference over `unit`, the same with the divergence's arguments swapped,
    and the same without the first-order term Delta.
    """
    fits, certificate = one_solution(problem, share, shrink)
    v = dual_probabilities(problem, fits)[0]
    t = np.linspace(0.5, min(1.5, 0.999 / v.max()), 20)
    alphas = t * certificate.alpha
    direct = problem.lasso_gaps(fits, alphas)[0] * problem.unit
    targets = np.array([direct, [certificate(alpha) for alpha in alphas]])
    start = t * certificate(certificate.alpha)
    first = (1 - t) * (problem.objective.terms(fits)[0][0] + np.log1p(-v).mean())
    swapped = np.concatenate([bregman(factor * v, np.array([1 / factor])) for factor in t])
    candidates = start + np.array([first + bregman(v, t), first + swapped, bregman(v, t)])
    right, wrong_way, no_delta = np.abs(candidates[:, None] - targets).max(axis=(1, 2))
    return right / problem.unit, wrong_way / problem.unit, no_delta / problem.unit


def mean_odds(problem: GridProblem, fits: Fits) -> NDArray:
    """Return each fit's mean odds of the wrong class."""
    return np.exp((1 - 2 * problem.data.y) * fits.predict(problem.data.X)).mean(axis=1)


def step_ratios(problem: GridProblem) -> tuple[float, float, float]:
    """Return the largest certificate over its bound, on steps down from exact and shrunken points.

    The three bounds are the lemma's, one with the loss in place of the mean odds, and one that
    leaves out the cross term of the square.
    """
    t, ratios = np.array([0.1, 0.3, 0.5, 0.7, 0.9]), []
    for share, shrink in product((0.7, 0.2, 0.02), (0.0, 0.1, 0.3)):
        fits, certificate = one_solution(problem, share, shrink)
        start = np.sqrt(certificate(certificate.alpha))
        step = np.sqrt(2 * mean_odds(problem, fits)) * (1 - np.sqrt(t))
        by_loss = np.sqrt(2 * problem.objective.terms(fits)[0]) * (1 - np.sqrt(t))
        bounds = np.array([(start + step) ** 2, (start + by_loss) ** 2, start**2 + step**2])
        ratios.append(np.array([certificate(alpha) for alpha in t * certificate.alpha]) / bounds)
    lemma, with_loss, no_cross = np.max(ratios, axis=(0, 2))
    return lemma, with_loss, no_cross


@dataclass(frozen=True, eq=False)
class Sizes:
    """The number of points of one type of grid, and its largest mean odds, at each tolerance."""

    grid: str
    points: NDArray
    odds: NDArray
    unit_steps: NDArray
    """The theorem's N for mean odds of 1."""

    @classmethod
    def of(cls, problem: GridProblem, tols: Sequence[float], grid: str, step: str) -> Sizes:
        """Lay the package's grid at each tolerance."""
        paths = [problem.path(tol, grid, step) for tol in tols]
        odds = np.array([mean_odds(problem, thinned(path)).max() for path in paths])
        span = np.log(paths[0].alphas[0] / paths[0].alphas[-1])
        steps = 1.04 * span / np.sqrt(problem.unit * np.array(tols))
        return cls(grid, np.array([len(path.alphas) for path in paths]), odds, steps)

    def bound(self, *, share: float = 1.0, with_odds: bool = True) -> NDArray:
        """Return the bound on `points`, or one with a share of its constant or no odds.

        The odds are those of the returned grid. The theorem also counts a uniform grid's abandoned
        tries, so for that grid this bound is stricter than the proven one.
        """
        steps = share * self.unit_steps * (np.sqrt(self.odds) if with_odds else 1.0)
        return 2 + (2 * steps if self.grid == "uniform" else steps)


def outliers(n: int = 200, distance: float = 10.0) -> Dataset:
    """Return two equal classes at 1 and -1, but for one row of each far on the other's side."""
    signs = np.resize([1.0, -1.0], n)
    column = signs * np.where(np.arange(n) < 2, -distance, 1.0)
    return Dataset(column[:, None], (signs + 1) / 2, np.array(["x"]), f"two outliers ({n} x 1)")


def step_limits(problem: GridProblem, path: SafePath) -> NDArray:
    """Return the factor of its alpha beyond which each solution's certificate is infinite."""
    return 1 / dual_probabilities(problem, thinned(path)).max(axis=1)


def plot_step_limits(limits: Mapping[str, tuple[NDArray, NDArray]]) -> Figure:
    """Draw, for each grid, how far back its certificates are finite, and its own steps."""
    figure, panels = new_figure(PENALTY_RATIO, "relative step back, $t - 1$", *limits)
    for panel, (grid, limit) in zip(panels, limits.values(), strict=True):
        panel.loglog(grid / grid[0], limit - 1, color=INK, label="limit of a finite certificate")
        style = METHODS["safe-grid"].points(label="previous grid point", markersize=3)
        panel.loglog(grid[1:] / grid[0], grid[:-1] / grid[1:] - 1, **style)
    add_legend(figure)
    return figure


def plot_bregman_bounds(t: NDArray, ratios: Mapping[str, NDArray], *, title: str) -> Figure:
    """Draw a bound over the exact Bregman term, and then two expressions that are no bounds."""
    figure, (panel,) = new_figure("factor $t$ on the penalty", "bound / exact term", title)
    styles = (("safe-grid", "-"), ("control", "--"), ("control", ":"))
    for (label, ratio), (method, dashes) in zip(ratios.items(), styles, strict=True):
        panel.plot(t, ratio, **METHODS[method].line(label=label, linestyle=dashes))
    panel.axhline(1, color=INK, linewidth=1, label="exact term")
    add_legend(figure)
    return figure
