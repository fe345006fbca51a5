"""The error that is the user's to fix."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class InputError(ValueError):
    """Bad input. The message names the cause, and is shown as it is, without a traceback."""


def in_words(error: BaseException) -> str:
    """For any error, a sentence to show the user."""
    if isinstance(error, MemoryError):
        return "There is not enough memory for this network and data."
    return str(error) if isinstance(error, InputError) else f"Something went wrong ({type(error).__name__}: {error})."


@contextmanager
def naming(file: str | Path) -> Iterator[None]:
    """Puts the file's name before the message of an InputError that does not hold it yet."""
    try:
        yield
    except InputError as error:
        name = Path(file).name
        raise error if name in str(error) else InputError(f"{name}: {error}") from None
