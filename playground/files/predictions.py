"""A model's answers for a file of new rows, to show or to save as CSV."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from playground.data import NewRows, Progress, read_new_rows
from playground.data.images.pictures import is_picture
from playground.data.new_rows import read_new_pictures
from playground.data.progress import stage, unwatched
from playground.data.tables.column import Column, Floats, blocks
from playground.errors import InputError
from playground.experiment import Data
from playground.files.spreadsheet import Lines, write_csv
from playground.model import Model, is_unsure

_BATCH = 4096  # rows between reports of progress
_BLOCK_CELLS = 200_000  # that are saved at a time
_JSON_NUMBERS = 2000


@dataclass(frozen=True, eq=False)
class Predictions:
    source: Path  # of several pictures, the first
    new_rows: NewRows
    classes: tuple[str, ...]  # empty for regression
    answers: Floats  # rows × classes probabilities, or a number for each row
    of_handwriting: bool = False  # for which an answer may be marked as unsure

    def __len__(self) -> int:
        return len(self.answers)

    @cached_property
    def _predictions(self) -> list[str] | list[float]:
        return [self.classes[index] for index in self.answers.argmax(axis=1)] if self.classes else self.answers.tolist()

    def prediction(self, row: int) -> str | float:
        return self._predictions[row]

    def is_unsure(self, row: int) -> bool:
        return self.of_handwriting and is_unsure(self.answers[row])

    @property
    def header(self) -> list[str]:
        """The file's own columns, then the prediction, then each class's probability."""
        return [*(column.name for column in self.new_rows.columns), "prediction", *(f"P({c})" for c in self.classes)]

    def columns(self, rows: slice) -> list[Column]:
        """What stands under the header in these rows."""
        own = [replace(column, values=column.values[rows]) for column in self.new_rows.columns]
        answers = self.answers[rows]
        if not self.classes:
            return [*own, Column("", answers)]
        shares = answers.T.astype(np.float32)  # no more digits than the network computes
        return [*own, Column("", answers.argmax(axis=1), list(self.classes)), *(Column("", each) for each in shares)]

    def as_json(self) -> Iterator[list[dict[str, Any]]]:
        """A stretch of rows at a time, since a million answers as dicts would take gigabytes."""
        for block in blocks(len(self), 1 + _JSON_NUMBERS // max(len(self.classes), 1)):
            yield list(map(self._as_json, range(len(self))[block], self.answers[block].tolist(), strict=True))

    def _as_json(self, row: int, answer: Any) -> dict[str, Any]:
        fields: dict[str, Any] = {"prediction": self.prediction(row)}
        if self.classes:
            fields["probabilities"] = dict(zip(self.classes, answer, strict=True))
        if self.of_handwriting:
            fields["unsure"] = self.is_unsure(row)
        return fields


def predict_file(
    model: Model, path: Path, progress: Progress | None = None, reading: Data | None = None
) -> Predictions:
    """One answer for every row of a table, or for a picture, or for each in a folder or an IDX file."""
    progress = progress or unwatched
    rows = read_new_rows(path, model.encoding, stage(progress, 0, 0.5), reading)
    return _answered(model, path, rows, stage(progress, 0.5, 1))


def predict_files(
    model: Model, paths: Sequence[Path], progress: Progress = unwatched, reading: Data | None = None
) -> list[Predictions]:
    """Those for each file in turn. Pictures that follow one another are taken together, which is far quicker."""
    every, done = [], 0
    for are_pictures, group in groupby(paths, lambda path: is_picture(path) and not path.is_dir()):
        for some in [list(group)] if are_pictures else [[path] for path in group]:
            part = stage(progress, done / len(paths), (done := done + len(some)) / len(paths))
            if are_pictures:
                rows = read_new_pictures(some, model.encoding, stage(part, 0, 0.5))
                every.append(_answered(model, some[0], rows, stage(part, 0.5, 1)))
            else:
                every.append(predict_file(model, some[0], part, reading))
    return every


def _answered(model: Model, path: Path, rows: NewRows, progress: Progress) -> Predictions:
    batches = []
    for start in range(0, len(rows), _BATCH):
        progress(start / len(rows))
        batches.append(model.answers(rows.inputs[start : start + _BATCH]))
    answers = np.concatenate(batches)
    if len(lost := np.argwhere(~np.isfinite(answers))):
        raise InputError(f"{path.name}: the model's answer for row {lost[0, 0] + 1:,} is too large to be a number.")
    return Predictions(path, rows, model.encoding.classes, answers, model.encoding.centred_ink and bool(model.classes))


def common_header(predictions: Sequence[Predictions]) -> list[str]:
    """Several files make one table only if they have the same columns."""
    first = predictions[0]
    if odd := next((some for some in predictions if some.header != first.header), None):
        raise InputError(f"{odd.source.name} has other columns than {first.source.name}: predict for each alone.")
    return first.header


def write_predictions(predictions: Sequence[Predictions], path: Path) -> None:
    if path.resolve() in {some.source.resolve() for some in predictions}:
        raise InputError(f"Saving the predictions as {path.name} would replace the file that they were made from.")
    header = common_header(predictions)

    def sheet() -> Iterator[Lines]:
        yield header
        for some in predictions:
            yield from map(some.columns, blocks(len(some), 1 + _BLOCK_CELLS // len(header)))

    write_csv(sheet(), path)
