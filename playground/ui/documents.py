"""What can be opened: a preset, a model or some data. Reading may be slow, and needs no Qt."""

from dataclasses import dataclass
from pathlib import Path

from playground import model as models
from playground.data import BUILT_IN, Dataset, load_dataset, starter_experiment
from playground.data.dataset import Progress
from playground.errors import InputError
from playground.experiment import Data, Experiment
from playground.files import presets

FIRST_LESSON = "xor"


@dataclass(frozen=True)
class Document:
    experiment: Experiment
    model: models.Model | None = None
    dataset: Dataset | None = None  # if it has been loaded on the way


def is_data(target: str) -> bool:
    """As against a preset or a model."""
    path = Path(target)
    if target in (*presets.COURSE, *models.BUNDLED) or path.suffix.lower() in (presets.SUFFIX, models.SUFFIX):
        return False
    return target in BUILT_IN or bool(path.suffix) or path.exists()


def read_data(source: str, progress: Progress | None = None) -> Document:
    """A built-in set or a file, with a first network that suits it."""
    data = Data(source=source if source in BUILT_IN else str(Path(source).resolve()))
    dataset = load_dataset(data, progress)
    return Document(starter_experiment(data, dataset), dataset=dataset)


def read_document(target: str, progress: Progress | None = None) -> Document:
    """From a bundled name or a path. Raises InputError; a model opens even if its data is gone."""
    if is_data(target):
        return read_data(target, progress)
    if target in models.BUNDLED or Path(target).suffix.lower() == models.SUFFIX:
        model = models.Model.load(target)
        return Document(model.experiment, model)
    experiment = presets.read_preset(target)
    if experiment.data.source in BUILT_IN:
        return Document(experiment)  # its data is sure to be there, so the window need not wait for it
    try:
        return Document(experiment, dataset=load_dataset(experiment.data, progress))
    except InputError as error:
        raise InputError(f"{Path(target).name}: {error}") from None
