"""The confusion matrix."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QHideEvent, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from playground.analysis.evaluation import Classified
from playground.analysis.listing import shortened
from playground.analysis.metrics import Confusion, ratio
from playground.analysis.report import Cell, Report
from playground.data.notes import counted
from playground.ui import theme
from playground.ui.controls.widgets import toggle
from playground.ui.files.view_saving import Sheet
from playground.ui.keyboard import ARROWS
from playground.ui.painting.readout import Readout
from playground.ui.panels.evaluate.cards import ReportCard, coverage

LEGIBLE = 12  # classes whose counts fit in the cells, in the smallest window
TITLE, LINE = 22, 20  # pixels for an axis's title, and for a line of names
WRONG = theme.LIGHT.danger  # as a fill it suits both themes
REACH = 6  # pixels within which the pointer finds a cell too small to aim at
CENTRE, RIGHT = Qt.AlignmentFlag.AlignCenter, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Matrix(QWidget):
    """Places count along the classes that are shown, and cells along all of them."""

    opened = Signal(int, int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Confusion matrix cells")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setMinimumHeight(110)
        self.confusion = Confusion(np.zeros((1, 1), np.intp))
        self._names: Sequence[str] = ("",)
        self._target = ""
        self._shown = [0]
        self._chosen: Cell | None = None
        self._pointed: Cell | None = None  # a place
        self._grid = QRectF()
        self.readout = Readout(self)

    def display(self, evaluation: Classified, shown: list[int], chosen: Cell | None) -> None:
        encoding = evaluation.dataset.encoding
        pointed = self._pointed if len(shown) == len(self._shown) else None
        self.confusion, self._names, self._target = evaluation.confusion, encoding.classes, encoding.target_name
        self._shown, self._chosen = shown, chosen
        self._point(pointed)

    def numbers(self) -> Sheet:
        lines = zip(self._names, self.confusion.counts.tolist(), strict=True)
        return [["Expected \\ Predicted", *self._names], *([name, *counts] for name, counts in lines)]

    def box(self, down: int, across: int) -> QRectF:
        size = self._grid.size() / len(self._shown)
        return QRectF(self._grid.topLeft() + QPointF(across * size.width(), down * size.height()), size)

    def explain(self, place: Cell) -> str:
        expected, predicted = (self._shown[each] for each in place)
        count, total = self.confusion.counts[expected, predicted], self.confusion.support[expected]
        truth, guess = (shortened(self._names[each], 60) for each in (expected, predicted))
        return f"Expected: {truth}\nPredicted: {guess}\n{count:,} of {counted(total, 'row')}"

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (place := self._place_at(event.position())) != self._pointed:
            self._point(place)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._open(self._place_at(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self._point(None)

    def hideEvent(self, event: QHideEvent) -> None:
        self._point(None)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._point((0, 0))

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._point(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := ARROWS.get(Qt.Key(event.key())):
            down, across = np.add(self._pointed or (0, 0), step[::-1]).clip(0, len(self._shown) - 1).tolist()
            self._point((down, across))
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open(self._pointed or (0, 0))
        else:
            super().keyPressEvent(event)

    def _open(self, place: Cell | None) -> None:
        if place:
            self.opened.emit(*(self._shown[each] for each in place))

    def _point(self, place: Cell | None) -> None:
        self._pointed, text = place, self.explain(place) if place else ""
        self.setAccessibleDescription(text)
        self.readout.display(text, self.box(*place).center() if place else None)
        self.update()

    def _place_at(self, point: QPointF) -> Cell | None:
        first = self.box(0, 0)
        if not self._grid.adjusted(0, 0, -0.5, -0.5).contains(point):
            return None
        sides, offset = np.array([first.height(), first.width()]), point - first.topLeft()
        at = np.array([offset.y(), offset.x()]) / sides
        if sides.min() < REACH and len(filled := np.argwhere(self._counts())):
            distances = np.hypot(*((filled + 0.5 - at) * sides).T)
            at = filled[distances.argmin()] if distances.min() < REACH else at
        return int(at[0]), int(at[1])

    def _counts(self) -> NDArray[np.intp]:
        counts = self.confusion.counts
        return counts if len(counts) == len(self._shown) else counts[np.ix_(self._shown, self._shown)]

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, counts = theme.colours(), self._counts()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_axes(painter)
            if self.box(0, 0).height() >= 12:
                self._paint_cells(painter, counts)
            else:
                self._paint_map(painter, counts)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            pointed = self._pointed or ((0, 0) if self.hasFocus() else None)
            shown = self._chosen and set(self._chosen) <= set(self._shown)
            chosen = tuple(map(self._shown.index, self._chosen)) if self._chosen and shown else None
            for place, shade in [(pointed, colours.muted), (chosen, colours.ink)]:
                if place:
                    box = self.box(*place)
                    grow, radius = 2 if box.height() < 12 else -1, min(box.height() / 6, 8)
                    painter.setPen(QPen(QColor(shade), 2))
                    painter.drawRoundedRect(box.adjusted(-grow, -grow, grow, grow), radius, radius)

    def _paint_axes(self, painter: QPainter) -> None:
        """Also settles where the cells go, in the room that the names leave."""
        painter.setFont(theme.font(12))
        metrics, size, elide = painter.fontMetrics(), len(self._shown), Qt.TextElideMode.ElideMiddle
        every = max(1, -(-size * 15 // max(self.height() - 110, 1)))  # as many names as there is room for
        names = {place: shortened(self._names[self._shown[place]], 40) for place in range(0, size, every)}
        longest = min(max(map(metrics.horizontalAdvance, names.values())) + 1, self.width() // 5)
        left = TITLE + longest + 8
        upright = longest + 4 > (self.width() - left) / size * every
        top = TITLE + (longest + 8 if upright else LINE)
        width, height = self.width() - left - 2, self.height() - top - 2
        width, height = min(width, 2 * height), min(height, width)
        spare = QPointF(self.width() - left - width, self.height() - top - height) / 2
        self._grid = grid = QRectF(left + spare.x() - 1, top + spare.y() - 1, width, height)

        def write(text: str, area: QRectF, align: Qt.AlignmentFlag, turned: bool = False) -> None:
            painter.save()
            if turned:
                painter.translate(area.bottomLeft())
                painter.rotate(-90)
                area = QRectF(0, 0, area.height(), area.width())
            painter.drawText(area, align, metrics.elidedText(text, elide, int(area.width())))
            painter.restore()

        painter.setPen(QColor(theme.colours().muted))
        write(f"Predicted {self._target}", QRectF(grid.left(), grid.top() - top, width, LINE), CENTRE)
        write(f"Expected {self._target}", QRectF(grid.left() - left, grid.top(), LINE - 4, height), CENTRE, True)
        painter.setPen(QColor(theme.colours().ink))
        for place, name in names.items():
            middle, room = self.box(place, place).center(), width / size * every
            write(name, QRectF(grid.left() - longest - 8, middle.y() - 10, longest, 20), RIGHT)
            if upright:
                area = QRectF(middle.x() - 10, grid.top() - longest - 6, 20, longest)
                write(name, area, Qt.AlignmentFlag.AlignVCenter, True)
            else:
                write(name, QRectF(middle.x() - room / 2, grid.top() - LINE - 1, room, LINE), CENTRE)

    def _shades(self, counts: NDArray[np.intp]) -> NDArray[np.uint8]:
        """By each cell's share of its class. Even one mistake shows."""
        colours, right = theme.colours(), np.eye(len(counts), dtype=bool)
        tiny = len(counts) > 2 * LEGIBLE  # cells with no number on them, which need all the contrast there is
        fills = (colours.accent, colours.danger) if tiny else (colours.button, WRONG)
        empty, good, bad = (np.array(QColor(shade).toTuple(), np.float32) for shade in (colours.field, *fills))
        shades = np.empty((*counts.shape, 4), np.uint8)
        shades[:] = empty
        filled = np.nonzero(counts)
        shares = ratio(counts[filled], self.confusion.support[self._shown][filled[0]])
        least = 0.5 if tiny else 0.07
        strength = least + (1 - least) * np.where(right[filled], shares, np.sqrt(shares))
        shades[filled] = empty + strength[:, None] * (np.where(right[filled][:, None], good, bad) - empty)
        return shades

    def _paint_map(self, painter: QPainter, counts: NDArray[np.intp]) -> None:
        size = len(counts)
        pixels = self._shades(counts).tobytes()
        image = QImage(pixels, size, size, QImage.Format.Format_RGBA8888)
        if size > self._grid.height():  # averaged, so that no cell is skipped
            image = image.scaled(self._grid.size().toSize(), mode=Qt.TransformationMode.SmoothTransformation)
        painter.drawImage(self._grid, image)

    def _paint_cells(self, painter: QPainter, counts: NDArray[np.intp]) -> None:
        first, shades = self.box(0, 0), self._shades(counts).tolist()
        width, height = first.width(), first.height()
        gap, radius = min(height / 24, 2), min(height / 6, 8)
        sizes = [int(min(height * 0.42, (width - 7) / (0.62 * digits), 26)) for digits in range(1, 10)]
        fonts = {size: theme.steady_font(size, theme.MEDIUM) for size in set(sizes) if size >= 7}
        cell, few = first.adjusted(gap, gap, -gap, -gap), len(counts) <= 4
        for (down, across), count in np.ndenumerate(counts):
            box, (red, green, blue, _) = cell.translated(across * width, down * height), shades[down][across]
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(red, green, blue))
            painter.drawRoundedRect(box, radius, radius)
            if (count or few) and (font := fonts.get(sizes[len(str(count)) - 1])) is not None:
                on_dark = 0.3 * red + 0.59 * green + 0.11 * blue < 143
                painter.setFont(font)
                painter.setPen(QColor(theme.colours().faint if not count else "white" if on_dark else theme.LIGHT.ink))
                painter.drawText(box, CENTRE, f"{count:,}" if few else str(count))


class MatrixCard(ReportCard):
    heading = "Confusion matrix"

    def __init__(self) -> None:
        super().__init__()
        self.matrix = Matrix()
        self.matrix.opened.connect(lambda *cell: self.choose(page="Mistakes", cell=cell, order=None))
        help = f"Show only the {LEGIBLE} classes that are most often taken for each other."
        self._worst = toggle("Most confused", help, self.choose)
        self.lay_out(self.matrix, self._worst)

    def display(self, report: Report) -> None:
        evaluation = report.evaluation
        assert isinstance(evaluation, Classified)
        classes, few = len(evaluation.curves), self._worst.isChecked()
        self._worst.setVisible(classes > LEGIBLE)
        shown = evaluation.confusion.most_confused(LEGIBLE) if few and classes > LEGIBLE else list(range(classes))
        self.matrix.display(evaluation, shown, report.choices.cell)
        self.note.setText(coverage(evaluation) or ("" if classes > LEGIBLE else "Click a cell to open it"))
