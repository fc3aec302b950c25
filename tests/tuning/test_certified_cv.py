import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from problems import labels, make, problems, standardized
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import ElasticNetCV
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    LeaveOneOut,
    ShuffleSplit,
    StratifiedKFold,
    check_cv,
)

from stopwise import SafeElasticNetCV, SafeLassoCV, SafeLogisticCV, lasso_path
from stopwise.datasets import load_golub
from stopwise.solvers.homotopy import path as homotopy
from stopwise.studies.reference.cv import reference_cv
from stopwise.studies.reference.newton import newton_path
from stopwise.tuning.cv import fit, folds
from stopwise.tuning.cv.search import Search

pytestmark = pytest.mark.filterwarnings("error")


def exact_errors(model, X, y, alphas, l1_ratio=None, groups=None):
    logistic = isinstance(model, SafeLogisticCV)
    shuffled = (StratifiedKFold if logistic else KFold)(5, shuffle=True, random_state=0)
    return reference_cv(
        X,
        y,
        check_cv(model.cv or shuffled, y, classifier=logistic).split(X, y, groups),
        alphas,
        l1_ratio=l1_ratio or model.l1_ratio_,
        loss="logistic" if logistic else "squared",
        fit_intercept=model.fit_intercept,
        standardize=model.standardize,
        unpenalized=tuple(model.unpenalized or ()),
    )


def assert_certificate(model, X, y, count=40, groups=None):
    """The reported error is true, and every piece's lower bound is under the exact curve."""
    assert model.certified_
    assert model.cv_min_error_ <= (1 + getattr(model, "rtol", 1e-6)) * model.cv_lower_bound_
    for path in model.cv_paths_:
        rng = np.random.default_rng(0)
        pieces = rng.integers(len(path.lower_bounds), size=count)
        inside = path.edges[pieces + 1] - rng.random(count) * np.diff(path.edges)[pieces]
        grid = np.geomspace(path.edges[0], path.edges[-1], count)
        alphas = np.unique(np.r_[inside, grid, model.alpha_])[::-1]
        errors = exact_errors(model, X, y, alphas, path.l1_ratio, groups).mean(axis=0)
        piece = np.searchsorted(-path.edges, -alphas).clip(1, len(path.lower_bounds)) - 1
        covered = (alphas <= path.edges[0]) & (alphas >= path.edges[-1])
        assert (path.lower_bounds[piece] <= errors * (1 + 1e-7) + 1e-14)[covered].all()
        assert model.cv_lower_bound_ <= path.lower_bounds.min()
        if path.l1_ratio == model.l1_ratio_:
            assert model.cv_error_ == pytest.approx(errors[alphas == model.alpha_][0], rel=1e-6)


OPTIONS = st.fixed_dictionaries(
    {"cv": st.sampled_from([2, 3]), "fit_intercept": st.booleans(), "standardize": st.booleans()}
)


@given(problems(min_n=4, max_n=24, max_p=40), OPTIONS)
def test_lasso_minimum_is_exact(problem, options):
    assert_certificate(SafeLassoCV(**options).fit(*problem), *problem, count=20)


@given(
    problems(min_n=4, max_n=30, max_p=40),
    OPTIONS,
    st.sampled_from([0.05, 0.5, 0.95]),
    st.sampled_from([0.3, 1e-2, 1e-3]),
)
def test_elastic_net_bound_is_true(problem, options, l1_ratio, rtol):
    model = SafeElasticNetCV(l1_ratio=l1_ratio, rtol=rtol, alpha_min_ratio=1e-3, **options)
    assert_certificate(model.fit(*problem), *problem, count=20)


@given(
    problems(min_n=9, max_n=40, max_p=30),
    OPTIONS,
    st.sampled_from([0.05, 0.5, 0.9]),
    st.sampled_from([0.3, 1e-2]),
)
def test_logistic_bound_is_true(problem, options, l1_ratio, rtol):
    X, y = problem[0], labels(problem[1])
    model = SafeLogisticCV(l1_ratio=l1_ratio, rtol=rtol, alpha_min_ratio=1e-3, **options)
    assert_certificate(model.fit(X, y), X, y, count=20)


@pytest.mark.parametrize("estimator", [SafeLassoCV, SafeElasticNetCV, SafeLogisticCV])
@pytest.mark.parametrize("layout", [np.asfortranarray, sparse.csr_array])
def test_certificate_holds_with_weights_and_unpenalised_columns(estimator, layout):
    X, y = make("correlated", 90, 40, 2)
    y = labels(y + np.sin(np.arange(90)) * 2)
    weights = np.random.default_rng(0).integers(0, 3, 90)
    groups = np.arange(90) % 3
    splits = [(np.flatnonzero(groups != k), np.flatnonzero(groups == k)) for k in range(3)]
    model = estimator(cv=splits, unpenalized=[7, 30]).fit(layout(X), y, sample_weight=weights)
    assert model.coef_[[7, 30]].all()
    model.cv = GroupKFold(3)
    X, y, groups = (np.repeat(a, weights, axis=0) for a in (X, y, groups))
    assert_certificate(model, X, y, groups=groups)


