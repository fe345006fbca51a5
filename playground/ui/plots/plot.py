"""A plot in the window's look, which gives the values under the mouse or under a keyboard cursor."""

from collections.abc import Callable
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFocusEvent,
    QHideEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from playground.ui import theme
from playground.ui.files import view_saving
from playground.ui.keyboard import ARROWS
from playground.ui.painting.readout import Readout
from playground.ui.plots.axis import PlotAxis
from playground.ui.plots.legend import Legend
from playground.ui.plots.markers import pen
from playground.ui.plots.points import points_of
from playground.ui.views.card import Card

KEY_STEP = 8  # pixels that an arrow key moves the cursor


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """Its range is set by its owner. `explain(x, y)` gives the text to show beside the pointer."""

    pointer_left = Signal()

    def __init__(self, name: str, explain: Callable[[float, float], str] | None = None, grid: bool = True) -> None:
        across, up = PlotAxis("bottom"), PlotAxis("left")
        super().__init__(axisItems={"bottom": across, "left": up}, enableMenu=False)
        self.across, self.up = across, up
        self.setAccessibleName(name)
        self.setAccessibleDescription("The arrow keys move a cursor, which reads the values." if explain else "")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus if explain else Qt.FocusPolicy.NoFocus)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.disableAutoRange()
        self.plotItem.layout.setContentsMargins(0, 6, 24, 2)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumHeight(110)
        self.up.setWidth(58)
        self.across.setHeight(36)
        if grid:
            self.up.setGrid(255)
            self.up.setZValue(-1000)  # under the curves
        self._names = ("", "")
        self._limits: tuple[float, ...] = ()
        self._explain = explain
        self.pointer: QPointF | None = None  # in pixels: the mouse, or the keyboard's cursor
        self.readout = Readout(self)
        self._repainted = QTimer(self, singleShot=True)
        self._repainted.timeout.connect(self._update_readout)
        self.plotItem.vb.sigResized.connect(self._reset_pointer)

    def restyle(self) -> None:
        colours = theme.colours()
        self.setBackground(colours.card)
        for axis in (self.across, self.up):
            axis.setPen(None)
            axis.setTickPen(pen(colours.line, 1))
            axis.setTextPen(colours.muted)

    def tighten(self) -> None:
        """Take less room round the edges, for a plot that is small."""
        self.plotItem.layout.setContentsMargins(0, 6, 20, 2)
        self.setMinimumHeight(70)
        self.up.setWidth(44)
        self.across.setHeight(34)

    def name_axes(self, across: str, up: str) -> None:
        if (across, up) != self._names:
            self._names = (across, up)
            self.across.name(across)
            self.up.name(up)
            low, high = self.viewRange()[1]
            self.up.make_room(low, high, afresh=True)

    def set_limits(self, across: tuple[float, float], up: tuple[float, float]) -> None:
        if (*across, *up) != self._limits:
            self._limits = (*across, *up)
            self.setRange(xRange=across, yRange=up, padding=0)
            self.up.make_room(*up)

    def add(self, item: Any) -> Any:
        self.addItem(item, ignoreBounds=True)
        return item

    def add_line(self) -> Any:
        line = self.add(pg.PlotCurveItem(antialias=True))
        line.setSegmentedLineMode("on")  # several times quicker than stroking one thick path
        return line

    def numbers(self) -> view_saving.Sheet:
        """What is drawn, in the units of the axes."""
        keys = [key for legend in self._card().findChildren(Legend) for key in legend.keys]
        points = list(points_of(self.plotItem.items, keys))
        names = ["Series", self._names[0] or "x", self._names[1] or "y", "Shade"][: max(map(len, points), default=3)]
        lines: view_saving.Sheet = [
            [name, 10**x if self.across.logarithmic else x, 10**y if self.up.logarithmic else y, *shade]
            for name, x, y, *shade in points
        ]
        return [names, *lines]

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.aboutToHide.connect(menu.deleteLater)
        view_saving.fill_menu(menu, self._card())
        menu.popup(event.globalPos())

    def _card(self) -> QWidget:
        """The one that it is in, with its title and legend; or else itself."""
        holder = self.parentWidget()
        while holder and not isinstance(holder, Card):
            holder = holder.parentWidget()
        return holder or self

    def point_at(self, pointer: QPointF | None) -> None:
        self.pointer = pointer
        if pointer is None:
            self.pointer_left.emit()
        self._update_readout()
        if self.hasFocus():
            self.viewport().update()

    def _update_readout(self) -> None:
        box, text = self.plotItem.vb, ""
        if self._explain and self.pointer and box.sceneBoundingRect().contains(self.pointer):
            text = self._explain(*box.mapSceneToView(self.pointer).toTuple())
        self.readout.display(text, self.pointer)

    def _reset_pointer(self) -> None:
        self.point_at(self.plotItem.vb.sceneBoundingRect().center() if self.hasFocus() else None)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.pointer:  # what is under it may have changed
            self._repainted.start()

    def drawForeground(self, painter: QPainter, area: QRectF) -> None:
        if self.hasFocus() and self.pointer:
            box, (x, y) = self.plotItem.vb.sceneBoundingRect(), self.pointer.toTuple()
            painter.setClipRect(box)
            painter.setPen(QPen(QColor(theme.colours().ink), 1, Qt.PenStyle.DotLine))
            painter.drawLine(QPointF(x, box.top()), QPointF(x, box.bottom()))
            painter.drawLine(QPointF(box.left(), y), QPointF(box.right(), y))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.point_at(event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not (move := ARROWS.get(Qt.Key(event.key()))):
            event.ignore()
            return
        box = self.plotItem.vb.sceneBoundingRect().adjusted(1, 1, -1, -1)
        to = (self.pointer or box.center()) + QPointF(*move) * KEY_STEP
        self.point_at(QPointF(min(max(to.x(), box.left()), box.right()), min(max(to.y(), box.top()), box.bottom())))

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._reset_pointer()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.point_at(None)
        self.viewport().update()

    def leaveEvent(self, event: QEvent) -> None:
        self._reset_pointer()

    def hideEvent(self, event: QHideEvent) -> None:
        self.point_at(None)
