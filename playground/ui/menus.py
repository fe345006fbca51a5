"""The window's menus."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu, QWidget

from playground.files.handout import has_own_table
from playground.ui import theme
from playground.ui.controls.widgets import action
from playground.ui.files.exporting import EXPORTS, export_run
from playground.ui.files.filing import Filing
from playground.ui.files.opener import Opener
from playground.ui.files.saver import Saver
from playground.ui.state.workspace import Workspace

FOLDER_HELP = "It needs a subfolder for each class."


def open_menu(window: QWidget, filing: Filing, opener: Opener) -> QMenu:
    menu = QMenu(window)
    help = "A preset, a model or a table."
    window.addAction(action(menu, "Open a file…", help, partial(filing.choose_file, opener.open), "Ctrl+O"))
    action(menu, "Open a folder of pictures…", FOLDER_HELP, partial(filing.choose_folder, opener.open))
    menu.addSeparator()
    fixed = len(menu.actions())

    def list_recent() -> None:
        for old in menu.actions()[fixed:]:
            menu.removeAction(old)
            old.deleteLater()
        for path in filing.recent():
            action(menu, Path(path).name, path, partial(opener.open, path))

    menu.aboutToShow.connect(list_recent)
    return menu


def data_menu(window: QWidget, filing: Filing, opener: Opener) -> QMenu:
    menu = QMenu(window)
    table, folder = partial(filing.choose_data, opener.open), partial(filing.choose_folder, opener.open)
    action(menu, "A table or an IDX file…", "CSV, text or an Excel workbook.", table, icon="table-large")
    action(menu, "A folder of pictures…", FOLDER_HELP, folder, icon="folder-image")
    return menu


def save_menu(window: QWidget, workspace: Workspace, filing: Filing, saver: Saver) -> QMenu:
    menu = QMenu(window)
    help = "The data's name, the layers and the settings."
    window.addAction(action(menu, "Save the preset…", help, saver.save_preset, "Ctrl+S"))
    help = "The preset, with a copy of your table beside it, to hand to a class. It needs a table of your own."
    with_data = action(menu, "Save with data…", help, saver.save_with_data)
    menu.aboutToShow.connect(lambda: with_data.setEnabled(has_own_table(workspace.experiment.data)))
    window.addAction(action(menu, "Save the model…", "The trained weights too.", saver.save_model, "Ctrl+Shift+S"))
    menu.addSeparator()
    for kind in EXPORTS:
        action(menu, kind.entry, kind.help, partial(export_run, workspace, filing, kind))
    return menu


def appearance_menu(window: QWidget, current: str, chosen: Callable[[str], None]) -> QMenu:
    menu = QMenu(window)
    group = QActionGroup(menu)
    for name in theme.APPEARANCES:
        help = "Follow the system's setting." if name == "System" else f"Always be {name.lower()}."
        choice = group.addAction(action(menu, name, help, partial(chosen, name)))
        choice.setCheckable(True)
        choice.setChecked(name == current)
    return menu
