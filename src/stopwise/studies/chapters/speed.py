"""The benchmark's saved results, as the tables and the figure of the page on speed."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from stopwise._paths import SOURCES
from stopwise.plotting.style import INK, METHODS, add_legend, new_figure

Row = dict[str, object]

TITLES = {
    "default-lasso": "`SafeLassoCV()`",
    "default-enet": "`SafeElasticNetCV()`",
    "default-logistic": "`SafeLogisticCV()`",
    "lasso": "Lasso, equal ranges",
    "enet": "Elastic Net, equal ranges",
    "logistic": "Logistic, equal ranges",
    "l1-logistic": "L1 logistic, against glmnet",
    "poisson": "Poisson, against glmnet",
    "multinomial": "Multinomial, against glmnet",
    "ratios": "A range of `l1_ratio`, against glmnet",
    "path": "`safe_path`",
    "omp": "`omp_path`",
    "stopped": "`EarlyStoppedOMP`",
    "boosting": "`EarlyStoppedBoosting`",
    "classifier": "`EarlyStoppedOMPClassifier`",
    "scaled": "`ScaledLasso`",
    "exact": "`lasso_path`",
    "audit": "`grid_error`",
    "validation": "`validation_path`",
}
DEFAULTS = ("default-lasso", "default-enet", "default-logistic")
EQUAL_RANGES = ("lasso", "enet", "logistic")
AGAINST_GLMNET = ("l1-logistic", "poisson", "multinomial", "ratios")
PATHS = ("path", "omp")
OTHERS = tuple(
    job for job in TITLES if job not in (*DEFAULTS, *EQUAL_RANGES, *AGAINST_GLMNET, *PATHS)
)

NOTHING: list[Row] = [{"result": "The saved run has none."}]
"""Stands in for a table that has no rows."""

_CASE = ["job", "steps", "input", "threads"]
_FIGURES = ["seconds", "runs", "failed", "cv_error", "gap", "residual"]
_COLUMNS = [*_CASE, "peer", "absent", "date"]
_COLUMNS += [f"{side}_{figure}" for side in ("ours", "theirs") for figure in _FIGURES]


class Benchmark:
    """The results of ``make bench``.

    Attributes
    ----------
    saved : dict
        The file as it is.
    races : DataFrame
        One row for each job, input, number of threads and peer. ``ratio`` is the peer's time over
        ours. It is only a lower bound where the peer was ``stopped``, and it is missing where our
        own fit is ``unfinished``.
    fastest : DataFrame
        The rows of the peers with the least seconds, whether those are a time or a lower bound.
    """

    def __init__(self, file: str = "") -> None:
        path = Path(file) if file else SOURCES / "data" / "benchmark.json"
        self.saved: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
        races = pd.json_normalize(self.saved["races"], sep="_").reindex(columns=_COLUMNS)
        races["stopped"] = races["theirs_runs"] == 0
        races["unfinished"] = races["ours_runs"] == 0
        races["ratio"] = (races["theirs_seconds"] / races["ours_seconds"]).mask(races["unfinished"])
        races["error_ratio"] = races["ours_cv_error"] / races["theirs_cv_error"]
        self._all = races
        self.races = races[races["theirs_failed"].isna()]
        ordered = self.races.dropna(subset="peer").sort_values("theirs_seconds", kind="stable")
        self.fastest = ordered.drop_duplicates(_CASE).sort_index()

    def of(self, *jobs: str) -> pd.DataFrame:
        """Return the fastest peers' rows for some jobs."""
        return self.fastest[self.fastest["job"].isin(jobs)]

    def by_model(self, *jobs: str) -> dict[str, pd.DataFrame]:
        """Return those rows for the jobs of the Lasso, the Elastic Net and logistic regression."""
        return dict(zip(["Lasso", "Elastic Net", "logistic"], map(self.of, jobs), strict=True))

    def summary(self, *jobs: str, threads: tuple[int, ...] = (1, 2)) -> list[Row]:
        """Return each job's geometric mean ratio and its worst one."""
        table: list[Row] = []
        for job in jobs:
            for count in threads:
                rows = self.of(job)[self.of(job)["threads"] == count]
                if rows.empty:
                    continue
                worst = rows.sort_values("ratio", na_position="first").iloc[0]
                mean = _times(np.exp(np.log(rows["ratio"]).mean()), rows["stopped"].any())
                table.append(
                    {
                        "job": TITLES[job],
                        "threads": count,
                        "inputs": rows["input"].nunique(),
                        # A mean without our unfinished fits would flatter us.
                        "geometric mean": "none" if worst.unfinished else mean,
                        "worst": _verdict(worst),
                        "worst input": _input(worst),
                    }
                )
        return table or NOTHING

    def losses(self) -> list[Row]:
        """Return every race that a peer won, or that we did not finish, with the worst first."""
        rows = self.fastest[self.fastest["unfinished"] | (self.fastest["ratio"] < 1)]
        return [
            {"job": TITLES[row.job], "input": _input(row), "threads": row.threads}
            | {"fastest peer": row.peer, "ratio": _verdict(row)}
            for _, row in rows.sort_values("ratio", na_position="first").iterrows()
        ] or NOTHING

    def skipped(self) -> list[Row]:
        """Return the inputs that each job left out, and the peers that failed or were missing."""
        jobs: dict[tuple[str, str, int], list[str]] = {}
        for skip in self.saved.get("skipped", []):
            every = len(skip["inputs"]) == len(self.saved["inputs"])
            names = "all" if every else "; ".join(skip["inputs"])
            key = skip["why"], names, skip["threads"]
            jobs.setdefault(key, []).append(TITLES[skip["job"]])
        table: list[Row] = [
            {"jobs": "; ".join(titles), "threads": threads, "inputs": names, "why": why}
            for (why, names, threads), titles in jobs.items()
        ]
        gaps: dict[tuple[str, int, str], dict[str, None]] = {}
        for _, row in self._all.iterrows():
            absent = row.absent if isinstance(row.absent, list) else []
            reasons = [f"The peer {peer} was not installed." for peer in absent]
            reasons += [f"The peer {row.peer} failed."] * bool(pd.notna(row.theirs_failed))
            for why in reasons:
                gaps.setdefault((row.job, row.threads, why), {})[row.input] = None
        table += [
            {"jobs": TITLES[job], "threads": threads, "inputs": "; ".join(names), "why": why}
            for (job, threads, why), names in gaps.items()
        ]
        return table or NOTHING

    def times(self, *jobs: str, every_peer: bool = False) -> list[Row]:
        """Return the times of some jobs, beside the fastest peer's or beside every peer's."""
        rows, table = self.races if every_peer else self.fastest, []
        for job in jobs:
            for _, one in rows[rows["job"] == job].sort_values("threads", kind="stable").iterrows():
                row: Row = {"job": TITLES[job], "input": _input(one), "threads": one.threads}
                row["ms"] = "" if one.unfinished else _times(1000 * one.ours_seconds)
                if pd.isna(one.peer):
                    row |= {"peer": "none", "its ms": "", "ratio": ""}
                else:
                    its = _times(1000 * one.theirs_seconds, one.stopped)
                    row |= {"peer": one.peer, "its ms": its, "ratio": _verdict(one)}
                if job in (*DEFAULTS, *EQUAL_RANGES, *AGAINST_GLMNET):
                    known = pd.notna(one.error_ratio)
                    row["our error over its"] = f"{one.error_ratio:.3f}" if known else "unknown"
                table.append(row)
        return table or NOTHING

    def accuracy(self, *jobs: str) -> list[Row]:
        """Compare the chosen models of the cross-validated fits with the fastest peers'."""
        table: list[Row] = []
        for job in jobs:
            rows = self.of(job).dropna(subset="error_ratio")
            if rows.empty:
                continue
            errors, gaps = (
                rows["error_ratio"],
                (rows["ours_gap"].max(), rows["theirs_gap"].median()),
            )
            ours, theirs = (f"{gap:.0e}" if pd.notna(gap) else "" for gap in gaps)
            table.append(
                {
                    "job": TITLES[job],
                    "our error over theirs": f"{errors.min():.3f} to {errors.max():.3f}",
                    "highest on": rows["input"][errors.idxmax()],
                    "our largest gap": ours,
                    "their median gap": theirs,
                }
            )
        return table or NOTHING

    def passes(self) -> list[Row]:
        """Return the time of OMP in units of one plain pass over X."""
        return [
            {
                "X": _shape(row),
                "steps": row["steps"],
                "passes made": row["passes"] + 1,  # one more finds the means and scales
                "ms": 1000 * row["seconds"],
                "ms for y @ X": 1000 * row["pass_seconds"],
                "time in passes": row["seconds"] / row["pass_seconds"],
            }
            for row in self.saved.get("passes", [])
        ] or NOTHING

    def by_shape(self, part: str, value: str, unit: float = 1.0) -> list[Row]:
        """Return one of the measurements without peers, as estimators by shapes of X."""
        table: dict[str, Row] = {}
        for row in self.saved.get(part, []):
            name = row["estimator"]
            table.setdefault(name, {"estimator": name})[_shape(row)] = row[value] / unit
        return list(table.values()) or NOTHING

    def start_up(self) -> list[Row]:
        """Return the time of a whole process that makes one small fit."""
        return [
            {
                "estimator": row["estimator"],
                "first time ever, s": row["first_ever"],
                "later, s": row["first_fit"],
                "later, less the import, s": row["first_fit"] - row["sklearn"],
            }
            for row in self.saved.get("start_up", [])
        ] or NOTHING

    def reports(self) -> list[Row]:
        """Return the time of ``stopwise analyze``, beside that of one fit."""
        return [
            {"table": _shape(row), "the command, s": row["seconds"]}
            | {"one `SafeLassoCV()`, s": row["fit_seconds"]}
            for row in self.saved.get("analyze", [])
        ] or NOTHING

    def dates(self) -> str:
        """Return the day of the records, or the first and the last day."""
        parts = (part for part in self.saved.values() if isinstance(part, list))
        days = sorted({row["date"] for part in parts for row in part if "date" in row})
        return " to ".join(dict.fromkeys(days[:1] + days[-1:]))


