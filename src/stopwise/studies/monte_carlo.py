"""Repeat an experiment over settings and seeds, on one machine or on a Dask cluster."""

import os
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, parallel_config
from numpy.typing import ArrayLike
from scipy import stats
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from stopwise.studies import SCHEDULER_VARIABLE, WORKERS_VARIABLE

Row = Mapping[str, Any]
type Experiment[Setting] = Callable[[Setting, np.random.Generator], Row | Sequence[Row]]


def monte_carlo[Setting](
    experiment: Experiment[Setting],
    settings: Mapping[Any, Setting],
    *,
    runs: int,
    seed: int,
    names: str | Sequence[str] = "setting",
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Call ``experiment(setting, rng)`` `runs` times for each setting.

    Each call has its own random stream, fixed by the seed, the setting's position and the run, and
    one BLAS thread. The table therefore does not depend on the workers, and more runs extend it.
    The calls go to the Dask scheduler at ``STOPWISE_SCHEDULER`` if that variable is set.

    Parameters
    ----------
    experiment : callable
        Returns one row, as a mapping from column names to values, or a list of rows.
    settings : mapping
        From a label to what the experiment takes, such as a `Model`.
    runs, seed : int
    names : str or sequence of str
        The column of the labels, or one column for each part if the labels are tuples.
    n_jobs : int, optional
        The number of local workers. The default is ``STOPWISE_WORKERS``, or 1.

    Returns
    -------
    DataFrame
        The labels, ``run``, and the experiment's columns.

    Examples
    --------
    >>> def mean(n, rng):
    ...     return {"mean": rng.standard_normal(n).mean()}
    >>> list(monte_carlo(mean, {10: 10, 100: 100}, runs=3, seed=0, names="n"))
    ['n', 'run', 'mean']
    """
    if runs < 1:
        raise ValueError(f"runs must be at least 1, not {runs}.")
    keys, calls = [], []
    for position, (label, setting) in enumerate(settings.items()):
        for run in range(runs):
            stream = np.random.SeedSequence(seed, spawn_key=(position, run))
            keys.append(_columns(names, label) | {"run": run})
            calls.append(delayed(_call)(experiment, setting, stream))
    with _pool(n_jobs) as pool:
        # With disable=None the bar shows on a terminal only, and so never in a notebook's output.
        results = list(tqdm(pool(calls), total=len(calls), unit="run", leave=False, disable=None))
    return pd.DataFrame(
        [key | dict(row) for key, rows in zip(keys, results, strict=True) for row in rows]
    )


def _columns(names: str | Sequence[str], label: Any) -> dict[str, Hashable]:
    return {names: label} if isinstance(names, str) else dict(zip(names, label, strict=True))


@contextmanager
def _pool(n_jobs: int | None) -> Iterator[Parallel]:
    if address := os.environ.get(SCHEDULER_VARIABLE):
        from distributed import Client

        with Client(address), parallel_config(backend="dask"):
            yield Parallel(-1, return_as="generator")
    else:
        yield Parallel(n_jobs or int(os.environ.get(WORKERS_VARIABLE, 1)), return_as="generator")


@cache
def _thread_pools() -> ThreadpoolController:
    # Finding the loaded libraries takes longer than a small experiment.
    return ThreadpoolController()


def _call[Setting](
    experiment: Experiment[Setting], setting: Setting, stream: np.random.SeedSequence
) -> Sequence[Row]:
    with _thread_pools().limit(limits=1):
        result = experiment(setting, np.random.default_rng(stream))
    return [result] if isinstance(result, Mapping) else result


@dataclass(frozen=True)
class Slope:
    """The line ``log y = intercept + slope * log x``, and the slope's interval `low` to `high`."""

    slope: float
    low: float
    high: float
    intercept: float


def loglog_slope(x: ArrayLike, y: ArrayLike, *, level: float = 0.95) -> Slope:
    """Fit a power law by least squares on the logarithms, with one point for each run.

    The interval uses the sandwich variance HC3, since the spread of a risk changes with `x`. It
    covers the Monte Carlo error of the best line over these `x`, not the curve's bend.
    """
    x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    if len(x) < 3 or not ((x > 0).all() and (y > 0).all() and np.ptp(x) > 0):
        raise ValueError("A log-log slope needs three positive points, at two or more x.")
    u, v = np.log(x), np.log(y)
    centred = u - u.mean()
    weights = centred / (centred @ centred)
    slope = float(weights @ v)
    residuals = (v - v.mean() - slope * centred) / (1 - 1 / len(u) - weights * centred)
    margin = float(stats.t.ppf((1 + level) / 2, len(u) - 2) * np.linalg.norm(weights * residuals))
    return Slope(slope, slope - margin, slope + margin, float(v.mean() - slope * u.mean()))
