"""Where a solve starts, and what it returns."""

from dataclasses import dataclass

from stopwise._numeric import Floats


@dataclass(frozen=True)
class Start:
    """A primal point for each training set, with a forecast of the optimum's correlations."""

    coefs: Floats
    predictor: Floats
    correlations: Floats

    def towards(self, other: Start, t: float) -> Start:
        """Return the point a share t of the way to another."""
        return Start(
            self.coefs + t * (other.coefs - self.coefs),
            self.predictor + t * (other.predictor - self.predictor),
            self.correlations + t * (other.correlations - self.correlations),
        )


@dataclass(frozen=True)
class Solution(Start):
    """Primal points with their certificates. Every array has one row for each training set.

    Attributes
    ----------
    coefs, correlations : ndarray of shape (K, p)
        The coefficients of Z, and the products of its columns with ``residual``.
    predictor, residual : ndarray
        The residual is minus the loss's gradient, and is orthogonal to the unpenalised directions.
    value : ndarray of shape (K,)
        The loss.
    scale : ndarray of shape (K,)
        The dual point is ``scale * residual``.
    penalty_gap, gap : ndarray of shape (K,)
        The penalty's share of the duality gap at ``alpha``, and the whole gap.
    """

    alpha: float
    residual: Floats
    value: Floats
    scale: Floats
    penalty_gap: Floats
    gap: Floats

    def extended(self, other: Solution, alpha: float) -> Start:
        """Follow the line through two solutions to alpha, as the path is nearly linear."""
        span = other.alpha - self.alpha
        return self.towards(
            other, min(max((alpha - self.alpha) / span, -1.0), 1.0) if span else 0.0
        )
