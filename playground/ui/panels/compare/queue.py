"""Experiments that train in turn: any that the user lines up, and the MNIST ladder."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import median

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QMenu

from playground.analysis.differences import differences
from playground.analysis.trials import Stopped, in_turn
from playground.errors import InputError
from playground.experiment import Experiment
from playground.files.kept_runs import KeptRun
from playground.files.ladder import LADDER
from playground.files.presets import CHAPTERS, read_preset
from playground.ui import theme
from playground.ui.filing import filing_of
from playground.ui.keeper import PARTS, Keeper
from playground.ui.number_text import percent
from playground.ui.panels.compare.job import JobControl, Progress, Work
from playground.ui.panels.compare.table import Table, TableCard, number_field, setting_field, text_field
from playground.ui.panels.compare.wording import score_text, seconds_text
from playground.ui.trainer import parts_of
from playground.ui.widgets import action, button, column
from playground.ui.workspace import Workspace

MOST_DIFFERENCES = 4
LADDER_HEIGHT = 342  # its rows, with the heading and the button


def train_in_turn(keeper: Keeper, experiments: Sequence[Experiment], stopped: Stopped) -> Iterator[Progress]:
    """The result is the runs that have ended. One that is stopped on the way is kept too, as far as it came."""
    ended: tuple[KeptRun, ...] = ()
    run = None
    for place, run in in_turn(experiments, stopped):
        if run.status != "ready":
            parts = parts_of(run.dataset) if run.status != "diverged" else {}
            ended += (KeptRun.of(run.snapshot(), {PARTS[name]: run.scores(part) for name, part in parts.items()}),)
            keeper.keep(ended[-1])
        epoch = f"epoch {int(run.epoch):,} of {run.end_epoch:,}"
        text = f"{place + 1} of {len(experiments)}: {_title(run.experiment)}, {epoch}."
        share = (place + run.epoch / max(run.end_epoch, 1)) / len(experiments)
        yield Progress(share, "Done. They are among the runs." if len(ended) == len(experiments) else text, ended)
    if run and run.status == "ready" and run.step:
        keeper.keep(KeptRun.of(run.snapshot(), {}))


def _title(experiment: Experiment) -> str:
    return experiment.title or Path(experiment.data.source).stem


class Queue(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.waiting: list[Experiment] = []
        self.ended: list[KeptRun] = []
        self.table = Table("Queued experiments")
        self.job = JobControl(workspace, "Run the queue", "Train each of these in turn, at full speed.", self._plan)
        self.job.advanced.connect(self._advance)
        self.job.busy_changed.connect(self._display)
        self.table.selectionModel().selectionChanged.connect(self._offer)
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._list_presets)
        self._add = button("Add", "Line up the editor's experiment, or a preset.", self._menu, "plus", "link")
        self._remove = button("Remove", "Take this out of the queue.", self._take_out, "close", "link")
        self.card = TableCard("Queue", column((self.table, 1), self.job), self._add, self._remove)
        self.setLayout(column(self.card))
        self._display()

    def _list_presets(self) -> None:
        self._menu.clear()
        for old in self._menu.findChildren(QMenu):
            old.deleteLater()
        help = "As it is now. Change a setting and add it again, to line up variations."
        action(self._menu, "The experiment in the editor", help, lambda: self._line_up(self._workspace.experiment))
        self._menu.addSeparator()
        for chapter, names in {**CHAPTERS, "Your presets": filing_of(self).own_presets()}.items():
            menu = self._menu.addMenu(chapter)
            menu.setEnabled(bool(names))
            for name in names:
                action(menu, Path(name).stem, "", partial(self._line_up, name))

    def _line_up(self, preset: Experiment | str) -> None:
        try:
            self.waiting.append(read_preset(preset) if isinstance(preset, str) else preset)
        except InputError as error:
            self.card.note.setText(str(error))
        else:
            self.job.say("")
            self.card.note.setText("")
            self._display()

    def _take_out(self) -> None:
        if (place := self.table.picked) is not None:
            self.ended.pop(place) if place < len(self.ended) else self.waiting.pop(place - len(self.ended))
            self._display()

    def _plan(self) -> Work:
        if not self.waiting:
            raise InputError("Everything here has been trained. Add another first.")
        self.ended = []
        return partial(train_in_turn, self._workspace.keeper, tuple(self.waiting))

    def _advance(self, ended: tuple[KeptRun, ...]) -> None:
        if fresh := len(ended) - len(self.ended):
            self.ended, self.waiting = list(ended), self.waiting[fresh:]
            self._display()

    def _display(self) -> None:
        experiments = [run.experiment for run in self.ended] + self.waiting
        results = [_result(run) for run in self.ended] + ["Waiting"] * len(self.waiting)
        if self.job.busy and self.waiting:
            results[len(self.ended)] = "Training…"
        settings = [setting_field(experiments, label) for label in differences(experiments)[:MOST_DIFFERENCES]]
        fields = [text_field("Experiment", [*map(_title, experiments)]), *settings, text_field("Result", results)]
        self.table.fill(fields, range(len(experiments)))
        self.card.hint("" if experiments else "Add presets, or variations on the experiment in the editor.")
        self._offer()

    def _offer(self) -> None:
        self._add.setEnabled(not self.job.busy)
        self._remove.setEnabled(not self.job.busy and self.table.picked is not None)


def _result(run: KeptRun) -> str:
    name = "Validation" if "validation" in run.scores else "Training"
    if not (score := run.scores.get(PARTS[name])):
        return run.status.capitalize()
    classifies = run.measure == "accuracy"
    return f"{name} {'accuracy' if classifies else 'RMSE'} {score_text(score.score, classifies)}"


class Ladder(QFrame):
    """Its results are looked up among the kept runs, so they outlast a restart, and a lesson trained by hand counts."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._keeper = workspace.keeper
        self._presets = [read_preset(rung.preset) for rung in LADDER]
        self.table = Table("Ladder results")
        self.job = JobControl(workspace, "Run the ladder", "Train every rung that has no result yet.", self._plan)
        self.job.say("From one layer to convolutions. It takes a few minutes.")
        self.card = TableCard("The MNIST ladder", column((self.table, 1), self.job))
        self.card.note.setText("Accuracy on the 10,000 test images")
        self.setLayout(column(self.card))
        self._keeper.changed.connect(self._display)

    def showEvent(self, event: QShowEvent) -> None:
        self._keeper.refresh()
        self._display()

    def _results(self) -> list[list[KeptRun]]:
        """For each rung, the latest whole run of each seed."""

        def recipe(experiment: Experiment) -> object:
            return experiment.data, experiment.layers, experiment.output, experiment.training.replace(seed=0)

        rungs: dict[object, dict[int, KeptRun]] = {recipe(preset): {} for preset in self._presets}
        for run in self._keeper.runs or ():
            training = run.experiment.training
            whole = run.epochs == training.epochs and "test" in run.scores and not run.adjusted
            if whole and run.experiment.data.source == "mnist":
                rungs.get(recipe(run.experiment), {}).setdefault(training.seed, run)
        return [list(runs.values()) for runs in rungs.values()]

    def _plan(self) -> Work:
        """Once every rung has a result, the next click adds another seed."""
        seeds = [{run.experiment.training.seed for run in runs} for runs in self._results()]
        lined_up = [
            preset.with_training(seed=min(set(range(len(used) + 1)) - used))
            for preset, used in zip(self._presets, seeds, strict=True)
            if len(used) == min(map(len, seeds))
        ]
        return partial(train_in_turn, self._keeper, lined_up)

    def _display(self) -> None:
        if not self.isVisible():
            return
        results = self._results()
        here = [median(run.scores["test"].score for run in runs) if runs else None for runs in results]
        published = [rung.published for rung in LADDER]
        gaps = [
            100 * (ours - theirs) if ours and theirs else None for ours, theirs in zip(here, published, strict=True)
        ]
        seconds = [median(run.train_seconds for run in runs) if runs else None for runs in results]
        fields = [
            text_field("Lesson", [preset.title for preset in self._presets]),
            text_field("Preset", [rung.preset for rung in LADDER]),
            number_field(
                "Published",
                published,
                percent,
                "The test accuracy that the course reports. Whole numbers are approximate.",
            ),
            number_field("Here", here, percent, "The median over the seeds that have been run."),
            number_field("Points", gaps, "{:+.2f}".format, "How far above the published figure."),
            number_field("Seeds", [len(runs) or None for runs in results], str),
            number_field("Time", seconds, seconds_text, "Spent in the training loop."),
        ]
        self.table.fill(fields, range(len(LADDER)))


class QueuePage(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.queue, self.ladder = Queue(workspace), Ladder(workspace)
        self.ladder.setFixedHeight(LADDER_HEIGHT)
        self.setLayout(column((self.queue, 1), self.ladder, gap=theme.GAP))
