"""Training and loading from Python. The command line is a thin layer over these."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from playground.analysis.diagnosis import diagnose
from playground.data import load_dataset, starter_experiment, with_absolute_source
from playground.data.fingerprint import change_since, has_moved
from playground.data.notes import Note
from playground.errors import InputError, naming
from playground.experiment import Data, Experiment, Training
from playground.files.opening import kind_of, read_saved
from playground.model import Model
from playground.run import Run
from playground.storage import as_path

Source = str | Path | Experiment | Model


def load(model: str | Path) -> Model:
    """Read a model file, or "digits" for the bundled digit reader."""
    return Model.load(model)


def train(preset: Source, data: str | Path | None = None, target: str | int | None = None, **training: Any) -> Model:
    """Train a preset, a model or some data to its end. Keywords such as `seed` replace training settings."""
    run = start(preset, data, target, **training)
    run.finish()
    if run.status == "diverged":
        raise InputError(" ".join(finding.message for finding in diagnose(run.snapshot(), run.dataset)))
    return run.model()


def start(preset: Source, data: str | Path | None = None, target: str | int | None = None, **training: Any) -> Run:
    """The same as `train`, but the caller advances the run."""
    training = {name: value for name, value in training.items() if value is not None}
    if isinstance(preset, Model):
        return _resume(preset, data, target, training)
    if isinstance(preset, Experiment):
        experiment = _with_data(preset, data, target).with_training(**training)
        return Run(experiment, load_dataset(experiment.data))
    as_path(preset)
    Training.parse(training)  # a fault in these is not the file's
    if kind_of(preset) != "data":
        return _start_saved(preset, data, target, training)
    with naming(data or preset):
        chosen = _with_data(Experiment(data=Data(source=str(preset))), data or preset, target).data
        dataset = load_dataset(chosen)
        return Run(starter_experiment(chosen, dataset).with_training(**training), dataset)


def _start_saved(
    file: str | Path, source: str | Path | None, target: str | int | None, training: dict[str, Any]
) -> Run:
    experiment, model, fingerprint = read_saved(file)
    # Other data for a preset is meant to differ, but a model's is meant to be the same, in a new place.
    data = _with_data(experiment, source, None).data
    change = change_since(fingerprint, data, Path(file).name) if model or source is None else ""
    try:
        with naming(file):
            run = start(model or experiment, source, target, **training)
    except InputError as error:
        moved = "If the data has moved, say where it is with --data." if source is None and has_moved(data) else ""
        advice = moved or ("" if "has changed" in str(error) else change)
        raise InputError(f"{error} {advice}") if advice else error from None
    if change:
        run.dataset = replace(run.dataset, notes=(Note("changed", change, warning=True), *run.dataset.notes))
    return run


def _with_data(experiment: Experiment, source: str | Path | None, target: str | int | None) -> Experiment:
    if source is not None:
        as_path(source)
        experiment = with_absolute_source(experiment.with_data(source=str(source)), Path.cwd())
    return experiment if target is None else experiment.with_data(target=target)


def _resume(model: Model, source: str | Path | None, target: str | int | None, training: dict[str, Any]) -> Run:
    experiment = model.experiment.with_training(**training)
    if target is not None or experiment.structure() != model.experiment.structure():
        raise InputError(
            "A model carries on with its own target, seed, loss and optimiser. Train a preset to change them."
        )
    experiment = _with_data(experiment, source, None)
    return Run(experiment, load_dataset(experiment.data), model.open_ended() if "epochs" in training else model)
