"""Grids that fix the validation error, and problems on which their bounds are nearly attained."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.linalg import hadamard
from scipy.optimize import brentq
from scipy.special import entr, expit

from stopwise.datasets import Dataset
from stopwise.design.inputs import check_data
from stopwise.penalty import penalty_gap
from stopwise.plotting.style import INK, METHODS, add_legend, new_figure
from stopwise.studies.figures import PENALTY_RATIO
from stopwise.studies.grids import GridProblem
from stopwise.studies.reference.objective import Fits, neighbours, thinned
from stopwise.tuning import validation
from stopwise.tuning.validation import ValidationPath, validation_path


def sparse_regression(seed: int, n: int = 150, p: int = 100) -> Dataset:
    """Draw a Gaussian design with five unit coefficients, and noise of standard deviation 2."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, p))
    y = X[:, :5].sum(axis=1) + 2 * rng.standard_normal(n)
    return Dataset(X, y, np.arange(p).astype(str), f"simulated ({n} x {p})")


@dataclass(frozen=True, eq=False)
class ValidationSplit:
    """A training problem with centred columns, and its validation rows."""

    problem: GridProblem
    X: NDArray
    y: NDArray

    @classmethod
    def split(
        cls, data: Dataset, *, seed: int, loss: str = "squared", fit_intercept: bool = True
    ) -> ValidationSplit:
        """Hold out a fifth of the rows, and standardise by the others, for ``l1_ratio=0.5``.

        For the logistic loss, the label is whether y is above its training mean.
        """
        order = np.random.default_rng(seed).permutation(len(data.y))
        held, train = np.split(order, [round(len(order) / 5)])
        spread = data.X[train].std(axis=0)
        X = (data.X - data.X[train].mean(axis=0)) / np.where(spread > 1e-12, spread, np.inf)
        y = (data.y - data.y[train].mean()) / data.y[train].std()
        y = y if loss == "squared" else (y > 0).astype(float)
        problem = GridProblem(replace(data, X=X[train], y=y[train]), loss, 0.5, fit_intercept)
        return cls(problem, X[held], y[held])

    @property
    def empty_error(self) -> float:
        """The validation error of the empty model, for the squared loss."""
        return float(np.linalg.norm(self.y))

    def path(self, eps_v: float, ratio: float) -> ValidationPath:
        """Return the package's validation path, down to `ratio` of the largest alpha."""
        return validation_path(
            self.problem.data.X,
            self.problem.data.y,
            self.X,
            self.y,
            eps_v=eps_v,
            l1_ratio=self.problem.l1_ratio,
            loss=self.problem.loss,
            alpha_min_ratio=ratio,
            fit_intercept=self.problem.fit_intercept,
        )

    def errors(self, fits: Fits) -> NDArray:
        """Return the norm of each fit's validation residual."""
        return np.linalg.norm(self.y - fits.predict(self.X), axis=1)

    def deviations(self, path: ValidationPath | Fits, exact: Fits) -> NDArray:
        """Return how far each exact validation error is from the closer neighbour's."""
        errors = self.errors(thinned(path))[neighbours(path.alphas, exact.alphas)]
        return np.abs(errors - self.errors(exact)).min(axis=0)

    def deviation(self, path: ValidationPath | Fits, exact: Fits) -> float:
        """Return the largest of the `deviations`."""
        return float(self.deviations(path, exact).max())

    def radius(self, eps_v: float) -> float:
        """Return the radius of a ball in which the validation error moves by at most `eps_v`."""
        return float(eps_v / np.linalg.norm(self.X, 2))

    def margin_radii(self, path: ValidationPath | Fits, eps_v: float) -> NDArray:
        """Return for each solution the radius within which at most `eps_v` of the labels change."""
        intercept_reach = np.linalg.norm(self.problem.data.X, axis=1).max()
        reach = np.linalg.norm(self.X, axis=1) + self.problem.fit_intercept * intercept_reach
        margins = np.sort(np.abs(thinned(path).predict(self.X)) / reach, axis=1)
        return margins[:, int(len(self.y) * eps_v + 1e-9)]

    def allowance(self, alphas: NDArray, radius: float | NDArray) -> NDArray:
        """Return the gap that keeps a solution within `radius` of the exact one."""
        return alphas * (1 - self.problem.l1_ratio) * radius**2 / 2

    def distance(self, path: ValidationPath | Fits, exact: Fits, eps_v: float) -> float:
        """Return the largest distance to the closer neighbour, over the radius for `eps_v`."""
        pair = path.coefs[neighbours(path.alphas, exact.alphas)]
        farthest = np.linalg.norm(pair - exact.coefs, axis=2).min(axis=0).max()
        return float(farthest / self.radius(eps_v))

    def gaps(self, fits: Fits, alphas: NDArray) -> NDArray:
        """Return primal less dual objective of each fit, with its own dual point, at one alpha."""
        problem = self.problem
        X, y, l1_ratio = problem.data.X, problem.data.y, problem.l1_ratio
        fitted = fits.predict(X)
        theta = (y - (fitted if problem.loss == "squared" else expit(fitted))) / fits.alphas[
            :, None
        ]
        v = alphas[:, None] * theta
        dual = v * (y - v / 2) if problem.loss == "squared" else entr(y - v) + entr(1 - y + v)
        beyond = np.maximum(np.abs(theta @ X) / len(y) - l1_ratio, 0)
        conjugate = (beyond**2).sum(axis=1) / (2 * (1 - l1_ratio))
        loss, penalty = problem.objective.terms(fits)
        return loss - dual.mean(axis=1) + alphas * (penalty + conjugate)

    def gap_shares(self, path: ValidationPath, alphas: NDArray, eps_v: float) -> NDArray:
        """Return both neighbours' gaps over the gaps that `eps_v` allows, of shape (2, alphas)."""
        shares = []
        for rows in neighbours(path.alphas, alphas):
            fits = Fits(path.alphas[rows], path.coefs[rows], path.intercepts[rows])
            logistic = self.problem.loss == "logistic"
            radius = self.margin_radii(fits, eps_v) if logistic else self.radius(eps_v)
            shares.append(self.gaps(fits, alphas) / self.allowance(alphas, radius))
        return np.array(shares)

    def gap_share(self, path: ValidationPath, alphas: NDArray, eps_v: float) -> float:
        """Return the largest share of its allowed gap that the better neighbour uses."""
        return float(self.gap_shares(path, alphas, eps_v).min(axis=0).max())

    def relabelled(self, path: ValidationPath, exact: Fits, eps_v: float) -> float:
        """Return the largest share of labels on which the certifying neighbour differs.

        That is the neighbour which uses less of the gap that `eps_v` allows it.
        """
        side = self.gap_shares(path, exact.alphas, eps_v).argmin(axis=0)
        rows = np.choose(side, neighbours(path.alphas, exact.alphas))
        labels = thinned(path).predict(self.X)[rows] > 0
        return float((labels != (exact.predict(self.X) > 0)).mean(axis=1).max())


