"""The strip of settings above the preview. It shows only those that matter for the source."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QWidget

from playground.analysis.names import column_label
from playground.analysis.survey import Survey
from playground.data import BUILT_IN
from playground.data.built_in import path_of
from playground.data.fingerprint import has_moved
from playground.data.images.albums import is_album
from playground.errors import InputError
from playground.experiment import Data
from playground.ui.controls.forms import Field
from playground.ui.controls.widgets import STRETCH, column, label, row, show_text
from playground.ui.state.workspace import SPLIT
from playground.ui.tables.reading_choices import CONTROLS, DECIMALS, HEADERS, Pick, reading_picks

TASKS = {"classification": "Classification", "regression": "Regression"}
MODES = {"grey": "Grey", "colour": "Colour"}
WIDTHS = {"target": 160, "task": 120, "sheet": 124, "header": 86, "decimal": 116, "image_size": 108, "scale": 94}
USUAL_WIDTH, GAP = 78, 8


class Choices(QWidget):
    def __init__(self, edit: Callable[[Data], None]) -> None:
        super().__init__()
        self._edit = edit
        self._survey: Survey | None = None
        sheet, header, decimal = reading_picks(self._change)
        self._picks = {
            "target": Pick("Target", "The column that the network learns to predict.", self._aim_at),
            "task": self._pick("task"),
            "sheet": sheet,
            "header": header,
            "decimal": decimal,
            "image_mode": self._pick("image_mode"),
        }
        self._fields = {
            name: Field(CONTROLS[name], partial(self._set, name), pill=False)
            for name in ("image_size", "scale", *SPLIT)
        }
        self._parts: dict[str, QWidget] = {**self._picks, **self._fields}
        reading, preparing = row(gap=GAP), row(gap=GAP)
        for name, part in self._parts.items():
            part.setFixedWidth(WIDTHS.get(name, USUAL_WIDTH))
            (preparing if name in ("scale", *SPLIT) else reading).addWidget(part)
        for half in (reading, preparing):
            half.setAlignment(Qt.AlignmentFlag.AlignLeft)
        self._strip = row(reading, preparing, STRETCH, gap=GAP)
        self._error = label(kind="error", wrap=True)
        self.setLayout(column(self._strip, self._error))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)  # it wraps, not widens the window
        self._error.hide()
        self.hide()  # until the data has been surveyed, there is nothing to choose about

    def display(self, survey: Survey, error: str = "") -> None:
        data, preview = survey.data, survey.preview
        table, shape = (preview.table, preview.image_shape) if preview else (None, None)
        self._picks["target"].display(
            {name: column_label(name) for name in table.names} if table else {},
            preview.target.name if preview else None,
        )
        self._picks["task"].display(TASKS, preview.task if preview else None)
        self._picks["sheet"].display({name: name for name in table.sheets} if table else {}, table and table.sheet)
        self._picks["header"].display(HEADERS, table.has_header if table else data.header)
        self._picks["decimal"].display(DECIMALS, data.decimal)
        self._picks["image_mode"].display(MODES, ("grey" if shape[2] == 1 else "colour") if shape else data.image_mode)
        if shape:
            self._fields["image_size"].display(shape[0])  # for its arrows to start from
        self.follow(survey)
        shown = _settings(survey)
        for name, part in self._parts.items():
            part.setVisible(name in shown)
        self.setVisible(bool(shown))
        show_text(self._error, error)
        self._wrap()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._wrap()

    def _wrap(self) -> None:
        fits = sum(part.width() + GAP for part in self._parts.values() if not part.isHidden()) <= self.width() + GAP
        self._strip.setDirection(QBoxLayout.Direction.LeftToRight if fits else QBoxLayout.Direction.TopToBottom)

    def follow(self, survey: Survey) -> None:
        """Take up new choices, before the data has been read with them."""
        self._survey = survey
        for name, field in self._fields.items():
            field.display(getattr(survey.data, name))

    def _pick(self, name: str) -> Pick:
        return Pick(CONTROLS[name].setting.label, CONTROLS[name].setting.help, partial(self._set, name))

    def _aim_at(self, name: str) -> None:
        if (survey := self._survey) and survey.preview and name != survey.preview.target.name:
            self._edit(survey.data.with_role(name, "target"))

    def _set(self, name: str, value: Any) -> None:
        assert self._survey
        try:
            self._change(**{name: value})
        except InputError as error:
            self.display(self._survey, str(error).replace(name, CONTROLS[name].setting.label, 1))

    def _change(self, **changes: Any) -> None:
        assert self._survey
        data, table = self._survey.data, self._survey.preview and self._survey.preview.table
        as_read = ({"sheet": table.sheet}, {"header": table.has_header}) if table else ()
        if changes not in as_read:
            self._edit(data.reread(**changes) if changes.keys() & {"sheet", "header"} else data.replace(**changes))


def _settings(survey: Survey) -> set[str]:
    data, preview, built_in = survey.data, survey.preview, BUILT_IN.get(survey.data.source)
    if preview is None:
        if built_in or has_moved(data):
            return set()
        return {"image_size", "image_mode"} if is_album(path_of(data)) else {"header", "decimal"}
    if preview.parts is not None:  # a generated set
        return {"scale", *SPLIT}
    shown = set(preview.settings)
    if table := preview.table:
        shown |= {"target", *["scale"] * (not preview.album), *["sheet"] * (len(table.sheets) > 1)}
    return shown if built_in and (built_in.teaching or preview.album) else shown | set(SPLIT)
