"""The Evaluate tab: which rows to judge the network on, and the cards that show how it does."""

import time
from dataclasses import replace
from typing import Any

from PySide6.QtGui import QHideEvent

from playground.analysis.report import Choices, Report, Reporter
from playground.data import Dataset, Part
from playground.errors import InputError
from playground.ui import theme
from playground.ui.panels.evaluate.cards import ReportCard
from playground.ui.panels.evaluate.classes import ClassesCard
from playground.ui.panels.evaluate.figures import Figures
from playground.ui.panels.evaluate.matrix import MatrixCard
from playground.ui.panels.evaluate.regression import AgainstActualCard, ResidualsCard, SpreadCard
from playground.ui.panels.evaluate.roc import RocCard
from playground.ui.panels.evaluate.rows import RowsCard
from playground.ui.panels.evaluate.threshold import ThresholdCard
from playground.ui.trainer import parts_of
from playground.ui.view import View
from playground.ui.widgets import Segments, column, frame, label, row, set_kind, tooltip
from playground.ui.workspace import Workspace

LIVE_ROWS = 5000  # the most that are judged while training goes on
PATIENCE = 0.3  # seconds that other rows' results may stay up while these are worked out

PARTS = {
    "Validation": "Held back from training, to choose settings by.\nTest rows are kept for last, as the final exam.",
    "Training": "The network has learned from these rows, so they flatter it.",
    "Test": "Look once, at the very end. If you change settings to suit these rows,\n"
    "they no longer tell you how the network does on new data.",
}
PAGES = {
    "Scores": "The scores and their plots.",
    "Mistakes": "The rows that the network gets most wrong.",
    "All rows": "Every row with its expected and predicted value, to sort and to save.",
}


class Abandoned(Exception):
    """Ends work that nobody is waiting for."""


