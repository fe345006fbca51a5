"""One step's arithmetic: its terms on the left, and what follows from them on the right."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QMouseEvent, QPainter

from playground.analysis.inside.working import Grid, Line, Table, Working, figure
from playground.ui import theme
from playground.ui.controls.widgets import Item, column, label, row, show_text
from playground.ui.files.view_saving import Sheet
from playground.ui.painting.paint import CENTRE, LEFT, RIGHT, colour, fill, outline, signed, strength, write
from playground.ui.painting.painted_area import PaintedArea
from playground.ui.views.card import Card

ROW, ROOMY, SIGN = 22, 32, 20
NAMES, ROOMY_NAMES = 96, 130  # the least width for the names of the rows, beside many columns and beside few
LONG_NAME = 20  # characters
CELL = 50  # the least width that a number in a grid needs


class Terms(PaintedArea):
    chose = Signal(int)  # a row of the table

    def __init__(self) -> None:
        super().__init__("Terms", "The numbers that this step works with.")
        self.table: Table | None = None
        self.grids: Sequence[Grid] = ()
        self._rows = np.empty(0, np.intp)
        self._marked: int | None = None

    def display(self, table: Table, grids: Sequence[Grid]) -> None:
        self.table, self.grids, self._rows = table, grids, table.rows
        self.redraw()
        if table.marked != self._marked:
            self._marked = table.marked
            top = ROW * int(np.searchsorted(self._rows, table.marked or 0))
            if not 0 <= top - self.scrolled <= self.height() - 3 * ROW:
                self.verticalScrollBar().setValue(top - 2 * ROW)

    @property
    def pitch(self) -> int:
        """A short table is set large."""
        return int(np.clip((self.height() - 6) / (len(self._rows) + 2), ROW, ROOMY))

    def _row_at(self, point: QPointF) -> int | None:
        place = int(point.y() + self.scrolled) // self.pitch - 1
        return int(self._rows[place]) if not self.grids and 0 <= place < len(self._rows) else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.table and self.table.marked is not None and (row := self._row_at(event.position())) is not None:
            self.chose.emit(row)

    def explain(self, point: QPointF) -> str:
        """A long name in full."""
        row = self._row_at(point)
        name = self.table.name(row) if self.table and row is not None else ""
        return name * (len(name) > LONG_NAME)

    def extent(self) -> float:
        return 0 if self.grids else (len(self._rows) + 2) * ROW + 6

    def draw(self, painter: QPainter) -> None:
        if self.table and self.grids:
            self._draw_grids(painter, self.table)
        elif self.table:
            self._draw_table(painter, self.table)

    def _draw_table(self, painter: QPainter, table: Table) -> None:
        whole = self.area.width() - 8
        pitch = self.pitch
        pixels = 12 if len(table.columns) > 3 else 13 if pitch < ROOMY else 15
        signs = [SIGN * bool(column.sign) for column in table.columns]
        width = min(110, (whole - (NAMES if len(signs) > 3 else ROOMY_NAMES) - sum(signs)) / len(signs))
        widths = [
            max(width, 6.5 * len(each.heading) + 4) + sign for each, sign in zip(table.columns, signs, strict=True)
        ]
        lefts = whole - np.cumsum(widths[::-1])[::-1]
        body = min(len(self._rows) * pitch, self.area.height() - 2 * pitch - 6)

        def draw_row(y: float, name: str, cells: list[str], shade: str, weight: int, figures: bool) -> None:
            size = pixels if figures else 12
            write(painter, QRectF(8, y, lefts[0] - 4, pitch), name, LEFT, "muted", max(12, size - 1), weight)
            for cell, left, room, each in zip(cells, lefts, widths, table.columns, strict=True):
                indent = 4 + SIGN * bool(each.sign)
                write(painter, QRectF(left + 5, y, SIGN, pitch), each.sign * figures, CENTRE, "muted", size)
                box = QRectF(left + indent, y, room - indent, pitch)
                write(painter, box, cell, RIGHT, shade, size, weight, shrink=True)

        draw_row(0, table.heading, [each.heading for each in table.columns], "muted", theme.BOLD, False)
        painter.setClipRect(QRectF(0, pitch, self.area.width(), body))
        for place in range(self.scrolled // pitch, min(len(self._rows), int(self.scrolled + body) // pitch + 1)):
            at, y = int(self._rows[place]), pitch + place * pitch - self.scrolled
            if at == table.marked or place % 2 == 0:
                shade = colour("wash") if at == table.marked else colour("field", 0.6)
                fill(painter, QRectF(0, y, self.area.width() - 2, pitch), shade, 5)
            cells = [figure(each.values[at], each.figures) for each in table.columns]
            draw_row(y, table.name(at), cells, "ink", theme.REGULAR, True)
        painter.setClipping(False)
        foot = QRectF(8, pitch + body + 5, whole - 8, pitch)
        if self.extent() > self.height() or len(self._rows) < len(table.columns[0].values):
            write(painter, foot, table.footnote, LEFT, "muted", 11)
        self._draw_total(painter, table, foot, pixels)

    def _draw_total(self, painter: QPainter, table: Table, foot: QRectF, pixels: int = 13) -> None:
        if table.summed:
            write(painter, foot, f"Added up, Σ = {figure(table.total)}", RIGHT, "ink", pixels, theme.BOLD)

    def _draw_grids(self, painter: QPainter, table: Table) -> None:
        size, room = len(self.grids[0].values), self.area
        grids = self.grids if len(self.grids) * (size * CELL + SIGN) <= room.width() + SIGN else self.grids[:2]
        across = min(72, ((room.width() + SIGN - 2) / len(grids) - SIGN) / size)
        down, left = min(across, (room.height() - 2 * ROW - 6) / size), 1.0
        for grid in grids:
            write(painter, QRectF(left - SIGN, ROW, SIGN, down * size), grid.sign, CENTRE, "muted", 16)
            write(painter, QRectF(left, 0, across * size, ROW), grid.heading, CENTRE, "muted", 12, theme.BOLD)
            largest = np.abs(grid.values).max()
            for place, value in np.ndenumerate(grid.values):
                box = QRectF(left + place[1] * across, ROW + place[0] * down, across, down).adjusted(1, 1, -1, -1)
                fill(painter, box, colour("field"), 4)
                fill(painter, box, signed(value, 0.4 * strength(value, largest)), 4)
                if place == grid.marked:
                    outline(painter, box, "accent", 2, 4)
                shade = "ink" if value else "muted"
                write(painter, box.adjusted(1, 0, -1, 0), figure(value, 4), CENTRE, shade, shrink=True)
            left += across * size + SIGN
        self._draw_total(painter, table, QRectF(0, ROW + down * size + 5, max(left - SIGN, 180), ROW))


class Lines(PaintedArea):
    def __init__(self) -> None:
        super().__init__("Results", "")
        self.lines: Sequence[Line] = ()

    def display(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        self.setAccessibleDescription(". ".join(f"{each.caption}: {figure(each.value)}" for each in lines))
        self.redraw()

    def extent(self) -> float:
        return 46 * len(self.lines)

    def draw(self, painter: QPainter) -> None:
        pitch = min(70, max(self.extent(), self.area.height() + 4) / max(len(self.lines), 1))
        for place, each in enumerate(self.lines):
            box = QRectF(0, place * pitch - self.scrolled, self.area.width(), pitch - 5)
            fill(painter, box, colour("wash" if place == len(self.lines) - 1 else "field", 0.7), 8)
            top = QRectF(12, box.center().y() - 19 - (pitch - 46) / 8, box.width() - 24, 18)
            formula = write(painter, top, f"{each.symbol} = {each.formula}", RIGHT, "muted", shrink=True)
            write(painter, top.adjusted(0, 0, -formula - 10, 0), each.caption, LEFT, "ink", 12, theme.BOLD)
            below, value = top.translated(0, 20 + (pitch - 46) / 4), figure(each.value, each.figures)
            answer = write(painter, below, value, RIGHT, "accent", 16, theme.BOLD)
            if " " in each.numbers or "(" in each.numbers:  # a lone number needs no working
                write(painter, below.adjusted(0, 0, -answer - 5, 0), f"{each.numbers} =", RIGHT, pixels=14, shrink=True)


class Worksheet(Card):
    heading = "Working"

    def __init__(self, *tools: Item) -> None:
        super().__init__()
        self.working: Working | None = None
        self.terms, self.lines = Terms(), Lines()
        self.explanation, self.remark = label(wrap=True), label(kind="caption", wrap=True)
        self.explanation.setFixedHeight(36)
        self.explanation.setAlignment(LEFT)
        results = column((self.lines, 1), self.remark, gap=2)
        self._halves = row(self.terms, (results, 5), gap=16)
        self.lay_out(column(self.explanation, (self._halves, 1), gap=4), *tools)

    def display(self, title: str, note: str, working: Working) -> None:
        self.working = working
        self.title.setText(f"{title}: {working.title}")
        self.note.setText(note)
        self.explanation.setText(working.explanation)
        show_text(self.remark, working.remark)
        self.terms.setVisible(working.table is not None)
        wide = working.table is not None and len(working.table.columns) > 3
        self._halves.setStretch(0, 10 if working.grids[1:] else 6 + wide)
        if working.table:
            self.terms.display(working.table, working.grids)
        self.lines.display(working.lines)

    def numbers(self) -> Sheet:
        return self.working.sheet() if self.working else []
