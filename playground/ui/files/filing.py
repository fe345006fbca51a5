"""The file dialogs, the recent files that they start among, and writing what is saved."""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Qt, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from playground import model as models
from playground.data.built_in import path_of
from playground.data.images import pictures
from playground.errors import InputError
from playground.files import presets
from playground.ui.state.background import explaining
from playground.ui.state.workspace import Workspace
from playground.ui.toast import Toast

MOST_RECENT = 8
MOST_PRESETS = 50
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLES = " ".join(f"*{suffix}" for suffix in (".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".gz", *WORKBOOKS))
DATA = f"{TABLES} *ubyte *.idx"
PICTURES = " ".join(f"*{suffix}" for suffix in pictures.SUFFIXES)
ANY = "All files (*)"
Then = Callable[[], object]


class Filing(QObject):
    saved = Signal()

    def __init__(self, window: QWidget, workspace: Workspace, settings: QSettings, toast: Toast) -> None:
        super().__init__(window)
        self._window, self._workspace, self._settings, self._toast = window, workspace, settings, toast
        self._saves = 0  # under way
        self._after_saves: Then | None = None
        self._folder: Path | None = None  # where a view was saved, if no file has been used since

    @property
    def saving(self) -> bool:
        return self._saves > 0

    def after_saving(self, then: Then) -> None:
        """Once the save under way has succeeded."""
        self._after_saves = then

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

    def choose_file(self, chosen: Callable[[str], None]) -> None:
        kinds = [f"Presets, models and data (*{presets.SUFFIX} *{models.SUFFIX} {DATA})", ANY]
        self._dialog("Open", kinds, chosen).open()

    def choose_data(self, chosen: Callable[[str], None], title: str = "Open data") -> None:
        self._dialog(title, [f"Tables, workbooks and IDX files ({DATA})", ANY], chosen).open()

    def choose_folder(self, chosen: Callable[[str], None]) -> None:
        dialog = self._dialog("Open a folder of pictures", [], chosen)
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

    def save_view(self, noun: str, title: str, suffix: str, write: Callable[[Path], None]) -> None:
        """A picture or some numbers, named after the data and the view's title."""
        self.save(noun, suffix, write, tag=re.sub(r"\W+", "-", f" {title}".lower())[:60])

    def save(
        self,
        noun: str,
        suffix: str,
        write: Callable[[Path], Then | None],
        then: Then | None = None,
        tag: str = "",
        remark: str = "",
    ) -> None:
        """Ask where, and write in the background. `write` may return what to note down once it has succeeded.

        A `tag` ends the suggested name of a file that Playground will not open again, so is no recent file.
        """
        data = self._workspace.experiment.data

        def guarded(path: Path) -> Then | None:
            if os.path.realpath(path) == os.path.realpath(path_of(data)):
                raise InputError(f"Saving the {noun} as {path.name} would replace the data. Choose another name.")
            return write(path)

        def begin(name: str) -> None:
            path = Path(name)
            self._saves += 1
            self._toast.tell(f"Saving {path.name}…")
            self._workspace.loader.submit(object(), partial(guarded, path), partial(done, path), explaining(failed))

        def done(path: Path, note: Then | None) -> None:
            self._saves -= 1
            if note:
                note()
            if tag:
                self._folder = path.parent
            else:
                self.remember(path)
            self._toast.tell(f"Saved the {noun} as {path.name}{remark}.")
            self.saved.emit()
            waiting, self._after_saves = self._after_saves, None
            if follow_up := then or waiting:
                follow_up()

        def failed(message: str) -> None:
            self._saves -= 1
            self._after_saves = None
            self._toast.warn(message)

        kind = f"{suffix[1:].upper() or 'All'} files" if tag else f"Playground {noun}s"
        dialog = self._dialog(f"Save the {noun}", [f"{kind} (*{suffix})"], begin)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setFileMode(QFileDialog.FileMode.AnyFile)
        dialog.setDefaultSuffix(suffix)
        dialog.selectFile(Path(data.source).stem + tag + suffix)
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
