"""The main window: a header, a sidebar and tabs, around one workspace."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from playground.data.images.pictures import is_picture
from playground.ui import menus, theme
from playground.ui.controls.widgets import STRETCH, action, button, column, frame, row, scrolling, tool
from playground.ui.files.filing import Filing
from playground.ui.files.opener import Opener
from playground.ui.files.saver import Saver
from playground.ui.keyboard import EnterPresses, FocusRing, move_focus
from playground.ui.panels.gallery.page import LessonGallery
from playground.ui.panels.header.transport import Transport
from playground.ui.panels.sidebar.data_picker import DataPicker
from playground.ui.panels.sidebar.network_editor import NetworkEditor
from playground.ui.panels.sidebar.training_settings import TrainingSettings
from playground.ui.safety.memory import release_memory_after_changes
from playground.ui.state.documents import Document
from playground.ui.state.history import Entry
from playground.ui.state.workspace import Workspace
from playground.ui.tabs import TABS, Tabs
from playground.ui.toast import Toast

SIDEBAR_WIDTH = 352
ROOMY = QSize(1440, 860)


class Window(QMainWindow):
    closing = Signal()  # for certain, while the workspace can still be asked for its run

    def __init__(self, document: Document, settings: QSettings, restored: Entry | None = None) -> None:
        theme.set_up_application()
        super().__init__()
        self._settings = settings
        self._may_close = False
        self.workspace = workspace = Workspace(document, self, restored)
        self.tabs = Tabs(workspace)
        self.toast = Toast(self.tabs)
        self.filing = Filing(self, workspace, settings, self.toast)
        self.saver = Saver(self, workspace, self.filing)
        self.opener = Opener(workspace, self.filing, self.saver, self.toast, self.tabs.turn_to)
        self.transport = Transport(workspace)
        show_data = partial(self.tabs.turn_to, "Data")
        picker = DataPicker(workspace, menus.data_menu(self, self.filing, self.opener), show_data)
        body = row(self._sidebar(picker), (self.tabs, 1), gap=0)
        self._pages = QStackedWidget()
        self._pages.addWidget(frame(body))
        self._gallery: LessonGallery | None = None  # built when it is first opened
        self._lessons = button(
            "Lessons", "Pick a lesson or a preset of your own (Ctrl+L).", self._toggle_gallery, "school-outline"
        )
        self._lessons.setCheckable(True)
        self.setCentralWidget(frame(column(self._header(), (self._pages, 1), gap=0)))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # so that a click on Train first enters what was being typed
        self._add_shortcuts()
        self._ring = FocusRing(self)
        self.setAcceptDrops(True)
        self.setMinimumSize(1100, 600)
        room = self.screen().availableSize()
        self.resize(room.boundedTo(ROOMY))
        if room.height() < ROOMY.height() + 40:  # leaving none for the title bar
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self._apply_theme()
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)
        workspace.changed.connect(self._retitle)
        workspace.moved.connect(self.toast.hide)
        workspace.moved.connect(self._leave_gallery)
        workspace.played.connect(self._leave_gallery)
        self.toast.popped.connect(self._leave_gallery)
        workspace.keeper.failed.connect(self.toast.warn)
        workspace.fixed.connect(lambda fix: self.toast.tell(f"Done: {fix}. The old run was put aside.", workspace.undo))
        workspace.set_aside.connect(partial(self.toast.tell, "The trained network was put aside.", workspace.undo))
        self.saver.changed.connect(self._retitle)
        release_memory_after_changes(workspace)
        workspace.start()
        picker.draw_thumbnails()
        self.opener.announce(document)
        self.setFocus()

    def close_without_asking(self) -> None:
        self._may_close = True
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_close:
            # Qt ignores a close from within a close, so one that needs no question happens here and now.
            self.saver.after_asking(self.close_without_asking, closing=True)
        event.setAccepted(self._may_close)
        if self._may_close:
            self._settings.sync()
            self.closing.emit()
            self.workspace.close()

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self, forward)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:  # and the focused control had no use for it
            self.toast.hide()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        path = next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile())
        if is_picture(Path(path)):
            self.tabs.content_of("Draw").open(path)
        else:
            self.opener.open(path)

    def _add_shortcuts(self) -> None:
        EnterPresses(self)
        action(self, "Lessons", "", self._toggle_gallery, "Ctrl+L")
        action(self, "Start from an empty stack", "", self.opener.start_empty, "Ctrl+N")
        action(self, "Undo", "", self.workspace.undo, "Ctrl+Z")
        redo = action(self, "Redo", "", self.workspace.redo)
        redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        for number, name in enumerate(TABS, 1):
            action(self, name, "", partial(self._go_to_tab, name), f"Ctrl+{number}")

    def _go_to_tab(self, name: str) -> None:
        self._leave_gallery()
        self.tabs.turn_to(name)
        self.tabs.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _sidebar(self, picker: DataPicker) -> QWidget:
        sections = picker, NetworkEditor(self.workspace), TrainingSettings(self.workspace)
        sidebar = scrolling(frame(column(*sections, STRETCH, gap=12, margins=(12, 10, 12, 12))), "sidebar")
        sidebar.setFixedWidth(SIDEBAR_WIDTH)
        return sidebar

    def _header(self) -> QWidget:
        opening = menus.open_menu(self, self.filing, self.opener)
        saving = menus.save_menu(self, self.workspace, self.filing, self.saver)
        appearances = menus.appearance_menu(self, self._appearance(), self._set_appearance)
        help = "Open a preset, a model or a table. You can also drop one here."
        files = row(
            self._lessons,
            button("Open", help, opening, "folder-open-outline"),
            button("Save", "Save the preset or the trained model, or export it.", saving, "content-save-outline"),
            STRETCH,
            tool("Appearance", "Choose light or dark.", appearances, "brightness-6", 30),
            gap=2,
            margins=(8, 0, 8, 0),
        )
        left = frame(files)
        left.setFixedWidth(SIDEBAR_WIDTH)
        header = frame(row(left, (self.transport, 1), gap=10, margins=(0, 0, 10, 0)), "header")
        header.setFixedHeight(54)
        return header

    def _toggle_gallery(self) -> None:
        if self._pages.currentIndex():
            self._leave_gallery()
            return
        if self._gallery is None:
            self._gallery = LessonGallery(self.workspace, self.filing, self.opener)
            self._gallery.left.connect(self._leave_gallery)
            self._pages.addWidget(self._gallery)
        self._lessons.setChecked(True)
        self._pages.setCurrentWidget(self._gallery)
        self._gallery.enter()

    def _leave_gallery(self) -> None:
        if self._pages.currentIndex():
            (self._lessons if self._ring.wanted else self).setFocus()
            self._lessons.setChecked(False)
            self._pages.setCurrentIndex(0)

    def _appearance(self) -> str:
        return str(self._settings.value("appearance", "System"))

    def _set_appearance(self, name: str) -> None:
        self._settings.setValue("appearance", name)
        self._apply_theme()

    def _apply_theme(self) -> None:
        theme.apply(self, self._appearance())

    def _retitle(self) -> None:
        title = self.workspace.experiment.title or "Untitled"
        self.setWindowTitle(f"{title}{' (edited)' * self.saver.edited} – Playground")
