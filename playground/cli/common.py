"""What several commands have in common."""

import os
import signal
import threading
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from playground.cli.streams import say
from playground.errors import InputError
from playground.experiment import Data
from playground.storage import as_path


def add_model_argument(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help='a model file, or "digits" for the bundled digit reader')


def add_target_argument(parser: ArgumentParser) -> None:
    parser.add_argument("--target", metavar="COLUMN", help="the column to predict: a name, or a position from 1")


def add_reading_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--header", choices=["yes", "no"], help="whether the table starts with column names")
    parser.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook to read")
    parser.add_argument("--decimal", choices=["point", "comma"], default="auto", help="the mark in 1.5 or 1,5")


def reading(source: str, arguments: Namespace) -> Data:
    header = arguments.header == "yes" if arguments.header else "auto"
    return Data.parse({"source": source, "header": header, "sheet": arguments.sheet, "decimal": arguments.decimal})


def check_destination(path: Path, option: str, *suffixes: str) -> None:
    """Before the work, so that none is lost to a typing error, and no table is overwritten by one."""
    folder = as_path(path).resolve().parent
    if path.is_dir() or not folder.is_dir():
        raise InputError(f"{option} needs a file in a folder that exists, not {path}.")
    if path.suffix.lower() not in suffixes:
        example = path.with_suffix(suffixes[0])
        raise InputError(f"{option} needs a name that ends in {' or '.join(suffixes)}, such as {example}.")
    for place in (folder, path):
        if place.exists() and not os.access(place, os.W_OK):
            raise InputError(f"{option} cannot be saved, because {place} is read-only.")


def print_notes(notes: Iterable[object]) -> None:
    for note in notes:
        say(f"Note: {note}")


@contextmanager
def interruption() -> Iterator[threading.Event]:
    """Ctrl-C sets the event instead of raising, so that the work stops between two steps."""
    interrupted = threading.Event()
    usual = signal.signal(signal.SIGINT, lambda *_: interrupted.set())
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, usual)
