"""The main window: a header, a sidebar and tabs, around one workspace."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings, QSize, Qt, Signal
from PySide6.QtGui import QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QScrollArea, QStackedWidget, QWidget

from playground.data.pictures import is_picture
from playground.files.handout import has_own_table
from playground.ui import theme
from playground.ui.documents import Document
from playground.ui.filing import EXPORTS, Filing
from playground.ui.history import Entry
from playground.ui.panels.data_picker import DataPicker
from playground.ui.panels.gallery import LessonGallery
from playground.ui.panels.network_editor import NetworkEditor
from playground.ui.panels.training_settings import TrainingSettings
from playground.ui.panels.transport import Transport
from playground.ui.tabs import Tabs
from playground.ui.tidying import Tidying
from playground.ui.toast import Toast
from playground.ui.widgets import STRETCH, action, button, column, frame, row, tool
from playground.ui.workspace import Workspace

SIDEBAR_WIDTH = 352
FOLDER_HELP = "It needs a subfolder for each class."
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
        self.transport = Transport(workspace)
        picker = DataPicker(workspace, self._data_menu(), self.show_data)
        body = row(self._sidebar(picker), (self.tabs, 1), gap=0)
        self._pages = QStackedWidget()
        self._pages.addWidget(frame(body))
        self._gallery: LessonGallery | None = None  # built when it is first opened
        self._lessons = button(
            "Lessons", "Pick a lesson or a preset of your own (Ctrl+L).", self._flip_gallery, "school-outline"
        )
        self._lessons.setCheckable(True)
        self.setCentralWidget(frame(column(self._header(), (self._pages, 1), gap=0)))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # so that a click on Train first enters what was being typed
        action(self, "Undo", "", workspace.undo, "Ctrl+Z")
        action(self, "Redo", "", workspace.redo).setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        self.setAcceptDrops(True)
        self.setMinimumSize(1100, 600)
        room = self.screen().availableSize()
        self.resize(room.boundedTo(ROOMY))
        if room.height() < ROOMY.height() + 40:  # leaving none for the title bar
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self._dress()
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._dress)
        workspace.changed.connect(self._retitle)
        workspace.moved.connect(self.toast.hide)
        workspace.moved.connect(self._leave_gallery)
        workspace.played.connect(self._leave_gallery)
        self.toast.popped.connect(self._leave_gallery)
        workspace.keeper.failed.connect(self.toast.warn)
        workspace.fixed.connect(lambda fix: self.toast.tell(f"Done: {fix}. The old run was put aside.", workspace.undo))
        workspace.set_aside.connect(partial(self.toast.tell, "The trained network was put aside.", workspace.undo))
        self.filing.needs_mending.connect(self.show_data)
        self.filing.saved.connect(self._retitle)
        Tidying(workspace)
        workspace.start()
        picker.draw_thumbnails()
        self.filing.announce(document)
        self.setFocus()

    def show_data(self) -> None:
        self.tabs.turn_to("Data")

    def close_without_asking(self) -> None:
        self._may_close = True
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_close:
            # Qt ignores a close from within a close, so one that needs no question happens here and now.
            self.filing.after_asking(self.close_without_asking, closing=True)
        event.setAccepted(self._may_close)
        if self._may_close:
            self._settings.sync()
            self.closing.emit()
            self.workspace.close()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        path = next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile())
        if is_picture(Path(path)):
            self.tabs.content_of("Draw").open(path)
        else:
            self.filing.open(path)

    def _sidebar(self, picker: DataPicker) -> QWidget:
        editor = NetworkEditor(self.workspace)
        sections = frame(
            column(picker, editor, TrainingSettings(self.workspace), STRETCH, gap=12, margins=(12, 10, 12, 12))
        )
        sidebar = QScrollArea(widgetResizable=True)
        sidebar.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        sidebar.setProperty("kind", "sidebar")
        sidebar.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        sidebar.setFixedWidth(SIDEBAR_WIDTH)
        sidebar.setWidget(sections)
        editor.wants_seen.connect(sidebar.ensureWidgetVisible)
        return sidebar

    def _data_menu(self) -> QMenu:
        menu, filing = QMenu(self), self.filing
        action(
            menu, "A table or an IDX file…", "CSV, text or an Excel workbook.", filing.choose_data, icon="table-large"
        )
        action(menu, "A folder of pictures…", FOLDER_HELP, filing.choose_folder, icon="folder-image")
        return menu

    def _header(self) -> QWidget:
        opening, saving = QMenu(self), QMenu(self)
        action(self, "Lessons", "", self._flip_gallery, "Ctrl+L")
        action(self, "Start from an empty stack", "", self.filing.start_empty, "Ctrl+N")
        chooser = action(opening, "Open a file…", "A preset, a model or a table.", self.filing.choose_file, "Ctrl+O")
        action(opening, "Open a folder of pictures…", FOLDER_HELP, self.filing.choose_folder)
        opening.aboutToShow.connect(lambda: self._list_recent(opening))
        preset_ = action(
            saving,
            "Save the preset…",
            "The data's name, the layers and the settings.",
            self.filing.save_preset,
            "Ctrl+S",
        )
        help = "The preset, with a copy of your table beside it, to hand to a class. It needs a table of your own."
        with_data = action(saving, "Save with data…", help, self.filing.save_with_data)
        saving.aboutToShow.connect(lambda: with_data.setEnabled(has_own_table(self.workspace.experiment.data)))
        model = action(saving, "Save the model…", "The trained weights too.", self.filing.save_model, "Ctrl+Shift+S")
        self.addActions([chooser, preset_, model])
        saving.addSeparator()
        for form, (text, _, _, help) in EXPORTS.items():
            action(saving, f"Export {text}…", help, partial(self.filing.export, form))
        files = row(
            self._lessons,
            button(
                "Open", "Open a preset, a model or a table. You can also drop one here.", opening, "folder-open-outline"
            ),
            button("Save", "Save the preset or the trained model, or export it.", saving, "content-save-outline"),
            STRETCH,
            self._appearance_button(),
            gap=2,
            margins=(8, 0, 8, 0),
        )
        left = frame(files)
        left.setFixedWidth(SIDEBAR_WIDTH)
        header = frame(row(left, (self.transport, 1), gap=10, margins=(0, 0, 10, 0)), "header")
        header.setFixedHeight(54)
        return header

    def _flip_gallery(self) -> None:
        if self._pages.currentIndex():
            self._leave_gallery()
            return
        if self._gallery is None:
            self._gallery = LessonGallery(self.workspace, self.filing)
            self._gallery.left.connect(self._leave_gallery)
            self._pages.addWidget(self._gallery)
        self._lessons.setChecked(True)
        self._pages.setCurrentWidget(self._gallery)
        self._gallery.enter()

    def _leave_gallery(self) -> None:
        if self._pages.currentIndex():
            self.setFocus()
            self._lessons.setChecked(False)
            self._pages.setCurrentIndex(0)

    def _list_recent(self, menu: QMenu) -> None:
        for old in menu.actions()[2:]:
            menu.removeAction(old)
            old.deleteLater()
        menu.addSeparator()
        for path in self.filing.recent():
            action(menu, Path(path).name, path, partial(self.filing.open, path))

    def _appearance_button(self) -> QWidget:
        menu = QMenu(self)
        group = QActionGroup(menu)
        for name in theme.APPEARANCES:
            help = "Follow the system's setting." if name == "System" else f"Always be {name.lower()}."
            choice = group.addAction(action(menu, name, help, partial(self._set_appearance, name)))
            choice.setCheckable(True)
            choice.setChecked(name == self._appearance())
        return tool("Appearance", "Choose light or dark.", menu, "brightness-6", 30)

    def _appearance(self) -> str:
        return str(self._settings.value("appearance", "System"))

    def _set_appearance(self, name: str) -> None:
        self._settings.setValue("appearance", name)
        self._dress()

    def _dress(self) -> None:
        theme.apply(self, self._appearance())

    def _retitle(self) -> None:
        title = self.workspace.experiment.title or "Untitled"
        self.setWindowTitle(f"{title}{' (edited)' * self.filing.edited} – Playground")
