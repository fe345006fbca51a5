"""Slows a run down enough to watch, and measures how fast it really goes."""

from collections import deque

DEFAULT_SECONDS = 10.0
_MEMORY_SECONDS = 5.0  # the speed is an average over about this long


class Pace:
    def __init__(self) -> None:
        self.seconds: float | None = DEFAULT_SECONDS  # for a whole run; None is as fast as possible
        self._planned_steps = 1
        self._start = (0.0, 0)
        self._recent: deque[tuple[float, int]] = deque()

    def start(self, now: float, step: int, planned_steps: int) -> None:
        self._planned_steps = max(planned_steps, 1)
        self._start = (now, step)
        self._recent = deque([self._start])

    def due(self, now: float) -> int | None:
        """The step that the run should have reached. A slow run never catches up with it, so is never held back."""
        if self.seconds is None:
            return None
        began, step = self._start
        return step + 1 + int((now - began) / self.seconds * self._planned_steps)

    def seconds_left(self, now: float, step: int, steps_left: int) -> float | None:
        self._recent.append((now, step))
        while len(self._recent) > 2 and now - self._recent[1][0] > _MEMORY_SECONDS:
            self._recent.popleft()
        then, earlier_step = self._recent[0]
        if step == earlier_step or now - then < 0.3:
            return None
        return steps_left * (now - then) / (step - earlier_step)
