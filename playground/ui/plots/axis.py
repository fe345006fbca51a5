"""A plot's axis."""

from html import escape
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetrics

from playground.analysis.inside.working import figure
from playground.analysis.names import column_label
from playground.ui import theme

NAME_ROOM = 23  # pixels beside the numbers of an upright axis
OVERHANG = 14  # pixels by which its name may be longer than it is


class PlotAxis(pg.AxisItem):  # type: ignore[misc]
    """An axis with a few round numbers, which can show logarithms as the numbers that they stand for."""

    _name = ""  # pyqtgraph resizes it while it is being built
    in_corner = False  # its name is to the left of its numbers, which saves a line

    def __init__(self, side: str) -> None:
        super().__init__(side, maxTickLength=0)
        self.logarithmic = False
        self.counting = False  # whole numbers, which grow both ways from zero
        self.suffix = ""
        self.enableAutoSIPrefix(False)
        self.setStyle(tickFont=theme.font(11), tickTextOffset=6, tickAlpha=255)
        self.label.setFont(theme.font(12))

    def boundingRect(self) -> QRectF:
        """With room for the first and last numbers, which are left out if they overhang it."""
        area: QRectF = super().boundingRect()
        if self.orientation != "bottom":
            return area.adjusted(0, -8, 0, 8)
        area = area.adjusted(-30, 0, 30, 0)
        if plot := self.parentItem():  # which would cut a number in two
            area.setRight(min(area.right(), plot.width() - self.x() + 2))
        return area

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
        self._name = column_label(text)
        self.resizeEvent()

    def resizeEvent(self, event: Any = None) -> None:
        room = self.width() if self.orientation == "bottom" else self.height() + OVERHANG
        fitting = QFontMetrics(theme.font(12)).elidedText(self._name, Qt.TextElideMode.ElideMiddle, int(room))
        if escape(fitting) != self.labelText:
            self.setLabel(escape(fitting))
        super().resizeEvent(event)  # centres the name
        if self.in_corner:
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
        return [_tick_text(number) + self.suffix for number in numbers]


def _tick_text(number: float) -> str:
    if not (number == 0 or 1e-6 <= abs(number) * 1.001 < 1e7):
        return figure(number, 3)
    return f"{number:,.9f}".rstrip("0").rstrip(".").replace("-", "−")


def _round_numbers(low: float, high: float, most: float) -> NDArray[np.float64]:
    least = (high - low) / most
    step = next(step for step in 10 ** np.floor(np.log10(least)) * np.array([1, 2, 5, 10]) if step >= least * 0.999)
    numbers: NDArray[np.float64] = np.arange(np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9) + 1) * step
    return numbers
