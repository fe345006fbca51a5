"""The sidebar's Network section: the stack of layers."""

from functools import partial
from itertools import accumulate
from typing import get_args

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMenu, QWidget

from playground.experiment import Layer, Output
from playground.experiment.experiment import MAX_LAYERS
from playground.ui.controls.forms import spelling
from playground.ui.controls.widgets import (
    STRETCH,
    Glyph,
    action,
    button,
    column,
    frame,
    label,
    row,
    scroll_to,
    scroll_to_soon,
    section,
    tool,
)
from playground.ui.panels.sidebar.layer_cards import LayerCard, MovableCard, layer_icon, output_text
from playground.ui.state.workspace import Workspace

SPACING = 6
NEW_CARDS = 6  # that are built at a time, so that a deep network does not stall the window


class NetworkEditor(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.cards: list[MovableCard] = []
        self._total = label(kind="caption")
        self._undo = tool("Undo", "Take back the last change, and bring back its run (Ctrl+Z).", workspace.undo, "undo")
        self._redo = tool("Redo", "Make the change again (Ctrl+Shift+Z).", workspace.redo, "redo")
        self._input = label(kind="caption")
        source = row(
            Glyph("import", "accent"), label("Input", "strong"), STRETCH, self._input, gap=6, margins=(9, 6, 10, 6)
        )
        self._stack = column(gap=SPACING)
        menu = QMenu(self)
        for kind in get_args(Layer):
            action(menu, kind.title, kind.help, partial(self._add, kind), icon=layer_icon(kind))
        self._adder = button("Add layer", "Add a layer just before the output.", menu, "plus", "add")
        self.output = LayerCard(Output, workspace.edit)
        self.output.edited.connect(lambda output: workspace.edit(workspace.experiment.replace(output=output)))
        heading = section("Network", row(self._total, margins=(0, 0, 6, 0)), self._undo, self._redo)
        self.setLayout(column(heading, frame(source, "layer"), self._stack, self._adder, self.output, gap=SPACING))
        self._unfinished = QTimer(self, singleShot=True, interval=1)
        self._unfinished.timeout.connect(self._sync)
        workspace.changed.connect(self._sync)

    def _sync(self) -> None:
        workspace = self._workspace
        experiment, blueprint = workspace.experiment, workspace.blueprint
        self._match_cards([type(layer) for layer in experiment.layers])
        problems = {problem.place: problem for problem in reversed(blueprint.problems)} if blueprint else {}
        for index, (card, layer) in enumerate(zip(self.cards, experiment.layers, strict=False)):
            card.display(layer, blueprint.layers[index] if blueprint else None, problems.get(index))
        self.output.display(experiment.output, blueprint.layers[-1] if blueprint else None, problems.get("output"))
        chosen = blueprint.output_activation if blueprint and experiment.output.activation == "auto" else ""
        self.output.title.setText(f"{spelling(chosen)} output" if chosen else Output.title)
        self._input.setText(output_text(blueprint.task.input_shape) if blueprint else "")
        self._total.setText(f"{blueprint.parameters:,} parameters" if blueprint and not problems else "")
        self._undo.setEnabled(workspace.history.can_undo)
        self._redo.setEnabled(workspace.history.can_redo)
        self._adder.setEnabled(len(experiment.layers) < MAX_LAYERS)

    def _match_cards(self, kinds: list[type[Layer]]) -> None:
        """Reuse cards where we can, so that the one being edited keeps the focus."""
        if kinds == [card.kind for card in self.cards]:
            return
        spare, self.cards = self.cards, []
        allowance = NEW_CARDS
        for kind in kinds:
            if (card := next((card for card in spare if card.kind is kind), None)) is None:
                if not allowance:
                    self._unfinished.start()
                    break
                card, allowance = self._new_card(kind), allowance - 1
            spare = [other for other in spare if other is not card]
            self.cards.append(card)
        for card in spare:
            card.hide()  # while it is still in its place, for the focus to move on from
            card.deleteLater()
        for place, card in enumerate(self.cards):
            if self._stack.indexOf(card) != place:
                self._stack.insertWidget(place, card)

    def _new_card(self, kind: type[Layer]) -> MovableCard:
        card = MovableCard(kind, self._workspace.edit)
        card.edited.connect(lambda layer: self._put(card, layer))
        card.duplicated.connect(lambda: self._duplicate(card))
        card.removed.connect(lambda: self._put(card))
        card.nudged.connect(lambda places: self._nudge(card, places))
        card.dragged.connect(lambda: self._make_way(card))
        card.dropped.connect(lambda: self._drop(card))
        return card

    def _add(self, kind: type[Layer]) -> None:
        experiment = self._workspace.experiment
        self._workspace.edit(experiment.with_layer(len(experiment.layers), kind()))
        scroll_to_soon(self._adder)

    def _put(self, card: MovableCard, *layers: Layer) -> None:
        if card in self.cards:  # one that is on its way out still reports what was being typed in it
            self._workspace.edit(self._workspace.experiment.with_layer(self.cards.index(card), *layers))

    def _duplicate(self, card: MovableCard) -> None:
        if len(self._workspace.experiment.layers) < MAX_LAYERS:
            self._put(card, *[self._workspace.experiment.layers[self.cards.index(card)]] * 2)

    def _move(self, card: MovableCard, place: int) -> None:
        layers = list(self._workspace.experiment.layers)
        layers.insert(place, layers.pop(self.cards.index(card)))
        self._workspace.edit(self._workspace.experiment.replace(layers=layers))

    def _nudge(self, card: MovableCard, places: int) -> None:
        if 0 <= (place := self.cards.index(card) + places) < len(self.cards):
            self._move(card, place)
            self.cards[place].setFocus()
            scroll_to_soon(self.cards[place])

    def _landing(self, card: MovableCard) -> tuple[int, list[int]]:
        """The place nearest to a dragged card, and where the other cards would start if it were left out."""
        heights = (other.height() + SPACING for other in self.cards if other is not card)
        tops = list(accumulate(heights, initial=self._stack.geometry().top()))
        return min(range(len(tops)), key=lambda place: abs(tops[place] - card.y())), tops

    def _make_way(self, card: MovableCard) -> None:
        place, tops = self._landing(card)
        for index, other in enumerate(other for other in self.cards if other is not card):
            other.move(other.x(), tops[index] + (card.height() + SPACING) * (index >= place))
        scroll_to(card)

    def _drop(self, card: MovableCard) -> None:
        self._move(card, self._landing(card)[0])
        self._stack.invalidate()  # puts the cards back in line
