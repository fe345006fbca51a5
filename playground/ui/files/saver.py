"""Saves presets and models, knows what is unsaved, and asks before that is lost."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from playground import model as models
from playground.errors import InputError
from playground.experiment import Experiment
from playground.files import presets
from playground.files.handout import write_with_data
from playground.ui.files.filing import Filing, Then
from playground.ui.state.history import RunSlot
from playground.ui.state.workspace import Workspace

Answer = QMessageBox.StandardButton

# Each question, and its detail.
EDITS = "Save your changes as a preset?", "A preset holds the choice of data, the layers and the settings."
RUN = "Save the trained model?", "It holds the weights, the settings and the history."
EARLIER_RUN = "Save the model that you trained earlier?", "A later change put it aside, unsaved."


class Saver(QObject):
    changed = Signal()  # what counts as saved
    abandoned = Signal(list)  # on closing: the runs that the user chose not to save or, with none, the edits

    def __init__(self, window: QWidget, workspace: Workspace, filing: Filing) -> None:
        super().__init__(window)
        self._window, self._workspace, self._filing = window, workspace, filing
        self._saved = _recipes(workspace.experiment)  # those that a file, a lesson or a click can give again
        workspace.shown.connect(self._note_shown)
        workspace.starter_chosen.connect(self._note_starter)
        filing.saved.connect(self.changed)

    @property
    def edited(self) -> bool:
        return _recipe(self._workspace.experiment) not in self._saved

    def count_as_saved(self, experiment: Experiment) -> None:
        self._saved = _recipes(experiment)
        self.changed.emit()

    @contextmanager
    def still_unsaved(self) -> Iterator[None]:
        """For showing the open work anew: what was unsaved before is unsaved after."""
        slot, was_edited, saved = self._workspace.slot, self.edited, set(self._saved)
        yield
        self._workspace.slot.saved_seconds, slot.saved_seconds = slot.saved_seconds - slot.seconds, slot.seconds
        if was_edited:
            self._saved = saved
            self.changed.emit()

    def save_preset(self, then: Then | None = None) -> None:
        self._save_preset(presets.write_preset, then)

    def save_with_data(self) -> None:
        self._save_preset(write_with_data, None, ", with its table beside it")

    def save_model(self, slot: RunSlot | None = None, then: Then | None = None) -> None:
        run, past = slot or self._workspace.slot, None if slot else self._workspace.past

        def write(path: Path) -> Then:
            model, seconds = (past.model, run.saved_seconds) if past else self._workspace.trainer.model(run).result()
            if model is None:
                raise InputError("There is no network to save yet.")
            model.save(path)

            def note() -> None:
                run.saved_seconds = seconds
                self._saved.add(_recipe(model.experiment))

            return note

        self._filing.save("model", models.SUFFIX, write, then)

    def after_asking(self, proceed: Then, closing: bool = False) -> None:
        """Proceed at once if nothing would be lost. Runs that undo can reach are lost only by closing."""
        workspace, again = self._workspace, partial(self.after_asking, proceed, closing)
        runs = [slot for slot in workspace.history.worth_saving() if closing or slot is workspace.slot]

        def answered(answer: int) -> None:
            if answer == Answer.Discard:
                for run in runs:
                    run.saved_seconds = run.seconds
                if closing:
                    self.abandoned.emit(runs)
                proceed()
            elif answer == Answer.Save and runs:
                workspace.trainer.play(False)
                self.save_model(runs[0], again)
            elif answer == Answer.Save:
                self.save_preset(proceed)

        if self._filing.saving:
            self._filing.after_saving(again)
        elif runs:
            self._ask(*(RUN if runs[0] is workspace.slot else EARLIER_RUN), answered)
        elif self.edited:
            self._ask(*EDITS, answered)
        else:
            proceed()

    def _ask(self, question: str, detail: str, answered: Callable[[int], None]) -> None:
        box = QMessageBox(QMessageBox.Icon.NoIcon, "Unsaved work", question, parent=self._window)
        box.setInformativeText(detail)
        box.setStandardButtons(Answer.Save | Answer.Discard | Answer.Cancel)
        box.button(Answer.Discard).setText("Don't save")
        box.setDefaultButton(Answer.Save)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.finished.connect(answered)
        box.open()

    def _save_preset(self, writer: Callable[[Experiment, Path], object], then: Then | None, remark: str = "") -> None:
        experiment = self._workspace.experiment

        def write(path: Path) -> Then:
            writer(experiment, path)
            return lambda: self._saved.add(_recipe(experiment))

        self._filing.save("preset", presets.SUFFIX, write, then, remark=remark)

    def _note_shown(self) -> None:
        if not (self._workspace.history.current.own_layers and self._workspace.experiment.layers):
            self._saved |= _recipes(self._workspace.experiment)
        self.changed.emit()

    def _note_starter(self, before: Experiment) -> None:
        if _recipe(before) in self._saved:
            self._saved.add(_recipe(self._workspace.experiment))


def _recipe(experiment: Experiment) -> Experiment:
    """Trying another seed is not work that anyone wants to be asked about."""
    return experiment.with_training(seed=0)


def _recipes(experiment: Experiment) -> set[Experiment]:
    """Its own, and those that are one click away."""
    recipes = {_recipe(experiment)}
    for suggestion in experiment.tries:
        with suppress(InputError):
            recipes.add(_recipe(experiment.trying(suggestion)))
    return recipes
