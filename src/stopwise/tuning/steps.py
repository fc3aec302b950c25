r"""How far along the path one solution stays accurate.

Keep a solution's primal point and its dual point :math:`\theta`, and change :math:`\alpha` to
:math:`t \alpha`. The penalty's share of the duality gap is multiplied by t, and the loss's share is
its Fenchel-Young gap at t times the old dual vector. The sum is convex in t. For the squared loss
it is a parabola. Convexity is what turns a check at the two ends of an interval into a proof for
all of it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import sqrt

from stopwise.solvers.proximal.points import Solution
from stopwise.solvers.proximal.solver import Solver


@dataclass(frozen=True)
class Precision:
    """The gap allowed at each alpha: ``constant + slope * alpha``."""

    constant: float = 0.0
    slope: float = 0.0

    def __call__(self, alpha: float) -> float:
        return self.constant + self.slope * alpha


@dataclass(frozen=True)
class Certificate:
    """A bound on one solution's suboptimality, as a convex function of alpha."""

    alpha: float
    scale: float
    penalty_gap: float
    loss_gap: Callable[[float], float]

    @classmethod
    def of(cls, solver: Solver, solution: Solution) -> Certificate:
        """Keep what the bound needs of the solution of one training set."""
        curve = solver.loss.gap_along(solver.rows, solution.predictor[0], solution.residual[0])
        return cls(solution.alpha, float(solution.scale[0]), float(solution.penalty_gap[0]), curve)

    def __call__(self, alpha: float) -> float:
        t = 1.0 if alpha == self.alpha else alpha / self.alpha
        return t * self.penalty_gap + self.loss_gap(t * self.scale)

    def reach(self, allowed: Precision, end: float) -> float:
        """Return how far towards ``end`` the bound stays allowed, to within 0.1% of the step."""
        if self(end) <= allowed(end):
            return end
        inside = self.alpha
        while abs(end - inside) > 1e-3 * min(abs(inside - self.alpha), inside) + 1e-13 * inside:
            middle = sqrt(inside) * sqrt(end)
            inside, end = (middle, end) if self(middle) <= allowed(middle) else (inside, middle)
        return inside

    def with_gap(self, gap: float) -> Certificate:
        """Return the certificate of a solution like this one, but solved to ``gap``."""
        return replace(self, scale=1.0, penalty_gap=gap)


def bound_between(upper: Certificate, lower: Certificate, split: float | None = None) -> float:
    """Bound the better of two neighbours' errors, for every alpha between them.

    Wherever the interval is split, each bound is largest at an end of its part. The best split is
    where the bounds cross; ``split`` is one more to try.
    """
    high, low = upper.alpha, lower.alpha
    ends = upper(high), lower(low)
    best = min(max(ends[0], upper(low)), max(ends[1], lower(high)))
    if split is not None:
        best = min(best, max(*ends, upper(split), lower(split)))
    for _ in range(60):
        middle = (high + low) / 2
        above, below = upper(middle), lower(middle)
        best = min(best, max(*ends, above, below))
        if abs(above - below) <= 1e-3 * min(above, below) or high - low <= 1e-12 * high:
            break
        high, low = (middle, low) if above <= below else (high, middle)
    return best


def proven_error(
    certificates: Sequence[Certificate], splits: Sequence[float | None] | None = None
) -> float:
    """Bound the error of a grid, in decreasing order, over its whole range."""
    hints = [None] * len(certificates) if splits is None else splits
    bounds = map(bound_between, certificates, certificates[1:], hints, strict=False)
    return max(bounds, default=certificates[0](certificates[0].alpha))


def uniform_ratio(size: float, epsilon: float, gap: float, bilateral: bool) -> float:
    r"""Return a ratio of successive alphas that is safe for least squares before any solve.

    A solution with a gap of at most :math:`\epsilon_c` has a loss of at most
    :math:`f = \text{size} + \epsilon_c`. Its gap at :math:`t\alpha` is then at most
    :math:`(\sqrt f (1 - t) + \sqrt{t \epsilon_c})^2` for :math:`t \le 1`, and at most
    :math:`f (t - 1)^2 + t^2 \epsilon_c` for :math:`t \ge 1`.
    """
    f = size + gap
    down = 1 - (sqrt(epsilon) - sqrt(gap)) / (sqrt(f) - sqrt(gap) / 2)
    up = (f + sqrt(f * (epsilon - gap) + gap * epsilon)) / (f + gap)
    return max(down, 1e-3) / (up if bilateral else 1.0)
