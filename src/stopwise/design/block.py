"""A few columns of the transformed design, ready for repeated products."""

from dataclasses import dataclass

import numpy as np

from stopwise._compiled import kernel
from stopwise._numeric import Floats, Indices, add_multiple
from stopwise.design.inputs import Matrix


@dataclass(frozen=True)
class Block:
    """The k columns ``stored - loadings @ basis``, one in each row.

    Dense columns are stored whole, with an empty basis. Sparse columns stay sparse, and their
    centring lives in the low-rank term.
    """

    stored: Matrix
    loadings: Floats
    basis: Floats

    def __len__(self) -> int:
        return self.stored.shape[0]

    @property
    def is_sparse(self) -> bool:
        """Whether the columns are held as a CSR array."""
        return not isinstance(self.stored, np.ndarray)

    def take(self, which: Indices | slice) -> Block:
        """Return some of the columns."""
        return Block(self.stored[which], self.loadings[which], self.basis)

    def dot(self, vectors: Floats) -> Floats:
        """Return inner products with the columns: (..., n) to (..., k)."""
        products = (self.stored @ vectors.T).T if self.is_sparse else vectors @ self.stored.T
        if len(self.basis):
            products = products - (vectors @ self.basis.T) @ self.loadings.T
        return products

    def combine(self, coefs: Floats) -> Floats:
        """Return linear combinations of the columns: (..., k) to (..., n)."""
        if self.is_sparse and coefs.ndim == 2:
            # With the combinations innermost, each stored entry makes one vector operation.
            fits = np.dot(self.basis.T, -(coefs @ self.loadings).T)
            used, stored = np.flatnonzero(coefs.any(axis=0)), self.stored
            _add_columns(
                stored.data, stored.indices, stored.indptr, used, coefs.T[used].copy(), fits
            )
            return fits.T
        fit = coefs @ self.stored
        if len(self.basis):
            fit = fit - (coefs @ self.loadings) @ self.basis
        return fit

    def dense(self) -> Floats:
        """Return the columns as a (k, n) array."""
        stored = self.stored.toarray() if self.is_sparse else self.stored
        return stored - self.loadings @ self.basis if len(self.basis) else stored

    def gram(self, other: Block) -> Floats:
        """Return inner products with another block of the same training rows."""
        products = self.stored @ other.stored.T
        if self.is_sparse:
            products = products.toarray()
        if len(self.basis):
            products -= np.dot(self.loadings, other.loadings.T)
        return products


@kernel
def _add_columns(
    data: Floats, rows: Indices, starts: Indices, columns: Indices, coefs: Floats, fits: Floats
) -> None:
    """Add some sparse columns, times a row of coefficients each, to the columns of ``fits``."""
    for t in range(len(columns)):
        for k in range(starts[columns[t]], starts[columns[t] + 1]):
            add_multiple(data[k], coefs[t], fits[rows[k]])
