"""The fitted models as plain data: ``model.json``, and the predictions that it gives."""

import hashlib
import json
import warnings
from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from stopwise._numeric import Floats
from stopwise.compendium.errors import CompendiumError, require_known
from stopwise.report import MODEL, SUMMARY
from stopwise.report.frames import Source
from stopwise.report.names import locate
from stopwise.report.new_samples import load_new_samples
from stopwise.report.notes import Notes, count, listing
from stopwise.report.options import Options
from stopwise.report.reading import check_marks, read_predictors

FORMAT_VERSION = 1

_INVERSE_LINKS: dict[str, Callable[[Floats], Floats]] = {
    "identity": lambda scores: scores,
    "log": np.exp,
    "logit": lambda scores: expit(np.hstack([-scores, scores])),
    "softmax": lambda scores: softmax(scores, axis=1),
}


class SavedModel:
    """The models of one analysis, ready to score new samples. `stopwise.load_model` returns it.

    Attributes
    ----------
    models : list of str
        The names of the models.
    default : str
        The model that the report calls the best.
    """

    def __init__(self, record: dict[str, Any]) -> None:
        self._record = record
        self.models = list(record["models"])
        self.default = record["default"]

    def __repr__(self) -> str:
        return f"<SavedModel of {self._record['target']!r}: {', '.join(self.models)}>"

    def predict(self, table: Source, model: str | None = None, **options: Any) -> pd.DataFrame:
        """Score a table, and give a ``UserWarning`` for whatever you should check.

        Parameters
        ----------
        table : path or DataFrame
            It needs every predictor, in any order, and no target.
        model : str, optional
            One of ``models``. By default it is ``default``.
        **options
            The options of ``stopwise predict``, such as ``id`` or ``header_row``.

        Returns
        -------
        DataFrame
            The samples in order, with any id, ``prediction``, and ``probability_LABEL`` for each
            class. If ``table`` is a data frame with a sample in each row, its index is kept.
        """
        predictions, doubts = self.predict_with_notes(table, model, **options)
        warn_of(doubts)
        return predictions

    def predict_with_notes(
        self,
        table: Source,
        model: str | None = None,
        *,
        id: str | None = None,
        target_file: Source | None = None,
        samples_in_columns: bool | None = None,
        sheet: str | None = None,
        header_row: int | None = None,
        delimiter: str | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
    ) -> tuple[pd.DataFrame, list[str]]:
        """Return the result of `predict` and the sentences of its warnings, without warning."""
        record, notes, model = self._record, Notes(), model or self.default
        require_known(model, self.models, kind="model", where=f"in {MODEL}")
        check_marks(decimal, delimiter)
        given: dict[str, Any] = {
            "id": id,
            "samples_in_columns": samples_in_columns,
            "sheet": sheet,
            "header_row": header_row,
            "delimiter": delimiter,
            "encoding": encoding,
        }
        reading = record["reading"]
        first = Options(table="", target=record["target"], id=record["id"], **reading["layout"])
        options = replace(first, **{k: value for k, value in given.items() if value is not None})
        samples, ids = load_new_samples(table, [*reading["columns"]], options, target_file, notes)
        if id and not options.samples_in_columns:
            locate(samples, id, "--id")
        X = read_predictors(samples, reading, notes, decimal)
        self._note_gaps(X, notes)
        predictions = self._predictions(X, record["models"][model])

        if ids is not None:
            name = f"{ids.name} (id)" if ids.name in predictions else ids.name
            predictions.insert(0, name, ids)
        if not options.samples_in_columns:
            predictions = _located(predictions, samples.places, table, named=ids is not None)
        return predictions, notes.check

    def _note_gaps(self, X: pd.DataFrame, notes: Notes) -> None:
        labels = self._record["labels"]
        for name, known in labels.items():
            if len(new := X[name][~X[name].isin(known)]):
                # Of two labels only the second has a coefficient.
                how = f"as {known[0]!r}" if len(known) == 2 else "with no label's coefficient"
                notes.check.append(
                    f"The model never saw {listing(new.unique())} in {name!r}, and scored "
                    f"{count(len(new), 'sample')} {how} ({listing(new.index, quote=False)})."
                )
        gaps = X.drop(columns=list(labels)).isna().sum()
        if gaps.any():
            notes.check.append(
                "Missing numbers were filled with the first table's medians: "
                f"{count(int(gaps.sum()), 'cell')}, in {listing(gaps.index[gaps > 0])}."
            )

    def _predictions(self, X: pd.DataFrame, model: dict[str, Any]) -> pd.DataFrame:
        coefficients = np.array(model["coefficients"])
        scores = np.tile(np.array(model["intercepts"]), (len(X), 1))
        with np.errstate(over="ignore", invalid="ignore"):
            for j in np.flatnonzero(coefficients.any(axis=0)):
                scores += np.outer(_values(X, self._record["terms"][j]), coefficients[:, j])
            means = _INVERSE_LINKS[model["link"]](scores)
        if len(lost := X.index[~np.isfinite(means).all(axis=1)]):
            raise CompendiumError(
                f"The prediction overflows for {listing(lost, quote=False)}. "
                "Look there for a number that is far too large."
            )
        if not (classes := self._record["classes"]):
            return pd.DataFrame({"prediction": means[:, 0]})
        predictions = pd.DataFrame(means, columns=[f"probability_{label}" for label in classes])
        predictions.insert(0, "prediction", _as_written(classes)[means.argmax(axis=1)])
        return predictions


