"""The two ends of a round: choosing each set's working set, and certifying the whole problem."""

import numpy as np

from stopwise._compiled import inner, kernel
from stopwise._numeric import Floats, Indices
from stopwise.losses import Rows, loss_gap
from stopwise.penalty import Penalty, penalty_gap, penalty_value, screening_radius

PROGRESS = np.dtype(
    [
        ("value", float),  # the loss
        ("scale", float),  # of the dual point
        ("penalty_gap", float),
        ("gap", float),
        ("goal", float),  # the gap that a round aims for on its working set
        ("least_objective", float),
        ("least_gap", float),
        ("stalls", np.intp),  # rounds that lowered neither
        ("width", np.intp),  # of the working set
        ("finished", np.intp),
    ]
)
"""What is known of one training set during a solve."""

UNKNOWN = np.array((*[np.inf] * 7, 0, 0, False), dtype=PROGRESS)

GOAL_SHARE = 0.8
"""A round aims for this share of the gap wanted, since other columns may add to it."""

_MOST_STALLS = 4
NEAR = 0.95
"""Only a column whose correlation has this share of the Lasso penalty is a candidate."""

_EXTRA = 48
"""A working set holds about twice the support, and this many columns more."""

_NEARLY = 7 / 8
_BISECTIONS = 60
_ROUNDING = 1e-12
_GAIN = 1e-15
LASSO_FLOOR = 1e-14
"""Without a ridge term the gap is linear in the solution's error, and rounding holds it here."""


@inner
def _level(scores: Floats, wanted: int, low: float, high: float) -> float:
    """Bisect for a level that about the wanted number of scores reach."""
    level = low
    for _ in range(_BISECTIONS):
        count = 0
        for t in range(len(scores)):
            count += scores[t] >= level
        if count > wanted:
            low = level
        elif level > low and count < _NEARLY * wanted:
            high = level
        else:
            break
        level = 0.5 * (low + high)
    return level if level < high else high


@kernel
def select(
    slots: Indices,
    places: Indices,
    norms: Floats,
    coefs: Floats,
    correlations: Floats,
    l1: float,
    smoothness: float,
    progress: np.ndarray,
    scores: Floats,
    working: Indices,
    missing: Indices,
) -> tuple[int, int]:
    """Write each open set's working set: its support, and the columns nearest to entering.

    Return the largest size, and the number of columns in ``missing``, which are not yet loaded.
    """
    largest = absent = 0
    for f in range(len(progress)):
        status = progress[f]
        if status.finished or status.goal == np.inf:
            continue
        w, c, ids = coefs[f], correlations[f], working[f]
        radius = screening_radius(status.gap, smoothness)
        near = support = size = 0
        for j in range(len(w)):
            ids[near] = j
            near += (w[j] != 0) | (abs(c[j]) > NEAR * l1)
        low, high = np.inf, -np.inf
        for t in range(near):
            j = ids[t]
            score = (abs(c[j]) - l1) / norms[f, j]
            if w[j] != 0:
                score, support = np.inf, support + 1
            elif status.scale * abs(c[j]) + norms[f, j] * radius < l1 * (1.0 - _ROUNDING):
                score = -np.inf  # provably zero at the optimum
            else:
                low, high = score if score < low else low, score if score > high else high
            scores[t] = score
        level = _level(scores[:near], 2 * support + _EXTRA, low, high)
        for t in range(near):
            if scores[t] >= level and scores[t] > -np.inf:
                ids[size], missing[absent] = ids[t], places[f, ids[t]] % len(slots)
                absent += slots[missing[absent]] < 0
                size += 1
        status.width, largest = size, size if size > largest else largest
    return largest, absent


@kernel
def certify(
    rows: Rows,
    penalty: Penalty,
    scales: Floats,
    coefs: Floats,
    correlations: Floats,
    predictors: Floats,
    residuals: Floats,
    progress: np.ndarray,
) -> bool:
    """Scale the correlations and write the gaps. Retire the finished sets, and say if all are."""
    finished = True
    for f in range(len(progress)):
        status, w, c = progress[f], coefs[f], correlations[f]
        for j in range(len(c)):
            c[j] *= scales[f, j]
        if status.finished:
            continue
        scale, share = penalty_gap(w, c, penalty.l1, penalty.ridge)
        gap = share + loss_gap(rows, f, predictors[f], residuals[f], scale)
        status.scale, status.penalty_gap, status.gap = scale, share, gap
        objective = status.value + penalty_value(penalty, w)
        if objective < status.least_objective * (1 - _GAIN) or gap < 0.5 * status.least_gap:
            status.least_objective, status.least_gap = objective, gap
        else:
            status.stalls += 1
        at_rounding = penalty.ridge == 0 and gap <= LASSO_FLOOR * objective
        if GOAL_SHARE * gap <= status.goal or at_rounding or status.stalls == _MOST_STALLS:
            status.finished = 1
        else:
            finished = False
    return finished
