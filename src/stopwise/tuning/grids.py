"""The two ways to lay a grid: step by step from each solution's certificate, or evenly."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil, log

import numpy as np

from stopwise._numeric import Floats, Indices
from stopwise._progress import Tick
from stopwise.solvers.proximal.points import Solution
from stopwise.solvers.proximal.solver import Solver
from stopwise.tuning.steps import Certificate, Precision, bound_between, uniform_ratio

SOLVE_SHARE = 0.1
"""Each grid point is solved to this share of the gap allowed there."""

MAX_ENTRIES = 250_000_000
"""The most numbers in a path's table of coefficients, which is 2 GB."""

_QUICK = 1_000_000
"""With no more entries in X, a refusal can afford to estimate the whole grid's size."""

Requirement = Callable[[Solution], Precision]


@dataclass(frozen=True)
class Point:
    """A grid point. ``split`` is where it takes over from the point before, if that is known."""

    columns: Indices
    values: Floats
    fixed: Floats
    certificate: Certificate
    split: float | None = None


class Grid:
    """Lays grids from a solver's ``alpha_max`` down to ``floor``.

    ``requirement`` gives the gap that a solution may have where it stands in for the exact one.
    """

    def __init__(
        self,
        solver: Solver,
        floor: float,
        requirement: Requirement,
        *,
        bilateral: bool,
        max_points: int,
        remedy: str,
    ) -> None:
        self.solver, self.floor, self.requirement = solver, floor, requirement
        self.bilateral, self.remedy = bilateral, remedy
        self.limit = min(max_points, MAX_ENTRIES // (solver.design.p + len(solver.design.rows)))

    def adaptive(self, start: Solution, tick: Tick) -> list[Point]:
        """Step as far as the certificates allow."""
        solution, points = start, [self.point(start)]
        while solution.alpha > self.floor:
            self._refuse(len(points) + 1, "more than", self.limit)
            allowed, last = self.requirement(solution), points[-1].certificate
            edge = last.reach(allowed, self.floor)
            if edge >= last.alpha * (1 - 1e-9):
                raise ValueError(f"The grid cannot pass alpha = {edge:g}. {self.remedy}")
            # A bilateral step guesses that the next certificate is shaped like the last one. The
            # guess is checked, so a wrong one costs a solve and never the guarantee.
            for attempt in range(3):
                back = self._back(last, allowed) if self.bilateral and attempt < 2 else 1.0
                alpha = max(edge / back ** (0.8**attempt), self.floor)
                solution = self.solve(alpha, solution)
                point = self.point(solution, edge)
                allowed, last = self.requirement(solution), point.certificate
                if last(edge) <= allowed(edge):
                    break
            points.append(point)
            tick(1)
        return points

    def uniform(self, tick: Tick) -> list[Point]:
        """Take one ratio for all steps, and halve them all for as long as the bound demands.

        The allowed gap must be one constant. For the squared loss the first ratio is proved to be
        enough.
        """
        solver = self.solver
        if not solver.alpha_max:
            return [self.point(solver.empty)]
        epsilon = self.requirement(solver.empty)(solver.alpha_max)
        size = solver.loss.gap_size(solver.unit)
        ratio = uniform_ratio(size, epsilon, SOLVE_SHARE * epsilon, self.bilateral)
        steps = ceil(log(self.floor / solver.alpha_max) / log(ratio))
        while True:
            self._refuse(steps + 1, "at least", steps + 1)
            solution, points = solver.empty, [self.point(solver.empty)]
            for alpha in np.geomspace(solver.alpha_max, self.floor, steps + 1)[1:].tolist():
                solution = self.solve(alpha, solution)
                upper = points[-1].certificate
                points.append(self.point(solution))
                tick(1)
                lower = points[-1].certificate
                if (bound_between(upper, lower) if self.bilateral else upper(alpha)) > epsilon:
                    break
            else:
                return points
            steps *= 2

    def check_size(self, start: Solution) -> None:
        """Estimate the adaptive grid's size from a few loose solves, and refuse too large a one."""
        if start.alpha <= self.floor:
            return
        edges = np.geomspace(start.alpha, self.floor, 13)
        width, size, solution = log(edges[0] / edges[1]), 1.0, start
        for alpha in np.sqrt(edges[1:] * edges[:-1]).tolist():
            # The small alphas are the slow ones, and they cannot change the verdict.
            if size > self.limit and self.solver.design.X.size > _QUICK:
                self._refuse(size, "at least", float(f"{size:.2g}"))
            solution = self.solver.solve(alpha, 1e-4 * solution.value[0], solution)
            allowed = self.requirement(solution)
            shape = self.point(solution).certificate.with_gap(0.0)
            # The step grows like the root of the gap, so measure it well above rounding error.
            boost = max(1.0, 1e-8 * solution.value[0] / (allowed(alpha) or np.inf))
            allowed = Precision(boost * allowed.constant, boost * allowed.slope)
            step = log(alpha / shape.reach(allowed, 1e-3 * alpha))
            step += log(self._back(shape, allowed)) if self.bilateral else 0.0
            size += width * boost**0.5 / max(step, 1e-13)
        self._refuse(size, "about", float(f"{size:.2g}"))

    def solve(self, alpha: float, solution: Solution) -> Solution:
        """Solve to a share of the precision that the solution itself turns out to need."""
        guess = self.requirement(solution)(alpha) or 1e-6 * solution.value[0]
        for _ in range(8):
            solution = self.solver.solve(alpha, SOLVE_SHARE * guess, solution)
            needed = self.requirement(solution)(alpha)
            if solution.gap[0] <= SOLVE_SHARE * needed:
                return solution
            guess = needed / 2
        raise ValueError(
            f"At alpha = {alpha:g} the gap must fall to {SOLVE_SHARE * needed:.1e}, but rounding "
            f"or slow convergence holds it at {solution.gap[0]:.1e}. {self.remedy}"
        )

    def point(self, solution: Solution, split: float | None = None) -> Point:
        """Keep what the result needs of a solution."""
        return Point(*self.solver.model(solution), Certificate.of(self.solver, solution), split)

    def _back(self, like: Certificate, allowed: Precision) -> float:
        """Return the factor by which a solution like this one reaches back up the path."""
        shape = like.with_gap(SOLVE_SHARE * allowed(like.alpha))
        return shape.reach(allowed, 1e2 * like.alpha) / like.alpha

    def _refuse(self, size: float, how: str, shown: float) -> None:
        if size > self.limit:
            raise ValueError(
                f"The grid needs {how} {shown:,.0f} points, and the limit is {self.limit:,} "
                f"(max_points, or 2 GB of results). {self.remedy}"
            )
