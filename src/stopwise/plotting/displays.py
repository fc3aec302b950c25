"""Plots of fitted models, in the style of scikit-learn's displays. They need only matplotlib."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted
lazy from matplotlib.axes import Axes

from stopwise._numeric import Floats, Indices
from stopwise.boosting.path import OMPPath
from stopwise.boosting.small_steps import BoostingPath
from stopwise.tuning.cv.curve import CVPath, CVSurface
from stopwise.tuning.cv.estimators import SafePoissonCV
from stopwise.tuning.cv.refit import InterpolatedPath
from stopwise.tuning.exact_path import LassoPath
from stopwise.tuning.safe_path import SafePath

Path = LassoPath | InterpolatedPath | SafePath | OMPPath | BoostingPath

_ALPHA = r"penalty $\alpha$"
_ERROR = "cross-validation error"
_PER_DECADE = 50
_MOST_STEPS = 1000
_MOST_BARS = 30
_MOST_NAMED, _COLOURS = 10, 5
_CHOICES = {"least error": ":", "one-standard-error rule": "--"}
_OVER_LINES: dict[str, Any] = {"frameon": True, "edgecolor": "none", "framealpha": 0.9}
"""A legend inside the axes has a ground, so that no vertical line strikes out its words."""
_OFF_SCALE = 5.0
"""The axis of errors ends at this multiple of the error at the top of the range."""

_THRESHOLDS = {
    "discrepancy": "stop at or under this",
    "two-step": "stop at or under this",
    "residual-ratio": "stop at or over this",
    "hdaic": "needed to beat all earlier steps",
    "false-discovery": "needed to beat all earlier steps",
    "leave-one-out": "needed to beat all earlier steps",
}


class _Display:
    ax_: Axes

    def plot(self, ax: Axes | None = None) -> Self:
        """Draw on ``ax``, or on a new pyplot figure, and set ``ax_`` and ``figure_``."""
        if ax is None:
            try:
                from matplotlib import pyplot
            except ImportError as error:
                raise ImportError(
                    f"{type(self).__name__} needs matplotlib: python -m pip install matplotlib"
                ) from error
            ax = pyplot.subplots(layout="constrained")[1]
        self.ax_, self.figure_ = ax, ax.figure
        self._draw(ax)
        return self

    def _draw(self, ax: Axes) -> None:
        raise NotImplementedError


def _require(estimator: Any, attribute: str, remedy: str) -> None:
    check_is_fitted(estimator)
    if not hasattr(estimator, attribute):
        raise TypeError(f"{type(estimator).__name__} has no {attribute}. {remedy}")


@dataclass(eq=False)
class CVDisplay(_Display):
    """The cross-validation error at the solved points, and the band down to its proven bound.

    The exact curve never goes under the band. The band's upper edge only joins the solved points.
    Bars span one standard error either way, and two lines mark the choices of ``selection``.
    Crosses mark the rough solves with which a large fit probes under its proved range.

    For a fit with ``l1_ratio_range``, the axes are alpha and the ratio, and the colour is the
    error, interpolated between the solved points. The lines are the edges of the certificate's
    triangles. They are straight in the weights of the two penalty terms, and so curved here.

    Parameters
    ----------
    paths : list of CVPath
        One curve for each ``l1_ratio``.
    alpha, error : float
        The chosen penalty and its error.
    surface : CVSurface, optional
        If given, it is drawn in place of the curves, and ``paths`` holds the chosen ratio's alone.
    label : str, default "cross-validation error"
        What the error is called.
    choices : tuple of float, optional
        The penalty of least error and that of the one-standard-error rule, to be marked.

    Attributes
    ----------
    ax_, figure_
        The matplotlib axes and figure.

    Examples
    --------
    >>> from stopwise import CVDisplay, SafeElasticNetCV
    >>> from stopwise.datasets import load_diabetes
    >>> data = load_diabetes()
    >>> CVDisplay.from_estimator(SafeElasticNetCV().fit(data.X, data.y)).ax_.get_xscale()
    'log'
    """

    paths: list[CVPath] = field(repr=False)
    alpha: float
    error: float
    surface: CVSurface | None = field(default=None, repr=False)
    label: str = _ERROR
    choices: tuple[float, ...] = ()

    @classmethod
    def from_estimator(cls, estimator: Any, *, ax: Axes | None = None) -> Self:
        """Plot a fitted SafeLassoCV, SafeElasticNetCV, SafeLogisticCV or SafePoissonCV."""
        remedy = "Pass a SafeLassoCV, SafeElasticNetCV, SafeLogisticCV or SafePoissonCV."
        _require(estimator, "cv_paths_", remedy)
        label = "cross-validation deviance" if isinstance(estimator, SafePoissonCV) else _ERROR
        chosen = estimator.alpha_, estimator.cv_error_
        return cls(
            estimator.cv_paths_, *chosen, estimator.cv_surface_, label, _choices(estimator)
        ).plot(ax)

    def _draw(self, ax: Axes) -> None:
        from stopwise.plotting.style import INK
        from stopwise.plotting.surface import draw_surface

        ax.set(xscale="log", xlabel=_ALPHA)
        star: dict[str, Any] = {"color": INK, "markersize": 11, "label": "chosen"}
        if self.surface is None:
            self._draw_curves(ax)
            _mark_choices(ax, self.choices)
            ax.plot(self.alpha, self.error, "*", **star)
            ax.legend(**_OVER_LINES)
        else:
            draw_surface(ax, self.surface, self.label)
            _mark_choices(ax, self.choices)
            ax.plot(self.alpha, self.paths[0].l1_ratio, "*", markerfacecolor="white", **star)
            ax.legend(frameon=False, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)

    def _draw_curves(self, ax: Axes) -> None:
        from stopwise.plotting.style import METHODS

        alone = len(self.paths) == 1
        for path in self.paths:
            (line,) = ax.plot(
                path.alphas,
                path.errors,
                marker="o",
                markersize=3 if len(path.alphas) < 200 else 1,
                linewidth=0.8,
                color=METHODS["safe-cv"].color if alone else None,
                label="solved points" if alone else f"l1_ratio = {path.l1_ratio:g}",
            )
            alphas, bounds = np.repeat(path.edges, 2)[1:-1], np.repeat(path.lower_bounds, 2)
            chords = np.interp(-np.log(alphas), -np.log(path.alphas), path.errors)
            label = "down to the proven bound" if path is self.paths[-1] else None
            shade: dict[str, Any] = {"color": line.get_color(), "alpha": 0.25, "linewidth": 0}
            ax.fill_between(alphas, bounds, np.maximum(chords, bounds), label=label, **shade)
            _draw_bars(ax, path, line.get_color(), label and "one standard error")
            if len(path.probed_alphas):
                probed = path.probed_alphas, path.probed_errors
                ax.plot(*probed, "x", color=line.get_color(), label=label and "probed, not proved")
        ax.set_ylabel(self.label)
        ceiling = _OFF_SCALE * self.paths[0].errors[0]
        if 0 < ceiling < max(path.errors.max() for path in self.paths):
            ax.set_ylim(0, ceiling)


def _draw_bars(ax: Axes, path: CVPath, color: Any, label: str | None) -> None:
    """Draw the standard errors of some solved points, evenly spread along the axis."""
    if path.standard_errors is None or np.isnan(path.standard_errors).all():
        return
    wanted = np.geomspace(path.alphas[0], path.alphas[-1], _MOST_BARS)
    some = np.unique(np.searchsorted(-path.alphas, -wanted).clip(max=len(path.alphas) - 1))
    errors, spread = path.errors[some], path.standard_errors[some]
    style: dict[str, Any] = {"color": color, "linewidth": 0.6, "alpha": 0.6, "label": label}
    ax.vlines(path.alphas[some], errors - spread, errors + spread, **style)


def _choices(estimator: Any) -> tuple[float, ...]:
    """Return both choices of a cross-validated fit. A pickle of 0.1.0 knows only one."""
    known = hasattr(estimator, "alpha_min_") and hasattr(estimator, "alpha_1se_")
    return (estimator.alpha_min_, estimator.alpha_1se_) if known else ()


def _mark_choices(ax: Axes, choices: tuple[float, ...]) -> None:
    for alpha, (label, style) in reversed(list(zip(choices, _CHOICES.items(), strict=False))):
        _mark(ax, alpha, label, style)


@dataclass(eq=False)
class PathDisplay(_Display):
    """The coefficients along a path, with one line for each column that is ever used.

    Parameters
    ----------
    positions : ndarray of shape (k,)
        The penalties, or the steps of OMP or boosting as integers.
    columns : ndarray of shape (s,)
        The columns of X that are drawn. In a multinomial model, each has a line for every class
        that uses it.
    coefs : ndarray of shape (k, s)
        Their coefficients.
    chosen : int or float, optional
        A step or a penalty to mark.
    names : list of str, optional
        A name for each line; by default "column j". The ten largest lines at the end of the path
        get a colour and a place in the legend, and the others are grey.
    choices : tuple of float, optional
        As in :class:`CVDisplay`. They are marked in place of ``chosen``.

    Attributes
    ----------
    ax_, figure_
        The matplotlib axes and figure.
    lines_ : list of Line2D
        One for each of ``columns``.

    Examples
    --------
    >>> from stopwise import PathDisplay, lasso_path
    >>> from stopwise.datasets import load_diabetes
    >>> data = load_diabetes().standardized()
    >>> len(PathDisplay.from_path(lasso_path(data.X, data.y)).lines_)
    10
    """

    positions: Floats | Indices = field(repr=False)
    columns: Indices = field(repr=False)
    coefs: Floats = field(repr=False)
    chosen: float | None = None
    names: list[str] | None = field(default=None, repr=False)
    choices: tuple[float, ...] = ()

    @classmethod
    def from_path(
        cls, path: Path, *, feature_names: Iterable[str] | None = None, ax: Axes | None = None
    ) -> Self:
        """Plot the result of ``lasso_path``, ``safe_path`` or ``omp_path``, or a ``path_``.

        ``feature_names`` has one name for each column of X, and names the lines in the legend.
        """
        positions, places, coefs = _tabulate(path)
        if isinstance(path, InterpolatedPath):
            places = places % path.coef(path.alphas[0]).shape[-1]
        known = None if feature_names is None else list(feature_names)
        names = None if known is None else [str(known[j]) for j in places]
        return cls(positions, places, coefs, names=names).plot(ax)

    @classmethod
    def from_estimator(cls, estimator: Any, *, ax: Axes | None = None) -> Self:
        """Plot a fitted estimator's ``path_``, and mark the step or the penalty that it chose."""
        _require(estimator, "path_", "Refit it, or use from_path on the result of a path function.")
        chosen = estimator.alpha_ if hasattr(estimator, "alpha_") else _kept(estimator)
        positions, places, coefs = _tabulate(estimator.path_)
        outputs, columns = np.divmod(places, estimator.n_features_in_)
        known = getattr(estimator, "feature_names_in_", None)
        names = [f"column {j}" if known is None else str(known[j]) for j in columns]
        if estimator.coef_.ndim == 2:
            names = [
                f"{n}, class {c}" for n, c in zip(names, estimator.classes_[outputs], strict=True)
            ]
        return cls(positions, columns, coefs, chosen, names, _choices(estimator)).plot(ax)

    def _draw(self, ax: Axes) -> None:
        from stopwise.plotting.style import MUTED

        self.lines_ = ax.plot(self.positions, self.coefs, linewidth=0.6, color=MUTED, alpha=0.5)
        names = self.names or [f"column {j}" for j in self.columns]
        ranks = np.argsort(-np.abs(self.coefs[-1]), kind="stable")
        for rank, t in enumerate(ranks[:_MOST_NAMED]):
            # A name is text, so a dollar starts no formula, and an underscore hides no entry.
            label = "\u200b" * names[t].startswith("_") + names[t].replace("$", r"\$")
            style = "-" if rank < _COLOURS else "--"
            self.lines_[t].set(label=label, color=f"C{rank % _COLOURS}", ls=style, lw=1.2, alpha=1)
        if len(ranks) > _MOST_NAMED:
            self.lines_[ranks[_MOST_NAMED]].set_label(f"{len(ranks) - _MOST_NAMED} more")
        ax.set_ylabel("coefficient")
        if self.positions.dtype.kind == "i":
            _step_axis(ax, self.chosen)
        else:
            ax.set(xscale="log" if self.positions.min() > 0 else "linear", xlabel=_ALPHA)
            _mark(ax, None if self.choices else self.chosen, "chosen")
            _mark_choices(ax, self.choices)
        if len(ranks) or self.chosen is not None:
            ax.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5), fontsize="small")


