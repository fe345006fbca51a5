"""What a run has to say about itself."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    kind: str
    setting: str  # the preset key to change
    message: str
