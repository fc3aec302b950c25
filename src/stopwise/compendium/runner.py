"""Run notebooks in parallel, skipping those whose results are in the cache."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from time import perf_counter

import nbformat
from joblib import Parallel, delayed, effective_n_jobs
from tqdm import tqdm

from stopwise.compendium.execute import execute
from stopwise.compendium.fingerprint import fingerprint, shared_fingerprint
from stopwise.compendium.jupyter import for_jupyter
from stopwise.compendium.markup import PlainMarkdown
from stopwise.compendium.parameters import Job
from stopwise.studies import SCHEDULER_VARIABLE, WORKERS_VARIABLE


def run_jobs(
    jobs: Sequence[Job],
    *,
    data: Path,
    work: Path,
    n_jobs: int = -1,
    force: bool = False,
    workers: int = 1,
    scheduler: str = "",
) -> dict[str, Path]:
    """Bring every job's result up to date, and stop at the first failure.

    Parameters
    ----------
    jobs : sequence of Job
        What to run, in the order to start them. Exclusive jobs run last, one at a time.
    data : Path
        The data folder, a change in which reruns everything.
    work : Path
        Gets ``cache/``, and ``notebooks/`` for those that fail.
    n_jobs : int, default=-1
        How many notebooks run at once. -1 means one for each core.
    force : bool, default=False
        Whether to rerun those that are in the cache.
    workers : int, default=1
        How many processes each notebook's Monte Carlo studies use.
    scheduler : str, optional
        The address of a Dask scheduler that runs those studies instead.

    Returns
    -------
    dict
        Each executed notebook's file in the cache, by name.
    """
    for folder in ("cache", "notebooks"):
        (work / folder).mkdir(parents=True, exist_ok=True)
    shared = shared_fingerprint(data)
    results, stale = {}, []
    for job in jobs:
        name = job.notebook.name
        results[name] = work / "cache" / f"{name}-{fingerprint(job, shared)}.ipynb"
        if force or not results[name].exists():
            stale.append(job)
        else:
            print(f"{name}: up to date", file=sys.stderr)

    variables = {WORKERS_VARIABLE: str(workers), SCHEDULER_VARIABLE: scheduler}
    batches = [[job for job in stale if not job.exclusive]]
    batches += [[job] for job in stale if job.exclusive]
    with tqdm(total=len(stale), unit="notebook", leave=False, disable=None) as bar:
        for batch in filter(None, batches):
            for _ in _run_batch(batch, results, work, n_jobs, variables):
                bar.update()
    return results


def export(name: str, cached: Path, sources: Path, work: Path) -> Path:
    """Copy a result out of the cache, so that editing it cannot change a later book."""
    target = work / "notebooks" / f"{name}.ipynb"
    notebook = nbformat.read(cached, as_version=4)
    nbformat.write(for_jupyter(notebook, PlainMarkdown(sources), name), target)
    return target


def _run_batch(
    batch: list[Job], results: dict[str, Path], work: Path, n_jobs: int, variables: dict[str, str]
) -> Iterator[None]:
    tqdm.write(f"Running {', '.join(job.notebook.name for job in batch)}", file=sys.stderr)
    workers = min(effective_n_jobs(n_jobs), len(batch))
    progress = workers == 1 and sys.stderr.isatty()
    pool = Parallel(workers, return_as="generator_unordered", batch_size=1)
    for name, seconds in pool(
        delayed(_run_one)(job, results[job.notebook.name], work, variables, progress)
        for job in batch
    ):
        tqdm.write(f"{name}: ran in {seconds:.1f} s", file=sys.stderr)
        yield


def _run_one(
    job: Job, target: Path, work: Path, variables: dict[str, str], progress: bool
) -> tuple[str, float]:
    name, start = job.notebook.name, perf_counter()
    wreck = work / "notebooks" / f"{name}.failed.ipynb"
    wreck.unlink(missing_ok=True)
    execute(job, target, wreck=wreck, variables=variables, progress=progress)
    return name, perf_counter() - start
