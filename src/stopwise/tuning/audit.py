"""The proven error of a path that any solver has computed."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from stopwise._numeric import Floats
from stopwise.design.inputs import ColumnChoice, Matrix
from stopwise.solvers.proximal.points import Start
from stopwise.tuning.problem import path_problem
from stopwise.tuning.steps import Certificate, proven_error


def grid_error(
    X: Matrix,
    y: ArrayLike,
    alphas: ArrayLike,
    coefs: ArrayLike,
    *,
    l1_ratio: float = 1.0,
    loss: str = "squared",
    intercepts: ArrayLike | None = None,
    fit_intercept: bool = True,
    sample_weight: ArrayLike | None = None,
    unpenalized: ColumnChoice = None,
) -> float:
    """Bound the error of anyone's path over its whole range, solver error included.

    At every alpha from the smallest to the largest given, one of the two neighbouring solutions has
    an objective within the result, times the objective of the empty model, of the minimum.

    Parameters
    ----------
    X, y, l1_ratio, loss, fit_intercept, sample_weight, unpenalized
        The problem, as in :func:`safe_path`.
    alphas : array of shape (k,)
        Positive penalties, in any order.
    coefs : array of shape (k, p)
        One solution in each row. scikit-learn's path functions return the transpose.
    intercepts : array of shape (k,), optional
        By default, the best intercept and unpenalised coefficients for each row.

    Returns
    -------
    float
        The bound, in the units of ``tol``.

    Examples
    --------
    >>> from sklearn.linear_model import lasso_path
    >>> from stopwise import grid_error
    >>> from stopwise.datasets import load_diabetes
    >>> data = load_diabetes().standardized()
    >>> alphas, coefs, _ = lasso_path(data.X, data.y)
    >>> grid_error(data.X, data.y, alphas, coefs.T) < 1e-2
    True
    """
    data, solver = path_problem(X, y, loss, l1_ratio, fit_intercept, sample_weight, unpenalized)
    design = solver.design
    grid = _table(alphas, "alphas", (np.size(alphas),))
    if not len(grid) or (grid.min() <= 0 and solver.alpha_max > 0):
        raise ValueError("alphas must hold one or more positive numbers.")
    rows = _table(coefs, "coefs", (len(grid), design.p))
    offsets = _table(
        np.zeros_like(grid) if intercepts is None else intercepts, "intercepts", grid.shape
    )
    if offsets.any() and not fit_intercept:
        raise ValueError("intercepts are not all zero, but fit_intercept is False.")
    certificates = []
    for t in np.argsort(-grid):
        w = rows[t : t + 1].copy()
        predictor = solver.predictor(data.X @ w[0] + offsets[t])
        w[:, data.unpenalized] = 0.0
        solution = solver.solve(grid[t], np.inf, Start(w, predictor + solver.offset(), w))
        if intercepts is not None:
            solution = replace(solution, predictor=predictor)
        certificates.append(Certificate.of(solver, solution))
    return float(proven_error(certificates) / solver.unit)


def _table(values: ArrayLike, name: str, shape: tuple[int, ...]) -> Floats:
    table = np.asarray(values, dtype=np.float64)
    if table.shape != shape:
        hint = " Pass its transpose." if table.shape == shape[::-1] else ""
        raise ValueError(f"{name} must have shape {shape}; got {table.shape}.{hint}")
    if not np.isfinite(table).all():
        raise ValueError(f"{name} contains NaN or infinity.")
    return table
