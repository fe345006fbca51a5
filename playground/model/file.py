"""The model file: one safetensors file, with JSON in its metadata. docs/formats.md describes it."""

import json
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import safetensors.numpy
from pydantic import Field, NonNegativeFloat, NonNegativeInt

from playground.data import Encoding, with_absolute_source, with_relative_source
from playground.engine.checkpoint import Arrays
from playground.errors import InputError, naming
from playground.experiment import Blueprint, Experiment, Task, Value, draw_up, shape_text
from playground.experiment.training import MAX_EPOCHS
from playground.model.record import Best, Change, Curve, History, Record
from playground.storage import FORMAT, check_format, write_atomically

SUFFIX = ".safetensors"
MOMENTS = ("moment1", "moment2")


class _Progress(Value):
    step: Annotated[int, Field(ge=0, lt=2**62)]
    epoch: Annotated[int, Field(ge=0, le=MAX_EPOCHS)]
    row: NonNegativeInt
    planned_epochs: Annotated[int, Field(ge=0, le=MAX_EPOCHS)]
    train_seconds: NonNegativeFloat
    best: tuple[int, float] | None = None  # epoch and cost
    changes: tuple[Change, ...] = ()
    end_epoch: Annotated[int, Field(ge=0, le=MAX_EPOCHS)] | None = None
    stopped_early: bool = False
    fingerprint: str = ""


def blueprint_for(experiment: Experiment, encoding: Encoding) -> Blueprint:
    return draw_up(experiment, Task(encoding.input_shape, len(encoding.classes))).checked()


def write(path: Path, experiment: Experiment, encoding: Encoding, weights: Arrays, record: Record) -> None:
    if not finite(weights):
        raise InputError(f"{path.name} was not saved, because training has diverged and the weights are not numbers.")
    best, curves = record.best, vars(record.history)
    groups = {
        "weights": weights,
        "history": {part: curve.points for part, curve in curves.items() if curve},
        "best": best.weights if best else {},
        **dict(zip(MOMENTS, record.moments, strict=False)),
    }
    progress = _Progress.parse(
        {name: getattr(record, name) for name in _Progress.model_fields} | {"best": best and (best.epoch, best.cost)}
    )
    values = {"experiment": with_relative_source(experiment, path.parent), "encoding": encoding, "progress": progress}
    metadata = {"format": str(FORMAT)} | {name: value.model_dump_json(by_alias=True) for name, value in values.items()}
    arrays = {f"{group}.{name}": np.ascontiguousarray(a) for group in groups for name, a in groups[group].items()}
    try:
        write_atomically(path, lambda draft: safetensors.numpy.save_file(arrays, draft, metadata))
    except safetensors.SafetensorError as error:
        raise InputError(f"Could not save {path}: {str(error).split(': ')[-1].split(' (os ')[0]}.") from error


def read(path: Path) -> tuple[Experiment, Encoding, Arrays, Record]:
    if not path.is_file():
        raise InputError(f"There is no model file {path}.")
    try:
        with naming(path), safetensors.safe_open(path, "numpy") as file:
            return _contents(file, path.parent)
    except (safetensors.SafetensorError, json.JSONDecodeError, RecursionError, TypeError) as error:
        raise InputError(f"{path.name} is damaged, or is not a model file ({error}).") from None
    except OSError as error:
        raise InputError(f"Could not read {path}: {error}.") from None


def _contents(file: Any, folder: Path) -> tuple[Experiment, Encoding, Arrays, Record]:
    metadata, names = file.metadata() or {}, set(file.keys())
    if "experiment" not in metadata:
        raise InputError("it holds weights, but was not saved by Playground.")
    check_format(json.loads(metadata.get("format", "null")))
    experiment = with_absolute_source(Experiment.parse(json.loads(metadata["experiment"])), folder)
    encoding = Encoding.parse(json.loads(metadata.get("encoding", "{}")))
    progress = _Progress.parse(json.loads(metadata.get("progress", "{}")))
    shapes = blueprint_for(experiment, encoding).array_shapes()

    def group(prefix: str) -> Arrays:
        for name, shape in shapes.items():
            key = f"{prefix}.{name}"
            if key not in names or tuple(file.get_slice(key).get_shape()) != shape:
                raise InputError(f'its network needs an array "{key}" of {shape_text(shape)}.')
        return {name: file.get_tensor(f"{prefix}.{name}").astype(np.float32) for name in shapes}

    def curve(part: str) -> Curve | None:
        points = file.get_tensor(f"history.{part}") if f"history.{part}" in names else None
        if points is not None and points.shape[1:] != Curve().points.shape[1:]:
            raise InputError(f"its {part} history is damaged.")
        return None if points is None else Curve(points.astype(np.float64))

    weights = group("weights")
    if not finite(weights):
        raise InputError("some of its weights are not numbers.")
    groups = {name.partition(".")[0] for name in names}
    record = Record(
        **progress.model_dump(exclude={"best", "changes"}),
        changes=progress.changes,
        history=History(curve("train") or Curve(), curve("validation")),
        moments=tuple(group(moment) for moment in MOMENTS if moment in groups),
        best=Best(*progress.best, group("best")) if progress.best else None,
    )
    return experiment, encoding, weights, record


def finite(arrays: Arrays) -> bool:
    return all(np.isfinite(array).all() for array in arrays.values())
