"""Unpenalised directions along which the loss falls for ever.

If all the rows of a small batch have one class, the batch's unpenalised coefficient has no finite
optimum, and Newton's method would chase it without end. The fit of the other rows has a limit all
the same. So such a direction is fixed far out, where its rows' loss is zero in floating point, and
the solver no longer moves along it.
"""

from dataclasses import dataclass

import numpy as np

from stopwise._numeric import Floats, aligned
from stopwise.losses import Loss, Rows
from stopwise.solvers.proximal.stack import Stack

_FLAT = 1e-11
"""A direction is flat if its curvature is under this share of the largest."""

_FARTHER = 4.0
"""The empty model leaves separated rows at margins of 25 or more. They move out to 100 or more."""


@dataclass(frozen=True)
class Separation:
    """The unpenalised directions of K training sets, parted into regular and flat ones.

    Attributes
    ----------
    basis : ndarray of shape (K, q, length)
        The regular directions, with zeros in the place of the flat ones.
    coordinates : ndarray of shape (K, q)
        The part of each predictor that stays fixed, in the original basis.
    """

    basis: Floats
    coordinates: Floats


def separate(stack: Stack, loss: Loss, rows: Rows, predictor: Floats) -> Separation:
    """Find the flat directions from the empty models' predictors."""
    basis = stack.sets.basis
    regular, coordinates = basis, np.zeros(basis.shape[:2])
    if loss.is_quadratic or basis.shape[1] < 2:
        return Separation(basis, coordinates)
    for f, directions in enumerate(basis):
        curvature = loss.curvature(rows, f, predictor[f])
        sizes, axes = np.linalg.eigh(loss.hessian(directions, curvature, stack.outputs))
        flat = sizes < _FLAT * sizes[-1]
        along = axes[:, flat].T @ stack.coordinates(f, rows.weights[f], predictor[f])
        if np.abs(along).max(initial=0.0) > 1e-6:
            if regular is basis:
                regular = aligned(*basis.shape)
                regular[:] = basis
            regular[f] = (axes * ~flat).T @ directions
            coordinates[f] = _FARTHER * axes[:, flat] @ along
    return Separation(regular, coordinates)
