"""Cross-validated estimators whose choice of alpha comes with a certificate."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from stopwise._base import Classifier, LinearModel, all_or_nothing
from stopwise._docstrings import documented_like
from stopwise._numeric import Floats
from stopwise.design.inputs import ColumnChoice, Data, Matrix
from stopwise.losses import LOSSES
from stopwise.tuning.cv.fit import CertifiedCV, Mix
from stopwise.tuning.problem import check_l1_ratio


@documented_like(LinearModel)
class SafeLassoCV(RegressorMixin, CertifiedCV):
    r"""The Lasso at the exact minimum of the cross-validation error over a range of alpha.

    The objective is :math:`\|y - Xw - b\|^2 / (2n) + \alpha \|w\|_1`, and the error is the mean
    over folds of each fold's mean squared error. There is no grid. Where the Lasso
    has several solutions, the one of least norm is used. The certificate is about these folds and
    the range searched, not about future data.

    Parameters
    ----------
    cv : int, splitter or iterable of splits, optional
        The default is five shuffled folds of the rows of positive weight. They keep each of
        ``groups`` together, or without groups each row and its exact copies. There are fewer folds
        if there are fewer groups. Any other value means what it does in scikit-learn, so an integer
        gives unshuffled folds. For a time series, pass ``TimeSeriesSplit()``.
    random_state : int, RandomState or None, default 0
        The seed of the default folds. It has no effect if ``cv`` is given.
    alpha_min_ratio : float or "auto", default "auto"
        The range runs from the least alpha with an empty model on the whole data down to this share
        of it. ``"auto"`` starts at 1e-3, and adds a decade while the best alpha found is at the
        edge and the last decade gained over 1%, down to 1e-6. On a large table, ``"auto"`` proves
        the range only until the error has clearly risen. It probes the rest with rough solves, and
        proves on to any probe that comes near the best. A number is always proved in full.
    standardize : bool, default True
        Whether to scale the columns by their standard deviation within each training fold, or by
        their root mean square without an intercept. No result then depends on units. False gives
        exactly scikit-learn's problem.
    selection : {"min", "1se"}
        The minimum, or the largest alpha whose error is within one standard error of it. With
        repeated or overlapping splits, the standard error is that of one pass over the rows.
    max_solves : int, optional
        The most kinks in any fold; by default 100000.
    n_jobs : int, optional
        The most threads to share the folds among. A small problem is faster on one, and gets one.
    fit_intercept : bool, default True
        Whether to fit an unpenalised intercept.
    unpenalized : column names or indices, optional
        Columns that are always in the model.
    verbose : bool, default False
        Whether to show progress.

    Attributes
    ----------
    alpha_ : float
        The chosen penalty, which is one of the next two.
    alpha_min_, alpha_1se_ : float
        The penalty of least error, and the largest within one standard error of it, whatever
        ``selection`` is. With a single split they are equal.
    path_ : LassoPath or InterpolatedPath
        The whole data's models from the empty one down to ``alpha_min_``. So
        ``path_.coef(alpha_1se_)`` and ``path_.intercept(alpha_1se_)`` give the second model.
    alpha_range_ : tuple of float
        The low and the high end of the range that the certificate covers. The high end is the
        least alpha whose model on the whole data is empty.
    alpha_probed_ : float
        The least alpha that was probed under that range, without proof, or else its low end.
    cv_error_, cv_min_error_ : float
        The error at ``alpha_``, and the least error found. They differ only under ``"1se"``.
    cv_lower_bound_ : float
        No penalty that the certificate covers has a smaller error.
    certified_ : bool
        Whether ``cv_min_error_ <= (1 + rtol_) * cv_lower_bound_``. If not, a warning says why.
    rtol_ : float
        The certificate's tolerance: 1e-6, for rounding, on an exact path. If the path would take
        over 1500 kinks in a fold (4000 in a given range) and the model could grow as large, the
        bounded search of :class:`SafeElasticNetCV` takes over, and this is 0.01.
    at_edge_ : bool
        Whether the least error is at the low end of the range.
    n_solves_ : int
        The number of kinks in the fold that had the most. If the bounded search took over, it is
        the number of alphas that this search solved in each fold.
    cv_paths_ : list of CVPath
        One item, which holds the curve and its lower bounds.
    l1_ratio_ : float
        Always 1, since the Lasso has no ridge term.
    cv_surface_ : None
        Always None, since the Lasso has only one parameter to search.
    coef_ : ndarray of shape (p,)
        The coefficients of the refit on all rows, in the units of X and y.
    intercept_ : float
        Its intercept.

    Examples
    --------
    >>> from stopwise import SafeLassoCV
    >>> from stopwise.datasets import load_diabetes
    >>> data = load_diabetes()
    >>> model = SafeLassoCV().fit(data.X, data.y)
    >>> model.certified_, round(model.cv_error_)
    (True, 2972)
    """

    @all_or_nothing
    def fit(
        self,
        X: Matrix,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Choose alpha and refit. Weights are frequencies, and ``groups`` go to the splitter."""
        return self._fit(self._data(X, y, sample_weight), groups, LOSSES["squared"], [(1.0,)], 1e-2)

    def predict(self, X: Matrix) -> Floats:
        """Return the linear prediction for each row of X."""
        return self._linear(X)


