"""The path of orthogonal matching pursuit, and what it shares with that of boosting."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from stopwise._numeric import Floats, Indices
from stopwise._progress import progress
from stopwise.boosting.pursuit import Pursuit
from stopwise.design.factor import check_size
from stopwise.design.inputs import ColumnChoice, Matrix, check_count, check_data
from stopwise.design.view import Design, LinearMap


@dataclass(frozen=True)
class GreedyPath(ABC):
    """The models of a method that picks one column at each step."""

    selected: Indices
    residuals: Floats
    n_passes: int

    def coef(self, m: int) -> Floats:
        """Return the coefficients after m steps, of shape (p,), in the units of X and y."""
        return self._model(self._step(m))[0]

    def intercept(self, m: int) -> float:
        """Return the intercept after m steps."""
        return self._model(self._step(m))[1]

    def _step(self, m: int) -> int:
        if check_count(m, "m", 0) > len(self.selected):
            raise ValueError(f"The path has {len(self.selected)} steps; got m = {m}.")
        return m

    @abstractmethod
    def _model(self, m: int) -> tuple[Floats, float]:
        """Return the coefficients and the intercept after m steps."""


@dataclass(frozen=True)
class OMPPath(GreedyPath):
    """The first steps of OMP.

    Attributes
    ----------
    selected : ndarray of shape (n_steps,)
        The columns, in the order in which they were chosen.
    residuals : ndarray of shape (n_steps + 1,)
        The mean squared residual after m = 0, 1, ... steps.
    n_passes : int
        How often X was multiplied.

    Examples
    --------
    >>> from stopwise import omp_path
    >>> from stopwise.datasets import load_diabetes
    >>> data = load_diabetes()
    >>> path = omp_path(data.X, data.y, max_iter=3)
    >>> path.residuals.round().tolist()
    [5930.0, 3890.0, 3205.0, 3083.0]
    >>> path.coef(2).nonzero()[0]
    array([2, 8])
    """

    _triangle: Floats = field(repr=False)
    _gains: Floats = field(repr=False)
    _fixed: Floats = field(repr=False)
    _map: LinearMap = field(repr=False)

    def _model(self, m: int) -> tuple[Floats, float]:
        values = self._gains[:m] @ self._triangle[:m, :m]
        return self._map.restore(self.selected[:m], values, self._fixed)


def path_so_far(pursuit: Pursuit) -> OMPPath:
    """Freeze the steps taken. The result holds no reference to X."""
    selected = np.array(pursuit.selected, dtype=np.intp)
    return OMPPath(
        selected,
        np.array(pursuit.residuals),
        pursuit.n_passes,
        *pursuit.triangle(),
        pursuit.fixed,
        pursuit.design.map,
    )


def omp_path(
    X: Matrix,
    y: ArrayLike,
    *,
    max_iter: int | None = None,
    fit_intercept: bool = True,
    sample_weight: ArrayLike | None = None,
    unpenalized: ColumnChoice = None,
    verbose: bool = False,
) -> OMPPath:
    r"""Run orthogonal matching pursuit (:math:`L^2`-boosting).

    Each step adds the column that maximises :math:`|\langle r, X_j \rangle_n| / \|X_j\|_n` for the
    current residual r, and refits all chosen columns by least squares. Ties go to the first column.

    Parameters
    ----------
    X : array, data frame or sparse matrix of shape (n, p)
        The design. Its columns may be in any units.
    y : array of shape (n,)
        The response.
    max_iter : int, optional
        The most steps. The path also ends when the fit is exact or no column can improve it.
    fit_intercept : bool, default True
        Whether to centre X and y, implicitly.
    sample_weight : array of shape (n,), optional
        How often each row counts.
    unpenalized : column names or indices, optional
        Columns that are in the model from step 0.
    verbose : bool, default False
        Whether to show progress.

    Returns
    -------
    OMPPath

    Examples
    --------
    >>> from stopwise import omp_path
    >>> from stopwise.datasets import load_diabetes
    >>> data = load_diabetes()
    >>> omp_path(data.X, data.y, max_iter=3).selected
    array([2, 8, 3])
    """
    if max_iter is not None:
        max_iter = check_count(max_iter, "max_iter", 0)
    data = check_data(X, y, sample_weight, unpenalized)
    design = Design(data, fit_intercept=fit_intercept, standardize=True)
    with progress(verbose, "omp_path", "steps") as tick:
        pursuit = Pursuit(design, data.y, max_iter, tick)
        check_size(pursuit.limit, "Set max_iter, or use EarlyStoppedOMP.")
        for _ in pursuit:
            pass
    return path_so_far(pursuit)
