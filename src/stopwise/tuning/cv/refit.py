"""The whole data's path, from which an estimator takes its coefficients."""

from dataclasses import dataclass, field
from math import ceil, log10
from typing import Any

import numpy as np

from stopwise._numeric import Floats, Indices
from stopwise.design.inputs import check_number
from stopwise.design.view import Design
from stopwise.losses import Loss
from stopwise.penalty import Penalty
from stopwise.solvers.proximal.points import Solution
from stopwise.solvers.proximal.solver import Solver
from stopwise.solvers.proximal.stack import Stack
from stopwise.solvers.proximal.ties import twins_of
from stopwise.tuning.cv.nodes import EXACT

_PER_DECADE = 6
_ROUGH = 1e-4
"""The gap of a solve on the way, as a share of its loss."""


@dataclass(frozen=True)
class InterpolatedPath:
    """Solutions at some penalties, and straight lines between them.

    It is exact at an estimator's ``alpha_min_`` and ``alpha_1se_``. Its other solves have a duality
    gap of 1e-4 of the loss. Between solves it is an interpolation, with no guarantee.

    Attributes
    ----------
    alphas : ndarray
        The solved penalties, decreasing, about six to a decade.

    Examples
    --------
    >>> from stopwise import SafeElasticNetCV
    >>> from stopwise.datasets import load_diabetes
    >>> data = load_diabetes()
    >>> model = SafeElasticNetCV().fit(data.X, data.y)
    >>> bool((model.path_.coef(model.alpha_) == model.coef_).all())
    True
    """

    alphas: Floats
    _columns: Indices = field(repr=False)
    _coefs: Floats = field(repr=False)
    _intercepts: Floats = field(repr=False)
    _p: int = field(repr=False)

    def coef(self, alpha: float) -> Floats:
        """Return the coefficients at alpha, shaped as the estimator's ``coef_``."""
        values = self._at(self._coefs, alpha)
        coef = np.zeros((*values.shape[:-1], self._p))
        coef[..., self._columns] = values
        return coef

    def intercept(self, alpha: float) -> Any:
        """Return the intercept at alpha, or with more than two classes one for each."""
        values = self._at(self._intercepts, alpha)
        return values if values.ndim else float(values)

    def _at(self, table: Floats, alpha: float) -> Floats:
        alphas = self.alphas
        alpha = max(check_number(alpha, "alpha", alphas[-1] * (1 - 1e-9), closed="[)"), alphas[-1])
        t = int(np.searchsorted(-alphas, -alpha))
        share = (alpha - alphas[t]) / (alphas[t - 1] - alphas[t]) if t else 0.0
        return (1 - share) * table[t] + share * table[t - 1]


def solved_path(
    design: Design, y: Floats, loss: Loss, penalty: Penalty, exact: list[float]
) -> InterpolatedPath:
    """Solve from the empty model down to the least of some alphas, and exactly at each of them."""
    outputs = loss.outputs(y)
    solver = Solver(Stack([design], None, outputs), y, loss, penalty)
    twins = None if penalty.ridge else twins_of(design)

    def restore(solution: Solution, output: int) -> tuple[Floats, float]:
        columns, values, fixed = solver.model(solution, output)
        shared = twins.even_out(columns, values) if twins else (columns, values)
        return design.map.restore(*shared, fixed)

    last = before = solver.empty
    alphas, models = [last.alpha], [[restore(last, c) for c in range(outputs)]]
    for end in sorted({alpha for alpha in exact if alpha < last.alpha * (1 - 1e-12)}, reverse=True):
        steps = ceil(_PER_DECADE * log10(last.alpha / end))
        for alpha in np.geomspace(last.alpha, end, steps + 1)[1:].tolist():
            gap = (EXACT if alpha == end else _ROUGH) * last.value
            before, last = last, solver.solve(alpha, gap, last.extended(before, alpha))
            alphas.append(alpha)
            models.append([restore(last, c) for c in range(outputs)])
    coefs = np.array([[coef for coef, _ in model] for model in models])
    intercepts = np.array([[intercept for _, intercept in model] for model in models])
    if outputs == 1:
        coefs, intercepts = coefs[:, 0], intercepts[:, 0]
    else:  # a shift of every class changes no probability, so the unpenalised parts sum to zero
        free = design.map.unpenalized
        coefs[..., free] -= coefs[..., free].mean(axis=1, keepdims=True)
        intercepts -= intercepts.mean(axis=1, keepdims=True)
    columns = np.flatnonzero(coefs.reshape(-1, design.p).any(axis=0))
    return InterpolatedPath(np.array(alphas), columns, coefs[..., columns], intercepts, design.p)
