"""The two public functions. They import on use, so that naming them needs no report package."""

from os import PathLike
from typing import Any

lazy from stopwise.report.frames import Source
lazy from stopwise.report.result import Result, analyze_table
lazy from stopwise.report.saved import SavedModel, read_model, warn_of


def analyze(table: Source, target: str, **options: Any) -> Result:
    """Fit and test the models on a table, as ``stopwise analyze`` does, and write no file.

    It needs the ``report`` extra. Whatever you should check comes as a ``UserWarning``.

    Parameters
    ----------
    table : path or DataFrame
        The samples. A data frame's index counts as a column if it has a name.
    target : str
        The column to predict.
    **options
        The options of the command, with underscores for hyphens, such as ``drop=["notes"]``.

    Returns
    -------
    Result
        It has ``summary``, ``predict(table)`` and ``save(folder)``.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from stopwise import analyze
    >>> frame = load_diabetes(as_frame=True, scaled=False).frame
    >>> result = analyze(frame[:400], target="target", splits=2)
    >>> result.summary["beats_baseline"], result.predict(frame[400:]).shape
    (True, (42, 1))
    """
    result = analyze_table(table, target, options)
    warn_of(result.summary["warnings"])
    return result


def load_model(folder: str | PathLike[str]) -> SavedModel:
    """Load the models that ``stopwise analyze`` saved in a folder.

    It needs the ``report`` extra. It reads ``model.json`` alone, and runs no code from it.

    Parameters
    ----------
    folder : path
        The ``--out`` of the command, or the folder given to ``save``.

    Returns
    -------
    SavedModel
        Its ``predict(table)`` takes a path or a data frame.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from sklearn.datasets import load_diabetes
    >>> from stopwise import analyze, load_model
    >>> frame = load_diabetes(as_frame=True, scaled=False).frame
    >>> with TemporaryDirectory() as folder:
    ...     analyze(frame[:400], target="target", splits=2).save(folder)
    ...     model = load_model(folder)
    >>> model.predict(frame[400:402], model="lasso").index.tolist()
    [400, 401]
    """
    return read_model(folder)
