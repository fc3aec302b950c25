r"""The Lasso path on a working set, from kink to kink, in Gram space.

While the active set :math:`A` and its signs :math:`s` hold, lowering :math:`\alpha` by t adds
:math:`t\,G_{AA}^{-1} s` to the coefficients and takes :math:`t\,G_{jA} G_{AA}^{-1} s` from the
correlation of column j. A kink is where a coefficient reaches zero or a correlation reaches
:math:`\pm\alpha`, and it changes both directions by a rank-one term.

Simultaneous events are taken one at a time in steps of length zero, the lowest index first. That is
Murty's rule for the complementarity problem of the next direction, which cannot cycle. A column in
the span of the active ones keeps its ratio of correlation to alpha, so it never needs to enter.
"""

from math import inf, sqrt
from typing import NamedTuple

import numpy as np

from stopwise._compiled import inner, kernel
from stopwise._numeric import ZERO, Floats, Indices, dot4
from stopwise.design.factor import DEPENDENT, PADDING, append, remove, solve

SIMULTANEOUS = 1e-12
"""Events closer than this share of alpha are one kink."""

BOUNDARY = 1.0 - 1e-9
"""A correlation of at least this share of alpha counts as on the boundary."""

PARALLEL = 1e-10
"""A correlation that nears the boundary more slowly than this is moving along it."""

NEAR_COPY = 1e-10
"""A column is a near copy of another if their squared distance is under this share of its own."""

_ALONG = 1e-7
"""A correlation on the boundary stays there if its slope is this near to that of the boundary."""

TAKES_PART = 1e-9
"""A column takes part in a regression if it explains more than this share of the fit's length."""

_TIED, _EXPLAINED = 1.0, 2.0
"""Marks of a tied column. One in the span of marked active columns needs no further regression."""

_CANCELLED = 1e-2
"""An update that leaves less than this share of the direction has lost too many digits."""

_EVENTS_A_COLUMN = 50
"""Steps of length zero are given up after this many for each column of the working set."""


class Active(NamedTuple):
    """The k columns in the model, in the order of their factor.

    Attributes
    ----------
    columns : ndarray
        Their indices in the Gram matrix. The array is as long as the working set.
    coefs, signs : ndarray
        Their coefficients, and the signs that these must keep.
    direction : ndarray
        How fast each coefficient grows as alpha falls.
    """

    columns: Indices
    coefs: Floats
    signs: Floats
    direction: Floats

    @classmethod
    def starting(cls, size: int, columns: Indices, coefs: Floats) -> Active:
        """Return these columns, in arrays that can hold a working set of this size."""
        active = cls(np.zeros(size, dtype=np.intp), *np.zeros((3, size + PADDING)))
        k = len(columns)
        active.columns[:k], active.coefs[:k], active.signs[:k] = columns, coefs, np.sign(coefs)
        return active


class Inactive(NamedTuple):
    """The other columns of the working set, in no particular order.

    Attributes
    ----------
    columns : ndarray
        Their indices in the Gram matrix.
    correlations, slopes : ndarray
        Their products with the residual, and how fast these fall as alpha falls.
    barred : ndarray
        Infinity for a column that was found in the span of the active ones, and otherwise 0.
    cross : ndarray
        Their products with the active columns, one row for each. ``follow`` fills it.
    """

    columns: Indices
    correlations: Floats
    slopes: Floats
    barred: Floats
    cross: Floats

    @classmethod
    def starting(cls, size: int, columns: Indices, correlations: Floats, cross: Floats) -> Inactive:
        """Return these columns, in arrays that can hold a working set of this size."""
        all_correlations, slopes, barred = np.zeros((3, size + PADDING))
        inactive = cls(np.zeros(size, dtype=np.intp), all_correlations, slopes, barred, cross)
        inactive.columns[: len(columns)], all_correlations[: len(columns)] = columns, correlations
        return inactive


class Kinks(NamedTuple):
    """What ``follow`` records. Columns are indexed as in the Gram matrix.

    Attributes
    ----------
    alphas, coefs : ndarray
        The kinks, and a row of coefficients at each. The first is the start.
    tied : ndarray
        Positive for the columns whose coefficients may not be unique.
    """

    alphas: Floats
    coefs: Floats
    tied: Floats