class EvaluateTab(View):
    heading = "Evaluate"
    least_rest = 0.2

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        set_kind(self, "")
        self.choices = Choices()
        self.report: Report | None = None
        self._reporter = Reporter()
        self._part = "Validation"
        self._dataset: Dataset | None = None
        self._playing = False
        self._chosen_at = self._moment()  # of the part
        self._wanted: tuple[int, Part, int] | None = None  # of which run, which rows and how many
        self._stale_since: float | None = None
        self._progress = 0.0

        self.figures, self.matrix, self.classes, self.rows = Figures(), MatrixCard(), ClassesCard(), RowsCard()
        self.roc, self.threshold = RocCard(lambda: self.classes.picked_class), ThresholdCard()
        self.against, self.residuals, self.spread = AgainstActualCard(), ResidualsCard(), SpreadCard()
        left: list[ReportCard] = [self.matrix, self.against]
        right: list[ReportCard] = [self.classes, self.roc, self.threshold, self.residuals, self.spread, self.rows]
        self._cards = left + right
        self._left = column(self.figures, *((card, 1) for card in left), gap=theme.GAP)
        self._right = column(*((card, 1) for card in right), gap=theme.GAP)
        self._right.setStretchFactor(self.classes, 2)
        self._summary = frame(self._left)
        self._pages.addWidget(frame(row((self._summary, 10), (frame(self._right), 11), gap=theme.GAP)))
        self._pages.addWidget(frame(column(self._hint, margins=60), "card"))
        for card in self._cards:
            card.hide()
            card.chose.connect(self._choose)

        self._part_switch, self._page_switch = Segments(PARTS, self._choose_part), Segments(PAGES, self._turn_page)
        for name, chip in self._part_switch.chips.items():
            chip.setAccessibleName(f"{name} rows")
        theme.set_icon(self._part_switch.chips["Test"], "lock-outline")
        self.why = label(kind="caption", wrap=True)
        self.why.setFixedHeight(30)
        self._bar = frame(row(self._part_switch, (self.why, 1), self._page_switch, gap=theme.GAP))
        self.setLayout(column(self._bar, (self._pages, 1), gap=8))
        self._say("Loading the data…")
        workspace.ticked.connect(self._watch)

    def _choose_part(self) -> None:
        self._part, self._chosen_at = self._part_switch.chosen, self._moment()
        self.invalidate()

    def _moment(self) -> tuple[int, int]:
        snapshot = self.workspace.snapshot
        return self.workspace.frame.generation, snapshot.step if snapshot else 0

    def _turn_page(self) -> None:
        self._choose({"page": self._page_switch.chosen, "cell": None, "order": None})

    def _choose(self, choices: dict[str, Any]) -> None:
        self.choices = replace(self.choices, **choices)
        self.invalidate()

    def hideEvent(self, event: QHideEvent) -> None:
        self._wanted = None
        self.invalidate()

    def _watch(self) -> None:
        if self._playing != self.workspace.frame.playing:
            self._playing = self.workspace.frame.playing
            self.invalidate()  # to change at once between all the rows and a sample
        if self._wanted and self._stale_since and time.perf_counter() > self._stale_since + PATIENCE:
            self.hint(f"Running the network on {self._wanted[2]:,} rows… {self._progress:.0%}")

    def refresh(self) -> None:
        workspace, dataset, snapshot = self.workspace, self.workspace.dataset, self.workspace.snapshot
        if dataset is not self._dataset:
            self._start_afresh(dataset)
        self._bar.setVisible(dataset is not None)
        if dataset is None:
            gone = f"Evaluating needs the data.\n{workspace.data_error}"
            self._say(gone if workspace.data_error else "Loading the data…")
            return
        part = self._settle_part(dataset)
        self._page_switch.chips[self.choices.page].setChecked(True)
        if snapshot is None:
            self._stop_waiting()
            if workspace.obstacle or self.report is None:
                self._say(workspace.obstacle or "Preparing the network…")
            return
        count = min(len(part), LIVE_ROWS) if workspace.frame.playing else len(part)
        wanted, choices = (workspace.frame.generation, part, count), self.choices
        if self._wanted is None or self._wanted[:2] != wanted[:2]:
            self._stale_since, self._progress = time.perf_counter(), 0
        self._wanted = wanted

        def progress(share: float) -> None:
            if self._wanted != wanted or workspace.analyst.closed:
                raise Abandoned
            self._progress = share

        def work() -> Report | str:
            try:
                return self._reporter.report(snapshot.model, dataset, part, count, choices, progress)
            except (InputError, Abandoned) as error:
                return str(error)

        self.compute(work, self._display)

    def _start_afresh(self, dataset: Dataset | None) -> None:
        self._dataset, self._part, self._reporter = dataset, "Validation", Reporter()
        self.threshold.reset()
        self.choices = Choices(self.choices.page)
        self._say("Preparing the network…")

    def _settle_part(self, dataset: Dataset) -> Part:
        parts, playing = parts_of(dataset), self.workspace.frame.playing
        if self._part == "Test" and (playing or self._moment() != self._chosen_at):
            self._part = "Validation"  # each look at the test rows takes a click of its own
        name = self._part if self._part in parts else "Training"
        for each, chip in self._part_switch.chips.items():
            chip.setEnabled(each in parts and not (each == "Test" and playing))
            help = f"{len(parts[each]):,} rows. {PARTS[each]}" if each in parts else "This data has no such rows."
            chip.setToolTip(tooltip(help + "\nPause first." * (each in parts and not chip.isEnabled())))
        self._part_switch.chips[name].setChecked(True)
        why = (
            PARTS[name]
            if len(parts) > 1
            else "No rows are held back, so these are the rows that the network learns from."
        )
        untrained = self.workspace.snapshot and not self.workspace.snapshot.step and name != "Test"
        self.why.setText("The network is still untrained. Press Train, and watch these change." if untrained else why)
        return parts[name]

    def _stop_waiting(self) -> None:
        self._wanted = self._stale_since = None

    def _say(self, text: str) -> None:
        self.report = None
        self._stop_waiting()
        self.hint(text)

    def _display(self, report: Report | str) -> None:
        if isinstance(report, str):
            if report:
                self._say(report)
            return
        self.report, self._stale_since = report, None
        page, classes = report.choices.page, len(report.evaluation.dataset.encoding.classes)
        shown: list[ReportCard] = [] if page == "All rows" else [self.matrix if classes else self.against]
        if page != "Scores":
            shown += [self.rows]
        else:
            shown += [self.roc, *[self.threshold] * (classes == 2)] if classes else [self.residuals, self.spread]
        if (classes and page == "Scores") or (classes == 2 and page == "Mistakes"):
            shown += [self.classes]
            side, place = (self._left, -1) if classes == 2 else (self._right, 0)
            if side.indexOf(self.classes) < 0:
                side.insertWidget(place, self.classes, 2)
        for card in self._cards:
            if card not in shown:
                card.hide()
        self._summary.setVisible(page != "All rows")
        self.figures.display(report.evaluation)
        for card in shown:
            card.show()
            card.display(report)
        self.hint("")
