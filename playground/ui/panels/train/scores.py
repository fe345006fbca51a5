"""The final scores of a run that has ended, for each part of the data."""

from PySide6.QtWidgets import QFrame

from playground.run import Scores
from playground.ui.controls.widgets import STRETCH, Line, column, describe, frame, label, row, set_kind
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
        self._name, self.figure, self._detail = Line("caption"), Line("heading"), Line("caption")
        self._name.setText(part)
        self.setLayout(column(self._name, self.figure, self._detail, gap=0))

    def display(self, scores: Scores | None) -> None:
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
        self.setFixedHeight(64)
        self.message = label(kind="muted", wrap=True)
        self.parts = {part: PartScore(part) for part in MEANINGS}
        self._figures = frame(row(*((part, 1) for part in self.parts.values()), gap=4))
        self._heading, self.kept = label(kind="title"), label("best weights", "caption")
        self.kept.setToolTip("Early stopping went back to the weights with the lowest validation cost.")
        heading = column(STRETCH, self._heading, self.kept, STRETCH, gap=0)
        figures = column(STRETCH, self._figures, self.message, STRETCH, gap=0)
        self.setLayout(row(heading, (figures, 1), gap=16, margins=(16, 0, 6, 0)))
        workspace.ticked.connect(self._sync)

    def _sync(self) -> None:
        workspace = self._workspace
        if self._seen == workspace.revision or not self.isVisible():
            return
        self._seen, dataset = workspace.revision, workspace.dataset
        snapshot = workspace.present.snapshot
        status = snapshot.status if snapshot else "ready"
        watched = snapshot and snapshot.validation and snapshot.model.experiment.training.early_stopping != "off"
        ended = status in ("finished", "stopped early") and not workspace.obstacle
        self._figures.setVisible(ended)
        self.message.setVisible(not ended)
        self.kept.setVisible(bool(ended and watched))
        set_kind(self.message, "error" if workspace.obstacle and not workspace.data_error else "muted")
        waiting = "There are none: the run diverged." if status == "diverged" else "They appear here when the run ends."
        self.message.setText("There are no rows to score." if workspace.data_error else workspace.obstacle or waiting)
        if ended and dataset:
            self._heading.setText("Final\naccuracy" if dataset.encoding.classes else "Final\nRMSE")
            for part, score in self.parts.items():
                score.setVisible(part in parts_of(dataset))
                score.display(workspace.present.scores.get(part))
        else:
            self._heading.setText("Final\nscores")
