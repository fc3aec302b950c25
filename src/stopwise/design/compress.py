r"""A tall least-squares problem, restated on a few rows.

Squared errors depend on a set of rows only through their total weight, their means and their
covariance matrix :math:`R^\top R`, where y counts as a column. With q columns, the q + 1 rows of
:math:`\text{mean} + \sqrt{q + 1}\, H R` have the same three, if H has orthonormal columns that each
sum to zero. So one Gram computation for each block of rows serves every fold and every alpha.
"""

from dataclasses import replace

import numpy as np

from stopwise._numeric import Floats, Indices, read_only
from stopwise.design.inputs import Data
from stopwise.design.passes import weighted_gram

_WORST_CONDITION = 1e6
"""The scaled covariance matrix must have no eigenvalue under the inverse of this."""

_WORST_OFFSET = 1e4
"""No column may lie further from zero than this multiple of its spread."""

_SMALL = 20_000
"""A matrix with no more entries than this is not worth restating."""


def compress(data: Data, blocks: Indices | None = None) -> tuple[Data, Indices]:
    """Restate each block of rows, where that pays and costs no accuracy.

    Also return, for each new row, an old row of the same block. ``blocks`` counts from 0.
    """
    n, p = data.X.shape
    if not is_tall(data, 1 if blocks is None else int(blocks.max()) + 1):
        return data, np.arange(n)
    blocks = np.zeros(n, dtype=np.intp) if blocks is None else blocks
    parts = []
    for block in range(blocks.max() + 1):
        rows = np.flatnonzero(blocks == block)
        table = Moments(data, rows).equivalent() if len(rows) > p + 2 else None
        if table is not None:
            weights = np.full(p + 2, data.weights[rows].sum() / (p + 2))
            parts.append((table, weights, np.full(p + 2, rows[0])))
        elif len(rows) <= 4 * (p + 2) and np.isfinite(data.X[rows]).all():
            parts.append((np.column_stack([data.X[rows], data.y[rows]]), data.weights[rows], rows))
        else:
            return data, np.arange(n)
    table, weights, sources = map(np.concatenate, zip(*parts, strict=True))
    X = read_only(np.ascontiguousarray(table[:, :-1]))
    return replace(data, X=X, y=table[:, -1].copy(), weights=weights), sources


def is_tall(data: Data, n_blocks: int) -> bool:
    """Say whether X is dense, large, and would lose most of its rows."""
    n, p = data.X.shape
    return isinstance(data.X, np.ndarray) and n * p > _SMALL and n > 2 * n_blocks * (p + 2)


class Moments:
    """The weighted products of the columns of ``[X, y] - origin`` and a constant, on some rows."""

    @np.errstate(all="ignore")
    def __init__(self, data: Data, rows: Indices) -> None:
        self._data = data
        heaviest = rows[data.weights[rows].argmax()]
        self._origin = np.append(data.X[heaviest], data.y[heaviest])
        self._sums = _products(data, rows, self._origin)

    @np.errstate(all="ignore")
    def equivalent(self, without: Indices | None = None) -> Floats | None:
        """Return the rows of [X, y] that stand for these, less a few that are left out.

        The result is None if columns are nearly dependent. Rounding in the Gram matrix would then
        separate equal columns, and blur an almost exact fit.
        """
        sums = self._sums
        if without is not None:
            sums = sums - _products(self._data, without, self._origin)
        weight = sums[-1, -1]
        # Against the raw moments of all rows, cancellation in the centring and downdate counts too.
        size = np.sqrt(self._sums.diagonal()[:-1] / weight)
        return _equivalent(sums / weight, self._origin, size)


def _equivalent(moments: Floats, origin: Floats, size: Floats) -> Floats | None:
    q = len(origin)
    mean = moments[q, :q]
    covariance = moments[:q, :q] - np.outer(mean, mean)
    scaled = covariance / size / size[:, None]
    if not (np.isfinite(scaled).all() and (np.abs(origin) < _WORST_OFFSET * size).all()):
        return None
    try:
        np.linalg.cholesky(scaled - np.eye(q) / _WORST_CONDITION)
    except np.linalg.LinAlgError:
        return None
    R = np.vstack([np.linalg.cholesky(scaled).T * size, np.zeros(q)])
    # H is the reflection that swaps the last axis with the diagonal, less its last column.
    normal = np.full(q + 1, (q + 1) ** -0.5) - np.eye(1, q + 1, q)[0]
    R -= np.outer(normal, normal @ R) * (2 / (normal @ normal))
    return origin + mean + np.sqrt(q + 1) * R


def _products(data: Data, rows: Indices, origin: Floats) -> Floats:
    """Return the weighted products of the columns of ``[X, y] - origin`` and a constant."""
    extra = np.vstack([data.y[rows] - origin[-1], np.ones(len(rows))])
    return weighted_gram(data.X, rows, origin[:-1], extra, np.sqrt(data.weights[rows]))
