r"""The Elastic Net's penalty :math:`\nu |w|_1 + \frac{\mu}{2} |w|^2`, and its share of the gap.

Let r be minus the loss's gradient, or any vector near it, and :math:`c = Z^\top r`. At the dual
point :math:`s\,r` the duality gap is a sum of Fenchel-Young terms, none of them negative: the
loss's, which the loss computes, and the penalty's,

.. math::
    \sum_j \nu |w_j| + \frac{\mu}{2} w_j^2 + \frac{(s |c_j| - \nu)_+^2}{2 \mu} - s\, w_j c_j .

The third term is the penalty's conjugate. For the Lasso, :math:`\mu = 0`, the scale s makes it
vanish. Otherwise s is 1.
"""

from typing import NamedTuple

import numpy as np

from stopwise._compiled import inner
from stopwise._numeric import Floats

_HUGE = 1e300


class Penalty(NamedTuple):
    """The weights of ``l1 * |w|_1 + ridge / 2 * |w|^2``."""

    l1: float
    ridge: float

    def times(self, alpha: float) -> Penalty:
        """Return the penalty at alpha, which may be infinite, if this is the one at 1."""
        alpha = min(float(alpha), _HUGE)
        return Penalty(alpha * self.l1, alpha * self.ridge)


@inner
def penalty_value(penalty: Penalty, w: Floats) -> float:
    """Return the penalty of the coefficients w."""
    total = 0.0
    for j in range(len(w)):
        total += penalty_change(penalty, 0.0, w[j])
    return total


@inner
def penalty_change(penalty: Penalty, old: float, new: float) -> float:
    """Return what moving one coefficient adds to the penalty, without cancellation."""
    return penalty.l1 * (abs(new) - abs(old)) + 0.5 * penalty.ridge * (new - old) * (new + old)


@inner
def penalty_slope(penalty: Penalty, w: float, sign: float) -> float:
    """Return the penalty's derivative in a coefficient that keeps, or is about to take, a sign."""
    return penalty.l1 * sign + penalty.ridge * w


@inner
def soft_threshold(penalty: Penalty, correlation: float, curvature: float) -> float:
    """Return the w that minimises ``curvature / 2 * w^2 - correlation * w`` plus its penalty."""
    excess = abs(correlation) - penalty.l1
    shrunk = (excess if correlation > 0 else -excess) / (curvature + penalty.ridge)
    return shrunk if excess > 0 else 0.0


@inner
def penalty_gap(w: Floats, c: Floats, l1: float, ridge: float) -> tuple[float, float]:
    """Return the dual scale s and the penalty's share of the gap."""
    scale = 1.0
    if ridge == 0:
        top = l1
        for j in range(len(c)):
            top = abs(c[j]) if abs(c[j]) > top else top
        scale = l1 / top
    # Written as squares and non-negative products, the terms do not cancel near the optimum.
    gap = squares = 0.0
    for j in range(len(c)):
        size = abs(w[j])
        along = scale * (c[j] if w[j] > 0 else -c[j])
        over, against = along - l1, -along - l1
        miss = ridge * size - (over if over > 0 else 0.0)
        squares += miss * miss + (against * against if against > 0 else 0.0)
        gap += -size * over if over < 0 else 0.0
    return scale, gap + squares / (2.0 * ridge) if ridge > 0 else gap


@inner
def screening_radius(gap: float, smoothness: float) -> float:
    """Return how far a dual point with this gap can be from the optimal one.

    A column with ``|c_j| + |z_j| * radius < l1`` is therefore zero at the optimum.
    """
    return np.sqrt(2.0 * smoothness * gap)
