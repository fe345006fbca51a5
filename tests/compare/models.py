"""Untrained models with raw rows to try them on, made from the engine's random stacks."""

import runpy

import numpy as np
from hypothesis import HealthCheck, settings

from playground.data import Category, Encoding, Number
from playground.data.encoding import Scaling
from playground.model import Model
from tests.engine.cases import ACTIVATIONS, Case

SEEDED = settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
AWKWARD = ['a "quoted" name', "'''\"\"\"\nraise SystemExit", "{braces} \\N", "größe €"]
EVERY_LAYER = [
    Case(
        (11, 10, 3),
        [
            {"type": "conv", "filters": 5, "kernel": 2, "stride": 1, "activation": activation},
            {"type": "maxpool", "size": 2},
            {"type": "batchnorm", "activation": activation},
            {"type": "avgpool", "size": 2},
            *[{"type": "globalavgpool"}] * (index % 2),
            {"type": "dense", "units": 6, "activation": activation},
            {"type": "dropout", "rate": 0.0},
        ],
        (3, activation, "mse"),
    )
    for index, activation in enumerate(ACTIVATIONS)
]


def model_and_rows(case):
    """A table gets categories in the midst of its numbers, and gaps and an unseen category among its rows."""
    random, classes = np.random.default_rng(case.seed), case.ending[0]
    names = tuple(f"{AWKWARD[index % 4]} {index}" for index in range(classes))
    target = {"target_name": AWKWARD[1], "classes": names, "target_scaling": Scaling(centre=20, spread=7)}
    if len(case.shape) == 3:
        encoding = Encoding(image_shape=case.shape, **target)
        rows = random.integers(256, size=(case.rows, *case.shape), dtype=np.uint8)
    else:
        features = [
            Number(name=f"{AWKWARD[i % 4]} {i}", median=1999 + i, scaling=Scaling(centre=2000.1 + i, spread=3.3))
            for i in range(case.shape[0])
        ]
        numbers = 2000 + np.arange(len(features)) + 3 * random.normal(size=(case.rows, len(features)))
        rows = np.where(random.random(numbers.shape) < 0.1, np.nan, numbers).astype(np.float32).tolist()
        if len(features) >= 5:
            colour, size = ("Red", "4", AWKWARD[0]), ("large",)
            features[1:5] = [Category(name="colour", categories=colour), Category(name="size", categories=size)]
            for row in rows:
                row[1:5] = random.choice([*colour, *size, "RED", "red", "unseen", ""], 2).tolist()
        encoding = Encoding(features=tuple(features), **target)
    return Model(case.experiment, encoding, case.trainer().weights()), rows


def answers(model, rows):
    return model.answers(model.encoding.encode(rows))


def run_script(path, as_main=True):
    return runpy.run_path(str(path), run_name="__main__" if as_main else "exported")
