r"""What the solver asks of a loss :math:`\sum_i d_i\, \ell(y_i, \eta_i)` with row weights d.

The loss is a convex function of the predictor :math:`\eta` on the rows of X. Minus its gradient is
called the residual. A ``Loss`` holds what Python needs to know, and its ``Rows`` what kernels do.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import ArrayLike

from stopwise._compiled import inner, kernel, method
from stopwise._numeric import Floats
from stopwise.design.view import Design

OUTSIDE = 1e-14
"""A dual point may leave the domain of the conjugate by this much, which is rounding."""


class Rows(Protocol):
    """A NamedTuple of K sets' targets and weights, with the three methods below.

    Row f of each array describes set f. The rows of X outside the set have weight zero.
    """

    @property
    def y(self) -> Floats: ...

    @property
    def weights(self) -> Floats: ...


@inner
def per_weight(residual: float, weight: float) -> float:
    """Return a row's residual over its weight. Both are zero outside the set."""
    return residual / (weight if weight > 0 else 1.0)


@method
def evaluate(rows: Any, f: int, predictor: Floats, residual: Floats, curvature: Floats) -> float:
    """Return the loss of set f, and write its residual and its second derivatives."""
    return rows.evaluate(f, predictor, residual, curvature)


@method
def loss_gap(rows: Any, f: int, predictor: Floats, residual: Floats, scale: float) -> float:
    """Return the Fenchel-Young gap at the dual point ``scale * residual``, or just above it.

    It is infinite outside the domain of the loss's conjugate.
    """
    return rows.loss_gap(f, predictor, residual, scale)


@method
def reach(rows: Any, f: int, move: Floats) -> float:
    """Return R such that no curvature changes by more than a factor ``exp(R)`` along a move.

    Unless a loss says otherwise, its third derivative is at most its second in size.
    """
    largest = 0.0
    for i in range(rows.weights.shape[1]):
        size = abs(move[i]) if rows.weights[f, i] > 0 else 0.0
        largest = size if size > largest else largest
    return largest


class Loss:
    """One kind of loss.

    Attributes
    ----------
    name : str
        What users call it.
    rows : type
        Its ``Rows``.
    smoothness : float
        Its largest second derivative.
    is_quadratic : bool
        Whether its second derivative is constant. One Newton step is then exact, Gram matrices
        can be kept, tall data can be restated on few rows, and the Lasso's path is exact.
    classifies : bool
        Whether y holds labels.
    error_factor : float
        The validation error that users see, over the loss.
    """

    name: ClassVar[str]
    rows: ClassVar[Any]
    smoothness: ClassVar[float]
    is_quadratic: ClassVar[bool] = False
    classifies: ClassVar[bool] = False
    error_factor: ClassVar[float] = 1.0

    def code(self, y: ArrayLike) -> ArrayLike:
        """Return a user's y as numbers, or refuse it."""
        return y

    def targets(self, design: Design, y: Floats) -> tuple[Floats, Floats]:
        """Return one training set's targets on all rows, and the coordinates taken out of them.

        The coordinates are those of ``design.basis``. The solver's predictor leaves them out too.
        """
        return y, np.zeros(len(design.basis))

    def outputs(self, y: Floats) -> int:
        """Return the number of predictors that a row has."""
        return 1

    def ceiling(self, y: Floats) -> float:
        """Return the predictor above which a row's loss would swamp a sum of the others."""
        return np.inf

    def curvature(self, rows: Rows, f: int, predictor: Floats) -> Floats:
        """Return the second derivatives of set f at a predictor."""
        residual, curvature = np.zeros((2, len(predictor)))
        alone = self.rows(rows.y[f : f + 1], rows.weights[f : f + 1])
        evaluate_all(alone, predictor[None], residual, curvature, np.empty(1))
        return curvature

    def hessian(self, directions: Floats, curvature: Floats, outputs: int) -> Floats:
        """Return the loss's Hessian in some directions, one in each row."""
        hessian = np.zeros((len(directions), len(directions)))
        for contrast, weights in self.contrasts(curvature, outputs):
            along = contrast @ directions.reshape(len(directions), -1, len(weights))[:, :outputs]
            hessian += along * weights @ along.T
        return hessian

    def contrasts(self, curvature: Floats, outputs: int) -> Iterator[tuple[Floats, Floats]]:
        """Yield pairs (a, h), such that row i's Hessian in its predictors sums ``h[i] a a'``."""
        yield np.ones(1), curvature

    def check_empty(self, values: Floats) -> None:
        """Refuse training sets whose empty models have these losses, if no fit can follow."""

    def unit(self, y: Floats, weights: Floats) -> float:
        """Return what the ridge term is divided by, so that no result depends on y's units."""
        return 1.0

    def gap_along(
        self, rows: Rows, predictor: Floats, residual: Floats
    ) -> Callable[[float], float]:
        """Return the first set's ``loss_gap`` as a function of the dual scale."""
        return partial(gap_of, rows, 0, predictor.copy(), residual.copy())

    def gap_size(self, empty_value: float) -> float:
        """Return about F such that the empty model's gap at t * alpha_max is F (1 - t) ** 2."""
        raise NotImplementedError(f"Safe grids are not worked out for the {self.name} loss.")


@kernel
def gap_of(rows: Rows, f: int, predictor: Floats, residual: Floats, scale: float) -> float:
    """Run ``loss_gap`` from Python."""
    return loss_gap(rows, f, predictor, residual, scale)


@kernel
def evaluate_all(
    rows: Rows, predictors: Floats, residual: Floats, curvature: Floats, values: Floats
) -> None:
    """Write every set's loss to ``values``. The derivatives left behind are the last set's."""
    for f in range(len(values)):
        values[f] = evaluate(rows, f, predictors[f], residual, curvature)
