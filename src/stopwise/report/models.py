"""Fit the models to some rows, with imputation and encoding learnt from those rows alone."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from stopwise._numeric import Floats
from stopwise.boosting.estimators import EarlyStoppedOMP, EarlyStoppedOMPClassifier
from stopwise.boosting.small_steps import EarlyStoppedBoosting
from stopwise.report.problem import Problem
from stopwise.report.splits import Split
from stopwise.tuning.cv.estimators import (
    SafeElasticNetCV,
    SafeLassoCV,
    SafeLogisticCV,
    SafePoissonCV,
)

_TITLES = {
    "baseline": "Baseline",
    "omp": "Early-stopped OMP",
    "boosting": "Early-stopped boosting",
    "lasso": "Lasso",
    "elastic_net": "Elastic Net",
    "logistic": "Logistic {}",
    "multinomial": "Multinomial {}",
    "poisson": "Poisson {}",
}

# The inverse ridges of the fits to the unpenalised columns: a unit one, and next to none.
_INVERSE_RIDGES = (1.0, 1e6)
# A mistyped predictor can make an expected count overflow. This is as wrong, and can be scored.
_LARGEST_COUNT = 1e50


@dataclass(frozen=True)
class Fit:
    """The models fitted to one set of rows.

    Attributes
    ----------
    pipelines : dict of Pipeline
        By the key that `title` takes. Each takes rows of ``Problem.X``.
    terms : DataFrame
        One row for each coefficient, indexed by column and label (empty for a number). It has the
        ``fill`` for missing numbers, the ``spread``, and whether the term is ``unpenalized``.
    classes : tuple of str, or None
        The labels that the models know as 0, 1 and so on.
    """

    pipelines: dict[str, Pipeline]
    terms: pd.DataFrame
    classes: tuple[str, ...] | None = None

    @property
    def coefficients(self) -> pd.DataFrame:
        """One column for each of `equations`, in the table's own units."""
        coefs = np.vstack([pipeline[-1].coef_ for pipeline in self.pipelines.values()])
        return pd.DataFrame(coefs.T, index=self.terms.index, columns=list(self.equations))

    @property
    def intercepts(self) -> dict[str, float]:
        """The intercept of each of `equations`."""
        values = np.hstack([pipeline[-1].intercept_ for pipeline in self.pipelines.values()])
        return dict(zip(self.equations, values.tolist(), strict=True))

    @property
    def equations(self) -> dict[str, tuple[str, str | None]]:
        """The model and the class of each weighted sum. A multinomial model has one a class."""
        if "multinomial" in self.pipelines:
            return {f"multinomial:{label}": ("multinomial", label) for label in self.classes or ()}
        return {key: (key, None) for key in self.pipelines}

    @property
    def used(self) -> pd.DataFrame:
        """Whether each model has a coefficient for each term."""
        coefs = {key: np.atleast_2d(model.coef_) for key, (_, model) in self.pipelines.items()}
        return pd.DataFrame({key: c.any(axis=0) for key, c in coefs.items()}, self.terms.index)

    @property
    def least_squares(self) -> tuple[pd.Series, float]:
        """OMP's coefficients and intercept before any logistic refit, so in probability."""
        omp = self.pipelines["omp"][-1]
        steps = len(omp.selected_)
        return pd.Series(omp.path_.coef(steps), self.terms.index), float(omp.path_.intercept(steps))

    def predict(self, X: pd.DataFrame) -> dict[str, Floats]:
        """Return each model's prediction, or its probability of the second class or of each."""
        encoded = self.encode(X)
        return {key: _predict(pipeline[-1], encoded) for key, pipeline in self.pipelines.items()}

    def encode(self, X: pd.DataFrame) -> Floats:
        """Return one column of numbers for each of the terms."""
        with warnings.catch_warnings():
            # A label that training never saw is rightly encoded as none of the known ones.
            warnings.filterwarnings("ignore", "Found unknown categories")
            return next(iter(self.pipelines.values()))[0].transform(X)


def title(key: str, problem: Problem) -> str:
    """Return a model's name for people."""
    return _TITLES[key].format("Lasso" if problem.options.penalty == "lasso" else "Elastic Net")