DEVIATION = r"deviation / $\epsilon_v$"
"""The heading of the column of `caution` that holds the share of the promise used."""


def caution(
    study: ValidationSplit, paths: Sequence[ValidationPath], shares: Sequence[float], exact: Fits
) -> list[dict[str, str | float]]:
    """Tabulate what each path promised and what it needed.

    The last column is the smallest size, among thinnings by powers of two, that keeps the promise
    at the alphas of `exact`.
    """
    rows: list[dict[str, str | float]] = []
    for path, share in zip(paths, shares, strict=True):
        eps_v, size = share * study.empty_error, len(path.alphas)
        subsets = (thinned(path, 2**k) for k in range(size.bit_length(), -1, -1))
        enough = next(fits for fits in subsets if study.deviation(fits, exact) <= eps_v)
        rows.append(
            {
                "data": study.problem.data.name,
                "precision": f"{share:g}",
                "points": size,
                DEVIATION: study.deviation(path, exact) / eps_v,
                "points that suffice": len(enough.alphas),
            }
        )
    return rows


RANGE = 1e-2
"""The low end of the designed problems' range, over the largest penalty."""


def aligned_regression(seed: int) -> ValidationSplit:
    """Return a regression in which every error in w reaches the validation error in full.

    Four orthogonal columns of variance 1 have equal coefficients, and there is no noise. So the
    solution moves along (1, 1, 1, 1), and each validation row is a random multiple of that. The
    ridge term's curvature falls from 30 times the loss's to 0.3 times it over the range.
    """
    X, truth = hadamard(8)[:, 1:5].astype(float), np.full(4, 30.0)
    held = np.outer(np.random.default_rng(seed).standard_normal(10), np.ones(4))
    data = Dataset(X, X @ truth, np.arange(4).astype(str), "aligned design")
    return ValidationSplit(GridProblem(data, l1_ratio=0.5), held, held @ truth)


