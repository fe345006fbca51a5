"""A trained network, with all that it needs to answer for raw values."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from playground.data import Encoding
from playground.data.digits.drawing import Strokes, render
from playground.engine.checkpoint import Arrays
from playground.errors import InputError
from playground.experiment import Blueprint, Experiment, Shape
from playground.model import file
from playground.model.record import History, Record
from playground.storage import ASSETS, as_path

if TYPE_CHECKING:
    from playground.engine.tracing import Trace

BUNDLED = {"digits": ASSETS / f"digits{file.SUFFIX}"}
SURE = 0.6


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    experiment: Experiment
    encoding: Encoding
    weights: Arrays
    record: Record = field(default_factory=Record)

    @classmethod
    def load(cls, model: str | Path) -> Model:
        """Read a model file, or a bundled model by name."""
        return cls(*file.read(BUNDLED.get(str(model)) or as_path(model)))

    def save(self, path: str | Path, resumable: bool = True) -> None:
        """Unless `resumable`, the optimiser's state is left out, which can make the file a third of the size."""
        record = self.record if resumable else replace(self.record, moments=(), best=None)
        file.write(as_path(path), self.experiment, self.encoding, self.weights, record)

    def open_ended(self) -> Model:
        """Without its record of where the run ends, for when that is asked for anew."""
        return replace(self, record=replace(self.record, end_epoch=None, stopped_early=False))

    def __repr__(self) -> str:
        return (
            f"<Model {self.experiment.title!r}: {self.blueprint.parameters:,} parameters, {self.record.step:,} steps>"
        )

    @cached_property
    def blueprint(self) -> Blueprint:
        return file.blueprint_for(self.experiment, self.encoding)

    @property
    def classes(self) -> list[str]:
        return list(self.encoding.classes)

    @property
    def is_finite(self) -> bool:
        """If not, training has diverged and it cannot be saved."""
        return file.finite(self.weights)

    @property
    def history(self) -> History:
        return self.record.history

    def predict(self, rows: Any) -> list[Any]:
        """A class name for each row, or a number in the target's units."""
        answers = self.answers(self.encoding.encode(rows))
        return np.array(self.classes, object)[answers.argmax(axis=1)].tolist() if self.classes else answers.tolist()  # type: ignore[no-any-return]

    def probabilities(self, rows: Any) -> np.ndarray:
        """Rows × classes."""
        if not self.classes:
            raise InputError("This model predicts a number, so it has no probabilities. Use predict.")
        return self.answers(self.encoding.encode(rows))

    @property
    def drawing_shape(self) -> Shape:
        if not (self.encoding.is_image and self.classes):
            raise InputError("This model does not classify pictures, so it cannot read a drawing.")
        return self.encoding.input_shape

    def read_drawing(self, strokes: Strokes) -> np.ndarray:
        """Each class's probability for strokes of (x, y) points, with y down, at any scale."""
        probabilities: np.ndarray = self.answers(render(strokes, self.drawing_shape).reshape(1, -1))[0]
        return probabilities

    def answers(self, inputs: np.ndarray) -> np.ndarray:
        """For encoded inputs: rows × classes probabilities, or a number for each row in the target's units."""
        from playground.engine.evaluator import predict  # Numba takes a while to import

        blueprint = self.blueprint
        outputs = predict(blueprint, self.weights, inputs) if len(inputs) else np.empty((0, blueprint.outputs))
        if not self.classes:
            return self.encoding.decode_targets(outputs[:, 0])
        return _as_probabilities(outputs.astype(np.float64), blueprint.output_activation)

    def trace(self, inputs: np.ndarray, targets: np.ndarray | None = None) -> Trace:
        """Every layer's values for encoded inputs and, given their targets, every gradient."""
        from playground.engine.tracing import trace

        return trace(self.blueprint, self.weights, inputs, targets, self.blueprint.smoothing(self.experiment.training))


def is_unsure(probabilities: np.ndarray) -> bool:
    """The bundled reader has learned to spread its probabilities over all the digits when it sees none of them."""
    return not probabilities.max() >= SURE


def _as_probabilities(outputs: np.ndarray, activation: str) -> np.ndarray:
    """Independent sigmoids are rescaled to add up to 1; scores that are not probabilities go through a softmax."""
    if outputs.shape[1] == 1:
        return np.hstack([1 - outputs, outputs])
    if activation not in ("softmax", "sigmoid"):
        with np.errstate(invalid="ignore"):
            outputs = np.exp(outputs - outputs.max(axis=1, keepdims=True))
    probabilities: np.ndarray = outputs / outputs.sum(axis=1, keepdims=True)
    return probabilities
