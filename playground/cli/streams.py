"""Standard output and error, which may be closed or full."""

import os
import sys
from typing import TextIO


def say(message: str) -> None:
    """Progress and notes go to standard error. The work carries on if nobody reads them any more."""
    try:
        print(message, file=sys.stderr, flush=True)
    except OSError:
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Or Python would try what is left again as it exits, and fail aloud."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
