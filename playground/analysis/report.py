"""All that the Evaluate tab shows at one moment, worked out away from the window."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from playground.analysis.evaluation import EVEN_ODDS, Classified, Evaluation, evaluate
from playground.analysis.listing import Listing, Order, row_listing
from playground.data import Dataset, Part, Progress
from playground.model import Model

Page = Literal["Scores", "Mistakes", "All rows"]
Cell = tuple[int, int]  # of the confusion matrix: the expected class and the predicted one


@dataclass(frozen=True)
class Choices:
    """Those that need no new answers from the network."""

    page: Page = "Scores"
    threshold: float = EVEN_ODDS
    cell: Cell | None = None  # whose rows stand in for the mistakes
    order: Order | None = None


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
        rows = evaluation.part.rows[: len(evaluation.expected)].argsort()
    elif choices.cell and isinstance(evaluation, Classified):
        rows = evaluation.in_cell(*choices.cell)
    else:
        rows = evaluation.mistakes()
    return row_listing(evaluation, rows).sorted_by(choices.order)
