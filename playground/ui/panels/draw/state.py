"""What the parts of the Draw tab share: the drawing, the lens, the networks that read it, and their readings."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from playground.model import Model
from playground.reader import Drawing, Lens, Reading, read
from playground.ui.state.workspace import Workspace

BUNDLED, OWN = "Bundled reader", "Your network"
MOST_EARLIER = 4


def reads_pictures(model: Model | None) -> bool:
    return bool(model and model.encoding.is_image and model.classes)


class DrawState(QObject):
    changed = Signal()  # the readings, or who may read

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self.workspace = workspace
        self.drawing: Drawing | None = None
        self.lens = Lens()
        self.choices: list[str | None] = [None]  # a name for each column of answers; None leaves it to us
        self.readings: list[tuple[Model, Reading | None]] = []
        self._added: dict[str, Model] = {}
        self._paths: dict[str, Path] = {}  # the first file that was opened under each name
        self._asked: object = None
        workspace.reader.submit("bundled", partial(Model.load, "digits"), partial(self.add, BUNDLED))

    @property
    def readers(self) -> dict[str, Model]:
        workspace = self.workspace
        found = {OWN: workspace.snapshot.model} if workspace.snapshot else {}
        earlier = [slot.model for slot in workspace.history.slots()[1:] if slot.model and slot.model.record.step]
        for number, model in enumerate([*filter(reads_pictures, earlier)][:MOST_EARLIER], 1):
            found[f"Earlier run {number}: {model.experiment.title or 'untitled'}"] = model
        return self._added | {name: model for name, model in found.items() if reads_pictures(model)}

    @property
    def names(self) -> list[str]:
        """Who reads in each column. Until the user chooses, their own network does, once it has been trained."""
        readers = self.readers
        trained = OWN in readers and readers[OWN].record.step > 0
        names: list[str] = []
        for choice in self.choices if BUNDLED in readers else []:
            spare = [name for name in ([OWN] if trained else []) + list(readers) if name not in names]
            names.append(choice if choice in readers else spare[0] if spare else BUNDLED)
        return names

    @property
    def first(self) -> tuple[Model, Reading] | None:
        """The first column's, which the pages below explain. A network that has diverged has none."""
        model, reading = self.readings[0] if self.readings else (None, None)
        return (model, reading) if model and reading and np.isfinite(reading.probabilities).all() else None

    def add(self, name: str, model: Model) -> None:
        self._added[name] = model
        self.ask()
        self.changed.emit()

    def add_file(self, column: int, path: Path, model: Model) -> None:
        name = path.name if self._paths.setdefault(path.name, path) == path else str(path)
        self._added[name] = model
        self.choose(column, name)

    def choose(self, column: int, name: str | None) -> None:
        self.choices = [*self.choices[:column], name, *self.choices[column + 1 :]]
        self.ask()
        self.changed.emit()

    def compare(self, comparing: bool) -> None:
        self.choices = [self.choices[0], *[None] * comparing]
        self.choose(0, self.choices[0])

    def adjust(self, **lens: object) -> None:
        self.lens = replace(self.lens, **lens)  # type: ignore[arg-type]
        self.ask()

    def ask(self) -> None:
        """Have the drawing read, unless nothing has changed. A request that is still waiting is replaced."""
        readers, drawing, lens = self.readers, self.drawing, self.lens
        models = [readers[name] for name in self.names]
        if (asked := (models, drawing, lens)) == self._asked or self.workspace.engine_progress is not None:
            return
        self._asked = asked
        if drawing is None:
            self.workspace.reader.cancel("reading")
            self._take([(model, None) for model in models])
        else:
            self.workspace.reader.submit("reading", lambda: [(m, read(m, drawing, lens)) for m in models], self._take)

    def _take(self, readings: list[tuple[Model, Reading | None]]) -> None:
        self.readings = readings
        self.changed.emit()
