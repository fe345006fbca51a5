"""What can be opened: a preset, a model or some data. Reading may be slow, and needs no Qt."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from playground import model as models
from playground.analysis.survey import survey
from playground.data import BUILT_IN, Dataset, load_dataset, starter_experiment
from playground.data.content import MAX_BYTES
from playground.data.fingerprint import change_since, has_moved
from playground.data.planes.plane import PLANES
from playground.data.progress import Progress, unwatched
from playground.data.starter import plane_experiment
from playground.errors import InputError, naming
from playground.experiment import Data, Experiment
from playground.files.opening import kind_of, read_saved

FIRST_LESSON = "xor"
LARGE_BYTES = 1_000_000


@dataclass(frozen=True)
class Document:
    experiment: Experiment
    model: models.Model | None = None
    dataset: Dataset | None = None  # if it has been loaded on the way
    wants_starter: bool = False  # it has no network yet, as its data has not been loaded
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
    unloaded = _unloaded(source)
    if source in PLANES:
        return Document(plane_experiment(unloaded.experiment.data))
    dataset = _load(unloaded, source, progress)
    return Document(starter_experiment(unloaded.experiment.data, dataset), dataset=dataset)


def read_document(target: str, progress: Progress | None = None, source: str | None = None) -> Document:
    """From a bundled name or a path. Raises InputError; a model opens even if its data is gone.

    `source` is where a preset's data has moved to.
    """
    if kind_of(target) == "data":
        return read_data(target, progress)
    return _with_data(_read_saved(target, source), target, progress)


def read_at_launch(target: str) -> Document:
    """The same, but large data is left for the window to load once it has opened."""
    if kind_of(target) == "data":
        return _unloaded(target) if _is_large(target) else read_data(target)
    document = _read_saved(target)
    return document if _is_large(document.experiment.data.source) else _with_data(document, target)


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


def _unloaded(source: str) -> Document:
    data = Data(source=source if source in BUILT_IN else str(Path(source).resolve()))
    return Document(Experiment(title=Path(source).stem, data=data), wants_starter=True)


def _is_large(source: str) -> bool:
    """A file that is past the limit, or not there, is refused at once."""
    path = Path(source)
    with suppress(OSError):
        return source not in BUILT_IN and (path.is_dir() or LARGE_BYTES < path.stat().st_size <= MAX_BYTES)
    return False


def _read_saved(target: str, source: str | None = None) -> Document:
    experiment, model, fingerprint = read_saved(target)
    experiment = experiment.with_data(source=source) if source else experiment
    return Document(experiment, model, notice=change_since(fingerprint, experiment.data, Path(target).name))


def _with_data(document: Document, target: str, progress: Progress | None = None) -> Document:
    data = document.experiment.data
    if document.model or data.source in BUILT_IN:
        return document  # it opens whatever becomes of its data, so the window need not wait for that
    if has_moved(data):
        raise MovedData(target, data)
    return replace(document, dataset=_load(document, target, progress))


def _load(document: Document, target: str, progress: Progress | None) -> Dataset:
    try:
        with naming(target):
            return load_dataset(document.experiment.data, progress)
    except InputError as error:
        message = f"{error} {document.notice}".strip()
        if survey(document.experiment.data, progress or unwatched).leaves_a_choice:
            raise FixableTable(message, document) from None
        raise InputError(message) from None