@kernel
def follow(
    G: Floats,
    M: Floats,
    k: int,
    max_rank: int,
    active: Active,
    inactive: Inactive,
    floor: float,
    kinks: Kinks,
    scratch: Floats,
) -> tuple[int, int]:
    """Follow the path until ``kinks`` is full or ``floor`` is reached.

    G is the Gram matrix, and M the factor of the k active columns, of which there can be at most
    ``max_rank``. The result is the number of new kinks, and the new number of active columns.
    """
    size, alphas = len(active.columns), kinks.alphas
    for c in range(size - k):
        _gather(G[inactive.columns[c]], active.columns, k, inactive.cross[c])
    alpha, count, stale = alphas[0], ZERO, True
    for _ in range(len(alphas) + _EVENTS_A_COLUMN * size):
        if stale:
            _solve_direction(M, k, active, inactive)
            stale = False
        _exit_steps(k, active, scratch)
        leaving, step, column = _first(scratch, active.columns, k, alpha, inf, len(G))
        _entry_steps(alpha, size - k, inactive, scratch)
        entering, step, column = _first(scratch, inactive.columns, size - k, alpha, step, column)
        last = alpha - step <= floor * (1.0 + SIMULTANEOUS)
        if step > 0 or last:
            if count == len(alphas) - 1:
                break
            step, alpha = (alpha - floor, floor) if last else (step, alpha - step)
            count += 1
            alphas[count] = alpha
            _move(step, k, active, inactive, kinks.coefs[count])
            _mark_ties(G, M, k, alpha, active.columns, inactive, kinks.tied, scratch)
        if last:
            break
        row = G[column]
        if entering < 0:
            kinks.coefs[count, column] = 0.0
            if kinks.tied[column] > 0:  # it may have explained others
                for j in range(len(kinks.tied)):
                    kinks.tied[j] = _TIED if kinks.tied[j] > 0 else 0.0
            remove(M, k, leaving, scratch)
            stale = _leave(leaving, row, scratch, alpha, k, active, inactive)
            k -= 1
        elif k < max_rank and append(M, k, inactive.cross[entering], row[column], scratch):
            _enter(entering, row, M[k], k, active, inactive)
            k += 1
        else:
            inactive.barred[entering] = inf
    return count, k


@inner
def _solve_direction(M: Floats, k: int, active: Active, inactive: Inactive) -> None:
    """Compute the direction and the slopes afresh."""
    n_inactive = len(active.columns) - k
    solve(M, k, active.signs, active.direction)
    for c in range(n_inactive):
        inactive.slopes[c] = 0.0
    _turn_slopes(inactive.cross, n_inactive, 1.0, active.direction, k, inactive.slopes)


@inner
def _exit_steps(k: int, active: Active, steps: Floats) -> None:
    """Write how far alpha can fall before each coefficient reaches zero."""
    _, coefs, signs, direction = active
    for i in range(k):
        steps[i] = -coefs[i] / direction[i] if direction[i] * signs[i] < 0 else inf


@inner
def _entry_steps(alpha: float, n_inactive: int, inactive: Inactive, steps: Floats) -> None:
    """Write how far alpha can fall before each correlation reaches the boundary."""
    _, correlations, slopes, barred, _ = inactive
    for c in range(n_inactive):
        rate_up, rate_down = 1.0 - slopes[c], 1.0 + slopes[c]
        up = (alpha - correlations[c]) / rate_up if rate_up > PARALLEL else inf
        down = (alpha + correlations[c]) / rate_down if rate_down > PARALLEL else inf
        steps[c] = (up if up < down else down) + barred[c]


@inner
def _first(
    steps: Floats, columns: Indices, count: int, alpha: float, step: float, column: int
) -> tuple[int, float, int]:
    """Return the position, step and column of the event that precedes the one given.

    If none does, the position is -1.
    """
    position = ZERO - 1
    for i in range(count):
        if steps[i] <= SIMULTANEOUS * alpha:
            if step > 0 or columns[i] < column:
                position, step, column = i, 0.0, columns[i]
        elif steps[i] < step:
            position, step, column = i, steps[i], columns[i]
    return position, step, column


@inner
def _move(step: float, k: int, active: Active, inactive: Inactive, record: Floats) -> None:
    """Go along the segment as alpha falls by ``step``, and record the coefficients at its end."""
    columns, coefs, signs, direction = active
    for i in range(k):
        coefs[i] += step * direction[i]
        record[columns[i]] = coefs[i] if coefs[i] * signs[i] > 0 else 0.0
    for c in range(len(columns) - k):
        inactive.correlations[c] -= step * inactive.slopes[c]


