r"""The multinomial loss :math:`\log \sum_c e^{\eta_c} - \eta_y`, for labels y from 0 to C - 1.

The model's probabilities p are the softmax of the C predictors, and its residual is the label's
indicator less p. A dual point is another vector of probabilities, and the Fenchel-Young gap is the
Kullback-Leibler divergence of p from it.

A vector holds one block of rows for each class, and one more block that is left to the solver. The
curvature written here is p, and the solver subtracts :math:`p p^\top`; see ``ClassColumns``.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from stopwise._compiled import inner
from stopwise._numeric import Floats, aligned
from stopwise.design.view import Design
from stopwise.losses.base import OUTSIDE, Loss, per_weight
from stopwise.losses.elementary import divergence, exp, log_near
from stopwise.losses.logistic import Logistic


# Numba reads the annotations at once, so the class defined below is quoted.
@inner
def _normalise(rows: "MultinomialRows", predictor: Floats, odds: Floats) -> None:  # noqa: UP037
    """Write each row's largest predictor, the classes' odds against it, and the others' sum."""
    top, others, n = rows.top, rows.others, len(rows.top)
    for i in range(n):
        top[i], others[i] = predictor[i], 0.0
    for start in range(n, len(predictor) - n, n):
        block = predictor[start:]
        for i in range(n):
            top[i] = block[i] if block[i] > top[i] else top[i]
    leaders = odds[len(predictor) - n :]
    for i in range(n):
        leaders[i] = 0.0
    for start in range(0, len(predictor) - n, n):
        block, out = predictor[start:], odds[start:]
        for i in range(n):
            ratio, leads = exp(block[i] - top[i]), (block[i] == top[i]) & (leaders[i] == 0)
            out[i], leaders[i] = ratio, leaders[i] + leads
            others[i] += 0.0 if leads else ratio


class MultinomialRows(NamedTuple):
    """The targets are the labels. The other fields are scratch space for ``_normalise``."""

    y: Floats
    weights: Floats
    top: Floats
    others: Floats
    odds: Floats

    def evaluate(self, f: int, predictor: Floats, residual: Floats, curvature: Floats) -> float:
        y, weights, top, others, total = self.y[f], self.weights[f], self.top, self.others, 0.0
        _normalise(self, predictor, curvature)
        n, last = len(y), len(predictor) - len(y)
        for c in range(last // n):
            block, misses, odds = predictor[c * n :], residual[c * n :], curvature[c * n :]
            for i in range(n):
                share = weights[i] / (1.0 + others[i])
                total += weights[i] * (top[i] - block[i]) if y[i] == c else 0.0
                rest = others[i] if odds[i] == 1.0 else 1.0 + others[i] - odds[i]
                misses[i], odds[i] = share * (rest if y[i] == c else -odds[i]), share * odds[i]
        unused = residual[last:]
        for i in range(n):
            total += weights[i] * log_near(1.0 + others[i], others[i])
            unused[i] = 0.0
        return total

    def loss_gap(self, f: int, predictor: Floats, residual: Floats, scale: float) -> float:
        y, weights, top, others, total = self.y[f], self.weights[f], self.top, self.others, 0.0
        _normalise(self, predictor, self.odds)
        n, outside = len(y), 0
        for c in range(len(predictor) // n - 1):
            block, misses, odds = predictor[c * n :], residual[c * n :], self.odds[c * n :]
            for i in range(n):
                mean = odds[i] / (1.0 + others[i])
                dual = (y[i] == c) - scale * per_weight(misses[i], weights[i])
                total += weights[i] * divergence(mean, dual - mean, block[i] - top[i])
                outside += dual < -OUTSIDE
        return np.inf if outside else total

    def reach(self, f: int, move: Floats) -> float:
        weights, largest = self.weights[f], 0.0
        for start in range(0, len(move) - len(weights), len(weights)):
            for i in range(len(weights)):
                size = abs(move[start + i]) if weights[i] > 0 else 0.0
                largest = size if size > largest else largest
        return 2.0 * largest


class Multinomial(Loss):
    """Three or more classes. The validation error is the log-loss."""

    name = "multinomial"
    smoothness = 0.5
    classifies = True
    check_empty = Logistic.check_empty

    @staticmethod
    def rows(y: Floats, weights: Floats) -> MultinomialRows:
        n = y.shape[1]
        return MultinomialRows(y, weights, aligned(n), aligned(n), aligned(int(y.max() + 2) * n))

    def outputs(self, y: Floats) -> int:
        return int(y.max()) + 1

    def targets(self, design: Design, y: Floats) -> tuple[Floats, Floats]:
        counts = np.bincount(y[design.rows].astype(np.intp), minlength=self.outputs(y))
        if not counts.all():
            raise ValueError(
                f"The training rows lack one class, classes_[{counts.argmin()}], or give it no "
                "weight. Drop its rows, or merge it with another class. If they are a fold of "
                "cross-validation, stratified splits may be enough."
            )
        return super().targets(design, y)

    def contrasts(self, curvature: Floats, outputs: int) -> Iterator[tuple[Floats, Floats]]:
        weights, classes = curvature.reshape(outputs + 1, -1)[:-1], np.eye(outputs)
        total = np.maximum(weights.sum(axis=0), 1e-300)
        for c, d in combinations(range(outputs), 2):
            yield classes[c] - classes[d], weights[c] * weights[d] / total
