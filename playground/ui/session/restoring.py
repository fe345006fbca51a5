"""A window for a launch with no file: as the last one was left, or else on the first lesson."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QByteArray, QSettings

from playground.data.fingerprint import change_since
from playground.errors import InputError, in_words
from playground.experiment import Experiment
from playground.files.sessions import Checkpoint, Layout, Session
from playground.model import Model
from playground.ui.panels.header.transport import PACES
from playground.ui.session.autosave import Autosave
from playground.ui.session.folders import SessionFolder, claim_latest
from playground.ui.state.documents import Document
from playground.ui.state.history import Entry, RunSlot
from playground.ui.tabs import TABS
from playground.ui.window import Window


def open_window(document: Document, settings: QSettings, restoring: bool) -> tuple[Window, Autosave]:
    """On the document, unless `restoring` finds a session."""
    complaint = ""
    if restoring and (folder := claim_latest()):
        try:
            return _restored(folder, folder.attempt(), settings)
        except InputError as error:
            complaint = f"Your last session could not be restored: {error} It is kept in {folder.set_aside()}."
    window = Window(document, settings)
    if complaint:
        window.toast.warn(complaint)
    return window, Autosave(window, SessionFolder(), document.experiment)


def _restored(folder: SessionFolder, session: Session, settings: QSettings) -> tuple[Window, Autosave]:
    experiment, complaints = session.experiment, []
    checkpoints: dict[RunSlot, Checkpoint] = {}

    def slot_of(run: Checkpoint | None, experiment: Experiment | None = None) -> RunSlot:
        if run is None:
            return RunSlot()
        try:
            model = Model.load(run.path(folder.path))
            if experiment and _network(model.experiment) != _network(experiment):
                raise InputError("It is of another network.")
        except (InputError, MemoryError) as error:
            complaints.append(f"Your last session is back, but not its trained network. {in_words(error)}")
            return RunSlot()
        slot = RunSlot(model, saved_seconds=-run.unsaved_seconds)
        checkpoints[slot] = run
        return slot

    slot, earlier = slot_of(session.run, experiment), slot_of(session.earlier_run)
    notice = change_since(session.fingerprint, experiment.data, "your last session")
    entry = Entry(experiment, slot, session.own_layers, session.wants_starter)
    window = Window(Document(experiment, slot.model, notice=notice), settings, entry)
    window.saver.count_as_saved(session.saved)
    if earlier.model:
        window.workspace.history.precede(replace(entry, experiment=earlier.model.experiment, slot=earlier))
    _lay_out(window, session.layout)
    if complaints:
        window.toast.warn(complaints[0])
    elif session.unsaved and window.toast.isHidden():
        window.toast.tell("Your unsaved work is back." + " Undo reaches an earlier run." * bool(earlier.model))
    return window, Autosave(window, folder, session.saved, checkpoints)


def _network(experiment: Experiment) -> dict[str, Any]:
    """Painting keeps a run, so its checkpoint may be from before the last stroke."""
    return experiment.replace(data=experiment.data.unpainted()).structure()


def _lay_out(window: Window, layout: Layout) -> None:
    window.restoreGeometry(QByteArray(bytes.fromhex(layout.geometry)))  # Qt keeps it on a screen that exists
    if layout.tab in TABS:
        window.tabs.turn_to(layout.tab)
    if layout.pace in PACES:
        window.transport.pace.setValue(PACES.index(layout.pace))
