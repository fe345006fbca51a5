"""Preset files: an experiment as TOML."""

import tomllib
from pathlib import Path

import tomli_w

from playground.data import BUILT_IN, with_absolute_source, with_relative_source
from playground.data.content import decode_text
from playground.data.fingerprint import fingerprint_of
from playground.errors import InputError, naming
from playground.experiment import Experiment, Value
from playground.storage import FORMAT, PRESETS, check_format, read_bytes, write_atomically

SUFFIX = ".toml"
MAX_BYTES = 4_000_000
CHAPTERS = {
    "One neuron, one layer": ("line", "exam-scores", "logistic", "slp", "softmax", "learning-rate"),
    "Hidden layers": ("xor", "xor-deep", "features", "spiral", "vanishing-gradients"),
    "Rows that it has never seen": ("iris", "mpg", "overfitting"),
    "Reading digits": (
        "mnist-regression",
        "mnist-uniform",
        "mnist-softmax",
        "mnist-by-hand",
        "mnist-mlp",
        "mnist-xavier",
    ),
    "Depth and convolutions": ("mnist-deep", "mnist-dropout", "mnist-cnn", "mnist-quick", "mnist-best"),
}
COURSE = tuple(name for names in CHAPTERS.values() for name in names)


def bundled_presets() -> dict[str, Experiment]:
    """By name, in the order of the course."""
    return {name: read_preset(name) for name in COURSE}


def read_preset(preset: str | Path) -> Experiment:
    """Read a bundled preset by name, or a file. The result holds an absolute path to its data."""
    return read_with_fingerprint(preset)[0]


def read_with_fingerprint(preset: str | Path) -> tuple[Experiment, str]:
    """With the fingerprint of its data, if it has one. That describes the saving, and is no part of the experiment."""
    path = PRESETS / f"{preset}{SUFFIX}" if preset in COURSE else Path(preset)
    if not path.exists() and not path.suffix:
        raise InputError(f'There is no preset or file "{preset}". The bundled presets are {", ".join(COURSE)}.')
    content = read_bytes(path, MAX_BYTES)
    with naming(path):
        text = decode_text(content)
        try:
            fields = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path.name} is not valid TOML: {error}.") from None
        check_format(fields.pop("format", None))
        fingerprint = data.pop("fingerprint", "") if isinstance(data := fields.get("data"), dict) else ""
        experiment = Experiment.parse(fields)
        _check_tried_sources(experiment)
    return with_absolute_source(experiment, path.parent), str(fingerprint)


def _check_tried_sources(experiment: Experiment) -> None:
    """A path in a [[try]] would not follow the preset when that is saved elsewhere."""
    for number, suggestion in enumerate(experiment.tries, 1):
        if any(key == "source" and value not in BUILT_IN for _, key, value in suggestion.changes()):
            raise InputError(f"try {number}: its source must be a built-in set: {', '.join(BUILT_IN)}.")


def write_preset(experiment: Experiment, path: Path) -> None:
    fingerprint = fingerprint_of(experiment.data)
    experiment = with_relative_source(experiment, path.parent)
    fields = experiment.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    # What decides the result is spelled out even at its default, so that the file reads as a whole recipe.
    fields["layers"] = [
        {"type": layer.type} | _everyday(layer) | rest
        for layer, rest in zip(experiment.layers, fields.get("layers", []), strict=True)
    ]
    fields["training"] = _everyday(experiment.training) | fields.get("training", {})
    if fingerprint:
        fields["data"]["fingerprint"] = fingerprint
    write_atomically(path, tomli_w.dumps({"format": FORMAT, **fields}).encode())


def _everyday(value: Value) -> dict[str, object]:
    return {control.name: getattr(value, control.name) for control in value.controls() if not control.setting.rare}
