"""The operations that read the raw X, for each way in which it can be stored."""

import numpy as np
from scipy import sparse

from stopwise._compiled import kernel
from stopwise._numeric import Floats, Indices, blas_libraries, read_only
from stopwise.design import stream
from stopwise.design.inputs import Matrix
from stopwise.design.lanes import LANES

_MOST_STREAMED = 32
"""With more vectors than this, BLAS earns back the cost of repacking X."""

_LEAST_THREADED = 4e7
"""From this many multiplications on, BLAS is faster if it has several threads."""

_CHUNK_ENTRIES, _LEAST_CHUNK_ROWS = 2**16, 512
"""Rows are copied in chunks that stay in the cache, yet are long enough for BLAS."""

_BAND = 128
"""So many rows are few enough for the address cache, and enough to write in streams."""


def moments(X: Matrix, weights: Floats) -> tuple[Floats, Floats]:
    """Return the mean and the variance of each column, under weights that sum to one."""
    mean, variance = np.zeros((2, X.shape[1]))
    if sparse.issparse(X):
        data, indices, indptr = map(read_only, (X.data, X.indices, X.indptr))
        n_rows = int(np.count_nonzero(weights))
        _sparse_moments(data, indices, indptr, weights, n_rows, mean, variance)
        return mean, variance
    # Measuring from the heaviest row costs at most a factor n in precision, whatever the means.
    origin = np.array(X[weights.argmax()])
    if X.flags.c_contiguous:
        _sum_by_rows(X, weights, origin, mean, variance)
    else:
        _sum_by_columns(X.T, weights, origin, mean, variance)
    with np.errstate(invalid="ignore", over="ignore"):
        return origin + mean, np.maximum(variance - mean**2, 0.0)


def multiply(vectors: Floats, X: Matrix, rows: Indices | None = None) -> Floats:
    """Return ``vectors @ X[rows]`` in one pass over X. By default, all rows take part."""
    if sparse.issparse(X):
        return _multiply_sparse(_on_all_rows(vectors, X, rows), X)
    if not _streaming_pays(len(vectors), X):
        return _on_all_rows(vectors, X, rows)[:, : len(X)] @ X
    if X.flags.c_contiguous:
        return _multiply_by_rows(vectors, X, np.arange(len(X)) if rows is None else rows)
    return _multiply_by_columns(_on_all_rows(vectors, X, rows), X)


def _streaming_pays(n_vectors: int, X: Floats) -> bool:
    """Say whether the kernels of ``stream``, which use one core, beat BLAS."""
    if X.flags.c_contiguous and X.shape[1] < LANES:
        return False
    return 1 < n_vectors <= _MOST_STREAMED and (
        n_vectors * X.size <= _LEAST_THREADED
        or all(library["num_threads"] == 1 for library in blas_libraries().info())
    )


def _on_all_rows(vectors: Floats, X: Matrix, rows: Indices | None) -> Floats:
    """Return the vectors with zeros for the rows of X that take no part."""
    if rows is None or len(rows) == X.shape[0]:
        return vectors
    spread = np.zeros((len(vectors), X.shape[0]))
    spread[:, rows] = vectors
    return spread


def _multiply_by_rows(vectors: Floats, X: Floats, rows: Indices) -> Floats:
    k = len(vectors)
    whole_tiles = np.zeros((k + -k % stream.VECTORS, X.shape[1]))
    stream.by_rows(vectors, X, rows, whole_tiles)
    return whole_tiles[:k]


def _multiply_by_columns(vectors: Floats, X: Floats) -> Floats:
    out = np.empty((len(vectors), X.shape[1]))
    stream.by_columns(vectors, X.T, out)
    return out


def _multiply_sparse(vectors: Floats, X: Matrix) -> Floats:
    out = np.empty((len(vectors), X.shape[1]))
    data, indices, indptr = map(read_only, (X.data, X.indices, X.indptr))
    stream.by_entries(vectors, data, indices, indptr, out)
    return out


