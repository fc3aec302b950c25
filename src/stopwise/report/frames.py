"""Hand a data frame to the code that reads files."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike, fspath
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from stopwise.compendium.errors import CompendiumError
from stopwise.report.notes import listing

type Source = str | PathLike[str] | pd.DataFrame


@contextmanager
def as_path(table: Source, *, turned: bool = False, name: str = "data frame") -> Iterator[str]:
    """Give a table's path. A frame gets a temporary Parquet file, where numbers stay numbers.

    An index counts as a column if it has a name, or if it names the variables of a turned frame.
    """
    if isinstance(table, str | PathLike):
        yield fspath(table)
        return
    if not isinstance(table, pd.DataFrame):
        raise TypeError(f"A table is a path or a pandas data frame, not {type(table).__name__}.")
    named = any(level is not None and level not in table.columns for level in table.index.names)
    frame = table.reset_index(
        drop=not named and not (turned and table.index.dtype.kind == "O"), allow_duplicates=True
    )
    frame.columns = [str(column) for column in frame.columns]
    if len(twice := frame.columns[frame.columns.duplicated()].unique()):
        raise CompendiumError(f"The {name} has several columns named {listing(twice)}.")
    # A Parquet column has one type, and a column of objects may mix numbers with text.
    mixed = [
        column
        for column in frame.columns[frame.dtypes == "object"]
        if pd.api.types.infer_dtype(frame[column]).startswith("mixed")
    ]
    with TemporaryDirectory() as folder:
        path = Path(folder, f"{name}.parquet")
        frame.astype(dict.fromkeys(mixed, "string")).to_parquet(path, index=False)
        yield str(path)
