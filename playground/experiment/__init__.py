"""One frozen, validated value: data, layers, output and training."""

from playground.experiment.blueprint import Blueprint, Placed, Problem, Task, shape_text
from playground.experiment.data import Data
from playground.experiment.experiment import Experiment
from playground.experiment.fitting import draw_up
from playground.experiment.layers import (
    AveragePool,
    BatchNorm,
    Conv,
    Dense,
    Dropout,
    GlobalAveragePool,
    Layer,
    MaxPool,
    Output,
    Shape,
)
from playground.experiment.settings import Control, Setting, Value
from playground.experiment.training import Augmentation, Training
from playground.experiment.tries import Try

__all__ = [
    "Augmentation",
    "AveragePool",
    "BatchNorm",
    "Blueprint",
    "Control",
    "Conv",
    "Data",
    "Dense",
    "Dropout",
    "Experiment",
    "GlobalAveragePool",
    "Layer",
    "MaxPool",
    "Output",
    "Placed",
    "Problem",
    "Setting",
    "Shape",
    "Task",
    "Training",
    "Try",
    "Value",
    "draw_up",
    "shape_text",
]
