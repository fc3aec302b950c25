"""Quasi-Newton steps for a tall, dense X, when most of its columns are in the model.

A Newton step on a working set reads its columns about eight times, for each training set. But with
many rows the Hessian is small, and nearly the same for all the sets and for nearby penalties. So it
is kept, and a step reads X only twice for all the sets together: to move the predictors, and to
certify them. A poor Hessian costs steps and never accuracy, since the duality gap judges each one.
"""

from collections.abc import Callable
from functools import reduce

import numpy as np
from scipy import sparse

from stopwise._numeric import LINE, Floats, aligned
from stopwise.design.passes import weighted_gram
from stopwise.losses import Loss, Rows
from stopwise.penalty import Penalty
from stopwise.solvers.proximal.columns import DenseColumns
from stopwise.solvers.proximal.memo import Memo
from stopwise.solvers.proximal.newton import Scratch, minimise
from stopwise.solvers.proximal.points import Solution, Start
from stopwise.solvers.proximal.quadratic import Quadratic
from stopwise.solvers.proximal.stack import Stack
from stopwise.solvers.proximal.working_set import LASSO_FLOOR, NEAR

Certifier = Callable[[Start], Solution]
"""Fits a start's unpenalised coordinates, and computes its duality gaps."""

_ROWS_A_COLUMN, _LEAST_ENTRIES, _COLUMNS, _MOST_COORDINATES = 30, 200_000, range(16, 501), 1000
"""Outside these sizes, working sets are as fast, or the Hessians are too dear."""

_WORST_OFFSET = 1e3
"""X is read without centring, so no column's mean may be over this multiple of its spread."""

_CROWDED = 0.15
"""The steps pay once this share of the coordinates is in the model, or about to enter it."""

_MISS = 0.25
"""A step is poor if the Hessian misjudged the change of the correlations by this share."""

_COLUMNS_A_STEP = 100
"""A Hessian costs about as much as one step for so many coordinates, and one more."""

_MOST_STEPS, _MOST_FAILURES = 25, 2

_GOAL_SHARE, _GAP_SHARE = 0.3, 1e-4
"""The small problem is solved to these shares of the gap wanted, or of the present gap."""

_JITTER = 1e-11
"""The share of the largest curvature that is added, as dependent columns have none."""

_FLAT, _ROUNDING = 1e-12, 1e-13


def is_tall(stack: Stack, loss: Loss) -> bool:
    """Say whether the steps suit a problem. A quadratic loss keeps exact Gram matrices instead."""
    X = stack.pool.X
    if loss.is_quadratic or sparse.issparse(X) or stack.pool.ties or X.size < _LEAST_ENTRIES:
        return False
    n, p = X.shape
    if p not in _COLUMNS or n < _ROWS_A_COLUMN * p or stack.p > _MOST_COORDINATES:
        return False
    return _offset(stack) <= _WORST_OFFSET


def _offset(stack: Stack) -> float:
    """Return the largest ratio of a column's mean to its spread, among the columns that vary."""
    return max(
        np.max(np.abs(design.centre[varies]) / design.spread[varies], initial=0.0)
        for design in stack.designs
        for varies in [design.norms > 0]
    )


