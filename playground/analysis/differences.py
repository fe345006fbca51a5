"""The settings in which some experiments differ."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from playground.experiment import Control, Conv, Dense, Dropout, Experiment, Layer, Value
from playground.experiment.layers import Pool

Settings = dict[str, tuple[Any, ...]]  # by label: one value or, where layers disagree, one for each

LISTS = ("Features", "Use", "Ignore", "Numbers", "Categories")
_IN_OUTLINE = ("units", "filters")
_LABELS = {(Dropout, "rate"): "Dropout rate", (Pool, "size"): "Pool size"}


def differences(experiments: Sequence[Experiment]) -> list[str]:
    """Labels. A setting counts only where it has an effect, so SGD and Adam differ in nothing but the optimiser."""
    settings = [settings_of(experiment) for experiment in experiments]
    labels = dict.fromkeys(label for each in settings for label in each)
    return [label for label in labels if len({each[label] for each in settings if label in each}) > 1]


def settings_of(experiment: Experiment) -> Settings:
    data = experiment.data
    settings: Settings = {
        "Data": (Path(data.source),),
        "Target": (data.target or "auto",),
        "Sheet": (data.sheet or "auto",),
    }
    settings["Layers"] = (" → ".join(map(_outline, experiment.layers)) or "none",)
    for layer in experiment.layers:
        for label, value in _declared(layer).items():
            settings[label] = (*settings.get(label, ()), *value)
    settings = {label: values[:1] if len(set(values)) == 1 else values for label, values in settings.items()}
    settings |= {f"Output {label.lower()}": value for label, value in _declared(experiment.output).items()}
    settings |= _declared(experiment.training) | _declared(experiment.training.augmentation) | _declared(data)
    settings["Painted"] = (f"{len(data.painted):,} points, {len(data.erased):,} erased",)
    return settings | {label: getattr(data, label.lower()) for label in LISTS}


def label_of(owner: type[Value], control: Control) -> str:
    """One that makes sense away from its layer's card."""
    fuller = (label for (kind, name), label in _LABELS.items() if issubclass(owner, kind) and name == control.name)
    return next(fuller, control.setting.label)


@lru_cache(maxsize=1000)  # a table that is sorted by a setting asks about every kept run
def _declared(value: Value) -> Settings:
    return {
        label_of(type(value), control): (getattr(value, control.name),)
        for control in value.controls()
        if control.matters(value) and control.name not in _IN_OUTLINE
    }


def _outline(layer: Layer) -> str:
    if isinstance(layer, Dense):
        return str(layer.units)
    return f"conv {layer.filters}" if isinstance(layer, Conv) else layer.type
