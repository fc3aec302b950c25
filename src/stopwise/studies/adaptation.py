"""The population risk of stopping rules, measured against the rate of the theorems."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby, islice, product, tee
from math import ceil, log, sqrt
from typing import Any

import numpy as np
import pandas as pd

from stopwise._numeric import Floats
from stopwise.boosting.path import path_so_far
from stopwise.boosting.pursuit import Pursuit
from stopwise.boosting.rules import Stop, discrepancy, two_step
from stopwise.design.inputs import check_data
from stopwise.design.view import Design
from stopwise.studies.models import Model, s_sparse
from stopwise.studies.monte_carlo import Row, monte_carlo

LAWS: Mapping[str, Mapping[str, Any]] = {
    "independent": {"design": "gaussian", "noise": "gaussian"},
    "correlated": {"design": "correlated", "noise": "bounded"},
}
"""Independent columns with normal noise, and correlated columns with uniform noise."""


@dataclass(frozen=True)
class Decaying:
    r"""Coefficients proportional to :math:`j^{-\gamma}`, of which number `pivot` is `height`."""

    gamma: float
    pivot: int = 8
    height: float = 0.125

    @property
    def label(self) -> str:
        """The name in tables and figures."""
        return f"γ = {self.gamma:g}"  # noqa: RUF001

    def beta(self, p: int) -> Floats:
        """Return the p coefficients."""
        return self.height * (self.pivot / np.arange(1.0, p + 1)) ** self.gamma

    def balance(self, price: float) -> float:
        """Return the index at which a squared coefficient equals the price of a step."""
        return float(self.pivot * (self.height**2 / price) ** (1 / (2 * self.gamma)))


@dataclass(frozen=True)
class Sparse:
    """`s` coefficients of one `height` or, with None, in three blocks with sum 10."""

    s: int
    height: float | None = 3.0

    @property
    def label(self) -> str:
        """The name in tables and figures. It omits s, so that a sweep over s forms one curve."""
        return "s-sparse"

    def beta(self, p: int) -> Floats:
        """Return the p coefficients."""
        if self.height is None:
            return s_sparse(p, self.s)
        return s_sparse(p, self.s, flat=True, l1_norm=self.s * self.height)

    def balance(self, price: float) -> float:
        """Return s, whatever the price of a step is."""
        return self.s


Signal = Decaying | Sparse


@dataclass(frozen=True)
class Case:
    """One point of a sweep: the size of the data, the signal, and the variance of the noise."""

    n: int
    p: int
    signal: Signal
    variance: float = 1.0

    @property
    def price(self) -> float:
        r"""The price of a step, :math:`\sigma^2 \log p / n`."""
        return self.variance * log(self.p) / self.n

    @property
    def balance(self) -> float:
        """The theorems' :math:`m^*`, times a constant that depends on the signal alone."""
        return self.signal.balance(self.price)

    @property
    def rate(self) -> float:
        r"""The theorems' :math:`\mathcal R(s, \gamma)`, times the same constant."""
        return self.balance * self.price


def grid(
    n: Sequence[int], p: Sequence[int], signals: Sequence[Signal], variances: Sequence[float] = (1,)
) -> list[Case]:
    """Return a case for every combination."""
    return [Case(*values) for values in product(n, p, signals, variances)]


@dataclass(frozen=True, eq=False)
class Trial:
    """The data of one case in one run, with the realised noise level."""

    case: Case
    design: Design
    y: Floats
    noise_level: float
    _estimates: dict[Estimator, float] = field(default_factory=dict, repr=False)

    def estimate(self, estimator: Estimator) -> float:
        """Return an estimate of the noise level, which is computed once for all the rules."""
        if estimator not in self._estimates:
            self._estimates[estimator] = estimator(self)
        return self._estimates[estimator]


Estimator = Callable[[Trial], float]


@dataclass(frozen=True)
class Told:
    r"""The noise estimate `factor` times :math:`\|\varepsilon\|_n^2`, plus `shift` rates."""

    factor: float = 1.0
    shift: float = 0.0

    def __call__(self, trial: Trial) -> float:
        """Return the estimate."""
        return self.factor * trial.noise_level + self.shift * trial.case.rate


