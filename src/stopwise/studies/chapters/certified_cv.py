"""Why the bound works, what branch and bound costs, and the order in which it solves."""

import re

import numpy as np
from matplotlib.figure import Figure

from stopwise._numeric import Floats
from stopwise.datasets import Dataset
from stopwise.plotting.style import INK, METHODS, MUTED, add_legend, new_figure
from stopwise.studies.cross_validation import shuffled_folds
from stopwise.studies.reference.newton import newton_path
from stopwise.tuning.cv.curve import CVPath
from stopwise.tuning.cv.estimators import SafeElasticNetCV
from stopwise.tuning.validation import validation_path

_ALPHA = r"penalty $\alpha$"


def least_values(data: Dataset, alphas: Floats, tau: float, seed: int) -> tuple[Floats, ...]:
    """Return the Lasso's least value of P + tau E on one split, its slope in alpha, and E.

    The data are centred and scaled once, and there is no intercept.
    """
    train, test = shuffled_folds(data, seed)[0]
    X, y = data.standardized().X, (data.y - data.y.mean()) / data.y.std()
    weights = np.zeros(len(y))
    weights[train], weights[test] = 1 / len(train), 2 * tau / len(test)
    roots = np.sqrt(len(y) * weights)
    coefs, _ = newton_path(roots[:, None] * X, roots * y, alphas, fit_intercept=False)
    squares, norms = (y - coefs @ X.T) ** 2, np.abs(coefs).sum(axis=1)
    return squares @ weights / 2 + alphas * norms, norms, squares[:, test].mean(axis=1)


def plot_idea(data: Dataset, ends: tuple[float, float], tau: float, seed: int) -> Figure:
    """Draw the two least values, what solves at two penalties say of them, and the bound."""
    alphas = np.linspace(1.2 * ends[1], 0.5 * ends[0], 121)
    (plain, norms, errors), (augmented, *_) = (
        least_values(data, alphas, t, seed) for t in (0, tau)
    )
    solved = np.abs(alphas[:, None] - ends).argmin(axis=0)
    inside = slice(solved[1], solved[0] + 1)
    cell = alphas[inside]
    chord = np.interp(cell, alphas[solved], augmented[solved])
    tangents = (plain[solved] + norms[solved] * (cell[:, None] - alphas[solved])).min(axis=1)

    titles = f"two least values, {data.name}", r"their distance divided by $\tau$"
    figure, (left, right) = new_figure(_ALPHA, "objective", *titles, height=3.7, sharey=False)
    proven, upper, lower = (METHODS[key].color for key in ("safe-cv", "two-step", "lasso-cv"))
    for values, line, color, names in [
        (augmented, chord, upper, (r"$\min\, (P + \tau E)$", r"chord of $\min\, (P + \tau E)$")),
        (plain, tangents, lower, (r"$\min\, P$", r"tangents of $\min\, P$")),
    ]:
        left.plot(alphas, values, color=color, label=names[0])
        left.plot(cell, line, "--", color=color, label=names[1])
        left.plot(alphas[solved], values[solved], "o", color=color)
    left.fill_between(cell, tangents, chord, color=proven, alpha=0.2, linewidth=0)
    right.plot(alphas, errors, color=INK, label="validation error")
    right.plot(
        alphas, (augmented - plain) / tau, ":", color=INK, label="bound from the solid curves"
    )
    bound = (chord - tangents) / tau
    right.plot(cell, bound, color=proven, label="bound from the dashed lines")
    right.fill_between(cell, 0, bound, color=proven, alpha=0.2, linewidth=0)
    right.set(ylabel="error", ylim=(0, None))
    add_legend(figure, columns=3)
    return figure


def solve_counts(data: Dataset, rtol: float, seed: int) -> dict[str, object]:
    """Count the solves that certify one hold-out error, by both methods on the same problem.

    The grid's ``eps_v`` is the change in the best residual's norm that changes its square by rtol.
    """
    train, test = shuffled_folds(data, seed)[0]
    X, y = data.standardized().X, data.y / data.y.std()
    model = SafeElasticNetCV(rtol=rtol, cv=[(train, test)], standardize=False, alpha_min_ratio=1e-3)
    model.fit(X, y)
    eps_v = (np.sqrt(1 + rtol) - 1) * np.sqrt(len(test) * model.cv_min_error_)
    try:
        path = validation_path(X[train], y[train], X[test], y[test], eps_v=eps_v, max_points=2)
        size = f"{len(path.alphas)}"
    except ValueError as refusal:
        size = re.findall(r"about [\d,]*\d", str(refusal))[0]
    return {
        "data": data.name,
        "`rtol`": f"{rtol:g}",
        "branch and bound": model.n_solves_,
        "safe validation grid": size,
    }


def plot_order(path: CVPath, chosen: float, title: str) -> Figure:
    """Draw when each alpha was solved."""
    figure, (panel,) = new_figure(_ALPHA, "solve number", title, height=2.8)
    panel.semilogx(path.alphas, path.order + 1, **METHODS["safe-cv"].points(label="solved points"))
    panel.axvline(chosen, color=MUTED, linestyle=":", label="chosen")
    add_legend(figure)
    return figure
