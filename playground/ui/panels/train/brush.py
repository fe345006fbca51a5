"""Painting and erasing the points of a generated set, on any plot that shows it."""

import time
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QCursor, QKeyEvent, QMouseEvent, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QAbstractButton, QWidget

from playground.data.planes import painting
from playground.data.planes.plane import PLANES
from playground.data.tables.column import Floats
from playground.experiment import Data
from playground.experiment.data import CLASS_NAMES, MAX_PAINTED
from playground.ui import theme
from playground.ui.controls.widgets import STRETCH, label, row, toggle, tool
from playground.ui.files import view_saving
from playground.ui.plots import Plot, marker_icon
from playground.ui.state.workspace import Workspace

SPRAY, ERASER = 9, 16  # radii, in pixels
SPACING = 4  # pixels of a stroke for each point
LEAST_REST = 0.03  # seconds between updates during a stroke
REST = 3  # or this many times as long as the last one took
HEIGHTS = {"Low": -4.0, "High": 4.0}  # of the points painted on the surface
ERASING = "Eraser"
HOW = "Click or drag on the plot, or tab to it and press Enter."
PAINT_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)


class Brush(QWidget):
    """A row of tools. While one is picked, a drag on the plot is a stroke, which is one step to undo."""

    def __init__(self, workspace: Workspace, plot: Plot) -> None:
        super().__init__()
        self._workspace, self._plot = workspace, plot
        self._pointer: Floats | None = None  # in pixels, during a stroke
        self._dabs: list[Floats] = []  # that have yet to be applied
        self._stroke: Data | None = None  # as this stroke last left it
        self._random = np.random.default_rng()
        self._rest = QTimer(self, singleShot=True)
        self._rest.timeout.connect(self._apply)
        self._source = ""
        helps = {name: f"Paint points of class {name}." for name in CLASS_NAMES}
        helps |= {name: f"Paint points with y = {height:g}." for name, height in HEIGHTS.items()}
        helps |= {"Points": "Paint points for the curve to pass through."}
        self._tools: dict[str, QAbstractButton] = {}
        for name, help in helps.items():
            self._tools[name] = toggle(name, f"{help} {HOW}", partial(self.pick, name), "brush")
            self._tools[name].setAccessibleName(f"Paint {name}")
            self._tools[name].setIconSize(QSize(12, 12))
        help = f"Remove points. {HOW}"
        self._tools[ERASING] = tool(ERASING, help, partial(self.pick, ERASING), "eraser")
        self._tools[ERASING].setCheckable(True)
        self._clear = tool("Clear painting", "Take away all painting and erasing.", self._unpaint, "broom")
        self._caption = label("Paint ", "caption")
        self.picked: str | None = None
        self.setLayout(row(self._caption, *self._tools.values(), STRETCH, self._clear, gap=3))
        self.setProperty(view_saving.UNSAVED, True)
        plot.viewport().installEventFilter(self)  # for the mouse
        plot.installEventFilter(self)  # for the keyboard
        workspace.changed.connect(self._sync)
        self.hide()
        self._sync()

    def pick(self, name: str | None) -> None:
        """Picking the tool in hand puts it down."""
        self.picked = None if name == self.picked else name
        for each, button in self._tools.items():
            button.setChecked(each == self.picked)
        radius = ERASER if self.picked == ERASING else SPRAY
        self._plot.viewport().setCursor(_ring(radius, self.devicePixelRatioF()) if self.picked else QCursor())

    def restyle(self) -> None:
        colours = theme.colours()
        looks = [(theme.class_colour(index), theme.class_marker(index)) for index in range(len(CLASS_NAMES))]
        looks += [(colours.negative, "o"), (colours.positive, "o"), (colours.accent, "o")]
        for button, look in zip(self._tools.values(), looks, strict=False):
            button.setIcon(marker_icon(*look))

    def _sync(self) -> None:
        data = self._workspace.experiment.data
        plane, offered = PLANES.get(data.source), []
        if plane:
            brushes = CLASS_NAMES[: data.classes] if plane.has_classes else HEIGHTS if plane.names[2:] else ["Points"]
            offered = [*brushes, ERASING]
        self.setHidden(not plane)
        for name, button in self._tools.items():
            button.setVisible(name in offered)
        self._clear.setEnabled(bool(data.painted or data.erased))
        full = len(data.painted) == MAX_PAINTED
        self._caption.setText("Full " if full else "Paint ")
        self._caption.setToolTip(f"At most {MAX_PAINTED:,} points can be painted. Erase some to paint more." * full)
        if self.picked not in offered or data.source != self._source:
            self.picked, self._source = None, data.source
            self.pick(offered[0] if plane and not plane.pattern else None)

    def _unpaint(self) -> None:
        self._workspace.shape_data(self._workspace.experiment.data.unpainted())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not self.picked:
            return False
        if isinstance(event, QMouseEvent):
            return watched is self._plot.viewport() and self._follow_mouse(event)
        pressed = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in PAINT_KEYS
        if pressed and self._plot.pointer:
            self._begin_stroke(np.array(self._plot.pointer.toTuple()))
        return pressed

    def _begin_stroke(self, place: Floats) -> None:
        self._dabs, self._stroke = [place], None
        self._apply()

    def _follow_mouse(self, event: QMouseEvent) -> bool:
        """Whether the event was part of a stroke."""
        here, left = np.array(event.position().toTuple()), event.button() == Qt.MouseButton.LeftButton
        if left and event.type() in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick):
            self._pointer = here
            self._begin_stroke(here)
        elif self._pointer is None:
            return False
        elif left and event.type() == QEvent.Type.MouseButtonRelease:
            self._apply()
            self._pointer = None
        else:
            self._move(self._pointer, here)
        self._plot.point_at(None)
        return True

    def _move(self, start: Floats, end: Floats) -> None:
        if not (count := int(np.linalg.norm(end - start) / SPACING)):
            return
        spray = 0 if self.picked == ERASING else SPRAY / 2
        self._dabs += list(np.linspace(start, end, count + 1)[1:] + self._random.normal(0, spray, (count, 2)))
        self._pointer = end
        if not self._rest.isActive():
            self._apply()

    def _apply(self) -> None:
        box, began, data = self._plot.plotItem.vb, time.perf_counter(), self._workspace.experiment.data
        dabs, self._dabs = [QPointF(*dab) for dab in self._dabs], []
        places = np.array([box.mapSceneToView(dab).toTuple() for dab in dabs if box.sceneBoundingRect().contains(dab)])
        if not (len(places) and self.picked):
            return
        going_on = data == self._stroke
        if self.picked == ERASING:
            changed = painting.erased(data, places, ERASER * np.array(box.viewPixelSize()))
        else:
            places[0] = places[0] if going_on else painting.training_place(data, places[0])
            changed = painting.painted(
                data, places, self.picked if self.picked in CLASS_NAMES else HEIGHTS.get(self.picked)
            )
        if changed != data:
            self._stroke = changed
            self._workspace.shape_data(changed, amending=going_on)
            self._rest.start(int(1000 * max(LEAST_REST, REST * (time.perf_counter() - began))))


def _ring(radius: int, sharpness: float) -> QCursor:
    """Light and dark, so that it shows on either theme."""
    middle = radius + 2
    picture = QPixmap(QSize(2 * middle, 2 * middle) * sharpness)
    picture.setDevicePixelRatio(sharpness)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for colour, width in ((theme.LIGHT.card, 3), (theme.LIGHT.ink, 1.2)):
            painter.setPen(QPen(QColor(colour), width))
            painter.drawEllipse(QPointF(middle, middle), radius, radius)
    return QCursor(picture, middle, middle)