@pytest.mark.parametrize("estimator", [SafeLassoCV, SafeElasticNetCV, SafeLogisticCV])
def test_real_data_are_certified(real, estimator):
    X, y = real
    if estimator is SafeLogisticCV and len(set(y)) > 2:
        y = labels(y)
    model = estimator().fit(X, y)
    assert model.certified_
    if len(y) < 200:
        assert_certificate(model, X, y, count=20)
    else:
        # The reference is slow where the support is large, so look around the minimum.
        alphas = np.geomspace(model.alpha_range_[1], model.alpha_ / 1.5, 12)
        alphas = np.unique(np.r_[alphas, model.alpha_])[::-1]
        errors = exact_errors(model, X, y, alphas).mean(axis=0)
        assert errors.min() >= model.cv_lower_bound_
        assert model.cv_error_ == pytest.approx(errors[alphas == model.alpha_][0], rel=1e-6)


@pytest.mark.parametrize(
    ("estimator", "name", "most"),
    [
        (SafeElasticNetCV, "diabetes", 100),
        (SafeElasticNetCV, "gasoline", 100),
        (SafeElasticNetCV, "golub", 100),
        (SafeLogisticCV, "golub", 150),
        (SafeElasticNetCV, "leukemia", 100),
        (SafeElasticNetCV, "riboflavin", 100),
        (SafeLogisticCV, "leukemia", 150),
        (SafeLogisticCV, "colon", 150),
    ],
)
def test_few_solves_are_needed(load_real, estimator, name, most):
    assert estimator().fit(*load_real(name)).n_solves_ <= most


def test_the_search_for_one_standard_error_keeps_the_certificate():
    for seed in range(600):
        X, y = make("scaled", 12 + seed % 18, 2 + seed % 10, seed)
        assert SafeElasticNetCV(cv=2, selection="1se", l1_ratio=0.95, rtol=0.2).fit(X, y).certified_


def test_a_budget_that_shortens_the_last_stretch_gives_no_false_certificate():
    # On this design a column outside the last, short stretch's working set reaches the boundary.
    rng = np.random.default_rng(2059)
    X, y = rng.standard_normal((25, 220)).cumsum(axis=1), rng.standard_normal(25)

    def alpha_max():
        return np.abs(((X - X.mean(axis=0)) / X.std(axis=0)).T @ y).max() / 25

    floor, best, Z = 0.0741 * alpha_max(), 0.0906 * alpha_max(), X / X[:20].std(axis=0)
    path = lasso_path(Z[:20], y[:20])
    y[20:] = Z[20:] @ path.coef(best) + path.intercept(best) + 0.001
    options = {"cv": [(np.arange(20), np.arange(20, 25))], "alpha_min_ratio": floor / alpha_max()}
    exact = SafeLassoCV(**options).fit(X, y)
    with pytest.warns(ConvergenceWarning, match="budget"):
        capped = SafeLassoCV(max_solves=29, **options).fit(X, y)
    assert capped.cv_min_error_ >= exact.cv_min_error_ * (1 - 1e-6)


def test_skipping_the_check_outside_the_working_set_is_caught(monkeypatch):
    designs = [make(kind, 120, 3000, 0) for kind in ("gaussian", "correlated", "low rank")]

    def check_all():
        for X, y in designs:
            assert_certificate(SafeLassoCV(cv=2).fit(X, y), X, y)

    check_all()
    monkeypatch.setattr(
        homotopy.Homotopy, "_correlations", lambda _, c, d: np.zeros((len(d), len(c)))
    )
    with pytest.raises(AssertionError):
        check_all()


@pytest.mark.parametrize("cv", [LeaveOneOut(), ShuffleSplit(1, random_state=0), KFold(4)])
@pytest.mark.parametrize("estimator", [SafeLassoCV, SafeElasticNetCV])
def test_any_splitter_and_threads(estimator, cv, monkeypatch):
    used = []

    def make_folds(data, counts, workers, **options):
        used.append(workers.count)
        return folds.make_folds(data, counts, workers, **options)

    monkeypatch.setattr(folds, "_LEAST_THREADED", 0)
    monkeypatch.setattr(fit, "make_folds", make_folds)
    X, y = make("correlated", 20, 30, 1)
    model = estimator(cv=cv, n_jobs=2).fit(X, y)
    assert_certificate(model, X, y, count=10)
    assert model.alpha_ == pytest.approx(estimator(cv=cv).fit(X, y).alpha_, rel=1e-9)
    assert used == [2, 1]


