"""What the commands that work for a while, and then save, have in common."""

import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from playground.errors import InputError


def check_destination(path: Path, option: str, *suffixes: str) -> None:
    """Before the work, so that none is lost to a typing error, and no table is overwritten by one."""
    if path.is_dir() or not path.resolve().parent.is_dir():
        raise InputError(f"{option} needs a file in a folder that exists, not {path}.")
    if path.suffix.lower() not in suffixes:
        example = path.with_suffix(suffixes[0])
        raise InputError(f"{option} needs a name that ends in {' or '.join(suffixes)}, such as {example}.")


def print_notes(notes: Iterable[object]) -> None:
    for note in notes:
        print(f"Note: {note}", file=sys.stderr)


@contextmanager
def interruption() -> Iterator[threading.Event]:
    """Ctrl-C sets the event instead of raising, so that the work stops between two steps."""
    interrupted = threading.Event()
    usual = signal.signal(signal.SIGINT, lambda *_: interrupted.set())
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, usual)
