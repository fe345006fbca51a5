"""What is noticed while data is read."""

from dataclasses import dataclass


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@dataclass(frozen=True)
class Note:
    """Something that the user should know about their data. The message is plain text."""

    kind: str
    message: str
    warning: bool = False  # it may make the scores misleading

    def __str__(self) -> str:
        return self.message
