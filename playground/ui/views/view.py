"""The base of every panel that shows the run."""

import time
from collections.abc import Callable

from playground.data import Encoding
from playground.ui.state.background import Job
from playground.ui.state.trainer import HEAVY_PARAMETERS
from playground.ui.state.workspace import Workspace
from playground.ui.views.card import Card

REST = 15  # while training is flat out, a view waits this many times as long as its last computation took
LIGHT_ROWS = 20_000  # a small network with no more rows than this leaves the views a core of their own


class View(Card):
    """A card that is refreshed only while it is showing, and skips the frames that it is too slow for."""

    least_rest: float = 0  # seconds between computations, while training is flat out

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self._seen = -1
        self._job: Job | None = None
        self._job_began = 0.0
        self._generation = -1
        workspace.ticked.connect(self._catch_up)

    @staticmethod
    def suits(encoding: Encoding) -> bool:
        return True

    def refresh(self) -> None:
        """Show the workspace as it is now. Anything that runs the network must go through `compute`."""
        raise NotImplementedError

    def compute[Result](self, work: Callable[[], Result], done: Callable[[Result], None]) -> None:
        """Do the work off the GUI thread. Its result is dropped if another network has replaced this one by then."""
        generation = self.workspace.frame.generation

        def deliver(result: Result) -> None:
            if self.workspace.frame.generation == generation:
                done(result)
                if self.workspace.past:  # the handle may have moved on, and the next tick is a frame away
                    self._catch_up()

        self._job, self._job_began = self.workspace.analyst.submit(self, work, deliver), time.perf_counter()

    def invalidate(self) -> None:
        """Refresh at the next tick, and drop any result on its way. For when the view's own choices change."""
        self.workspace.analyst.cancel(self)
        self._seen, self._job = -1, None

    def outdate(self) -> None:
        """Refresh at the next chance, but still show any result that is on its way."""
        self._seen = -1

    def restyle(self) -> None:
        self.invalidate()

    def _is_light(self) -> bool:
        plan = self.workspace.blueprint
        return bool(plan and plan.parameters <= HEAVY_PARAMETERS and plan.task.training_rows <= LIGHT_ROWS)

    def _catch_up(self) -> None:
        workspace = self.workspace
        if self._generation != workspace.frame.generation:
            self._generation = workspace.frame.generation
            self.invalidate()
        if self._seen == workspace.revision or not self.isVisible() or self.window().isMinimized():
            return
        if self._job and workspace.engine_progress is None:
            rest = max(self.least_rest, 0 if self._is_light() else REST * self._job.seconds)
            resting = workspace.frame.flat_out and time.perf_counter() < self._job_began + rest
            if resting or workspace.analyst.busy(self):
                return
        self._seen = workspace.revision
        self.refresh()
