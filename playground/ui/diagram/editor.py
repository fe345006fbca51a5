"""A small pop-up that sets one of a neuron's weights, or its bias."""

import math
from collections.abc import Callable

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QFrame, QLineEdit, QWidget

from playground.analysis.neurons import Parameter, weight_shape
from playground.model import Model
from playground.ui.controls.widgets import Choice, button, column, describe, label, row, set_kind, show_text
from playground.ui.diagram.layout import Layout, Spot

LARGEST = 1_000_000


class ParameterList(QAbstractListModel):
    """A neuron's bias and weights. There may be very many, so each is named only when it is shown."""

    def __init__(self, layout: Layout, parameter: Parameter, has_bias: bool, parent: QWidget) -> None:
        super().__init__(parent)
        self._layout, self._parameter, self.first_weight = layout, parameter, int(has_bias)
        self._count = self.first_weight + math.prod(weight_shape(layout.blueprint, parameter.layer))

    def parameter(self, place: int) -> Parameter:
        return Parameter(
            self._parameter.layer,
            self._parameter.unit,
            None if place < self.first_weight else place - self.first_weight,
        )

    def rowCount(self, parent: QModelIndex | QPersistentModelIndex | None = None) -> int:
        return self._count

    def data(self, index: QModelIndex | QPersistentModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        parameter = self.parameter(index.row())
        return (
            "Bias"
            if parameter.source is None
            else f"Weight from {self._layout.source_name(parameter.layer, parameter.source)}"
        )


class WeightEditor(QFrame):
    def __init__(
        self, parent: QWidget, layout: Layout, spot: Spot, model: Model, chosen: Callable[[Parameter, float], None]
    ) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        parameter = layout.parameter(spot)
        assert parameter
        self._model, self._chosen = model, chosen
        self._parameters = ParameterList(
            layout, parameter, Parameter(parameter.layer, parameter.unit, None).array in model.weights, self
        )
        self._which, self._value = Choice(), QLineEdit()
        self._error = label(kind="error", wrap=True)
        describe(self._which, "Weight or bias", "Which of this neuron's numbers to set.")
        help = "Type a number and press Enter. Training carries on from it; undo takes it back."
        describe(self._value, "New value", help)
        self._which.view().setProperty("uniformItemSizes", True)
        self._which.setModel(self._parameters)
        self._which.setCurrentIndex(0 if parameter.source is None else self._parameters.first_weight + parameter.source)
        self._which.activated.connect(self._fill)
        self._value.returnPressed.connect(self._apply)
        title = label(layout.unit_name(layout.columns[spot.column].tier, spot.unit), "strong")
        setter = button("Set", "Give it this value.", self._apply, kind="soft")
        self.setLayout(column(title, self._which, row((self._value, 1), setter), self._error, margins=10))
        set_kind(self, "popup")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setFixedWidth(240)
        self._fill()

    def _fill(self) -> None:
        show_text(self._error, "")
        self._value.setText(f"{self._parameters.parameter(self._which.currentIndex()).value(self._model):.6g}")
        self._value.selectAll()
        self._value.setFocus()

    def _apply(self) -> None:
        try:
            value = float(self._value.text().replace(",", ".").replace("−", "-").replace(" ", ""))
        except ValueError:
            value = math.nan
        if abs(value) <= LARGEST:
            self._chosen(self._parameters.parameter(self._which.currentIndex()), value)
            self.close()
        else:
            show_text(self._error, f"Type a number from −{LARGEST:,} to {LARGEST:,}.")
            self.adjustSize()
