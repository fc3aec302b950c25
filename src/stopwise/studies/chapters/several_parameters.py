"""The triangles of a certificate over two parameters, and what they cost and gain."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from stopwise._numeric import Floats
from stopwise.datasets import Dataset
from stopwise.plotting.displays import CVDisplay
from stopwise.plotting.style import INK, METHODS, MUTED, WIDTH, add_legend, new_figure
from stopwise.studies.cross_validation import refit

SEVEN = (0.1, 0.5, 0.7, 0.9, 0.95, 0.99, 1.0)


def plane(alphas: Floats, l1_ratios: Floats) -> Floats:
    """Return the weights of the two penalty terms, on the last axis."""
    return np.stack([alphas * l1_ratios, alphas * (1 - l1_ratios)], axis=-1)


def parameters(alphas: Floats, l1_ratios: Floats) -> Floats:
    """Return the two parameters as they are, on the last axis."""
    return np.stack([alphas, l1_ratios], axis=-1)


def miscovered(model: Any, probes: int, seed: int, coordinates: Any = plane) -> int:
    """Count the random penalties of the range that do not lie in exactly one triangle."""
    rng, surface = np.random.default_rng(seed), model.cv_surface_
    ends = np.log([model.l1_ratio_range, np.multiply(model.alpha_range_, model.l1_ratio_)])
    l1_ratios, lasso_parts = np.exp(rng.uniform(ends[:, :1], ends[:, 1:], (2, probes)))
    alphas = lasso_parts / l1_ratios
    points = np.column_stack([coordinates(alphas, l1_ratios), np.ones(probes)])
    solved = coordinates(surface.alphas, surface.l1_ratios)
    corners = np.column_stack([solved, np.ones(len(solved))])[surface.cells]
    holders = sum((points @ inverse >= 0).all(axis=1) for inverse in np.linalg.pinv(corners))
    return int(np.count_nonzero(holders != 1))


def compare(model: Any, data: Dataset) -> tuple[dict[str, object], dict[str, object]]:
    """Return a range's cost and its gain, beside seven ratios and beside single ones."""
    seven, half, lasso = (
        refit(model, data, l1_ratio_range=None, l1_ratio=ratios) for ratios in (SEVEN, 0.5, 1.0)
    )
    cost = {
        "ratio 0.5": half.n_solves_,
        "seven ratios": seven.n_solves_,
        "the whole range": model.n_solves_,
        "triangles": len(model.cv_surface_.cells),
        "certified": "yes" if model.certified_ else "no",
    }
    others = {"gain on ratio 1": lasso, "gain on ratio 0.5": half, "gain on seven ratios": seven}
    gain = {
        name: f"{100 * (1 - model.cv_min_error_ / other.cv_min_error_):z.2f}%"
        for name, other in others.items()
    }
    return cost, {"chosen ratio": f"{model.l1_ratio_:.2f}", **gain}


def plot_plane(model: Any, title: str) -> Figure:
    """Draw a search's triangles where their edges are straight."""
    surface = model.cv_surface_
    nu, mu = plane(surface.alphas, surface.l1_ratios).T / (model.alpha_range_[1] * model.l1_ratio_)
    labels = r"$\ell_1$ weight $\nu / \nu_{\max}$", r"ridge weight $s \mu / \nu_{\max}$"
    figure, (panel,) = new_figure(*labels, title, height=3.0)
    panel.triplot(nu, mu, surface.cells, color=MUTED, linewidth=0.8, label="cells")
    panel.plot(nu, mu, **METHODS["safe-cv"].points(label="nodes", markersize=4))
    for ratio in model.l1_ratio_range:
        panel.text(1.02, (1 - ratio) / ratio, rf"$\ell = {ratio:g}$", color=INK, va="center")
    panel.set_xlim(0, 1.12)
    panel.grid(visible=False)
    add_legend(figure)
    return figure


def plot_surfaces(models: Mapping[str, Any]) -> Figure:
    """Draw fitted ranges of ratios, one above the other."""
    figure = Figure(figsize=(WIDTH, 2.9 * len(models)), layout="constrained")
    for row, (title, model) in enumerate(models.items(), 1):
        panel = CVDisplay.from_estimator(model, ax=figure.add_subplot(len(models), 1, row)).ax_
        panel.legend().remove()
        panel.set_title(title, loc="left", fontsize=10)
    add_legend(figure)
    return figure
