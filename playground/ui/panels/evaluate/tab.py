"""The Evaluate tab: which rows to judge the network on, and the cards that show how it does."""

import time
from dataclasses import replace
from typing import Any, cast

from PySide6.QtGui import QHideEvent

from playground.analysis.report import Choices, Page, Report, Reporter
from playground.data import Dataset, Part
from playground.errors import InputError
from playground.experiment import Blueprint
from playground.ui import theme
from playground.ui.controls.widgets import Segments, column, frame, row, set_kind
from playground.ui.panels.evaluate.cards import ReportCard
from playground.ui.panels.evaluate.classes import ClassesCard
from playground.ui.panels.evaluate.figures import Figures
from playground.ui.panels.evaluate.matrix import MatrixCard
from playground.ui.panels.evaluate.parts import PartChoice
from playground.ui.panels.evaluate.regression import AgainstExpectedCard, ResidualsCard, SpreadCard
from playground.ui.panels.evaluate.roc import RocCard
from playground.ui.panels.evaluate.rows import RowsCard
from playground.ui.panels.evaluate.threshold import ThresholdCard
from playground.ui.state.background import Unwanted
from playground.ui.state.workspace import Workspace
from playground.ui.views.view import View

LIVE_ROWS = 5000  # the most that are judged while training goes on
LIVE_MULTIPLICATIONS = 2e9  # a costly network gets fewer, down to a tenth, or its scores would lag far behind it
PATIENCE = 0.3  # seconds that other rows' results may stay up while these are worked out

PAGES = {
    "Scores": "The scores and their plots.",
    "Mistakes": "The rows that the network gets most wrong.",
    "All rows": "Every row with its expected and predicted value, to sort and to save.",
}


class EvaluateTab(View):
    heading = "Evaluate"
    least_rest = 0.2

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        set_kind(self, "")
        self.choices = Choices()
        self.report: Report | None = None
        self._reporter = Reporter()
        self._dataset: Dataset | None = None
        self._playing = False
        self._wanted: tuple[int, Part, int] | None = None  # of which run, which rows and how many
        self._stale_since: float | None = None
        self._progress = 0.0

        self.figures = Figures()
        self._cards: dict[type[ReportCard], ReportCard] = {}
        self._shown: list[ReportCard] = []
        self._left, self._right = column(self.figures, gap=theme.GAP), column(gap=theme.GAP)
        self._summary = frame(self._left)
        self._pages.addWidget(frame(row((self._summary, 5), (frame(self._right), 6), gap=theme.GAP)))
        self._pages.addWidget(frame(column(self._hint, margins=60), "card"))

        self.parts, self._page_switch = PartChoice(workspace, self.invalidate), Segments(PAGES, self._turn_page)
        self._bar = frame(row((self.parts, 1), self._page_switch, gap=theme.GAP))
        self.setLayout(column(self._bar, (self._pages, 1), gap=8))
        self._say("Loading the data…")
        workspace.ticked.connect(self._watch)

    def card[SomeCard: ReportCard](self, kind: type[SomeCard]) -> SomeCard:
        """Each is built when it is first needed, as a plot takes a while."""
        if kind not in self._cards:
            card = self._cards[kind] = kind()
            card.setParent(self)
            card.chose.connect(self._choose)
            theme.restyle(card)
        return cast(SomeCard, self._cards[kind])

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
            gone = workspace.obstacle if workspace.unpainted else f"Evaluating needs the data.\n{workspace.data_error}"
            self._say(gone if workspace.data_error else "Loading the data…")
            return
        part = self.parts.settle(dataset)
        self._page_switch.chips[self.choices.page].setChecked(True)
        if snapshot is None:
            self._stop_waiting()
            if workspace.obstacle or self.report is None:
                self._say(workspace.obstacle or "Preparing the network…")
            return
        count = min(len(part), _live_rows(snapshot.model.blueprint)) if workspace.frame.playing else len(part)
        wanted, choices = (workspace.frame.generation, part, count), self.choices
        if self._wanted is None or self._wanted[:2] != wanted[:2]:
            self._stale_since, self._progress = time.perf_counter(), 0
        self._wanted = wanted

        def progress(share: float) -> None:
            """Unlike `analyst.check`, it lets the answers for the same rows be finished, as the next job needs them."""
            if self._wanted != wanted or workspace.analyst.closed:
                raise Unwanted
            self._progress = share

        def work() -> Report | str:
            try:
                return self._reporter.report(snapshot.model, dataset, part, count, choices, progress)
            except InputError as error:
                return str(error)

        self.compute(work, self._display)

    def _start_afresh(self, dataset: Dataset | None) -> None:
        self._dataset, self._reporter = dataset, Reporter()
        self.parts.reset()
        self.choices = Choices(self.choices.page)
        self._say("Preparing the network…")

    def _stop_waiting(self) -> None:
        self._wanted = self._stale_since = None

    def _say(self, text: str) -> None:
        self.report = None
        self._stop_waiting()
        self.hint(text)

    def _display(self, report: Report | str) -> None:
        if isinstance(report, str):
            self._say(report)
            return
        self.report, self._stale_since = report, None
        self._arrange(report.choices.page, len(report.evaluation.dataset.encoding.classes))
        self.figures.display(report.evaluation)
        for card in self._shown:
            card.display(report)
        self.hint("")

    def _arrange(self, page: Page, classes: int) -> None:
        left, right = ([self.card(kind) for kind in side] for side in _cards_for(page, classes))
        if left + right == self._shown:
            return
        for card in self._shown:
            if card not in left + right:
                card.hide()
        self._shown = left + right
        for side, cards in [(self._left, left), (self._right, right)]:
            for card in cards:
                side.addWidget(card, 2 if isinstance(card, ClassesCard) else 1)
                card.show()
        self._summary.setVisible(bool(left))


def _live_rows(blueprint: Blueprint) -> int:
    affordable = LIVE_MULTIPLICATIONS / sum(placed.multiplications for placed in blueprint.layers)
    return int(min(max(round(affordable, -2), LIVE_ROWS / 10), LIVE_ROWS))


def _cards_for(page: Page, classes: int) -> tuple[list[type[ReportCard]], list[type[ReportCard]]]:
    """Those on the left, and those on the right."""
    left: list[type[ReportCard]]
    right: list[type[ReportCard]]
    if not classes:
        left, right = [AgainstExpectedCard], [ResidualsCard, SpreadCard]
    elif classes == 2:
        left, right = [MatrixCard, ClassesCard], [RocCard, ThresholdCard]
    else:
        left, right = [MatrixCard], [ClassesCard, RocCard]
    return (left, right) if page == "Scores" else (left if page == "Mistakes" else [], [RowsCard])
