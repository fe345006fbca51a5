"""The Compare tab's parts, each built when it is first chosen."""

from playground.ui.pages import Makers, Pages
from playground.ui.panels.compare.fair import FairPart
from playground.ui.panels.compare.queue import QueuePart
from playground.ui.panels.compare.runs import RunsPart
from playground.ui.panels.compare.search import SearchPart
from playground.ui.workspace import Workspace

PARTS: Makers = {
    "Runs": (RunsPart, "Every run is kept. Tick some to overlay them and to see how their settings differ."),
    "Queue": (QueuePart, "Train several experiments in turn. Each result is kept among the runs."),
    "Fair test": (FairPart, "One run can be lucky. Try each value of a setting on the same seeds."),
    "Search": (SearchPart, "Let Optuna look for better settings. It never sees the test rows."),
}


class CompareTab(Pages):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, PARTS, explained=True)
