"""The choices of how a file is read, which the Data and Predict tabs share."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtWidgets import QWidget

from playground.experiment import Data
from playground.ui.controls.widgets import Choice, column, describe, label, row

CONTROLS = {control.name: control for control in Data.controls()}
HEADERS = {"auto": "Auto", True: "Names", False: "Values"}
DECIMALS = {"auto": "Auto", "point": "Point: 1.5", "comma": "Comma: 1,5"}


class Pick(QWidget):
    """A drop-down list under its label, whose options depend on the file."""

    def __init__(self, name: str, help: str, picked: Callable[[Any], None]) -> None:
        super().__init__()
        self._options: dict[Any, str] = {}
        self._choice = Choice()
        describe(self._choice, name, help)
        self._choice.activated.connect(lambda index: picked(list(self._options)[index]))
        caption = label(name, "caption")
        caption.setFixedHeight(17)
        self.setLayout(column(row(caption, margins=(2, 0, 0, 0)), self._choice, gap=2))

    def display(self, options: Mapping[Any, str], value: Any) -> None:
        if list(options.items()) != list(self._options.items()):
            self._options = dict(options)
            self._choice.clear()
            self._choice.addItems(list(options.values()))
        self._choice.setCurrentIndex(list(options).index(value) if value in options else -1)


def reading_picks(change: Callable[..., None]) -> tuple[Pick, Pick, Pick]:
    """For the sheet, the header and the decimal mark. `change` is given the setting by its name."""
    return (
        Pick("Sheet", "Which of the workbook's sheets holds the table.", lambda sheet: change(sheet=sheet)),
        Pick("First row", CONTROLS["header"].setting.help, lambda header: change(header=header)),
        Pick("Decimal mark", CONTROLS["decimal"].setting.help, lambda decimal: change(decimal=decimal)),
    )
