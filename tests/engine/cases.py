"""Networks with data to try them on: chosen ones, and random stacks of awkward sizes."""

from dataclasses import dataclass
from typing import get_args

import numpy as np
from hypothesis import strategies as st

from playground.engine.dropout import DropoutLayer
from playground.engine.feed import Feed
from playground.engine.trainer import Trainer
from playground.experiment import Experiment, Task, draw_up
from playground.experiment.layers import Activation
from playground.experiment.training import Optimizer

ACTIVATIONS, OPTIMISERS = get_args(Activation), get_args(Optimizer)
ENDINGS = [  # classes, output activation, loss
    (3, "softmax", "cross-entropy"),
    (19, "softmax", "cross-entropy"),
    (2, "sigmoid", "cross-entropy"),
    (17, "sigmoid", "cross-entropy"),
    (2, "softmax", "mse"),
    (18, "softmax", "mae"),
    (10, "sigmoid", "mse"),
    (2, "linear", "hinge"),
    (21, "tanh", "hinge"),
    (0, "linear", "mse"),
    (0, "softplus", "mae"),
]


@dataclass
class Case:
    shape: tuple
    layers: list
    ending: tuple = ENDINGS[0]
    training: tuple = ()
    rows: int = 23
    density: float = 1.0
    seed: int = 0

    def __post_init__(self):
        classes, activation, loss = self.ending
        settings = {"loss": loss, "optimizer": "sgd", "learning_rate": 0.01, "batch_size": 7, **dict(self.training)}
        if loss != "cross-entropy":
            settings["label_smoothing"] = 0
        self.experiment = Experiment.parse(
            {
                "data": {"source": "none"},
                "layers": self.layers,
                "output": {"activation": activation},
                "training": settings,
            }
        )
        self.blueprint = draw_up(self.experiment, Task(self.shape, classes, self.rows))
        random, size = np.random.default_rng(self.seed), (self.rows, np.prod(self.shape))
        self.inputs = (random.normal(size=size) * (random.random(size) < self.density)).astype(np.float32)
        self.targets = random.integers(classes, size=self.rows) if classes else random.normal(size=self.rows)
        self.targets = self.targets.astype(np.float32)

    def trainer(self, **options):
        """With every array drawn at random, so that no zero or one hides a mistake."""
        feed = Feed(self.blueprint.task, self.inputs, self.targets)
        trainer, random = (
            Trainer(self.blueprint, self.experiment, feed, **options),
            np.random.default_rng(self.seed + 1),
        )
        weights = trainer.weights()
        trainer.set_weights({n: a + random.uniform(-0.2, 0.2, a.shape) * (a.ndim == 1) for n, a in weights.items()})
        return trainer

    def batch(self, trainer, start):
        """The inputs, targets and dropout masks of the batch that has just gone through."""
        rows = trainer.feed.order[start : start + trainer.batch]
        masks = [layer.mask.read(len(rows)) for layer in trainer.network.layers if isinstance(layer, DropoutLayer)]
        return self.inputs[rows], self.targets[rows], masks


def next_gradients(trainer):
    """Of the next batch's cost, without penalties. It must fit one chunk. Takes no step."""
    before, rows = trainer.checkpoint(), len(trainer.feed)
    program = trainer._program(min(trainer.batch, rows - trainer.row), whole=False, ends_batch=False)
    trainer.feed.run(trainer.network, (program,) * 3, trainer.batch < rows, steps=1, threads=1, chunks=1)
    gradients = trainer.parameters.unpack(trainer._gradient)
    trainer.restore(before)
    return gradients


def one_of(*options):
    return st.sampled_from(options)


def layers(kind, **settings):
    return st.fixed_dictionaries({"type": st.just(kind), **settings})


_WEIGHTED = {"activation": one_of("relu", *ACTIVATIONS), "bias": st.booleans()}
_ANYWHERE = layers("dropout", rate=one_of(0.1, 0.5)) | layers("batchnorm", activation=one_of(*ACTIVATIONS))
_DENSE = layers("dense", units=one_of(1, 2, 7, 16, 17, 33, 50, 70, 100, 131, 144, 260), **_WEIGHTED)
_CONV = layers(
    "conv",
    filters=one_of(1, 3, 8, 16, 17, 35, 66),
    kernel=one_of(1, 2, 3, 3, 5),
    stride=one_of(1, 1, 2, 3),
    padding=one_of("same", "valid"),
    **_WEIGHTED,
)
_POOL = layers("maxpool", size=one_of(1, 2, 2, 3)) | layers("avgpool", size=one_of(2, 3))


@st.composite
def random_cases(draw):
    shape = draw(one_of((1,), (5,), (17,), (130,), (9, 9, 1), (12, 7, 3), (6, 11, 16), (8, 8, 18)))
    stack = []
    if len(shape) == 3:
        for _ in range(draw(one_of(0, 1, 2, 2, 3))):
            stack += [draw(_CONV | _CONV | _ANYWHERE), *draw(st.lists(_POOL | _ANYWHERE, max_size=1))]
        stack += draw(st.lists(layers("globalavgpool"), max_size=1))
    stack += draw(st.lists(_DENSE | _DENSE | _ANYWHERE, max_size=3))
    training = {
        "optimizer": draw(one_of(*OPTIMISERS)),
        "learning_rate": 0.002,
        "batch_size": draw(one_of(1, 2, 5, 11, 22, "all")),
        "label_smoothing": draw(one_of(0, 0.1)),
        "l1": draw(one_of(0, 0, 0.01)),
        "l2": draw(one_of(0, 0, 0.05)),
    }
    rest = draw(one_of(*ENDINGS)), tuple(training.items()), 23, draw(one_of(1.0, 0.15)), draw(one_of(*range(100)))
    while (case := Case(shape, stack, *rest)).blueprint.problems:
        stack = [layer.model_dump() for layer in case.blueprint.problems[0].fixed.layers]
    return case
