"""Experiments on what a certificate of the cross-validation error does not say."""

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from stopwise._numeric import Floats
from stopwise.datasets import Dataset
from stopwise.plotting.style import METHODS, MUTED, add_legend, new_figure
from stopwise.studies.cross_validation import reference_errors, shuffled_folds
from stopwise.tuning.cv.estimators import SafeLassoCV
from stopwise.tuning.exact_path import lasso_path

_SIGNAL = 5
_GRID = 100


def sparse_problem(n: int, p: int, noise: float, rng: np.random.Generator) -> tuple[NDArray, ...]:
    """Return a standard normal X, a response, and its coefficients: five ones, then zeros."""
    X, beta = rng.standard_normal((n, p)), (np.arange(p) < _SIGNAL).astype(float)
    return X, X @ beta + noise * rng.standard_normal(n), beta


def future_errors(n: int, p: int, runs: int, seed: int) -> dict[str, NDArray]:
    """Return each run's certified bound, and mean squared errors on a fresh row, at unit noise.

    These are the error of the chosen model, and the least at any kink of the whole data's path.
    """
    rows = []
    for rng in np.random.default_rng(seed).spawn(runs):
        X, y, beta = sparse_problem(n, p, 1.0, rng)
        model, path = SafeLassoCV(standardize=False).fit(X, y), lasso_path(X, y)
        fits = [(model.coef_, model.intercept_)]
        fits += [(path.coef(alpha), path.intercept(alpha)) for alpha in path.alphas]
        errors = [1 + np.sum((coef - beta) ** 2) + intercept**2 for coef, intercept in fits]
        rows.append([model.cv_lower_bound_, errors[0], min(errors)])
    return dict(zip(("bound", "chosen", "best"), np.transpose(rows), strict=True))


def grid_losses(data: Dataset, shuffles: int, seed: int) -> dict[str, object]:
    """Compare, in percent, what exactly solved grids lose with what reshuffling the folds does."""
    least, losses = [], []
    for shuffle in range(shuffles):
        folds = shuffled_folds(data, seed * shuffles + shuffle)
        model = SafeLassoCV(cv=folds, alpha_min_ratio=1e-3).fit(data.X, data.y)
        errors = reference_errors(data, folds, np.geomspace(*model.alpha_range_[::-1], _GRID))
        least.append(model.cv_min_error_)
        losses.append([errors[::stride].min() / least[-1] - 1 for stride in (1, 11)])
    fine, coarse = 100 * np.maximum(np.max(losses, axis=0), 0)
    return {
        "data": data.name,
        "grid of 100": f"{fine:.3f}%",
        "grid of 10": f"{coarse:.2f}%",
        "other shuffle": f"{100 * (max(least) / min(least) - 1):.1f}%",
    }


def plot_future(bounds: Floats, errors: Floats, title: str) -> Figure:
    """Draw the error on new data against the certified bound."""
    figure, (panel,) = new_figure("certified lower bound", "error on new data", title)
    panel.plot(bounds, errors, **METHODS["safe-cv"].points(label="one simulated data set"))
    ends = [min(bounds.min(), errors.min()), max(bounds.max(), errors.max())]
    panel.plot(ends, ends, color=MUTED, linestyle=":", label="equal")
    add_legend(figure)
    return figure


def hidden_pair(rng: np.random.Generator) -> tuple[NDArray, NDArray]:
    """Return a large table in which most of y is a small difference between two columns."""
    X, (hidden, noise) = rng.standard_normal((1100, 290)), rng.standard_normal((2, 1100))
    X[:, 1] = X[:, 0] + 0.02 * hidden
    return X, X[:, 2] + 1.5 * hidden + 0.5 * noise


def error_at_first_rise(model: SafeLassoCV) -> float:
    """Return the least error of a curve before it has first risen by 2%."""
    errors = model.cv_paths_[0].errors
    least = np.minimum.accumulate(errors)
    return float(least[np.append(errors[:-1] > 1.02 * least[:-1], True).argmax()])
