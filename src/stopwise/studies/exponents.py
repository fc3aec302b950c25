"""Exponents fitted to a sweep of `stopped_risks`, beside those of the theorems."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import sem

from stopwise._numeric import Floats
from stopwise.studies.adaptation import Signal

_CURVE = ["signal", "law", "rule"]
THEORY = {"stop": "balance", "risk": "rate", "error": "rate"}
"""The column that each measurement should follow."""


@dataclass(frozen=True, eq=False)
class Sweep:
    """A `table` of `stopped_risks` in which the column `x` varies."""

    table: pd.DataFrame
    x: str

    def only(self, *signals: Signal) -> Sweep:
        """Return the part of the sweep that has these signals."""
        labels = [signal.label for signal in signals]
        return Sweep(self.table[self.table["signal"].isin(labels)], self.x)

    def with_theory(self, values: ArrayLike) -> Sweep:
        """Return the sweep with a rival's values in the place of both the rate and the balance."""
        return Sweep(self.table.assign(rate=values, balance=values), self.x)

    def exponents(self, y: str, *rules: str) -> pd.DataFrame:
        """Fit ``y = constant * x ** exponent`` for each signal, law and rule.

        Each run has its own least-squares line through the logarithms. Runs are independent, so
        the standard error of their mean slope is valid although the points of a run share a draw.

        Parameters
        ----------
        y : {"stop", "risk", "error"}
            A stop at step 0 counts as one step, so that it has a logarithm.
        *rules : str

        Returns
        -------
        DataFrame
            The ``fitted`` exponent, its standard error ``se``, and the exponent of the ``theory``.
        """
        rows = self.table[self.table["rule"].isin(rules)]
        if set(rules) != set(rows["rule"]):
            raise ValueError(f"The sweep lacks one of the rules {rules}.")
        rows = rows.assign(stop=rows["stop"].clip(lower=1))
        columns = [self.x, y, THEORY[y]]
        fits = {}
        for curve, points in rows.groupby(_CURVE, sort=False):
            runs = [np.log(run.to_numpy(float)) for _, run in points.groupby("run")[columns]]
            fitted, expected = np.array([_slopes(logs[:, 0], logs[:, 1:]) for logs in runs]).T
            fits[curve] = {"fitted": fitted.mean(), "se": sem(fitted), "theory": expected[0]}
        return pd.DataFrame.from_dict(fits, orient="index").rename_axis(_CURVE)

    def miss(self, y: str, *rules: str) -> float:
        """Return the largest distance of a fitted exponent from the theory's."""
        fits = self.exponents(y, *rules)
        return float((fits["fitted"] - fits["theory"]).abs().max(skipna=False))


def _slopes(x: Floats, columns: Floats) -> Floats:
    centred = x - x.mean()
    return centred @ columns / (centred @ centred)


def exponent_rows(sweeps: Mapping[str, Sweep], y: str, rule: str) -> list[dict[str, object]]:
    """Tabulate the exponents of each named sweep, with one column for each law."""
    rows: dict[tuple[str, str], dict[str, object]] = {}
    for name, sweep in sweeps.items():
        for fit in sweep.exponents(y, rule).reset_index().to_dict("records"):
            row = rows.setdefault((name, fit["signal"]), {"against": name, "signal": fit["signal"]})
            row["theory"] = f"{fit['theory']:z.2f}"
            row[fit["law"]] = f"{fit['fitted']:z.2f} ± {fit['se']:.2f}"
    return list(rows.values())
