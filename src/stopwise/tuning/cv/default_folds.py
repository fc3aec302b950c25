"""The folds of ``cv=None``: shuffled, stratified for classes, and with related rows together."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold

from stopwise._numeric import Floats, Indices
from stopwise.design.inputs import Data, Matrix, check_groups

N_FOLDS = 5
_SCREENED_COLUMNS = 8


def default_folds(
    data: Data, groups: ArrayLike | None, random_state: Any, *, classifier: bool
) -> Iterator[tuple[Indices, Indices]]:
    """Split the rows of positive weight, so that the others have no effect on the folds."""
    rows = np.flatnonzero(data.weights)
    y = data.y[rows]
    strata = [y == label for label in np.unique(y)] if classifier else [np.ones(len(y), bool)]

    def most_folds(units: Indices) -> int:
        return min(N_FOLDS, *(len(np.bincount(units[part]).nonzero()[0]) for part in strata))

    if groups is not None:
        units = check_groups(groups, len(data.y))[rows]
    elif len(rows) < N_FOLDS:
        raise ValueError(
            f"The default folds need n_splits={N_FOLDS} rows of positive weight, and got "
            f"n_samples={len(rows)}."
        )
    else:
        units = _originals(data.X, rows, y)
        if most_folds(units) < 2:  # a whole class is one pattern, which is then no mere copy
            units = np.arange(len(rows))
    if (n_folds := most_folds(units)) < 2:
        unit = "row" if groups is None else "group"
        raise ValueError(
            f"{'One class of y lies' if classifier else 'The data lie'} in a single {unit} of "
            f"positive weight. Cross-validation needs two {unit}s: one to fit, and one to test."
        )
    options = {"n_splits": n_folds, "shuffle": True, "random_state": random_state}
    if groups is not None:
        splitter = (StratifiedGroupKFold if classifier else GroupKFold)(**options)
        for train, test in splitter.split(rows, y, units):
            yield rows[train], rows[test]
        return
    originals = np.flatnonzero(units == np.arange(len(rows)))
    splitter = (StratifiedKFold if classifier else KFold)(**options)
    for _, test in splitter.split(originals, y[originals]):
        held_out = np.isin(units, originals[test], kind="table")
        yield rows[~held_out], rows[held_out]


def _originals(X: Matrix, rows: Indices, y: Floats) -> Indices:
    """Return, for each of the rows, the position of the first one of which it is a copy.

    A copy in the training rows would give away a validation row. But in a table of few patterns,
    equal rows are separate observations, and holding out all of them would overstate the error.
    So rows with equal X are copies only if they all agree in y, and would fit into one fold.
    """
    own = np.arange(len(rows))
    if np.diff(np.sort(y)).all():
        return own
    first = _first_equal(X, rows)
    disputed = np.bincount(first, y != y[first]) > 0
    common = np.bincount(first) > len(rows) / N_FOLDS
    return np.where((disputed | common)[first], own, first)


@np.errstate(all="ignore")
def _first_equal(X: Matrix, rows: Indices) -> Indices:
    # Equal rows get equal keys, since these sums, unlike those of BLAS, round alike in every row.
    probe = np.random.default_rng(0).random(X.shape[1])
    if sparse.issparse(X):
        keys = (X @ probe)[rows]
    else:
        screened = np.argsort(probe)[-_SCREENED_COLUMNS:]
        keys = sum(X[rows, j] * probe[j] for j in screened)
    _, key_of, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    suspects = np.flatnonzero(sizes[key_of] > 1)
    first, seen = np.arange(len(rows)), dict[int, int]()
    for position, content in zip(suspects, _contents(X, rows[suspects]), strict=True):
        first[position] = seen.setdefault(hash(content), int(position))
    return first


def _contents(X: Matrix, rows: Indices) -> Iterator[bytes]:
    if not sparse.issparse(X):
        return ((X[i] + 0.0).tobytes() for i in rows)  # the sum turns -0.0 into 0.0
    part = sparse.csr_array(X[rows])
    part.eliminate_zeros()
    spans = map(slice, part.indptr[:-1], part.indptr[1:], strict=True)
    return (part.indices[span].tobytes() + part.data[span].tobytes() for span in spans)
