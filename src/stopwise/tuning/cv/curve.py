"""What the search needs from the cross-validation curve of one ``l1_ratio``."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np

from stopwise._numeric import Floats, Indices
from stopwise._progress import Tick
from stopwise.losses import Loss
from stopwise.penalty import Penalty
from stopwise.solvers.proximal.columns import Pool
from stopwise.solvers.proximal.ties import find_ties
from stopwise.tuning.cv.folds import Fold, Workers
lazy from stopwise.tuning.cv.nodes import Nodes

_TALL = 8
_LARGE = 1e8
"""A problem is large if following its path to full rank takes more operations than this."""

ROUNDING = 1e-9
"""Lower bounds are reduced by this share, as an allowance for floating-point arithmetic."""


@dataclass(frozen=True)
class CVPath:
    """The cross-validation curve of one ``l1_ratio``, as far as the search has learnt it.

    Attributes
    ----------
    l1_ratio : float
        The penalty's mix.
    alphas : ndarray of shape (k,)
        The solved points, decreasing. For the Lasso, the kinks of all folds, thinned out if
        ``fold_errors`` would otherwise hold over a million numbers.
    errors : ndarray of shape (k,)
        The error of the computed solutions there. Far from the minimum, the Elastic Net is solved
        only as accurately as the certificate needs.
    edges : ndarray of shape (m + 1,)
        A decreasing partition of the range.
    lower_bounds : ndarray of shape (m,)
        The exact error is at least ``lower_bounds[i]`` from ``edges[i + 1]`` to ``edges[i]``.
    order : ndarray of shape (k,)
        When each point was solved, from 0.
    fold_errors : ndarray of shape (k, number of folds)
        Each fold's error. Their mean is ``errors``.
    standard_errors : ndarray of shape (k,)
        The standard error of that mean, as the one-standard-error rule uses it. It is NaN for a
        single split. This and ``fold_errors`` are None in a model pickled by version 0.1.0.
    probed_alphas, probed_errors : ndarray
        The probes under the range, decreasing, and the errors of their rough solutions. Nothing is
        proved there. They are empty unless a large fit chose its own range.

    Examples
    --------
    >>> from stopwise import SafeLassoCV
    >>> from stopwise.datasets import load_diabetes
    >>> data = load_diabetes()
    >>> (curve,) = SafeLassoCV().fit(data.X, data.y).cv_paths_
    >>> curve.l1_ratio, round(float(curve.lower_bounds.min()))
    (1.0, 2972)
    """

    l1_ratio: float
    alphas: Floats
    errors: Floats
    edges: Floats
    lower_bounds: Floats
    order: Floats
    fold_errors: Any = None
    standard_errors: Any = None
    probed_alphas: Floats = field(default_factory=lambda: np.empty(0))
    probed_errors: Floats = field(default_factory=lambda: np.empty(0))

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Open a pickle of this or any earlier release."""
        vars(self).update(vars(CVPath(**state)))


@dataclass(frozen=True)
class CVSurface:
    """The cross-validation error over alpha and a range of ``l1_ratio``, with its certificate.

    Attributes
    ----------
    alphas, l1_ratios, errors : ndarray of shape (k,)
        The solved points, in the order of solving, and the errors of the computed solutions.
    cells : ndarray of shape (m, 3)
        Triangles that cover the range, each given by three of those points. Their edges are
        straight in the plane of ``alpha * l1_ratio`` and ``alpha * (1 - l1_ratio)``.
    lower_bounds : ndarray of shape (m,)
        The exact error is at least this on the whole of each triangle.

    Examples
    --------
    >>> from stopwise import SafeElasticNetCV
    >>> from stopwise.datasets import load_diabetes
    >>> data = load_diabetes()
    >>> model = SafeElasticNetCV(l1_ratio_range=(0.1, 1)).fit(data.X, data.y)
    >>> float(model.cv_surface_.lower_bounds.min()) == model.cv_lower_bound_
    True
    """

    alphas: Floats
    l1_ratios: Floats
    errors: Floats
    cells: Indices
    lower_bounds: Floats


