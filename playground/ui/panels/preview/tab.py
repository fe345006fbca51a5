"""The Data tab. It shows the same reading of the source that training starts from."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtWidgets import QButtonGroup, QLineEdit, QScrollArea, QStackedWidget, QWidget

from playground.analysis.listing import Field, Listing
from playground.analysis.survey import Shelf, Survey, shelves, summary, survey
from playground.data import BUILT_IN, Dataset, Preview, Profile, Progress
from playground.data.dataset import counted
from playground.experiment import Data, shape_text
from playground.ui import theme
from playground.ui.data_loader import CANCELLED
from playground.ui.panels.preview.choices import Choices
from playground.ui.panels.preview.columns import ColumnsView, Line
from playground.ui.panels.preview.shelves import Shelves
from playground.ui.reading import Notes, SortedListing
from playground.ui.view import View
from playground.ui.widgets import button, column, describe, frame, label, row, set_kind, toggle
from playground.ui.workspace import Workspace

FEW_COLUMNS = 12  # which need no search
PAGES = {
    "Pictures": "Some pictures of each class, as the network gets them.",
    "Columns": "Each column's type and role, to check and to change.",
    "Rows": "The cells, as the file has them.",
}


@dataclass(frozen=True, eq=False)
class Sight:
    survey: Survey
    lines: list[Line]
    shelves: list[Shelf]


def _look_at(data: Data, progress: Progress) -> Sight:
    found = survey(data, progress)
    lines = []
    for profile in found.preview.columns if found.preview and found.preview.table else ():
        progress(1)
        lines.append((profile, summary(profile)))
    return Sight(found, lines, shelves(found.preview) if found.preview else [])


class PreviewTab(View):
    heading = "Data"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.sight: Sight | None = None
        self._asked: object = None
        self._data = workspace.experiment.data
        self._page = "Pictures"
        self.choices, self.notes = Choices(workspace.edit_data), Notes("Notes on the data")
        self.columns, self.shelves = ColumnsView(), Shelves()
        self.rows = SortedListing("Cells", workspace.loader)
        self.columns.typed.connect(self._set_type)
        self.columns.cast.connect(self._set_role)
        pictures = QScrollArea(widgetResizable=True)
        set_kind(pictures, "notes")
        pictures.setWidget(self.shelves)
        self._bodies, self._stack = dict(zip(PAGES, (pictures, self.columns, self.rows), strict=True)), QStackedWidget()
        self._chips = {page: toggle(page, help, partial(self._turn_to, page)) for page, help in PAGES.items()}
        self._blank = QWidget()
        group = QButtonGroup(self)
        for page, chip in self._chips.items():
            chip.setAccessibleName(f"Show the {page.lower()}")
            group.addButton(chip)
            self._stack.addWidget(self._bodies[page])
        self._stack.addWidget(self._blank)
        self._segments = frame(row(*self._chips.values(), gap=2, margins=2), "segments")
        self._search = QLineEdit(placeholderText="Find a column")
        describe(self._search, "Find a column", "List only the columns whose names hold this text.")
        set_kind(self._search, "entry")
        self._search.setFixedWidth(140)
        self._search.textChanged.connect(self._list_columns)
        self._reason = label(kind="error", wrap=True)
        self._reason.setAccessibleName("Data problem")
        self._fixes = [button("", "", partial(self._fix, place), kind="fix") for place in range(2)]
        self._again = button("Read it again", "Read the file as it is now.", workspace.reload_data, kind="fix")
        self._problem = frame(row((self._reason, 1), *self._fixes, self._again, margins=(12, 8, 8, 8)), "problem")
        self._problem.hide()
        body = column(self.choices, self._problem, self.notes, (self._stack, 1), gap=theme.GAP, margins=(0, 2, 0, 0))
        self.lay_out(body, self._search, self._segments)
        self._turn_to(self._page)
        workspace.changed.connect(self._follow)

    def _follow(self) -> None:
        """A large table takes a moment to be read again. A choice made meanwhile must build on the last one."""
        before, data = self._data, self.workspace.experiment.data
        if data == before:
            return
        self._data, self._asked = data, None
        self.workspace.loader.cancel(self)
        if data.source != before.source:
            self.sight, self._page = None, "Pictures"
            self._search.clear()
        elif self.sight:
            self.sight = replace(self.sight, survey=replace(self.sight.survey, data=data))
            self.choices.follow(self.sight.survey)

    def refresh(self) -> None:
        workspace, data = self.workspace, self.workspace.experiment.data
        if self.sight is None:
            self.title.setText(_name(data))
            self.note.clear()
            self.hint("Reading the data…")
            self._turn_to(self._page)
        if workspace.loader.busy("data"):
            return  # which leaves the table in the reader's memory, so that the look costs little
        if (asked := (data, workspace.dataset, workspace.data_error)) != self._asked:
            self._asked = asked
            workspace.loader.cancel(self)
            if workspace.data_error == CANCELLED:
                self._display(Sight(Survey(data), [], []))
            else:
                workspace.loader.submit(self, partial(_look_at, data, workspace.loader.check), self._display)

    def _display(self, sight: Sight) -> None:
        workspace, before, self.sight = self.workspace, self.sight, sight
        dataset, preview = workspace.dataset, sight.survey.preview
        self.hint("")
        self.title.setText(_name(sight.survey.data))
        self.note.setText(_facts(preview, dataset) if preview else "")
        self.choices.display(sight.survey)
        self.notes.display(dataset.notes if dataset else preview.notes if preview else ())
        self._show_problem(sight.survey)
        self.columns.editable = preview is not None and preview.parts is None  # a generated set's are fixed
        self.shelves.display(sight.shelves)
        self._list_columns()
        table = preview.table if preview else None
        if table and not (before and before.survey.preview and before.survey.preview.table is table):
            places = np.arange(len(table))
            self.rows.fill(Listing([Field.of_cells(each, places) for each in table.columns], places))
        self._turn_to(self._page)

    def _show_problem(self, found: Survey) -> None:
        self._problem.setVisible(bool(self.workspace.data_error))
        self._reason.setText(self.workspace.data_error)
        self._again.setVisible(found.preview is None)
        for place, fix in enumerate(self._fixes):
            fix.setVisible(place < len(found.fixes))
            if place < len(found.fixes):
                fix.setText(found.fixes[place][0])
                describe(fix, fix.text(), "Read the file this way. Undo takes it back.")

    def _fix(self, place: int) -> None:
        assert self.sight
        self.workspace.edit_data(self.sight.survey.fixes[place][1])

    def _turn_to(self, page: str) -> None:
        self._page, sight = page, self.sight
        lines = sight.lines if sight else []
        offered = [each for each in PAGES if (sight and sight.shelves if each == "Pictures" else lines)]
        for each, chip in self._chips.items():
            chip.setVisible(each in offered)
        self._segments.setVisible(len(offered) > 1)
        shown = page if page in offered else next(iter(offered), "")
        self._search.setVisible(shown == "Columns" and len(lines) > FEW_COLUMNS)
        self._stack.setCurrentWidget(self._bodies.get(shown, self._blank))
        if shown:
            self._chips[shown].setChecked(True)

    def _list_columns(self) -> None:
        wanted = self._search.text().strip().casefold()
        self.columns.display(
            [line for line in self.sight.lines if wanted in line[0].name.casefold()] if self.sight else []
        )

    def _set_type(self, profiles: list[Profile], kind: Any) -> None:
        if self.sight and (changing := [profile for profile in profiles if profile.type != kind]):
            self._choose(self.sight.survey.with_type(changing, kind), changing, type=kind)

    def _set_role(self, profiles: list[Profile], role: Any) -> None:
        if self.sight and (changing := [profile for profile in profiles if profile.role != role]):
            self._choose(self.sight.survey.with_role(changing, role), changing, role=role, reason="")

    def _choose(self, data: Data, profiles: list[Profile], **changes: Any) -> None:
        """Show the choice at once, though a large table takes a moment to follow."""
        assert self.sight
        names = {profile.name for profile in profiles}
        lines = [(replace(each, **changes) if each.name in names else each, rest) for each, rest in self.sight.lines]
        self.sight, self._asked = replace(self.sight, lines=lines), None
        self._list_columns()
        self.workspace.edit_data(data)
        self.invalidate()


def _name(data: Data) -> str:
    name = BUILT_IN[data.source].title if data.source in BUILT_IN else Path(data.source).name
    return name if len(name) <= 36 else f"{name[:35]}…"


def _facts(preview: Preview, dataset: Dataset | None) -> str:
    if shape := preview.image_shape:
        facts = [f"{counted(preview.rows, 'picture')} of {shape_text(shape[:2])}"]
    else:
        inputs = f" as {counted(dataset.encoding.input_shape[0], 'input')}" if dataset else ""
        facts = [counted(preview.rows, "row"), counted(len(preview.features), "feature") + inputs]
    classes = len(preview.classes)
    return "  ·  ".join([*facts, *[f"{classes:,} classes"] * (classes > 1)])
