"""Columns of X as kernels read them, whether X is dense or sparse."""

from collections.abc import Sequence
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from stopwise._compiled import method
from stopwise._numeric import LINE, Floats, Indices, aligned
from stopwise.design import passes
from stopwise.design.view import Design
from stopwise.solvers.proximal.ties import Ties

Columns = Any
"""A NamedTuple with the methods below, such as ``DenseColumns`` or ``SparseColumns``."""

Four = tuple[float, float, float, float]

_SCATTERED = 10.0
"""An entry of a sparse column takes about as long as this many of a dense one."""

_FULL = 30.0
"""A sparse column whose mean is this many times its spread has hardly any zeros."""

_SMALL = 2**16


@method
def dot(columns: Columns, j: int, weights: Floats, vector: Floats) -> float:
    """Return the weighted inner product of column j with a vector."""
    return columns.dot(j, weights, vector)


@method
def add(columns: Columns, j: int, amount: float, vector: Floats) -> None:
    """Add a multiple of column j to a vector."""
    columns.add(j, amount, vector)


@method
def add_weighted(columns: Columns, j: int, amount: float, weights: Floats, vector: Floats) -> None:
    """Add a multiple of column j, times the weights, to a vector."""
    columns.add_weighted(j, amount, weights, vector)


@method
def square(columns: Columns, j: int, weights: Floats) -> float:
    """Return the weighted sum of squares of column j."""
    return columns.square(j, weights)


@method
def dot_four(columns: Columns, j: int, vectors: Floats, start: int) -> Four:
    """Return the inner products of column j with four vectors, from their entry ``start`` on."""
    return columns.dot_four(j, vectors, start)


@method
def entries(columns: Columns, j: int) -> float:
    """Return the time that reading column j takes, in entries of a dense column."""
    return columns.entries(j)


class DenseColumns(NamedTuple):
    """Column j is ``table[slots[j]]``."""

    table: Floats
    slots: Indices

    def dot(self, j: int, weights: Floats, vector: Floats) -> float:
        x, total = self.table[self.slots[j]], 0.0
        for i in range(len(x)):
            total += x[i] * weights[i] * vector[i]
        return total

    def add(self, j: int, amount: float, vector: Floats) -> None:
        x = self.table[self.slots[j]]
        for i in range(len(x)):
            vector[i] += amount * x[i]

    def add_weighted(self, j: int, amount: float, weights: Floats, vector: Floats) -> None:
        x = self.table[self.slots[j]]
        for i in range(len(x)):
            vector[i] += amount * x[i] * weights[i]

    def square(self, j: int, weights: Floats) -> float:
        return dot(self, j, weights, self.table[self.slots[j]])

    def dot_four(self, j: int, vectors: Floats, start: int) -> Four:
        x, a, b, c, d = self.table[self.slots[j]], 0.0, 0.0, 0.0, 0.0
        for i in range(len(x)):
            place = np.uintp(start + i)
            a, b = a + x[i] * vectors[0, place], b + x[i] * vectors[1, place]
            c, d = c + x[i] * vectors[2, place], d + x[i] * vectors[3, place]
        return a, b, c, d

    def entries(self, j: int) -> float:
        return float(self.table.shape[1])


class SparseColumns(NamedTuple):
    """The three arrays of a CSC matrix. Unsigned indices need no check for a minus sign."""

    data: Floats
    rows: np.ndarray
    starts: np.ndarray

    def dot(self, j: int, weights: Floats, vector: Floats) -> float:
        total = 0.0
        for e in range(self.starts[j], self.starts[j + 1]):
            total += self.data[e] * weights[self.rows[e]] * vector[self.rows[e]]
        return total

    def add(self, j: int, amount: float, vector: Floats) -> None:
        for e in range(self.starts[j], self.starts[j + 1]):
            vector[self.rows[e]] += amount * self.data[e]

    def add_weighted(self, j: int, amount: float, weights: Floats, vector: Floats) -> None:
        for e in range(self.starts[j], self.starts[j + 1]):
            vector[self.rows[e]] += amount * self.data[e] * weights[self.rows[e]]

    def square(self, j: int, weights: Floats) -> float:
        total = 0.0
        for e in range(self.starts[j], self.starts[j + 1]):
            total += self.data[e] * self.data[e] * weights[self.rows[e]]
        return total

    def dot_four(self, j: int, vectors: Floats, start: int) -> Four:
        a = b = c = d = 0.0
        for e in range(self.starts[j], self.starts[j + 1]):
            x, i = self.data[e], np.uintp(start) + self.rows[e]
            a, b = a + x * vectors[0, i], b + x * vectors[1, i]
            c, d = c + x * vectors[2, i], d + x * vectors[3, i]
        return a, b, c, d

    def entries(self, j: int) -> float:
        return _SCATTERED * (self.starts[j + 1] - self.starts[j])


