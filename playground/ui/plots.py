"""What every plot shares: its look, its legend, and values on hover."""

from collections.abc import Callable, Sequence
from html import escape
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFontMetrics,
    QGuiApplication,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QTransform,
)
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from playground.analysis.inside.names import class_name
from playground.data import Encoding
from playground.ui import saving, theme
from playground.ui.card import Card
from playground.ui.plot_numbers import Key as Key
from playground.ui.plot_numbers import points_of
from playground.ui.widgets import label, set_kind

NAME_ROOM = 23  # pixels beside the numbers of an upright axis


def pen(colour: str, width: float) -> QPen:
    """pyqtgraph measures pens in the screen's own pixels, which would thin them at 200%."""
    result: QPen = pg.mkPen(colour, width=width * QGuiApplication.primaryScreen().devicePixelRatio())
    return result


def number(value: float) -> str:
    """Four figures, with no exponent for everyday sizes."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:#.4g}"


def percent(share: float) -> str:
    return f"{share:.2%}"


def class_names(encoding: Encoding) -> list[str]:
    return [class_name(encoding, index) for index in range(len(encoding.classes))]


def class_keys(encoding: Encoding) -> list[Key]:
    names = enumerate(class_names(encoding))
    return [(name, theme.class_colour(index), theme.class_marker(index)) for index, name in names]


class Ruler(pg.AxisItem):  # type: ignore[misc]
    """An axis with a few round numbers, which can show logarithms as the numbers that they stand for."""

    def __init__(self, side: str) -> None:
        super().__init__(side, maxTickLength=0)
        self.logarithmic = False
        self.counting = False  # whole numbers, which grow both ways from zero
        self.suffix = ""
        self.in_corner = False  # its name is to the left of its numbers, which saves a line
        self.enableAutoSIPrefix(False)
        self.setStyle(tickFont=theme.font(11), tickTextOffset=6, tickAlpha=255)
        self.label.setFont(theme.font(12))

    def boundingRect(self) -> QRectF:
        """With room for the first and last numbers, which are left out if they overhang it."""
        area: QRectF = super().boundingRect()
        return area.adjusted(-30, 0, 30, 0) if self.orientation == "bottom" else area.adjusted(0, -8, 0, 8)

    def setWidth(self, width: int) -> None:
        self._least_width = width
        super().setWidth(width)

    def make_room(self, low: float, high: float, afresh: bool = False) -> None:
        """Widen until the numbers clear the name. It narrows only when asked to, so a live plot keeps still."""
        ticks = [tick for _, ticks in self.tickValues(low, high, self.height()) for tick in ticks]
        numbers = map(QFontMetrics(theme.font(11)).horizontalAdvance, self.tickStrings(ticks, 1, 1))
        width = max(max(numbers, default=0) + NAME_ROOM, self._least_width if afresh else self.fixedWidth)
        if width != self.fixedWidth:
            super().setWidth(width)

    def name(self, text: str) -> None:
        self.setLabel(escape(text[:60]))
        self.resizeEvent()  # centres it

    def resizeEvent(self, event: Any = None) -> None:
        super().resizeEvent(event)
        if getattr(self, "in_corner", False):  # pyqtgraph calls this while it is being built
            self.label.setPos(-self.label.boundingRect().width() - 8, self.style["tickTextOffset"][1] - 5)

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        low, high = sorted((low, high))
        if not high > low:
            return []
        most = max(2, size / 64 if self.orientation == "bottom" else min(size / 24, 10))
        if self.in_corner:  # coarsely, so that two plots of nearly one width have the same numbers
            most = 3.2 * max(1, size // 200)
        if self.counting:
            return [(1, _round_numbers(low, high, min(most, high - low)).tolist())]
        if self.logarithmic and high - low < 1:
            return [(1, np.log10(_round_numbers(10**low, 10**high, most)).tolist())]
        if self.logarithmic and (high - low) * 2 <= most:
            ticks = (np.arange(np.floor(low), high)[:, None] + np.log10([1, 3])).ravel()
            return [(1, ticks[(ticks >= low) & (ticks <= high)].tolist())]
        return [(1, _round_numbers(low, high, min(most, high - low) if self.logarithmic else most).tolist())]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        values = [abs(value) for value in values] if self.counting else values
        numbers = [10**value if self.logarithmic else value + 0 for value in values]
        roomy = self.orientation == "bottom"
        return [f"{n:{',.7g' if roomy or abs(n) < 1e5 else '.3g'}}{self.suffix}".replace("e+0", "e") for n in numbers]


def _round_numbers(low: float, high: float, most: float) -> NDArray[np.float64]:
    least = (high - low) / most
    step = next(step for step in 10 ** np.floor(np.log10(least)) * np.array([1, 2, 5, 10]) if step >= least * 0.999)
    numbers: NDArray[np.float64] = np.arange(np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9) + 1) * step
    return numbers


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """Its range is set by its owner. `explain(x, y)` gives the text to show beside the pointer."""

    def __init__(self, name: str, explain: Callable[[float, float], str] | None = None, grid: bool = True) -> None:
        across, up = Ruler("bottom"), Ruler("left")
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
        for ruler in (self.across, self.up):
            ruler.setPen(None)
            ruler.setTickPen(pen(colours.line, 1))
            ruler.setTextPen(colours.muted)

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


class Dots(pg.ScatterPlotItem):  # type: ignore[misc]
    """Rows as markers: filled for training rows, hollow for validation rows."""

    size = 0

    def display(
        self,
        x: NDArray[Any],
        y: NDArray[Any],
        held_back: NDArray[Any],
        classes: NDArray[Any] | None,
        within: tuple[float, float] | None = None,
        size: int = 0,
    ) -> None:
        """A dot above or below `within` is drawn at its edge."""
        self.heights = y  # as they are, for saving
        y = np.nan_to_num(y).clip(*within) if within else y
        colours = theme.colours()
        size = self.size = size or (18 if len(x) <= 20 else 11 if len(x) <= 200 else 9 if len(x) <= 500 else 7)
        kinds, places = np.unique(held_back + (0 if classes is None else 2 * classes.astype(int)), return_inverse=True)
        looks = np.empty((len(kinds), 3), object)
        for look, (index, hollow) in zip(looks, (divmod(kind, 2) for kind in kinds), strict=True):
            shade = (colours.ink if hollow else colours.accent) if classes is None else theme.class_colour(index)
            fill, edge = (colours.card, shade) if hollow else (shade, colours.card)
            look[:] = theme.class_marker(index), pg.mkBrush(fill), pen(edge, size / (6 if hollow else 12))
        symbol, brush, edges = looks[places].T
        self.setData(x=x, y=y, size=size, symbol=symbol, brush=brush, pen=edges, antialias=True)


class Legend(QWidget):
    """One line of keys, which ends in a count of those that do not fit."""

    def __init__(self) -> None:
        super().__init__()
        self.keys: Sequence[Key] = ()
        self.setFixedHeight(20)
        self.setFont(theme.steady_font(12))

    def display(self, keys: Sequence[Key]) -> None:
        if keys != self.keys:
            self.keys = keys
            self.setAccessibleName(", ".join(text for text, _, _ in keys))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics, left, middle = self.fontMetrics(), 0, self.height() / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, (text, colour, marker) in enumerate(self.keys):
                text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, 180)
                width, remaining = metrics.horizontalAdvance(text), len(self.keys) - index
                fits = left + 17 + width + (56 if remaining > 1 else 0) <= self.width()
                if fits:
                    paint_marker(painter, QPointF(left + 6, middle), colour, marker)
                painter.setPen(QColor(theme.colours().ink))
                area = QRectF(left + 17 * fits, 0, self.width(), self.height())
                painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, text if fits else f"+{remaining} more")
                if not fits:
                    break
                left += width + 32


class PairLegend(Legend):
    """Two keys, one over the other where they do not fit side by side."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(26)

    def paintEvent(self, event: QPaintEvent) -> None:
        if sum(self.fontMetrics().horizontalAdvance(text) + 32 for text, _, _ in self.keys) + 24 <= self.width():
            super().paintEvent(event)
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.steady_font(11))
            height = self.height() / max(1, len(self.keys))
            full = [text for text, _, _ in self.keys]
            short = [f"{text[:5]}. {text.split()[-1]}" for text in full]
            fitting = (
                each
                for each in (full, short)
                if max(map(painter.fontMetrics().horizontalAdvance, each)) + 15 <= self.width()
            )
            texts = next(fitting, [text.split()[-1] for text in full]) if full else []
            for line, (text, (_, colour, marker)) in enumerate(zip(texts, self.keys, strict=True)):
                paint_marker(painter, QPointF(6, (line + 0.5) * height), colour, marker)
                painter.setPen(QColor(theme.colours().ink))
                area = QRectF(15, line * height, self.width(), height)
                painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, text)


def paint_marker(painter: QPainter, centre: QPointF, colour: str, marker: str, size: float = 10) -> None:
    painter.setPen(QPen(QColor(colour), 1.6) if marker == "hollow" else Qt.PenStyle.NoPen)
    painter.setBrush(Qt.BrushStyle.NoBrush if marker == "hollow" else QColor(colour))
    if marker == "line":
        painter.drawRoundedRect(QRectF(centre.x() - 6, centre.y() - 1.5, 12, 3), 1.5, 1.5)
    elif marker == "hollow":
        painter.drawEllipse(centre, 4, 4)
    else:
        painter.drawPath(QTransform(size, 0, 0, size, centre.x(), centre.y()).map(Symbols[marker]))
