"""A model's answer for a row that was typed into a form, and how it would change with one of the numbers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from playground.analysis.shown_rows import padded_range
from playground.data import Dataset, Number
from playground.data.tables.cells import number_text, quantity, tidy
from playground.data.tables.column import Column, Floats
from playground.model import Model

SWEEP_POINTS = 121
_RANGE_ROWS = 20_000  # that are looked at to find a feature's range
_FAR = 1e100  # no axis is stretched past this


@dataclass(frozen=True, eq=False)
class Sweep:
    """The answers as one feature runs through its range, while the others stay as they were typed."""

    feature: str
    typed: float  # its value in the row
    values: Floats
    answers: Floats  # one for each value


@dataclass(frozen=True, eq=False)
class TypedRow:
    missing: int
    errors: dict[str, str]  # by feature
    remarks: dict[str, str]
    answer: Floats | None = None  # unless there are errors, or it is too large to be a number
    sweep: Sweep | None = None


def answer_typed(model: Model, dataset: Dataset | None, texts: Sequence[str], swept: str | None) -> TypedRow:
    """From a text for each feature, read as the cells of a file are. `swept` names a numeric feature."""
    features = model.encoding.features
    columns = [Column.of(feature.name, [text]) for feature, text in zip(features, texts, strict=True)]
    missing, errors, remarks = 0, {}, {}
    for feature, column, text in zip(features, columns, texts, strict=True):
        gaps, odd = feature.gaps(column)
        missing += gaps
        if len(odd):
            errors[feature.name] = "Type a number, or leave it empty."
        elif isinstance(feature, Number) and not gaps and not _is_plain(tidy(text)):
            remarks[feature.name] = f"Read as {number_text(column.numbers[0])}."
    answer = None if errors else model.answers(model.encoding.encode_columns(columns))[0]
    if answer is None or not np.isfinite(answer).all():
        return TypedRow(missing, errors, remarks)
    varied = next((each for each in features if each.name == swept and isinstance(each, Number)), None)
    return TypedRow(missing, errors, remarks, answer, _sweep(model, dataset, columns, varied) if varied else None)


def _is_plain(text: str) -> bool:
    return not text.strip("+-.0123456789eE") and not math.isnan(quantity(text, ".")[0])


def _sweep(model: Model, dataset: Dataset | None, row: Sequence[Column], feature: Number) -> Sweep | None:
    typed = next(column.numbers[0] for column in row if column.name == feature.name)
    typed = feature.median if math.isnan(typed) else float(np.clip(typed, -_FAR, _FAR))
    values = np.linspace(*padded_range(np.append(_usual_values(feature, dataset), typed), 0.04), SWEEP_POINTS)
    columns = [
        Column(each.name, values)
        if each.name == feature.name
        else replace(each, values=each.values.repeat(len(values)))
        for each in row
    ]
    answers = model.answers(model.encoding.encode_columns(columns))
    return Sweep(feature.name, typed, values, answers) if np.isfinite(answers).all() else None


def _usual_values(feature: Number, dataset: Dataset | None) -> Floats:
    """Those of the training rows. Without the data, its scaling gives an idea of them."""
    if dataset is None:
        return np.array([feature.median + 2 * side * feature.scaling.spread for side in (-1, 1)])
    axis = next(axis for axis in dataset.encoding.axes if axis.name == feature.name)
    return axis.decode(dataset.train.plain[:_RANGE_ROWS, axis.index])