@inner
def _enter(c: int, row: Floats, gained: Floats, k: int, active: Active, inactive: Inactive) -> None:
    """Make inactive column c, with this Gram row, active. ``gained`` is its row of the factor."""
    columns, correlations, slopes, barred, cross = inactive
    sign, last = 1.0 if correlations[c] > 0 else -1.0, len(columns) - k - 1
    amount, direction = (sign - slopes[c]) * gained[k], active.direction
    active.columns[k], active.coefs[k], active.signs[k], direction[k] = columns[c], 0.0, sign, 0.0
    # The last inactive column fills the gap.
    columns[c], correlations[c] = columns[last], correlations[last]
    slopes[c], barred[c] = slopes[last], barred[last]
    for i in range(k):
        cross[c, i] = cross[last, i]
    for other in range(last):
        cross[other, k] = row[columns[other]]
    for i in range(k + 1):
        direction[i] += amount * gained[i]
    _turn_slopes(cross, last, amount, gained, k + 1, slopes)


@inner
def _leave(
    position: int,
    row: Floats,
    lost: Floats,
    alpha: float,
    k: int,
    active: Active,
    inactive: Inactive,
) -> bool:
    """Make an active column, with this Gram row, inactive. ``lost`` is what the factor lost.

    The result says whether the update of the direction cancelled.
    """
    columns, coefs, signs, direction = active
    _, correlations, slopes, barred, cross = inactive
    amount, new = -direction[position] / lost[position], len(columns) - k
    _turn_slopes(cross, new, amount, lost, k, slopes)
    before = after = 0.0
    for i in range(k):
        before += abs(direction[i])
        direction[i] += amount * lost[i]
        after += abs(direction[i])
    inactive.columns[new], correlations[new] = columns[position], signs[position] * alpha
    slopes[new], barred[new] = signs[position] + amount / lost[position], 0.0
    # The later active columns move up, as they have in the factor.
    for i in range(position, k - 1):
        columns[i], coefs[i] = columns[i + 1], coefs[i + 1]
        signs[i], direction[i] = signs[i + 1], direction[i + 1]
    for c in range(new):
        barred[c] = 0.0  # the span has shrunk
        tail = cross[c, position:]
        for i in range(k - 1 - position):
            tail[i] = tail[i + 1]
    _gather(row, columns, k - 1, cross[new])
    return after < _CANCELLED * before


@inner
def _turn_slopes(
    cross: Floats, n_inactive: int, amount: float, turn: Floats, k: int, slopes: Floats
) -> None:
    """Update the slopes for a direction that has gained ``amount * turn``."""
    for c in range(0, n_inactive, 4):
        s0, s1, s2, s3 = dot4(cross, c, turn, k)
        slopes[c] += amount * s0
        slopes[c + 1] += amount * s1
        slopes[c + 2] += amount * s2
        slopes[c + 3] += amount * s3


@inner
def _gather(row: Floats, columns: Indices, k: int, products: Floats) -> None:
    for i in range(k):
        products[i] = row[columns[i]]


@inner
def _mark_ties(
    G: Floats,
    M: Floats,
    k: int,
    alpha: float,
    active: Indices,
    inactive: Inactive,
    tied: Floats,
    regression: Floats,
) -> None:
    """Mark each column that has moved along the boundary, and the active ones that explain it."""
    columns, correlations, slopes, _, cross = inactive
    for c in range(len(active) - k):
        if (
            abs(abs(slopes[c]) - 1.0) < _ALONG
            and abs(correlations[c]) >= BOUNDARY * alpha
            and tied[columns[c]] != _EXPLAINED
            and not _is_near_copy(G, columns[c], k, active, cross[c])
        ):
            square, explained = G[columns[c], columns[c]], solve(M, k, cross[c], regression)
            tied[columns[c]] = _EXPLAINED if square - explained < DEPENDENT * square else _TIED
            length = sqrt(explained)
            for i in range(k):
                if abs(regression[i]) > TAKES_PART * abs(M[i, i]) * length:
                    tied[active[i]] = _TIED


@inner
def _is_near_copy(G: Floats, column: int, k: int, active: Indices, products: Floats) -> bool:
    """Say whether a column nearly equals an active one, up to sign.

    Such a pair is no tie. Equal columns never reach a working set together, so these two differ,
    and the Lasso does not share a coefficient between them.
    """
    square = G[column, column]
    for i in range(k):
        if square + G[active[i], active[i]] - 2 * abs(products[i]) < NEAR_COPY * square:
            return True
    return False
