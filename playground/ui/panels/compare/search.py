"""Search: ranges to edit, the cost of each trial as it comes in, and the best settings a click from the editor."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg

from playground.analysis.listing import Field
from playground.analysis.search_space import ACTIVATIONS, RANGES, Space, Trial, best_of
from playground.analysis.shown_rows import padded_range
from playground.analysis.trials import Scorer, Stopped
from playground.data import Dataset
from playground.data.notes import counted
from playground.errors import InputError
from playground.experiment import Experiment
from playground.ui import theme
from playground.ui.controls.forms import NumberBox, spelling
from playground.ui.controls.widgets import button, column, describe, grid, label, row
from playground.ui.painting.number_text import number
from playground.ui.panels.compare.job import Progress, Work
from playground.ui.panels.compare.table import Table, TableCard, number_field, text_field
from playground.ui.panels.compare.trials_page import Chips, ResultPlot, TrialsPage
from playground.ui.panels.compare.wording import score_text, setting_text
from playground.ui.plots import pen
from playground.ui.state.workspace import Workspace


@dataclass(frozen=True)
class Result:
    experiment: Experiment
    scorer: Scorer
    planned: int
    trials: Sequence[Trial]


class Convergence(ResultPlot[Result]):
    heading = "Convergence"

    def __init__(self) -> None:
        super().__init__("Each trial will be a dot here.\nThe search learns from them where to look next.")
        self.plot.up.logarithmic = self.plot.across.counting = True
        self.dots = {state: self.plot.add(pg.ScatterPlotItem(antialias=True)) for state in ("pruned", "complete")}
        self.best = self.plot.add(pg.PlotCurveItem())

    def draw(self, result: Result) -> None:
        colours, heights = theme.colours(), []
        for state, colour in {"pruned": colours.faint, "complete": colours.accent}.items():
            points = [(each.number, each.outcome.cost) for each in result.trials if each.outcome.state == state]
            x, costs = np.array(sorted(points), float).reshape(-1, 2).T
            y = np.log10(costs.clip(1e-12))
            self.dots[state].setData(x=x, y=y, size=7, brush=colour, pen=pen(colours.card, 0.7))
            heights += y.tolist()
        steps = np.r_[x, max(each.number for each in result.trials)].repeat(2)[1:-1]
        self.best.setData(steps, np.minimum.accumulate(y).repeat(2), pen=pen(colours.ink, 2), antialias=True)
        keys = [("Best", colours.ink, "line"), ("Complete", colours.accent, "o"), ("Pruned", colours.faint, "o")]
        self.legend.display(keys)
        self.plot.name_axes("Trial", f"Cost on {result.scorer.rows}")
        self.plot.set_limits(padded_range(np.array([0, result.planned]), 0.02), padded_range(np.array(heights or [0])))

    def explain(self, result: Result, across: float, up: float) -> str:
        if not (trial := next((each for each in result.trials if each.number == round(across)), None)):
            return ""
        outcome = trial.outcome
        return f"Trial {trial.number}: {outcome.reason if outcome.cost is None else number(outcome.cost)}"


class SearchPage(TrialsPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(
            workspace, "Start searching", "Try settings from these ranges, pruning the hopeless.", "trials"
        )
        self.result: Result | None = None
        self._usual: Space | None = None
        self._edits: dict[str, tuple[Any, Any]] = {}  # the user's ranges, which outlast a change of data
        self._boxes = {name: (NumberBox(control), NumberBox(control)) for name, control in RANGES.items()}
        ranges = grid(theme.GAP, 3)
        for place, (name, boxes) in enumerate(self._boxes.items()):
            setting = RANGES[name].setting
            for end, box in enumerate(boxes):
                describe(box, f"{setting.label} {('from', 'to')[end]}", f"{setting.help} Equal ends fix it.")
                box.edited.connect(partial(self._edit, name, end))
            ends = row((boxes[0], 1), label("to", "caption"), (boxes[1], 1), gap=5)
            ranges.addLayout(column(label(setting.label, "caption"), ends, gap=2), *divmod(place, 2))
        self._activations = Chips(ACTIVATIONS, Space.activations)
        self.convergence, self.table = Convergence(), Table("Trials so far")
        self.table.selectionModel().selectionChanged.connect(self._offer)
        self._use_picked = button("Use this one", "Put the chosen trial in the editor.", self._take_picked, kind="link")
        self._use_best = button("Use the best", "Put the best trial in the editor.", self._take_best, "import", "link")
        self.card = TableCard("Trials", self.table, self._use_picked, self._use_best)
        self.card.hint("Trials replace the dense layers, and keep the editor's data, optimiser and epochs.")
        activations = column(label("Activations", "caption"), self._activations, gap=2)
        self.lay_out("Where to look", column(ranges, activations, gap=6), self.convergence, self.card)
        self.job.advanced.connect(self._display)
        self._offer()

    def follow(self, experiment: Experiment, dataset: Dataset) -> None:
        if (usual := Space.suiting(experiment, dataset)) != self._usual:
            self._usual = usual
            self._show_ranges()

    def plan(self, experiment: Experiment) -> Work:
        space, effort = replace(self._space(), activations=tuple(self._activations.values())).checked(), self.effort

        self.table.pick(None)

        def work(stopped: Stopped) -> Iterator[Progress]:
            from playground.analysis.search import Search  # imports Optuna

            scorer = Scorer.of(experiment.data, effort.fold_count)
            trials: tuple[Trial, ...] = ()
            yield Progress(0, "Training the first trials…")
            for trial in Search(experiment, space, scorer).run(effort.trials, stopped):
                trials += (trial,)
                result = Result(experiment, scorer, effort.trials, trials)
                yield Progress(
                    len(trials) / effort.trials, f"{len(trials):,} of {counted(effort.trials, 'trial')}.", result
                )

        return work

    def _space(self) -> Space:
        assert self._usual
        return self._usual.with_ranges(self._edits)

    def _edit(self, name: str, end: int, entry: Any) -> None:
        assert self._usual
        low, high = self._space().range(name)
        try:
            self._edits[name] = self._usual.with_ranges({name: (low, entry) if end else (entry, high)}).range(name)
            self.job.say("")
        except InputError as error:
            self.job.say(str(error).replace(name, RANGES[name].setting.label, 1), fault=True)
        self._show_ranges()

    def _show_ranges(self) -> None:
        space = self._space()
        for name, boxes in self._boxes.items():
            for box, value in zip(boxes, space.range(name), strict=True):
                box.display(value)

    def _trial(self, place: int) -> Trial:
        assert self.result
        return self.result.trials[place]

    def _take_picked(self) -> None:
        self._take(None if self.table.picked is None else self._trial(self.table.picked))

    def _take_best(self) -> None:
        self._take(best_of(self.result.trials) if self.result else None)

    def _take(self, trial: Trial | None) -> None:
        if trial and self.result:
            self.workspace.restart(trial.choice.applied_to(self.result.experiment))

    def _offer(self) -> None:
        self._use_picked.setVisible(self.table.picked is not None)
        self._use_best.setEnabled(bool(self.result and best_of(self.result.trials)))

    def _display(self, result: Result) -> None:
        self.result, outcomes = result, [trial.outcome for trial in result.trials]
        self.convergence.display(result)
        ranked = sorted(
            range(len(outcomes)), key=lambda at: (outcomes[at].state != "complete", _cost(result.trials[at]))
        )
        self.table.fill(_fields(result), ranked)
        self.card.note.setText(f"{result.scorer.datasets[0].title}, scored on {result.scorer.rows}")
        self.card.hint("")
        self._offer()


def _cost(trial: Trial) -> tuple[float, int]:
    return np.inf if trial.outcome.cost is None else trial.outcome.cost, trial.number


def _fields(result: Result) -> list[Field]:
    trials, classifies = result.trials, result.scorer.classifies
    outcomes = [trial.outcome for trial in trials]
    settings = [
        number_field(control.setting.label, [getattr(trial.choice, name) for trial in trials], setting_text)
        for name, control in RANGES.items()
    ]
    states = "Pruned trials were given up early, with the scores shown. Failed ones diverged, or were too large."
    state = text_field("State", [outcome.state.capitalize() for outcome in outcomes], states)
    return [
        number_field("Trial", [trial.number for trial in trials], str),
        replace(state, is_wrong=lambda row: outcomes[row].state == "failed"),
        number_field("Cost", [outcome.cost for outcome in outcomes], number, "What the search lowers."),
        number_field(
            "Accuracy" if classifies else "RMSE",
            [outcome.score for outcome in outcomes],
            partial(score_text, classifies=classifies),
        ),
        *settings,
        text_field("Activation", [spelling(trial.choice.activation) for trial in trials]),
    ]
