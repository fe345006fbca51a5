"""Opening and saving, with recent files and a question before unsaved work is lost."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QObject, QSettings, Qt, Signal
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from playground import model as models
from playground.data import pictures
from playground.data.built_in import path_of
from playground.data.fingerprint import has_moved
from playground.errors import InputError
from playground.experiment import Data, Experiment
from playground.files import presets
from playground.files.export import Form, export
from playground.files.export.tensorboard import write_events
from playground.files.handout import write_with_data
from playground.ui.background import explaining
from playground.ui.documents import Document, Mendable, Moved, read_document, read_relocated
from playground.ui.history import RunSlot
from playground.ui.toast import Offer, Toast
from playground.ui.workspace import Workspace

MOST_RECENT = 8
MOST_PRESETS = 50
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLES = " ".join(f"*{suffix}" for suffix in (".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".gz", *WORKBOOKS))
DATA = f"{TABLES} *ubyte *.idx"
PICTURES = " ".join(f"*{suffix}" for suffix in pictures.SUFFIXES)
ANY = "All files (*)"
# The menu's words, those of the dialog, the end of the suggested name, and help.
EXPORTS: dict[Form | Literal["tensorboard"], tuple[str, str, str, str]] = {
    "onnx": ("as ONNX", "ONNX model", "_model.onnx", "For other programs to run. It takes raw values."),
    "numpy": ("as NumPy", "script (and a .npz file beside it)", "_numpy.py", "A page of code that predicts."),
    "pytorch": ("as PyTorch", "script (and a .npz file beside it)", "_pytorch.py", "With its training loop and data."),
    "tensorboard": ("for TensorBoard", "TensorBoard folder", "_logs", "The curves, and histograms of the weights."),
}
Then = Callable[[], object]


class Filing(QObject):
    saved = Signal()
    abandoned = Signal(list)  # on closing: the runs that the user chose not to save or, with none, the edits
    needs_mending = Signal()  # data has been opened that cannot be loaded as it stands

    def __init__(self, window: QWidget, workspace: Workspace, settings: QSettings, toast: Toast) -> None:
        super().__init__(window)
        self._window, self._workspace, self._settings, self._toast = window, workspace, settings, toast
        self._kept = _recipes(workspace.experiment)  # those that a file, a lesson or a click can give again
        self._saves = 0  # under way
        self._after_saves: Then | None = None
        self._folder: Path | None = None  # where a view was saved, if no file has been used since
        workspace.shown.connect(self._note_shown)

    @property
    def edited(self) -> bool:
        return _recipe(self._workspace.experiment) not in self._kept

    @property
    def saving(self) -> bool:
        return self._saves > 0

    def count_as_saved(self, experiment: Experiment) -> None:
        self._kept = _recipes(experiment)
        self.saved.emit()

    def recent(self) -> list[str]:
        return self._listed("recent")

    def own_presets(self) -> list[str]:
        """For the gallery, which keeps them long after they have ceased to be recent."""
        return self._listed("presets")

    def _listed(self, key: str) -> list[str]:
        paths = self._settings.value(key, [], list)
        return [str(path) for path in paths] if isinstance(paths, list) else []

    def remember(self, path: Path) -> None:
        self._folder = None
        lists = {"recent": MOST_RECENT} | ({"presets": MOST_PRESETS} if path.suffix.lower() == presets.SUFFIX else {})
        for key, most in lists.items() if path.exists() else ():
            newest_first = dict.fromkeys([str(path.resolve()), *self._listed(key)])
            self._settings.setValue(key, list(newest_first)[:most])

    def open(self, target: str, source: str | None = None) -> None:
        """A bundled name or a path. It is read first, so that a bad file costs no question and no work."""

        def show(document: Document) -> None:
            self._workspace.show(document)
            if Path(target).is_absolute():
                self.remember(Path(target))
            self.announce(document)

        def show_to_mend(document: Document) -> None:
            show(document)
            self.needs_mending.emit()

        def offer(error: Mendable | Moved) -> None:
            if isinstance(error, Moved):
                self._ask_where(str(error), error.data, partial(self.open, target))
            else:
                mend = partial(self.after_asking, partial(show_to_mend, error.document))
                self._toast.warn(str(error), Offer("Open and fix it", "Choose how it is read, in the Data tab.", mend))

        def ask(document: Document) -> None:
            self.after_asking(partial(show, document))

        self._workspace.read(partial(read_document, target, source=source), ask, self._toast.warn, offer)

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
                self._dialog(f"Find {Path(data.source).name}", [f"Data ({DATA})", ANY], found).open()
            else:
                self.choose_folder(found)

        self._toast.warn(message, Offer("Find it…", "Show where it is now.", choose))

    def _relocate(self, source: str) -> None:
        workspace, slot = self._workspace, self._workspace.slot

        def show(document: Document) -> None:
            was_edited, kept = self.edited, set(self._kept)
            workspace.show(document, workspace.history.current.own_layers)
            workspace.slot.saved_seconds, slot.saved_seconds = slot.saved_seconds - slot.seconds, slot.seconds
            if was_edited:
                self._kept = kept
                self.saved.emit()
            self._toast.tell(document.notice or f"Found {Path(source).name}.")

        def failed(message: str) -> None:
            self._ask_where(message, workspace.experiment.data, self._relocate)

        workspace.read(partial(read_relocated, workspace.experiment, slot.model, source), show, failed)

    def start_empty(self) -> None:
        def show() -> None:
            self._workspace.show(Document(Experiment(data=self._workspace.experiment.data)), own_layers=True)

        self.after_asking(show)

    def choose_file(self) -> None:
        kinds = [f"Presets, models and data (*{presets.SUFFIX} *{models.SUFFIX} {DATA})", ANY]
        self._dialog("Open", kinds, self.open).open()

    def choose_data(self) -> None:
        self._dialog("Open data", [f"Tables, workbooks and IDX files ({DATA})", ANY], self.open).open()

    def choose_folder(self, chosen: Callable[[str], None] | None = None) -> None:
        dialog = self._dialog("Open a folder of pictures", [], chosen or self.open)
        dialog.setFileMode(QFileDialog.FileMode.Directory)
        dialog.setOption(QFileDialog.Option.ShowDirsOnly)
        dialog.open()

    def choose_picture(self, chosen: Callable[[str], None]) -> None:
        self._dialog("Open a picture", [f"Pictures ({PICTURES})", ANY], chosen).open()

    def choose_model(self, chosen: Callable[[str], None]) -> None:
        self._dialog("Open a model", [f"Playground models (*{models.SUFFIX})", ANY], chosen).open()

    def choose_new_rows(self, chosen: Callable[[list[str]], None], of_pictures: bool) -> None:
        kind = f"Pictures ({PICTURES} {DATA})" if of_pictures else f"Tables and workbooks ({TABLES})"
        dialog = self._dialog("Predict", [kind, ANY], None)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
        dialog.filesSelected.connect(chosen)
        dialog.open()

    def save_preset(self, then: Then | None = None) -> None:
        experiment = self._workspace.experiment

        def write(path: Path) -> Then:
            presets.write_preset(experiment, path)
            return lambda: self._kept.add(_recipe(experiment))

        self._save("preset", presets.SUFFIX, write, then)

    def save_with_data(self) -> None:
        experiment = self._workspace.experiment

        def write(path: Path) -> Then:
            write_with_data(experiment, path)
            return lambda: self._kept.add(_recipe(experiment))

        self._save("preset", presets.SUFFIX, write, None, beside=", with its table beside it")

    def save_model(self, slot: RunSlot | None = None, then: Then | None = None) -> None:
        run, past = slot or self._workspace.slot, None if slot else self._workspace.past

        def write(path: Path) -> Then:
            model, seconds = (past.model, run.saved_seconds) if past else self._workspace.trainer.model(run).result()
            if model is None:
                raise InputError("There is no network to save yet.")
            model.save(path)

            def note() -> None:
                run.saved_seconds = seconds
                self._kept.add(_recipe(model.experiment))

            return note

        self._save("model", models.SUFFIX, write, then)

    def export(self, form: Form | Literal["tensorboard"]) -> None:
        slot, snapshot, (_, noun, ending, _) = self._workspace.slot, self._workspace.present.snapshot, EXPORTS[form]

        def write(path: Path) -> Then:
            model, _ = self._workspace.trainer.model(slot).result()
            if model is None:
                raise InputError("There is no network to export yet.")
            if form == "tensorboard":
                write_events(model, path, [moment.model for moment in snapshot.timeline] if snapshot else ())
            else:
                export(model, path, form)
            return lambda: setattr(self, "_folder", path.parent)

        self._save(noun, Path(ending).suffix, write, None, Path(ending).stem)

    def save_view(self, noun: str, title: str, suffix: str, write: Callable[[Path], None]) -> None:
        """A picture or some numbers, named after the data and the view's title."""
        data = self._workspace.experiment.data

        def guarded(path: Path) -> Then:
            if path.resolve() == path_of(data).resolve():
                raise InputError(f"Saving the {noun} as {path.name} would replace the data. Choose another name.")
            write(path)
            return lambda: setattr(self, "_folder", path.parent)

        self._save(noun, suffix, guarded, None, re.sub(r"\W+", "-", f" {title}".lower())[:60])

    def after_asking(self, proceed: Then, closing: bool = False) -> None:
        """Proceed at once if nothing would be lost. Runs that undo can reach are lost only by closing."""
        if self.saving:
            self._after_saves = partial(self.after_asking, proceed, closing)
            return
        workspace = self._workspace
        runs = [slot for slot in workspace.history.worth_saving() if closing or slot is workspace.slot]
        if not runs and not self.edited:
            proceed()
            return
        if not runs:
            question, detail = (
                "Save your changes as a preset?",
                "A preset holds the choice of data, the layers and the settings.",
            )
        elif runs[0] is workspace.slot:
            question, detail = "Save the trained model?", "It holds the weights, the settings and the history."
        else:
            question, detail = "Save the model that you trained earlier?", "A later change put it aside, unsaved."

        def answered(answer: int) -> None:
            if answer == QMessageBox.StandardButton.Discard:
                for run in runs:
                    run.saved_seconds = run.seconds
                if closing:
                    self.abandoned.emit(runs)
                proceed()
            elif answer == QMessageBox.StandardButton.Save and not runs:
                self.save_preset(proceed)
            elif answer == QMessageBox.StandardButton.Save:
                workspace.trainer.play(False)
                self.save_model(runs[0], partial(self.after_asking, proceed, closing))

        self._ask(question, detail, answered)

    def _ask(self, question: str, detail: str, answered: Callable[[int], None]) -> None:
        buttons = QMessageBox.StandardButton
        box = QMessageBox(QMessageBox.Icon.NoIcon, "Unsaved work", question, parent=self._window)
        box.setInformativeText(detail)
        box.setStandardButtons(buttons.Save | buttons.Discard | buttons.Cancel)
        box.button(buttons.Discard).setText("Don't save")
        box.setDefaultButton(buttons.Save)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.finished.connect(answered)
        box.open()

    def _note_shown(self) -> None:
        if not (self._workspace.history.current.own_layers and self._workspace.experiment.layers):
            self._kept |= _recipes(self._workspace.experiment)
        self.saved.emit()

    def _save(
        self, noun: str, suffix: str, write: Callable[[Path], Then], then: Then | None, view: str = "", beside: str = ""
    ) -> None:
        """Ask where, and write in the background. `write` returns what to note down once it has succeeded."""

        def begin(name: str) -> None:
            path = Path(name)
            self._saves += 1
            self._toast.tell(f"Saving {path.name}…")
            self._workspace.loader.submit(object(), partial(write, path), partial(done, path), explaining(failed))

        def done(path: Path, note: Then) -> None:
            self._saves -= 1
            note()
            if not view:
                self.remember(path)
            self._toast.tell(f"Saved the {noun} as {path.name}{beside}.")
            self.saved.emit()
            waiting, self._after_saves = self._after_saves, None
            if follow_up := then or waiting:
                follow_up()

        def failed(message: str) -> None:
            self._saves -= 1
            self._after_saves = None
            self._toast.warn(message)

        kind = f"{suffix[1:].upper() or 'All'} files" if view else f"Playground {noun}s"
        dialog = self._dialog(f"Save the {noun}", [f"{kind} (*{suffix})"], begin)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setFileMode(QFileDialog.FileMode.AnyFile)
        dialog.setDefaultSuffix(suffix)
        dialog.selectFile(Path(self._workspace.experiment.data.source).stem + view + suffix)
        dialog.open()

    def _dialog(self, title: str, kinds: list[str], chosen: Callable[[str], None] | None) -> QFileDialog:
        folder = self._folder or next((Path(path).parent for path in self.recent()), Path.home())
        dialog = QFileDialog(self._window, title, str(folder), ";;".join(kinds))
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
        if chosen:
            dialog.fileSelected.connect(chosen)
        return dialog


def filing_of(part: QWidget) -> Filing:
    """That of the window which holds this part."""
    while parent := part.parentWidget():
        part = parent
    (filing,) = part.findChildren(Filing, options=Qt.FindChildOption.FindDirectChildrenOnly)
    return filing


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
