"""What can be opened: a preset, a model or some data. Reading may be slow, and needs no Qt."""

from dataclasses import dataclass, replace
from pathlib import Path

from playground import model as models
from playground.analysis.survey import survey
from playground.data import BUILT_IN, Dataset, load_dataset, starter_experiment
from playground.data.dataset import Progress, unwatched
from playground.data.fingerprint import change_since, has_moved
from playground.data.plane import PLANES
from playground.data.starter import plane_experiment
from playground.errors import InputError, naming
from playground.experiment import Data, Experiment
from playground.files.opening import kind_of, read_saved

FIRST_LESSON = "xor"


@dataclass(frozen=True)
class Document:
    experiment: Experiment
    model: models.Model | None = None
    dataset: Dataset | None = None  # if it has been loaded on the way
    wants_starter: bool = False  # it has no network yet, as its data could not be loaded
    notice: str = ""  # for the user to read once it is open


class FixableTable(InputError):
    """A table that cannot be loaded as it stands, but might be with other choices."""

    def __init__(self, message: str, document: Document) -> None:
        super().__init__(message)
        self.document = document


class MovedData(InputError):
    """A preset whose data is not where it was."""

    def __init__(self, target: str, data: Data) -> None:
        super().__init__(
            f"{Path(target).name} needs {Path(data.source).name}, which is not in {Path(data.source).parent}."
        )
        self.data = data


def read_data(source: str, progress: Progress | None = None) -> Document:
    """A built-in set or a file, with a first network that suits it."""
    data = Data(source=source if source in BUILT_IN else str(Path(source).resolve()))
    if source in PLANES:
        return Document(plane_experiment(data))
    dataset = _load(Document(Experiment(title=Path(source).stem, data=data), wants_starter=True), source, progress)
    return Document(starter_experiment(data, dataset), dataset=dataset)


def read_document(target: str, progress: Progress | None = None, source: str | None = None) -> Document:
    """From a bundled name or a path. Raises InputError; a model opens even if its data is gone.

    `source` is where a preset's data has moved to.
    """
    if kind_of(target) == "data":
        return read_data(target, progress)
    experiment, model, fingerprint = read_saved(target)
    experiment = experiment.with_data(source=source) if source else experiment
    document = Document(experiment, model, notice=change_since(fingerprint, experiment.data, Path(target).name))
    if model or experiment.data.source in BUILT_IN:
        return document  # it opens whatever becomes of its data, so the window need not wait for that
    if has_moved(experiment.data):
        raise MovedData(target, experiment.data)
    return replace(document, dataset=_load(document, target, progress))


def read_relocated(experiment: Experiment, model: models.Model | None, source: str, progress: Progress) -> Document:
    """Open work, with its data from a new place."""
    experiment = experiment.with_data(source=source)
    dataset = load_dataset(experiment.data, progress)
    if model is None:
        return Document(experiment, dataset=dataset)
    if model.encoding != dataset.encoding:
        raise InputError(f"{Path(source).name} is not the data that this model was trained on, or has changed since.")
    notice = change_since(model.record.fingerprint, experiment.data, "this model")
    return Document(
        experiment, replace(model, experiment=model.experiment.with_data(source=source)), dataset, notice=notice
    )


def _load(document: Document, target: str, progress: Progress | None) -> Dataset:
    try:
        with naming(target):
            return load_dataset(document.experiment.data, progress)
    except InputError as error:
        message = f"{error} {document.notice}".strip()
        if survey(document.experiment.data, progress or unwatched).leaves_a_choice:
            raise FixableTable(message, document) from None
        raise InputError(message) from None