def _kept(estimator: Any) -> int:
    return int(getattr(estimator, "n_steps_", len(estimator.selected_)))


def _tabulate(path: Path) -> tuple[Floats | Indices, Indices, Floats]:
    if isinstance(path, OMPPath | BoostingPath):
        steps = np.arange(len(path.residuals))
        if isinstance(path, BoostingPath) and len(steps) > _MOST_STEPS:
            steps = np.unique(np.geomspace(1, len(steps), _MOST_STEPS).round().astype(np.intp) - 1)
        columns = np.array(list(dict.fromkeys(path.selected)), dtype=np.intp)
        return steps, columns, np.array([path.coef(int(m))[columns] for m in steps])
    if isinstance(path, SafePath):
        columns = np.flatnonzero(path.coefs.any(axis=0))
        return path.alphas, columns, path.coefs[:, columns]
    if not isinstance(path, LassoPath | InterpolatedPath):
        raise TypeError(
            f"path must come from lasso_path, safe_path or omp_path; got {type(path).__name__}."
        )
    alphas, high, low = path.alphas, path.alphas[0], path.alphas[-1]
    used = np.unique(np.concatenate([np.flatnonzero(path.coef(alpha)) for alpha in alphas]))
    if low > 0:  # a straight segment is curved on a log axis
        fill = np.geomspace(low, high, int(_PER_DECADE * np.log10(high / low)) + 2)
        alphas = np.union1d(alphas, fill)[::-1]
    return alphas, used, np.array([path.coef(alpha).take(used) for alpha in alphas])


