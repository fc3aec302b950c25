"""Coordinate descent on the quadratic model, with Anderson extrapolation."""

from typing import NamedTuple

import numpy as np

from stopwise._compiled import inner
from stopwise._numeric import ZERO, Floats, add_multiple, aligned, copy
from stopwise.design.factor import append, solve
from stopwise.penalty import penalty_change, soft_threshold
from stopwise.solvers.proximal.quadratic import Quadratic, correlation, follow, model_gap

CYCLE = 6
"""Sweeps between two extrapolations."""

_FIRST_OPTIMISM = 0.5
"""Until a check says otherwise, the gap after a sweep is taken as this share of that during it."""


class Descent(NamedTuple):
    """The arrays that ``descend`` works in.

    Attributes
    ----------
    history : ndarray
        The iterates of one cycle, one in each row. The first is the input and the result.
    seen : ndarray
        The correlations met during a sweep.
    factor, products, mix : ndarray
        The factor of the Gram matrix of a cycle's steps, a row of that matrix, and the weights.
    """

    history: Floats
    seen: Floats
    factor: Floats
    products: Floats
    mix: Floats

    @classmethod
    def sized(cls, coordinates: int, iterate: int) -> Descent:
        """Return the arrays for so many coordinates, and iterates of this length."""
        side = CYCLE + 4  # the factor's kernels read four rows at a time
        history, factor = aligned(CYCLE + 1, iterate), np.zeros((side, side))
        return cls(history, aligned(coordinates), factor, np.zeros(side), np.zeros(side))


@inner
def _sweep(model: Quadratic, iterate: Floats, w: Floats, seen: Floats, moving: bool) -> None:
    """Minimise over each coefficient of the iterate in turn, or only note its correlation."""
    for t in range(len(w)):
        seen[t] = correlation(model, t, iterate)
        new = soft_threshold(model.penalty, seen[t] + model.squares[t] * w[t], model.squares[t])
        if moving and abs(new - w[t]) > 0:
            follow(model, t, new - w[t], iterate)
            w[t] = new


@inner
def _extrapolate(model: Quadratic, work: Descent, first: int, width: int) -> None:
    """Start the next cycle from the mix of iterates whose mixed step is shortest, if it is better.

    The coefficients are the entries of an iterate from ``first`` to ``width``.
    """
    history, products, mix, squares = work.history, work.products, work.mix, model.squares
    used = ZERO
    while used < CYCLE:
        before, after = history[used, first:], history[used + 1, first:]
        for s in range(used + 1):
            total, earlier, later = 0.0, history[s, first:], history[s + 1, first:]
            for t in range(width - first):
                total += (after[t] - before[t]) * (later[t] - earlier[t]) * squares[t]
            products[s] = total
        if not append(work.factor, used, products, products[used], mix):
            break
        used += 1
    for s in range(used):
        products[s] = 1.0
    total, mixed, last = solve(work.factor, used, products, mix), history[0], history[CYCLE, :width]
    for i in range(width):
        mixed[i] = 0.0
    for s in range(used):
        add_multiple(mix[s] / total, history[s + 1, :width], mixed)
        for t in range(CYCLE):
            work.factor[s, t] = 0.0
    if not (used and _rise(model, last, mixed, first) < 0):
        copy(last, mixed)


@inner
def _rise(model: Quadratic, old: Floats, new: Floats, first: int) -> float:
    """Return how much higher the model is at one iterate than at another."""
    n, rise = len(model.curvature), 0.0
    for i in range(n):
        rise += 0.5 * model.curvature[i] * (new[i] - old[i]) * (new[i] + old[i])
    for i in range(n, first):
        rise -= 0.5 * (new[i] - old[i]) * (new[i] + old[i])
    for i in range(first, len(old)):
        rise += penalty_change(model.penalty, old[i], new[i])
        rise -= model.correlations[i - first] * (new[i] - old[i])
    return rise


@inner
def descend(model: Quadratic, work: Descent, target: float, budget: float, hasty: bool) -> int:
    """Improve ``work.history[0]``. Return the sweeps made, negated if the gap stayed large.

    It stops after ``budget`` sweeps or, if ``hasty``, once it foresees that it needs as many more.
    The gap is estimated from the correlations seen during a sweep, and checked by a sweep that
    moves nothing.
    """
    (k, q), history = model.loadings.shape, work.history
    first = len(model.curvature) + q
    width, seen = first + k, work.seen[:k]
    sweeps, latest, gap = 0, 0, np.inf
    checking, optimism, estimate, earlier = False, _FIRST_OPTIMISM, np.inf, np.inf
    while checking or sweeps < budget:
        before, after = history[latest, :width], history[latest + 1, :width]
        copy(before, after)
        _sweep(model, after, after[first:], seen, not checking)
        gap = model_gap(model, before[first:], seen)
        if checking and gap <= target:
            break
        if checking:
            checking, optimism = False, gap / estimate
            continue
        sweeps, latest, estimate = sweeps + 1, latest + 1, gap + 1e-300
        gap *= optimism
        checking = gap <= target
        if latest == CYCLE:
            _extrapolate(model, work, first, width)
            latest = 0
            too_slow = CYCLE * np.log(gap / target) > budget * np.log(earlier / estimate)
            if hasty and too_slow and not checking:
                break
            earlier = estimate
    copy(history[latest, :width], history[0])
    return sweeps if gap <= target else -sweeps
