"""Save with data: a preset with a copy of its table beside it, to hand to a class."""

import filecmp
from itertools import chain, count
from pathlib import Path

from playground.data import BUILT_IN
from playground.data.built_in import path_of
from playground.data.content import MAX_BYTES
from playground.data.images.albums import is_album
from playground.errors import InputError
from playground.experiment import Data, Experiment
from playground.files.presets import write_preset
from playground.storage import read_bytes, write_atomically


def has_own_table(data: Data) -> bool:
    """Whether there is a table to copy. Built-in sets come with the program, and pictures are many files."""
    return data.source not in BUILT_IN and not is_album(path_of(data))


def write_with_data(experiment: Experiment, path: Path) -> Experiment:
    """Returns the experiment as saved, which reads the copy. No other file is overwritten to make room for that."""
    if experiment.data.source not in BUILT_IN:
        if not has_own_table(experiment.data):
            raise InputError("Only a table can be saved with a preset. Save the preset beside the pictures instead.")
        experiment = experiment.with_data(source=str(_copied(path_of(experiment.data), path.resolve())))
    write_preset(experiment, path)
    return experiment


def _copied(table: Path, preset: Path) -> Path:
    content = read_bytes(table, MAX_BYTES)
    names = chain([table.name], (f"{number}-{table.name}" for number in count(2)))
    places = (place for name in names if (place := preset.with_name(name)) != preset)
    copy = next(place for place in places if not place.exists() or filecmp.cmp(table, place, shallow=False))
    if not copy.exists():
        write_atomically(copy, content)
    return copy
