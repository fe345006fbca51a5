"""Loads the experiment's data set, and reads documents, without stalling the window."""

from collections.abc import Callable

from playground.data import Dataset, load_dataset
from playground.data.dataset import Unpainted
from playground.data.planes.plane import PLANES
from playground.data.progress import Progress
from playground.errors import InputError
from playground.experiment import Data
from playground.ui.state.background import Background, explaining
from playground.ui.state.documents import Document

CANCELLED = "Loading was cancelled."


class DataLoader:
    def __init__(self, worker: Background, loaded: Callable[[], None]) -> None:
        """`loaded` is called when a load in the background has ended, well or badly."""
        self._worker, self._loaded = worker, loaded
        self._data: Data | None = None  # what `dataset` is, or soon will be
        self.dataset: Dataset | None = None
        self.error = ""  # why there is none
        self.unpainted: Dataset | None = None  # a plane with nothing to train on, in the place of the data set
        self.progress = 0.0

    @property
    def reading(self) -> bool:
        return self._worker.busy("document")

    @property
    def loading(self) -> bool:
        return self._worker.busy("data")

    def load(self, data: Data) -> None:
        """Unless this is what it holds already, or is loading."""
        if data == self._data:
            return
        self._hold(data, None)
        if data.source not in PLANES:
            self._worker.submit("data", lambda: load_dataset(data, self._report), self._take, explaining(self._fail))
            return
        try:
            self.dataset = load_dataset(data)  # in a few milliseconds, and the views never go blank
        except InputError as error:
            self.error, self.unpainted = str(error), error.dataset if isinstance(error, Unpainted) else None

    def adopt(self, document: Document) -> None:
        """Take its data set, if that came with it."""
        if document.dataset:
            self._hold(document.experiment.data, document.dataset)

    def forget(self) -> None:
        """The next `load` starts afresh."""
        self._data = None

    def read(
        self,
        reader: Callable[[Progress], Document],
        done: Callable[[Document], None],
        failed: Callable[[Exception], None],
    ) -> None:
        self.stop_reading()
        self.progress = 0
        self._worker.submit("document", lambda: reader(self._report), done, failed)

    def stop_reading(self) -> None:
        self._worker.cancel("document")

    def cancel(self) -> None:
        if self.reading:
            self.stop_reading()
        elif self.loading:
            self._worker.cancel("data")
            self._fail(CANCELLED)

    def _hold(self, data: Data, dataset: Dataset | None) -> None:
        self._worker.cancel("data")
        self._data, self.dataset, self.error, self.unpainted, self.progress = data, dataset, "", None, 0

    def _report(self, share: float) -> None:
        self._worker.check()
        self.progress = share

    def _take(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self._loaded()

    def _fail(self, message: str) -> None:
        self.error = message
        self._loaded()
