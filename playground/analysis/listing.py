"""Evaluations as tables to show, sort and save. A cell is put into words only when it is asked for."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from playground.analysis.evaluation import Classified, Evaluation
from playground.data.cells import is_number
from playground.data.column import Column, Floats, Indices

MOST_PROBABILITIES = 10  # classes, past which only the probability of the answer gets a column


class Order(NamedTuple):
    place: int  # of the field to sort by
    descending: bool


def shown(value: float, style: str) -> str:
    return "–" if math.isnan(value) else format(value, style)


@dataclass(frozen=True)
class Field:
    name: str
    value: Callable[[int], str | float]  # for one row
    keys: Callable[[], NDArray[Any]]  # for every row, a number to sort by, or NaN to come last
    style: str = ""  # how numbers are shown, as for `format`; empty for text
    help: str = ""
    is_wrong: Callable[[int], bool] = lambda row: False

    @classmethod
    def of_numbers(cls, name: str, numbers: NDArray[Any], style: str, help: str = "") -> Self:
        return cls(name, numbers.item, lambda: numbers, style, help)

    @classmethod
    def of_names(cls, name: str, codes: Indices, names: Sequence[str], help: str = "") -> Self:
        return cls(name, lambda row: names[codes[row]], lambda: codes, "", help)

    def text(self, row: int) -> str:
        value = self.value(row)
        return value if isinstance(value, str) else shown(value, self.style)


@dataclass(frozen=True, eq=False)
class Listing:
    fields: Sequence[Field]
    rows: Indices  # those that are listed, in order

    def __len__(self) -> int:
        return len(self.rows)

    def sorted_by(self, order: Order | None) -> Self:
        """Rows that tie stay as they were."""
        if order is None:
            return self
        keys = self.fields[order.place].keys()[self.rows]
        return replace(self, rows=self.rows[np.argsort(-keys if order.descending else keys, kind="stable")])

    def with_fields(self, count: int) -> Self:
        return replace(self, fields=self.fields[:count])

    def sheet(self) -> Iterator[Sequence[str | float]]:
        """The names, then each row with its numbers unrounded."""
        yield [field.name for field in self.fields]
        values = [field.value for field in self.fields]
        for row in self.rows:
            yield [value(row) for value in values]


def class_listing(evaluation: Classified, names: Sequence[str]) -> Listing:
    confusion, classes = evaluation.confusion, np.arange(len(names))
    measures = [
        ("Precision", confusion.precision, ".1%", "Of the rows that were given this class, the share that have it."),
        ("Recall", confusion.recall, ".1%", "Of the rows that have this class, the share that were given it."),
        ("F1", confusion.f1, ".1%", "The harmonic mean of precision and recall: high only if both are."),
        ("ROC area", evaluation.areas, ".4f", "The chance that a row of this class outscores a row of another."),
        ("Rows", confusion.support, ",", "How many rows have this class."),
    ]
    if len(names) == 2:
        del measures[3]  # the same for both
    return Listing([Field.of_names("Class", classes, names), *(Field.of_numbers(*each) for each in measures)], classes)


def row_listing(evaluation: Evaluation, rows: Indices) -> Listing:
    """Each row's place in the data, what was expected and predicted, and then its cells as the file has them."""
    dataset, places = evaluation.dataset, evaluation.part.rows[: len(evaluation.expected)]
    place = Field.of_numbers("Row", places + 1, "d", "Its place among the rows of the data, counting from 1.")
    own = [cells_field(column, places) for column in dataset.columns if column.name != dataset.encoding.target_name]
    if not isinstance(evaluation, Classified):
        # Enough decimals to show the misses, whatever the size of the numbers.
        decimals = 2 - math.floor(math.log10(evaluation.errors.mae or 1))
        style = f",.{max(decimals, 0)}f" if -9 < decimals < 9 else ".5g"
        numbers = [
            ("Expected", evaluation.expected, style, "The value in the data."),
            ("Predicted", evaluation.predicted, style, "The network's answer."),
            ("Residual", evaluation.residuals, f"+{style}", "Expected less predicted."),
        ]
        return Listing([place, *(Field.of_numbers(*each) for each in numbers), *own], rows)
    classes, chances, predicted = dataset.encoding.classes, evaluation.probabilities, evaluation.predicted
    answers = [
        Field.of_names("Expected", evaluation.expected, classes, "The class in the data."),
        replace(
            Field.of_names("Predicted", predicted, classes, "The network's answer, in red if it is wrong."),
            is_wrong=lambda row: predicted[row] != evaluation.expected[row],
        ),
        Field(
            "Confidence",
            lambda row: chances.item(row, predicted[row]),
            lambda: evaluation.confidence(np.arange(len(places))),
            ".1%",
            "The probability that the network gives to its answer.",
        ),
    ]
    shares = [
        Field.of_numbers(f"P({name})", chances[:, index], ".1%", "The probability that the network gives this class.")
        for index, name in enumerate(classes if len(classes) <= MOST_PROBABILITIES else ())
    ]
    return Listing([place, *answers, *own, *shares], rows)


def cells_field(column: Column, places: Indices) -> Field:
    numeric = column.texts is None or 2 * sum(map(is_number, column.texts[:9])) > len(column.texts[:9])

    def keys() -> Floats:
        if numeric:
            return column.numbers[places]
        codes = column.labels.codes[places]
        return np.where(codes < 0, np.nan, codes)

    return Field(column.name, lambda row: column.text(places[row]), keys, "g" if numeric else "")
