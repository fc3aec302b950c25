"""Several training sets of one X side by side, so that one pass over X serves them all."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from stopwise._compiled import kernel
from stopwise._numeric import Floats, Indices, aligned
from stopwise.design import passes
from stopwise.design.view import Design, View
from stopwise.solvers.proximal.classes import ClassColumns
from stopwise.solvers.proximal.columns import Columns, Pool, add

# What a pass over X costs each set, in rough nanoseconds.
_DENSE_ENTRY, _SPARSE_ENTRY, _COORDINATE, _OVERHEAD = 0.1, 0.5, 3.0, 1e4


class Stacked(NamedTuple):
    """Row f of each array describes training set f, on all the rows of X.

    Attributes
    ----------
    basis : ndarray of shape (K, q, length)
        The unpenalised directions, orthonormal under the set's weights, or zero.
    places, scales, norms : ndarray of shape (K, p)
        Each coordinate's column in the pool, what that is multiplied by, and the result's norm.
    """

    basis: Floats
    places: Indices
    scales: Floats
    norms: Floats


class Stack:
    """Designs of one X. Unlike a design's, its vectors are not multiplied by root weights.

    A model with C > 1 outputs has C times the columns of X as its coordinates, class by class.
    Its vectors have C + 1 blocks of rows, as ``ClassColumns`` explains.

    Attributes
    ----------
    columns : Columns
        What kernels read.
    p, n_places : int
        The numbers of coordinates, and of the columns that they can refer to.
    pass_time : float
        About the nanoseconds that checking all columns takes for each set.
    """

    def __init__(self, designs: list[Design], pool: Pool | None = None, outputs: int = 1) -> None:
        self.designs, self.outputs = designs, outputs
        self.pool = pool = pool or Pool(designs)
        (n, p), width = pool.X.shape, len(pool.slots)
        self.p, self.n_places = outputs * p, outputs * width
        basis = aligned(len(designs), max(len(design.basis) for design in designs), pool.length)
        for rows, design in zip(basis, designs, strict=True):
            rows[: len(design.basis), :n] = design.basis_on_all_rows()
        places = np.tile(np.arange(p), (len(designs), 1))
        scales = np.array([design.map.inverse_scale for design in designs])
        norms = np.array([design.norms for design in designs])
        self._tie(places, scales)
        entry = _SPARSE_ENTRY if sparse.issparse(pool.X) else _DENSE_ENTRY
        self.pass_time = entry * pool.X.size * outputs + _COORDINATE * self.p + _OVERHEAD
        self.columns, self.sets = pool.columns, Stacked(basis, places, scales, norms)
        if outputs > 1:
            self.columns = ClassColumns(pool.columns, width, *aligned(2, outputs, pool.length))
            places = np.hstack([places + c * width for c in range(outputs)])
            self.sets = Stacked(
                self._by_class(basis), places, np.tile(scales, outputs), np.tile(norms, outputs)
            )

    def weights(self, views: list[Design] | list[View]) -> Floats:
        """Return the weights of one view for each training set. Each sums to one."""
        weights = aligned(len(views), self.pool.length)
        for row, view in zip(weights, views, strict=True):
            row[view.rows] = view.root**2
        return weights

    def coordinates(self, f: int, weights: Floats, predictor: Floats) -> Floats:
        """Return the coordinates of a predictor in the basis of set f, which has these weights."""
        if self.outputs > 1:
            blocks = predictor.reshape(self.outputs + 1, -1)
            return self.sets.basis[f] @ ((blocks - blocks[-2]) * weights).ravel()
        return self.sets.basis[f] @ (weights * predictor)

    def combine(self, coefs: Floats) -> Floats:
        """Return the predictors of coefficients of shape (K, p), up to unpenalised directions."""
        used = self.sets.places[coefs != 0] % len(self.pool.slots)
        self.pool.load(used[self.pool.slots[used] < 0])
        predictors = np.zeros((len(coefs), self.sets.basis.shape[2]))
        _combine(self.columns, self.sets.places, coefs * self.sets.scales, predictors)
        return predictors

    def predict(self, coefs: Floats) -> Floats:
        """Do the same in one pass over a dense X without ties, and load no column."""
        pool, count = self.pool, len(coefs)
        raw = (coefs * self.sets.scales).reshape(count * self.outputs, -1)
        fits = passes.multiply(raw, pool.X.T)
        fits -= (raw @ pool.centre)[:, None]
        predictors = np.zeros((count, self.sets.basis.shape[2]))
        blocks = predictors.reshape(count, -1, pool.length)
        blocks[:, : self.outputs, : len(pool.X)] = fits.reshape(count, self.outputs, -1)
        return predictors

    def products(self, vectors: Floats) -> Floats:
        """Return the vectors' products with the pool's columns, which ``scales`` must multiply.

        A vector that is orthogonal to its set's basis needs no centring.
        """
        count, length = len(vectors), self.pool.length
        if self.outputs > 1:
            vectors = np.ascontiguousarray(vectors[:, :-length]).reshape(-1, length)
        products = passes.multiply(vectors, self.pool.X)
        if self._tied is not None:
            by_class, (sets, members) = products.reshape(count, self.outputs, -1), self._tied
            by_class[sets, :, members] = (self._means @ by_class[sets, :, members])[self._groups]
        return products.reshape(count, -1)

    def _tie(self, places: Indices, scales: Floats) -> None:
        """Point each tied column to its group's mean, and note how products make the mean's."""
        found = [(f, *self.pool.ties[d]) for f, d in enumerate(self.designs) if d in self.pool.ties]
        self._tied: tuple[Indices, Indices] | None = None
        if not found:
            return
        for f, first, ties in found:
            places[f, ties.members], scales[f, ties.members] = first + ties.groups, ties.signs
        self._tied = (
            np.concatenate([np.full(len(ties.members), f) for f, _, ties in found]),
            np.concatenate([ties.members for *_, ties in found]),
        )
        self._groups = np.unique(places[self._tied], return_inverse=True)[1]
        self._means = sparse.block_diag([ties.mixes[ties.members].T for *_, ties in found], "csr")

    def _by_class(self, basis: Floats) -> Floats:
        """Give the directions to each class but the last, as a shift of all changes nothing."""
        count, q, length = basis.shape
        spread = aligned(count, self.outputs - 1, q, self.outputs + 1, length)
        for c in range(self.outputs - 1):
            spread[:, c, :, c] = basis
        return spread.reshape(count, (self.outputs - 1) * q, (self.outputs + 1) * length)


@kernel
def _combine(columns: Columns, places: Indices, coefs: Floats, predictors: Floats) -> None:
    for f in range(len(coefs)):
        for j in range(coefs.shape[1]):
            if coefs[f, j] != 0:
                add(columns, places[f, j], coefs[f, j], predictors[f])
