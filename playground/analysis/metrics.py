"""Measures of how good answers are. Classes are numbered from 0; a measure that has no value is NaN."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from playground.data.tables.column import Floats, Indices


def ratio(part: ArrayLike, whole: ArrayLike) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.asarray(part, np.float64) / np.asarray(whole, np.float64)


def mean_of_known(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else math.nan


@dataclass(frozen=True, eq=False)
class Confusion:
    counts: Indices  # expected class × predicted class

    @classmethod
    def of(cls, expected: Indices, predicted: Indices, classes: int) -> Self:
        return cls(np.bincount(expected * classes + predicted, minlength=classes**2).reshape(classes, classes))

    @cached_property
    def support(self) -> Indices:
        """How many rows each class has."""
        return np.asarray(self.counts.sum(axis=1))

    @property
    def accuracy(self) -> float:
        return float(ratio(self.counts.trace(), self.support.sum()))

    @property
    def precision(self) -> Floats:
        """Of the rows given each class, the share that have it."""
        return ratio(self.counts.diagonal(), self.counts.sum(axis=0))

    @property
    def recall(self) -> Floats:
        """Of the rows that have each class, the share that were given it."""
        return ratio(self.counts.diagonal(), self.support)

    @property
    def f1(self) -> Floats:
        """The harmonic mean of the two, in a form that still has a value when only one of them does."""
        return ratio(2 * self.counts.diagonal(), self.support + self.counts.sum(axis=0))

    def most_confused(self, count: int) -> list[int]:
        """That many classes, taken in pairs from the fullest wrong cell down."""
        wrong = self.counts - np.diag(self.counts.diagonal())
        cells = np.argwhere(wrong)[np.argsort(-wrong[wrong > 0], kind="stable")]
        ranked = dict.fromkeys([*cells[: count**2].ravel().tolist(), *range(len(wrong))])
        return sorted(list(ranked)[:count])


@dataclass(frozen=True, eq=False)
class Roc:
    """How well a score tells one class from the rest. A row is given the class if its score is above a threshold."""

    positives: NDArray[np.floating]  # the scores of the class's own rows, sorted
    negatives: NDArray[np.floating]  # and of all the others

    @classmethod
    def of(cls, belongs: NDArray[np.bool_], scores: NDArray[np.floating]) -> Self:
        return cls(np.sort(scores[belongs]), np.sort(scores[~belongs]))

    def rates(self, thresholds: ArrayLike) -> tuple[Floats, Floats]:
        """The false and the true positive rate at each threshold."""
        false, true = (
            ratio(len(scores) - np.searchsorted(scores, thresholds, side="right"), len(scores))
            for scores in (self.negatives, self.positives)
        )
        return false, true

    def corners(self) -> NDArray[np.floating]:
        """Falling thresholds that trace the whole curve: it climbs only at the score of a positive row."""
        climbs = np.unique(self.positives)[::-1]
        return np.hstack([np.inf, np.column_stack([climbs, np.nextafter(climbs, -np.inf)]).ravel(), -np.inf])

    @property
    def area(self) -> float:
        """The chance that a positive row outscores a negative one, with a tie counted as half."""
        beaten = self.negatives.searchsorted(self.positives, side="left").sum()
        beaten_or_tied = self.negatives.searchsorted(self.positives, side="right").sum()
        return float(ratio((beaten + beaten_or_tied) / 2, len(self.positives) * len(self.negatives)))


@dataclass(frozen=True)
class Errors:
    """Of predicted numbers."""

    rmse: float
    mae: float
    r2: float

    @classmethod
    def of(cls, expected: Floats, predicted: Floats) -> Self:
        residuals = expected - predicted
        squared = float(np.mean(residuals**2))
        r2 = 1 - squared / float(expected.var()) if np.ptp(expected) else math.nan
        return cls(math.sqrt(squared), float(np.abs(residuals).mean()), r2)
