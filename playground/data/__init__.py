"""Built-in sets, tables and pictures: reading, encoding and splitting them."""

from playground.data.built_in import BUILT_IN, BuiltIn, with_absolute_source, with_relative_source
from playground.data.dataset import Dataset, Part
from playground.data.encoding import Axis, Category, Encoding, Number
from playground.data.loading import load_dataset, load_folds
from playground.data.new_rows import NewRows, read_new_rows
from playground.data.notes import Note
from playground.data.preview import Preview, read_preview
from playground.data.progress import Progress
from playground.data.starter import starter_experiment
from playground.data.tables.roles import Histogram, Profile

__all__ = [
    "BUILT_IN",
    "Axis",
    "BuiltIn",
    "Category",
    "Dataset",
    "Encoding",
    "Histogram",
    "NewRows",
    "Note",
    "Number",
    "Part",
    "Preview",
    "Profile",
    "Progress",
    "load_dataset",
    "load_folds",
    "read_new_rows",
    "read_preview",
    "starter_experiment",
    "with_absolute_source",
    "with_relative_source",
]
