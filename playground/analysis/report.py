"""All that the Evaluate tab shows at one moment, worked out away from the window."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from playground.analysis.evaluation import EVEN_ODDS, Classified, Evaluation, Regressed, evaluate
from playground.analysis.listing import Field, Listing, Order, confidence_field, probability_fields
from playground.data import Dataset, Part, Progress
from playground.data.tables.column import Indices
from playground.model import Model

Page = Literal["Scores", "Mistakes", "All rows"]
Cell = tuple[int, int]  # of the confusion matrix: the expected class and the predicted one


@dataclass(frozen=True)
class Choices:
    """Those that need no new answers from the network."""

    page: Page = "Scores"
    threshold: float = EVEN_ODDS
    cell: Cell | None = None  # whose rows stand in for the mistakes
    order: Order | None = None  # of the rows
    picked: int | None = None  # the class whose ROC curve stands out


@dataclass(frozen=True, eq=False)
class Report:
    evaluation: Evaluation
    choices: Choices
    rows: Listing | None  # if the page lists any


class Reporter:
    """Keeps the last answers, so that only new weights or other rows run the network. For one thread at a time."""

    def __init__(self) -> None:
        self._last: tuple[Model, Evaluation] | None = None

    def report(
        self, model: Model, dataset: Dataset, part: Part, count: int, choices: Choices, progress: Progress
    ) -> Report:
        """On the first `count` rows of the part."""
        evaluation = self._kept(model, part, count) or evaluate(model, dataset, part, count, progress)
        self._last = model, evaluation
        if isinstance(evaluation, Classified):
            evaluation = evaluation.at(choices.threshold)
        return Report(evaluation, choices, None if choices.page == "Scores" else _rows(evaluation, choices))

    def _kept(self, model: Model, part: Part, count: int) -> Evaluation | None:
        if self._last is None:
            return None
        before, evaluation = self._last
        alike = evaluation.part is part and len(evaluation.expected) == count and before.blueprint == model.blueprint
        same = alike and all(np.array_equal(array, before.weights[name]) for name, array in model.weights.items())
        return evaluation if same else None


def _rows(evaluation: Evaluation, choices: Choices) -> Listing:
    if choices.page == "All rows":
        rows = evaluation.places.argsort()
    elif choices.cell and isinstance(evaluation, Classified):
        rows = evaluation.in_cell(*choices.cell)
    else:
        rows = evaluation.mistakes()
    return row_listing(evaluation, rows).sorted_by(choices.order)


def class_listing(evaluation: Classified) -> Listing:
    confusion, names = evaluation.confusion, evaluation.dataset.encoding.classes
    classes = np.arange(len(names))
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
    dataset, places = evaluation.dataset, evaluation.places
    own = [Field.of_cells(column, places) for column in dataset.columns if column.name != dataset.encoding.target_name]
    if isinstance(evaluation, Regressed):
        return Listing([*regression_fields(evaluation), *own], rows)
    classes, expected, predicted = dataset.encoding.classes, evaluation.expected, evaluation.predicted
    answer = Field.of_names("Predicted", predicted, classes, "The network's answer, in red if it is wrong.")
    fields = [
        _place_field(evaluation),
        Field.of_names("Expected", expected, classes, "The class in the data."),
        replace(answer, is_wrong=lambda row: predicted[row] != expected[row]),
        confidence_field(evaluation.confidence),
        *own,
        *probability_fields(classes, evaluation.probabilities),
    ]
    return Listing(fields, rows)


def regression_fields(evaluation: Regressed) -> list[Field]:
    decimals = 2 - math.floor(math.log10(evaluation.errors.mae or 1))  # enough to show the misses, whatever their size
    style = f",.{max(decimals, 0)}f" if -9 < decimals < 9 else ".5g"
    return [
        _place_field(evaluation),
        Field.of_numbers("Expected", evaluation.expected, style, "The value in the data."),
        Field.of_numbers("Predicted", evaluation.predicted, style, "The network's answer."),
        Field.of_numbers("Residual", evaluation.residuals, f"+{style}", "Expected less predicted."),
    ]


def _place_field(evaluation: Evaluation) -> Field:
    return Field.of_numbers("Row", evaluation.places + 1, "d", "Its place among the rows of the data, counting from 1.")
