"""What all estimators share: input checks and the linear prediction."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ClassVar, cast

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from stopwise._numeric import Floats
from stopwise.design.inputs import (
    ColumnChoice,
    Data,
    Matrix,
    check_data,
    check_labels,
    check_matrix,
    column_names,
    refuse_non_finite,
)

# Parameters that older pickles lack, each with the value that gives the behaviour they had.
_ADDED_PARAMETERS = {"random_state": 0, "link": "identity", "l1_ratio_range": None}


def _certificate_of_0_1_0(state: dict[str, Any]) -> dict[str, Any]:
    """Return those of today's attributes that follow from a cross-validated fit of 0.1.0."""
    exact = all(path.l1_ratio == 1 for path in state["cv_paths_"]) and "classes_" not in state
    return {
        "rtol_": 1e-6 if exact else state["rtol"],
        "cv_surface_": None,
        "alpha_probed_": state["alpha_range_"][0],
        f"alpha_{state['selection']}_": state["alpha_"],
    }


def all_or_nothing[Fit: Callable[..., Any]](fit: Fit) -> Fit:
    """Make a failed or interrupted fit leave the estimator as it was."""

    @wraps(fit)
    def guarded(self: Any, *args: Any, **kwargs: Any) -> Any:
        before = dict(vars(self))
        try:
            return fit(self, *args, **kwargs)
        except BaseException:
            self.__dict__ = before
            raise

    return cast(Fit, guarded)


class LinearModel(BaseEstimator):
    """A fitted model is ``X @ coef_ + intercept_``.

    Attributes
    ----------
    n_features_in_ : int
        The number of columns of X.
    feature_names_in_ : ndarray of shape (p,)
        Their names. It is set only if X was a table whose column names are all strings.
    """

    unpenalized: ColumnChoice
    coef_: Floats
    intercept_: Any

    # SelectFromModel reads this as "the model has exact zeros". Without it, it would cut at the
    # mean coefficient, which drops columns in large units and keeps all those of an empty model.
    penalty = "l1"

    def get_support(self, indices: bool = False) -> np.ndarray:
        """Return a mask of the columns whose coefficient is not zero, or else their indices."""
        check_is_fitted(self, "coef_")
        mask = np.count_nonzero(np.atleast_2d(self.coef_), axis=0) > 0
        return np.flatnonzero(mask) if indices else mask

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Open a pickle of this or any earlier release."""
        names = _ADDED_PARAMETERS.keys() & self._get_param_names()
        state = {name: _ADDED_PARAMETERS[name] for name in names} | state
        if "link" in state and "coef_" in state:
            state.setdefault("link_", state["link"])
        if "cv_paths_" in state and "rtol_" not in state:
            state |= _certificate_of_0_1_0(state)
        super().__setstate__(state)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _data(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None) -> Data:
        data = check_data(X, y, sample_weight, self.unpenalized)
        validate_data(self, X if data.names else data.X, skip_check_array=True)
        return data

    def _linear(self, X: Matrix) -> Floats:
        check_is_fitted(self, "coef_")
        names = column_names(X)
        matrix = check_matrix(X)
        validate_data(self, X if names else matrix, skip_check_array=True, reset=False)
        with np.errstate(invalid="ignore", over="ignore"):
            refuse_non_finite(matrix, np.ones(matrix.shape[0]) @ matrix, names)
        return matrix @ self.coef_.T + self.intercept_


class Classifier(ClassifierMixin, LinearModel):
    """A linear model of the probabilities of classes."""

    _many_classes: ClassVar[bool] = False

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = self._many_classes
        return tags

    def predict_log_proba(self, X: Matrix) -> Floats:
        """Return the logarithm of ``predict_proba``, which stays finite where that rounds to 0."""
        return log_softmax(self._scores(X), axis=1)

    def predict_proba(self, X: Matrix) -> Floats:
        """Return the probability of each of ``classes_``, with one row for each row of X."""
        return softmax(self._scores(X), axis=1)

    def predict(self, X: Matrix) -> np.ndarray:
        """Return the likeliest label for each row of X."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def _scores(self, X: Matrix) -> Floats:
        linear = self._linear(X)
        return linear if linear.ndim == 2 else np.column_stack([np.zeros_like(linear), linear])

    def _labelled_data(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None) -> Data:
        self.classes_, indicator = check_labels(y, many=self._many_classes)
        return self._data(X, indicator, sample_weight)
