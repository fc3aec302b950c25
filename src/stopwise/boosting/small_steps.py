"""Early-stopped boosting with small steps as a scikit-learn estimator, and its path."""

from dataclasses import dataclass, field
from math import ceil, inf
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from stopwise._base import LinearModel, all_or_nothing
from stopwise._docstrings import documented_like
from stopwise._numeric import Floats
from stopwise._progress import progress
from stopwise.boosting.componentwise import Boosting
from stopwise.boosting.path import GreedyPath
from stopwise.design.inputs import ColumnChoice, Matrix, check_count, check_number
from stopwise.design.view import Design, LinearMap

_MOST_STEPS, _MOST_STEPS_A_COLUMN = 2000, 20
"""The default ``max_iter`` at a learning rate of 1: a constant, and a multiple of the rank."""


@dataclass(frozen=True)
class BoostingPath(GreedyPath):
    """The steps that :class:`EarlyStoppedBoosting` computed.

    Attributes
    ----------
    selected : ndarray of shape (n_steps,)
        The column that each step moved. A column usually appears many times.
    residuals : ndarray of shape (n_steps + 1,)
        The mean squared residual after m = 0, 1, ... steps.
    n_passes : int
        How often X was multiplied.

    Examples
    --------
    >>> from stopwise import EarlyStoppedBoosting
    >>> from stopwise.datasets import load_diabetes
    >>> data = load_diabetes()
    >>> path = EarlyStoppedBoosting().fit(data.X, data.y).path_
    >>> path.selected[:4]
    array([2, 8, 2, 8])
    >>> path.coef(4).nonzero()[0]
    array([2, 8])
    """

    _moves: Floats = field(repr=False)
    _fixed: Floats = field(repr=False)
    _map: LinearMap = field(repr=False)

    def _model(self, m: int) -> tuple[Floats, float]:
        columns, places = np.unique(self.selected[:m], return_inverse=True)
        values = np.bincount(places, self._moves[:m]).astype(np.float64)
        return self._map.restore(columns, values, self._fixed)


@documented_like(LinearModel)
class EarlyStoppedBoosting(RegressorMixin, LinearModel):
    r"""Componentwise :math:`L^2`-boosting that stops by itself, without cross-validation.

    Each step moves the coefficient of the column that is most correlated with the residual. The
    run keeps the step with the least estimated error on new rows, and ends soon after it. Use it to
    predict. It keeps useless columns with small coefficients, as the Lasso does, so use
    :class:`EarlyStoppedOMP` to choose few columns. The rule was chosen by experiment and has no
    proved rate. No result depends on the units of y or of any column.

    Parameters
    ----------
    learning_rate : float in (0, 1], default 0.1
        The share of the column's least-squares step that is taken.
    max_iter : int, optional
        The most steps. The default is ``(2000 + 20 * min(n, p)) / learning_rate`` or slightly less.
    fit_intercept : bool, default True
        Whether to fit an intercept.
    unpenalized : column names or indices, optional
        Columns that are always in the model, and are refitted in full at every step.
    verbose : bool, default False
        Whether to show progress.

    Attributes
    ----------
    coef_ : ndarray of shape (p,)
        The coefficients, in the units of X and y.
    intercept_ : float
        The intercept.
    selected_ : ndarray
        The columns kept, each once, in the order in which they entered.
    n_steps_ : int
        The number of steps kept.
    n_iter_ : int
        The number of steps computed.
    stop_reason_ : str
        ``"leave-one-out"`` if the rule was met. Otherwise it is ``"exact fit"``, ``"max_iter"``, or
        ``"full rank"`` if the fit reached that of least squares on all columns.
    path_ : BoostingPath
        All the steps computed.
    criterion_ : ndarray of shape (n_iter_ + 1,)
        What the rule minimised. It ranks the steps, and is too hopeful as an estimate of the error.
    thresholds_ : ndarray of shape (n_iter_ + 1,)
        A step with ``path_.residuals`` under this beats all earlier ones; see
        :class:`StoppingDisplay`.

    Examples
    --------
    >>> from stopwise import EarlyStoppedBoosting
    >>> from stopwise.datasets import load_diabetes
    >>> data = load_diabetes()
    >>> model = EarlyStoppedBoosting().fit(data.X, data.y)
    >>> model.stop_reason_, model.selected_[:3].tolist()
    ('leave-one-out', [2, 8, 3])
    """

    def __init__(
        self,
        learning_rate: float = 0.1,
        *,
        max_iter: int | None = None,
        fit_intercept: bool = True,
        unpenalized: ColumnChoice = None,
        verbose: bool = False,
    ) -> None:
        self.learning_rate = learning_rate
        self.max_iter = max_iter
        self.fit_intercept = fit_intercept
        self.unpenalized = unpenalized
        self.verbose = verbose

    @all_or_nothing
    def fit(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to X of shape (n, p) and y of shape (n,). Weights are frequencies."""
        rate = check_number(self.learning_rate, "learning_rate", 0.0, 1.0, closed="(]")
        max_iter = None if self.max_iter is None else check_count(self.max_iter, "max_iter", 0)
        data = self._data(X, y, sample_weight)
        design = Design(data, fit_intercept=self.fit_intercept, standardize=True)
        if max_iter is None:
            rank = min(design.n, int(np.count_nonzero(design.norms)))
            max_iter = ceil((_MOST_STEPS + _MOST_STEPS_A_COLUMN * rank) / rate)
        boosting = Boosting(design, data, rate)
        with progress(self.verbose, type(self).__name__, "steps") as tick:
            self.stop_reason_ = boosting.run(max_iter, tick)

        columns, moves, residuals, criterion = boosting.history()
        self.path_ = BoostingPath(
            columns, residuals, boosting.n_passes, moves, boosting.fixed, design.map
        )
        self.n_iter_, self.n_steps_, self.criterion_ = boosting.m, boosting.best, criterion
        self.coef_, self.intercept_ = self.path_._model(self.n_steps_)
        _, entries = np.unique(columns[: self.n_steps_], return_index=True)
        self.selected_ = columns[np.sort(entries)]
        share = np.divide(residuals, criterion, out=np.ones(len(criterion)), where=criterion > 0)
        self.thresholds_ = share * np.minimum.accumulate(np.append(inf, criterion[:-1]))
        return self

    def predict(self, X: Matrix) -> Floats:
        """Return the linear prediction for each row of X."""
        return self._linear(X)
