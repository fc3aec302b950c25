"""A primal active-set method: the exact minimum of the quadratic model.

Coordinate descent finds the support quickly, but on correlated columns it converges slowly. This
method minimises over the support by Newton steps, cut short where a coefficient reaches zero, and
then admits the columns that violate the optimality conditions. No step raises the objective.
"""

from typing import NamedTuple

import numpy as np

from stopwise._compiled import inner
from stopwise._numeric import ZERO, Floats, Indices, aligned
from stopwise.design.factor import append, remove, reserve, solve
from stopwise.penalty import penalty_slope
from stopwise.solvers.proximal.memo import Memo, remember, remembered
from stopwise.solvers.proximal.quadratic import Quadratic, correlation, follow, model_gap

_MOST_TURNS = 40
_REFINEMENTS = 2
"""Turns that are taken to remove rounding, even if no column enters."""

_ROUNDING = 1e-12
_LEVEL = 1e-11
"""A slope under this share of the Lasso penalty counts as zero."""


class Pivots(NamedTuple):
    """The arrays that ``solve_exactly`` works in.

    Attributes
    ----------
    factor : ndarray
        The factor of the active coordinates' Hessian. It is zero between calls.
    active : ndarray
        The active coordinates in the factor's order, and after them those that queue to enter.
    signs, move, products, lost : ndarray
        For each active coordinate: its sign, its step, a right-hand side, and the vector that the
        inverse Hessian loses with a coordinate.
    correlations, before, priority : ndarray
        For each coordinate: its correlation and its coefficient at the start of the turn, and how
        early it should enter.
    weighted : ndarray of shape (4, n)
        Columns times the curvature.
    """

    factor: Floats
    active: Indices
    signs: Floats
    move: Floats
    products: Floats
    lost: Floats
    correlations: Floats
    before: Floats
    priority: Floats
    weighted: Floats

    @classmethod
    def sized(cls, coordinates: int, most_active: int, n: int) -> Pivots:
        """Return the arrays for so many coordinates and n rows."""
        factor = reserve(np.zeros((0, 0)), most_active, spare=0)
        active = np.zeros(coordinates, dtype=np.intp)
        return cls(factor, active, *aligned(7, coordinates), aligned(4, n))  # type: ignore[call-arg]


@inner
def _queue(model: Quadratic, w: Floats, work: Pivots, k: int, violators: bool) -> int:
    """Queue the rest of the support after the k active coordinates, and perhaps the violators.

    Large coefficients go first, as the rows after a removed one must all be rotated. The result is
    the end of the queue.
    """
    active, priority, end = work.active, work.priority, k
    for t in range(len(w)):
        over = abs(work.correlations[t]) - model.penalty.l1 * (1.0 + _ROUNDING)
        if w[t] != 0:
            priority[t] = w[t] * w[t] * model.squares[t] + 1e-300
        else:
            priority[t] = over * over / model.squares[t] if violators and over > 0 else 0.0
    for i in range(k):
        priority[active[i]] = 0.0
    for t in range(len(w)):
        if priority[t] > 0:
            place = end
            while place > k and priority[active[place - 1]] < priority[t]:
                active[place] = active[place - 1]
                place -= 1
            active[place], end = t, end + 1
    return end


@inner
def _admit(model: Quadratic, w: Floats, memo: Memo, work: Pivots, k: int, t: int) -> bool:
    """Make coordinate t active in position k. If it is dependent, ``move`` is its regression."""
    work.active[k] = t
    work.signs[k] = 1.0 if (w[t] if w[t] != 0 else work.correlations[t]) > 0 else -1.0
    for i in range(k):
        s = work.active[i]
        product = remembered(memo, model.ids[s], model.ids[t]) * model.scales[s] * model.scales[t]
        for a in range(model.loadings.shape[1]):
            product -= model.loadings[s, a] * model.loadings[t, a]
        work.products[i] = product
    return append(work.factor, k, work.products, model.squares[t] + model.penalty.ridge, work.move)