class _MixedCV(CertifiedCV):
    def __init__(
        self,
        *,
        l1_ratio: float | Sequence[float] = 0.5,
        l1_ratio_range: tuple[float, float] | None = None,
        rtol: float = 1e-2,
        cv: Any = None,
        random_state: Any = 0,
        alpha_min_ratio: float | str = "auto",
        standardize: bool = True,
        selection: str = "min",
        max_solves: int | None = None,
        n_jobs: int | None = None,
        fit_intercept: bool = True,
        unpenalized: ColumnChoice = None,
        verbose: bool = False,
    ) -> None:
        self.l1_ratio = l1_ratio
        self.l1_ratio_range = l1_ratio_range
        self.rtol = rtol
        super().__init__(
            cv=cv,
            random_state=random_state,
            alpha_min_ratio=alpha_min_ratio,
            standardize=standardize,
            selection=selection,
            max_solves=max_solves,
            n_jobs=n_jobs,
            fit_intercept=fit_intercept,
            unpenalized=unpenalized,
            verbose=verbose,
        )

    def _search(self, data: Data, groups: ArrayLike | None, loss: str) -> Self:
        return self._fit(data, groups, LOSSES[loss], self._mixes(), self.rtol)

    def _mixes(self) -> list[Mix]:
        if self.l1_ratio_range is None:
            ratios: Any = self.l1_ratio if np.ndim(self.l1_ratio) else [self.l1_ratio]
            if not len(ratios):
                raise ValueError("l1_ratio is an empty list.")
            return [(ratio,) for ratio in dict.fromkeys(map(check_l1_ratio, ratios))]
        ends = self.l1_ratio_range
        if np.shape(ends) != (2,) or check_l1_ratio(ends[0]) > check_l1_ratio(ends[1]):
            raise ValueError(f"l1_ratio_range must be a pair (low, high); got {ends!r}.")
        return [tuple(dict.fromkeys(map(float, ends)))]


