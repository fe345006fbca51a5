"""What is noticed while data is read."""

from collections.abc import Sequence
from dataclasses import dataclass


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int = 12) -> str:
    shown = ", ".join(f'"{name[:60]}{"…" * (len(name) > 60)}"' for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


@dataclass(frozen=True)
class Note:
    """Something that the user should know about their data. The message is plain text."""

    kind: str
    message: str
    warning: bool = False  # it may make the scores misleading

    def __str__(self) -> str:
        return self.message
