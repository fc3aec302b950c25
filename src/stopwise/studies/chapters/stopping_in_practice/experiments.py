"""The experiments on the default stopping rule: simulated regimes, units and real data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import log

import numpy as np
import pandas as pd
from scipy.special import stdtrit
from sklearn.base import BaseEstimator

from stopwise import SafeLassoCV
from stopwise._numeric import Floats, Indices
from stopwise.boosting.estimators import RULES, EarlyStoppedOMP
from stopwise.boosting.path import omp_path
from stopwise.boosting.rules import false_discovery, two_step
from stopwise.datasets import Dataset
from stopwise.studies.comparison import holdout_errors
from stopwise.studies.models import Model
from stopwise.studies.monte_carlo import Row
from stopwise.studies.risks import empirical_risks

DEFAULT = EarlyStoppedOMP().rule
ORACLE_STEPS = 150


@dataclass(frozen=True)
class Formula:
    """The default rule as the book states it, for a path with an intercept.

    This shares no code with the rule, so that each checks the other. Other values of the fields
    give the wrong rules that serve as controls.

    Attributes
    ----------
    rate, power : float
        A step with c peers lets ``rate * c**power`` columns pass by chance.
    capped : bool
        Whether that number has its cap.
    patience : int
        How many steps are read beyond the best one.
    bold_if_tall : bool
        Whether the two changes for p < n - 1 apply.
    """

    rate: float = 0.1
    power: float = 1.25
    capped: bool = True
    patience: int = 6
    bold_if_tall: bool = True

    def gains_and_prices(self, residuals: Floats, n: int, p: int) -> tuple[Floats, Floats]:
        """Return the gains and the prices of steps 1, 2, ..."""
        gains, peers = _gains_and_peers(residuals, n)
        capped = self.capped and not self._bold(n, p)
        cap = max(self.rate, n / (4 * log(p) ** 2)) if capped else np.inf
        return gains, _prices(np.minimum(self.rate * peers**self.power, cap), n, p)

    def kept(self, residuals: Floats, n: int, p: int) -> int:
        """Return the step kept."""
        gains, prices = self.gains_and_prices(residuals, n, p)
        criterion = np.cumsum(np.r_[0.0, prices - gains])
        renews = criterion[1:] < np.minimum.accumulate(criterion)[:-1]
        if self._bold(n, p):
            renews |= gains > _prices(_gains_and_peers(residuals, n)[1] / 2, n, p)
        renewals = np.r_[0, 1 + np.flatnonzero(renews)]
        last = renewals[np.argmax(np.diff(renewals, append=np.inf) > self.patience)]
        return int(criterion[: last + 1].argmin())

    def _bold(self, n: int, p: int) -> bool:
        return self.bold_if_tall and p < n - 1


def _gains_and_peers(residuals: Floats, n: int) -> tuple[Floats, Indices]:
    gains = -np.diff(np.log(residuals[: n - 1]))
    strengths = (n - 2 - np.arange(len(gains))) * gains
    return gains, np.tril(strengths <= 2 * strengths[:, None]).sum(axis=1)


def _prices(allowed: Floats, n: int, p: int) -> Floats:
    k = np.arange(1, len(allowed) + 1)
    levels, freedom = np.minimum(allowed / (p - k + 1), 0.157), n - 1 - k
    return np.log1p(stdtrit(freedom, levels / 2) ** 2 / freedom)


MISTAKES = {
    "the price never falls": Formula(power=0),
    "no cap": Formula(capped=False),
    "no patience": Formula(patience=1),
    "no changes for tall data": Formula(bold_if_tall=False),
    "0.2 in place of 0.1": Formula(rate=0.2),
    "1 in place of 0.1": Formula(rate=1.0),
}


def score_rules(model: Model, rng: np.random.Generator) -> list[Row]:
    """Fit the five rules to one sample, and score them against the best of `ORACLE_STEPS` steps.

    ``new rows`` is the population risk over that of predicting 0. The default's row also has the
    efficiency of each of the `MISTAKES`.
    """
    sample = model.draw(rng)
    path = omp_path(sample.X, sample.y, max_iter=ORACLE_STEPS)
    risks = empirical_risks(path, sample, fit_intercept=True)
    mistakes = {
        name: risks.efficiency(wrong.kept(path.residuals, model.n, model.p))
        for name, wrong in MISTAKES.items()
    }
    rows: list[Row] = []
    for rule in RULES:
        fit = EarlyStoppedOMP(rule=rule).fit(sample.X, sample.y)
        rows.append(
            {
                "rule": rule,
                "efficiency": risks.efficiency_of(sample.error(fit.predict(sample.X))),
                "kept": len(fit.selected_),
                "computed": fit.n_iter_,
                "best": risks.classical_oracle,
                "new rows": model.risk(fit.coef_, fit.intercept_) / model.risk(0 * model.beta),
            }
            | (mistakes if rule == DEFAULT else {})
        )
    return rows


def by_rule(table: pd.DataFrame, column: str = "efficiency") -> pd.DataFrame:
    """Return a column's medians, with one row for each setting and one column for each rule."""
    return table.pivot_table(column, "setting", "rule", aggfunc="median", sort=False)


