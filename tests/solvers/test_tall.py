"""The quasi-Newton steps for tall tables, against an independent solver and the working sets."""

import numpy as np
import pytest
from problems import KINDS, make, standardized, target
from sklearn.model_selection import KFold

from stopwise import SafeLogisticCV, SafePoissonCV
from stopwise.design.inputs import check_data
from stopwise.design.view import Design
from stopwise.losses import LOSSES
from stopwise.penalty import Penalty
from stopwise.solvers.proximal import solver, tall
from stopwise.solvers.proximal.points import Start
from stopwise.solvers.proximal.stack import Stack
from stopwise.studies.reference.newton import newton_path
from stopwise.tuning.cv import nodes

ESTIMATORS = {"logistic": SafeLogisticCV, "multinomial": SafeLogisticCV, "poisson": SafePoissonCV}
pytestmark = [pytest.mark.parametrize("loss", ESTIMATORS), pytest.mark.filterwarnings("error")]


@pytest.fixture
def finished(monkeypatch):
    """Let small tables count as tall, and record whether each solve of theirs reached its gap."""
    outcomes, solve = [], tall.TallSteps.solve

    def recorded(*arguments):
        point, done = solve(*arguments)
        outcomes.append(done)
        return point, done

    monkeypatch.setattr(tall, "_LEAST_ENTRIES", 0)
    monkeypatch.setattr(tall.TallSteps, "solve", recorded)
    return outcomes


def table(loss, kind="correlated", seed=0):
    X, y = make(kind, 901, 17, seed)
    return X, target(loss, y + X[:, 3:] @ (0.2 / X[:, 3:].std(axis=0)))


def assert_as_on_working_sets(model, X, y, monkeypatch, weights=None):
    """Both are certified, so each one's bound is under the other's error."""
    options = model.get_params()
    monkeypatch.setattr(solver, "is_tall", lambda *_: False)
    plain = type(model)(**options).fit(X, y, weights)
    assert model.certified_
    assert model.cv_lower_bound_ <= plain.cv_error_
    assert plain.cv_lower_bound_ <= model.cv_error_
    if model.alpha_ == plain.alpha_:
        assert model.cv_error_ == pytest.approx(plain.cv_error_, rel=1e-7)


@pytest.mark.parametrize("l1_ratio", [0.5, 1.0])
@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray])
def test_the_fit_is_that_of_an_independent_solver(loss, l1_ratio, layout, finished):
    X, y = table(loss)
    X = layout(standardized(X) + 20)
    model = ESTIMATORS[loss](l1_ratio=l1_ratio).fit(X, y)
    assert len(finished) > 10
    assert all(finished)
    coefs, _ = newton_path(X - 20, y, [model.alpha_], l1_ratio=l1_ratio, loss=loss)
    np.testing.assert_allclose(model.coef_, coefs[0], atol=1e-6)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("options", [{}, {"unpenalized": [1, 5]}, {"fit_intercept": False}])
def test_the_certificate_agrees_with_working_sets(loss, kind, options, finished, monkeypatch):
    (X, y), weights = table(loss, kind), np.arange(901) % 4
    monkeypatch.setattr(nodes, "_FREE_MEMORY", 0)  # so that points are dropped and restored
    model = ESTIMATORS[loss](**options).fit(X, y, weights)
    assert any(finished)
    assert_as_on_working_sets(model, X, y, monkeypatch, weights)


def test_columns_that_some_folds_lack_are_solved(loss, finished, monkeypatch):
    X, y = table(loss)
    X[:, 10:], X[:, 9] = 0.0, 7.0
    X[np.arange(7) * 120, np.arange(10, 17)] = 1.0
    model = ESTIMATORS[loss](cv=KFold(5)).fit(X, y)
    assert any(finished)
    assert_as_on_working_sets(model, X, y, monkeypatch)


@pytest.mark.parametrize("factor", [-1.0, 1e-3, 1e3])
def test_a_wrong_hessian_costs_no_accuracy(loss, factor, finished, monkeypatch):
    right, (X, y) = tall.TallSteps._hessian, table(loss)
    monkeypatch.setattr(tall.TallSteps, "_hessian", lambda *given: factor * right(*given))
    model = ESTIMATORS[loss]().fit(X, y)
    assert not all(finished)
    assert_as_on_working_sets(model, X, y, monkeypatch)


def test_the_hessian_is_the_slope_of_the_correlations(loss):
    X, y = table(loss, "scaled")
    design = Design(check_data(X, y, None, [2]), fit_intercept=True, standardize=True)
    kind = LOSSES[loss]
    stack = Stack([design], None, kind.outputs(y))
    exact = solver.Solver(stack, y, kind, Penalty(1.0, 0.0))

    def point(w):
        return exact.solve(1.0, np.inf, Start(w, stack.predict(w), w))

    w, step = 0.1 * np.random.default_rng(0).standard_normal((2, 1, stack.p))
    rows = np.s_[0, : stack.outputs * stack.pool.length]  # a further block is scratch space
    np.testing.assert_allclose(stack.predict(w)[rows], stack.combine(w)[rows], atol=1e-12)
    steps = tall.TallSteps(stack, kind)
    steps._renew(point(w), exact.rows, [0])
    slope = (point(w - 1e-4 * step).correlations - point(w + 1e-4 * step).correlations) / 2e-4
    np.testing.assert_allclose(steps._hessians[0] @ step[0], slope[0], atol=1e-7)


def test_a_huge_mean_is_left_to_the_centred_columns(loss, finished):
    X, y = table(loss)
    X[:, 0] += 1e5
    assert ESTIMATORS[loss]().fit(X, y).certified_
    assert finished == []


@pytest.mark.parametrize("seed", range(3))
def test_the_rounding_of_a_large_mean_is_not_a_failure(loss, seed, finished):
    X, y = table(loss, seed=seed)
    X = standardized(X)
    model = ESTIMATORS[loss](l1_ratio=1.0).fit(X + 500, y)
    assert model.certified_
    assert len(finished) > 10
    assert all(finished)
    coefs, _ = newton_path(X, y, [model.alpha_], l1_ratio=1.0, loss=loss)
    np.testing.assert_allclose(model.coef_, coefs[0], atol=1e-6)
