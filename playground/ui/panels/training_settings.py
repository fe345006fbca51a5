"""The sidebar's Training section."""

from PySide6.QtWidgets import QWidget

from playground.experiment import Training
from playground.ui.forms import FoldedForm, Form, ProblemNote, split_controls
from playground.ui.widgets import column, section
from playground.ui.workspace import Workspace


class TrainingSettings(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        everyday, rare = split_controls(Training)
        self._form = Form(everyday, self._edit)
        self._rare = FoldedForm(rare, self._edit)
        self._problem = ProblemNote(workspace.edit)
        self.setLayout(column(section("Training", self._rare.link("training")), self._problem, self._form, self._rare))
        workspace.changed.connect(self._sync)

    def _edit(self, training: Training) -> None:
        self._workspace.edit(self._workspace.experiment.replace(training=training))

    def _sync(self) -> None:
        training, blueprint = self._workspace.experiment.training, self._workspace.blueprint
        self._form.display(training)
        self._rare.display(training)
        problems = blueprint.problems if blueprint else ()
        self._problem.display(next((problem for problem in problems if problem.place == "training"), None))
