"""A file of new rows or pictures, with an answer for each."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QProgressBar, QStackedWidget

from playground.analysis.listing import Listing, shortened
from playground.data import Progress
from playground.data.notes import counted
from playground.data.tables.table import read_table
from playground.errors import InputError
from playground.experiment import Data
from playground.files.predictions import write_predictions
from playground.run import Snapshot
from playground.ui import theme
from playground.ui.controls.widgets import STRETCH, Glyph, button, column, frame, label, row, set_kind
from playground.ui.files.filing import WORKBOOKS, filing_of
from playground.ui.painting.pictures import icon_of, image_of
from playground.ui.panels.predict.answers import Answered, answer_files, caution
from playground.ui.state.background import explaining
from playground.ui.state.workspace import Workspace
from playground.ui.tables.listing_view import ROW_HEIGHT
from playground.ui.tables.notes import Notes
from playground.ui.tables.reading_choices import DECIMALS, HEADERS, reading_picks
from playground.ui.tables.sorted_listing import SortedListing
from playground.ui.views.view import View


class Invitation(QFrame):
    """Says what to drop here, and offers to open it instead."""

    def __init__(self, open_file: Callable[[], None], open_folder: Callable[[], None]) -> None:
        super().__init__()
        set_kind(self, "drop")
        self._heading, self._terms = label(kind="heading"), label(kind="muted", wrap=True)
        for text in (self._heading, self._terms):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        file = button("Open a file…", "Predict for every row or picture in a file.", open_file, kind="primary")
        file.setAccessibleName("Open new rows")
        self._folder = button("Open a folder…", "Predict for every picture in a folder.", open_folder, kind="soft")
        glyph = row(STRETCH, Glyph("tray-arrow-up", "accent", 44), STRETCH)
        buttons = row(STRETCH, file, self._folder, STRETCH, gap=8, margins=(0, 10, 0, 0))
        self.setLayout(column(STRETCH, glyph, self._heading, self._terms, buttons, STRETCH, gap=8, margins=24))

    def display(self, pictures: bool) -> None:
        self._heading.setText("Drop pictures here" if pictures else "Drop a table of new rows here")
        self._terms.setText(
            "One or several, a folder of them, an IDX file or a table of pixels."
            if pictures
            else "Columns match by name, in any order, and the target may be left out. Every row gets an answer."
        )
        self._folder.setVisible(pictures)


def _sheets(path: Path, reading: Data, progress: Progress) -> tuple[tuple[str, ...], str | None]:
    """A workbook's sheets, and the one that is read."""
    with suppress(InputError):
        table = read_table(path, reading, progress)
        return table.sheets, table.sheet
    return (), None


