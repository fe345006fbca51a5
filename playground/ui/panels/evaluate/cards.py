"""What the tab's cards have in common."""

from typing import Any

from PySide6.QtCore import Signal

from playground.analysis.evaluation import Evaluation
from playground.analysis.report import Report
from playground.ui.views.card import Card


class ReportCard(Card):
    chose = Signal(object)  # a dict of some fields of `Choices`

    def display(self, report: Report) -> None:
        raise NotImplementedError

    def choose(self, **choices: Any) -> None:
        self.chose.emit(choices)


def coverage(evaluation: Evaluation) -> str:
    """Says so if it is only a sample of the rows."""
    some, every = len(evaluation.expected), len(evaluation.part)
    return f"{some:,} of {every:,} rows while it trains" if some < every else ""
