"""The intercept and the unpenalised columns, which the solver keeps at their optimum."""

from typing import NamedTuple

import numpy as np

from stopwise._compiled import inner
from stopwise._numeric import Floats, add_multiple, copy, inner_product, weighted_product
from stopwise.losses import Rows, evaluate, reach
from stopwise.solvers.proximal.classes import couple, lift, lower
from stopwise.solvers.proximal.columns import Columns

_MOST_STEPS = 200
_FLAT = 1e-13
"""A direction that keeps under this share of its curvature lies in the span of the others."""

_KEPT = 0.01
"""A direction that keeps this share of its curvature is orthogonal enough after one round."""

_EXACT = 1e-18
"""A Newton step that is worth under this share of the loss changes nothing but rounding."""

_NO_LOSS = 1e-30
_SHORT, _LONGEST = 0.1, 1e3
"""Reaches of a step: one that follows the quadratic model closely, and the longest ever tried."""

_SURE_GAIN = 0.4
"""A short Newton step lowers the loss by at least this share of its squared length."""

_ORTHOGONAL = 1e-12


class Local(NamedTuple):
    """A predictor, and the loss's derivatives there.

    The rows of ``frame`` span the unpenalised directions, and are orthonormal under ``curvature``.
    """

    predictor: Floats
    residual: Floats
    curvature: Floats
    frame: Floats


@inner
def orthonormalise(columns: Columns, basis: Floats, curvature: Floats, frame: Floats) -> None:
    """Write the frame of a basis. A direction in which the loss is flat becomes zero."""
    couple(columns, curvature)
    for a in range(len(basis)):
        vector = frame[a]
        copy(basis[a], vector)
        lift(columns, vector)
        before, after = 0.0, weighted_product(curvature, vector, vector)
        for i in range(len(vector)):  # with several classes, `after` is a difference that cancels
            before += abs(curvature[i]) * vector[i] * vector[i]
        for _ in range(2 if a else 0):  # a second round removes what rounding left of the first
            for b in range(a):
                add_multiple(-weighted_product(curvature, frame[b], vector), frame[b], vector)
            after = weighted_product(curvature, vector, vector)
            if after > _KEPT * before:
                break
        inverse = 1.0 / np.sqrt(after) if after > _FLAT * before + 1e-100 else 0.0
        for i in range(len(vector)):
            vector[i] *= inverse


@inner
def profile(
    columns: Columns,
    rows: Rows,
    f: int,
    basis: Floats,
    local: Local,
    value: float,
    tolerance: float,
    move: Floats,
) -> float:
    """Minimise over the unpenalised directions from a point just evaluated; return the loss.

    The last Newton step is worth at most ``tolerance``, and is not evaluated: the loss is bounded,
    and the residual moves linearly. That makes it orthogonal to the basis, as a dual point must be.
    """
    predictor, residual, curvature, frame = local
    for steps in range(_MOST_STEPS):
        orthonormalise(columns, basis, curvature, frame)
        worth = 0.0
        for i in range(len(move)):
            move[i] = 0.0
        for a in range(len(frame)):
            coordinate = inner_product(frame[a], residual)
            add_multiple(coordinate, frame[a], move)
            worth += coordinate * coordinate
        span = reach(rows, f, move)
        exact = worth <= _EXACT * value or (value < _NO_LOSS if span else steps > 0)
        if exact or (worth <= tolerance and 0 < span < _SHORT):
            for i in range(len(move)):
                predictor[i] += move[i]
                residual[i] -= curvature[i] * move[i]
            lower(columns, residual)
            value -= 0.0 if exact else _SURE_GAIN * worth
            break
        # A step whose reach is at most 1 is sure to lower the loss.
        length, taken, before = _LONGEST / span if span > _LONGEST else 1.0, 0.0, value
        while taken == 0 or (taken * span > 1 and value >= before):
            add_multiple(length - taken, move, predictor)
            value = evaluate(rows, f, predictor, residual, curvature)
            taken, length = length, length / 2
    return value


@inner
def keep_feasible(basis: Floats, residual: Floats, curvature: Floats) -> None:
    """Replace a residual that is not orthogonal to the basis by zero, which always is."""
    size = 1.0
    for i in range(len(curvature)):
        size += abs(curvature[i])
    for a in range(len(basis)):
        if not abs(inner_product(basis[a], residual)) <= _ORTHOGONAL * size:
            for i in range(len(residual)):
                residual[i] = 0.0


@inner
def keep_spanned(basis: Floats, frame: Floats, residual: Floats) -> None:
    """Do the same if rounding has dropped a direction from the frame. This test has no units."""
    for a in range(len(basis)):
        if inner_product(frame[a], frame[a]) == 0 < inner_product(basis[a], basis[a]):
            for i in range(len(residual)):
                residual[i] = 0.0