def _shape(row: Mapping[str, int]) -> str:
    return f"{row['n']} x {row['p']}"


def _input(row: Any) -> str:
    return str(row.input) + (f", {row.steps:.0f} steps" if row.steps else "")


def _times(value: float, lower_bound: bool = False) -> str:
    digits = 0 if value >= 10 else 1 if value >= 1.1 else 2
    if lower_bound and np.isfinite(value):
        return f"over {np.floor(value * 10**digits) / 10**digits:.{digits}f}"
    return f"{value:.{digits}f}"


def _verdict(row: Any) -> str:
    if row.unfinished:
        return "**our fit failed**" if pd.notna(row.ours_failed) else "**our fit was stopped**"
    text = _times(row.ratio, row.stopped)
    return text if row.ratio >= 1 else f"**{text}, slower**"


def plot_ratios(panels: Mapping[str, pd.DataFrame]) -> Figure:
    """Draw a panel for each table of ``input``, ``threads`` and ``ratio``."""
    panels = {title: rows.dropna(subset="ratio") for title, rows in panels.items()}
    ratios = np.concatenate([[0.5, 10.0], *(rows["ratio"] for rows in panels.values())])
    inputs = list(dict.fromkeys(name for rows in panels.values() for name in rows["input"]))
    figure, axes = new_figure("peer's time / ours", "", *panels, height=1.3 + 0.24 * len(inputs))
    for panel, rows in zip(axes, panels.values(), strict=True):
        panel.axvspan(1e-3, 1, color=METHODS["control"].color, alpha=0.12, linewidth=0)
        panel.axvline(1, color=INK, linewidth=0.8)
        for threads, part in rows.groupby("threads"):
            style = {"marker": "o"} if threads == 1 else {"marker": "D", "fillstyle": "none"}
            label = "1 thread" if threads == 1 else f"{threads} threads"
            heights = [inputs.index(name) for name in part["input"]]
            panel.plot(
                part["ratio"], heights, **METHODS["safe-cv"].points(label=label, ms=4, **style)
            )
        panel.set(xscale="log", xlim=(ratios.min() / 1.5, ratios.max() * 1.5))
        panel.set_xticks([0.3, 1, 3, 10], ["0.3", "1", "3", "10"])
        panel.minorticks_off()
    axes[0].set_yticks(range(len(inputs)), inputs, fontsize=8)
    axes[0].invert_yaxis()
    if inputs:
        add_legend(figure)
    return figure
