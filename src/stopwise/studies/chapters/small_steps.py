"""The experiments and the figure of the chapter on boosting with small steps."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from matplotlib.figure import Figure
from sklearn.model_selection import KFold

from stopwise import EarlyStoppedBoosting, EarlyStoppedOMP, PathDisplay, SafeLassoCV, lasso_path
from stopwise._numeric import Floats, Indices
from stopwise.datasets import Dataset, load_diabetes, load_gasoline, load_golub
from stopwise.plotting.style import add_legend, new_figure

Choice = Callable[[EarlyStoppedBoosting, int], int]
"""Picks a step from a fit to n rows."""


def step_identity_error(data: Dataset, rate: float, factor: float) -> float:
    """Return the worst relative error of: a step gains ``factor`` times its squared correlation."""
    X, y = data.standardized().X, data.y
    path = EarlyStoppedBoosting(rate, max_iter=50).fit(X, y).path_
    steps = range(len(path.residuals))
    residuals = np.array([y - X @ path.coef(m) - path.intercept(m) for m in steps])
    largest = np.abs(residuals[:-1] @ X).max(axis=1) / len(y)
    gains = -np.diff(np.mean(residuals**2, axis=1))
    return float(np.abs(factor * largest**2 / gains - 1).max())


def distance_to_lasso(rate: float, correlation: float, rng: np.random.Generator) -> float:
    """Return the largest distance to the Lasso at alpha = c_m, over ``rate * c_m``."""
    n, p = 200, 40
    draws = rng.standard_normal((n, p + 1))
    unit = np.linalg.qr(draws - draws.mean(axis=0))[0] * np.sqrt(n)
    X = np.sqrt(1 - correlation) * unit[:, :p] + np.sqrt(correlation) * unit[:, p:]
    y = X @ rng.standard_normal(p) + rng.standard_normal(n)
    path, lasso = EarlyStoppedBoosting(rate, max_iter=400).fit(X, y).path_, lasso_path(X, y)
    shares = []
    for m in range(1, len(path.residuals)):
        alpha = float(np.abs((y - X @ path.coef(m)) @ X).max()) / n
        if lasso.alphas[-1] < alpha < lasso.alphas[0]:
            shares.append(np.abs(path.coef(m) - lasso.coef(alpha)).max() / (rate * alpha))
    return float(max(shares))


def other_targets(
    X: Floats, count: int, rng: np.random.Generator
) -> Iterator[tuple[Floats, Floats]]:
    """Yield problems in which a random column is predicted from the others."""
    for j in rng.choice(X.shape[1], count, replace=False):
        yield np.delete(X, j, axis=1), X[:, j]


def held_out_errors(X: Floats, y: Floats, models: Iterable[object], seed: int) -> Floats:
    """Return each model's mean squared error and mean size over five shuffled folds, as 2 rows."""
    folds, results = list(KFold(5, shuffle=True, random_state=seed).split(X)), []
    for model in models:
        scores = []
        for train, test in folds:
            fit = model.fit(X[train], y[train])  # type: ignore[attr-defined]
            scores.append((np.mean((fit.predict(X[test]) - y[test]) ** 2), fit.get_support().sum()))
        results.append(np.mean(scores, axis=0))
    return np.transpose(results)


def shipped_tables(genes: int, seed: int) -> tuple[dict[str, float], list[dict[str, object]]]:
    """Return each method's error over the Lasso's in geometric mean, and a table of the parts."""
    models = {
        "Lasso": SafeLassoCV(),
        "boosting": EarlyStoppedBoosting(),
        "full steps": EarlyStoppedBoosting(1.0),
        "OMP": EarlyStoppedOMP(),
    }
    tables = load_diabetes(), load_gasoline(), load_golub()
    groups = {data.name: [(data.X, data.y)] for data in tables}
    rng = np.random.default_rng(seed)
    groups[f"{genes} leukemia genes"] = list(other_targets(tables[-1].X, genes, rng))
    rows, logs = [], []
    for name, problems in groups.items():
        results = np.array([held_out_errors(X, y, models.values(), seed) for X, y in problems])
        logs.append(np.log(results[:, 0] / results[:, 0, :1]))
        cells = zip(models, np.exp(logs[-1].mean(axis=0)), results[:, 1].mean(axis=0), strict=True)
        row: dict[str, object] = {"target": name}
        rows.append(row | {label: f"{ratio:.2f} ({size:.0f})" for label, ratio, size in cells})
    return dict(zip(models, np.exp(np.vstack(logs).mean(axis=0)).tolist(), strict=True)), rows


def _sizes(model: EarlyStoppedBoosting) -> Indices:
    """Return the number of columns used after each step, from step 0."""
    entries = np.unique(model.path_.selected, return_index=True)[1]
    return np.searchsorted(np.sort(entries), np.arange(model.n_iter_ + 1))


def kept(model: EarlyStoppedBoosting, _: int) -> int:
    """Return the step that the estimator kept."""
    return model.n_steps_


def plain_gcv(model: EarlyStoppedBoosting, n: int) -> int:
    """Return the step with the least generalised cross-validation error, counting columns."""
    return int(np.argmin(model.path_.residuals / np.maximum(n - 1 - _sizes(model), 1e-9) ** 2))


def impatient(model: EarlyStoppedBoosting, _: int) -> int:
    """Return the step that the rule would keep without its first trial of many columns."""
    sizes, best = _sizes(model), 0
    for m, value in enumerate(model.criterion_):
        best = m if value < model.criterion_[best] else best
        if sizes[m] >= sizes[best] + max(10, sizes[best] / 2):
            break
    return best


def simulated_errors(
    n: int, beta: Floats, runs: int, rng: np.random.Generator, *choices: Choice
) -> Floats:
    """Return each choice's mean error on new rows, for Gaussian columns and unit noise."""
    errors = np.ones((runs, len(choices)))
    for run in errors:
        X = rng.standard_normal((n, len(beta)))
        model = EarlyStoppedBoosting().fit(X, X @ beta + rng.standard_normal(n))
        for place, choice in enumerate(choices):
            m = choice(model, n)
            run[place] += np.sum((model.path_.coef(m) - beta) ** 2) + model.path_.intercept(m) ** 2
    return errors.mean(axis=0)


def plot_paths(data: Dataset) -> Figure:
    """Draw the coefficients of OMP and of boosting against the step."""
    figure, panels = new_figure("", "", "OMP", "boosting with small steps", height=3.8)
    X = data.standardized().X
    for model, panel in zip((EarlyStoppedOMP(), EarlyStoppedBoosting()), panels, strict=True):
        display = PathDisplay.from_estimator(model.fit(X, data.y), ax=panel)
        for column, line in zip(display.columns, display.lines_, strict=True):
            line.set(color=f"C{column}", linestyle="-", label=data.feature_names[column])
        panel.legend().remove()
    panels[1].set_xscale("symlog", linthresh=10)
    panels[1].set_xlim(left=0)
    add_legend(figure, columns=6)
    return figure
