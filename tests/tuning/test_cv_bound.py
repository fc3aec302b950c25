"""The bound on a cell, however wide it is and however badly solved, against the exact error."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from problems import LOSS_NAMES
from tuning.probe_bounds import ACCURACY, random_case

from stopwise.solvers.proximal.points import Start
from stopwise.tuning.cv import bound, fold_group
from stopwise.tuning.cv.nodes import Node, Nodes
from stopwise.tuning.cv.search import Search

CELLS = 30
STYLES = [
    # decades of alpha, tau, push, noise, cuts
    (2.0, 1e-3, 0, 0, 1),
    (0.01, 0.02, 1, 0, 1),
    (0.003, 10.0, 0.3, 0, 1),
    (0.1, 0.1, 0, 0.05, 2),
    (0.7, 0.2, 1, 0.3, 2),
]
pytestmark = pytest.mark.parametrize("loss", LOSS_NAMES)


def task_of(case):
    """Stop a fit at its search, and return what that was given."""
    with (
        patch.object(Search, "__init__", side_effect=InterruptedError) as search,
        pytest.raises(InterruptedError),
    ):
        case.fit(l1_ratio_range=(0.5, 1))
    return search.call_args.args[0]


def damaged_node(task, nodes, alpha, l1_ratio, tau, push, noise, rng):
    """Solve both problems exactly, and then disturb the coefficients of each.

    A push moves the solution away from the augmented one, which raises its validation error at the
    least cost in gap. That is the damage against which the bound has nothing to spare.
    """
    (group,), penalty = nodes.groups, task.penalty(l1_ratio).times(alpha)

    def disturbed(w):
        w = w * (1 + noise * rng.integers(2) * rng.standard_normal(w.shape))
        return group.solve(penalty, np.inf, Start(w, group.stack.combine(w), w))

    exact = group.solve(penalty, 1e-13, group.solver.empty)
    group.augment(exact, tau, 1e-13)
    w, augmented = (
        group.start([replace(exact, coefs=coefs)], [1.0]).coefs
        for coefs in (exact.coefs, exact.augmented.coefs)
    )
    lender, point = disturbed(augmented), disturbed(w + push * (w - augmented) * (w != 0))
    group.augment(lender, tau, np.inf)
    group.borrow(point, lender)
    return Node(alpha, l1_ratio, penalty, 0, 1.0, [point])


def bounds_and_errors(loss, corners, seed):
    """Return each piece's bound, and the least exact error at its corners and two inner points."""
    case = random_case(4 * seed + LOSS_NAMES.index(loss))
    rng, task = np.random.default_rng([seed, corners]), task_of(case)
    nodes, (decades, tau, push, noise, cuts) = Nodes(task), STYLES[seed % len(STYLES)]
    ratios = rng.choice([0.1, 0.5, 1.0]) * np.ones(corners)
    ratios[2:] *= 10 ** (-decades / 3)
    depths = 10 ** (rng.uniform(-1, 0) * (decades < 1) - decades * np.array([0, 1, 0.5]))
    alphas, taus = task.top * depths[:corners] / ratios, tau * 3 ** rng.uniform(-1, 1, corners)
    cell = [
        damaged_node(task, nodes, *corner, push, noise, rng)
        for corner in zip(alphas, ratios, taus, strict=True)
    ]
    pieces = bound.lattice(corners, cuts)
    bounds = bound.piece_bounds(nodes.survey(cell, pieces.shares), pieces)
    own = pieces.shares[[np.unique(pairs) for pairs in pieces.first], :corners]
    inner = (own @ alphas)[:, None] ** np.array([[0.0], [-0.5]])  # a plain and a geometric mean
    shares = np.hstack([own, inner / inner.sum(axis=2, keepdims=True) @ own])
    at, l1 = (shares @ alphas).ravel(), (shares @ (alphas * ratios)).ravel()
    errors = case.exact(at, np.minimum(l1 / at, 1)).mean(axis=0)
    return bounds, errors.reshape(len(bounds), -1).min(axis=1)


def closeness(loss, corners, seed):
    bounds, errors = bounds_and_errors(loss, corners, seed)
    return (bounds / errors).max()


@pytest.mark.parametrize("corners", [2, 3])
def test_bound_lies_under_the_exact_error(loss, corners):
    assert 0.9 < np.max([closeness(loss, corners, seed) for seed in range(CELLS)]) <= 1 + ACCURACY


def a_tenth_of_the_gap(monkeypatch):
    numerators = property(lambda self: self.tau * self.error - self.gap / 10)
    monkeypatch.setattr(bound.Stations, "numerators", numerators)


def the_diagonal_pairs_alone(monkeypatch):
    true = bound.piece_bounds
    monkeypatch.setattr(
        bound, "piece_bounds", lambda at, pieces: true(at, replace(pieces, second=pieces.first))
    )


def tau_ignored_in_the_weights(monkeypatch):
    """The loss's gap is then summed over the training rows alone."""
    true = fold_group.survey

    def survey(training, validation, augmented, ceiling, corners, shares, stations, *scratch):
        trains = np.tile(training > 0, corners.duals[0].shape[1] // training.shape[1])
        corners = corners._replace(duals=tuple(dual * trains for dual in corners.duals))
        stations = stations._replace(tau=0 * stations.tau)
        true(training, validation, augmented, ceiling, corners, shares, stations, *scratch)

    monkeypatch.setattr(fold_group, "survey", survey)


@pytest.mark.parametrize(
    "plant", [a_tenth_of_the_gap, the_diagonal_pairs_alone, tau_ignored_in_the_weights]
)
@pytest.mark.parametrize("corners", [2, 3])
def test_a_planted_fault_is_caught(loss, corners, plant, monkeypatch):
    plant(monkeypatch)
    assert any(closeness(loss, corners, seed) > 1 + 1e3 * ACCURACY for seed in range(CELLS))
