"""Proximal Newton steps on each training set's working set. A quadratic loss needs only one.

The quadratic model of a step goes to coordinate descent, and then to the exact method if the
descent proves the slower of the two.
"""

from typing import NamedTuple

import numpy as np

from stopwise._compiled import inner, kernel
from stopwise._numeric import LINE, Floats, Indices, add_multiple, aligned, copy, weighted_product
from stopwise.losses import Rows, evaluate, loss_gap
from stopwise.penalty import Penalty, penalty_change, penalty_gap, penalty_value
from stopwise.solvers.proximal.active_set import Pivots, solve_exactly
from stopwise.solvers.proximal.columns import Columns, dot, entries
from stopwise.solvers.proximal.descent import Descent, descend
from stopwise.solvers.proximal.memo import Memo, unknown
from stopwise.solvers.proximal.quadratic import Quadratic, expand
from stopwise.solvers.proximal.stack import Stacked
from stopwise.solvers.proximal.unpenalized import (
    Local,
    keep_feasible,
    keep_spanned,
    orthonormalise,
    profile,
)

MAX_GRAM = 3000
"""Working sets of more columns than this are left to coordinate descent."""

_MOST_STEPS = 50

# Costs in rough nanoseconds. They choose between two methods, and change no guarantee.
_SWEEP_ENTRY, _SWEEP_COORDINATE, _SWEEP_ROW = 0.12, 15.0, 0.2
_GRAM_ENTRY, _FACTOR_CUBE, _FACTOR_SQUARE = 0.025, 1 / 60, 2.0
_SLICE = 3e8
"""Compiled code cannot be interrupted, so it returns after about this long on a set."""

_PASSES = 3
"""After steps that took as long as this many passes over X, a fresh working set is worth one."""

_FEWEST_SWEEPS, _FEWEST_ALONE = 1.5, 60
"""The least budget of the descent, with the exact method to fall back on and without it."""

_LEAST_PATIENCE = 0.25

_LEAST_CURVATURE = 1e-4
"""A badly misfitted row has a gradient and almost no curvature. It gets this share of the first."""

# Shares of the gap wanted, for the unpenalised directions and the model, and of the present gap.
_PROFILE_SHARE, _MODEL_SHARE, _ROUGH_SHARE = 0.01, 0.7, 0.1

_SUFFICIENT = 1e-4
"""A step must gain this share of what its first-order model promises."""

_SHORTEST = 1e-9
_ROUNDING = 1e-14
_STILL = 1e-27
"""A squared move under this share of the squared predictor is rounding."""


class Scratch(NamedTuple):
    """The arrays that ``improve`` works in.

    Attributes
    ----------
    w, trial, norms, correlations, scales, squares, places, loadings : ndarray
        For each coordinate: its coefficient, that of a trial step, its norm, and the model's own.
    curvature, frame : ndarray
        As in ``Local``, for the set at hand.
    spare, ones : ndarray of shape (n,)
        A vector to overwrite, and the weights of a plain inner product.
    """

    w: Floats
    trial: Floats
    norms: Floats
    correlations: Floats
    scales: Floats
    squares: Floats
    places: Indices
    loadings: Floats
    curvature: Floats
    frame: Floats
    spare: Floats
    ones: Floats
    descent: Descent
    pivots: Pivots

    @classmethod
    def sized(cls, size: int, q: int, n: int) -> Scratch:
        """Return the arrays for working sets of ``size`` columns, q free directions and n rows."""
        width = size + 4 + -(size + 4) % LINE
        w, trial, norms, correlations, scales, squares = aligned(6, width)
        curvature, spare, ones = aligned(3, n)
        ones[:] = 1.0
        return cls(
            *(w, trial, norms, correlations, scales, squares),
            *(np.zeros(width, dtype=np.intp), np.zeros((width, q)), curvature, aligned(q, n)),
            *(spare, ones, Descent.sized(width, n + width + q + -q % LINE)),
            Pivots.sized(width, min(size, MAX_GRAM), n),
        )


@kernel
def minimise(
    model: Quadratic, w: Floats, memo: Memo, scratch: Scratch, goal: float, patience: float
) -> tuple[int, float]:
    """Minimise the model from w, into the descent's first iterate.

    Return the descent's sweeps, negated if they were not enough, and the time spent. The descent
    gets ``patience`` times as long as the exact method should take.
    """
    iterate, k, n = scratch.descent.history[0], len(w), len(model.curvature)
    first = n + model.loadings.shape[1]
    new = iterate[first : first + k]
    for i in range(first):
        iterate[i] = 0.0
    stored = support = missing = 0.0
    for t in range(k):
        new[t] = w[t]
        stored += entries(model.columns, model.ids[t])
        if w[t] != 0 or abs(model.correlations[t]) > model.penalty.l1:
            support, missing = support + 1, missing + unknown(memo, model.ids[t])
    sweep_time = _SWEEP_ENTRY * stored + _SWEEP_COORDINATE * k + _SWEEP_ROW * n
    exact_time = support * support * (_FACTOR_CUBE * support + _FACTOR_SQUARE)
    exact_time += support * missing * _GRAM_ENTRY * stored / k
    can_pivot = k <= len(memo.members)
    if can_pivot:
        budget = _FEWEST_SWEEPS + patience * exact_time / sweep_time
    else:
        budget = _FEWEST_ALONE + _SLICE / sweep_time
    sweeps = descend(model, scratch.descent, goal, budget, can_pivot)
    spent = abs(sweeps) * sweep_time
    if can_pivot and sweeps < 0:
        solve_exactly(model, iterate, new, memo, scratch.pivots, goal)
        spent += exact_time
    return sweeps, spent


