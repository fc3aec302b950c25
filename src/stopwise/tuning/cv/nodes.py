"""The penalties at which all folds are solved, each no more accurately than the bound needs.

A node's *slack* is how far its error is above the level to be proved. The bound at the node lies
about ``stiffness * tau`` under that error, so the numerator has ``tau * (slack - stiffness * tau)``
to spare for the cells around it. That is most when the bound uses half the slack, which sets tau.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from math import ceil, prod
from operator import attrgetter
from typing import Any

import numpy as np

from stopwise._numeric import Floats
from stopwise.design.stream import VECTORS
from stopwise.penalty import Penalty
from stopwise.solvers.proximal.points import Start
from stopwise.tuning.cv.bound import Stations
from stopwise.tuning.cv.curve import Point, Task
from stopwise.tuning.cv.fold_group import FoldGroup, FoldPoint

EXACT = 1e-20
"""A gap of this share of the loss is below rounding, so the solver goes as far as it can."""

_LOOSEST = 0.05
"""No gap is over this share of the objective."""

_USED, _LEAST_USED, _MOST_USED = 0.45, 0.05, 0.8
"""The share of a node's slack that its bound should use, and the shares that are let stand."""

_GAP_SHARE, _FAR_GAP_SHARE = 0.3, 1.0
"""The gaps allowed, as shares of what there is to spare. Far nodes' training gaps may be larger."""

_FAR, _BORROWED = 1.1, 0.1
"""Borrowed dual points are tried this far over the level, and kept if they spare this share."""

_HOPELESS, _WILD = 3.0, 30.0
"""The most that counts of an error over the empty model's, and of the share of slack used."""

_TAME, _BLIND = 0.02, 0.1
"""The least share of slack that counts as used, where some is, and where none seems to be."""

_POLISHED_SHARE = 1e-3
"""A polished node's augmented problem gets this share of the usual gap."""

_OUTGROWN = 3.0
"""A node gets a new tau once its slack has grown by this factor."""

_TRIES, _SATURATION = 6, 0.7
_LEAST_TAU, _MOST_TAU = 1e-13, 0.5
_DRIFT, _CANCELLED = 4e-15, 1e-13
"""Rounding in a numerator, as shares of the training objective and of tau times the error."""

_ROUNDING_SHARE = 0.5
"""Rounding may take no more than this share of a node's slack."""

_MOST_CACHED = 10
"""With more folds than this, their Gram matrices are not kept."""

_FIRST_LOOK = 30.0
_STRIDE = 3.0
_FREE_MEMORY = 2**23
_AT_CORNER = np.array([[1.0, 0.0, 0.0]])


@dataclass(eq=False)
class Node:
    """All folds at one penalty.

    Attributes
    ----------
    order : int
        How many nodes were solved before it, or -1 for a probe.
    stiffness : float
        The latest estimate of how fast the node's bound falls with tau.
    level, slack, bound : float
        The level and the slack for which tau was chosen, or 0 before that, and the node's bound.
    rounding : float
        About what rounding takes from its numerator: the allowance, and a gap that would not fall.
    polished : bool
        Whether it is solved as exactly as rounding allows.
    lender : Node
        The node above it in the sweep, for as long as that one's dual points may serve it too.
    """

    alpha: float
    l1_ratio: float
    penalty: Penalty
    order: int
    stiffness: float
    points: list[FoldPoint]
    error: float = np.inf
    level: float = 0.0
    slack: float = 0.0
    bound: float = 0.0
    rounding: float = 0.0
    polished: bool = False
    lender: Node | None = None

    @property
    def errors(self) -> Floats:
        """Each fold's validation error."""
        return np.concatenate([point.errors for point in self.points])

    @property
    def point(self) -> Point:
        """The error and where it is."""
        return Point(self.error, self.alpha, self.l1_ratio)


