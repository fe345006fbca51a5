"""Fair tests: choose a setting and its values, and see each value's spread over the seeds."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from playground.analysis.fair_test import Factor, FairTest, Summary, factors_of
from playground.analysis.listing import Field
from playground.analysis.shown_rows import padded_range
from playground.analysis.trials import Scorer, Stopped
from playground.data import Dataset
from playground.data.notes import counted
from playground.errors import InputError
from playground.experiment import Experiment
from playground.ui import theme
from playground.ui.controls import numbers
from playground.ui.controls.forms import NumberBox
from playground.ui.controls.widgets import Choice, button, column, describe, label, row, tool
from playground.ui.files.view_saving import Sheet
from playground.ui.painting.number_text import number
from playground.ui.panels.compare.job import Progress, Work
from playground.ui.panels.compare.table import Table, TableCard, number_field, text_field
from playground.ui.panels.compare.trials_page import Chips, ResultPlot, TrialsPage
from playground.ui.panels.compare.wording import score_text, seconds_text, setting_text
from playground.ui.plots import pen
from playground.ui.state.workspace import Workspace

MOST_VALUES = 5  # of a number
DRAWN = {"normal": "N(0, 1)", "uniform": "U(−1, 1)"}


def value_text(value: Any) -> str:
    return DRAWN.get(value) or setting_text(value)


@dataclass(frozen=True)
class Result:
    experiment: Experiment
    factor: Factor
    values: Sequence[Any]
    scorer: Scorer
    summaries: Sequence[Summary]

    @property
    def measure(self) -> str:
        return "accuracy" if self.scorer.classifies else "RMSE"


class Numbers(QWidget):
    """A few values of a numeric setting. `check` gives a value as the setting takes it, or None if it is refused."""

    def __init__(self, factor: Factor, values: Sequence[Any], check: Callable[[Any], Any]) -> None:
        super().__init__()
        self._control, self._values, self._check = factor.control, list(values), check
        self._boxes = [NumberBox(factor.control) for _ in range(MOST_VALUES)]
        for place, box in enumerate(self._boxes):
            describe(box, f"Value {place + 1}", factor.control.setting.help)
            box.edited.connect(partial(self._set, place))
        self._fewer = tool("Remove a value", "Drop the last value.", lambda: self._display(self._values[:-1]), "minus")
        self._more = tool("Add a value", "Try one more value.", self._add, "plus")
        self.setLayout(row(*((box, 1) for box in self._boxes), self._fewer, self._more, gap=4))
        self._display(self._values)

    def values(self) -> list[Any]:
        return list(dict.fromkeys(self._values))

    def _add(self) -> None:
        last = self._boxes[len(self._values) - 1].last_number
        self._display([*self._values, numbers.stepped(self._control, last, up=True)])

    def _set(self, place: int, entry: Any) -> None:
        if (value := self._check(entry)) is not None:
            self._values[place] = value
        self._display(self._values)

    def _display(self, values: list[Any]) -> None:
        self._values = values
        for place, box in enumerate(self._boxes):
            box.setVisible(place < len(values))
        for box, value in zip(self._boxes, values, strict=False):
            box.display(value)
        self._fewer.setEnabled(len(values) > 1)
        self._more.setEnabled(len(values) < MOST_VALUES)


class Spread(ResultPlot[Result]):
    heading = "Spread"

    def __init__(self) -> None:
        super().__init__(
            "Each seed will be a dot here.\nA difference that is smaller than the spread may be luck.", grid=False
        )
        self.plot.up.setWidth(84)
        self._bands, self._medians = (self.plot.add(pg.BarGraphItem(x0=[], x1=[], y=[], height=0)) for _ in range(2))
        self.dots = self.plot.add(pg.ScatterPlotItem(antialias=True))
        self._medians.setZValue(1)

    def draw(self, result: Result) -> None:
        colours, unit = theme.colours(), 100 if result.scorer.classifies else 1
        scored = {-place: summary for place, summary in enumerate(result.summaries) if summary.scores}
        _, lower, middle, upper, _ = unit * np.reshape([each.quartiles for each in scored.values()], (-1, 5)).T
        height, wash = min(0.62, 0.16 * len(result.values)), QColor(colours.accent)
        wash.setAlphaF(0.22)
        self._bands.setOpts(x0=lower, x1=upper, y=list(scored), height=height, brush=wash, pen=pg.mkPen(None))
        self._medians.setOpts(x0=middle, x1=middle, y=list(scored), height=height * 1.15, pen=pen(colours.ink, 2))
        # Fanned out by seed, so that equal scores do not hide one another.
        dots = [
            (unit * score, y + height * 0.8 * ((place + 0.5) / len(summary.scores) - 0.5))
            for y, summary in scored.items()
            for place, score in enumerate(summary.scores)
        ]
        x, y = np.reshape(dots, (-1, 2)).T
        self.dots.setData(x=x, y=y, size=7, brush=colours.accent, pen=pen(colours.card, 0.7))
        self.legend.display(
            [
                ("Seed", colours.accent, "o"),
                ("Median", colours.ink, "line"),
                ("Middle half", wash.name(QColor.NameFormat.HexArgb), "s"),
            ]
        )
        self.plot.up.setTicks([[(-place, value_text(value)) for place, value in enumerate(result.values)]])
        self.plot.across.suffix = "%" * result.scorer.classifies
        self.plot.name_axes(
            f"{result.measure[0].upper()}{result.measure[1:]} on {result.scorer.rows}", result.factor.label
        )
        ends = x if len(x) else np.array([0, unit])
        if result.scorer.classifies and not np.ptp(ends):  # padding would reach past 100%
            ends = np.clip(ends[0] + np.array([-5, 5]), 0, 100)
        self.plot.set_limits(padded_range(ends), (0.5 - len(result.values), 0.5))

    def numbers(self) -> Sheet:
        result = self.result
        assert result
        lines: Sheet = [
            [value_text(value), seed, math.nan if outcome.score is None else outcome.score]
            for value, summary in zip(result.values, result.summaries, strict=True)
            for seed, outcome in enumerate(summary.outcomes, result.experiment.training.seed)
        ]
        return [[result.factor.label, "Seed", result.measure], *lines]

    def explain(self, result: Result, across: float, up: float) -> str:
        place = round(-up)
        if not 0 <= place < len(result.values) or not (five := result.summaries[place].quartiles):
            return ""
        low, middle, high = (score_text(score, result.scorer.classifies) for score in five[::2])
        return f"{value_text(result.values[place])}: median {middle}\nfrom {low} to {high}"


class FairPage(TrialsPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Run the test", "Train each value on every seed, with all else the same.", "seeds")
        self.result: Result | None = None
        self._factors: list[Factor] = []
        self._factor: Factor | None = None
        self._values: Chips | Numbers = Chips((), ())
        self._setting = Choice()
        describe(self._setting, "Setting to vary", "A layer's setting is changed in every layer that has it.")
        self._setting.activated.connect(lambda place: self._choose(self._factors[place]))
        self._holder = column(label("Values to compare", "caption"), self._values, gap=3)
        self.spread, self.table = Spread(), Table("Fair test results")
        self.table.selectionModel().selectionChanged.connect(self._offer)
        self._use = button("Use this value", "Put this value in the editor.", self._use_value, "import", "link")
        self._use.setEnabled(False)
        self.card = TableCard("Results", self.table, self._use)
        self.card.hint("Choose a setting and some values, and run the test.")
        setting = column(label("Setting", "caption"), self._setting, gap=3)
        self.lay_out("What to vary", column(setting, self._holder, gap=9), self.spread, self.card)
        self.job.advanced.connect(self._display)

    def follow(self, experiment: Experiment, dataset: Dataset) -> None:
        factors = factors_of(experiment, dataset.encoding.is_image)
        if factors != self._factors:
            self._factors = factors
            self._setting.clear()
            self._setting.addItems([factor.label for factor in factors])
            if self._factor not in factors:
                self._choose(factors[0])
            assert self._factor
            self._setting.setCurrentIndex(factors.index(self._factor))

    def plan(self, experiment: Experiment) -> Work:
        factor, values, effort = self._factor, self._values.values(), self.effort
        if not (factor and values):
            raise InputError("Choose at least one value.")

        def work(stopped: Stopped) -> Iterator[Progress]:
            test = FairTest(experiment, factor, values, effort.seeds, effort.fold_count)
            yield Progress(0, "Training each value on the first seed…")
            for done, summaries in enumerate(test.run(stopped), 1):
                result = Result(experiment, factor, values, test.scorers[0], summaries)
                yield Progress(done / effort.seeds, f"{done} of {counted(effort.seeds, 'seed')}.", result)

        return work

    def _choose(self, factor: Factor) -> None:
        self._factor, usual = factor, factor.suggestions(self.workspace.experiment)
        self._values.hide()
        self._values.deleteLater()
        if factor.control.kind is None:
            self._values = Chips([word for word in factor.control.words if word != "auto"], usual, value_text)
        else:
            self._values = Numbers(factor, usual, partial(self._checked, factor))
        self._holder.addWidget(self._values)

    def _checked(self, factor: Factor, entry: Any) -> Any:
        try:
            value = getattr(
                factor.holders(self.workspace.experiment)[0].replace(**{factor.control.name: entry}),
                factor.control.name,
            )
        except InputError as error:
            self.job.say(str(error).replace(factor.control.name, factor.label, 1), fault=True)
            return None
        self.job.say("")
        return value

    def _offer(self) -> None:
        self._use.setEnabled(self.table.picked is not None)

    def _use_value(self) -> None:
        if (result := self.result) and (place := self.table.picked) is not None:
            self.workspace.restart(result.factor.applied_to(result.experiment, result.values[place]))

    def _display(self, result: Result) -> None:
        self.result = result
        self.spread.display(result)
        self.table.fill(_fields(result), range(len(result.values)))
        reasons = [each.reason for summary in result.summaries for each in summary.outcomes if each.reason]
        note = f"{result.scorer.datasets[0].title}, scored on {result.scorer.rows}"
        self.card.note.setText(note + (f" · Failed seeds are left out: {reasons[0]}" if reasons else ""))
        self.card.hint("")


def _fields(result: Result) -> list[Field]:
    summaries, seeds = result.summaries, len(result.summaries[0].outcomes)
    text = partial(score_text, classifies=result.scorer.classifies)

    def span(name: str, low: int, high: int, help: str) -> Field:
        ends = [each.quartiles[low : high + 1 : high - low] for each in summaries]
        return text_field(name, [" to ".join(dict.fromkeys(map(text, pair))) or "–" for pair in ends], help)

    solved = number_field(
        "Outcome",
        [each.solved for each in summaries],
        lambda count: f"solved {count} of {seeds}",
        "How many seeds got every row right.",
    )
    failed = number_field("Failed", [each.failed or None for each in summaries], lambda count: f"{count} of {seeds}")
    return [
        text_field(result.factor.label, [*map(value_text, result.values)]),
        *[solved] * (result.scorer.classifies and result.scorer.on_training_rows),
        number_field(f"Median {result.measure}", [each.median("score") for each in summaries], text),
        span("Middle half", 1, 3, "Half of the seeds fall in this range."),
        span("All seeds", 0, 4, "From the lowest to the highest."),
        number_field("Median cost", [each.median("cost") for each in summaries], number),
        number_field("Time", [each.median("seconds") for each in summaries], seconds_text, "For one seed: the median."),
        *[replace(failed, is_wrong=lambda row: summaries[row].failed > 0)] * any(each.failed for each in summaries),
    ]
