"""What a name or a path stands for: a preset, a model, or data to start an experiment on."""

from pathlib import Path
from typing import Literal

from playground import model
from playground.data import BUILT_IN
from playground.experiment import Experiment
from playground.files import presets


def read_saved(name: str | Path) -> tuple[Experiment, model.Model | None, str]:
    """A preset or a model: its experiment, the model if it is one, and the fingerprint of its data."""
    if kind_of(name) == "model":
        opened = model.Model.load(name)
        return opened.experiment, opened, opened.record.fingerprint
    experiment, fingerprint = presets.read_with_fingerprint(name)
    return experiment, None, fingerprint


def kind_of(name: str | Path) -> Literal["preset", "model", "data"]:
    path = Path(name)
    if str(name) in model.BUNDLED or path.suffix.lower() == model.SUFFIX:
        return "model"
    if str(name) in presets.COURSE or path.suffix.lower() == presets.SUFFIX:
        return "preset"
    return "data" if str(name) in BUILT_IN or path.suffix or path.exists() else "preset"