class TallSteps:
    """Keeps a Hessian for each training set, for a unit of its total weight."""

    def __init__(self, stack: Stack, loss: Loss) -> None:
        self._stack, self._loss, norms = stack, loss, stack.sets.norms
        self._inverse_norms = np.divide(1.0, norms, out=np.zeros_like(norms), where=norms > 0)
        self._hessians = np.empty((len(norms), stack.p, stack.p))
        self._price = 1 + stack.p / _COLUMNS_A_STEP
        self._failures, self._poor_steps = 0, np.inf
        # X is read without centring, so the rounding in a gap grows with the columns' means.
        self._floor = LASSO_FLOOR * (1 + _offset(stack))
        length = stack.p + -stack.p % LINE
        self._root = DenseColumns(aligned(stack.p, length), np.arange(stack.p))
        self._scratch = Scratch.sized(stack.p, 0, length)
        self._memo = Memo(*(part[0] for part in Memo.empty(1, stack.p).grown(stack.p)))

    def pays(self, start: Start, penalty: Penalty) -> bool:
        """Say whether the model is large enough, and the steps have not failed too often."""
        near = (start.coefs != 0) | (np.abs(start.correlations) > NEAR * penalty.l1)
        return self._failures < _MOST_FAILURES and bool(near.mean() > _CROWDED)

    def solve(
        self, certified: Certifier, start: Start, penalty: Penalty, rows: Rows, target: Floats
    ) -> tuple[Solution, bool]:
        """Return the best points found, and whether all their gaps are small enough.

        Hessians are renewed once poor steps have cost as much, or at once if a step goes uphill.
        The first renewal of a solve gives all sets their mean Hessian, and later ones their own.
        """
        point, totals, renewals = certified(start), rows.weights.sum(axis=1), 0
        for _ in range(_MOST_STEPS):
            objective = _objective(point, penalty)
            floor = 0.0 if penalty.ridge else self._floor * objective
            unfinished = np.flatnonzero(~(point.gap <= np.maximum(target, floor))).tolist()
            if not unfinished:
                return point, True
            groups = [[f] for f in unfinished] if renewals else [list(range(len(totals)))]
            if renewed := self._poor_steps >= self._price * len(groups):
                for sets in groups:
                    self._renew(point, rows, sets)
                renewals, self._poor_steps = renewals + 1, 0
            change = np.zeros(point.coefs.shape)
            try:
                for f in unfinished:
                    change[f] = self._step(point, f, totals[f], penalty, target[f])
            except np.linalg.LinAlgError:
                trial = None
            else:
                predictor = self._stack.predict(change)
                predictor += point.predictor
                trial = certified(Start(point.coefs + change, predictor, point.correlations))
            if trial and np.all(_objective(trial, penalty) <= objective * (1 + _ROUNDING)):
                falls = (point.correlations - trial.correlations) / totals[:, None]
                misses = [self._learn(f, change[f], falls[f]) for f in unfinished]
                point, self._poor_steps = trial, self._poor_steps + any(misses)
                continue
            self._poor_steps = np.inf
            if renewed and renewals > 1:
                break
        self._failures += 1
        return point, False

    def _renew(self, point: Solution, rows: Rows, sets: list[int]) -> None:
        """Give some sets the mean of their Hessians."""
        curvature = reduce(
            np.add, (self._loss.curvature(rows, f, point.predictor[f]) for f in sets)
        )
        mean = self._hessian(sets[0], curvature / rows.weights[sets].sum())
        for f, scales in zip(sets, self._stack.sets.scales[sets], strict=True):
            self._hessians[f] = mean * np.outer(scales, scales)

    def _hessian(self, f: int, curvature: Floats) -> Floats:
        """Return the Hessian in the units of X, when the unpenalised coordinates follow."""
        pool, outputs = self._stack.pool, self._stack.outputs
        p, basis = pool.X.shape[1], self._stack.designs[f].basis_on_all_rows()
        whole = np.zeros((outputs * (p + len(basis)),) * 2)
        for contrast, weights in self._loss.contrasts(curvature, outputs):
            rows = np.flatnonzero(weights)
            gram = weighted_gram(pool.X, rows, pool.centre, basis[:, rows], np.sqrt(weights[rows]))
            whole += np.kron(np.outer(contrast, contrast), gram)
        free = np.tile(np.arange(p + len(basis)) >= p, outputs)
        cross = whole[~free][:, free]
        inverse = np.linalg.pinv(whole[free][:, free], _FLAT, hermitian=True)
        return whole[~free][:, ~free] - cross @ inverse @ cross.T

    def _step(self, point: Solution, f: int, total: float, penalty: Penalty, gap: float) -> Floats:
        """Return the step to the minimum of set f's quadratic model, whose rows weigh ``total``.

        With the root of the Hessian as its columns, the model is one that `minimise` can solve.
        """
        hessian, norms = total * self._hessians[f], self._stack.sets.norms[f]
        diagonal, p = np.einsum("ii->i", hessian), len(hessian)
        steepest = (diagonal * self._inverse_norms[f] ** 2).max()
        diagonal += _JITTER * steepest * norms**2 + (norms == 0)
        scratch, (root, ids), w = self._scratch, self._root, point.coefs[f]
        root[:, :p], self._memo.size[0] = np.linalg.cholesky(hessian), 0
        model = Quadratic(
            *(self._root, ids, np.ones(p), scratch.ones, scratch.loadings[:p], diagonal.copy()),
            *(point.correlations[f], penalty, float(point.value[f])),
        )
        goal = max(_GOAL_SHARE * gap, _GAP_SHARE * min(point.gap[f], point.value[f]))
        minimise(model, w, self._memo, scratch, goal, 1.0)
        return scratch.descent.history[0, root.shape[1] :][:p] - w

    def _learn(self, f: int, change: Floats, fall: Floats) -> bool:
        """Make a Hessian agree with a step, by the BFGS formula. Say whether it was far off."""
        foreseen = self._hessians[f] @ change
        if min(fall @ change, foreseen @ change) > 0:
            self._hessians[f] += np.outer(fall, fall / (fall @ change))
            self._hessians[f] -= np.outer(foreseen, foreseen / (foreseen @ change))
        miss, size = np.linalg.norm([fall - foreseen, foreseen] * self._inverse_norms[f], axis=1)
        return bool(miss > _MISS * size)


def _objective(point: Solution, penalty: Penalty) -> Floats:
    w = point.coefs
    return (
        point.value + penalty.l1 * np.abs(w).sum(axis=1) + penalty.ridge / 2 * (w * w).sum(axis=1)
    )