def by_mistake(table: pd.DataFrame) -> pd.DataFrame:
    """Return median efficiencies, with a row for each setting and a column for each mistake."""
    return table[table["rule"] == DEFAULT].groupby("setting", sort=False)[list(MISTAKES)].median()


def size_on_noise(model: Model, rng: np.random.Generator) -> list[Row]:
    """Return the columns that each rule keeps, and its noise estimate, on one sample."""
    sample = model.draw(rng)
    fits = {rule: EarlyStoppedOMP(rule=rule).fit(sample.X, sample.y) for rule in RULES}
    return [
        {"rule": rule, "kept": len(fit.selected_), "variance": fit.noise_variance_}
        for rule, fit in fits.items()
    ]


def default_on_noise(model: Model, rng: np.random.Generator, *, power: int = 1) -> Row:
    """Say whether the default's model is empty, and whether its first step pays.

    The columns ``... if doubled`` are for a rule that lets twice as many columns pass by chance.
    An odd `power` above 1 is applied to every entry of X and y, which gives both heavy tails.
    """
    sample = model.draw(rng)
    fit = EarlyStoppedOMP().fit(sample.X**power, sample.y**power)
    residuals, doubled = fit.path_.residuals, Formula(rate=0.2)
    return {
        "empty": len(fit.selected_) == 0,
        "first step pays": false_discovery(residuals[:2], n=model.n, p=model.p, n_fixed=1).m == 1,
        "empty if doubled": doubled.kept(residuals, model.n, model.p) == 0,
        "pays if doubled": doubled.kept(residuals[:2], model.n, model.p) == 1,
    }


def misses_minimum(model: Model, rng: np.random.Generator) -> Row:
    """Say whether the default, and the same rule with no patience, miss the criterion's minimum."""
    sample = model.draw(rng)
    fit = EarlyStoppedOMP().fit(sample.X, sample.y)
    gains, prices = Formula().gains_and_prices(fit.path_.residuals, model.n, model.p)
    best = np.cumsum(np.r_[0.0, prices - gains]).argmin()
    hasty = false_discovery(fit.path_.residuals, n=model.n, p=model.p, n_fixed=1, patience=1)
    return {"default": len(fit.selected_) != best, "no patience": hasty.m != best}


def change_units(data: Dataset, factors: Sequence[float], *, seed: int) -> pd.DataFrame:
    """Multiply y by each factor, and give every column a random origin, scale and sign.

    For the default and for the two-step rule with the absolute constant 2, the table holds the
    number of columns ``kept``, and whether they have ``changed`` from those in the original units.
    """
    rng = np.random.default_rng(seed)
    original, p = _selections(data.X, data.y), data.X.shape[1]
    rows = []
    for factor in factors:
        scales = rng.choice([-1, 1], p) * 10 ** rng.uniform(-6, 6, p)
        X, y = (data.X + rng.standard_normal(p)) * scales, (data.y + rng.standard_normal()) * factor
        rows += [
            {"factor": factor, "rule": rule, "kept": len(kept), "changed": kept != original[rule]}
            for rule, kept in _selections(X, y).items()
        ]
    return pd.DataFrame(rows)


def _selections(X: Floats, y: Floats) -> dict[str, list[int]]:
    fit, (n, p) = EarlyStoppedOMP(rule="two-step").fit(X, y), X.shape
    stop = two_step(fit.path_.residuals, n=n, p=p, noise_variance=fit.noise_variance_, c_aic=2.0)
    return {
        DEFAULT: EarlyStoppedOMP().fit(X, y).selected_.tolist(),
        "absolute": fit.path_.selected[: stop.m].tolist(),
    }


def relative_errors(
    methods: Mapping[str, BaseEstimator], data: Dataset, *, splits: int, seed: int
) -> pd.DataFrame:
    """Return each method's held-out squared ``error``, and the median number of columns ``kept``.

    The error is summed over the splits and divided by that of predicting the training mean.
    """
    empty = {"mean": EarlyStoppedOMP(max_iter=0)}
    scores = holdout_errors({**methods, **empty}, data, splits=splits, seed=seed)
    baseline = np.sum(scores.pop("mean").score ** 2)
    return pd.DataFrame(
        {
            name: {"error": np.sum(s.score**2) / baseline, "kept": np.median(s.columns)}
            for name, s in scores.items()
        }
    )


class RoundedLasso(SafeLassoCV):
    """The cross-validated Lasso as a classifier of the labels 0 and 1."""

    def predict(self, X: Floats) -> Floats:
        """Return 1 where the fit exceeds one half, and 0 elsewhere."""
        return (super().predict(X) > 0.5).astype(float)


def misclassified(
    classifiers: Mapping[str, BaseEstimator], data: Dataset, *, splits: int, seed: int
) -> dict[str, float]:
    """Return the share of held-out labels, 0 or 1, that each classifier gets wrong."""
    scores = holdout_errors(classifiers, data, splits=splits, seed=seed)
    return {name: float(np.mean(s.score**2)) for name, s in scores.items()}
