"""The reference solver against scikit-learn's, and its rule for equal columns."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from sklearn.metrics import log_loss, mean_poisson_deviance

from stopwise.studies.reference.cv import reference_cv

TRAIN, TEST = np.arange(60), np.arange(60, 90)


def table(classes=None):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((90, 6))
    if classes:
        return X, (X[:, :classes] + rng.gumbel(size=(90, classes))).argmax(axis=1)
    return X, rng.poisson(np.exp(X[:, 0] - 0.5 * X[:, 1])).astype(float)


def error(X, y, **options):
    return reference_cv(X, y, [(TRAIN, TEST)], [0.03], standardize=False, **options).item()


def test_poisson_ridge_has_scikit_learns_deviance():
    X, y = table()
    other = PoissonRegressor(alpha=0.03, solver="newton-cholesky", tol=1e-12)
    expected = mean_poisson_deviance(y[TEST], other.fit(X[TRAIN], y[TRAIN]).predict(X[TEST]))
    assert error(X, y, loss="poisson", l1_ratio=0.0) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("l1_ratio", [0.5, 1.0])
@pytest.mark.parametrize("classes", [3, 4])
def test_multinomial_has_scikit_learns_log_loss(classes, l1_ratio):
    X, y = table(classes)
    other = LogisticRegression(l1_ratio=l1_ratio, solver="saga", tol=1e-11, max_iter=10**5)
    other.fit(X[TRAIN], y[TRAIN], sample_weight=np.full(60, 1 / (0.03 * 60)))
    expected = log_loss(y[TEST], other.predict_proba(X[TEST]))
    assert error(X, y, loss="multinomial", l1_ratio=l1_ratio) == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("unpenalized", [(), (1,)])
@pytest.mark.parametrize(
    ("loss", "classes"), [("logistic", 2), ("multinomial", 3), ("poisson", None)]
)
def test_equal_columns_share_their_weight_as_under_a_tiny_ridge(loss, classes, unpenalized):
    X, y = table(classes)
    X[TRAIN, 5] = len(unpenalized) * X[TRAIN, 1] - X[TRAIN, 0]
    options = {"loss": loss, "unpenalized": unpenalized}
    assert error(X, y, **options) == pytest.approx(
        error(X, y, l1_ratio=0.9999, **options), rel=1e-3
    )
