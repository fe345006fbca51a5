"""Built-in sets, tables and pictures: reading, encoding and splitting them."""

from playground.data.built_in import BUILT_IN, BuiltIn, with_absolute_source, with_relative_source
from playground.data.dataset import Dataset, Note, Part
from playground.data.encoding import Axis, Category, Encoding, Number
from playground.data.loading import load_dataset
from playground.data.starter import starter_experiment

__all__ = [
    "BUILT_IN",
    "Axis",
    "BuiltIn",
    "Category",
    "Dataset",
    "Encoding",
    "Note",
    "Number",
    "Part",
    "load_dataset",
    "starter_experiment",
    "with_absolute_source",
    "with_relative_source",
]
