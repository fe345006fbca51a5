"""Keeps the mouse wheel for scrolling."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QWidget


class WheelNeedsFocus(QObject):
    """Until the control has the focus, the wheel passes it by and scrolls whatever holds it."""

    def __init__(self, control: QWidget) -> None:
        super().__init__(control)
        control.setFocusPolicy(Qt.FocusPolicy.StrongFocus)  # or the wheel itself would give it the focus
        control.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if passing := event.type() == QEvent.Type.Wheel and not watched.property("focus"):
            event.ignore()
        return passing
