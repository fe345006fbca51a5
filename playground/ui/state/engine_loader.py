"""Loads the engine's kernels in the background. On the first launch, that means compiling them."""

from collections.abc import Callable

from playground import engine
from playground.ui.state.background import Background


class EngineLoader:
    def __init__(self) -> None:
        self.progress: float | None = 0  # None once it has ended
        self.error = ""

    def start(self, worker: Background, ready: Callable[[], None], failed: Callable[[], None]) -> None:
        def report(done: int, total: int) -> None:
            worker.check()
            self.progress = done / total

        def succeed(_: None) -> None:
            self.progress = None
            ready()

        def fail(error: Exception) -> None:
            self.progress, self.error = None, f"The engine could not start: {error}"
            failed()
            raise error

        worker.submit(self, lambda: engine.prepare(report), succeed, fail)
