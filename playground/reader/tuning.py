"""Scoring a model on the user's own drawings, and teaching them to a copy of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from playground.data import Dataset, Part, Progress, load_dataset
from playground.data.digits.drawing import with_channels
from playground.data.images.pictures import resized
from playground.data.notes import counted
from playground.data.progress import stage, unwatched
from playground.errors import InputError
from playground.experiment import Augmentation, Data, Shape, Training
from playground.model import Model, Record
from playground.reader.personal import Example
from playground.reader.reading import see
from playground.run import Run

FEWEST_TO_HOLD_BACK = 9

_SUFFIX = ", fine-tuned"
_REHEARSED = 8000  # rows that are mixed in, so that the model does not forget other hands
_REPEATED = 1000  # the user's drawings are repeated to make about this many rows
_TRAINING = Training(
    learning_rate=0.0005,
    batch_size=64,
    epochs=2,
    schedule="one-cycle",
    augmentation=Augmentation(shift=1, rotation=8, scale=0.1, shear=8),
)


@dataclass(frozen=True)
class Change:
    """An accuracy, from 0 to 1."""

    before: float
    after: float


@dataclass(frozen=True)
class Tuned:
    model: Model
    personal: Change  # on the drawings that it has learned from, which flatters it
    unseen: Change | None  # on every third drawing, by a trial copy that learned from the others; None if too few
    mnist: Change  # on the validation images


def score(model: Model, examples: Sequence[Example]) -> float | None:
    """The accuracy on those whose label is one of the model's classes, or None if there are none."""
    part = _rows(model, examples)
    return _accuracy(model, part) if part else None


def fine_tune(model: Model, examples: Sequence[Example], progress: Progress = unwatched) -> Tuned:
    """It takes some seconds. `progress` may raise to cancel."""
    shape, own = model.drawing_shape, _rows(model, examples)
    if model.classes != list("0123456789"):
        raise InputError("Fine-tuning mixes in MNIST, so it needs a model whose classes are the digits 0 to 9.")
    if not own:
        raise InputError("There are no drawings of digits to learn from yet.")
    mnist = load_dataset(Data(source="mnist", generated=model.experiment.data.generated), stage(progress, 0, 0.2))
    assert mnist.validation
    sample = np.random.default_rng(0).choice(len(mnist.train), _REHEARSED, replace=False)
    rehearsed, validation = (_in_shape(part, shape) for part in (_some(mnist.train, sample), mnist.validation))

    def change(tuned: Model, part: Part) -> Change:
        return Change(_accuracy(model, part), _accuracy(tuned, part))

    unseen, held_back = None, np.arange(len(own)) % 3 == 2
    if len(own) >= FEWEST_TO_HOLD_BACK:
        trial = _taught(model, _some(own, ~held_back), rehearsed, stage(progress, 0.2, 0.55))
        unseen = change(trial, _some(own, held_back))
    tuned = _taught(model, own, rehearsed, stage(progress, 0.55 if unseen else 0.2, 0.95))
    return Tuned(tuned, change(tuned, own), unseen, change(tuned, validation))


def _taught(model: Model, own: Part, rehearsed: Part, progress: Progress) -> Model:
    repeated = _some(own, np.arange(max(_REPEATED, len(own))) % len(own))
    usual = model.experiment.training
    experiment = model.experiment.replace(
        training=_TRAINING.replace(loss=usual.loss, label_smoothing=usual.label_smoothing)
    )
    start = Model(experiment, model.encoding, model.weights, Record(planned_epochs=_TRAINING.epochs))
    run = Run(experiment, Dataset("Your drawings", model.encoding, rehearsed + repeated), start)
    while run.status == "ready":
        run.advance()
        progress(run.epoch / run.end_epoch)
    if run.status == "diverged":
        raise InputError("Fine-tuning diverged, because this model's weights are too large.")
    # The copy keeps its original's recipe and history, and says what was done to it afterwards.
    described = model.experiment.replace(
        title=f"{model.experiment.title.removesuffix(_SUFFIX) or 'Your network'}{_SUFFIX}",
        description=f"Trained as these settings say, then fine-tuned on {counted(len(own), 'personal drawing')}.",
    )
    return Model(described, model.encoding, run.model().weights, replace(model.record, moments=(), best=None))


def _rows(model: Model, examples: Sequence[Example]) -> Part:
    shape, classes = model.drawing_shape, model.classes
    known = [(see(each.drawing, shape), classes.index(each.label)) for each in examples if each.label in classes]
    inputs = [with_channels(sight.seen, shape).ravel() for sight, _ in known if sight]
    return Part(np.array(inputs, np.uint8), np.array([label for sight, label in known if sight], np.float32))


def _some(part: Part, rows: np.ndarray) -> Part:
    return Part(part.inputs[rows], part.targets[rows])


def _in_shape(mnist: Part, shape: Shape) -> Part:
    pixels = resized(mnist.inputs.astype(np.uint8, copy=False).reshape(-1, 28, 28, 1), shape, unwatched)
    return Part(pixels.reshape(len(mnist), -1), mnist.targets)


def _accuracy(model: Model, part: Part) -> float:
    return float(np.mean(model.answers(part.inputs).argmax(axis=1) == part.targets))
