"""Preset files: an experiment as TOML."""

import tomllib
from pathlib import Path

import tomli_w
from charset_normalizer import from_bytes

from playground.data import with_absolute_source, with_relative_source
from playground.errors import InputError
from playground.experiment import Experiment, Value
from playground.storage import FORMAT, PRESETS, check_format, read_bytes, write_atomically

SUFFIX = ".toml"
MAX_BYTES = 4_000_000
COURSE = ("slp", "xor", "xor-deep", "iris", "mnist-cnn", "mnist-quick")


def bundled_presets() -> dict[str, Experiment]:
    """By name, in the order of the course."""
    return {name: read_preset(name) for name in COURSE}


def read_preset(preset: str | Path) -> Experiment:
    """Read a bundled preset by name, or a file. The result holds an absolute path to its data."""
    path = PRESETS / f"{preset}{SUFFIX}" if preset in COURSE else Path(preset)
    if not path.exists() and not path.suffix:
        raise InputError(f'There is no preset or file "{preset}". The bundled presets are {", ".join(COURSE)}.')
    content = read_bytes(path, MAX_BYTES)
    try:
        text = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
        fields = tomllib.loads(str(text or ""))
        check_format(fields.pop("format", None))
        experiment = Experiment.parse(fields)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path.name} is not valid TOML: {error}.") from None
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
    return with_absolute_source(experiment, path.parent)


def write_preset(experiment: Experiment, path: Path) -> None:
    experiment = with_relative_source(experiment, path.parent)
    fields = experiment.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    # What decides the result is spelled out even at its default, so that the file reads as a whole recipe.
    fields["layers"] = [
        {"type": layer.type} | _everyday(layer) | rest
        for layer, rest in zip(experiment.layers, fields.get("layers", []), strict=True)
    ]
    fields["training"] = _everyday(experiment.training) | fields.get("training", {})
    write_atomically(path, tomli_w.dumps({"format": FORMAT, **fields}).encode())


def _everyday(value: Value) -> dict[str, object]:
    return {control.name: getattr(value, control.name) for control in value.controls() if not control.setting.rare}
