"""The handle that rewinds a run, and the sign that the views are showing its past."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QFrame, QSlider, QTabWidget

from playground.ui import theme
from playground.ui.controls.widgets import Glyph, button, describe, label, row, set_kind
from playground.ui.painting.number_text import epoch_text
from playground.ui.state.workspace import Workspace

HEIGHT = 16
RADIUS = 6
SIGN_ROOM = 400  # pixels beside the tabs, for the sign with its handle
TICK_ROOM = 12  # pixels for each moment, below which they are not marked


def last_epoch(workspace: Workspace) -> float:
    """Where the axis of epochs ends. A run that diverged gets the whole width, since that often happens at once."""
    if (present := workspace.present.snapshot) is None:
        return max(workspace.experiment.training.epochs, 1)
    return (present.epoch if present.status == "diverged" else max(present.end_epoch, present.epoch)) or 1


class Scrubber(QSlider):
    """It stops at each moment that was kept, and last at the present."""

    def __init__(self, workspace: Workspace, place: Callable[[float], float] | None = None) -> None:
        """`place` gives the x of an epoch, to line up with a plot. Without it, the run so far fills the width."""
        super().__init__(Qt.Orientation.Horizontal)
        self._workspace, self._place = workspace, place or self._spread
        self._epochs = np.zeros(1)  # of the stops
        self._end, self._seen, self._painted = 1.0, -1, (0, 0, 0.0)
        help = "Drag back to see the network as it was. Train from there to branch off. The arrow keys move it too."
        describe(self, "Timeline", help)
        self.setFixedHeight(HEIGHT)
        self.setRange(0, 0)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.valueChanged.connect(self._go_to)
        workspace.ticked.connect(self._sync)

    def _sync(self) -> None:
        workspace, present = self._workspace, self._workspace.present.snapshot
        if self._seen == workspace.revision or not self.isVisible():
            return
        self._seen = workspace.revision
        earlier = [moment.epoch for moment in present.timeline if moment.step < present.step] if present else []
        self._epochs = np.array([*earlier, present.epoch if present else 0])
        self._end = last_epoch(workspace)
        self.blockSignals(True)
        self.setMaximum(len(earlier))
        self.setValue(int(np.abs(self._epochs - workspace.past.epoch).argmin()) if workspace.past else len(earlier))
        self.blockSignals(False)
        if (state := (self.value(), round(self._place(self._epochs[-1])), self._end)) != self._painted:
            self._painted = state
            self.update()

    def _go_to(self, stop: int) -> None:
        present = self._workspace.present.snapshot
        earlier = present and stop < min(self.maximum(), len(present.timeline))
        self._workspace.look_back(present.rewound(stop) if present and earlier else None)

    def _spread(self, epoch: float) -> float:
        return RADIUS + 2 + (self.width() - 2 * RADIUS - 4) * epoch / (float(self._epochs[-1]) or 1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            left = self._place(0)
            epoch = (event.position().x() - left) / (self._place(self._end) - left) * self._end
            self.setValue(int(np.abs(self._epochs - epoch).argmin()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, middle = theme.colours(), HEIGHT / 2
        left, handle = self._place(0), self._place(self._epochs[min(self.value(), len(self._epochs) - 1)])
        present, end = self._place(self._epochs[-1]), min(self._place(self._end), self.width() - RADIUS - 2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for right, colour in ((end, colours.hover), (present, colours.faint), (handle, colours.accent)):
                painter.setBrush(QColor(colour))
                painter.drawRoundedRect(QRectF(left, middle - 2, right - left, 4), 2, 2)
            if len(self._epochs) * TICK_ROOM < present - left:
                painter.setBrush(QColor(colours.card))
                for epoch in self._epochs[1:-1]:
                    painter.drawEllipse(QPointF(self._place(epoch), middle), 1, 1)
            painter.setPen(QPen(QColor(colours.accent if self.maximum() else colours.faint), 2))
            painter.setBrush(QColor(colours.accent if self.hasFocus() else colours.card))
            painter.drawEllipse(QPointF(handle, middle), RADIUS, RADIUS)


class PastSign(QFrame):
    """Beside the tabs. Away from the first, whose plot has the handle, it brings one of its own."""

    def __init__(self, workspace: Workspace, tabs: QTabWidget) -> None:
        super().__init__()
        self._workspace, self._tabs = workspace, tabs
        self._text, self._scrubber = label(), Scrubber(workspace)
        self._text.setFont(theme.steady_font(12, theme.MEDIUM))
        self._text.setMinimumWidth(self._text.fontMetrics().horizontalAdvance("The past: epoch 00.00"))
        self._scrubber.setFixedWidth(120)
        back = button("Back to now", "Show the latest network again.", lambda: workspace.look_back(None), kind="link")
        set_kind(self, "past")
        describe(self, "Looking back", "Every view shows the network as it was. Train to branch off from here.")
        self.setLayout(row(Glyph("history", "caution", 16), self._text, self._scrubber, back, margins=(9, 1, 3, 1)))
        self._shown: object = None
        self.setParent(tabs)
        self.hide()
        workspace.ticked.connect(self._sync)

    def _sync(self) -> None:
        past = self._workspace.past
        state = past, self._scrubber.isSliderDown(), self._tabs.currentIndex(), self._tabs.width()
        if state == self._shown:
            return
        self._shown = state
        if showing := bool(past or self._scrubber.isSliderDown()):
            self._text.setText(f"The past: epoch {epoch_text(past.epoch)}" if past else "The present")
            room = self._tabs.width() - self._tabs.tabBar().sizeHint().width()
            self._scrubber.setVisible(self._tabs.currentIndex() > 0 and room > SIGN_ROOM)
            self.adjustSize()
            self.move(self._tabs.width() - self.width() - theme.GAP, 6)
        if showing != self.isVisible():
            self.setVisible(showing)
            self.raise_()