def _located(
    predictions: pd.DataFrame, places: np.ndarray, table: Source, *, named: bool
) -> pd.DataFrame:
    """Say which row each prediction is for: by a frame's index, or else by an id or a number."""
    rows = np.array([int(place.removeprefix("row ")) for place in places])
    if not isinstance(table, pd.DataFrame):
        if not named:
            predictions.insert(0, "row", rows)
        return predictions
    predictions = predictions.set_axis(table.index[rows - 1])
    if named and (name := predictions.columns[0]) in table:
        # The ids keep their type, so that the predictions can be merged with the frame.
        predictions[name] = table[name].array[rows - 1]
    elif named and name in table.index.names:
        del predictions[name]
    return predictions


def _values(X: pd.DataFrame, term: dict[str, Any]) -> Floats:
    column = X[term["column"]]
    values = column == term["label"] if "label" in term else column.fillna(term["fill"])
    return values.to_numpy(float)


def _as_written(classes: list[str]) -> np.ndarray:
    """Return whole-number codes as numbers, so that they compare equal to the table's."""
    codes = pd.Series(classes).str.fullmatch(r"0|-?[1-9][0-9]{0,14}").all()
    return np.array(classes, dtype=np.int64 if codes else object)


def warn_of(doubts: list[str]) -> None:
    """Warn the caller of a public function, as the commands do on the terminal."""
    for doubt in doubts:
        warnings.warn(f"Please check: {doubt}", UserWarning, stacklevel=3)


def write_model(record: dict[str, Any], folder: Path) -> None:
    """Write ``model.json``."""
    sealed = record | {"sha256": _checksum(record)}
    text = json.dumps(sealed, indent=1, ensure_ascii=False, allow_nan=False)
    (folder / MODEL).write_text(text + "\n", encoding="utf-8")


def read_model(folder: str | PathLike[str]) -> SavedModel:
    """Read the ``model.json`` of a folder, or say why it cannot be used."""
    path = Path(folder, MODEL)
    if not path.is_file():
        if path.with_name(SUMMARY).is_file():
            raise CompendiumError(
                f"{folder} has a report but no {MODEL}, which stopwise 0.1.0 did not write. "
                "Run stopwise analyze on the first table again."
            )
        raise CompendiumError(f"There is no {path}. Name a folder that stopwise analyze wrote.")
    damaged = CompendiumError(
        f"{path} is damaged or has been edited. Restore it, or run stopwise analyze again."
    )
    try:
        record = json.loads(path.read_bytes())
        newer = record["version"] > FORMAT_VERSION
    except ValueError, KeyError, TypeError:
        raise damaged from None
    if newer:
        raise CompendiumError(
            f"{path} has version {record['version']} of the format, from a newer stopwise. "
            f"This one reads version {FORMAT_VERSION}, so upgrade it."
        )
    if record.pop("sha256", None) != _checksum(record):
        raise damaged
    return SavedModel(record)


def _checksum(record: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(record, sort_keys=True).encode()).hexdigest()
