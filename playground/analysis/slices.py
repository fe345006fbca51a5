"""A model's answers along one or two directions, with all else held at its average."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from playground.analysis.shown_rows import ShownRows, padded_range
from playground.data import Axis, Encoding, Number
from playground.data.tables.column import Floats
from playground.model import Model


@dataclass(frozen=True, eq=False)
class Component:
    """A principal component: a blend of the numeric features, to plot along."""

    name: str
    direction: Floats  # of length 1, among the plain inputs
    centre: Floats


@dataclass(frozen=True, eq=False)
class Slice:
    axes: tuple[Axis | Component, ...]
    limits: tuple[tuple[float, float], ...]  # of each axis, in the data's own units
    others: NDArray[np.float32]  # a row of plain inputs, which supplies all that the axes do not

    def ticks(self, count: int) -> list[Floats]:
        return [np.linspace(low, high, count) for low, high in self.limits]

    def widened(self, shape: float) -> Slice:
        """To this width for its height, so that both axes have one scale. Both must be centred on zero."""
        (_, across), (_, up) = self.limits
        across, up = max(across, up * shape), max(up, across / shape)
        return replace(self, limits=((-across, across), (-up, up)))

    def positions(self, rows: ShownRows) -> list[Floats]:
        return [_position(axis, rows) for axis in self.axes]

    def inputs(self, encoding: Encoding, count: int) -> NDArray[np.float32]:
        """For `count` places along each axis. The first axis changes fastest."""
        places = np.meshgrid(*self.ticks(count))
        plain = np.tile(self.others, (places[0].size, 1))
        for axis, raw in zip(self.axes, places, strict=True):
            if isinstance(axis, Component):
                plain += np.outer(raw, axis.direction)
            else:
                plain[:, axis.index] = axis.encode(raw).ravel()
        return encoding.expand(plain)

    def answers(self, model: Model, count: int) -> NDArray[np.floating]:
        """With two axes the second runs down the rows, as in a picture."""
        answers: NDArray[np.floating] = model.answers(self.inputs(model.encoding, count))
        return answers.reshape((count,) * len(self.axes) + answers.shape[1:])


def slice_along(axes: tuple[Axis, ...], encoding: Encoding, rows: ShownRows | None) -> Slice:
    """It covers the rows. With none, it covers what the encoding remembers of them."""
    if rows:
        return _covering(axes, rows)
    others = np.zeros(encoding.plain_width, np.float32)
    for feature, span in encoding.spans():
        others[span] = feature.scaling.encode(feature.median) if isinstance(feature, Number) else 1 / feature.width
    limits = tuple(padded_range(axis.decode(others[axis.index] + np.array([-2.5, 2.5])), 0) for axis in axes)
    return Slice(axes, limits, others)


def principal_slice(encoding: Encoding, rows: ShownRows) -> Slice:
    """Along the two directions in which the training rows' scaled numbers spread the most."""
    training, places = rows.plain[~rows.held_back].astype(np.float64), [axis.index for axis in encoding.axes]
    centre = training.mean(axis=0)
    centred = np.vstack([(training - centre)[:, places], np.zeros(len(places))])  # so that even one row gives two
    _, sizes, directions = np.linalg.svd(centred, full_matrices=False)
    components = []
    for number, (size, blend) in enumerate(zip(sizes[:2], directions, strict=False), 1):
        direction, share = np.zeros(encoding.plain_width), size**2 / ((sizes**2).sum() or 1)
        direction[places] = blend * np.sign(blend[np.abs(blend).argmax()])  # either sign would do, so fix one
        components.append(Component(f"Component {number} ({share:.0%} of the variance)", direction, centre))
    return _covering(tuple(components), rows)


def best_pair(encoding: Encoding, rows: ShownRows | None) -> tuple[int, int]:
    """The places, among the encoding's axes, of the two whose values differ most between classes, or tenths."""
    if rows is None or len(encoding.axes) == 2:
        return 0, 1
    values = rows.plain[:, [axis.index for axis in encoding.axes]].astype(np.float64)
    kinds = rows.targets if encoding.classes else rows.targets.argsort().argsort() * 10 // len(values)
    groups = [values[kinds == kind] for kind in np.unique(kinds)]
    within = sum(len(group) * group.var(axis=0) for group in groups)
    first, second = sorted(np.argsort((within + 1e-12) / (values.var(axis=0) + 1e-12 / len(values)), kind="stable")[:2])
    return int(first), int(second)


def _covering(axes: tuple[Axis | Component, ...], rows: ShownRows) -> Slice:
    limits = tuple(padded_range(_position(axis, rows), 0.2 if len(rows.targets) <= 20 else 0.08) for axis in axes)
    return Slice(axes, limits, rows.plain[~rows.held_back].mean(axis=0, dtype=np.float64).astype(np.float32))


def _position(axis: Axis | Component, rows: ShownRows) -> Floats:
    if isinstance(axis, Component):
        along: Floats = (rows.plain - axis.centre) @ axis.direction
        return along
    return axis.decode(rows.plain[:, axis.index])
