"""Ordinary inputs that break other libraries, each with its right result."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone, is_classifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GroupKFold, KFold, PredefinedSplit

import stopwise
from stopwise import (
    EarlyStoppedBoosting,
    EarlyStoppedOMP,
    EarlyStoppedOMPClassifier,
    SafeElasticNetCV,
    SafeLassoCV,
    SafeLogisticCV,
    SafePoissonCV,
    ScaledLasso,
)

pytestmark = pytest.mark.filterwarnings("error")

RULES = ["false-discovery", "discrepancy", "two-step", "hdaic", "residual-ratio"]
REGRESSORS = [
    EarlyStoppedBoosting(),
    *(EarlyStoppedOMP(rule=rule) for rule in RULES),
    ScaledLasso(),
    SafeLassoCV(),
    SafeElasticNetCV(),
]
CLASSIFIERS = [EarlyStoppedOMPClassifier(), SafeLogisticCV()]


class ThreeClasses(SafeLogisticCV):
    """The same estimator, to which ``fit`` below gives three classes."""


RANGE = {"l1_ratio_range": (0.5, 1), "rtol": 0.1}
REGRESSORS += [SafeElasticNetCV(**RANGE)]
OTHER_MODELS = [SafePoissonCV(), SafePoissonCV(**RANGE), ThreeClasses(l1_ratio=1)]


def each(estimators):
    return pytest.mark.parametrize("estimator", estimators, ids=repr)


every = each(REGRESSORS + CLASSIFIERS + OTHER_MODELS)


def fit(estimator, X, y, **options):
    if isinstance(estimator, SafePoissonCV):
        y = np.floor(2 * np.exp(y / 5))
    elif isinstance(estimator, ThreeClasses):
        y = np.digitize(y, [-1, 1])
    elif is_classifier(estimator):
        y = y > 0
    return clone(estimator).fit(X, y, **options)


def output(model, X):
    return model.predict_proba(X)[:, 1] if is_classifier(model) else model.predict(X)


def assert_same(a, b):
    np.testing.assert_allclose(a, b, atol=1e-5)


def risk(model, beta):
    return np.sum((model.coef_ - beta) ** 2) + model.intercept_**2


@every
def test_units_and_origins_do_not_matter(base, estimator):
    X, y, _ = base
    expected = output(fit(estimator, X, y), X)
    own_units = 10 ** np.random.default_rng(1).uniform(-2, 2, 300)
    for other in (X * own_units, X * 1e-3, X * 1e3, X + 10, X * 1e-9 + 1e-4):
        assert_same(output(fit(estimator, other, y), other), expected)
    if estimator in REGRESSORS:
        for factor, shift in [(1e-3, 0), (1e3, 0), (1, 100), (1e-12, 0)]:
            assert_same(
                (fit(estimator, X, factor * y + shift).predict(X) - shift) / factor, expected
            )


@each([EarlyStoppedBoosting(), EarlyStoppedOMP(), ScaledLasso(), SafeLassoCV(), SafeElasticNetCV()])
def test_copies_of_the_true_columns(base, estimator):
    X, y, beta = base
    plain, model = fit(estimator, X, y), fit(estimator, np.hstack([X, X[:, :5]]), y)
    if isinstance(model, EarlyStoppedOMP):
        assert not model.coef_[300:].any()
    model.coef_ = model.coef_[:300] + np.r_[model.coef_[300:], np.zeros(295)]
    assert risk(model, beta) <= 1.05 * risk(plain, beta)


@every
@pytest.mark.parametrize("layout", [np.asarray, sparse.csc_array])
def test_constant_columns_get_zero(base, estimator, layout):
    X, y = base[0][:, :30], base[1]
    rounding = (X[:, 0] + 0.3) - X[:, 0]
    wider = np.column_stack([X, np.zeros(100), np.full(100, 0.1), rounding])
    model = fit(estimator, layout(wider), y)
    assert not model.coef_[..., 30:].any()
    assert_same(model.coef_[..., :30], fit(estimator, X, y).coef_)


@each([SafeLassoCV(cv=5), SafeElasticNetCV(cv=5), SafeLogisticCV(), *OTHER_MODELS])
def test_column_constant_within_a_fold(base, estimator):
    estimator = clone(estimator).set_params(cv=KFold())
    assert fit(estimator, np.column_stack([base[0], np.arange(100) < 3]), base[1]).certified_


@each(REGRESSORS)
@pytest.mark.parametrize("value", [0, 0.1])
def test_constant_response_gives_the_intercept(base, estimator, value):
    model = fit(estimator, base[0], np.full(100, value))
    assert not model.coef_.any()
    assert model.intercept_ == pytest.approx(value)


@each([SafeLassoCV(cv=5), SafeElasticNetCV(cv=5)])
def test_response_constant_within_a_fold(base, estimator):
    assert fit(estimator, base[0], np.where(np.arange(100) < 20, base[1], 1.0)).certified_


@pytest.mark.parametrize("rule", RULES[:4])
def test_noiseless_response(base, rule):
    X, _, beta = base
    model = EarlyStoppedOMP(rule=rule).fit(X, X @ beta)
    assert (sorted(model.selected_), model.stop_reason_) == ([0, 1, 2, 3, 4], "exact fit")


@each([EarlyStoppedBoosting(), ScaledLasso(), SafeLassoCV(), SafeElasticNetCV()])
def test_noiseless_response_under_a_penalty(base, estimator):
    X, _, beta = base
    assert risk(fit(estimator, X, X @ beta), beta) < 1e-9


def test_fifteen_true_columns_of_twenty(base):
    X, y, beta = base
    model = EarlyStoppedOMP().fit(X[:, :20], 2 * X[:, :15].sum(axis=1) + y - X @ beta)
    assert set(model.selected_) >= set(range(15))


@every
def test_one_column_and_two_rows(base, estimator):
    X, y, _ = base
    assert fit(estimator, X[:, :1], y).coef_.flat[-1] > 0
    if "cv" in estimator.get_params():
        with pytest.raises(ValueError, match="n_splits"):
            fit(estimator, X[:2], np.array([-1.0, 1.0]))
    else:
        assert np.isfinite(output(fit(estimator, X[:2], np.array([-1.0, 1.0])), X)).all()


def test_max_iter_above_the_rank(base):
    assert len(stopwise.omp_path(*base[:2], max_iter=10**9).selected) <= 99


@each([SafeLassoCV(), SafeElasticNetCV()])
def test_default_range_widens_and_a_given_one_is_kept(base, estimator):
    X, y, beta = base
    y = X @ beta + 0.001 * (y - X @ beta)
    widened = fit(estimator, X, y)
    fixed = fit(clone(estimator).set_params(alpha_min_ratio=1e-3), X, y)
    assert (fixed.at_edge_, widened.at_edge_, widened.certified_) == (True, False, True)
    assert fixed.alpha_range_[0] == pytest.approx(1e-3 * fixed.alpha_range_[1])
    assert widened.cv_error_ < fixed.cv_error_ / 20


def test_extreme_l1_ratios(base):
    X, y, _ = base
    assert SafeElasticNetCV(l1_ratio=1).fit(X, y).alpha_ == SafeLassoCV().fit(X, y).alpha_
    model = SafeElasticNetCV(l1_ratio=0.01).fit(X, y)
    assert model.certified_
    assert model.cv_error_ < 0.7 * y.var()
    with pytest.raises(ValueError, match="ridge"):
        SafeElasticNetCV(l1_ratio=0).fit(X, y)


@every
def test_integer_weights_are_repeated_rows(base, estimator):
    X, y, _ = base
    weights, folds = np.random.default_rng(1).integers(0, 4, 100), np.arange(100) % 4
    weighted, repeated = clone(estimator), clone(estimator)
    if "cv" in estimator.get_params():
        weighted.cv, repeated.cv = PredefinedSplit(folds), PredefinedSplit(folds.repeat(weights))
    weighted = fit(weighted, X, y, sample_weight=weights)
    repeated = fit(repeated, X.repeat(weights, axis=0), y.repeat(weights))
    assert_same(output(weighted, X), output(repeated, X))


@each([EarlyStoppedBoosting(), EarlyStoppedOMP(), ScaledLasso()])
def test_weights_that_sum_to_one_are_explained(base, estimator):
    with pytest.raises(ValueError, match="frequencies"):
        fit(estimator, *base[:2], sample_weight=np.full(100, 0.01))


@each([SafeLassoCV(), SafeElasticNetCV(), SafeLogisticCV(), *OTHER_MODELS])
def test_groups(base, estimator):
    groups = np.arange(100) // 4
    assert fit(clone(estimator).set_params(cv=GroupKFold()), *base[:2], groups=groups).certified_
    with pytest.raises(ValueError, match="GroupKFold"):
        fit(clone(estimator).set_params(cv=5), *base[:2], groups=groups)


@every
def test_unpenalised_columns_stay_in(base, estimator):
    X = pd.DataFrame(base[0][:, :40]).add_prefix("g")
    X = X.assign(age=50 + 10 * base[0][:, 50], a=np.arange(100) % 2, b=1 - np.arange(100) % 2)
    named = fit(clone(estimator).set_params(unpenalized=["age", "a", "b"]), X, base[1])
    indexed = fit(clone(estimator).set_params(unpenalized=[40, -1]), X.iloc[:, :42].values, base[1])
    assert named.coef_[..., 40:].all()
    assert_same(output(named, X), output(indexed, X.iloc[:, :42].values))
    if estimator in REGRESSORS:
        assert (base[1] - named.predict(X)) @ X["age"] == pytest.approx(0, abs=1e-7)
    with pytest.raises(ValueError, match="Nearest: 'age'"):
        fit(clone(estimator).set_params(unpenalized="Age"), X, base[1])


@every
def test_types_and_layouts_give_the_float64_answer(base, estimator, tmp_path):
    X = (base[0][:, :30] > 0.5).astype(float)
    y = X[:, :3] @ [3, -3, 2] + base[0][:, 99]
    np.save(tmp_path / "X.npy", X)
    unsorted = sparse.csc_array(X)
    unsorted = unsorted[::-1][::-1]
    forms = [X.astype(kind) for kind in (np.float32, np.int8, bool)]
    forms += [np.asfortranarray(X), X.repeat(2, axis=1)[:, ::2], X.tolist(), pd.DataFrame(X)]
    forms += [sparse.csr_matrix(X), unsorted, sparse.coo_array(X.astype(int))]
    forms += [pd.DataFrame(X).astype("Int64"), np.load(tmp_path / "X.npy", mmap_mode="r")]
    expected = output(fit(estimator, X, y), X)
    for form in forms:
        before = y.copy()
        assert_same(output(fit(estimator, form, y), form), expected)
        assert np.array_equal(form.toarray() if sparse.issparse(form) else form, X)
        assert np.array_equal(y, before)


@every
def test_bad_values_are_named(base, estimator):
    X, y = pd.DataFrame(base[0][:, :3], columns=["a", "b", "c"]), base[1]
    cases = [
        (X.assign(b=X["b"].mask(X.index == 7)), y, "'b' of X contains NaN, first in row 7"),
        (X.assign(c=np.inf), y, "'c' of X contains infinity"),
        (sparse.csr_array(X.assign(c=np.nan).values), y, "Column 2 of X contains NaN"),
        (X.assign(b="low"), y, "'b' of X is not numeric"),
        (X.assign(b=pd.Timestamp("2020-01-01")), y, "'b' of X is not numeric"),
        (X, y[:-1], "X has 100 rows, but y"),
        (X, np.column_stack([y, y]), "2 targets"),
    ]
    for bad_X, bad_y, message in cases:
        with pytest.raises((ValueError, TypeError), match=message):
            fit(estimator, bad_X, bad_y)
    with pytest.raises(ValueError, match="y contains NaN, first in row 0"):
        clone(estimator).fit(X, np.r_[np.nan, y[1:] > 0])


@each(CLASSIFIERS)
def test_rare_string_labels(base, estimator):
    X, y, _ = base
    names = np.where(y > np.quantile(y, 0.9), "sick", "healthy")
    model = clone(estimator).fit(X, names)
    assert set(model.predict(X)) <= {"sick", "healthy"}
    assert output(model, X).mean() == pytest.approx(0.1)
    with pytest.raises(ValueError, match="only one class, 'sick'"):
        clone(estimator).fit(X, np.full(100, "sick"))


@each(CLASSIFIERS)
def test_separable_classes(base, estimator):
    X = base[0][:, :10].copy()
    X[:, 0] += np.sign(X[:, 0])
    assert fit(estimator, X, X[:, 0]).score(X, X[:, 0] > 0) == 1


def test_fold_without_a_class(base):
    with pytest.raises(ValueError, match="only one class"):
        SafeLogisticCV(cv=KFold()).fit(base[0], np.arange(100) < 10)


def test_unpenalised_columns_that_separate(base):
    X, y = base[0][:, :20], base[1] > 0
    with pytest.raises(ValueError, match="separate the classes"):
        SafeLogisticCV(unpenalized=0).fit(X, X[:, 0] > 0)
    batch = y & (np.arange(100) % 3 == 0)
    model = SafeLogisticCV(unpenalized=20).fit(np.column_stack([X, batch]), y)
    assert output(model, np.column_stack([X, batch]))[batch].min() > 0.999
    # With one dissenter, the fold that holds it out has no finite error.
    batch[np.argmin(y)] = True
    with pytest.warns(ConvergenceWarning, match="unpenalised") as caught:
        model = SafeLogisticCV(unpenalized=20).fit(np.column_stack([X, batch]), y)
    assert (len(caught), model.certified_) == (1, False)


@pytest.fixture
def counts(base):
    """Counts with many zeros, whose log-mean is linear in five columns of 40."""
    X = base[0][:, :40]
    return X, np.random.default_rng(1).poisson(np.exp(X @ base[2][:40] / 5))


@each([SafePoissonCV(), SafePoissonCV(l1_ratio=1), SafePoissonCV(**RANGE)])
@pytest.mark.parametrize("factor", [1e-30, 1e-12, 1e-3, 1e3, 1e12, 1e30])
def test_counts_in_other_units(counts, estimator, factor):
    X, y = counts
    plain, model = clone(estimator).fit(X, y), clone(estimator).fit(X, factor * y)
    np.testing.assert_allclose(model.predict(X) / factor, plain.predict(X), rtol=1e-5)
    assert model.cv_error_ / factor == pytest.approx(plain.cv_error_)


@each([SafePoissonCV(), SafePoissonCV(l1_ratio=1), SafePoissonCV(**RANGE)])
def test_constant_and_noiseless_counts(base, estimator):
    X, beta = base[0][:, :40], base[2][:40] / 5
    for value in (0.1, 1, 7):
        model = clone(estimator).fit(X, np.full(100, value))
        assert not model.coef_.any()
        assert model.intercept_ == pytest.approx(np.log(value))
    # Without a ridge term, rounding costs the bound a few percent of an error of 1e-12.
    model = clone(estimator).set_params(rtol=0.1).fit(X, np.exp(X @ beta))
    assert risk(model, beta) < 1e-8
    in_one_fold = np.where(np.arange(100) < 20, np.arange(100) % 4, 1)
    assert clone(estimator).set_params(cv=5).fit(X, in_one_fold).certified_


def test_counts_without_a_fit_are_refused(counts):
    X, y = counts
    for bad, message in [
        (np.where(np.arange(100) == 7, -1, y), "negative in row 7"),
        (-1 - y, "negative in row"),
        (0 * y, "zero in all the training rows"),
        (np.arange(100) == 7, "share out the positive counts"),
    ]:
        with pytest.raises(ValueError, match=message):
            SafePoissonCV().fit(X, bad)


@pytest.mark.parametrize("l1_ratio", [0.5, 1])
@pytest.mark.parametrize("kind", ["counts", "classes"])
def test_an_unpenalised_batch_without_counts_or_without_a_class(counts, kind, l1_ratio):
    X, y = counts[0], counts[1] if kind == "counts" else counts[1].clip(0, 2)
    estimator = SafePoissonCV if kind == "counts" else SafeLogisticCV
    model = estimator(unpenalized=40, l1_ratio=l1_ratio)
    batch = (y == 0 if kind == "counts" else y > 0) & (np.arange(100) % 2 == 0)
    X = np.column_stack([X, batch])
    model.fit(X, y)
    unseen = model.predict(X) if kind == "counts" else model.predict_proba(X)[:, 0]
    assert unseen[batch].max() < 1e-6
    # With one dissenter, the fold that holds it out has no finite error.
    X[np.argmax(y) if kind == "counts" else np.argmin(y), 40] = 1
    with pytest.warns(ConvergenceWarning, match="unpenalised columns 40"):
        assert not model.fit(X, y).certified_


@pytest.mark.parametrize("options", [{}, {"l1_ratio": 1}, RANGE], ids=str)
def test_three_classes_that_are_rare_named_or_separable(base, options):
    X, y = base[0][:, :10], base[1]
    names = np.array(["low", "usual", "high"])[np.digitize(y, np.quantile(y, [0.1, 0.8]))]
    model = SafeLogisticCV(**options).fit(X, names)
    assert list(model.classes_) == ["high", "low", "usual"]
    assert model.predict_proba(X).mean(axis=0) == pytest.approx([0.2, 0.1, 0.7])
    thirds = np.arange(100) % 3
    X = X + 10 * np.eye(10)[thirds]
    assert SafeLogisticCV(**options).fit(X, thirds).score(X, thirds) == 1
    with pytest.raises(ValueError, match="separate the classes"):
        SafeLogisticCV(unpenalized=[0, 1], **options).fit(X, thirds)


def test_one_of_three_classes_is_missing_from_a_fold_or_has_no_weight(base):
    X, y = base[0][:, :10], np.arange(100) // 45
    with pytest.raises(ValueError, match=r"lack one class, classes_\[2\]"):
        SafeLogisticCV(cv=KFold()).fit(X, y)
    for absent in range(3):
        with pytest.raises(ValueError, match=rf"classes_\[{absent}\].*weight"):
            SafeLogisticCV().fit(X, y, sample_weight=y != absent)


@pytest.mark.parametrize("ends", [(0, 1), (0.9, 0.1), (0.1, 2), (np.nan, 1), 0.5, (0.1, 0.5, 1)])
def test_a_bad_range_of_ratios_is_named(base, ends):
    with pytest.raises(ValueError, match="l1_ratio"):
        SafeElasticNetCV(l1_ratio_range=ends).fit(*base[:2])


@pytest.mark.parametrize("noise", [0.0, 1e-3])
@pytest.mark.parametrize(
    "estimator",
    [
        SafeElasticNetCV(alpha_min_ratio=1e-4),
        SafeElasticNetCV(alpha_min_ratio=1e-8),
        SafePoissonCV(alpha_min_ratio=1e-6),
        SafePoissonCV(alpha_min_ratio=1e-4, l1_ratio=1),
    ],
    ids=repr,
)
def test_a_deep_range_with_little_noise_is_certified(base, estimator, noise):
    X, y, beta = base
    y = (X @ beta + noise * (y - X @ beta)) / 5
    y = np.exp(y) if isinstance(estimator, SafePoissonCV) else y
    model = clone(estimator).fit(X[:, :40], y)
    assert model.certified_
    assert model.n_solves_ < 60
