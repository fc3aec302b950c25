"""The classifier's logistic refit, against scikit-learn's logistic regression."""

import numpy as np
import pytest
from problems import labels, make
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import RepeatedStratifiedKFold

from stopwise import EarlyStoppedOMPClassifier

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("kind", ["scaled", "counts"])
def test_refit_is_ridged_logistic_regression(kind, fit_intercept, layout):
    X, y = make(kind, 400, 20, 0)
    y, weights = labels(y), np.arange(400) % 3
    options = {"fit_intercept": fit_intercept, "unpenalized": [9]}
    model = EarlyStoppedOMPClassifier(**options).fit(layout(X), y, weights)
    linear = EarlyStoppedOMPClassifier(link="identity", **options).fit(X, y, weights)
    assert list(model.selected_) == list(linear.selected_) != []
    Z = X[:, [*model.selected_, 9]]
    Z = Z - fit_intercept * np.average(Z, axis=0, weights=weights)
    Z /= np.sqrt(np.average(Z**2, axis=0, weights=weights))
    Z[:, -1] *= 100  # which leaves it 1e-4 of the ridge
    reference = LogisticRegression(fit_intercept=fit_intercept, solver="newton-cg", tol=1e-9)
    expected = reference.fit(Z, y, weights).decision_function(Z)
    np.testing.assert_allclose(model.decision_function(layout(X)), expected, atol=1e-5)


@pytest.mark.parametrize("name", ["golub", "colon", "leukemia"])
def test_gene_probabilities_beat_the_base_rate(load_real, name):
    X, y = load_real(name)
    losses = []
    for train, test in RepeatedStratifiedKFold(n_repeats=5, random_state=0).split(X, y):
        probability = EarlyStoppedOMPClassifier().fit(X[train], y[train]).predict_proba(X[test])
        assert probability.min() > 0
        losses.append(log_loss(y[test], probability))
    assert np.mean(losses) < 0.85 * log_loss(y, np.full(len(y), np.mean(y == y.max())))


def test_a_rare_class_is_found():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((3000, 30))
    y = rng.random(3000) < expit(3 * X[:, 0] - 6.5)
    model = EarlyStoppedOMPClassifier().fit(X, y)
    plain = LogisticRegression().fit(X[:, :1], y, np.full(len(y), 1e9)).predict_proba(X[:, :1])
    assert np.abs(model.predict_proba(X) - plain).mean() < 0.005
    assert model.predict(X)[y].mean() > 0.25


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("fit_intercept", "expected"), [(True, 0.4), (False, 0.5)])
def test_an_empty_model(base, layout, fit_intercept, expected):
    model = EarlyStoppedOMPClassifier(max_iter=0, fit_intercept=fit_intercept)
    model.fit(layout(base[0]), labels(base[1]))
    np.testing.assert_allclose(model.predict_proba(base[0])[:, 1], expected)


def test_an_unpenalised_column_that_separates(base):
    X = base[0][:, :10]
    assert EarlyStoppedOMPClassifier(unpenalized=0).fit(X, X[:, 0] > 0).score(X, X[:, 0] > 0) == 1


def test_the_link_is_checked_and_takes_effect_at_the_fit(base):
    X, y = base[0], base[1] > 0
    model = EarlyStoppedOMPClassifier().fit(X, y)
    before = model.predict_proba(X)
    np.testing.assert_array_equal(model.set_params(link="identity").predict_proba(X), before)
    assert not hasattr(model.fit(X, y), "decision_function")
    with pytest.raises(ValueError, match="link must be one of"):
        model.set_params(link="probit").fit(X, y)
