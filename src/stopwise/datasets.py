"""The real data sets of the book, and a loader for your own.

Values come as their sources store them: nothing is centred or scaled on loading.
Only ``load_leukemia("openml")`` uses the network.
``data/README.md`` gives the origin and the licence of each table.
"""

import hashlib
import zipfile
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from stopwise._paths import SOURCES

__all__ = ["Dataset", "load_diabetes", "load_gasoline", "load_golub", "load_leukemia", "load_npz"]

_DATA = SOURCES / "data"
_SHA256 = {
    "golub.npz": "dbe6cf43c8e763ad5fc811f8edd1c6e4bdc49b9c0cc63baa05dfa8f5f72fbace",
    "gasoline.npz": "012e55a219d9d099ab6181a2cb6eba0b1b7149410f77893d309a284bfe8ebf30",
    "diabetes": "839c546b0b4ac02c2e6cbe5e5c92313cefa993446c9733e9b49477cc3f96e104",
}
_FULL_LEUKEMIA_SHAPE = (72, 7129)


@dataclass(frozen=True, eq=False)
class Dataset:
    """A regression table with the label that figures show for it.

    Attributes
    ----------
    X : ndarray of shape (n, p)
        The features, as float64.
    y : ndarray of shape (n,)
        The response, as float64. Two classes are coded 0 and 1.
    feature_names : ndarray of shape (p,)
        The name of each column.
    name : str
        The label, with the size of the table, such as ``"gasoline (60 x 401)"``.
    """

    X: NDArray[np.float64]
    y: NDArray[np.float64]
    feature_names: NDArray[np.str_]
    name: str

    def __repr__(self) -> str:
        return f"<Dataset {self.name}>"

    def standardized(self) -> Dataset:
        """Return a copy whose columns have mean 0 and variance 1, with y as it was.

        A constant column becomes zero. This uses all rows, so it is not for hold-out studies.
        """
        varies = np.ptp(self.X, axis=0) > 0
        centred = self.X - self.X.mean(axis=0)
        X = np.divide(centred, centred.std(axis=0), out=np.zeros_like(centred), where=varies)
        return replace(self, X=X)


def load_diabetes() -> Dataset:
    """Load scikit-learn's copy of the diabetes study, 442 x 10, in its original units.

    Returns
    -------
    Dataset
        Ten baseline measurements, and the progression of the disease a year later.
    """
    from sklearn import datasets

    bunch = datasets.load_diabetes(scaled=False)
    # The study has four decimals. In scikit-learn 1.6 and 1.7, some cells are off in the last bit.
    table = np.column_stack([bunch.data, bunch.target]).round(4)
    _verify("diabetes", table.astype("<f8").tobytes())
    return _checked("diabetes", table[:, :-1], table[:, -1], bunch.feature_names)


def load_gasoline() -> Dataset:
    """Load the gasoline spectra, 60 x 401.

    Returns
    -------
    Dataset
        Near-infrared spectra from 900 to 1700 nm, and the octane numbers.
    """
    return _load_shipped("gasoline.npz")


def load_golub() -> Dataset:
    """Load the training cohort of the Golub leukemia study, 38 x 3051.

    Returns
    -------
    Dataset
        Preprocessed gene expression, and the class: 27 ALL (0), then 11 AML (1).
    """
    return replace(_load_shipped("golub.npz"), name="leukemia (38 x 3051 training cohort)")


def load_leukemia(source: str | PathLike[str] | None = None) -> Dataset:
    """Load one of the two leukemia tables; the result's ``name`` says which.

    Parameters
    ----------
    source : str, path or None
        None or ``""`` gives the training cohort that comes with the package.
        ``"openml"`` downloads the full table through scikit-learn, which caches it.
        Anything else is the path of an .npz file of the full table, as for `load_npz`.

    Returns
    -------
    Dataset
        Gene expression, and the class: ALL (0) or AML (1).

    Raises
    ------
    ValueError
        If the file or the download is not a 72 x 7129 table with those two classes.
    """
    if source is None or source == "":
        return load_golub()
    data = _fetch_leukemia() if source == "openml" else load_npz(source)
    if data.X.shape != _FULL_LEUKEMIA_SHAPE:
        n, p = data.X.shape
        raise ValueError(f"The full leukemia table is 72 x 7129, but {source} holds {n} x {p}.")
    if set(data.y) != {0, 1}:
        raise ValueError(f"y in {source} must code the two classes as 0 (ALL) and 1 (AML).")
    return replace(data, name="leukemia (72 x 7129 full table)")


def load_npz(path: str | PathLike[str]) -> Dataset:
    """Load a file written by ``np.savez(path, X=X, y=y, feature_names=names)``.

    Parameters
    ----------
    path : str or path
        The file. ``feature_names`` may be absent, and other arrays are ignored.
        Pickled objects are never loaded.

    Returns
    -------
    Dataset
        The table, named after the file.

    Raises
    ------
    ValueError
        If an array is missing, has the wrong shape, or is not made of finite numbers.
    """
    path = Path(path).expanduser()
    with path.open("rb") as file:
        if not zipfile.is_zipfile(file):
            raise ValueError(f"{path} is not an .npz file; write it with np.savez.")
    with np.load(path, allow_pickle=False) as archive:
        if missing := [key for key in ("X", "y") if key not in archive]:
            raise ValueError(f"{path} has no {' or '.join(missing)}; it holds {archive.files}.")
        try:
            arrays = [archive.get(key) for key in ("X", "y", "feature_names")]
        except ValueError as error:
            raise ValueError(
                f"Cannot read {path}: {error}. Save X and y as floats and feature_names as str."
            ) from error
    return _checked(path.stem, *arrays)


def _fetch_leukemia() -> Dataset:
    from sklearn import datasets

    bunch = datasets.fetch_openml("leukemia", version=1, as_frame=False, parser="liac-arff")
    if (classes := set(bunch.target)) != {"ALL", "AML"}:
        raise ValueError(f"OpenML's leukemia has the classes {sorted(classes)}, not ALL and AML.")
    return _checked("leukemia", bunch.data, bunch.target == "AML", bunch.feature_names)


def _load_shipped(filename: str) -> Dataset:
    _verify(filename, (_DATA / filename).read_bytes())
    return load_npz(_DATA / filename)


def _verify(key: str, content: bytes) -> None:
    if hashlib.sha256(content).hexdigest() != _SHA256[key]:
        raise OSError(f"{key} does not match its checksum; reinstall the package that holds it.")


def _checked(name: str, X: ArrayLike, y: ArrayLike, feature_names: ArrayLike | None) -> Dataset:
    X, y = _finite(f"X in {name}", X), _finite(f"y in {name}", y)
    if X.ndim != 2 or X.size == 0 or y.shape != X.shape[:1]:
        raise ValueError(
            f"{name} needs a non-empty X of shape (n, p) and y of shape (n,), "
            f"not {X.shape} and {y.shape}."
        )
    n, p = X.shape
    names = np.asarray([f"x{j}" for j in range(p)] if feature_names is None else feature_names)
    if names.shape != (p,):
        raise ValueError(f"{name} has {p} columns, but feature_names has shape {names.shape}.")
    return Dataset(X, y, names.astype(np.str_), f"{name} ({n} x {p})")


def _finite(what: str, values: ArrayLike) -> NDArray[np.float64]:
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{what} must hold real numbers, not {array.dtype}.")
    if not np.isfinite(array).all():
        raise ValueError(f"{what} has missing or infinite values.")
    return array.astype(np.float64)