def _step_axis(ax: Axes, kept: float | None) -> None:
    ax.set_xlabel("step $m$")
    ax.locator_params(axis="x", integer=True)
    _mark(ax, kept, f"kept: step {kept}")


def _mark(ax: Axes, position: float | None, label: str, style: str = ":") -> None:
    from stopwise.plotting.style import MUTED

    if position is not None:
        ax.axvline(position, color=MUTED, linestyle=style, label=label)


@dataclass(eq=False)
class StoppingDisplay(_Display):
    """The mean squared residuals of OMP or boosting, against what the rule compared them with.

    The discrepancy and two-step rules stop at the first residual at or under the threshold, and the
    two-step rule may then go back. The residual-ratio rule stops at the first at or over it. HDAIC,
    OMP's default rule and boosting's leave-one-out rule keep the last step that is under it.

    Parameters
    ----------
    residuals, thresholds : ndarray of shape (n_iter + 1,)
        Their values from step 0. Thresholds that are infinite or negative are not drawn.
    kept : int
        The step whose model is kept.
    rule : str
        The rule's name, as in :class:`EarlyStoppedOMP`, or ``"leave-one-out"`` for boosting.

    Attributes
    ----------
    ax_, figure_
        The matplotlib axes and figure.

    Examples
    --------
    >>> from stopwise import EarlyStoppedOMP, StoppingDisplay
    >>> from stopwise.datasets import load_gasoline
    >>> data = load_gasoline()
    >>> StoppingDisplay.from_estimator(EarlyStoppedOMP().fit(data.X, data.y)).rule
    'false-discovery'
    """

    residuals: Floats = field(repr=False)
    thresholds: Floats = field(repr=False)
    kept: int
    rule: str

    @classmethod
    def from_estimator(cls, estimator: Any, *, ax: Axes | None = None) -> Self:
        """Plot a fitted EarlyStoppedBoosting, EarlyStoppedOMP or EarlyStoppedOMPClassifier."""
        _require(estimator, "thresholds_", "Pass an EarlyStoppedOMP or EarlyStoppedBoosting.")
        kept, rule = _kept(estimator), getattr(estimator, "rule", "leave-one-out")
        return cls(estimator.path_.residuals, estimator.thresholds_, kept, rule).plot(ax)

    def _draw(self, ax: Axes) -> None:
        from stopwise.plotting.style import INK, METHODS

        is_default = self.rule == "false-discovery"
        method = METHODS["fdr" if is_default else self.rule]
        shown = np.isfinite(self.thresholds) & (self.thresholds >= 0)
        label = f"{method.label if is_default else self.rule}: {_THRESHOLDS[self.rule]}"
        ax.plot(self.residuals, "o-", color=INK, markersize=3, linewidth=1, label="residual")
        ax.plot(np.where(shown, self.thresholds, np.nan), "_--", **method.line(label=label))
        # An exact fit would stretch a log axis down to rounding error.
        logarithmic = self.residuals.min() > 1e-12 * self.residuals[0]
        ax.set(yscale="log" if logarithmic else "linear", ylabel="mean squared residual $r_m^2$")
        _step_axis(ax, self.kept)
        ax.legend(**_OVER_LINES)
