"""The cards that a network is shown as."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QFrame

from playground.experiment import (
    AveragePool,
    BatchNorm,
    Conv,
    Dense,
    Dropout,
    Experiment,
    GlobalAveragePool,
    MaxPool,
    Output,
    Placed,
    Problem,
    Shape,
    shape_text,
)
from playground.experiment.layers import BaseLayer
from playground.ui.controls.forms import FoldedForm, Form, ProblemNote, split_controls
from playground.ui.controls.widgets import Glyph, Item, Line, action, column, describe, row, set_kind, tool, tooltip

_ICONS: dict[type[BaseLayer], str] = {
    Dense: "graph-outline",
    Conv: "grid",
    MaxPool: "arrow-collapse-all",
    AveragePool: "blur",
    GlobalAveragePool: "sigma",
    Dropout: "dots-hexagon",
    BatchNorm: "chart-bell-curve",
    Output: "export",
}


def layer_icon(kind: type[BaseLayer]) -> str:
    return _ICONS.get(kind, "layers-outline")


def output_text(shape: Shape) -> str:
    return shape_text(shape) if len(shape) > 1 else f"{shape[0]:,} value{'s' * (shape[0] != 1)}"


class LayerCard(QFrame):
    """A layer's title, output shape, parameter count and settings, and what is wrong with it if anything is."""

    edited = Signal(object)  # the layer with new settings

    def __init__(self, kind: type[BaseLayer], fix: Callable[[Experiment], None], *tools: Item) -> None:
        super().__init__()
        self.kind = kind
        set_kind(self, "layer")
        describe(self, kind.title, kind.help)
        self.title, self._facts = Line("strong"), Line("caption")
        self.title.setText(kind.title)
        everyday, rare = split_controls(kind)
        self._form = Form(everyday, self.edited.emit, pills=True)
        self._rare = FoldedForm(rare, self.edited.emit)
        self._problem = ProblemNote(fix)
        header = row(Glyph(layer_icon(kind), "accent"), (column(self.title, self._facts, gap=0), 1), gap=6)
        body = column(header, self._rare, self._problem, gap=5, margins=(9, 6, 7, 7))
        if len(everyday) > 1:
            body.insertWidget(1, self._form)
        else:
            self._form.setFixedWidth(sum(88 if control.kind else 94 for control in everyday))
            header.addWidget(self._form, alignment=Qt.AlignmentFlag.AlignVCenter)
        if rare:
            more = tool("More layer settings", "Show or hide the rarer settings.", self._rare.flip, "tune-variant", 22)
            more.setCheckable(True)
            tools = (more, *tools)
        header.addLayout(row(*tools, gap=0))
        self.setLayout(body)

    def display(self, layer: BaseLayer, placed: Placed | None, problem: Problem | None) -> None:
        self._form.display(layer)
        self._rare.display(layer)
        self._problem.display(problem)
        set_kind(self, "faulty" if problem else "layer")
        if placed is None or (problem and not placed.parameters):
            self._facts.setText("Does not fit here" if problem else "")
            self._facts.setToolTip("")
        else:
            shape, count = shape_text(placed.output_shape), placed.parameters
            self._facts.setText(f"{output_text(placed.output_shape)} · {count:,} param{'s' * (count != 1)}")
            self._facts.setToolTip(tooltip(f"Its output has the shape {shape}. It has {count:,} parameters to learn."))


class MovableCard(LayerCard):
    """A hidden layer, which can also be duplicated, removed and dragged."""

    duplicated = Signal()
    removed = Signal()
    nudged = Signal(int)  # by this many places
    dragged = Signal()
    dropped = Signal()

    def __init__(self, kind: type[BaseLayer], fix: Callable[[Experiment], None]) -> None:
        copy = tool("Duplicate layer", "Add a copy of this layer below it.", None, "content-copy", 22)
        remove = tool("Remove layer", "Take this layer out.", None, "close", 22)
        super().__init__(kind, fix, copy, remove)
        copy.clicked.connect(self.duplicated)
        remove.clicked.connect(self.removed)
        describe(self, kind.title, f"{kind.help}\nDrag it to move it, or press Alt+Up or Alt+Down.")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        for part in (self._form, self._rare, self._problem):
            part.setCursor(Qt.CursorShape.ArrowCursor)
        for shortcut in (
            action(self, "Move up", "", lambda: self.nudged.emit(-1), "Alt+Up"),
            action(self, "Move down", "", lambda: self.nudged.emit(1), "Alt+Down"),
        ):
            shortcut.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        self._grip: int | None = None  # how far down the card it is being held
        self._dragging = False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._grip = int(event.position().y())
            self.setFocus()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is None:
            return
        distance = int(event.position().y()) - self._grip
        self._dragging |= abs(distance) >= QApplication.startDragDistance()
        if self._dragging:
            self.raise_()
            self.move(self.x(), self.y() + distance)
            self.dragged.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        was_dragging, self._grip, self._dragging = self._dragging, None, False
        if was_dragging:
            self.dropped.emit()
