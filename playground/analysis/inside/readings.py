"""How each layer's units are doing on a sample of training rows: dead, saturated, or reached by the gradient."""

import math
from dataclasses import dataclass

import numpy as np

from playground.analysis.sampling import sample
from playground.data import Part
from playground.model import Model

SAMPLE_ROWS = 256
LARGE_VALUES = 8_000  # for each row. A network with more is traced on fewer rows, a few at a time
FLAT_SUMS = {"sigmoid": 4.4, "tanh": 2.2}  # beyond these, the slope is under a twentieth of its steepest


@dataclass
class Reading:
    """One layer, over a sample of training rows."""

    activation: str
    fired: np.ndarray  # for each unit or filter, whether any of its sums was above zero
    flat: float = 0  # the share of sums that lay where the activation is flat
    gradient: float = 0  # the mean length of a row's gradient, with respect to the sums

    @property
    def dead(self) -> float:
        return 1 - float(self.fired.mean()) if self.activation == "relu" else 0


def read_layers(model: Model, train: Part, backward: bool = True) -> list[Reading]:
    """Without `backward` it is several times quicker, and gives no gradients."""
    placed = model.blueprint.layers
    large = sum(math.prod(each.output_shape) for each in placed) > LARGE_VALUES
    rows, at_once = (sample(train, SAMPLE_ROWS // 4), 8) if large else (sample(train, SAMPLE_ROWS), 64)
    readings = [Reading(getattr(p.layer, "activation", "linear"), np.zeros(p.output_shape[-1], bool)) for p in placed]
    for start in range(0, len(rows), at_once):
        some, count = slice(start, start + at_once), min(at_once, len(rows) - start)
        trace = model.trace(rows.inputs[some], rows.targets[some] if backward else None)
        for reading, layer in zip(readings, trace.layers, strict=True):
            reading.fired |= (layer.sums > 0).reshape(-1, len(reading.fired)).any(axis=0)
            if reading.activation in FLAT_SUMS:
                reading.flat += float((abs(layer.sums) > FLAT_SUMS[reading.activation]).mean()) * count / len(rows)
        for reading, gradients in zip(readings, trace.layer_gradients or (), strict=backward):
            lengths = np.linalg.norm(gradients.sums.reshape(count, -1).astype(np.float64), axis=1)
            reading.gradient += float(lengths.sum()) * count / len(rows)  # the trace's are of a mean over `count`
    return readings
