"""Data that is ready to train on: encoded, and split in three."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from playground.data.encoding import Encoding, Inputs
from playground.data.notes import Note
from playground.data.tables.column import Column, Indices
from playground.errors import InputError
from playground.experiment import Task
from playground.experiment.data import Term


@dataclass(frozen=True, eq=False)
class Part:
    inputs: Inputs  # a row each: encoded float32, or uint8 pixels by height, width and channel
    targets: NDArray[np.float32]  # the class's index, or the scaled target
    origins: Indices | None = None  # where each row is in the source, unless they are its first rows
    origin_inputs: Inputs | None = None  # where the inputs are terms, what they were made from

    @property
    def plain(self) -> Inputs:
        """The encoded features, before any terms were made from them. An `Axis` points into these."""
        return self.inputs if self.origin_inputs is None else self.origin_inputs

    @property
    def rows(self) -> Indices:
        return np.arange(len(self)) if self.origins is None else self.origins

    def __len__(self) -> int:
        return len(self.targets)

    def __add__(self, other: Part) -> Part:
        inputs: np.ndarray = np.concatenate([self.inputs, other.inputs])
        return Part(inputs, np.concatenate([self.targets, other.targets]))


@dataclass(frozen=True, eq=False)
class Dataset:
    title: str
    encoding: Encoding
    train: Part
    validation: Part | None = None
    test: Part | None = None
    notes: tuple[Note, ...] = ()
    columns: tuple[Column, ...] = ()  # as the source has them, used or not; of pictures, only the target
    fingerprint: str = ""  # of the user's own data, as it was read

    @property
    def target(self) -> Column:
        return next(column for column in self.columns if column.name == self.encoding.target_name)

    @property
    def task(self) -> Task:
        return Task(self.encoding.input_shape, len(self.encoding.classes), len(self.train), len(self.validation or ()))

    def baseline(self, part: Part) -> float:
        """The accuracy on this part of always answering the commonest training class, or the RMSE of the mean."""
        if self.encoding.classes:
            return float(np.mean(part.targets == np.bincount(self.train.targets.astype(np.intp)).argmax()))
        errors = part.targets - self.train.targets.mean(dtype=np.float64)
        return float(np.sqrt(np.mean(errors**2))) * self.encoding.target_spread


class Unpainted(InputError):
    """A plane with no point to train on, which can still be shown and painted."""

    def __init__(self, dataset: Dataset) -> None:
        super().__init__(f"{dataset.title} has no points to train on yet. Paint some in the window.")
        self.dataset = dataset


def with_terms(dataset: Dataset, terms: tuple[Term, ...]) -> Dataset:
    if not terms:
        return dataset
    if unusable := [term for term in terms if term not in dataset.encoding.possible_terms]:
        needs = "two numbers" if dataset.encoding.possible_terms else "one or two numbers and no other input"
        raise InputError(f'The feature "{unusable[0]}" needs data with {needs}, which {dataset.title} is not.')
    encoding = dataset.encoding.replace(terms=terms)

    def expanded(part: Part) -> Part:
        return replace(part, inputs=encoding.expand(part.inputs), origin_inputs=part.inputs)

    validation, test = (part and expanded(part) for part in (dataset.validation, dataset.test))
    return replace(dataset, encoding=encoding, train=expanded(dataset.train), validation=validation, test=test)