class Nodes:
    """Solves nodes, and keeps the long arrays of the latest in a third of X's memory, or 64 MB.

    Attributes
    ----------
    solved : list of Node
        In the order of solving.
    best : Node
        The first of least error.
    level : float
        The level to be proved, as far as that is known.
    """

    def __init__(self, task: Task) -> None:
        self._task, folds, pool = task, task.folds, task.pool
        size = min(ceil(len(folds) / task.workers.count), VECTORS)
        groups = [folds[start : start + size] for start in range(0, len(folds), size)]
        self.groups = list(task.workers.map(lambda some: FoldGroup(some, pool, task.loss), groups))
        self.solved: list[Node] = []
        self.best: Node
        self.level = np.inf
        self._recent: dict[Node, None] = {}
        empty = self.groups[0].solver.empty
        each = len(folds) * (2 * empty.predictor.shape[1] + empty.coefs.shape[1])
        self._most_recent = max(max(pool.X.size // 3, _FREE_MEMORY) // each, 4)

    def add(self, alpha: float, l1_ratio: float, near: Sequence[Node], share: float = 0.0) -> Node:
        """Solve a new node, from no node, from one, or from a share of the way between two."""
        penalty = self._task.penalty(l1_ratio).times(alpha)
        node = Node(alpha, l1_ratio, penalty, len(self.solved), np.inf, [])
        if near:
            node.stiffness = self._guess_stiffness(near if share > 0 else near[:1], alpha)
            node.error, node.points = min(other.error for other in near), near[0].points
            # Below the solved range the error may be much larger, and ask for much less accuracy.
            gap = self._plain_gap(node) * (
                _FIRST_LOOK if share < 0 and self._task.is_large else 1.0
            )
            self._solve(node, gap, self._starts(near, [1 - share, share]))
        else:
            self._solve(node, np.inf, [group.solver.empty for group in self.groups])
            node.stiffness, self._hopeless = node.error or 1.0, _HOPELESS * node.error or np.inf
        self.level = min(self.level, node.error / (1 + self._task.rtol))
        self._tighten(node)
        self.solved.append(node)
        self.best = node if len(self.solved) == 1 or node.error < self.best.error else self.best
        self._task.tick(1)
        return node

    def probe(self, alpha: float, near: Node, share: float) -> Node:
        """Solve roughly on another node's ratio, to a share of the empty model's objective.

        The result is no part of ``solved``.
        """
        penalty = self._task.penalty(near.l1_ratio).times(alpha)
        node = Node(alpha, near.l1_ratio, penalty, -1, np.inf, [])
        self._solve(node, share * self.groups[0].solver.unit, self._starts([near]))
        return node

    def walk_to(self, alpha: float, l1_ratio: float, share: float) -> Node:
        """Return a probe at alpha, by way of the nearest solved node or of the empty model."""
        above = [n for n in self.solved if n.l1_ratio == l1_ratio and n.alpha >= alpha * (1 - 1e-9)]
        node = min(above, key=attrgetter("alpha"), default=None)
        if node is None:
            top = self._task.top / l1_ratio
            node = Node(top, l1_ratio, self._task.penalty(l1_ratio).times(top), -1, np.inf, [])
            self._solve(node, np.inf, [group.solver.empty for group in self.groups])
        while node.alpha > _STRIDE * alpha:
            node = self.probe(node.alpha / _STRIDE, node, share)
        return self.probe(alpha, node, share)

    def tighten(self, probe: Node, share: float) -> None:
        """Solve a probe on, to a smaller share."""
        starts, probe.points = self._starts([probe]), []
        self._solve(probe, share * self.groups[0].solver.unit, starts)

    def polish(self, node: Node) -> bool:
        """Solve a node exactly. The result is False if it already was."""
        if node.polished:
            return False
        self._solve(node, 0.0, self._starts([node]))
        node.polished = True
        return True

    def prepare(self, node: Node, beside: Sequence[Node]) -> None:
        """Give a node the tau and the dual points for proving the level, with hints from others."""
        node.level = self.level
        if node.lender and not node.slack and self._borrow(node, node.lender):
            return
        first, node.lender = bool(node.lender or not node.bound), None
        if first and (known := [other for other in beside if other.slack]):
            node.stiffness = self._guess_stiffness(known, node.alpha)
        least_used = -np.inf if node.error > self._hopeless else _LEAST_USED
        for _ in range(_TRIES):
            self._tighten(node)
            tau = self._tau(node)
            gap = _GAP_SHARE * tau * (1 - _USED) * self.slack(node)
            gap *= _POLISHED_SHARE if node.polished else 1.0
            self._touch([node])
            self._each(lambda g, p: g.augment(p, tau, _allowed(gap, p)), node.points)  # noqa: B023
            node.slack, node.bound = self.slack(node), self._own_bound(node)
            used = 1 - (node.bound - min(self.level, node.error - node.slack)) / (node.slack or 1.0)
            # Rounding costs more as tau falls, so it must not pass for stiffness.
            used -= node.rounding / (tau * (node.slack or 1.0))
            used = used if used < _WILD else _WILD
            # A large tau saturates, so the stiffness at a smaller one is greater still.
            factor = (
                max(used, _TAME if used > 0 else _BLIND)
                * max(used / _MOST_USED, 1.0) ** _SATURATION
            )
            node.stiffness = node.slack * factor / tau or 1.0
            if least_used <= used <= _MOST_USED or self._tau(node) == tau:
                break
            if used > _MOST_USED:  # a bound can fall suddenly, so the next to spare anything stands
                least_used = -np.inf

    def is_stale(self, node: Node) -> bool:
        """Say whether a node's dual points are borrowed, or were made for quite another level."""
        slack = self.slack(node)
        overtaken = node.level < self.level and node.bound - self.level < _BORROWED * slack
        return bool(node.lender) or overtaken or slack > _OUTGROWN * node.slack

    def survey(self, corners: Sequence[Node], shares: Floats) -> Stations:
        """Return what the bound needs at the stations of a cell, whose corners are prepared."""
        self._touch(corners)
        own = [(*node.penalty, node.points[0].tau, node.points[0].objective) for node in corners]
        l1, ridge, tau, objective = np.array(own).T @ shares[:, : len(corners)].T

        def sums(group: FoldGroup, *points: FoldPoint) -> Floats:
            found = np.zeros((4, len(shares)))
            group.survey(points, shares, Stations(l1, ridge, tau, *found))
            return found

        total = reduce(np.add, self._each(sums, *(node.points for node in corners)))
        error, gap, norm, half_square = total / len(self._task.folds)
        rounding = _DRIFT * objective + _CANCELLED * tau * error
        return Stations(l1, ridge, tau, error, gap + rounding, norm, half_square)

    def _borrow(self, node: Node, lender: Node) -> bool:
        """Try the lender's dual points. Far down the path they change little but in scale."""
        if not lender.slack or node.error < _FAR * self.level:
            return False
        self._touch([lender, node])
        self._each(FoldGroup.borrow, node.points, lender.points)
        node.bound = self._own_bound(node)
        if node.bound - self.level > _BORROWED * min(self.slack(node), lender.slack):
            node.slack, node.stiffness = (
                self.slack(node),
                self._guess_stiffness([lender], node.alpha),
            )
        return bool(node.slack)

    def slack(self, node: Node) -> float:
        """Return how far a node's error is over the level, as far as a proof can use that."""
        rtol, error = self._task.rtol, min(node.error, self._hopeless)
        return max(error - self.level, error * rtol / (1 + rtol))

    def _guess_stiffness(self, others: Sequence[Node], alpha: float) -> float:
        """Unless the rows hold it in place, a solution gives way more easily as alpha falls."""
        power = 0.0 if self._task.is_tall else 1.0
        guesses = [other.stiffness * (other.alpha / alpha) ** power for other in others]
        return max(prod(guesses) ** (1 / len(others)), min(other.stiffness for other in others))

    def _own_bound(self, node: Node) -> float:
        stations = self.survey([node], _AT_CORNER)
        return float(stations.numerators[0] / stations.tau[0])

    def _tau(self, node: Node) -> float:
        """The bound divides what rounding leaves of a gap by tau, so tau must not be too small."""
        slack = self.slack(node)
        least = max(node.rounding / (_ROUNDING_SHARE * slack) if slack else 0.0, _LEAST_TAU)
        return min(max(_USED * slack / node.stiffness, least), _MOST_TAU)

    def _plain_gap(self, node: Node) -> float:
        share = _FAR_GAP_SHARE if node.error > _FAR * self.level else _GAP_SHARE
        return share * self._tau(node) * (1 - _USED) * self.slack(node)

    def _tighten(self, node: Node) -> None:
        """Solve on, if what is now known of the node asks for much more accuracy."""
        gap = self._plain_gap(node)
        loose = any(point.gap > 2 * _allowed(gap, point) for point in node.points)
        if loose and not node.polished:
            self._solve(node, gap, self._starts([node]))

    def _starts(self, near: Sequence[Node], shares: Sequence[float] = ()) -> list[Start]:
        self._touch(near)
        shares = shares if len(near) > 1 else [1.0]
        return self._each(lambda g, *points: g.start(points, shares), *(n.points for n in near))

    def _solve(self, node: Node, gap: float, starts: Sequence[Start]) -> None:
        gaps = [_allowed(gap, point) for point in node.points] or [gap] * len(starts)
        node.points = self._each(lambda g, *rest: g.solve(node.penalty, *rest), gaps, starts)
        stuck = [
            point.gap for point, asked in zip(node.points, gaps, strict=True) if point.gap > asked
        ]
        node.rounding = _DRIFT * node.points[0].objective + max(stuck, default=0.0)
        node.lender = node.lender if not node.slack else None
        node.error, node.slack = sum(node.errors.tolist()) / len(self._task.folds), 0.0
        if 0 <= node.order < len(self.solved) and (
            node is self.best or node.error < self.best.error
        ):
            self.best = min(self.solved, key=attrgetter("error"))
        self._touch([node])

    def _each(self, job: Callable[..., Any], *arguments: Sequence[Any]) -> list[Any]:
        def run(group: FoldGroup, *own: Any) -> Any:
            result = job(group, *own)
            if len(self._task.folds) > _MOST_CACHED:
                group.solver.release()
            return result

        return list(self._task.workers.map(run, self.groups, *arguments))

    def _touch(self, nodes: Sequence[Node]) -> None:
        for node in nodes:
            self._recent.pop(node, None)
            self._recent[node] = None
        while len(self._recent) > self._most_recent:
            oldest = next(iter(self._recent))
            del self._recent[oldest]
            for point in oldest.points:
                point.vectors = None


def _allowed(gap: float, point: FoldPoint) -> float:
    return max(min(gap, _LOOSEST * point.objective), EXACT * point.loss)
