"""The classic MNIST recipes, trained in turn and set beside their published figures."""

from functools import partial
from statistics import median

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame

from playground.experiment import Experiment
from playground.files.kept_runs import KeptRun
from playground.files.ladder import LADDER
from playground.files.presets import read_preset
from playground.ui.controls.widgets import column
from playground.ui.painting.number_text import percent
from playground.ui.panels.compare.in_turn import train_in_turn
from playground.ui.panels.compare.job import JobControl, Work
from playground.ui.panels.compare.table import Table, TableCard, number_field, text_field
from playground.ui.panels.compare.wording import seconds_text
from playground.ui.state.workspace import Workspace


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
                lambda share: f"{100 * share:g}%",
                "The test accuracy that the course reports. Whole numbers are approximate.",
            ),
            number_field("Here", here, percent, "The median over the seeds that have been run."),
            number_field(
                "Difference", gaps, "{:+.2f}".format, "How many percentage points above the published figure."
            ),
            number_field("Seeds", [len(runs) or None for runs in results], str, "How many have been run."),
            number_field("Time", seconds, seconds_text, "Spent in the training loop."),
        ]
        self.table.fill(fields, range(len(LADDER)))