@inner
def _line_search(
    model: Quadratic, w: Floats, rows: Rows, f: int, local: Local, value: float, scratch: Scratch
) -> tuple[float, bool]:
    """Take the longest of the steps 1, 1/2, ... to the model's minimum that gains enough.

    Return the new loss, and whether the step changed more than rounding would.
    """
    predictor, residual, curvature, frame = local
    (q, n), move, start = frame.shape, scratch.descent.history[0], scratch.spare
    new, trial, promised = move[n + q :], scratch.trial[: len(w)], 0.0
    for a in range(q):
        add_multiple(-move[n + a], frame[a], move)
    copy(predictor, start)
    for t in range(len(w)):
        promised += penalty_change(model.penalty, w[t], new[t])
        promised -= model.correlations[t] * (new[t] - w[t])
    length, ceiling = 1.0, (value + penalty_value(model.penalty, w)) * (1 + _ROUNDING)
    while True:
        for i in range(n):
            predictor[i] = start[i] + length * move[i] if length else start[i]
        for t in range(len(w)):
            trial[t] = (1 - length) * w[t] + length * new[t] if length else w[t]
        value = evaluate(rows, f, predictor, residual, curvature)
        objective = value + penalty_value(model.penalty, trial)
        if not length or objective <= ceiling + _SUFFICIENT * length * promised:
            break
        length = length / 2 if length > _SHORTEST else 0.0
    copy(trial, w)
    weights, moved, size = rows.weights[f], 0.0, 0.0
    for block in range(0, n, len(weights)):
        moved += weighted_product(weights, move[block:], move[block:])
        size += weighted_product(weights, start[block:], start[block:])
    return value, length > 0 and moved > _STILL * size


@kernel
def improve(
    columns: Columns,
    sets: Stacked,
    rows: Rows,
    is_quadratic: bool,
    penalty: Penalty,
    working: Indices,
    coefs: Floats,
    predictors: Floats,
    residuals: Floats,
    progress: np.ndarray,
    memos: Memo,
    patience: Floats,
    pass_time: float,
    scratch: Scratch,
) -> None:
    """Improve each open set's coefficients on its working set, towards its goal.

    The residuals are only written. There is a memo for each set, which lasts, or one for all.
    """
    for f in range(len(progress)):
        status = progress[f]
        if status.finished:
            continue
        k, m, basis = status.width, f % len(memos.size), sets.basis[f]
        predictor, residual, curvature = predictors[f], residuals[f], scratch.curvature
        local, frame = Local(predictor, residual, curvature, scratch.frame), scratch.frame
        memo = Memo(memos.gram[m], memos.members[m], memos.slots[m], memos.size[m])
        if len(memos.size) < len(progress):
            memo.size[0] = 0
        ids, w, c, scales = (
            scratch.places[:k],
            scratch.w[:k],
            scratch.correlations[:k],
            scratch.scales,
        )
        for t in range(k):
            j = working[f, t]
            ids[t], w[t], scales[t] = sets.places[f, j], coefs[f, j], sets.scales[f, j]
            scratch.norms[t] = sets.norms[f, j]
        spent, value, done = 0.0, 0.0, False
        for steps in range(_MOST_STEPS + 2):
            if steps == 0 or (done and not is_quadratic):
                value = evaluate(rows, f, predictor, residual, curvature)
            tolerance = 0.0 if done else _PROFILE_SHARE * status.goal
            value = profile(columns, rows, f, basis, local, value, tolerance, scratch.spare)
            if not is_quadratic:
                keep_feasible(basis, residual, curvature)
            elif len(basis) > 1:
                keep_spanned(basis, frame, residual)
            if done:
                break
            for t in range(k):
                c[t] = scales[t] * dot(columns, ids[t], scratch.ones, residual)
            scale, gap = penalty_gap(w, c, penalty.l1, penalty.ridge)
            gap += loss_gap(rows, f, predictor, residual, scale) if scale < 1 else 0.0
            done = (
                gap <= status.goal
                or spent > min(_PASSES * pass_time, _SLICE)
                or steps >= _MOST_STEPS
            )
            if done:
                continue

            goal, loadings, squares = status.goal, scratch.loadings[:k], scratch.squares
            model = Quadratic(columns, ids, scales, curvature, loadings, squares, c, penalty, value)
            if not is_quadratic:
                for i in range(len(curvature)):
                    floor = _LEAST_CURVATURE * abs(residual[i])
                    curvature[i] = floor if floor > curvature[i] else curvature[i]
                orthonormalise(columns, basis, curvature, frame)
                # Far from the optimum, the model is not worth solving closely.
                rough = _ROUGH_SHARE * gap * (gap / value if gap < value else 1.0)
                goal = rough if rough > _MODEL_SHARE * goal else _MODEL_SHARE * goal
                memo.size[0] = 0
            if steps == 0 or not is_quadratic:
                expand(model, frame, scratch.norms)
            sweeps, time = minimise(model, w, memo, scratch, goal, patience[f])
            # Problems along a path are alike, so a descent that ran out shortens the next one.
            share = patience[f] * (0.5 if sweeps < 0 else 2.0)
            patience[f] = (
                1.0 if share > 1 else share if share > _LEAST_PATIENCE else _LEAST_PATIENCE
            )
            value, moved = _line_search(model, w, rows, f, local, value, scratch)
            spent, done = spent + time, not moved or (sweeps > 0 and is_quadratic)
        status.value = value
        for t in range(k):
            coefs[f, working[f, t]] = w[t]
