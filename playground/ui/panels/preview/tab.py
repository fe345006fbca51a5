"""The Data tab. It shows the same reading of the source that training starts from."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtWidgets import QLineEdit, QScrollArea

from playground.analysis.listing import Field, Listing, shortened
from playground.analysis.survey import Shelf, Survey, shelves, summary, survey
from playground.data import BUILT_IN, Dataset, Preview, Profile, Progress
from playground.data.notes import counted
from playground.experiment import Data, shape_text
from playground.ui import theme
from playground.ui.controls.widgets import Segments, button, column, describe, frame, label, row, set_kind
from playground.ui.panels.preview.choices import Choices
from playground.ui.panels.preview.columns import ColumnsView, Line
from playground.ui.panels.preview.shelves import Shelves
from playground.ui.state.data_loader import CANCELLED
from playground.ui.state.workspace import Workspace
from playground.ui.tables.notes import Notes
from playground.ui.tables.sorted_listing import SortedListing
from playground.ui.views.view import View

FEW_COLUMNS = 12  # which need no search
FEWEST_COLUMNS = 8  # which leave room for some rows under them
PAGES = {
    "Pictures": "Some pictures of each class, as the network gets them.",
    "Columns": "Each column's type and role, to check and to change.",
    "Rows": "The cells, as the file has them.",
}


@dataclass(frozen=True, eq=False)
class Contents:
    """All that the tab shows, worked out away from the window."""

    survey: Survey
    lines: list[Line]
    shelves: list[Shelf]


def _read_contents(data: Data, progress: Progress) -> Contents:
    found = survey(data, progress)
    lines = []
    for profile in found.preview.columns if found.preview and found.preview.table else ():
        progress(1)
        lines.append((profile, summary(profile)))
    return Contents(found, lines, shelves(found.preview) if found.preview else [])


class PreviewTab(View):
    heading = "Data"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.contents: Contents | None = None
        self._asked: object = None
        self._data = workspace.experiment.data
        self._page = "Pictures"
        self.choices, self.notes = Choices(workspace.edit_data), Notes("Notes on the data")
        self.columns, self.shelves = ColumnsView(), Shelves()
        self.rows = SortedListing("Cells", workspace.loader)
        self.columns.type_chosen.connect(self._set_type)
        self.columns.role_chosen.connect(self._set_role)
        pictures = QScrollArea(widgetResizable=True)
        pictures.setAccessibleName("Pictures of each class")
        set_kind(pictures, "notes")
        pictures.setWidget(self.shelves)
        self._bodies = dict(zip(PAGES, (pictures, self.columns, self.rows), strict=True))
        self._switch: Segments = Segments(PAGES, lambda: self._turn_to(self._switch.chosen))
        for page, chip in self._switch.chips.items():
            chip.setAccessibleName(f"Show the {page.lower()}")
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
        bodies = (pictures, 1), (self.columns, 3), (self.rows, 1)
        body = column(self.choices, self._problem, self.notes, *bodies, gap=theme.GAP, margins=(0, 2, 0, 0))
        body.addStretch()  # for when there is nothing to list
        self.lay_out(body, self._search, self._switch)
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
            self.contents, self._page = None, "Pictures"
            self._search.clear()
        elif self.contents:
            self.contents = replace(self.contents, survey=replace(self.contents.survey, data=data))
            self.choices.follow(self.contents.survey)

    def refresh(self) -> None:
        workspace, data = self.workspace, self.workspace.experiment.data
        if self.contents is None:
            self.title.setText(_name(data))
            self.note.clear()
            self.hint("Reading the data…")
            self._turn_to(self._page)
        if workspace.data_loader.loading:
            return  # which leaves the table in the reader's memory, so that reading it again costs little
        if (asked := (data, workspace.dataset, workspace.data_error)) != self._asked:
            self._asked = asked
            workspace.loader.cancel(self)
            if workspace.data_error == CANCELLED:
                self._display(Contents(Survey(data), [], []))
            else:
                workspace.loader.submit(self, partial(_read_contents, data, workspace.loader.check), self._display)

    def _display(self, contents: Contents) -> None:
        workspace, before, self.contents = self.workspace, self.contents, contents
        dataset, preview = workspace.dataset, contents.survey.preview
        self.hint("")
        self.title.setText(_name(contents.survey.data))
        self.note.setText(_facts(preview, dataset) if preview else "")
        self.choices.display(contents.survey)
        self.notes.display(dataset.notes if dataset else preview.notes if preview else ())
        self._show_problem(contents.survey)
        self.columns.cells.editable = preview is not None and preview.parts is None  # a generated set's are fixed
        self.shelves.display(contents.shelves)
        self._list_columns()
        table = preview.table if preview else None
        if table and not (before and before.survey.preview and before.survey.preview.table is table):
            places = np.arange(len(table))
            self.rows.fill(Listing([Field.of_cells(each, places) for each in table.columns], places))
        self._turn_to(self._page)

    def _show_problem(self, found: Survey) -> None:
        self._problem.setVisible(bool(self.workspace.data_error))
        self._reason.setText(self.workspace.obstacle if self.workspace.unpainted else self.workspace.data_error)
        self._again.setVisible(found.preview is None)
        for place, fix in enumerate(self._fixes):
            fix.setVisible(place < len(found.fixes))
            if place < len(found.fixes):
                fix.setText(found.fixes[place][0])
                describe(fix, fix.text(), "Read the file this way. Undo takes it back.")

    def _fix(self, place: int) -> None:
        assert self.contents
        self.workspace.edit_data(self.contents.survey.fixes[place][1])

    def _turn_to(self, page: str) -> None:
        self._page, contents = page, self.contents
        lines = contents.lines if contents else []
        offered = [each for each in PAGES if (contents and contents.shelves if each == "Pictures" else lines)]
        for each, chip in self._switch.chips.items():
            chip.setVisible(each in offered)
        self._switch.setVisible(len(offered) > 1)
        shown = page if page in offered else next(iter(offered), "")
        self._search.setVisible(shown == "Columns" and len(lines) > FEW_COLUMNS)
        both = shown == "Columns" and len(lines) <= FEWEST_COLUMNS
        self.columns.shrink_to_fit(both)
        for each, body in self._bodies.items():
            body.setVisible(each == shown or (both and each == "Rows"))
        if shown:
            self._switch.chips[shown].setChecked(True)

    def _list_columns(self) -> None:
        wanted = self._search.text().strip().casefold()
        self.columns.display(
            [line for line in self.contents.lines if wanted in line[0].name.casefold()] if self.contents else []
        )

    def _set_type(self, profiles: list[Profile], kind: Any) -> None:
        if self.contents and (changing := [profile for profile in profiles if profile.type != kind]):
            self._choose(self.contents.survey.with_type(changing, kind), changing, type=kind)

    def _set_role(self, profiles: list[Profile], role: Any) -> None:
        if self.contents and (changing := [profile for profile in profiles if profile.role != role]):
            self._choose(self.contents.survey.with_role(changing, role), changing, role=role, reason="")

    def _choose(self, data: Data, profiles: list[Profile], **changes: Any) -> None:
        """Show the choice at once, though a large table takes a moment to follow."""
        assert self.contents
        names = {profile.name for profile in profiles}
        lines = [(replace(each, **changes) if each.name in names else each, rest) for each, rest in self.contents.lines]
        self.contents, self._asked = replace(self.contents, lines=lines), None
        self._list_columns()
        self.workspace.edit_data(data)
        self.invalidate()


def _name(data: Data) -> str:
    return shortened(BUILT_IN[data.source].title if data.source in BUILT_IN else Path(data.source).name, 36)


def _facts(preview: Preview, dataset: Dataset | None) -> str:
    if shape := preview.image_shape:
        facts = [f"{counted(preview.rows, 'picture')} of {shape_text(shape[:2])}"]
    else:
        features = len(preview.features)
        inputs = dataset.encoding.input_shape[0] if dataset else features
        made = "" if inputs == features else f" as {counted(inputs, 'input')}"
        facts = [counted(preview.rows, "row"), counted(features, "feature") + made]
    classes = len(preview.classes)
    return "  ·  ".join([*facts, *[f"{classes:,} classes"] * (classes > 1)])
