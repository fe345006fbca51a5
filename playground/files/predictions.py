"""A model's answers for a file of new rows, to show or to save as CSV."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from playground.data import NewRows, Progress, read_new_rows
from playground.data.cells import is_number
from playground.data.column import Floats
from playground.data.dataset import stage, unwatched
from playground.errors import InputError
from playground.experiment import Data
from playground.model import Model, is_unsure
from playground.storage import write_atomically

_BATCH = 4096  # rows between reports of progress


@dataclass(frozen=True, eq=False)
class Predictions:
    source: Path
    new_rows: NewRows
    classes: tuple[str, ...]  # empty for regression
    answers: Floats  # rows × classes probabilities, or a number for each row
    of_handwriting: bool = False  # for which an answer may be marked as unsure

    def __len__(self) -> int:
        return len(self.answers)

    def prediction(self, row: int) -> str | float:
        return self.classes[int(self.answers[row].argmax())] if self.classes else float(self.answers[row])

    def is_unsure(self, row: int) -> bool:
        return self.of_handwriting and is_unsure(self.answers[row])

    @property
    def header(self) -> list[str]:
        """The file's own columns, then the prediction, then each class's probability."""
        return [*(column.name for column in self.new_rows.columns), "prediction", *(f"P({c})" for c in self.classes)]

    def cells(self, row: int) -> list[str]:
        answer = [str(self.prediction(row))] if self.classes else []
        numbers = [f"{number:.7g}" for number in np.atleast_1d(self.answers[row]).tolist()]
        return [*(column.text(row) for column in self.new_rows.columns), *answer, *numbers]

    def as_json(self) -> Iterator[dict[str, Any]]:
        for row, answer in enumerate(self.answers.tolist()):
            shares = {"probabilities": dict(zip(self.classes, answer, strict=True))} if self.classes else {}
            doubt = {"unsure": self.is_unsure(row)} if self.of_handwriting else {}
            yield {"prediction": self.prediction(row), **shares, **doubt}


def predict_file(
    model: Model, path: Path, progress: Progress | None = None, reading: Data | None = None
) -> Predictions:
    """One answer for every row of a table, or for a picture, or for each in a folder or an IDX file."""
    progress = progress or unwatched
    rows = read_new_rows(path, model.encoding, stage(progress, 0, 0.5), reading)
    batches = []
    for start in range(0, len(rows), _BATCH):
        progress(0.5 + 0.5 * start / len(rows))
        batches.append(model.answers(rows.inputs[start : start + _BATCH]))
    answers = np.concatenate(batches)
    if len(lost := np.argwhere(~np.isfinite(answers))):
        raise InputError(f"{path.name}: the model's answer for row {lost[0, 0] + 1:,} is too large to be a number.")
    return Predictions(path, rows, model.encoding.classes, answers, model.encoding.centred_ink and bool(model.classes))


def write_predictions(predictions: Sequence[Predictions], path: Path) -> None:
    """Those of one file, or of several with the same columns."""
    header = predictions[0].header
    for some in predictions:
        if path.resolve() == some.source.resolve():
            raise InputError(f"Saving the predictions as {path.name} would replace the file that they were made from.")
        if some.header != header:
            raise InputError(
                f"{some.source.name} has other columns than {predictions[0].source.name}: save each alone."
            )
    write_csv(chain([header], (some.cells(row) for some in predictions for row in range(len(some)))), path)


def write_csv(rows: Iterable[Iterable[str]], path: Path) -> None:
    """For a spreadsheet to open: marked as UTF-8 for Excel, and with no cell that runs as a formula."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in rows)
    write_atomically(path, text.getvalue().encode("utf-8-sig", "replace"))


def _inert(cell: str) -> str:
    runs = cell.lstrip().startswith(("=", "+", "-", "@")) and len(cell.strip()) > 1 and not is_number(cell.strip())
    return f"'{cell}" if runs else cell
