"""Where bundled files live, and how the user's files are read and written."""

import os
import uuid
from pathlib import Path

from playground.errors import InputError

_PACKAGE = Path(__file__).parent
# A wheel holds these folders inside the package; a checkout holds them beside it.
_HOME = _PACKAGE if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent
ASSETS = _HOME / "assets"
PRESETS = _HOME / "presets"

FORMAT = 1  # of preset and model files


def check_format(number: object) -> None:
    if type(number) is not int or number < 1:
        raise InputError(f"it must state its format, as in: format = {FORMAT}")
    if number > FORMAT:
        raise InputError(f"it has format {number}, from a newer Playground. This one reads format {FORMAT}.")


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        if (size := path.stat().st_size) > limit:
            raise InputError(f"{path.name} holds {size / 1e6:,.0f} MB; the limit is {limit / 1e6:,.0f} MB.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Could not read {path}: {error.strerror}.") from error


def write_atomically(path: Path, content: bytes) -> None:
    """Replace the file whole, or leave it as it was."""
    target = path.resolve()
    draft = target.parent / f".{uuid.uuid4().hex}.draft"
    try:
        try:
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Could not save {path}: {error.strerror}.") from error
