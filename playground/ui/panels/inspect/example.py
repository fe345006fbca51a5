"""One example, step by step: forward to the loss, back through each layer, and the update."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from playground.analysis.inside.arithmetic import work_out
from playground.analysis.inside.example import Example, Place, Step, steps_of
from playground.analysis.names import INPUT, answer_name, layer_name, place_in
from playground.data import Dataset
from playground.experiment import Blueprint, Conv
from playground.run import Snapshot
from playground.ui import theme
from playground.ui.controls.widgets import Segments, button, column, frame, label, row, tool, tooltip
from playground.ui.panels.inspect.controls import Counter, InsideView
from playground.ui.panels.inspect.diagram import ExampleDiagram, ExampleScene
from playground.ui.panels.inspect.worksheet import Worksheet
from playground.ui.state.workspace import Workspace

PHASES = {
    "Forward": "From the inputs to the answer.",
    "Loss": "How wrong the answer is.",
    "Backward": "How much each number is to blame.",
    "Update": "How the weights change.",
}
PHASE_OF = {"loss": "Loss", "back": "Backward", "update": "Update"}


def _phase(step: Step) -> str:
    return PHASE_OF.get(step.kind, "Forward")


class ExampleView(InsideView):
    heading = "One example"
    least_rest = 0.3  # numbers that change faster cannot be read

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.example: Example | None = None
        self.step = Step("forward", 0)
        self._steps: list[Step] = []
        self._row = 0
        self._dataset: Dataset | None = None
        self._subject: tuple[Dataset, Blueprint, int] | None = None  # that the places were chosen for
        self._places: dict[int, Place] = {}
        self._picked: set[int] = set()  # the layers whose places the user chose
        self._part: int | None = None
        self._pointed: tuple[int, Place] | None = None

        self.diagram = ExampleDiagram()
        self.diagram.pointed.connect(self._point)
        self.diagram.picked.connect(self._pick)
        self._rows = Counter("Example", "Which training row to follow.", self._follow)
        self._phases = Segments(PHASES, self._go_to_phase)
        self.lay_out(self.diagram, self._phases, self._rows)

        self._units = Counter("Unit", "Which unit, filter or channel to work out.", self._pick_unit)
        self._parts = Counter("Part", "Which of its weights or incoming channels to show.", self._pick_part)
        self._back = tool("Previous step", "Go back one step.", partial(self._move, -1), "chevron-left", 28)
        self._next = button("Next step", "Go on to the next step.", partial(self._move, 1), kind="primary")
        self._count = label(kind="muted")
        self._count.setFont(theme.steady_font(12))
        self.sheet = Worksheet(
            self._parts, self._units, row(self._count, self._back, self._next, gap=4, margins=(8, 0, 0, 0))
        )
        self.sheet.terms.chose.connect(self._pick_row)
        self.hint("Preparing the network…")

    def page(self) -> QWidget:
        return frame(column((self, 9), (self.sheet, 11), gap=theme.GAP))

    def hint(self, text: str) -> None:
        super().hint(text)
        for part in (self.sheet, self._phases, self._rows):
            part.setHidden(bool(text))

    def look(self, dataset: Dataset, snapshot: Snapshot) -> None:
        part = dataset.train
        if dataset is not self._dataset:
            # A row of zeros would make for dull sums.
            self._dataset, self._row = dataset, int(part.inputs[:20].all(axis=1).argmax())
        at = min(self._row, len(part) - 1)  # the counter may still have had the range of other data

        def show(example: Example) -> None:
            self.example, self._steps = example, steps_of(example.blueprint)
            self._choose_places(example, (dataset, example.blueprint, at))
            self.hint("")
            self._rows.display("Example", at, len(part))
            answer, seen = answer_name(dataset.encoding, example.target), f"{example.target:.5g}"
            scaled = "" if dataset.encoding.classes or seen == answer else f", scaled to {example.target:.4g}"
            self.note.setText(f"The right answer is {answer}{scaled}")
            self.note.setToolTip(tooltip(self.note.text()))  # a long name is cut short
            self._show()

        target = float(part.targets[at])
        self.compute(partial(Example.of, snapshot.model, part.inputs[at], target, snapshot.learning_rate), show)

    def _choose_places(self, example: Example, subject: tuple[Dataset, Blueprint, int]) -> None:
        """Afresh for another network, and for another example except where the user has chosen."""
        before, self._subject = self._subject, subject
        if before is None or before[:2] != subject[:2]:
            self._places, self._picked, self._part, self._pointed = {}, set(), None, None
            self.step = self.step if self.step in self._steps else self._steps[1]
        for layer in set(range(INPUT, example.last + 1)) - self._picked:
            if before != subject or (layer != INPUT and self._has_no_gradient(example, layer)):
                self._places[layer] = example.interesting_place(layer)

    def _has_no_gradient(self, example: Example, layer: int) -> bool:
        return not self.workspace.frame.playing and not example.deltas[layer][self._places[layer]]

    def _follow(self, row: int) -> None:
        self._row = row
        self.invalidate()

    def _move(self, by: int) -> None:
        self._go(self._steps[(self._steps.index(self.step) + by) % len(self._steps)])

    def _go_to_phase(self) -> None:
        self._go(next(step for step in self._steps if _phase(step) == self._phases.chosen))

    def _go(self, step: Step) -> None:
        self.step, self._part, self._pointed = step, None, None
        self._show()

    def _step_at(self, layer: int) -> Step:
        """The one that stays closest to what is being shown."""
        wanted = [Step(self.step.kind, layer), Step("forward", layer), Step("input", layer), Step("loss", layer - 1)]
        return next(step for step in wanted if step in self._steps)

    def _point(self, found: tuple[int, Place] | None) -> None:
        if found != self._pointed:
            self._pointed = found
            self._show()

    def _pick(self, found: tuple[int, Place]) -> None:
        layer, place = found
        if layer in self._places:
            self._places[layer] = place
            self._picked.add(layer)
        step, self._pointed = self._step_at(layer), None
        self.step, self._part = step, self._part if step == self.step else None
        self._show()

    def _pick_unit(self, unit: int) -> None:
        self._pick((self.step.layer, (*self._places[self.step.layer][:-1], unit)))

    def _pick_row(self, row: int) -> None:
        """A table marks one of a unit's weights, or one of the network's inputs or outputs."""
        if self.step.kind == "update":
            self._pick_part(row)
        elif self.example and self.step.kind != "forward":
            self._pick((self.step.layer, place_in(self.example.output_of(self.step.layer).shape, row)))

    def _pick_part(self, part: int) -> None:
        self._part = part
        self._show()

    def _show(self) -> None:
        if (example := self.example) is None:
            return
        step, places = self.step, dict(self._places)
        if self._pointed:
            step = self._step_at(self._pointed[0])
            places.update([self._pointed])
        layer, place, shape = step.layer, places[step.layer], example.output_of(step.layer).shape
        part = self._part if step == self.step else None
        filtering = layer != INPUT and isinstance(example.blueprint.layers[layer].layer, Conv)
        if step.kind == "forward" and len(place) == 3:  # the picture before must show the channel that is read
            *pixel, channel = places[layer - 1]
            part = place[2] if not filtering else channel if part is None else part
            places[layer - 1] = (*pixel, part)
        working = work_out(example, step, place, part)
        self.diagram.scene = ExampleScene(example, step, places, self.step.layer, self._places)
        self.diagram.redraw()

        whole = step.kind == "loss" or (step.kind == "update" and len(shape) == 3)
        note = "" if whole else example.namer(layer)(int(np.ravel_multi_index(place, shape)))
        self.sheet.display(layer_name(example.blueprint, layer), "" if note.startswith("Unit") else note, working)
        noun = "Filter" if filtering else "Channel" if len(shape) == 3 else "Input" if layer == INPUT else "Unit"
        self._units.display(noun, place[-1], 1 if step.kind == "loss" else shape[-1])
        noun, total, shown = working.parts or ("", 1, 0)
        self._parts.display(noun, shown, total)
        self._phases.chips[_phase(step)].setChecked(True)
        self._count.setText(f"Step {self._steps.index(step) + 1} of {len(self._steps)}")
