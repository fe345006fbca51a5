"""The three numbers that sum up an evaluation."""

import math

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy

from playground.analysis.evaluation import Classified, Evaluation
from playground.analysis.listing import shown
from playground.analysis.metrics import mean_of_known
from playground.ui import theme
from playground.ui.controls.widgets import STRETCH, Line, column, describe, row, set_kind
from playground.ui.painting.number_text import number, percent

Figure = tuple[str, str, str]  # name, value and meaning


def _figures(evaluation: Evaluation) -> list[Figure]:
    if not isinstance(evaluation, Classified):
        errors, units = evaluation.errors, f"In units of {evaluation.dataset.encoding.target_name}."
        r2 = "–" if math.isnan(errors.r2) else number(errors.r2)
        return [
            ("RMSE", number(errors.rmse), f"The root of the mean squared miss, so large misses count most. {units}"),
            ("MAE", number(errors.mae), f"The mean size of a miss. {units}"),
            ("R²", r2, "1 is perfect, and 0 is no better than always answering the mean."),
        ]
    confusion, mean = evaluation.confusion, "" if len(evaluation.curves) == 2 else "Mean "
    return [
        ("Accuracy", percent(confusion.accuracy), "The share of rows that get the right answer."),
        ("Mean F1", percent(mean_of_known(confusion.f1)), "Each class counts alike, however few rows it has."),
        (f"{mean}ROC area", shown(mean_of_known(evaluation.areas), ".4f"), "1 is perfect, and 0.5 is guessing."),
    ]


class Figures(QFrame):
    def __init__(self) -> None:
        super().__init__()
        set_kind(self, "card")
        self.setFixedHeight(56)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._lines = [(Line("caption"), Line()) for _ in range(3)]
        for _, value in self._lines:
            value.setFont(theme.steady_font(*theme.TYPE["figure"]))
        self.setLayout(
            row(*((column(STRETCH, *lines, STRETCH, gap=0), 1) for lines in self._lines), margins=(16, 0, 12, 0))
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Unless a label's size is fixed, each new text has the whole tab laid out and painted a second time."""
        for _, value in self._lines:
            value.setFixedSize(max(1, self.width() // 3 - 16), value.sizeHint().height())

    def display(self, evaluation: Evaluation) -> None:
        for (caption, figure), (name, value, meaning) in zip(self._lines, _figures(evaluation), strict=True):
            caption.setText(name)
            figure.setText(value)
            describe(figure, f"{name} of these rows", meaning)
