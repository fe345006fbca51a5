"""Opens presets, models and data, and asks where data has gone."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from playground.data import starter_experiment
from playground.data.fingerprint import has_moved
from playground.experiment import Data, Experiment
from playground.ui.files.filing import Filing
from playground.ui.files.saver import Saver
from playground.ui.state.background import explaining
from playground.ui.state.documents import Document, FixableTable, MovedData, read_document, read_relocated
from playground.ui.state.workspace import Workspace
from playground.ui.toast import Offer, Toast


class Opener:
    def __init__(
        self, workspace: Workspace, filing: Filing, saver: Saver, toast: Toast, turn_to: Callable[[str], None]
    ) -> None:
        self._workspace, self._filing, self._saver, self._toast = workspace, filing, saver, toast
        self._turn_to = turn_to

    def open(self, target: str, source: str | None = None) -> None:
        """A bundled name or a path. It is read first, so that a bad file costs no question and no work."""

        def show(document: Document) -> None:
            self._workspace.show(document)
            if document.experiment.description and not document.model:  # a lesson, whose text is on that tab
                self._turn_to("Train")
            if Path(target).is_absolute():
                self._filing.remember(Path(target))
            self.announce(document)

        def show_to_fix(document: Document) -> None:
            show(document)
            self._turn_to("Data")

        def failed(error: Exception) -> None:
            if isinstance(error, MovedData):
                self._ask_where(str(error), error.data, partial(self.open, target))
            elif isinstance(error, FixableTable):
                fix = partial(self._saver.after_asking, partial(show_to_fix, error.document))
                self._toast.warn(str(error), Offer("Open and fix it", "Choose how it is read, in the Data tab.", fix))
            else:
                explaining(self._toast.warn)(error)

        def ask(document: Document) -> None:
            self._saver.after_asking(partial(show, document))

        self._workspace.read(partial(read_document, target, source=source), ask, failed)

    def start_empty(self) -> None:
        """With the same data, and training settings that suit it."""

        def show() -> None:
            empty, dataset = Experiment(data=self._workspace.experiment.data), self._workspace.dataset
            if dataset:
                empty = empty.replace(training=starter_experiment(empty.data, dataset).training)
            self._workspace.show(Document(empty), own_layers=True)
            self._turn_to("Train")

        self._saver.after_asking(show)

    def announce(self, document: Document) -> None:
        """Say what has become of the data of a document that has just been opened."""
        if has_moved(data := document.experiment.data):
            path = Path(data.source)
            self._ask_where(f"Training needs {path.name}, which is not in {path.parent}.", data, self._relocate)
        elif document.notice:
            self._toast.warn(document.notice)

    def _ask_where(self, message: str, data: Data, found: Callable[[str], None]) -> None:
        def choose() -> None:
            if Path(data.source).suffix or data.source.endswith("ubyte"):
                self._filing.choose_data(found, f"Find {Path(data.source).name}")
            else:
                self._filing.choose_folder(found)

        self._toast.warn(message, Offer("Find it…", "Show where it is now.", choose))

    def _relocate(self, source: str) -> None:
        workspace, slot = self._workspace, self._workspace.slot

        def show(document: Document) -> None:
            with self._saver.still_unsaved():
                workspace.show(document, workspace.history.current.own_layers)
            self._toast.tell(document.notice or f"Found {Path(source).name}.")

        def failed(message: str) -> None:
            self._ask_where(message, workspace.experiment.data, self._relocate)

        workspace.read(partial(read_relocated, workspace.experiment, slot.model, source), show, explaining(failed))