@inner
def _direct(model: Quadratic, w: Floats, work: Pivots, k: int, trading: bool) -> None:
    """Set ``move`` to the Newton step, or to the downhill trade of a dependent coordinate.

    In a trade, coordinate k takes the place of active ones, and the fit stays as it is.
    """
    move, downhill = work.move, work.products
    for i in range(k + trading):
        t = work.active[i]
        downhill[i] = work.correlations[t] - penalty_slope(model.penalty, w[t], work.signs[i])
    if trading:
        move[k], slope = -1.0, 0.0
        for i in range(k + 1):
            slope += move[i] * downhill[i]
        slope = work.signs[k] if abs(slope) <= _LEVEL * model.penalty.l1 else slope
        for i in range(k + 1):
            move[i] = move[i] if slope > 0 else -move[i]
    else:
        solve(work.factor, k, downhill, move)


@inner
def _advance(w: Floats, work: Pivots, count: int, longest: float) -> tuple[int, float]:
    """Move w as far as its signs allow. Return the position that stopped it, and the length."""
    active, signs, move = work.active, work.signs, work.move
    blocker, length = -1, longest
    for i in range(count):
        if move[i] * signs[i] < 0 and -w[active[i]] / move[i] <= length:
            blocker, length = i, -w[active[i]] / move[i]
    for i in range(count if length < np.inf else 0):
        new = w[active[i]] + length * move[i]
        w[active[i]] = 0.0 if i == blocker or new * signs[i] < 0 else new
    return blocker, length


@inner
def _drop(work: Pivots, k: int, position: int, length: float) -> None:
    """Remove an active coordinate, and leave in ``move`` the rest of the Newton step.

    That changes by the rank-one term that the inverse Hessian loses.
    """
    active, signs, move, lost = work.active, work.signs, work.move, work.lost
    remove(work.factor, k, position, lost)
    amount = move[position] / lost[position]
    for i in range(k):
        move[i] = (1.0 - length) * (move[i] - amount * lost[i])
    for i in range(position, k - 1):
        active[i], signs[i], move[i] = active[i + 1], signs[i + 1], move[i + 1]


@inner
def _pivot(model: Quadratic, w: Floats, memo: Memo, work: Pivots, k: int, end: int) -> int:
    """Admit the queue, and minimise over the active coordinates. Return how many are left."""
    queued, entering, directed = k, -1, False
    for _ in range(4 * len(w) + 4):
        if entering < 0 and queued < end:
            entering, queued = work.active[queued], queued + 1
        trading = entering >= 0
        if trading and _admit(model, w, memo, work, k, entering):
            k, entering = k + 1, -1
            continue
        if trading or not directed:
            _direct(model, w, work, k, trading)
            directed = not trading
        blocker, length = _advance(w, work, k + trading, np.inf if trading else 1.0)
        if 0 <= blocker < k:
            _drop(work, k, blocker, length)
            k -= 1
        elif trading:
            entering = -1
        else:
            break
    return k


@inner
def solve_exactly(
    model: Quadratic, iterate: Floats, w: Floats, memo: Memo, work: Pivots, target: float
) -> None:
    """Improve an iterate, whose coefficients are w, until the model's gap is at most ``target``."""
    k, correlations = ZERO, work.correlations[: len(w)]
    for turn in range(_MOST_TURNS):
        for t in range(len(w)):
            correlations[t], work.before[t] = correlation(model, t, iterate), w[t]
        if model_gap(model, w, correlations) <= target:
            break
        end = _queue(model, w, work, k, turn > 0)
        if turn > _REFINEMENTS and end == k:
            break
        remember(memo, model, work.active[:end], work.weighted)
        k = _pivot(model, w, memo, work, k, end)
        for t in range(len(w)):
            if w[t] != work.before[t]:
                follow(model, t, w[t] - work.before[t], iterate)
    for i in range(k):
        for t in range(i + 1):
            work.factor[i, t] = 0.0
