"""Experiments on safe grids: their certificates, their error between the points, and their size."""

from collections.abc import Sequence
from dataclasses import replace
from time import process_time

import numpy as np
from numpy.typing import NDArray

from stopwise.datasets import Dataset
from stopwise.studies.grids import GRID_TYPES, GridProblem, one_solution
from stopwise.studies.reference.coordinate_descent import reference_path
from stopwise.studies.reference.objective import Fits
from stopwise.tuning.audit import grid_error


def loosely_solved(data: Dataset, alphas: NDArray, gap: float) -> Fits:
    """Stop scikit-learn's solver at this share of the empty model's objective."""
    path = reference_path(data.X, data.y, alphas, tol=gap)
    return Fits(path.alphas, path.coefs, path.intercepts)


def parabola_errors(
    problem: GridProblem, share: float, shrink: float
) -> tuple[float, float, float]:
    """Return how far three certificates are from the gap's definition, over `unit`.

    They are the package's, one that does not scale the penalty's share with the penalty, and one
    that takes the dual scale for 1.
    """
    fits, certificate = one_solution(problem, share, shrink)
    t = np.linspace(0.5, 1.5, 21)
    alphas = t * certificate.alpha
    direct = problem.lasso_gaps(fits, alphas)[0] * problem.unit
    values = np.array([certificate(alpha) for alpha in alphas])
    unscaled = replace(certificate, scale=1.0)
    candidates = [values, values + (1 - t) * certificate.penalty_gap, list(map(unscaled, alphas))]
    right, fixed_share, no_scale = np.abs(np.array(candidates) - direct).max(axis=1) / problem.unit
    return right, fixed_share, no_scale


def evenly_spaced(problem: GridProblem, alphas: NDArray) -> Fits:
    """Solve exactly on a geometric grid with the ends and the size of `alphas`."""
    return problem.exact(np.geomspace(alphas[0], alphas[-1], len(alphas)))


def grid_sizes(problem: GridProblem, tols: Sequence[float]) -> dict[tuple[str, str], NDArray]:
    """Count the points of each type of grid at each tolerance."""
    return {k: np.array([len(problem.path(t, *k).alphas) for t in tols]) for k in GRID_TYPES}


def size_bound(tols: Sequence[float], constant: float = 1.5, ratio: float = 1e-3) -> NDArray:
    """Return the bound on the size of a least-squares grid, which is proven for `constant` 1.5."""
    return 2 - constant * np.log(ratio) / np.sqrt(tols)


def against_default(data: Dataset, gap: float) -> dict[str, str | float]:
    """Solve the default grid to `gap` with scikit-learn, and match its proven error.

    The package's solver also runs on the default grid, to tell the grid's gain from the solver's.
    """
    problem = GridProblem(data)
    alphas = problem.solver().alpha_max * np.logspace(0, -3, 100)
    start = process_time()
    default = loosely_solved(data, alphas, gap)
    theirs = process_time() - start
    error = grid_error(data.X, data.y, alphas, default.coefs, intercepts=default.intercepts)
    size = len(problem.path(error).alphas)
    start = process_time()
    problem.path(error)
    middle = process_time()
    solver = problem.solver()
    solution = solver.empty
    for alpha in alphas:
        solution = solver.solve(alpha, gap * solver.unit, solution)
    return {
        "data": data.name.partition(" (")[0],
        "solver's gap": f"{gap:g}",
        "proven error": error,
        "safe points": size,
        "default, scikit-learn (ms)": 1e3 * theirs,
        "default, stopwise (ms)": 1e3 * (process_time() - middle),
        "safe (ms)": 1e3 * (middle - start),
    }
