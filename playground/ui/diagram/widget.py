"""The diagram itself, which answers the pointer and the keyboard."""

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from playground.analysis.inside.working import figure
from playground.ui.controls.widgets import describe
from playground.ui.diagram import drawing
from playground.ui.diagram.editor import WeightEditor
from playground.ui.diagram.layout import Column, Spot
from playground.ui.diagram.scene import Scene
from playground.ui.keyboard import ARROWS


class Diagram(QWidget):
    outdated = Signal()  # its size, its choice of units, or the sharpness that it needs has changed
    edited = Signal(object, float)  # a parameter, and its new value

    def __init__(self) -> None:
        super().__init__()
        self.scene: Scene | None = None
        self.spot: Spot | None = None
        self.firsts: dict[int, int] = {}  # by layer, the first unit to show
        self.editable = False
        self._pointer: QPointF | None = None
        self._lines: list[np.ndarray] = []
        describe(self, "Network diagram", "")
        self.setAccessibleDescription("The arrow keys move among the neurons, and Enter edits their weights.")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def display(self, scene: Scene | None) -> None:
        moved = not (scene and self.scene and scene.layout is self.scene.layout)
        self.scene = scene
        if moved:
            self._lines = drawing.lines_of(scene.layout) if scene else []
            self._point_at(scene.layout.spot_at(self._pointer) if scene and self._pointer else self._valid(self.spot))
        self.update()

    def _valid(self, spot: Spot | None) -> Spot | None:
        columns = self.scene.layout.columns if self.scene else []
        shown = spot and spot.source is None and spot.column < len(columns) and spot.unit in columns[spot.column].units
        return spot if shown else None

    def explanation(self) -> list[str]:
        """Of the spot: a heading, and some lines."""
        scene, spot = self.scene, self.spot
        if not (scene and spot):
            return []
        layout, column = scene.layout, scene.layout.columns[spot.column]
        lines, parameter = [layout.unit_name(column.tier, spot.unit)], layout.parameter(spot)
        value = parameter.value(scene.model) if parameter else None
        if parameter and value is not None and spot.source is not None:
            lines = [
                f"Weight {figure(value, 4)}",
                f"from {layout.source_name(parameter.layer, spot.source)}",
                f"to {lines[0][0].lower()}{lines[0][1:]}",
            ]
        else:
            values = scene.tiles[spot.column].values[spot.unit - column.units.start]
            if column is layout.columns[-1]:
                values = layout.encoding.decode_targets(values).astype(np.float32)
            low, high = figure(values.min(), 3), figure(values.max(), 3)
            lines.append(f"Gives {low}" if low == high else f"Gives {low} to {high}")
            lines += [] if value is None else [f"Bias {figure(value, 4)}"]
        return lines + [drawing.EDIT_HINT] * bool(parameter and self.editable)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (scene := self.scene):
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            drawing.paint_words(painter, scene.layout)
            drawing.paint_network(painter, scene, self._lines, self.spot)
            if spot := self.spot:
                column, tiles = scene.layout.columns[spot.column], scene.tiles[spot.column]
                row, beside = spot.unit - column.units.start, scene.layout.box(spot)
                pictures: list[QImage] = [*tiles.filters[row : row + 1], tiles.pictures[row]]
                if spot.source is not None and not column.filters and self._pointer:
                    pictures, beside = [], QRectF(self._pointer, self._pointer).adjusted(-8, 40, 8, 40)
                beside = beside.united(column.filters[row]) if column.filters else beside
                pictures = [picture for picture in pictures if picture.width() > 1]
                smooth = not scene.model.encoding.is_image
                drawing.paint_card(painter, QRectF(self.rect()), beside, pictures, self.explanation(), smooth)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.outdated.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        self._point_at(self.scene.layout.spot_at(self._pointer) if self.scene else None)
        pager = self._pager_at(self._pointer)
        self.setToolTip("Click to see the next ones." if pager else "")
        clickable = pager or (self.editable and self.spot and self.spot.column)
        self.setCursor(Qt.CursorShape.PointingHandCursor if clickable else Qt.CursorShape.ArrowCursor)

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self._point_at(None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.mouseMoveEvent(event)
            if column := self._pager_at(event.position()):
                self._show_from(column, column.units.stop % column.tier.units)
            else:
                self._edit(event.position().toPoint())

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason) and self.scene:
            self._point_at(Spot(1, self.scene.layout.columns[1].units.start))

    def focusOutEvent(self, event: QFocusEvent) -> None:
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._point_at(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if self.scene and self.spot and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._edit(self.scene.layout.box(self.spot).bottomRight().toPoint())
        elif self.scene and key in ARROWS:
            (across, down), columns, spot = ARROWS[key], self.scene.layout.columns, self.spot or Spot(0, 0)
            column = columns[place := int(np.clip(spot.column + across, 0, len(columns) - 1))]
            unit = spot.unit + down + column.units.start - columns[spot.column].units.start
            self._pointer = None
            if down and unit not in column.units and 0 <= unit < column.tier.units and column.pager:
                self._show_from(column, column.units.start + down)
            else:
                self._point_at(Spot(place, int(np.clip(unit, column.units.start, column.units.stop - 1))))
        else:
            event.ignore()

    def _point_at(self, spot: Spot | None) -> None:
        sharpening, changed = bool(spot) != bool(self.spot), spot != self.spot
        self.spot = spot
        if changed or (spot and spot.source is not None):
            self.update()
        if sharpening and spot:
            self.outdated.emit()

    def _pager_at(self, point: QPointF) -> Column | None:
        columns = self.scene.layout.columns if self.scene else []
        return next((column for column in columns if column.pager and column.pager.contains(point)), None)

    def _show_from(self, column: Column, first: int) -> None:
        self.firsts = {**self.firsts, column.tier.layer: first}
        self.outdated.emit()

    def _edit(self, near: QPoint) -> None:
        if self.scene and self.spot and self.spot.column and self.editable:
            editor = WeightEditor(self, self.scene.layout, self.spot, self.scene.model, self.edited.emit)
            editor.move(self.mapToGlobal(near + QPoint(10, 10)))
            editor.show()
