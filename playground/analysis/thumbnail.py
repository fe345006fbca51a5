"""An experiment's data in miniature, and what a small network makes of it."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from playground.analysis.shown_rows import shown_rows
from playground.analysis.slices import best_pair, slice_along
from playground.data import load_dataset
from playground.experiment import Experiment, Task
from playground.run import Run

SIDE = 64
MOST_POINTS = 150
HIGH, LOW = -1, -2  # in the place of a class, for regression. Only a surface has low points


@dataclass(frozen=True, eq=False)
class Thumbnail:
    task: Task
    picture: NDArray[np.generic] | None = None
    points: np.ndarray | None = None  # x and y from 0 to 1, and a class
    regions: NDArray[np.floating] | None = None  # the trained network's probabilities, from the bottom left


def thumbnail_of(experiment: Experiment, picture: int = 0, trained: bool = False) -> Thumbnail:
    """Only classes on a plane are ever trained: that is quick, and worth seeing."""
    dataset = load_dataset(experiment.data)
    encoding = dataset.encoding
    if encoding.is_image:
        return Thumbnail(dataset.task, picture=dataset.train.inputs[picture].reshape(encoding.input_shape))
    rows, axes = shown_rows(dataset), encoding.axes
    paired = len(axes) == 2 or (encoding.classes and len(axes) > 2)
    chosen = best_pair(encoding, rows) if paired else (len(axes) // 2,)
    cut = slice_along(tuple(axes[place] for place in chosen), encoding, rows)
    places = [np.interp(values, limits, (0, 1)) for values, limits in zip(cut.positions(rows), cut.limits, strict=True)]
    if len(places) == 1:
        places.append(np.interp(rows.targets, (rows.targets.min(), rows.targets.max()), (0.14, 0.86)))
    classes = rows.targets if encoding.classes else np.where((rows.targets < 0) & bool(paired), LOW, HIGH)
    thumbnail = Thumbnail(dataset.task, points=np.column_stack([*places, classes])[:: len(classes) // MOST_POINTS + 1])
    if not (trained and encoding.classes and len(axes) == 2):
        return thumbnail
    run = Run(experiment, dataset, curves=False, threads=1)
    run.finish()
    return replace(thumbnail, regions=cut.answers(run.model(), SIDE))
