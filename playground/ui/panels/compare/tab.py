"""The Compare tab's pages, each built when it is first chosen."""

from playground.ui.controls.pages import Makers, Pages
from playground.ui.panels.compare.fair import FairPage
from playground.ui.panels.compare.queue import QueuePage
from playground.ui.panels.compare.runs import RunsPage
from playground.ui.panels.compare.search import SearchPage
from playground.ui.state.workspace import Workspace

PAGES: Makers = {
    "Runs": (RunsPage, "Every run is kept. Tick some to overlay them and to see how their settings differ."),
    "Queue": (QueuePage, "Train several experiments in turn. Each result is kept among the runs."),
    "Fair test": (FairPage, "One run can be lucky. Try each value of a setting on the same seeds."),
    "Search": (SearchPage, "Let Optuna look for better settings. It never sees the test rows."),
}


class CompareTab(Pages):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, PAGES, explained=True)
