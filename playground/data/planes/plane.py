"""The generated sets: points that follow a pattern, with those that the user has painted or erased.

Each point's place and part follow from that point alone, so adding or erasing others never moves it.
"""

import zlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from playground.data.planes import patterns
from playground.data.splitting import TEST, TRAIN, VALIDATION, check_shares
from playground.data.tables.column import Column, Floats, Indices
from playground.errors import InputError
from playground.experiment import Data, Task
from playground.experiment.data import CLASS_NAMES, Point

EDGE = 6.0  # the plane is shown this far from its middle
NOISE = 2.5  # the standard deviation of the scatter, at a noise of 1
DECIMALS = 3  # which also hides the last bits, in which machines' sines may differ
GOLDEN = (5**0.5 - 1) / 2  # its multiples spread over 0 to 1 as evenly as any can


@dataclass(frozen=True)
class Plane:
    title: str
    description: str
    pattern: patterns.Pattern | None
    names: tuple[str, ...] = ("x1", "x2", "class")

    @property
    def has_classes(self) -> bool:
        return self.names[-1] == "class"

    def task(self, data: Data) -> Task:
        return Task((len(data.features) or len(self.names) - 1,), data.classes * self.has_classes)

    @property
    def settings(self) -> tuple[str, ...]:
        """The fields of `Data` that shape it."""
        return (*(("noise", "samples", "sample_seed") if self.pattern else ()), *("classes",) * self.has_classes)


PLANES = {
    "circles": Plane("Circles", "Rings, one inside another.", patterns.circles),
    "moons": Plane("Moons", "Crescents that hook into each other.", patterns.moons),
    "quadrants": Plane("Quadrants", "XOR with many points: opposite corners share a class.", patterns.quadrants),
    "blobs": Plane("Blobs", "Gaussian clouds, which straight lines can separate.", patterns.blobs),
    "spirals": Plane("Spirals", "Arms that wind round each other. The hardest of these.", patterns.spirals),
    "curve": Plane("Curve", "Predict a number from one input: a wave on a slope.", patterns.curve, ("x1", "y")),
    "surface": Plane(
        "Surface", "Predict a number from two inputs: hills and hollows.", patterns.surface, ("x1", "x2", "y")
    ),
    "blank": Plane("Blank plane", "Paint your own points.", None),
}


@dataclass(frozen=True, eq=False)
class Points:
    columns: tuple[Column, ...]  # the target is last
    parts: NDArray[np.int8]
    left_out: int  # painted points of a class beyond the number chosen


def points_of(data: Data) -> Points:
    plane = PLANES[data.source]
    check_shares(data)
    for number, point in enumerate(data.painted, 1):
        if len(point) != len(plane.names) or isinstance(point[-1], str) != plane.has_classes:
            kind = ' A class is a letter, such as "A".' * plane.has_classes
            raise InputError(
                f"Painted point {number:,} must be [{', '.join(plane.names)}] to suit {plane.title}.{kind}"
            )
    painted = [point for point in data.painted if point[-1] not in CLASS_NAMES[data.classes :]]
    own = [(*point[:-1], CLASS_NAMES.index(point[-1])) if plane.has_classes else point for point in painted]
    numbers, rows = generate(data)
    values = np.concatenate([rows, np.reshape(own, (-1, len(plane.names)))])
    parts = np.array([*_generated_parts(numbers, data), *(painted_part(point, data) for point in painted)], np.int8)
    columns = [Column(name, values[:, place]) for place, name in enumerate(plane.names)]
    if plane.has_classes:
        columns[-1] = Column("class", values[:, -1].astype(np.intp), list(CLASS_NAMES[: data.classes]))
    return Points(tuple(columns), parts, len(data.painted) - len(painted))


def generate(data: Data) -> tuple[Indices, Floats]:
    """The points that have not been erased: their numbers from 0, and their rows. The classes take turns."""
    plane = PLANES[data.source]
    if not plane.pattern:
        return np.empty(0, np.intp), np.empty((0, len(plane.names)))
    numbers = np.arange(data.samples)
    labels = numbers % data.classes
    # Unlike a Generator, a RandomState gives the same numbers in every NumPy.
    along, across = np.random.RandomState([data.sample_seed, 0]).random_sample((data.samples, 2)).T
    scatter = NOISE * data.noise * np.random.RandomState([data.sample_seed, 1]).standard_normal((data.samples, 2))
    rows = plane.pattern(labels, data.classes, along, across)
    if plane.has_classes:
        rows = np.column_stack([rows + scatter, labels])
    else:
        rows[:, -1] += scatter[:, 0]
    kept = ~np.isin(numbers, data.erased)
    return numbers[kept], rows[kept].round(DECIMALS)


def painted_part(point: Point, data: Data) -> int:
    """Never the test part, since whoever painted it has seen it."""
    lot = zlib.crc32(repr((data.split_seed, *point[:2])).encode()) / 2**32
    return VALIDATION if lot < data.validation else TRAIN


def _generated_parts(numbers: Indices, data: Data) -> NDArray[np.intp]:
    """Test rows take the lowest lots, so that a new validation share never moves one into training."""
    turn, label = np.divmod(numbers, data.classes if PLANES[data.source].has_classes else 1)
    lots = (np.random.RandomState(data.split_seed).random_sample(len(CLASS_NAMES))[label] + GOLDEN * turn) % 1
    return np.select([lots < data.test, lots < data.test + data.validation], [TEST, VALIDATION], TRAIN)
