"""A plot in the window's look, with values on hover."""

from collections.abc import Callable
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QMouseEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from playground.ui import saving, theme
from playground.ui.card import Card
from playground.ui.plots.axis import PlotAxis
from playground.ui.plots.legend import Legend
from playground.ui.plots.markers import pen
from playground.ui.plots.points import points_of
from playground.ui.widgets import label, set_kind


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """Its range is set by its owner. `explain(x, y)` gives the text to show beside the pointer."""

    def __init__(self, name: str, explain: Callable[[float, float], str] | None = None, grid: bool = True) -> None:
        across, up = PlotAxis("bottom"), PlotAxis("left")
        super().__init__(axisItems={"bottom": across, "left": up}, enableMenu=False)
        self.across, self.up = across, up
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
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
        self._pointer: QPointF | None = None
        self.readout = label()
        self.readout.setParent(self)
        self.readout.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        set_kind(self.readout, "readout")
        self.readout.setProperty(saving.UNSAVED, True)
        self.readout.hide()

    def restyle(self) -> None:
        colours = theme.colours()
        self.setBackground(colours.card)
        for axis in (self.across, self.up):
            axis.setPen(None)
            axis.setTickPen(pen(colours.line, 1))
            axis.setTextPen(colours.muted)

    def tighten(self) -> None:
        """Take less room round the edges, for a plot that is small."""
        self.plotItem.layout.setContentsMargins(0, 6, 12, 2)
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

    def numbers(self) -> saving.Sheet:
        """What is drawn, in the units of the axes."""
        keys = [key for legend in self._card().findChildren(Legend) for key in legend.keys]
        points = list(points_of(self.plotItem.items, keys))
        names = ["Series", self._names[0] or "x", self._names[1] or "y", "Shade"][: max(map(len, points), default=3)]
        lines: saving.Sheet = [
            [name, 10**x if self.across.logarithmic else x, 10**y if self.up.logarithmic else y, *shade]
            for name, x, y, *shade in points
        ]
        return [names, *lines]

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.aboutToHide.connect(menu.deleteLater)
        saving.fill_menu(menu, self._card())
        menu.popup(event.globalPos())

    def _card(self) -> QWidget:
        """The one that it is in, with its title and legend; or else itself."""
        holder = self.parentWidget()
        while holder and not isinstance(holder, Card):
            holder = holder.parentWidget()
        return holder or self

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        self.update_readout()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self.update_readout()

    def update_readout(self) -> None:
        box, text = self.plotItem.vb, ""
        if self._explain and self._pointer and box.sceneBoundingRect().contains(self._pointer):
            place = box.mapSceneToView(self._pointer)
            text = self._explain(place.x(), place.y())
        self.readout.setVisible(bool(text))
        if text and self._pointer:
            self.readout.setText(text)
            self.readout.adjustSize()
            x, y, size = int(self._pointer.x()), int(self._pointer.y()), self.readout.size()
            left = x + 14 if x + 14 + size.width() < self.width() else x - 14 - size.width()
            self.readout.move(max(0, left), max(0, min(y + 10, self.height() - size.height())))