@documented_like(SafeLassoCV)
class SafeElasticNetCV(RegressorMixin, _MixedCV):
    r"""The Elastic Net at an alpha whose cross-validation error is proved to be near the minimum.

    The penalty is :math:`\alpha (\ell \|w\|_1 + \frac{1 - \ell}{2} \|w\|^2)`, with :math:`\ell` for
    ``l1_ratio``. Under ``standardize=True`` the ridge term is divided by the standard deviation of
    y, so that no result depends on units. Branch and bound goes on until
    ``cv_min_error_ <= (1 + rtol) * cv_lower_bound_``, with the solver's error included.

    Parameters
    ----------
    l1_ratio : float or list of float, default 0.5
        In (0, 1]. A list gets one joint certificate, over the range that the ``edges`` of each
        of ``cv_paths_`` show. For the squared loss, 1 is solved exactly.
    l1_ratio_range : pair of float, optional
        The least and the largest ratio, in (0, 1]. It replaces ``l1_ratio``, and one certificate
        covers every ratio between. Each ratio has its own range of alpha.
    rtol : float, default 0.01
        How far above the minimum the least error found may be, at least 1e-6.
    max_solves : int, optional
        The most penalties to solve in each fold; by default 1000 for each ratio, or 10000 for a
        range.
    selection : {"min", "1se"}, default "min"
        The minimum, or the largest alpha found whose error is within one standard error of it. An
        alpha at most 2% larger is then outside that limit. With repeated or overlapping splits,
        the standard error is that of one pass over the rows.

    Attributes
    ----------
    l1_ratio_ : float
        The chosen mix.
    cv_surface_ : CVSurface or None
        Under ``l1_ratio_range``, the solved points and the cells with their bounds.
    rtol_ : float
        The value of ``rtol``, or 1e-6 if the whole search was exact.
    n_solves_ : int
        The number of penalties solved in each fold, summed over all the ratios. A ratio that is
        solved exactly adds the number of kinks in the fold that had the most.
    alpha_range_ : tuple of float
        The low and the high end of the range that the certificate covers at ``l1_ratio_``. With
        several ratios, the certificate covers the others too, each over a range of its own. That
        range starts at ``alpha_range_[1] * l1_ratio_ / ratio``, where the ratio's model is empty.
        For a list of ratios, the ``edges`` of each of ``cv_paths_`` show how far down it goes.
    cv_paths_ : list of CVPath
        The curve and its lower bounds, for each ratio of a list. Under ``l1_ratio_range`` there is
        one item, for the chosen ratio.

    Examples
    --------
    >>> from stopwise import SafeElasticNetCV
    >>> from stopwise.datasets import load_gasoline
    >>> data = load_gasoline()
    >>> model = SafeElasticNetCV(l1_ratio=[0.5, 0.9]).fit(data.X, data.y)
    >>> model.cv_min_error_ <= 1.01 * model.cv_lower_bound_
    True
    """

    @all_or_nothing
    def fit(
        self,
        X: Matrix,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Choose alpha and refit. Weights are frequencies, and ``groups`` go to the splitter."""
        return self._search(self._data(X, y, sample_weight), groups, "squared")

    def predict(self, X: Matrix) -> Floats:
        """Return the linear prediction for each row of X."""
        return self._linear(X)


@documented_like(SafeElasticNetCV)
class SafeLogisticCV(Classifier, _MixedCV):
    """Elastic Net logistic regression, with a certificate on the cross-validated log-loss.

    The penalty is ``alpha`` times ``l1_ratio * |w|_1 + (1 - l1_ratio) * |w|^2 / 2``, and every
    error is a mean log-loss. The default folds and those of an integer ``cv`` are stratified. If a
    class has fewer than five rows or groups, the default has one fold for each of them.

    With more than two classes the model is multinomial: each class has its own coefficients, all of
    them penalised, and the probabilities are the softmax of the scores.

    Attributes
    ----------
    classes_ : ndarray of shape (K,)
        The labels, sorted.
    coef_ : ndarray of shape (p,) or (K, p)
        For two classes, the model of the log-odds of the second. For more, a row for each class.
    intercept_ : float or ndarray of shape (K,)
        With more than two classes these sum to zero, as do an unpenalised column's coefficients.

    Examples
    --------
    >>> from stopwise import SafeLogisticCV
    >>> from stopwise.datasets import load_golub
    >>> data = load_golub()
    >>> SafeLogisticCV().fit(data.X, data.y).certified_
    True
    """

    _many_classes = True

    @all_or_nothing
    def fit(
        self,
        X: Matrix,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Choose alpha and refit. Weights are frequencies, and ``groups`` go to the splitter."""
        data = self._labelled_data(X, y, sample_weight)
        return self._search(data, groups, "logistic" if len(self.classes_) == 2 else "multinomial")

    def decision_function(self, X: Matrix) -> Floats:
        """Return the log-odds of ``classes_[1]``, or with more classes each one's score."""
        return self._linear(X)


@documented_like(SafeElasticNetCV)
class SafePoissonCV(RegressorMixin, _MixedCV):
    r"""Elastic Net Poisson regression, with a certificate on the cross-validated deviance.

    The mean of y is :math:`e^u` for :math:`u = Xw + b`, and the loss is the mean of
    :math:`e^u - y u`. The target holds counts, or other numbers that are not negative. To model
    rates, pass counts over exposure as y, and the exposure as ``sample_weight``.

    Every error is a mean Poisson deviance.

    Examples
    --------
    >>> from stopwise import SafePoissonCV
    >>> from stopwise.datasets import load_diabetes
    >>> data = load_diabetes()
    >>> model = SafePoissonCV(l1_ratio=1).fit(data.X, data.y)
    >>> model.certified_, round(model.predict(data.X).mean())
    (True, 152)
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = True
        return tags

    @all_or_nothing
    def fit(
        self,
        X: Matrix,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Choose alpha and refit. Weights are frequencies, and ``groups`` go to the splitter."""
        return self._search(self._data(X, y, sample_weight), groups, "poisson")

    def predict(self, X: Matrix) -> Floats:
        """Return the expected count for each row of X."""
        return np.exp(self._linear(X))
