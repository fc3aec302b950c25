r"""The Lasso and the Elastic Net, solved on working sets until a stated duality gap.

The problem is :math:`\min_w f(Zw) + \alpha (\nu |w|_1 + \frac{\mu}{2} |w|^2)`. Each
round solves it on the support and on the columns nearest to entering. One pass over X then gives
the gap of the whole problem, and screens out columns that are provably zero at the optimum.
Several training sets advance together, and share that pass.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from stopwise._numeric import Floats, Indices, aligned
from stopwise.losses import Loss, Rows
from stopwise.penalty import Penalty
from stopwise.solvers.proximal.memo import Memo
from stopwise.solvers.proximal.newton import MAX_GRAM, Scratch, improve
from stopwise.solvers.proximal.points import Solution, Start
from stopwise.solvers.proximal.separation import separate
from stopwise.solvers.proximal.stack import Stack
from stopwise.solvers.proximal.tall import TallSteps, is_tall
from stopwise.solvers.proximal.working_set import GOAL_SHARE, UNKNOWN, certify, select

_MOST_ROUNDS = 500
_SPARE = 64
"""Scratch arrays grow by half, and by this many columns more."""


class Solver:
    """Solves the problem of each training set at any alpha, from any start.

    Attributes
    ----------
    rows : Rows
        The training sets' targets and weights.
    alpha_max : float
        The least alpha at which every empty model is optimal.
    flat : ndarray of shape (K, q)
        The unpenalised coordinates that are fixed far out; see ``separate``.
    empty : Solution
        The empty models, certified at ``alpha_max``.
    unit : float
        The first one's objective, or 1 if that is 0.
    """

    def __init__(self, stack: Stack, y: Floats, loss: Loss, penalty: Penalty) -> None:
        self.stack, self.loss, self.penalty, self.design = stack, loss, penalty, stack.designs[0]
        self.sets, weights = stack.sets, stack.weights(stack.designs)
        targets, self._fixed = aligned(*weights.shape), []
        for row, design in zip(targets, stack.designs, strict=True):
            row[: len(y)], fixed = loss.targets(design, y)
            self._fixed.append(fixed)
        self.rows = loss.rows(targets, weights)
        self._working = np.zeros(self.sets.scales.shape, dtype=np.intp)
        self._scores, self._missing = np.zeros(stack.p), np.zeros(self._working.size, dtype=np.intp)
        self._unknown = np.full(len(targets), UNKNOWN)
        self._is_tall = is_tall(stack, loss)
        self.release()
        nothing, self.flat = np.zeros(self._working.shape), np.zeros(self.sets.basis.shape[:2])
        empty = self.solve(np.inf, np.inf, Start(nothing, self.offset(), nothing))
        loss.check_empty(empty.value)
        separation = separate(stack, loss, self.rows, empty.predictor)
        if separation.coordinates.any():
            self.sets, self.flat = (
                self.sets._replace(basis=separation.basis),
                separation.coordinates,
            )
            empty = self.solve(np.inf, np.inf, Start(nothing, self.offset(), nothing))
        top = max(
            design.empty_alpha(residual[design.rows] / design.root, correlations)
            for design, residuals, by_class in zip(
                stack.designs, empty.residual, empty.correlations, strict=True
            )
            for residual, correlations in zip(
                residuals.reshape(-1, stack.pool.length),
                by_class.reshape(stack.outputs, -1),
                strict=False,
            )
        )
        self.alpha_max, self.unit = top / penalty.l1, float(empty.value[0]) or 1.0
        empty.penalty_gap[:] = 0.0
        self.empty = replace(empty, alpha=self.alpha_max)

    def offset(self) -> Floats:
        """Return the part of the predictors that is fixed far out. Every start must include it."""
        return np.einsum("fa,fai->fi", self.flat, self.stack.sets.basis)

    def predictor(self, values: Floats) -> Floats:
        """Return the first set's predictor for predictions of y on the rows of X."""
        predictor = -self._fixed[0][None] @ self.stack.sets.basis[0]
        predictor[:, : len(values)] += values
        return predictor

    def model(self, solution: Start, output: int = 0) -> tuple[Indices, Floats, Floats]:
        """Return the first set's support, its values and the unpenalised coordinates."""
        (length, q), p = (self.stack.pool.length, len(self._fixed[0])), self.design.p
        coefs = solution.coefs[0, output * p : (output + 1) * p]
        weighted = self.rows.weights[0] * solution.predictor[0, output * length :][:length]
        columns = np.flatnonzero(coefs != 0)
        fixed = self._fixed[0] + self.stack.sets.basis[0, :q, :length] @ weighted
        return columns, coefs[columns], fixed

    def release(self) -> None:
        """Free the Gram matrices."""
        count, places = len(self._working), self.stack.n_places
        self._lasting = Memo.empty(count if self.loss.is_quadratic else 0, places)
        self._passing = Memo.empty(1, places)
        self._patience, self._capacity = np.ones(count), -1
        self._scratch: Any = None
        self._tall = TallSteps(self.stack, self.loss) if self._is_tall else None

    def solve(
        self,
        alpha: float,
        target: Floats | float,
        start: Start,
        penalty: Penalty | None = None,
        rows: Rows | None = None,
    ) -> Solution:
        """Return solutions with gaps of at most ``target``, unless rounding prevents it.

        An infinite target certifies the start as it is, but for its unpenalised coordinates.
        Another penalty for a unit of alpha, or other weights, can stand in for the solver's own.
        """
        penalty, rows = (penalty or self.penalty).times(alpha), rows or self.rows
        rounds = partial(self._rounds, alpha, penalty, rows)
        if self._tall and np.min(target) < np.inf and self._tall.pays(start, penalty):
            certified, targets = partial(rounds, np.inf), np.broadcast_to(target, len(rows.y))
            start, finished = self._tall.solve(certified, start, penalty, rows, targets)
            if finished:
                return start
        return rounds(target, start)

    def combine(self, coefs: Floats) -> Floats:
        """Return the predictors of coefficients of shape (K, p), as a start needs them."""
        return (self.stack.predict if self._tall else self.stack.combine)(coefs) + self.offset()

    def _rounds(
        self, alpha: float, penalty: Penalty, rows: Rows, target: Floats | float, start: Start
    ) -> Solution:
        stack, sets, loss = self.stack, self.sets, self.loss
        lasting = loss.is_quadratic and rows is self.rows
        coefs, correlations = start.coefs.copy(), start.correlations
        predictor, residual = aligned(*start.predictor.shape), aligned(*start.predictor.shape)
        predictor[:], self._passing.size[:] = start.predictor, 0
        progress = self._unknown.copy()
        progress["goal"] = GOAL_SHARE * target
        for _ in range(_MOST_ROUNDS):
            largest, missing = select(
                *(stack.pool.slots, sets.places, sets.norms, coefs, correlations, penalty.l1),
                *(loss.smoothness, progress, self._scores, self._working, self._missing),
            )
            if missing:
                stack.pool.load(self._missing[:missing])
            if largest > self._capacity:
                self._grow(largest)
            memos = self._lasting if lasting else self._passing
            improve(
                *(stack.columns, sets, rows, loss.is_quadratic, penalty, self._working, coefs),
                *(
                    predictor,
                    residual,
                    progress,
                    memos,
                    self._patience,
                    stack.pass_time,
                    self._scratch,
                ),
            )
            correlations = stack.products(residual)
            point = coefs, correlations, predictor, residual
            if certify(rows, penalty, sets.scales, *point, progress):
                break
        found = progress["value"], progress["scale"], progress["penalty_gap"], progress["gap"]
        return Solution(coefs, predictor, correlations, alpha, residual, *found)

    def _grow(self, size: int) -> None:
        self._capacity = min(size + size // 2 + _SPARE, self.stack.p)
        self._scratch = Scratch.sized(self._capacity, *self.sets.basis.shape[1:])
        most = min(self._capacity, MAX_GRAM)
        self._lasting, self._passing = self._lasting.grown(most), self._passing.grown(most)
