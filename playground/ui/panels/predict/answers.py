"""The answers for some files of new rows or pictures, as one table. Nothing here touches a widget."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playground.analysis.listing import Field, Listing, confidence_field, probability_fields
from playground.data import Note, Progress
from playground.data.notes import counted
from playground.data.tables.column import Column
from playground.experiment import Data
from playground.files.predictions import Predictions, common_header, predict_files
from playground.model import Model
from playground.run import Snapshot


@dataclass(frozen=True, eq=False)
class Answered:
    predictions: Sequence[Predictions]
    listing: Listing
    pictures: NDArray[Any]  # a row of pixels each, if that is what the model reads
    notes: Sequence[Note]


def caution(snapshot: Snapshot | None) -> Note | None:
    """Why this network's answers are not to be trusted."""
    if snapshot and snapshot.status == "diverged":
        return Note("diverged", "Training has diverged, so its answers mean little.", warning=True)
    if not (snapshot and snapshot.step):
        return Note("untrained", "The network is untrained, so it only guesses. Press Train.", warning=True)
    return None


def answer_files(model: Model, paths: Sequence[Path], reading: Data, progress: Progress) -> Answered:
    every = predict_files(model, paths, progress, reading)
    common_header(every)
    pictures = np.concatenate([some.new_rows.inputs for some in every]) if model.encoding.is_image else np.empty(0)
    notes = [note for some in every for note in some.new_rows.notes]
    if unsure := sum(some.is_unsure(row) for some in every if some.of_handwriting for row in range(len(some))):
        notes.append(Note("unsure", f"It is unsure of {counted(unsure, 'picture')}. Sort by confidence to see which."))
    return Answered(every, _listing(every), pictures, notes)


def _listing(every: Sequence[Predictions]) -> Listing:
    classes, answers = every[0].classes, np.concatenate([some.answers for some in every])
    rows, help = np.arange(len(answers)), "The network's answer."
    own = [Field.of_cells(_joined(parts), rows) for parts in zip(*(s.new_rows.columns for s in every), strict=True)]
    if not classes:
        style = ",.0f" if 1000 <= np.abs(answers).mean() < 1e12 else "#.4g"
        return Listing([Field.of_numbers("Prediction", answers, style, help), *own], rows)
    prediction = Field.of_names("Prediction", answers.argmax(axis=1), classes, help)
    return Listing(
        [prediction, confidence_field(answers.max(axis=1)), *own, *probability_fields(classes, answers)], rows
    )


def _joined(parts: Sequence[Column]) -> Column:
    """One column, from the same column of each file."""
    first = parts[0]
    if len(parts) == 1:
        return first
    if all(part.texts is None for part in parts):
        return Column(first.name, np.concatenate([part.values for part in parts]))
    return Column.of(first.name, (part.text(row) for part in parts for row in range(len(part))), first.mark)
