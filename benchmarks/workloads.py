"""The networks that training speed is measured on: eight named ones, and any number drawn at random."""

import random
from dataclasses import dataclass
from functools import cache

import numpy as np

from playground.data import Dataset, Encoding, Number, Part, load_dataset
from playground.data.encoding import Scaling
from playground.experiment import Data, Experiment, draw_up


@dataclass(frozen=True)
class Workload:
    name: str
    data: str | tuple[int, ...]  # a built-in set, or the shape of made-up rows without any zeros
    layers: list[dict]
    batch: int
    optimizer: str
    goal: float = 1.2  # times the faster peer's speed
    classes: int = 10  # of made-up rows
    output: str = "softmax"

    def experiment(self) -> Experiment:
        rate = 0.001 if self.optimizer in ("adam", "adamw", "rmsprop") else 0.03
        training = {"optimizer": self.optimizer, "learning_rate": rate, "batch_size": self.batch, "epochs": 10**9}
        fields = {"layers": self.layers, "output": {"activation": self.output}, "training": training}
        return Experiment.parse({"data": {"source": "benchmark"}, **fields})

    def dataset(self) -> Dataset:
        """Whole batches only, because `lax.scan` cannot take a short one."""
        encoding, part = _built_in(self.data) if isinstance(self.data, str) else _made_up(self.data, self.classes)
        rows = len(part) // self.batch * self.batch
        return Dataset(self.name, encoding, Part(part.inputs[:rows], part.targets[:rows]))


@cache
def _built_in(name):
    dataset = load_dataset(Data(source=name))
    return dataset.encoding, dataset.train


@cache
def _made_up(shape, classes):
    """Labels follow a smooth rule, so that there is something to learn."""
    generator, width = np.random.default_rng(0), int(np.prod(shape))
    inputs = generator.normal(size=(4000, width)).astype(np.float32)
    targets = np.sin(inputs @ generator.normal(size=(width, classes)) * 2 / width**0.5).argmax(axis=1)
    labels = {"target_name": "class", "classes": tuple(map(str, range(classes)))}
    if len(shape) == 3:
        encoding, inputs = Encoding(image_shape=shape, **labels), (128 + 30 * inputs).clip(1, 255).astype(np.uint8)
    else:
        features = tuple(Number(name=f"x{i}", median=0, scaling=Scaling()) for i in range(width))
        encoding = Encoding(features=features, **labels)
    return encoding, Part(inputs, targets.astype(np.float32))


def dense(*widths, activation="relu", dropout=0.0):
    after = [{"type": "dropout", "rate": dropout}] if dropout else []
    return [
        layer for units in widths for layer in [{"type": "dense", "units": units, "activation": activation}, *after]
    ]


def conv(filters, kernel=3, pool=None, **settings):
    return [{"type": "conv", "filters": filters, "kernel": kernel, **settings}, *([{"type": pool}] if pool else [])]


NAMED = [
    Workload("xor", "xor", dense(2, activation="sigmoid"), 4, "sgd", goal=5),
    Workload("spiral", (2,), dense(8, 8, 8, activation="tanh"), 10, "sgd", goal=10, classes=2),
    Workload("iris", "iris", dense(10, 20, 10), 32, "adam", goal=5),
    Workload("softmax", "mnist", [], 100, "sgd", goal=4),
    Workload("online", "mnist", dense(200, activation="sigmoid"), 1, "sgd", goal=3),
    Workload("mlp", "mnist", dense(256, 256), 100, "adam", goal=2),
    Workload("dropout", "mnist", dense(512, 512, 512, 512, dropout=0.3), 100, "adam", goal=2),
    Workload(
        "cnn", "mnist", conv(32, pool="maxpool", bias=False) + conv(64, pool="maxpool", bias=False), 100, "adam", 3
    ),
]


def drawn(seed: int, count: int) -> list[Workload]:
    """The families take turns, and everything within a family is left to chance."""
    chance, workloads = random.Random(seed), []

    def size(low, high):
        return round(low * (high / low) ** chance.random())

    def widths(low, high):
        return [size(low, high) for _ in range(chance.randint(1, 3))]

    def pictures():
        return chance.choice(["mnist", "mnist", (size(16, 32),) * 2 + (3,)])

    def lenet(**shared):
        shared |= {"pool": chance.choice(["maxpool", "avgpool"]), "padding": "valid"}
        return conv(6, 5, **shared) + conv(16, 5, **shared) + dense(120, 84, activation=shared["activation"])

    def pooled(filters, **shared):
        return conv(filters, chance.choice([3, 5]), "maxpool", **shared)

    families = {
        "table": lambda **a: ((size(3, 300),), dense(*widths(8, 400), **a)),
        "digits": lambda **a: ("mnist", dense(*widths(20, 700), dropout=chance.choice([0, 0, 0.2]), **a)),
        "lenet": lambda **a: ("mnist", lenet(**a)),
        "stacked": lambda **a: (pictures(), conv(size(8, 40), **a) + pooled(size(8, 64), **a) + dense(size(16, 128))),
        "strided": lambda **a: (
            pictures(),
            [*conv(size(8, 48), size(3, 5), stride=2, **a), *conv(size(8, 80), stride=2, **a)],
        ),
        "few filters": lambda **a: (pictures(), pooled(size(2, 8), **a) + pooled(size(2, 12), **a)),
    }
    while len(workloads) < count:
        family = list(families)[len(workloads) % len(families)]
        activation = chance.choice(["relu", "relu", "tanh", "tanh", "sigmoid", "gelu", "leaky-relu"])
        data, layers = families[family](activation=activation)
        optimizer, batch = chance.choice(["sgd", "momentum", "adam", "adam", "rmsprop"]), size(8, 256)
        sizes = "-".join(str(layer.get("units") or layer.get("filters") or layer["type"][:3]) for layer in layers)
        source = data if isinstance(data, str) else "×".join(map(str, data))
        name = f"{family}: {source} {sizes} {activation}, {batch}, {optimizer}"
        workload = Workload(name, data, layers, batch, optimizer, classes=size(2, 12))
        if not draw_up(workload.experiment(), workload.dataset().task).problems:
            workloads.append(workload)
    return workloads
