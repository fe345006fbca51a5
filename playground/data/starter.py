"""A first network for data that we have never seen."""

from playground.data.dataset import Dataset
from playground.experiment import Conv, Data, Dense, Experiment, MaxPool, Training


def starter_experiment(data: Data, dataset: Dataset) -> Experiment:
    if dataset.encoding.is_image:
        layers = (Conv(filters=16), MaxPool(), Conv(filters=32), MaxPool())
        return Experiment(title=dataset.title, data=data, layers=layers, training=Training(epochs=5))
    return Experiment(title=dataset.title, data=data, layers=(Dense(units=64), Dense(units=32)))