def weighted_gram(X: Floats, rows: Indices, origin: Floats, extra: Floats, root: Floats) -> Floats:
    """Return the Gram matrix of ``X[rows] - origin`` and of more columns, times root weights.

    X is dense. ``extra`` has one of the further columns in each row, and like ``root`` it holds
    only the entries of ``rows``.
    """
    p, size = X.shape[1], X.shape[1] + len(extra)
    gram, step = np.zeros((size, size)), max(_CHUNK_ENTRIES // size, _LEAST_CHUNK_ROWS)
    columns, ones = np.arange(p), np.ones(p)
    for start in range(0, len(rows), step):
        some = slice(start, start + step)
        chunk = np.empty((size, len(rows[some])))
        gather_into(X, rows[some], columns, origin, ones, root[some], chunk)
        chunk[p:] = extra[:, some] * root[some]
        gram += chunk @ chunk.T
    return gram


def gather(X: Matrix, rows: Indices, columns: Indices) -> Matrix:
    """Return ``X[rows, columns].T`` as a new array, or as CSR if X is sparse."""
    if sparse.issparse(X):
        part = X[:, columns].T
        return part if len(rows) == X.shape[0] else part[:, rows]
    return X[rows[None], columns[:, None]]


@kernel
def gather_into(
    X: Floats,
    rows: Indices,
    columns: Indices,
    shifts: Floats,
    by_column: Floats,
    by_row: Floats,
    out: Floats,
) -> None:
    """Write ``(X[rows, columns] - shifts).T``, scaled both ways, to out. X is dense."""
    for start in range(0, len(rows), _BAND):
        band, factors = rows[start : start + _BAND], by_row[start:]
        for t in range(len(columns)):
            j, shift, scale, target = np.uintp(columns[t]), shifts[t], by_column[t], out[t, start:]
            for i in range(len(band)):
                target[i] = (X[np.uintp(band[i]), j] - shift) * (scale * factors[i])


@kernel
def _sum_by_rows(X: Floats, weights: Floats, origin: Floats, first: Floats, second: Floats) -> None:
    last = len(X) - 1
    for i in range(0, len(X), 3):
        i1, i2 = i + 1 if i < last else last, i + 2 if i + 1 < last else last
        a, b, c = weights[i], weights[i1] * (i < last), weights[i2] * (i + 1 < last)
        x0, x1, x2 = X[i], X[i1], X[i2]
        for j in range(len(origin)):
            x, y, z = x0[j] - origin[j], x1[j] - origin[j], x2[j] - origin[j]
            first[j], second[j] = (
                first[j] + a * x + b * y + c * z,
                second[j] + a * x * x + b * y * y + c * z * z,
            )


@kernel
def _sum_by_columns(
    XT: Floats, weights: Floats, origin: Floats, first: Floats, second: Floats
) -> None:
    for j in range(len(XT)):
        total = squares = 0.0
        for i in range(XT.shape[1]):
            x = XT[j, i] - origin[j]
            total += weights[i] * x
            squares += weights[i] * x * x
        first[j], second[j] = total, squares


@kernel
def _sparse_moments(
    data: Floats,
    indices: Indices,
    indptr: Indices,
    weights: Floats,
    n_rows: int,
    mean: Floats,
    variance: Floats,
) -> None:
    for j in range(len(mean)):
        total, stored, count = 0.0, 0.0, 0
        for k in range(indptr[j], indptr[j + 1]):
            weight = weights[indices[k]]
            total += weight * data[k]
            stored += weight
            count += weight > 0
        squares = 0.0 if count == n_rows else (1.0 - stored) * total * total
        for k in range(indptr[j], indptr[j + 1]):
            deviation = data[k] - total
            squares += weights[indices[k]] * (deviation * deviation)
        mean[j], variance[j] = total, squares
