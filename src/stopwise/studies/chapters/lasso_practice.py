"""The usual ways to tune the Lasso, on exact paths so that no solver error enters."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from sklearn.model_selection import KFold, train_test_split
from sklearn.preprocessing import StandardScaler

from stopwise.datasets import Dataset
from stopwise.plotting.style import INK, MUTED, add_legend, new_figure
from stopwise.studies.figures import CONTROL, EXACT, GRID, PENALTY_RATIO, SAFE
from stopwise.studies.lasso import alpha_max, nearest_on_polyline, objective
from stopwise.studies.reference.newton import newton_path
from stopwise.tuning.exact_path import lasso_path


def three_goals(n: int, p: int, s: int, ratios: NDArray, *, seed: int) -> list[dict[str, object]]:
    """Tabulate the best penalty for each goal, with s unit coefficients and Gaussian data."""
    rng = np.random.default_rng(seed)
    X, truth = rng.standard_normal((n, p)), (np.arange(p) < s).astype(float)
    path = lasso_path(X, X @ truth + rng.standard_normal(n), alpha_min_ratio=ratios[-1])
    coefs = np.array([path.coef(alpha) for alpha in ratios * path.alphas[0]])
    wrong = np.sum((coefs != 0) != (truth != 0), axis=1)
    errors = {
        "estimation": np.linalg.norm(coefs - truth, axis=1),
        "prediction": np.linalg.norm((coefs - truth) @ X.T, axis=1),
        "support recovery": wrong,
    }
    return [
        {
            "goal": goal,
            r"best $\alpha / \alpha_{\max}$": ratios[error.argmin()],
            "columns used": np.count_nonzero(coefs[error.argmin()]),
            "wrongly in or out": wrong[error.argmin()],
        }
        for goal, error in errors.items()
    ]


def threshold_failures(data: Dataset, *, absolute: bool = True, ddof: int = 0) -> int:
    """Count, of y and -y, those whose solution is not empty at alpha_max or is empty just below.

    The formula for alpha_max divides by ``n - ddof``, and "just below" is a relative 1e-6.
    """
    X, failures = data.standardized().X, 0
    for y in (data.y, -data.y):
        top = alpha_max(X, y) if absolute else (X.T @ y).max() / len(y)
        top *= len(y) / (len(y) - ddof)
        at, below = newton_path(X, y, [top, (1 - 1e-6) * top])[0]
        failures += bool(at.any() or not below.any())
    return failures


@dataclass(frozen=True, eq=False)
class HoldOutCurves:
    """The curves of one split, at the penalties ``ratios * alpha_max``.

    Attributes
    ----------
    ratios : ndarray
    training, loss : ndarray
        The least objective, and its loss term alone, over the objective of the empty model.
    validation : ndarray
        The norm of the validation residual, over that of the empty model.
    least : float
        The exact minimum of the validation curve over the whole range.
    """

    ratios: NDArray
    training: NDArray
    loss: NDArray
    validation: NDArray
    least: float


def hold_out(data: Dataset, ratios: NDArray, *, seed: int) -> HoldOutCurves:
    """Train on a random 80% of the rows, and validate on the rest."""
    train, test = train_test_split(np.arange(len(data.y)), test_size=0.2, random_state=seed)
    X, y, X_val, y_val = _split(data, train, test)
    path = lasso_path(X, y, alpha_min_ratio=ratios[-1])
    alphas, size = ratios * path.alphas[0], np.linalg.norm(y_val)
    coefs = np.array([path.coef(alpha) for alpha in alphas])
    training = np.array([objective(X, y, w, a) for w, a in zip(coefs, alphas, strict=True)])
    corners = np.array([X_val @ path.coef(alpha) for alpha in path.alphas])
    return HoldOutCurves(
        ratios,
        training / (np.mean(y**2) / 2),
        np.mean((y - coefs @ X.T) ** 2, axis=1) / np.mean(y**2),
        np.linalg.norm(y_val - coefs @ X_val.T, axis=1) / size,
        float(np.linalg.norm(y_val - nearest_on_polyline(corners, y_val)) / size),
    )


def concavity_defect(x: NDArray, values: NDArray) -> float:
    """Return how far any value lies under the chord of its two neighbours."""
    share = (x[1:-1] - x[:-2]) / (x[2:] - x[:-2])
    return float(np.max((1 - share) * values[:-2] + share * values[2:] - values[1:-1]))


def local_minima(values: NDArray) -> int:
    """Count the values that are lower than their neighbours, the ends included."""
    padded = np.pad(values, 1, constant_values=np.inf)
    return int(np.sum((values < padded[:-2]) & (values < padded[2:])))


@dataclass(frozen=True, eq=False)
class KFoldCurve:
    """A cross-validation curve, over the variance of y, and the positions that two rules choose.

    ``sizes`` counts the columns that the whole data's solution uses at each penalty.
    """

    ratios: NDArray
    mean: NDArray
    standard_error: NDArray
    sizes: NDArray
    choices: dict[str, int]


def k_fold(data: Dataset, ratios: NDArray, folds: int, *, seed: int) -> KFoldCurve:
    """Cross-validate over shuffled folds, at the penalties ``ratios * alpha_max``."""
    whole = lasso_path(data.standardized().X, data.y, alpha_min_ratio=ratios[-1])
    alphas, errors = ratios * whole.alphas[0], []
    for train, test in KFold(folds, shuffle=True, random_state=seed).split(data.X):
        X, y, X_val, y_val = _split(data, train, test)
        path = lasso_path(X, y, alpha_min_ratio=alphas[-1] / alpha_max(X, y))
        errors.append([np.mean((y_val - X_val @ path.coef(a)) ** 2) / data.y.var() for a in alphas])
    mean, spread = np.mean(errors, axis=0), np.std(errors, axis=0, ddof=1) / np.sqrt(folds)
    best = int(mean.argmin())
    choices = {"min": best, "1se": int(np.argmax(mean <= mean[best] + spread[best]))}
    sizes = np.array([np.count_nonzero(whole.coef(alpha)) for alpha in alphas])
    return KFoldCurve(ratios, mean, spread, sizes, choices)


def _split(data: Dataset, train: NDArray, test: NDArray) -> tuple[NDArray, ...]:
    """Centre and scale both parts by the training rows alone."""
    X, y = StandardScaler().fit(data.X[train]).transform(data.X), data.y - data.y[train].mean()
    return X[train], y[train], X[test], y[test]


def plot_training(
    ratios: NDArray, curves: Mapping[str, tuple[NDArray, NDArray]], shift: float
) -> Figure:
    """Draw the least objective, the band within `shift` of it, and its loss term alone."""
    figure, panels = new_figure(PENALTY_RATIO, r"objective / $P_\alpha(0)$", *curves)
    for panel, (curve, loss) in zip(panels, curves.values(), strict=True):
        panel.plot(ratios, curve, **EXACT.line(label="exact minimum"))
        panel.plot(ratios, loss, **CONTROL.line(label="control: the loss alone", linestyle="--"))
        band = SAFE.line(label=f"within {shift:g} of it", alpha=0.25, linewidth=0)
        panel.fill_between(ratios, curve, curve + shift, **band)
    add_legend(figure)
    return figure


def plot_validation(ratios: NDArray, curves: Mapping[str, NDArray], every: int) -> Figure:
    """Draw validation curves, and the grid made of every so many of their points."""
    figure, panels = new_figure(PENALTY_RATIO, "validation error / empty model's", *curves)
    for panel, curve in zip(panels, curves.values(), strict=True):
        panel.semilogx(ratios[::every], curve[::every], **GRID.points(markersize=3))
        panel.plot(ratios, curve, **EXACT.line(linewidth=0.9))
        lowest = EXACT.points(label="lowest point", markersize=11)
        panel.plot(ratios[curve.argmin()], curve.min(), **lowest)
    add_legend(figure)
    return figure


def plot_k_fold(
    ratios: NDArray, curves: Mapping[str, tuple[NDArray, NDArray, Mapping[str, int]]]
) -> Figure:
    """Draw each mean error with its standard error, and the choices of the two rules."""
    figure, panels = new_figure(PENALTY_RATIO, "CV error / variance of y", *curves)
    for panel, (mean, spread, choices) in zip(panels, curves.values(), strict=True):
        panel.semilogx(ratios, mean, **GRID.line(label="mean, with one standard error"))
        panel.fill_between(ratios, mean - spread, mean + spread, color=GRID.color, alpha=0.2)
        level = (mean + spread)[choices["min"]]
        panel.axhline(level, color=MUTED, linestyle=":", label="minimum plus one standard error")
        for (rule, t), marker in zip(choices.items(), "vs", strict=True):
            panel.plot(ratios[t], mean[t], marker, color=INK, label=f"{rule} rule")
    add_legend(figure, columns=2)
    return figure
