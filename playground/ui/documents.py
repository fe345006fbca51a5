"""What can be opened: a preset, a model or some data. Reading may be slow, and needs no Qt."""

from dataclasses import dataclass
from pathlib import Path

from playground import model as models
from playground.analysis.survey import survey
from playground.data import BUILT_IN, Dataset, load_dataset, starter_experiment
from playground.data.dataset import Progress, unwatched
from playground.data.plane import PLANES
from playground.data.starter import plane_experiment
from playground.errors import InputError, naming
from playground.experiment import Data, Experiment
from playground.files import presets
from playground.files.opening import kind_of

FIRST_LESSON = "xor"


@dataclass(frozen=True)
class Document:
    experiment: Experiment
    model: models.Model | None = None
    dataset: Dataset | None = None  # if it has been loaded on the way
    wants_starter: bool = False  # it has no network yet, as its data could not be loaded


class Mendable(InputError):
    """A table that cannot be loaded as it stands, but might be with other choices."""

    def __init__(self, message: str, document: Document) -> None:
        super().__init__(message)
        self.document = document


def read_data(source: str, progress: Progress | None = None) -> Document:
    """A built-in set or a file, with a first network that suits it."""
    data = Data(source=source if source in BUILT_IN else str(Path(source).resolve()))
    if source in PLANES:
        return Document(plane_experiment(data))
    dataset = _load(Document(Experiment(title=Path(source).stem, data=data), wants_starter=True), source, progress)
    return Document(starter_experiment(data, dataset), dataset=dataset)


def read_document(target: str, progress: Progress | None = None) -> Document:
    """From a bundled name or a path. Raises InputError; a model opens even if its data is gone."""
    if (kind := kind_of(target)) == "data":
        return read_data(target, progress)
    if kind == "model":
        model = models.Model.load(target)
        return Document(model.experiment, model)
    experiment = presets.read_preset(target)
    if experiment.data.source in BUILT_IN:
        return Document(experiment)  # its data is sure to be there, so the window need not wait for it
    return Document(experiment, dataset=_load(Document(experiment), target, progress))


def _load(document: Document, target: str, progress: Progress | None) -> Dataset:
    try:
        with naming(target):
            return load_dataset(document.experiment.data, progress)
    except InputError as error:
        if survey(document.experiment.data, progress or unwatched).leaves_a_choice:
            raise Mendable(str(error), document) from None
        raise
