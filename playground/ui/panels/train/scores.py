"""The final scores of a run that has ended, for each part of the data."""

from PySide6.QtWidgets import QFrame

from playground.run import Scores
from playground.ui.controls.widgets import STRETCH, Glyph, Line, column, describe, frame, label, row, set_kind
from playground.ui.painting.number_text import number, percent
from playground.ui.state.trainer import parts_of
from playground.ui.state.workspace import Workspace

MEANINGS = {
    "Training": "On the rows that the network learned from.",
    "Validation": "On rows held back from training, to watch it and to choose settings by.",
    "Test": "On rows that were used for nothing else: the fairest guess at how it does on new data.",
}


class PartScore(QFrame):
    def __init__(self, part: str) -> None:
        super().__init__()
        describe(self, f"{part} score", MEANINGS[part])
        self._part = part
        self._name, self.figure, self._detail = Line("caption"), label(kind="figure"), Line("muted")
        self.setLayout(column(self._name, row(self.figure, (self._detail, 1), gap=9), gap=0))

    def display(self, scores: Scores | None, classifying: bool) -> None:
        self._name.setText(f"{self._part} {'accuracy' if classifying else 'RMSE'}")
        if scores is None:
            figure, detail = "…", ""
        elif scores.accuracy is not None:
            figure, detail = percent(scores.accuracy), f"cost {number(scores.cost)}"
        else:
            figure, detail = number(scores.rmse or 0), "" if scores.r2 is None else f"R² {scores.r2:.3f}"
        self.figure.setText(figure)
        self._detail.setText(detail)


class FinalScores(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._seen = -1
        set_kind(self, "card")
        self.setAccessibleName("Final scores")
        self.setFixedHeight(56)
        self.message = label(kind="muted", wrap=True)
        self.parts = {part: PartScore(part) for part in MEANINGS}
        self._figures = frame(row(*((part, 1) for part in self.parts.values()), gap=12))
        heading = row(Glyph("flag-checkered", "accent", 20), label("Final scores", "title"), gap=8)
        figures = column(STRETCH, self._figures, self.message, STRETCH, gap=0)
        self.setLayout(row(heading, (figures, 1), gap=28, margins=(16, 0, 12, 0)))
        workspace.ticked.connect(self._sync)

    def _sync(self) -> None:
        workspace = self._workspace
        if self._seen == workspace.revision or not self.isVisible():
            return
        self._seen, dataset = workspace.revision, workspace.dataset
        status = workspace.present.snapshot.status if workspace.present.snapshot else "ready"
        ended = status in ("finished", "stopped early") and not workspace.obstacle
        self._figures.setVisible(ended)
        self.message.setVisible(not ended)
        set_kind(self.message, "error" if workspace.obstacle and not workspace.unpainted else "muted")
        waiting = "There are none: the run diverged." if status == "diverged" else "They appear here when the run ends."
        self.message.setText(workspace.obstacle or waiting)
        if ended and dataset:
            for part, score in self.parts.items():
                score.setVisible(part in parts_of(dataset))
                score.display(workspace.present.scores.get(part), bool(dataset.encoding.classes))