def test_a_list_gets_one_certificate_and_drops_the_hopeless(base):
    X, y, _ = base
    model = SafeElasticNetCV(l1_ratio=[0.2, 0.9, 1], cv=3).fit(X, y)
    assert_certificate(model, X, y, count=8)
    alone = SafeElasticNetCV(l1_ratio=0.2, cv=3).fit(X, y)
    assert model.l1_ratio_ > 0.2
    assert len(model.cv_paths_[0].alphas) < alone.n_solves_ / 1.5


@pytest.mark.parametrize("estimator", [SafeLassoCV, SafeElasticNetCV, SafeLogisticCV])
def test_one_standard_error_rule_and_refit(base, estimator):
    X, y = base[0], labels(base[1]) if estimator is SafeLogisticCV else base[1]
    least, model = estimator().fit(X, y), estimator(selection="1se").fit(X, y)
    errors = exact_errors(model, X, y, [1.03 * model.alpha_, model.alpha_, least.alpha_])
    level = errors[:, 2].mean() + errors[:, 2].std(ddof=1) / np.sqrt(5)
    assert errors[:, 0].mean() > level >= model.cv_error_ * (1 - 1e-7)
    assert model.cv_error_ == pytest.approx(errors[:, 1].mean(), rel=1e-6)
    assert model.cv_min_error_ == least.cv_error_
    logistic = estimator is SafeLogisticCV
    coefs, intercepts = newton_path(
        standardized(X),
        y,
        [model.alpha_],
        l1_ratio=model.l1_ratio_,
        loss="logistic" if logistic else "squared",
        ridge_scale=1 if logistic else 1 / y.std(),
    )
    fitted = X @ model.coef_ + model.intercept_
    np.testing.assert_allclose(fitted, standardized(X) @ coefs[0] + intercepts[0], atol=1e-6)


def test_unstandardised_problem_is_scikit_learns(base):
    X, y = base[0][:, :40] * np.linspace(1, 3, 40), base[1]
    ours = SafeElasticNetCV(cv=5, standardize=False, alpha_min_ratio=1e-3).fit(X, y)
    assert ours.alpha_range_[1] == pytest.approx(ElasticNetCV().fit(X, y).alphas_[0])
    theirs = ElasticNetCV(alphas=[ours.alpha_], tol=1e-12, max_iter=10**5).fit(X, y)
    assert ours.cv_error_ == pytest.approx(theirs.mse_path_.mean(), rel=1e-7)
    np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=1e-7)


@pytest.mark.parametrize("estimator", [SafeLassoCV, SafeElasticNetCV, SafeLogisticCV])
@pytest.mark.parametrize("budget", [1, 6])
def test_spent_budget_warns_once_and_keeps_a_true_bound(base, estimator, budget):
    X, y = base[0], labels(base[1])
    with pytest.warns(ConvergenceWarning, match=f"max_solves={budget}") as caught:
        model = estimator(max_solves=budget).fit(X, y)
    assert (len(caught), model.certified_, model.n_solves_) == (1, False, budget)
    assert model.cv_lower_bound_ <= estimator().fit(X, y).cv_error_
    assert model.cv_error_ == pytest.approx(exact_errors(model, X, y, [model.alpha_]).mean())


def test_l1_logistic_is_certified(base):
    X, y = base[0], labels(base[1])
    assert_certificate(SafeLogisticCV(l1_ratio=1).fit(X, y), X, y, count=15)


def test_a_falling_range_is_widened_before_its_edge_is_proved(monkeypatch):
    golub = load_golub()
    direct = SafeLogisticCV().fit(golub.X, golub.y)
    monkeypatch.setattr(Search, "_widens_unproved", lambda *_: False)
    stepwise = SafeLogisticCV().fit(golub.X, golub.y)
    assert direct.certified_
    assert direct.alpha_range_ == pytest.approx(stepwise.alpha_range_)
    assert direct.cv_error_ == pytest.approx(stepwise.cv_error_, rel=0.01)
    assert direct.n_solves_ < 0.8 * stepwise.n_solves_


@pytest.mark.parametrize("max_solves", [2, 21, 25])
def test_widening_keeps_to_the_budget(max_solves):
    golub = load_golub()
    with pytest.warns(ConvergenceWarning):
        model = SafeLogisticCV(l1_ratio=[0.3, 0.5], max_solves=max_solves).fit(golub.X, golub.y)
    assert model.n_solves_ <= max_solves