class Point(NamedTuple):
    """The cross-validation error at a solved penalty."""

    error: float
    alpha: float
    l1_ratio: float


@dataclass(frozen=True)
class Task:
    """What the curves of one fit share.

    Attributes
    ----------
    folds_per_repeat : float
        How many of the folds count towards a standard error.
    top : float
        The Lasso penalty ``alpha * l1_ratio`` at which every range starts. The *depth* of a penalty
        is its Lasso penalty as a share of this.
    unit : float
        What the ridge term is divided by.
    ties : bool
        Whether equal columns must be tied together; see ``Ties``.
    """

    folds: list[Fold]
    folds_per_repeat: float
    loss: Loss
    top: float
    unit: float
    ties: bool
    rtol: float
    workers: Workers
    tick: Tick

    @cached_property
    def pool(self) -> Pool:
        """The columns in use, for the curves that need the proximal solver."""
        designs, views = [f.design for f in self.folds], [f.held_out for f in self.folds]
        return Pool(designs, list(self.workers.map(find_ties, designs, views)) if self.ties else ())

    @property
    def is_large(self) -> bool:
        """Whether the default range is proved only where the minimum can be."""
        X = self.folds[0].design.X
        rank = min(X.shape)
        shared = all(fold.design.X is X for fold in self.folds)  # downdated folds cannot be probed
        return shared and bool(rank * (X.size + rank**2) > _LARGE)

    @property
    def is_tall(self) -> bool:
        """Whether there are so many rows that even the full model is well determined."""
        n, p = self.folds[0].design.X.shape
        return bool(n >= _TALL * p)

    def standard_error(self, fold_errors: Floats) -> Floats:
        """Return the standard error of the mean of errors whose last axis runs over the folds."""
        if len(self.folds) < 2:
            return np.full(fold_errors.shape[:-1], np.nan)
        return fold_errors.std(axis=-1, ddof=1) / np.sqrt(self.folds_per_repeat)

    def penalty(self, l1_ratio: float) -> Penalty:
        """Return the penalty for a unit of alpha."""
        return Penalty(l1_ratio, (1 - l1_ratio) / self.unit)

    def depth(self, point: Point) -> float:
        """Return how far down its range a point lies."""
        return point.alpha * point.l1_ratio / self.top


class Curve(Protocol):
    """The error over one ratio or a range of them, from the top of the range down to ``depth``."""

    l1_ratios: tuple[float, ...]
    depth: float
    is_exact: bool
    step: float
    """The factor by which a large problem's range is widened at a time."""

    @property
    def nodes(self) -> Nodes:
        """What solves the folds at any penalty."""

    @property
    def n_solves(self) -> int: ...

    def extend(self, depth: float, budget: int) -> None:
        """Widen the range, with at most ``budget`` more solves."""

    def best(self, depth: float = 0.0) -> Point:
        """Return the point of least error found at this depth or above."""

    def error_at_edge(self) -> float:
        """Return the least error found at the low end of the range."""

    def lower_bound(self) -> float:
        """Return a proven lower bound on the error over the whole range."""

    def refine(self, level: float, budget: int) -> bool:
        """Work towards a lower bound of ``level``. The result is False if nothing can be done."""

    def polish(self, point: Point) -> bool:
        """Make the error at a solved point exact. The result is False if it already was."""

    def fold_errors(self, point: Point) -> Floats:
        """Return each fold's error at a solved point."""

    def largest_within(self, level: float, l1_ratio: float, budget: int, exact: bool) -> Point:
        """Return a ratio's point of largest alpha found whose error is at most ``level``.

        With ``exact``, the point is polished.
        """

    def path(self, l1_ratio: float) -> CVPath:
        """Return what is known of the curve. Of a range of ratios, that of the one given."""

    def surface(self) -> CVSurface | None:
        """Return what is known of a range of ratios."""
