"""The sidebar's Training section."""

from collections.abc import Iterator

from PySide6.QtWidgets import QWidget

from playground.experiment import Training
from playground.ui.controls import numbers
from playground.ui.controls.forms import FoldedForm, Form, ProblemNote, spelling, split_controls
from playground.ui.controls.widgets import column, label, section, show_text
from playground.ui.panels.sidebar.augmentation_settings import AugmentationSettings
from playground.ui.state.workspace import Workspace


def _unusual(training: Training) -> Iterator[str]:
    """The folded settings that are not at their defaults, so that none is at work unseen. The header has the seed."""
    usual = Training(seed=training.seed)
    for control in split_controls(Training)[1]:
        if (value := getattr(training, control.name)) != getattr(usual, control.name) and control.matters(training):
            yield f"{control.setting.label}: {spelling(value) if isinstance(value, str) else numbers.shown(value)}"


class TrainingSettings(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        everyday, rare = split_controls(Training)
        self._form = Form(everyday, self._edit)
        self._rare = FoldedForm(rare, self._edit)
        self._unusual = label(kind="caption", wrap=True)
        self._problem = ProblemNote(workspace.edit)
        more = self._rare.link("training")
        more.clicked.connect(self._sync)
        title = section("Training", more)
        self.setLayout(
            column(title, self._problem, self._form, self._unusual, self._rare, AugmentationSettings(workspace))
        )
        workspace.changed.connect(self._sync)

    def _edit(self, training: Training) -> None:
        self._workspace.edit(self._workspace.experiment.replace(training=training))

    def _sync(self) -> None:
        training, blueprint = self._workspace.experiment.training, self._workspace.blueprint
        self._form.display(training)
        self._rare.display(training)
        unseen = _unusual(training) if self._rare.isHidden() else ()
        show_text(self._unusual, "  ·  ".join(each.replace(" ", "\N{NO-BREAK SPACE}") for each in unseen))
        problems = blueprint.problems if blueprint else ()
        self._problem.display(next((problem for problem in problems if problem.place == "training"), None))