class Pool:
    """The columns that any of several training sets of one X has asked for, stored once.

    With an intercept they are shifted by a constant, which changes no fit and keeps a large mean
    from cancelling in products.

    Attributes
    ----------
    columns : Columns
        What kernels read.
    slots : ndarray
        Negative for a column that is not yet loaded. The means of tied columns follow those of X.
    ties : dict
        For each design that has ties, the place of its first mean, and the ties.
    centre : ndarray
        What is subtracted from each column.
    length : int
        The number of rows, rounded up to whole cache lines.
    """

    def __init__(self, designs: list[Design], ties: Sequence[Ties] = ()) -> None:
        self.X = X = designs[0].X
        n, p = X.shape
        self.length = n + -n % LINE
        self.centre, spread = np.zeros(p), np.full(p, np.inf)
        # An outlier moves the mean of the training sets that hold it, and widens their spread.
        for design in designs:
            closer = (design.spread < spread) & (design.spread > 0)
            np.copyto(self.centre, design.centre, where=closer)
            np.copyto(spread, design.spread, where=closer)
        self.ties, width = dict[Design, tuple[int, Ties]](), p
        for design, found in zip(designs, ties, strict=False):
            if len(found.members):
                self.ties[design], width = (width, found), width + found.mixes.shape[1]
        mixes = [found.mixes for _, found in self.ties.values()]
        self._used, self._lock = width - p, Lock()
        self.slots: Indices = np.arange(width)
        self.columns: Columns = (
            self._sparse(mixes, spread) if sparse.issparse(X) else self._dense(mixes)
        )

    def _dense(self, mixes: list[Any]) -> DenseColumns:
        # The system provides the memory only as columns are written to it.
        (n, p), table, used = self.X.shape, aligned(len(self.slots), self.length), 0
        for mix in mixes:
            members = np.unique(mix.indices)
            centred = self.X.T[members] - self.centre[members, None]
            table[used : used + mix.shape[1], :n] = mix[members].T @ centred
            used += mix.shape[1]
        self.slots[:p], self.slots[p:] = -1, np.arange(used)
        return DenseColumns(table, self.slots)

    def _sparse(self, mixes: list[Any], spread: Floats) -> SparseColumns:
        X, full = self.X, np.abs(self.centre) > _FULL * spread
        if full.any():
            ones = sparse.csc_array(np.ones((X.shape[0], 1)))
            X = X - ones @ sparse.csc_array(full * self.centre[None])
        if mixes:
            X = sparse.hstack([X, X @ sparse.hstack(mixes)], format="csc")
        return SparseColumns(X.data.copy(), X.indices.astype(np.uint32), X.indptr.astype(np.uintp))

    def load(self, wanted: Indices) -> None:
        """Read from X those of the columns that are missing."""
        if not len(wanted):
            return
        with self._lock:
            (n, p), used = self.X.shape, self._used
            # A small X, or the rest of one that is mostly wanted, is cheaper to read at once.
            if n * p <= _SMALL or 2 * used > p:
                wanted = np.arange(p)
            marked = np.zeros(p, dtype=bool)
            marked[wanted] = True
            new = np.flatnonzero(marked & (self.slots[:p] < 0))
            self._used += len(new)
            table, ones = self.columns.table[used : self._used], np.ones(max(n, len(new)))
            passes.gather_into(self.X, np.arange(n), new, self.centre[new], ones, ones, table)
            self.slots[new] = np.arange(used, self._used)
