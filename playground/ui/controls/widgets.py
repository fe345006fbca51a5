"""The small pieces that panels are built from. A `kind` names a look in theme.qss."""

import html
from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QButtonGroup,
    QComboBox,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from playground.ui import theme
from playground.ui.controls.wheel import WheelNeedsFocus

STRETCH = None  # among a row's or column's items, takes up the spare room
WIDEST_LIST = 480

Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None  # a tuple adds its share of the room
Margins = int | tuple[int, int, int, int]


def row(*items: Item, gap: int = 6, margins: Margins = 0) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, gap, margins)


def column(*items: Item, gap: int = 6, margins: Margins = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, gap, margins)


def grid(across: int, down: int) -> QGridLayout:
    result = QGridLayout()
    result.setHorizontalSpacing(across)
    result.setVerticalSpacing(down)
    return result


def _filled[Box: QBoxLayout](box: Box, items: tuple[Item, ...], gap: int, margins: Margins) -> Box:
    box.setSpacing(gap)
    box.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    for item in items:
        part, share = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part, share)
        else:
            box.addWidget(part, share)
    return box


def frame(layout: QLayout, kind: str = "") -> QFrame:
    result = QFrame()
    set_kind(result, kind)
    result.setLayout(layout)
    return result


def divider() -> QFrame:
    line = frame(row(), "divider")
    line.setFixedSize(1, 26)
    return line


def scrolling(content: QWidget, kind: str) -> QScrollArea:
    """Up and down only."""
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setProperty("kind", kind)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


def scroll_to(part: QWidget) -> None:
    for area in part.window().findChildren(QScrollArea):
        if area.isAncestorOf(part):
            area.ensureWidgetVisible(part, 0, 24)


def scroll_to_soon(part: QWidget) -> None:
    """Once what has just been added or unfolded has been laid out."""
    QTimer.singleShot(30, part, lambda: scroll_to(part))


def set_kind(widget: QWidget, kind: str) -> None:
    if (before := widget.property("kind")) != kind:
        widget.setProperty("kind", kind)
        if kind in theme.TYPE:
            widget.setFont(theme.font(*theme.TYPE[kind]))
        if before is not None:
            widget.style().polish(widget)


def tooltip(text: str) -> str:
    """Qt reads tooltips as HTML, so escape them. It also wraps them only then."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def describe(widget: QWidget, name: str, help: str) -> None:
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(help)
    widget.setToolTip(tooltip(help))


def label(text: str = "", kind: str = "", wrap: bool = False) -> QLabel:
    result = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    set_kind(result, kind)
    if wrap:
        result.setMinimumWidth(1)  # so that one long word cannot widen the window
    return result


def show_text(target: QLabel, text: str) -> None:
    """A label with nothing to say takes no room."""
    target.setText(text)
    target.setVisible(bool(text))


def section(title: str, *items: Item) -> QHBoxLayout:
    return row(label(title.upper(), "section"), STRETCH, *items, gap=2, margins=(2, 0, 0, 0))


class Line(QLabel):
    """One line of text that takes the room it is given, and ends in an ellipsis if that is too little."""

    def __init__(self, kind: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        set_kind(self, kind)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class Glyph(QWidget):
    """An icon that is only looked at."""

    def __init__(self, name: str, colour: str = "muted", size: int = 18) -> None:
        super().__init__()
        self._icon = (name, colour)
        self.setFixedSize(size, size)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            theme.icon(*self._icon).paint(painter, self.rect())


def button(
    text: str, help: str, click: Callable[[], Any] | QMenu | None, icon: str = "", kind: str = ""
) -> QPushButton:
    result = QPushButton(f" {text}" if icon else text)
    set_kind(result, kind or "button")
    return _wired(result, text, help, click, icon, "accent" if kind in ("add", "link") else "muted")


def tool(name: str, help: str, click: Callable[[], Any] | QMenu | None, icon: str, size: int = 24) -> QToolButton:
    """A button that shows only an icon."""
    result = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    result.setFixedSize(size, size)
    _wired(result, name, help, click, icon, "muted")
    result.setIconSize(QSize(size * 2 // 3, size * 2 // 3))
    return result


def toggle(text: str, help: str, changed: Callable[[], Any], kind: str = "chip") -> QPushButton:
    result = button(text, help, changed, kind=kind)
    result.setCheckable(True)
    return result


def _wired[Button: QAbstractButton](target: Button, name: str, help: str, click: Any, icon: str, colour: str) -> Button:
    describe(target, name, help)
    target.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    target.setCursor(Qt.CursorShape.PointingHandCursor)
    target.setIconSize(QSize(18, 18))
    if icon:
        theme.set_icon(target, icon, colour)
    if isinstance(click, QMenu):
        assert isinstance(target, QPushButton | QToolButton)
        click.setToolTipsVisible(True)
        target.setMenu(click)
        # The menu swallows the pointer's leaving, and the button would stay lit.
        click.aboutToHide.connect(lambda: target.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False))
    elif click:
        target.clicked.connect(lambda: click())
    return target


def action(owner: QWidget, text: str, help: str, chosen: Callable[[], Any], keys: str = "", icon: str = "") -> QAction:
    """Add an entry to a menu, or a shortcut to any other widget."""
    result = QAction(text.replace("&", "&&"), owner)
    result.setToolTip(tooltip(help))
    result.setShortcut(QKeySequence(keys))
    result.triggered.connect(lambda: chosen())
    if icon:
        theme.set_icon(result, icon)
    owner.addAction(result)
    return result


class Segments(QFrame):
    """A choice of one among a few, by name. The first is chosen to begin with."""

    def __init__(self, helps: Mapping[str, str], changed: Callable[[], Any]) -> None:
        super().__init__()
        set_kind(self, "segments")
        self.chips = {name: toggle(name, help, changed) for name, help in helps.items()}
        self._group = QButtonGroup(self)
        for chip in self.chips.values():
            self._group.addButton(chip)
        self._group.buttons()[0].setChecked(True)
        self.setLayout(row(*self.chips.values(), gap=2, margins=2))

    @property
    def chosen(self) -> str:
        return next(name for name, chip in self.chips.items() if chip.isChecked())


class Choice(QComboBox):
    """A drop-down list. A long name is cut in the middle to fit, and the list opens wide enough to read them all."""

    def __init__(self) -> None:
        super().__init__()
        WheelNeedsFocus(self)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(3)
        self.setMaxVisibleItems(16)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 30, WIDEST_LIST))
        super().showPopup()

    def paintEvent(self, event: QPaintEvent) -> None:
        self.initStyleOption(option := QStyleOptionComboBox())
        box, field = QStyle.ComplexControl.CC_ComboBox, QStyle.SubControl.SC_ComboBoxEditField
        room = self.style().subControlRect(box, option, field, self).width()
        option.currentText = self.fontMetrics().elidedText(self.currentText(), Qt.TextElideMode.ElideMiddle, room)
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(box, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
