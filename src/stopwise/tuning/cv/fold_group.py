"""Folds that are solved together: their plain and augmented problems, and their part of a bound."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from stopwise._numeric import Floats, Indices, aligned
from stopwise.design.view import Design
from stopwise.losses import Loss, Rows
from stopwise.losses.base import evaluate_all
from stopwise.penalty import Penalty
from stopwise.solvers.proximal.columns import Pool
from stopwise.solvers.proximal.points import Solution, Start
from stopwise.solvers.proximal.solver import Solver
from stopwise.solvers.proximal.stack import Stack
from stopwise.tuning.cv.bound import Blend, Corners, Stations, survey
from stopwise.tuning.cv.folds import Fold

_CONTRADICTED = 1e-6


@dataclass(frozen=True)
class Sparse:
    """The coefficients of several folds that are not zero, by their places in a flat array."""

    places: Indices
    values: Floats

    @classmethod
    def of(cls, coefs: Floats) -> Sparse:
        """Drop the zeros of an array."""
        places = np.flatnonzero(coefs != 0)
        return cls(places, coefs.take(places))


@dataclass(frozen=True)
class Vectors:
    """The long arrays of a point, which two passes over X can restore.

    ``dual`` and ``correlations`` are those of the augmented problem, once that has been solved.
    """

    predictor: Floats
    dual: Floats
    correlations: Floats


@dataclass(frozen=True)
class Augmented:
    """Solutions of the augmented problems, and the penalty and tau that they were solved for."""

    coefs: Sparse
    penalty: Penalty
    tau: float


@dataclass(eq=False)
class FoldPoint:
    """What a group of folds knows at one penalty.

    Attributes
    ----------
    coefs : Sparse
        The solutions of the training problems.
    errors : ndarray of shape (K,)
        Their validation errors.
    loss, objective, gap : float
        Their least training loss, about their mean objective, and their largest duality gap.
    augmented : Augmented
        Where the dual points come from. If that is another penalty, they are scaled to this one.
    live : ndarray
        The places at which the penalty adds to the augmented problems' gap.
    """

    penalty: Penalty
    coefs: Sparse
    errors: Floats
    loss: float
    objective: float
    gap: float
    vectors: Vectors | None
    augmented: Augmented | None = None
    live: Indices | None = None

    @property
    def tau(self) -> float:
        """The weight of the validation error that the dual points belong to."""
        source = self.augmented
        return source.tau * (self.penalty.l1 / source.penalty.l1) if source else 0.0


class FoldGroup:
    """Solves some folds at any penalty, in passes over X that they share."""

    def __init__(self, folds: list[Fold], pool: Pool, loss: Loss) -> None:
        y = folds[0].y
        self.stack = Stack([fold.design for fold in folds], pool, loss.outputs(y))
        self.solver = Solver(self.stack, y, loss, Penalty(1.0, 0.0))
        weights = self.stack.weights([fold.held_out for fold in folds])
        weights *= loss.error_factor
        self.validation = loss.rows(self.solver.rows.y, weights)
        self._augmented = loss.rows(self.solver.rows.y, aligned(*weights.shape))
        self._ceiling = loss.ceiling(y)
        self._blend = Blend(*aligned(4, self.solver.empty.predictor.shape[1]))
        self._spread = np.zeros(self.stack.sets.scales.size)

    def solve(self, penalty: Penalty, gap: float, start: Start) -> FoldPoint:
        """Solve the training problems to a duality gap, and validate."""
        found = self.solver.solve(1.0, gap, start, penalty)
        vectors = Vectors(found.predictor, found.residual, found.correlations)
        errors, coefs, losses = (
            self._errors(found.predictor),
            Sparse.of(found.coefs),
            found.value.tolist(),
        )
        objective = (sum(losses) + penalty.l1 * float(np.abs(coefs.values).sum())) / len(losses)
        return FoldPoint(
            penalty, coefs, errors, min(losses), objective, max(found.gap.tolist()), vectors
        )

    def augment(self, point: FoldPoint, tau: float, gap: float) -> None:
        """Give a point the dual points of its augmented problems, solved to a gap."""
        start = self.start([point], [1.0])
        found = self.solver.solve(1.0, gap, start, point.penalty, self._rows(tau))
        point.augmented = Augmented(Sparse.of(found.coefs), point.penalty, tau)
        self._adopt(point, found.residual, found.correlations, found.scale[:, None])

    def borrow(self, point: FoldPoint, lender: FoldPoint) -> None:
        """Give a point the dual points of another on its ratio, scaled with the penalty and tau."""
        lent, _, point.augmented = self.vectors(lender), self.vectors(point), lender.augmented
        self._adopt(point, lent.dual, lent.correlations, point.penalty.l1 / lender.penalty.l1)

    def start(self, points: Sequence[FoldPoint], shares: Sequence[float]) -> Start:
        """Return a combination of points, whose shares sum to one."""
        vectors, coefs = (
            [self.vectors(point) for point in points],
            np.zeros(self.stack.sets.scales.shape),
        )
        for point, share in zip(points, shares, strict=True):
            coefs.ravel()[point.coefs.places] += share * point.coefs.values
        if len(points) == 1:
            return Start(coefs, vectors[0].predictor, vectors[0].correlations)
        (a, b), t = vectors, shares[1]
        return Start(
            coefs,
            _between(a.predictor, b.predictor, t),
            _between(a.correlations, b.correlations, t),
        )

    def vectors(self, point: FoldPoint) -> Vectors:
        """Return a point's long arrays, and restore them if they were dropped."""
        if point.vectors is None:
            plain = self._restore(point.coefs, point.penalty, None)
            point.vectors = Vectors(plain.predictor, plain.residual, plain.correlations)
            if source := point.augmented:
                found = self._restore(source.coefs, source.penalty, self._rows(source.tau))
                scale = found.scale[:, None] * (point.penalty.l1 / source.penalty.l1)
                self._adopt(point, found.residual, found.correlations, scale)
        return point.vectors

    def survey(self, points: Sequence[FoldPoint], shares: Floats, stations: Stations) -> None:
        """Add these folds' sums to the stations of the cell whose corners are the points."""
        vectors = [self.vectors(point) for point in points]
        live = np.sort(np.concatenate([point.live for point in points]))
        live = live[np.append(live[1:] != live[:-1], True)[: len(live)]]
        corners, spread = [], self._spread
        for point, own in zip(points, vectors, strict=True):
            spread[point.coefs.places] = point.coefs.values
            corners.append(
                (own.predictor, own.dual, spread.take(live), own.correlations.take(live))
            )
            spread[point.coefs.places] = 0.0
        padded = Corners(*zip(*[*corners, *corners[-1:] * (3 - len(corners))], strict=True))
        rows = self.solver.rows.weights, self.validation, self._augmented, self._ceiling
        scratch = self._blend, np.empty((2, len(live))), np.empty(len(shares))
        survey(*rows, padded, shares, stations, *scratch)

    def contradicted(self) -> list[tuple[Design, Floats]]:
        """Return the folds whose error depends on how far out a flat direction is fixed.

        Each comes with that direction. It is so if a validation row contradicts the direction, or
        lies so little along it that its loss has not reached the limit.
        """
        solver, found = self.solver, []
        for f in np.flatnonzero(solver.flat.any(axis=1)):
            rows = solver.loss.rows(
                self.validation.y[f : f + 1], self.validation.weights[f : f + 1]
            )
            near, offset = solver.empty.predictor[f : f + 1], solver.offset()[f]
            errors, residuals = np.empty((2, 1)), np.empty((2, len(offset)))
            for predictor, error, residual in zip(
                [near, near + offset], errors, residuals, strict=True
            ):
                evaluate_all(rows, predictor, residual, self._blend.curvature, error)
            if np.ptp(errors) + np.ptp(residuals, axis=0).sum() > _CONTRADICTED:
                by_class = solver.flat[f].reshape(max(self.stack.outputs - 1, 1), -1)
                found.append((self.stack.designs[f], by_class))
        return found

    def _errors(self, predictor: Floats) -> Floats:
        errors = np.empty(len(predictor))
        evaluate_all(
            self.validation, predictor, self._blend.residual, self._blend.curvature, errors
        )
        return errors

    def _rows(self, tau: float) -> Rows:
        weights = np.multiply(self.validation.weights, tau, out=self._augmented.weights)
        weights += self.solver.rows.weights
        return self._augmented

    def _restore(self, sparse: Sparse, penalty: Penalty, rows: Rows | None) -> Solution:
        coefs = np.zeros(self.stack.sets.scales.shape)
        coefs.put(sparse.places, sparse.values)
        start = Start(coefs, self.solver.combine(coefs), coefs)
        return self.solver.solve(1.0, np.inf, start, penalty, rows)

    def _adopt(self, point: FoldPoint, dual: Floats, correlations: Floats, scale: Any) -> None:
        if np.any(scale != 1):
            dual, correlations = scale * dual, scale * correlations
        point.vectors = Vectors(self.vectors(point).predictor, dual, correlations)
        point.live = point.coefs.places
        if point.penalty.ridge:
            over = np.flatnonzero(np.abs(correlations) > point.penalty.l1)
            point.live = np.concatenate([point.live, over])


def _between(a: Floats, b: Floats, share: float) -> Floats:
    mixed = b - a
    mixed *= share
    mixed += a
    return mixed
