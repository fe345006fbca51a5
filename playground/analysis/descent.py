"""The cost of a model with one weight, for every weight and bias nearby."""

import numpy as np

from playground.analysis.sampling import sample
from playground.data import Part
from playground.data.tables.column import Floats
from playground.experiment import Blueprint
from playground.model import Model

MOST_ROWS = 500
LARGEST = 1e6  # a diverging run is followed no further


def has_one_weight(blueprint: Blueprint) -> bool:
    return (
        not blueprint.problems
        and len(blueprint.layers) == blueprint.outputs == 1
        and blueprint.task.input_shape == (1,)
    )


def position(model: Model) -> tuple[float, float]:
    """Its weight and its bias, which is 0 if it has none."""
    return model.weights["0.weight"].item(), model.weights.get("0.bias", np.zeros(1)).item()


def costs(model: Model, train: Part, weights: Floats, biases: Floats) -> Floats:
    """Biases × weights, by the engine's own loss, on the training rows or an even sample of them."""
    from playground.engine.evaluator import Evaluator  # Numba takes a while to import
    from playground.engine.feed import Feed
    from playground.engine.parameters import Parameters

    blueprint, rows = model.blueprint, sample(train, MOST_ROWS)
    feed, parameters = Feed(blueprint.task, rows.inputs, rows.targets), Parameters(blueprint)
    evaluator = Evaluator(blueprint, parameters, len(feed), threads=1, density=1)

    def cost(weight: float, bias: float) -> float:
        arrays = {"0.weight": np.full((1, 1), weight, np.float32), "0.bias": np.full(1, bias, np.float32)}
        parameters.pack({name: arrays[name] for name in model.weights}, parameters.values)
        return evaluator.means(feed, blueprint.smoothing(model.experiment.training))[0]

    return np.array([[cost(weight, bias) for weight in weights] for bias in biases])


def surroundings(model: Model, train: Part, path: Floats) -> Floats:
    """The limits of the weight, then of the bias: round the best straight line, with room for the path."""
    rows = sample(train, MOST_ROWS)
    x, y = rows.inputs[:, 0].astype(np.float64), rows.targets.astype(np.float64)
    middle = path[0] if model.classes else np.linalg.lstsq(np.column_stack([x, np.ones(len(x))]), y)[0]
    farthest = np.abs(path.clip(-LARGEST, LARGEST) - middle).max(axis=0)
    reach = 2 ** np.ceil(np.log2(np.maximum(1.2 * farthest, 2)))  # in steps, so that the surface is seldom redrawn
    return np.column_stack([middle - reach, middle + reach])