def barely_solved(split: ValidationSplit, exact: Fits, allowed: NDArray) -> Fits:
    """Move each exact solution along (1, ..., 1) until its duality gap is the one allowed.

    These are results that a solver may return. The loss is squared, and the data are centred.
    """
    X, y, l1_ratio = split.problem.data.X, split.problem.data.y, split.problem.l1_ratio

    def overshoot(shift: float, best: NDArray, alpha: float, gap: float) -> float:
        w = best + shift
        correlations = X.T @ (y - X @ w) / len(y)
        return penalty_gap(w, correlations, alpha * l1_ratio, alpha * (1 - l1_ratio))[1] - gap

    cases = zip(exact.coefs, exact.alphas, allowed, strict=True)
    shifts = np.array([brentq(overshoot, 0, np.abs(y).max(), args=case) for case in cases])
    return replace(exact, coefs=exact.coefs + shifts[:, None])


def turning_boundary(seed: int, bunches: int = 8) -> tuple[ValidationSplit, Fits]:
    """Return a classification whose boundary sweeps over the validation rows, three at a time.

    There are two columns and no intercept, and the boundary turns once the weaker column enters.
    In each bunch, two equal rows change label at one penalty and a third row 1% below it.

    Returns
    -------
    split : ValidationSplit
    exact : Fits
        The exact solutions just above and just below each change of label.
    """
    X = np.array([[4.0, 0.0], [-4.0, 0.0], [0.0, 1.0], [0.0, -1.0]])
    data = Dataset(X, np.array([1.0, 0.0, 1.0, 0.0]), np.array(["0", "1"]), "turning boundary")
    problem = GridProblem(data, "logistic", 0.5, fit_intercept=False)
    # The weaker column enters at a quarter of the largest penalty.
    jitter = np.random.default_rng(seed).uniform(0.97, 1.03, bunches)
    starts = problem.solver().alpha_max * np.geomspace(0.23, 0.06, bunches) * jitter
    crossings = np.outer(starts, [1.0, 1.0, 0.99]).ravel()
    first, second = problem.exact(crossings).coefs.T
    held = np.column_stack([-second, first])
    probes = np.unique(np.outer(crossings, [1 - 1e-5, 1 + 1e-5]))[::-1]
    return ValidationSplit(problem, held, np.arange(len(held)) % 2.0), problem.exact(probes)


def relabelled_in_ball(
    split: ValidationSplit, alphas: NDArray, eps_v: float, factor: float = 1.0
) -> float:
    """Return the largest share of labels that a move to the edge of the package's ball changes.

    The model has no intercept. Each solution moves by `factor` times its radius, along each
    validation row in turn and in both senses.
    """
    solver = split.problem.solver()
    view = solver.design.held_out(check_data(split.X, split.y))
    radius = validation._margin_radius(solver, view, eps_v)
    directions = split.X / np.linalg.norm(split.X, axis=1, keepdims=True)
    moves = factor * np.vstack([directions, -directions])
    solution, shares = solver.empty, []
    for alpha in alphas:
        solution = solver.solve(alpha, 1e-10 * solver.unit, solution)
        coef, _ = solver.design.map.restore(*solver.model(solution))
        moved = (coef + radius(solution) * moves) @ split.X.T
        shares.append(((moved > 0) != (split.X @ coef > 0)).mean(axis=1).max())
    return float(max(shares))


def plot_selected(
    curves: Mapping[str, tuple[NDArray, NDArray]],
    chosen: Mapping[str, Sequence[tuple[float, float]]],
    shares: Sequence[float],
) -> Figure:
    """Draw each exact validation curve, and the (penalty, error) selected at each precision."""
    figure, panels = new_figure(PENALTY_RATIO, "validation error / empty model's", *curves)
    colors = colormaps["viridis"](np.linspace(0.9, 0.1, len(shares)))
    sizes = np.linspace(15, 5, len(shares))
    for panel, name in zip(panels, curves, strict=True):
        panel.semilogx(*curves[name], color=INK, linewidth=1, label="exact curve")
        for point, share, color, size in zip(chosen[name], shares, colors, sizes, strict=True):
            panel.plot(*point, "o", color=color, markersize=size, label=f"precision {share:g}")
        panel.margins(0.07)
    add_legend(figure, columns=3)
    return figure


def plot_attained(curves: Mapping[str, tuple[NDArray, NDArray, NDArray, float]]) -> Figure:
    """Draw a panel for each set of penalties, deviations, the control's deviations and bound."""
    figure, panels = new_figure(
        PENALTY_RATIO, r"change in validation error / $\epsilon_v$", *curves
    )
    for panel, (ratios, right, wrong, bound) in zip(panels, curves.values(), strict=True):
        control = METHODS["control"].points(label="control: twice the gap", markersize=3)
        panel.semilogx(ratios, wrong, **control)
        panel.plot(ratios, right, **METHODS["safe-grid"].points(label="allowed gap", markersize=2))
        panel.axhline(bound, color=INK, linestyle="--", linewidth=1, label="proven bound")
    add_legend(figure)
    return figure
