"""Working the window by keyboard: where Tab goes, and a ring that shows where it has gone."""

from collections.abc import Iterator
from typing import cast

from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QKeySequence, QPainter, QPaintEvent, QPen, QShortcut
from PySide6.QtWidgets import QAbstractButton, QApplication, QGridLayout, QLayout, QWidget

from playground.ui import theme
from playground.ui.controls.widgets import scroll_to

# Which way each goes: across, and down.
ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
RING_INTERVAL = 30  # milliseconds between looks at where the focused control is


def _application() -> QApplication:
    return cast(QApplication, QApplication.instance())


def move_focus(window: QWidget, forward: bool) -> bool:
    """To the next control as they are laid out. Qt would visit them in the order in which they were added."""
    focused = window.focusWidget() or window
    parts = list(_parts(window, focused))[:: 1 if forward else -1]
    start = parts.index(focused) + 1 if focused in parts else 0
    if stop := next(filter(_is_tab_stop, parts[start:] + parts[:start]), None):
        stop.setFocus(Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason)
    return stop is not None


def _is_tab_stop(part: QWidget) -> bool:
    if not part.isVisible() or not part.isEnabled() or part.focusProxy():
        return False
    if isinstance(part, QAbstractButton) and part.group() and (chosen := part.group().checkedButton()):
        return part is chosen or not (chosen.isVisible() and chosen.isEnabled())  # the arrow keys reach the rest
    return bool(part.focusPolicy() & Qt.FocusPolicy.TabFocus)


def _parts(widget: QWidget, focused: QWidget) -> Iterator[QWidget]:
    """With the widget itself first. Those that no layout holds come last, from the top left."""
    yield widget
    children = widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    children.sort(key=lambda part: (part.y(), part.x()))
    for child in dict.fromkeys([*_laid_out(widget.layout(), children), *children]):
        # The focus moves on from a control that has just been hidden, so that one keeps its place.
        if not child.isWindow() and (child.isVisible() or child is focused or child.isAncestorOf(focused)):
            yield from _parts(child, focused)


def _laid_out(layout: QLayout | None, widgets: list[QWidget]) -> Iterator[QWidget]:
    """It avoids `itemAt`: PySide keeps what that returns after Qt has deleted it, and crashes some time later."""
    if layout is None:
        return
    inner = layout.findChildren(QLayout, options=Qt.FindChildOption.FindDirectChildrenOnly)
    parts: list[QWidget | QLayout] = [*widgets, *inner]
    held = {place: part for part in parts if (place := layout.indexOf(part)) >= 0}
    places = sorted(held)
    if isinstance(layout, QGridLayout):
        places.sort(key=layout.getItemPosition)  # type: ignore[arg-type]
    for part in map(held.__getitem__, places):
        yield from [part] if isinstance(part, QWidget) else _laid_out(part, widgets)


class EnterPresses(QShortcut):
    """The focused button, as Space does. An Enter that ends some typing must not go on to press the next button."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._button: QAbstractButton | None = None
        self.setKeys([QKeySequence("Return"), QKeySequence("Enter")])
        self.setEnabled(False)
        self.activated.connect(lambda: self._button and self._button.animateClick())
        _application().focusChanged.connect(self._follow)

    def _follow(self, _: QWidget | None, focused: QWidget | None) -> None:
        self._button = focused if isinstance(focused, QAbstractButton) and focused.window() is self.parent() else None
        self.setEnabled(self._button is not None)


class FocusRing(QWidget):
    """Lies over whichever control the keyboard has reached, and keeps that in view. A click puts it away."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        self.wanted = False  # the keyboard has moved the focus since the mouse last did
        self._timer = QTimer(self, interval=RING_INTERVAL)
        self._timer.timeout.connect(self._place)
        _application().focusChanged.connect(self._follow)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.colours().ink), 2))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 8, 8)

    def _follow(self, _: QWidget | None, focused: QWidget | None) -> None:
        window = self.window()
        self.wanted |= window.testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
        self.wanted &= not QApplication.mouseButtons()
        if focused and window.isAncestorOf(focused) and self.wanted:
            scroll_to(focused)
            self._timer.start()
            self.raise_()
        else:
            self._timer.stop()
        self._place()

    def _place(self) -> None:
        window, focused = self.window(), self.window().focusWidget()
        box = focused.visibleRegion().boundingRect() if focused and focused is not window else None
        self.setVisible(bool(box and self._timer.isActive()))
        if box:
            self.setGeometry(box.translated(focused.mapTo(window, focused.rect().topLeft())).adjusted(-2, -2, 2, 2))
