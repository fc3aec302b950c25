r"""Grids on which the validation error is known to within a stated amount.

If the objective is :math:`\mu`-strongly convex, a solution with duality gap G is within
:math:`R = \sqrt{2 G / \mu}` of the exact one. So a radius that cannot move the validation error by
more than :math:`\epsilon_v` sets the gap to allow, :math:`\mu R^2 / 2`. Here :math:`\mu` is
proportional to alpha, and so is that gap.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from stopwise._docstrings import documented_like
from stopwise._numeric import Floats, Indices
from stopwise._progress import progress
from stopwise.design.inputs import (
    Data,
    Matrix,
    check_choice,
    check_count,
    check_data,
    check_labels,
    check_number,
    check_target,
    refuse_non_finite,
)
from stopwise.design.view import View
from stopwise.solvers.proximal.points import Solution
from stopwise.solvers.proximal.solver import Solver
from stopwise.tuning.grids import Grid
from stopwise.tuning.problem import check_l1_ratio, check_range, path_problem
from stopwise.tuning.safe_path import SafePath, tabulate
from stopwise.tuning.steps import Precision

_SKIPPED = 1e-3
_CHUNK = 2**22


@documented_like(SafePath)
@dataclass(frozen=True)
class ValidationPath(SafePath):
    """A safe path whose validation errors stand for those of the exact path.

    At every alpha of the range outside ``uncovered``, the exact solution's validation error is
    within ``eps_v`` of that of one of the two neighbouring solutions. Gaps and ``error`` are shares
    of the objective of the empty model, and ``validation_errors`` is on the scale of ``eps_v``.

    Attributes
    ----------
    error : float
        The proven bound on the excess training objective, outside ``uncovered``. It does not
        measure the validation error, whose precision is the ``eps_v`` that was asked for.
    validation_errors : ndarray of shape (k,)
        Each solution's error on the validation data. For the squared loss it is the unsquared norm
        of the residual, and for the logistic loss the share of misclassified points.
    uncovered : tuple of float, or None
        An open interval just under the largest alpha, of relative width 0.001, on which nothing is
        claimed. It occurs for the 0-1 loss when the empty model gives every point the margin 0, as
        it does without an intercept or with balanced classes. The error jumps there.

    Examples
    --------
    >>> from stopwise import validation_path
    >>> from stopwise.datasets import load_diabetes
    >>> data = load_diabetes().standardized()
    >>> X, y = data.X, data.y / data.y.std()
    >>> path = validation_path(X[:350], y[:350], X[350:], y[350:], eps_v=2.0)
    >>> best = path.coefs[path.validation_errors.argmin()]
    >>> best.shape, path.uncovered
    ((10,), None)
    """

    validation_errors: Floats
    uncovered: tuple[float, float] | None


def validation_path(
    X: Matrix,
    y: ArrayLike,
    X_val: Matrix,
    y_val: ArrayLike,
    *,
    eps_v: float,
    l1_ratio: float = 0.5,
    loss: str = "squared",
    alpha_min_ratio: float = 1e-3,
    fit_intercept: bool = True,
    max_points: int = 20_000,
    verbose: bool = False,
) -> ValidationPath:
    """Solve the Elastic Net on a grid that fixes the validation error to within ``eps_v``.

    The bound is cautious, so small ``eps_v`` needs a very large grid. To choose alpha in practice,
    use :class:`SafeElasticNetCV` or :class:`SafeLogisticCV`.

    Parameters
    ----------
    X, y, loss, alpha_min_ratio, fit_intercept
        The training problem, as in :func:`safe_path`.
    X_val, y_val : arrays of shape (n_val, p) and (n_val,)
        The validation data.
    eps_v : float
        The precision, as the unsquared norm of the validation residual for the squared loss, and as
        the share of misclassified points for the logistic loss. That share must exceed the share
        of points on the boundary at any one alpha: at least ``1 / n_val`` if a point changes class,
        and without an intercept also every sparse row that the model does not touch.
    l1_ratio : float, default 0.5
        The share of the Lasso penalty, in (0, 1).
    max_points : int, default 20000
        A larger grid is refused at once, with its estimated size.
    verbose : bool, default False
        Whether to show progress.

    Returns
    -------
    ValidationPath

    Examples
    --------
    >>> from stopwise import validation_path
    >>> from stopwise.datasets import load_diabetes
    >>> data = load_diabetes().standardized()
    >>> X, y = data.X, data.y / data.y.std()
    >>> path = validation_path(X[:350], y[:350], X[350:], y[350:], eps_v=2.0)
    >>> round(float(path.validation_errors.min()))
    7
    """
    if check_l1_ratio(l1_ratio) == 1:
        raise ValueError(
            "validation_path needs l1_ratio < 1: the plain Lasso is not strongly convex, so a "
            "small gap does not bound the distance to the solution. lasso_path and SafeLassoCV "
            "give the Lasso's validation error exactly."
        )
    eps_v, ratio = check_number(eps_v, "eps_v", 0.0), check_range(alpha_min_ratio)
    control = _CONTROLS[check_choice(loss, "loss", _CONTROLS)]
    data, solver = path_problem(X, y, loss, l1_ratio, fit_intercept, None, None)
    held = _validation_data(data, X_val, _coded(y, y_val) if solver.loss.classifies else y_val)
    radius, cause = control.radius(solver, solver.design.held_out(held), eps_v)
    layer = Grid(
        solver,
        ratio * solver.alpha_max,
        lambda solution: Precision(slope=solver.penalty.ridge * radius(solution) ** 2 / 2),
        bilateral=True,
        max_points=check_count(max_points, "max_points", 2),
        remedy=f"{cause}Raise eps_v or alpha_min_ratio, or use SafeElasticNetCV or SafeLogisticCV.",
    )
    start, points, uncovered = solver.empty, [], None
    if solver.alpha_max and radius(start) == 0:
        uncovered = (max(1 - _SKIPPED, ratio) * solver.alpha_max, solver.alpha_max)
    layer.check_size(start)
    if uncovered:
        start, points = layer.solve(uncovered[0], start), [layer.point(start)]
    with progress(verbose, "validation_path", "solves") as tick:
        table = tabulate(solver, points + layer.adaptive(start, tick))
    errors = [
        control.error(held.X @ coef + intercept, held.y)
        for coef, intercept in zip(table["coefs"], table["intercepts"], strict=True)
    ]
    return ValidationPath(**table, validation_errors=np.array(errors), uncovered=uncovered)


Radius = Callable[[Solution], float]


class _NormControl:
    """Keeps the norm of the validation residual within ``eps_v``."""

    def error(self, prediction: Floats, y: Floats) -> float:
        return float(np.linalg.norm(y - prediction))

    def radius(self, solver: Solver, view: View, eps_v: float) -> tuple[Radius, str]:
        """Return how far a solution may be from the exact one, and why that may be very little."""
        constant = eps_v / (np.sqrt(view.n) * _operator_norm(view) or 1e-100)
        return lambda _: constant, ""


class _LabelControl:
    """Keeps the share of wrong labels within ``eps_v``."""

    def error(self, prediction: Floats, y: Floats) -> float:
        return float(np.mean((prediction > 0) != y))

    def radius(self, solver: Solver, view: View, eps_v: float) -> tuple[Radius, str]:
        return _margin_radius(solver, view, eps_v), (
            f"This eps_v lets only {int(eps_v * view.n)} of the {view.n:.0f} validation points "
            "change class, and more than that come close to the boundary. "
        )


_CONTROLS: dict[str, _NormControl | _LabelControl] = {
    "squared": _NormControl(),
    "logistic": _LabelControl(),
}
"""The losses for which the book proves a bound on the validation error."""


def _coded(y: ArrayLike, y_val: ArrayLike) -> Floats:
    classes, labels = check_labels(y)[0], check_target(y_val)
    unknown = labels[(labels != classes[0]) & (labels != classes[1])]
    if len(unknown):
        raise ValueError(f"y_val has the label {unknown.tolist()[0]!r}, which y lacks.")
    return (labels == classes[1]).astype(np.float64)


def _validation_data(data: Data, X_val: Matrix, y_val: ArrayLike) -> Data:
    try:
        held = check_data(X_val, y_val)
        refuse_non_finite(held.X, held.weights @ held.X, held.names)
    except ValueError as error:
        raise ValueError(f"In the validation data: {error}") from error
    if held.X.shape[1] != data.X.shape[1]:
        raise ValueError(f"X has {data.X.shape[1]} columns, but X_val has {held.X.shape[1]}.")
    if held.names and data.names and held.names != data.names:
        raise ValueError("X_val must have the same column names as X, in the same order.")
    return held


def _chunks(view: View) -> list[Indices]:
    return np.array_split(np.arange(view.p), -(-view.p * len(view.rows) // _CHUNK))


def _operator_norm(view: View) -> float:
    """Return the largest singular value of the validation rows of Z."""
    n = len(view.rows)
    if n <= view.p:
        blocks = (view.block(columns).dense() for columns in _chunks(view))
        gram = sum(block.T @ block for block in blocks)
    else:
        block = view.block(np.arange(view.p)).dense()
        gram = block @ block.T
    return float(np.sqrt(max(np.linalg.eigvalsh(gram)[-1], 0.0)))


def _row_norms(view: View) -> Floats:
    squares = sum((view.block(columns).dense() ** 2).sum(axis=0) for columns in _chunks(view))
    return np.sqrt(squares) / view.root


def _margin_radius(solver: Solver, view: View, eps_v: float) -> Radius:
    """Return the radius of a ball that relabels at most ``eps_v`` of the validation points.

    Within a ball of radius R, a point's prediction moves by at most R times its norm. The best
    intercept moves by at most R times the largest norm of a training row.
    """
    design = solver.design
    reach = _row_norms(view) + (_row_norms(design).max() if len(design.basis) else 0.0)
    may_flip = int(len(reach) * eps_v * (1 + 1e-12))

    def radius(solution: Solution) -> float:
        columns, values, fixed = solver.model(solution)
        predictor = view.block(columns).combine(values) + fixed @ view.basis
        # The allowance covers the Newton iteration for the intercept, and rounding.
        distance = np.maximum(np.abs(predictor) / view.root - 1e-8, 0.0)
        margins = np.divide(distance, reach, out=np.full(len(reach), 1e100), where=reach > 0)
        return float(np.sort(np.append(margins, 1e100))[min(may_flip, len(reach))])

    return radius
