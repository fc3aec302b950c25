"""The Lasso's dual as a projection, and the gap and the screening test along a solver's run."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.spatial import HalfspaceIntersection
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Lasso

from stopwise.datasets import Dataset
from stopwise.penalty import screening_radius
from stopwise.plotting.style import INK, MUTED, add_legend, new_figure
from stopwise.studies.figures import CONTROL, EXACT, GRID, SAFE
from stopwise.studies.lasso import alpha_max, certificate, nearest_on_polyline, objective
from stopwise.studies.reference.newton import newton_path
from stopwise.tuning.exact_path import lasso_path

ROUNDING = 1e-12
"""The allowance for rounding in a gap, as a share of the objective of the empty model."""


def feasible_polygon(X: NDArray) -> NDArray:
    """Return the corners of the dual feasible set of a design with two rows, as a closed loop."""
    sides = np.column_stack([np.vstack([X.T, -X.T]), -np.ones(2 * X.shape[1])])
    corners = HalfspaceIntersection(sides, np.zeros(2)).intersections
    corners = corners[np.argsort(np.arctan2(corners[:, 1], corners[:, 0]))]
    return np.vstack([corners, corners[0]])


def dual_solution(X: NDArray, y: NDArray, alpha: float) -> NDArray:
    """Return the exact path's residual, divided by n times alpha."""
    return (y - X @ lasso_path(X, y, fit_intercept=False).coef(alpha)) / (len(y) * alpha)


def project_in_turn(X: NDArray, point: NDArray) -> NDArray:
    """Project on the most violated constraint, again and again, until the point is feasible."""
    norms = np.linalg.norm(X, axis=0)
    while (distances := (np.abs(point @ X) - 1) / norms).max() > 1e-12:
        j = distances.argmax()
        point = point - np.sign(point @ X[:, j]) * distances[j] * X[:, j] / norms[j]
    return point


def projection_errors(X: NDArray, runs: int, *, seed: int) -> tuple[float, float]:
    """Compare two dual points with the projection found by plane geometry, on random problems.

    Returns
    -------
    exact, in_turn : float
        The largest distance from the projection of `dual_solution`, and of `project_in_turn`.
    """
    rng, corners, errors = np.random.default_rng(seed), feasible_polygon(X), []
    for y in rng.standard_normal((runs, 2)):
        alpha = rng.uniform(0.05, 1) * alpha_max(X, y)
        points = np.array([dual_solution(X, y, alpha), project_in_turn(X, y / (2 * alpha))])
        projection = nearest_on_polyline(corners, y / (2 * alpha))
        errors.append(np.linalg.norm(points - projection, axis=1))
    exact, in_turn = np.max(errors, axis=0)
    return exact, in_turn


@dataclass(frozen=True, eq=False)
class Descent:
    """The state of a solver after some numbers of passes, with objectives relative to P(0).

    Attributes
    ----------
    passes, excess, gap : ndarray of shape (k,)
    infeasible_gap : ndarray of shape (k,)
        P - D at the residual that has not been rescaled.
    removed : ndarray of shape (k, p)
        The columns that the screening test removes.
    support : ndarray of shape (p,)
        The columns that the reference solution uses.
    """

    passes: NDArray
    excess: NDArray
    gap: NDArray
    infeasible_gap: NDArray
    removed: NDArray
    support: NDArray


def watch_descent(data: Dataset, ratio: float, passes: Sequence[int], *, seed: int) -> Descent:
    """Certify scikit-learn's iterates at ``ratio * alpha_max``, with the columns shuffled."""
    n, p = data.X.shape
    X = np.asfortranarray(data.standardized().X[:, np.random.default_rng(seed).permutation(p)])
    y = data.y - data.y.mean()
    alpha, empty, norms = ratio * alpha_max(X, y), np.mean(y**2) / 2, np.linalg.norm(X, axis=0)
    best = newton_path(X, y, [alpha], fit_intercept=False)[0][0]
    model, rows = Lasso(alpha, fit_intercept=False, tol=0, warm_start=True), []
    for more in np.diff(passes, prepend=0):
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            w = model.set_params(max_iter=more).fit(X, y).coef_
        gap, products = certificate(X, y, w, alpha)
        radius = screening_radius(gap + ROUNDING * empty, 1 / n) / alpha
        value = objective(X, y, w, alpha)
        rows.append(
            (
                (value - objective(X, y, best, alpha)) / empty,
                gap / empty,
                (value - empty + np.mean((X @ w) ** 2) / 2) / empty,
                np.abs(products) + norms * radius < 1,
            )
        )
    excess, gaps, infeasible, removed = map(np.array, zip(*rows, strict=True))
    return Descent(np.array(passes), excess, gaps, infeasible, removed, best != 0)


