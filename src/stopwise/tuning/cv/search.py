"""The search over several curves: one budget, one certificate, and a range that suits the data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from stopwise.tuning.cv.bounded import BoundedCurve
from stopwise.tuning.cv.curve import Curve, CVPath, Point, Task
from stopwise.tuning.cv.probes import Probes

FIRST_DEPTH = 1e-3
LAST_DEPTH = 1e-6
_WORTH_A_DECADE = 0.01
_NEAR_ROUNDING = 1e-9
"""A decade under an error of this share of the empty model's, logarithms round too coarsely."""

_STILL_FALLING, _LAST_STEP = 1.01, 2.0
"""An error is still falling if it gained the first factor as the penalty fell by the second."""

_RISEN = 1.02
"""A large problem is proved until its error is this factor over the best."""

_MOST_KINKS, _MOST_KINKS_GIVEN = 1500, 4000
"""Where the model can outgrow these, the exact path hands over to the bounded search after so many
kinks, under the default range and under a given one. Its time grows with their cube."""


@dataclass(frozen=True)
class Outcome:
    """The best point, the one-standard-error point, their curve, and the search's certificate."""

    curve: Curve
    best: Point
    within: Point
    lower_bound: float
    at_edge: bool
    n_solves: int


class Search:
    """Refines curves until the best error is within ``rtol`` of their bounds, if it can.

    ``depth`` is the end of the range as a share of its top, or None to let the data decide.
    """

    def __init__(
        self, task: Task, curves: Sequence[Curve], depth: float | None, max_solves: int
    ) -> None:
        self.curves, self.max_solves = list(curves), max_solves
        self._task, self._depth = task, depth
        self._probes: list[list[Probes]] = [[] for _ in curves]

    def run(self, one_se: bool) -> Outcome:
        """Find the best point, and the largest alpha within one standard error of it.

        With ``one_se``, the error of the second is made exact too.
        """
        for i in range(len(self.curves)):
            budget = max(self._budget() // (len(self.curves) - i), 1)
            if self._depth is None and self._task.is_large:
                self._descend(i, budget)
            else:
                self._extend(i, self._depth or FIRST_DEPTH, budget)
        for i in range(len(self.curves)):
            while self._depth is None and self._budget() and self._widens_unproved(self.curves[i]):
                self._extend(i, max(self.curves[i].depth / 10, LAST_DEPTH), self._budget())
        winner = self._close()
        while (
            self._depth is None
            and self._budget()
            and any(map(self._widen, range(len(self.curves))))
        ):
            winner = self._close()
        within = best = winner.best()
        if len(self._task.folds) > 1:
            level = best.error + float(self._task.standard_error(winner.fold_errors(best)))
            within = winner.largest_within(level, best.l1_ratio, self._budget(), one_se)
        return Outcome(
            winner,
            best,
            within,
            min(curve.lower_bound() for curve in self.curves),
            self._at_edge(winner, best),
            sum(curve.n_solves for curve in self.curves),
        )

    def path(self, curve: Curve, l1_ratio: float) -> CVPath:
        """Return what is known of a curve, with the probes of the nearest ratio."""
        path, probes = curve.path(l1_ratio), self._probes[self.curves.index(curve)]
        path = replace(path, standard_errors=self._task.standard_error(path.fold_errors))
        if not probes:
            return path
        below = min(probes, key=lambda own: abs(own.l1_ratio - l1_ratio)).below(curve.depth)
        alphas = [node.alpha * node.l1_ratio / path.l1_ratio for node in below]
        errors = [node.error for node in below]
        return replace(path, probed_alphas=np.array(alphas), probed_errors=np.array(errors))

    def _budget(self) -> int:
        return max(self.max_solves - sum(curve.n_solves for curve in self.curves), 0)

    def _extend(self, i: int, depth: float, budget: int) -> None:
        """Widen a curve's range, and go on with the bounded search if its exact path grows long."""
        curve, most = self.curves[i], _MOST_KINKS if self._depth is None else _MOST_KINKS_GIVEN
        allowed = most - curve.n_solves
        capped = curve.is_exact and allowed < budget and self._task.folds[0].design.max_rank > most
        curve.extend(depth, max(allowed, 0) if capped else budget)
        if capped and curve.n_solves >= most:
            self.curves[i] = curve = BoundedCurve(self._task, curve.l1_ratios)
            spent = self.max_solves - self._budget()
            self.max_solves = min(self.max_solves, spent + curve.most_solves(curve.l1_ratios))
            curve.extend(depth, min(budget, self._budget()))

    def _descend(self, i: int, budget: int) -> None:
        """Widen a curve's range step by step, until its error has clearly risen."""
        last = self.curves[i].n_solves + budget
        while (curve := self.curves[i]).depth > FIRST_DEPTH * (1 + 1e-9):
            if curve.depth < 1 and curve.error_at_edge() > _RISEN * curve.best().error:
                return
            depth = curve.depth / curve.step if curve.n_solves < last else FIRST_DEPTH
            self._extend(i, max(depth, FIRST_DEPTH), max(last - curve.n_solves, 0))

    def _close(self) -> Curve:
        """Prove the best error, made exact, to be nearly the least. Return its curve."""
        while True:
            points = {curve: curve.best() for curve in self.curves}
            ordered = sorted(points, key=lambda curve: points[curve].error)
            best = points[ordered[0]]
            level = best.error / (1 + self._task.rtol) * (1 + 1e-12)
            refined = any(curve.refine(level, self._budget()) for curve in ordered)
            if not (refined or ordered[0].polish(best)):
                return ordered[0]

    def _widen(self, i: int) -> bool:
        """Widen a curve's default range if a lower error may lie under it, and say if it did."""
        curve = self.curves[i]
        if self._pays_a_decade(curve):
            self._extend(i, max(curve.depth / 10, LAST_DEPTH), self._budget())
            return True
        if curve.depth <= FIRST_DEPTH * (1 + 1e-9):
            return False
        if not self._probes[i]:
            self._probes[i] = [Probes(self._task, curve.nodes, ratio) for ratio in curve.l1_ratios]
            for probes in self._probes[i]:
                probes.sweep(curve.depth, FIRST_DEPTH)
        best = min(other.best().error for other in self.curves)
        for probes in self._probes[i]:
            if rival := probes.rival(best, curve.depth):
                self._extend(i, rival, self._budget())
                self._descend(i, self._budget())
                return True
        return False

    def _at_edge(self, curve: Curve, point: Point) -> bool:
        return self._task.depth(point) <= curve.depth * (1 + 1e-9)

    def _widens_unproved(self, curve: Curve) -> bool:
        """Say whether to add a decade at once, since a proof at the edge would be wasted."""
        if curve.is_exact or not self._pays_a_decade(curve):
            return False
        falls = curve.best().error * _STILL_FALLING < curve.best(_LAST_STEP * curve.depth).error
        return falls or self._task.is_tall  # on a tall table, a needless decade costs little

    def _pays_a_decade(self, curve: Curve) -> bool:
        """Say whether the best point is at the edge, and the last decade gained more than 1%."""
        best = curve.best()
        return (
            self._at_edge(curve, best)
            and curve.depth > 2 * LAST_DEPTH
            and (
                self._task.loss.is_quadratic or best.error > _NEAR_ROUNDING * curve.best(1.0).error
            )
            and best.error * (1 + _WORTH_A_DECADE) < curve.best(10 * curve.depth).error
        )
