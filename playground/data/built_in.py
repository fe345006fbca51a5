"""The data sets that come with Playground."""

import os
from dataclasses import dataclass
from pathlib import Path

from playground.data.planes.plane import PLANES
from playground.experiment import Data, Experiment
from playground.storage import ASSETS


@dataclass(frozen=True)
class BuiltIn:
    title: str
    description: str
    file: str = ""  # in the assets; a generated set has none
    target: str | None = None
    categories: tuple[str, ...] = ()  # columns whose numbers are codes
    teaching: bool = False  # so small that every row trains, and used in its own units
    offered: bool = True  # in the data picker; a set that serves one lesson is not

    def completed(self, data: Data) -> Data:
        """The choices that the user left open, made as this set needs them."""
        categories = [name for name in self.categories if name not in (*data.numbers, *data.categories)]
        data = data.replace(categories=(*data.categories, *categories))
        if data.target is None and self.target not in (*data.use, *data.ignore):
            data = data.replace(target=self.target)
        if self.teaching:
            data = data.replace(validation=0, test=0)
        if data.scale == "auto" and (self.teaching or not self.file):
            data = data.replace(scale="none")
        return data


BUILT_IN = {
    **{name: BuiltIn(plane.title, plane.description) for name, plane in PLANES.items()},
    "xor": BuiltIn("XOR", "Four points that no straight line can separate.", "teaching/xor.csv", teaching=True),
    "eleven-points": BuiltIn(
        "Eleven points",
        "Two classes that a straight line almost separates.",
        "teaching/eleven-points.csv",
        teaching=True,
    ),
    "iris": BuiltIn("Iris", "Four measurements of 150 flowers of three species.", "iris.csv"),
    "penguins": BuiltIn("Penguins", "344 penguins of three species, some with gaps.", "penguins.csv", "species"),
    "auto-mpg": BuiltIn("Auto MPG", "The miles per gallon of 397 cars.", "auto-mpg.csv", "mpg", ("origin",)),
    "mnist": BuiltIn("MNIST", "70,000 handwritten digits, 28 pixels square.", "mnist"),
} | {
    name: BuiltIn(title, description, f"teaching/{name}.csv", teaching=True, offered=False)
    for name, title, description in [
        ("three-points", "Three points", "Three points on the line y = x."),
        ("exam-scores", "Exam scores", "Three earlier scores of five students, and their final one."),
        ("six-points", "Six points", "Two classes that a straight line separates."),
        ("eight-rows-of-four", "Eight rows, four inputs", "Three classes, for a first softmax."),
        ("eight-rows-of-three", "Eight rows, three inputs", "Three classes, for trying learning rates."),
    ]
}


def path_of(data: Data) -> Path:
    if data.source in BUILT_IN:
        return ASSETS / BUILT_IN[data.source].file
    return Path(os.path.expanduser(data.source))  # noqa: PTH111 (Path's own raises on a name such as ~draft.csv)


def with_absolute_source(experiment: Experiment, folder: Path) -> Experiment:
    """As read from a preset in this folder."""
    if experiment.data.source in BUILT_IN:
        return experiment
    return experiment.with_data(source=os.path.realpath(folder / path_of(experiment.data)))


def with_relative_source(experiment: Experiment, folder: Path) -> Experiment:
    """As written to a preset in this folder, so that the two can be moved together."""
    if experiment.data.source in BUILT_IN:
        return experiment
    try:
        source = Path(os.path.relpath(os.path.realpath(path_of(experiment.data)), folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return experiment
    return experiment.with_data(source=f"./{source}" if source in BUILT_IN else source)