@dataclass(frozen=True, eq=False)
class OneColumn:
    """The Lasso whose only column is y itself, with entries of size 1, so that alpha_max is 1.

    Its solution is ``1 - alpha``, and its dual solution is y / n.
    """

    y: NDArray
    alpha: float

    def _objective(self, w: float) -> float:
        return objective(self.y[:, None], self.y, np.array([w]), self.alpha)

    def _dual(self, theta: NDArray) -> float:
        return float(np.mean(self.y**2 - (self.y - len(self.y) * self.alpha * theta) ** 2) / 2)

    def excess_and_gaps(self, share: float) -> NDArray:
        """Return the excess, gap and infeasible gap, over P(0), at a share of the solution."""
        best = 1 - self.alpha
        w, value = share * best, self._objective(share * best)
        gap, _ = certificate(self.y[:, None], self.y, np.array([w]), self.alpha)
        infeasible = value - self._dual((1 - w) * self.y / (len(self.y) * self.alpha))
        return np.array([value - self._objective(best), gap, infeasible]) / self._objective(0)

    def screening_score(self, share: float, radius_factor: float = 1.0) -> float:
        """Return the screening test's left side, at the solution and a share of the dual one."""
        n = len(self.y)
        theta = share * self.y / n
        gap = self._objective(1 - self.alpha) - self._dual(theta)
        radius = screening_radius(gap, 1 / n) / self.alpha
        return float(abs(self.y @ theta) + radius_factor * radius * np.linalg.norm(self.y))


def plot_projection(X: NDArray, corners: NDArray, targets: NDArray, duals: NDArray) -> Figure:
    """Draw the dual feasible set of a design with two rows, and the projections of `targets`."""
    figure, (panel,) = new_figure(r"$\theta_1$", r"$\theta_2$", "n = 2, p = 3", height=4.8)
    panel.fill(*corners.T, color=SAFE.color, alpha=0.15, label=r"feasible set $\Delta_X$")
    for j, x in enumerate(X.T, start=1):
        for foot in (x / (x @ x), -x / (x @ x)):
            panel.axline(foot, foot + np.array([-x[1], x[0]]), color=MUTED, linewidth=0.7)
        panel.arrow(0, 0, *x, color=INK, head_width=0.05, length_includes_head=True)
        beside = 0.6 * x + 0.13 * np.array([x[1], -x[0]]) / np.linalg.norm(x)
        panel.annotate(f"$x_{j}$", beside, ha="center", va="center")
    ray = np.outer(targets[-1], [0, 1])
    panel.plot(*ray, color=GRID.color, linewidth=0.8, label="ray through $y$")
    for ends in zip(targets, duals, strict=True):
        panel.plot(*np.transpose(ends), color=INK, linestyle=":")
    panel.plot(*targets.T, **GRID.points(label=r"$y / (n\alpha)$"))
    panel.plot(*duals.T, **SAFE.points(label=r"projection $\hat\theta$"))
    panel.set_aspect("equal")
    panel.grid(False)
    add_legend(figure)
    return figure


def plot_certificate(passes: NDArray, runs: Mapping[str, tuple[NDArray, ...]]) -> Figure:
    """Draw the gap, the excess objective and an infeasible point's gap, down to rounding."""
    figure, panels = new_figure("passes over the columns", r"share of $P_\alpha(0)$", *runs)
    for panel, (gap, excess, infeasible) in zip(panels, runs.values(), strict=True):
        panel.loglog(passes, gap.clip(1e-15), **SAFE.points(label="duality gap", linestyle="-"))
        style = EXACT.points(label="excess objective", linestyle="--")
        panel.plot(passes, excess.clip(1e-15), **style)
        style = CONTROL.points(label="control: an infeasible point", markersize=5)
        panel.plot(passes, infeasible.clip(1e-15), **style)
    add_legend(figure)
    return figure


def plot_screening(passes: NDArray, runs: Mapping[str, tuple[NDArray, int]]) -> Figure:
    """Draw the number of columns that screening keeps, over the size of the true support."""
    figure, panels = new_figure("passes over the columns", "columns", *runs)
    for panel, (kept, size) in zip(panels, runs.values(), strict=True):
        panel.loglog(passes, kept, **SAFE.points(label="kept by the test", linestyle="-"))
        panel.axhline(size, **EXACT.line(label="used by the solution", linestyle="--"))
    add_legend(figure)
    return figure