@dataclass(frozen=True)
class Discrepancy:
    """The discrepancy rule and, with `c_aic`, the step back.

    Both constants are multiples of the noise's variance, as in the theorems.
    """

    estimator: Estimator
    c_tau: float = 0.0
    c_aic: float | None = None

    def __call__(self, residuals: Iterable[float], trial: Trial) -> Stop:
        """Read residuals until the decision is made."""
        case, estimate = trial.case, trial.estimate(self.estimator)
        rule: Callable[..., Stop] = discrepancy
        if self.c_aic is not None:
            rule = partial(two_step, c_aic=self.c_aic * case.variance)
        c_tau = self.c_tau * case.variance
        return rule(residuals, n=case.n, p=case.p, noise_variance=estimate, c_tau=c_tau)


@dataclass(frozen=True)
class Planned:
    """Stop after ``schedule(case)`` steps, rounded up, whatever the residuals are."""

    schedule: Callable[[Case], float]

    def __call__(self, residuals: Iterable[float], trial: Trial) -> Stop:
        """Read residuals up to the planned step."""
        goal = ceil(self.schedule(trial.case))
        m = len(list(islice(residuals, goal + 1))) - 1
        return Stop(m, m, m == goal)


Rule = Discrepancy | Planned

BLIND = Planned(lambda case: 2 * (case.n / log(case.p)) ** (1 / 3))
"""A stop that is of the right size in these studies, but never looks at the data."""


def stopped_risks(
    rules: Mapping[Any, Rule],
    cases: Sequence[Case],
    *,
    laws: Sequence[str] = tuple(LAWS),
    runs: int,
    seed: int,
) -> pd.DataFrame:
    """Apply every rule to every case, under each of the `LAWS`.

    A run draws one design and one noise vector, and each case takes their leading rows and columns.
    So every case has its exact law, the cases of a run are dependent, and runs are independent.

    Returns
    -------
    DataFrame
        One row for each law, run, case and rule. It describes the case by ``signal``, ``n``,
        ``log_p``, ``s``, ``variance``, ``rate`` and ``balance``. It has the population ``risk``,
        the step ``stop`` that is kept, the steps ``computed``, the non-zero coefficients
        ``missed``, and the ``error`` of the rule's noise estimate, if it has one.
    """
    experiment = partial(_one_run, rules, cases)
    settings = {name: LAWS[name] for name in laws}
    return monte_carlo(experiment, settings, runs=runs, seed=seed, names="law")


def _one_run(
    rules: Mapping[Any, Rule],
    cases: Sequence[Case],
    law: Mapping[str, Any],
    rng: np.random.Generator,
) -> list[Row]:
    largest = Model(max(case.n for case in cases), np.zeros(max(case.p for case in cases)), **law)
    sample = largest.draw(rng)
    rows: list[Row] = []
    for (n, p), alike in groupby(cases, lambda case: (case.n, case.p)):
        X = np.ascontiguousarray(sample.X[:n, :p])
        design = Design(check_data(X, sample.y[:n]), fit_intercept=False, standardize=True)
        for case in alike:
            model = replace(largest, n=n, beta=case.signal.beta(p), sigma=sqrt(case.variance))
            noise = model.sigma * sample.noise[:n]
            trial = Trial(case, design, X @ model.beta + noise, float(np.mean(noise**2)))
            rows += _score(rules, trial, model)
    return rows


def _score(rules: Mapping[Hashable, Rule], trial: Trial, model: Model) -> Iterator[Row]:
    """Let the rules share one lazy path, and yield a row for each."""
    pursuit, case, support = Pursuit(trial.design, trial.y, None), trial.case, model.beta != 0
    streams = zip(rules.items(), tee(pursuit, len(rules)), strict=True)
    stops = {name: rule(residuals, trial) for (name, rule), residuals in streams}
    path = path_so_far(pursuit)
    for name, stop in stops.items():
        rule = rules[name]
        estimate = trial.estimate(rule.estimator) if isinstance(rule, Discrepancy) else np.nan
        yield {
            "rule": name,
            "signal": case.signal.label,
            "n": case.n,
            "log_p": log(case.p),
            "s": int(support.sum()),
            "variance": case.variance,
            "rate": case.rate,
            "balance": case.balance,
            "risk": model.risk(path.coef(stop.m)),
            "stop": stop.m,
            "computed": stop.n_iter,
            "missed": int(support.sum() - support[path.selected[: stop.m]].sum()),
            "error": abs(estimate - trial.noise_level),
        }
