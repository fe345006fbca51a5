"""How a long job tells how far it has come, and is cancelled."""

from collections.abc import Callable

Progress = Callable[[float], None]  # told the share done; it may raise to cancel


def unwatched(share: float) -> None:
    """Progress that nobody is shown."""


def stage(progress: Progress, start: float, end: float) -> Progress:
    """Progress through one stretch of a longer job."""
    return lambda share: progress(start + (end - start) * min(share, 1.0))