class FileView(View):
    heading = "Predictions"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.answered: Answered | None = None
        self._paths: Sequence[Path] = ()
        self._reading = Data(source="")
        self._source = workspace.experiment.data.source
        self._asked: object = None
        self._share = 0.0
        self._sheet, self._header, self._decimal = reading_picks(self._read_with)
        for pick in (self._sheet, self._header, self._decimal):
            pick.setFixedWidth(130)
        self._picks = frame(row(self._sheet, self._header, self._decimal, STRETCH, gap=8))
        self._error = label(kind="error", wrap=True)
        self._error.setAccessibleName("Prediction problem")
        self._problem = frame(row(self._error, margins=(12, 9, 12, 9)), "problem")
        self.notes, self.table = Notes("Notes on the new rows", 96), SortedListing("Predicted rows", workspace.loader)
        self._progress = QProgressBar(textVisible=False, maximum=1000)
        self._progress.setFixedWidth(120)
        cancel = button("Cancel", "Stop predicting.", self._forget, kind="link")
        cancel.setAccessibleName("Cancel predicting")
        self._busy = frame(row(self._progress, cancel))
        self._other = button("Open another…", "Predict for another file.", self._choose, "folder-open-outline", "link")
        help = "The file's own columns, then the prediction and each class's probability."
        self._save_button = button("Save as CSV…", help, self._save_all, "tray-arrow-down", "link")
        self._invitation = Invitation(self._choose, self._choose_folder)
        self._bodies = QStackedWidget()
        self._bodies.addWidget(self._invitation)
        self._bodies.addWidget(self.table)
        body = column(self._picks, self._problem, self.notes, (self._bodies, 1), gap=theme.GAP, margins=(0, 2, 4, 0))
        self.lay_out(body, self._busy, self._other, self._save_button)
        self._save.hide()  # it has a button of its own
        self._forget()
        workspace.ticked.connect(self._watch)

    def open(self, names: Sequence[str]) -> None:
        self._forget()
        self._paths, self._reading = [Path(name) for name in names], Data(source=names[0])
        self._source = self.workspace.experiment.data.source
        self.title.setText(counted(len(names), "file") if names[1:] else shortened(self._paths[0].name, 36))
        if self._paths[0].suffix.lower() in WORKBOOKS:
            work = partial(_sheets, self._paths[0], self._reading, self.workspace.loader.check)
            self.workspace.loader.submit(self._sheet, work, lambda found: self._offer_sheets(*found))
        self._read_with()

    def refresh(self) -> None:
        workspace, encoding, snapshot = self.workspace, self.workspace.encoding, self.workspace.snapshot
        if self._source != workspace.experiment.data.source:
            self._source = workspace.experiment.data.source
            self._forget()
        self.hint(workspace.obstacle if encoding is None or snapshot is None else "")
        if encoding is None:
            return
        self._invitation.display(encoding.is_image)
        self._picks.setVisible(bool(self._paths) and not encoding.is_image)
        if not self._paths:
            return
        if snapshot is None or workspace.engine_progress is not None:
            self._save_button.setEnabled(False)  # what is listed may be another network's
            return
        asked = (workspace.frame.generation, snapshot.step)
        # While it trains, the answers wait for a pause, as a file can take longer than a step.
        if asked != self._asked and not (workspace.frame.playing and self._asked):
            self._asked, self._share = asked, 0
            self._save_button.setEnabled(False)
            workspace.loader.cancel(self)
            work = partial(answer_files, snapshot.model, self._paths, self._reading, self._note_share)
            done = partial(self._display, encoding.image_shape, snapshot)
            workspace.loader.submit(self, work, done, explaining(self._show_error))

    def _note_share(self, share: float) -> None:
        self.workspace.loader.check()
        self._share = share

    def _watch(self) -> None:
        if self.isVisible():
            self._busy.setVisible(self.workspace.loader.busy(self))
            self._progress.setValue(int(1000 * self._share))

    def _choose(self) -> None:
        encoding = self.workspace.encoding
        filing_of(self).choose_new_rows(self.open, bool(encoding and encoding.is_image))

    def _choose_folder(self) -> None:
        filing_of(self).choose_folder(lambda name: self.open([name]))

    def _save_all(self) -> None:
        if self.answered:
            filing_of(self).save_view(
                "predictions", "predictions", ".csv", partial(write_predictions, self.answered.predictions)
            )

    def _offer_sheets(self, sheets: Sequence[str], sheet: str | None) -> None:
        self._sheet.display({name: name for name in sheets}, sheet)
        self._sheet.setVisible(len(sheets) > 1)

    def _read_with(self, **changes: Any) -> None:
        self._reading, self._asked = self._reading.replace(**changes), None
        self._header.display(HEADERS, self._reading.header)
        self._decimal.display(DECIMALS, self._reading.decimal)
        self.invalidate()

    def _forget(self) -> None:
        for key in (self, self._sheet):
            self.workspace.loader.cancel(key)
        self._paths, self._asked = (), None
        for part in (self._picks, self._sheet, self._busy):
            part.hide()
        self.title.setText(self.heading)
        self._show_error("")

    def _show_error(self, message: str) -> None:
        self._show(None, message)
        self.table.fill(Listing((), np.empty(0, np.intp)))
        self.notes.display(())
        self.note.clear()

    def _show(self, answered: Answered | None, error: str) -> None:
        self.answered = answered
        self._error.setText(error)
        self._problem.setVisible(bool(error))
        self._bodies.setCurrentWidget(self.table if answered else self._invitation)
        self._other.setVisible(answered is not None)
        self._save_button.setVisible(answered is not None)
        self._save_button.setEnabled(True)

    def _display(self, shape: tuple[int, int, int] | None, snapshot: Snapshot, answered: Answered) -> None:
        self._show(answered, "")
        self.table.cells.icon = (
            (lambda row: icon_of(image_of(answered.pictures[row].reshape(shape)))) if shape else None
        )
        self.table.set_row_height(40 if shape else ROW_HEIGHT)
        self.table.fill(answered.listing)
        step, warning = snapshot.step, caution(snapshot)
        self.notes.display([warning, *answered.notes] if warning else answered.notes)
        count = counted(len(answered.listing), "picture" if shape else "row")
        self.note.setText(f"{count}, answered after {counted(step, 'step')}" if step else count)
