"""A model's answers for one part of the data, beside the answers that were expected."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from playground.analysis.metrics import Confusion, Errors, Roc
from playground.data import Dataset, Part, Progress
from playground.data.notes import counted
from playground.data.progress import unwatched
from playground.data.tables.column import Floats, Indices, blocks
from playground.errors import InputError
from playground.model import Model

EVEN_ODDS = 0.5
CURVE_POINTS = 400  # the most that are kept of a ROC curve, for drawing

_BLOCK_VALUES = 400_000  # inputs and answers between reports of progress
_MANY_ANSWERS = 20_000_000  # past which they are held in half the memory


@dataclass(frozen=True, eq=False)
class Curve:
    """A ROC curve, thinned for drawing. Its area is exact."""

    thresholds: NDArray[np.floating]
    false_rates: Floats
    true_rates: Floats
    area: float

    @classmethod
    def of(cls, roc: Roc) -> Self:
        corners = roc.corners()
        false, true = roc.rates(corners)
        travelled = np.nan_to_num(false + true) / 2
        kept = np.unique(np.floor(travelled * CURVE_POINTS / 2), return_index=True)[1]
        kept = np.union1d(kept, kept - 1 + len(corners) * (kept == 0))  # both ends of each stretch
        return cls(corners[kept], false[kept], true[kept], roc.area)


@dataclass(frozen=True, eq=False)
class Histogram:
    counts: Indices
    edges: NDArray[np.floating]

    @classmethod
    def of(cls, values: NDArray[np.floating], low: float, high: float, rows: int) -> Self:
        """With as many bars as suit that many rows."""
        return cls(*np.histogram(values, 10 if rows < 40 else 20 if rows < 2000 else 50, (low, high)))

    @property
    def middles(self) -> Floats:
        return (self.edges[:-1] + self.edges[1:]) / 2

    def explain(self, value: float, style: str) -> str:
        bar = int(np.abs(self.middles - value).argmin())
        return f"{counted(self.counts[bar], 'row')} from {self.edges[bar]:{style}} to {self.edges[bar + 1]:{style}}"


@dataclass(frozen=True, eq=False)
class Evaluated:
    """The first rows of a part, or all of them."""

    dataset: Dataset
    part: Part
    places: Indices  # of those rows, in the data

    @property
    def held_back(self) -> bool:
        return self.part is not self.dataset.train


@dataclass(frozen=True, eq=False)
class Classified(Evaluated):
    expected: Indices
    predicted: Indices
    probabilities: NDArray[np.floating]  # rows × classes
    confusion: Confusion
    curves: tuple[Curve, ...]  # for each class, against the rest
    histograms: tuple[Histogram, ...]  # of two classes: for each one's rows, the second's probability
    threshold: float = EVEN_ODDS

    def at(self, threshold: float) -> Self:
        """Of two classes: answer the second only where its probability is above the threshold."""
        if threshold == self.threshold or len(self.curves) != 2:
            return self
        predicted = (self.probabilities[:, 1] > threshold).astype(np.intp)
        confusion = Confusion.of(self.expected, predicted, 2)
        return replace(self, predicted=predicted, confusion=confusion, threshold=threshold)

    def roc(self, index: int) -> Roc:
        return Roc.of(self.expected == index, self.probabilities[:, index])

    @property
    def areas(self) -> Floats:
        return np.array([curve.area for curve in self.curves])

    @cached_property
    def confidence(self) -> NDArray[np.floating]:
        """The probability of the class that each row was given."""
        return self.probabilities[np.arange(len(self.predicted)), self.predicted]

    def mistakes(self) -> Indices:
        """The most confident first."""
        return self._surest_first(self.predicted != self.expected)

    def in_cell(self, expected: int, predicted: int) -> Indices:
        """The rows that one cell of the confusion matrix counts, the most confident first."""
        return self._surest_first((self.expected == expected) & (self.predicted == predicted))

    def _surest_first(self, wanted: NDArray[np.bool_]) -> Indices:
        rows = np.flatnonzero(wanted)
        return rows[np.argsort(-self.confidence[rows], kind="stable")]


@dataclass(frozen=True, eq=False)
class Regressed(Evaluated):
    """All in the target's units."""

    expected: Floats
    predicted: Floats
    residuals: Floats  # expected − predicted
    errors: Errors
    histogram: Histogram  # of the residuals

    def mistakes(self) -> Indices:
        """Every row, the largest miss first."""
        return np.argsort(-np.abs(self.residuals), kind="stable")


Evaluation = Classified | Regressed


def evaluate(
    model: Model, dataset: Dataset, part: Part, most: int | None = None, progress: Progress = unwatched
) -> Evaluation:
    """Answer for the part's rows, or for the first `most`. Raises InputError if the network has blown up."""
    inputs, classes = part.inputs[:most], len(model.classes)
    precision = np.float32 if len(inputs) * classes > _MANY_ANSWERS else np.float64
    answers: NDArray[Any] = np.empty((len(inputs), classes) if classes else len(inputs), precision)
    for block in blocks(len(inputs), max(1, _BLOCK_VALUES // (inputs.shape[1] + classes))):
        progress(block.start / len(inputs))
        answers[block] = model.answers(inputs[block])
        if not np.isfinite(answers[block]).all():
            raise InputError("The network's answers are too large to be numbers. Lower the learning rate, and restart.")
    if not classes:
        return _regressed(dataset, part, answers)
    return _classified(dataset, part, answers, progress)


def _regressed(dataset: Dataset, part: Part, predicted: Floats) -> Regressed:
    places = part.rows[: len(predicted)]
    expected = dataset.target.numbers[places]  # the part's own are scaled, and so rounded
    residuals = expected - predicted
    reach = float(np.abs(residuals).max()) or 1
    histogram = Histogram.of(residuals, -reach, reach, len(residuals))
    return Regressed(dataset, part, places, expected, predicted, residuals, Errors.of(expected, predicted), histogram)


def _classified(dataset: Dataset, part: Part, probabilities: NDArray[np.floating], progress: Progress) -> Classified:
    rows, classes = probabilities.shape
    expected, predicted = part.targets[:rows].astype(np.intp), probabilities.argmax(axis=1)
    curves = []
    for index in range(classes):
        progress(1)
        curves.append(Curve.of(Roc.of(expected == index, probabilities[:, index])))
    scores = [probabilities[expected == index, 1] for index in (0, 1) if classes == 2]
    histograms = tuple(Histogram.of(some, 0, 1, rows) for some in scores)
    confusion = Confusion.of(expected, predicted, classes)
    places = part.rows[:rows]
    return Classified(dataset, part, places, expected, predicted, probabilities, confusion, tuple(curves), histograms)
