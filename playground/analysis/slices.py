"""A model's answers along one or two features, with the others held at their averages."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from playground.analysis.shown_rows import ShownRows, padded_range
from playground.data import Axis, Encoding, Number
from playground.data.column import Floats
from playground.model import Model


@dataclass(frozen=True, eq=False)
class Slice:
    axes: tuple[Axis, ...]
    limits: tuple[tuple[float, float], ...]  # of each axis, in the data's own units
    others: NDArray[np.float32]  # an encoded row, which supplies every other input

    def ticks(self, count: int) -> list[Floats]:
        return [np.linspace(low, high, count) for low, high in self.limits]

    def answers(self, model: Model, count: int) -> NDArray[np.floating]:
        """At `count` places along each axis. With two axes the second runs down the rows, as in a picture."""
        places = np.meshgrid(*self.ticks(count))
        inputs = np.tile(self.others, (places[0].size, 1))
        for axis, raw in zip(self.axes, places, strict=True):
            inputs[:, axis.index] = axis.encode(raw).ravel()
        answers: NDArray[np.floating] = model.answers(model.encoding.expand(inputs))
        return answers.reshape(places[0].shape + answers.shape[1:])


def slice_along(axes: tuple[Axis, ...], encoding: Encoding, rows: ShownRows | None) -> Slice:
    """It covers the rows. With none, it covers what the encoding remembers of them."""
    if rows:
        share = 0.2 if len(rows.targets) <= 20 else 0.08
        limits = tuple(padded_range(axis.decode(rows.plain[:, axis.index]), share) for axis in axes)
        return Slice(axes, limits, rows.plain[~rows.held_back].mean(axis=0, dtype=np.float64).astype(np.float32))
    others = np.zeros(encoding.plain_width, np.float32)
    for feature, span in encoding.spans():
        others[span] = feature.scaling.encode(feature.median) if isinstance(feature, Number) else 1 / feature.width
    limits = tuple(padded_range(axis.decode(others[axis.index] + np.array([-2.5, 2.5])), 0) for axis in axes)
    return Slice(axes, limits, others)


def telling_pair(encoding: Encoding, rows: ShownRows | None) -> tuple[int, int]:
    """The places, among the encoding's axes, of the two whose values differ most between classes."""
    if rows is None:
        return 0, 1
    values = rows.plain[:, [axis.index for axis in encoding.axes]].astype(np.float64)
    groups = [values[rows.targets == target] for target in np.unique(rows.targets)]
    within = sum(len(group) * group.var(axis=0) for group in groups)
    first, second = sorted(np.argsort((within + 1e-12) / (values.var(axis=0) + 1e-12 / len(values)), kind="stable")[:2])
    return int(first), int(second)
