"""A first network, and a way to train it, that suit data we have never seen."""

import math
from typing import Any

from playground.data.dataset import Dataset
from playground.data.loading import FEWEST_TO_SPLIT
from playground.data.planes.plane import PLANES
from playground.experiment import Conv, Data, Dense, Dropout, Experiment, Layer, MaxPool, Training

FEWEST_TO_WATCH = 10
# Unlike a schedule that ends at zero, this leaves a rate to train on with.
_SLOWING: dict[str, Any] = {"schedule": "step", "step_factor": 0.3}


def starter_experiment(data: Data, dataset: Dataset) -> Experiment:
    if data.source in PLANES:
        return plane_experiment(data)
    if dataset.encoding.is_image:
        layers, training = _for_pictures(dataset)
    elif dataset.test or len(dataset.train) >= FEWEST_TO_SPLIT:
        layers, training = _for_table(dataset)
    else:  # a handful of rows, to be fitted exactly
        layers, training = [Dense(units=8, activation="tanh")], Training(learning_rate=0.03, epochs=500)
    return Experiment(title=dataset.title, data=data, layers=tuple(layers), training=training)


def plane_experiment(data: Data) -> Experiment:
    """Small enough to see every neuron, and large enough for the spirals."""
    layers, training = (Dense(units=8, activation="tanh"),) * 2, Training(learning_rate=0.01, batch_size=64, epochs=500)
    return Experiment(title=PLANES[data.source].title, data=data, layers=layers, training=training)


def on_another_plane(experiment: Experiment, source: str) -> Experiment:
    """With the same noise, inputs and so on, as far as they fit; and for the same task, the same network."""
    before, after = PLANES[experiment.data.source], PLANES[source]
    data = experiment.data.unpainted().replace(source=source)
    starter = plane_experiment(data if len(before.names) == len(after.names) else data.replace(features=()))
    if before.has_classes != after.has_classes:
        return starter
    return starter.replace(layers=experiment.layers, output=experiment.output, training=experiment.training)


def _for_table(dataset: Dataset) -> tuple[list[Layer], Training]:
    rows = len(dataset.train)
    batch = 32 if rows < 20_000 else 128
    decay = min(2.0, 0.7 * (300 / rows) ** 0.75)  # the fewer the rows, the more there is to fear from overfitting
    epochs = _epochs(rows, batch, 3000, 30 if rows < 200_000 else 10, 200)
    # A classifier grows overconfident on noisy labels, so it ends with the weights that did best on validation rows.
    watched = dataset.encoding.classes and len(dataset.validation or ()) >= FEWEST_TO_WATCH
    return [Dense(units=128)], Training(
        optimizer="adamw",
        learning_rate=0.01,
        weight_decay=float(f"{decay:.1g}"),
        batch_size=batch,
        epochs=epochs,
        early_stopping=epochs // 2 if watched else "off",
        **_SLOWING,
    )


def _for_pictures(dataset: Dataset) -> tuple[list[Layer], Training]:
    side, rows = min(dataset.encoding.input_shape[:2]), len(dataset.train)
    layers: list[Layer] = []
    while side >= 8 or not layers:
        layers += [Conv(filters=min(16 << len(layers) // 2, 64)), MaxPool(size=min(side, 2))]
        side //= 2
    layers += [Dense(units=64), Dropout(rate=0.2)]
    return layers, Training(batch_size=32, epochs=_epochs(rows, 32, 2000, 5, 60), **_SLOWING)


def _epochs(rows: int, batch: int, steps: int, fewest: int, most: int) -> int:
    """Enough for about this many steps."""
    return min(most, max(fewest, 5 * round(steps / math.ceil(rows / batch) / 5)))