def fit_models(problem: Problem, split: Split) -> Fit:
    """Fit the models that suit the target to the training rows of a split."""
    X, y = problem.X.iloc[split.train], problem.y[split.train]
    is_number = np.array([dtype.kind == "f" for dtype in X.dtypes])
    one_hot = OneHotEncoder(drop="if_binary", handle_unknown="ignore", sparse_output=False)
    encoder = ColumnTransformer(
        [
            ("numbers", SimpleImputer(strategy="median", keep_empty_features=True), is_number),
            ("labels", one_hot, ~is_number),
        ]
    )
    encoded = encoder.fit_transform(X)
    terms = _terms(encoder, X.columns[is_number], X.columns[~is_number])
    terms["spread"] = encoded.std(axis=0)
    terms["unpenalized"] = terms.index.get_level_values("column").isin(problem.unpenalized)

    models = _models(problem, np.flatnonzero(terms["unpenalized"]).tolist(), split)
    with warnings.catch_warnings():
        # The report says so itself when a fit has no certificate.
        warnings.filterwarnings("ignore", ".*not certified", ConvergenceWarning)
        pipelines = {
            key: Pipeline([("encoder", encoder), ("model", model.fit(encoded, y))])
            for key, model in models.items()
        }
    return Fit(pipelines, terms, problem.classes)


def _models(problem: Problem, fixed: list[int], split: Split) -> dict[str, Any]:
    options = problem.options
    tuned: dict[str, Any] = {
        "unpenalized": fixed,
        "cv": split.inner,
        "selection": options.selection,
    }
    mixed: dict[str, Any] = tuned | ({"l1_ratio": 1.0} if options.penalty == "lasso" else {})
    if problem.task == "counts":
        return {"poisson": SafePoissonCV(**mixed)}
    if problem.many_classes:
        return {"multinomial": SafeLogisticCV(**mixed)}
    if problem.classes:
        return {
            "omp": EarlyStoppedOMPClassifier(unpenalized=fixed),
            "logistic": SafeLogisticCV(**mixed),
        }
    models: dict[str, Any] = {
        "omp": EarlyStoppedOMP(unpenalized=fixed),
        "lasso": SafeLassoCV(**tuned),
    }
    if options.penalty != "lasso":
        models["elastic_net"] = SafeElasticNetCV(**tuned)
        # Boosting keeps many small coefficients, and has no sparser choice to offer.
        if options.selection == "min":
            models["boosting"] = EarlyStoppedBoosting(unpenalized=fixed)
    return models


def predict_from_unpenalized(problem: Problem, split: Split, fit: Fit) -> dict[str, Floats]:
    """Predict the test rows from the unpenalised columns alone.

    Classes and counts get a shrunk fit and a plain one. A plain fit to few rows can be wild and a
    shrunk one too timid, so beating only one of them could pass for a gain from the other columns.
    """
    X = fit.encode(problem.X)[:, fit.terms["unpenalized"].to_numpy()]
    X = StandardScaler().fit(X[split.train]).transform(X)
    train = X[split.train], problem.y[split.train]
    if problem.classes:
        # Weights set the ridge, whose own parameter has two names in scikit-learn's versions.
        weights = [np.full(len(split.train), C) for C in _INVERSE_RIDGES]
        models = [LogisticRegression(max_iter=1000).fit(*train, each) for each in weights]
    elif problem.task == "counts":
        ridges = [1 / (C * len(split.train)) for C in _INVERSE_RIDGES]
        models = [PoissonRegressor(alpha=ridge, max_iter=1000).fit(*train) for ridge in ridges]
    else:
        models = [LinearRegression().fit(*train)]
    return {f"reference {k}": _predict(model, X[split.test]) for k, model in enumerate(models)}


def _terms(encoder: ColumnTransformer, numbers: pd.Index, labels: pd.Index) -> pd.DataFrame:
    steps = encoder.named_transformers_
    rows = [(name, "", steps["numbers"].statistics_[j]) for j, name in enumerate(numbers)]
    for j, name in enumerate(labels):
        dropped = steps["labels"].drop_idx_[j]
        levels = enumerate(steps["labels"].categories_[j])
        rows += [(name, level, np.nan) for k, level in levels if k != dropped]
    return pd.DataFrame(rows, columns=["column", "label", "fill"]).set_index(["column", "label"])


def _predict(model: Any, X: Floats) -> Floats:
    last = model[-1] if isinstance(model, Pipeline) else model
    if isinstance(last, SafePoissonCV | PoissonRegressor):
        with np.errstate(over="ignore"):
            return np.minimum(model.predict(X), _LARGEST_COUNT)
    if not hasattr(model, "classes_"):
        return model.predict(X)
    probabilities = model.predict_proba(X)
    return probabilities[:, 1] if len(model.classes_) == 2 else probabilities
