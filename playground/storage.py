"""Where bundled files live, and how the user's files are read and written."""

import errno
import json
import os
import platform
import shutil
import stat
import sys
import time
import uuid
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from playground.errors import InputError

_PACKAGE = Path(__file__).parent
# A wheel holds these folders inside the package; a checkout holds them beside it.
_HOME = _PACKAGE if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent
ASSETS = _HOME / "assets"
PRESETS = _HOME / "presets"

FORMAT = 1  # of every kind of file that is saved

Content = bytes | Iterable[bytes | memoryview] | Callable[[Path], None]  # whole, in pieces, or what writes it to a path

_MACHINE = f"{zlib.crc32(os.fsencode(platform.node())):08x}"  # a folder may be shared with others
_DRAFT_SECONDS = 3600  # no save takes this long


def check_format(number: object) -> None:
    if type(number) is not int or number < 1:
        raise InputError(f"it must state its format, as in: format = {FORMAT}")
    if number > FORMAT:
        raise InputError(f"it has format {number}, from a newer Playground. This one reads format {FORMAT}.")


def as_path(name: object) -> Path:
    """A name from the user, of a file that need not exist. After this, asking whether it does raises nothing."""
    if not isinstance(name, str | os.PathLike):
        raise InputError(f"A file's name must be text or a path, not {type(name).__name__}.")
    if name == "":  # which would stand for the working folder
        raise InputError("A file's name cannot be empty.")
    try:
        with suppress(FileNotFoundError, NotADirectoryError):
            Path(name).stat()
    except (OSError, ValueError) as error:
        raise InputError(f"Could not use {name}: {getattr(error, 'strerror', error)}.") from None
    return Path(name)


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        if (size := path.stat().st_size) > limit:
            raise InputError(f"{path.name} holds {size / 1e6:,.0f} MB; the limit is {limit / 1e6:,.0f} MB.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Could not read {path}: {error.strerror}.") from error


def read_json(path: Path, limit: int) -> dict[str, Any]:
    """The fields that `write_json` was given."""
    content = read_bytes(path, limit)
    try:
        fields = json.loads(content)
    except ValueError, RecursionError:
        fields = None
    if not isinstance(fields, dict):
        raise InputError("it is damaged.")
    check_format(fields.pop("format", None))
    return fields


def write_json(path: Path, fields: Mapping[str, Any]) -> None:
    write_atomically(path, json.dumps({"format": FORMAT, **fields}, separators=(",", ":")).encode())


def delete_file(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Could not delete {path}: {error.strerror}.") from error


def write_atomically(path: Path, content: Content) -> None:
    """Replace the file whole, or leave it as it was."""
    write_together({path: content})


def write_together(contents: Mapping[Path, Content]) -> None:
    """For files that belong together: none is replaced until all have been written out."""
    drafts: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            folder = path.resolve().parent
            _sweep(folder)
            # A folder, so that it also holds any temporary file of a library that does the writing.
            drafts[path] = folder / f".playground-{_MACHINE}-{os.getpid()}-{uuid.uuid4().hex[:8]}.draft" / "draft"
            _write_draft(drafts[path], content, path)
        for path, draft in drafts.items():
            draft.replace(path.resolve())
    except OSError as error:
        raise InputError(f"Could not save {path}: {error.strerror}.") from error
    finally:
        for draft in drafts.values():
            shutil.rmtree(draft.parent, ignore_errors=True)


def _write_draft(draft: Path, content: Content, replaced: Path) -> None:
    if replaced.exists() and not os.access(replaced, os.W_OK):  # renaming over it would ignore that
        raise PermissionError(errno.EACCES, "it is read-only")
    draft.parent.mkdir()
    draft.touch()
    wanted = (replaced if replaced.exists() else draft).stat()
    _set_permissions(draft, wanted)  # so that a private file's draft is private too
    if callable(content):
        content(draft)
    with draft.open("ab") as file:
        if not callable(content):
            file.writelines([content] if isinstance(content, bytes) else content)
        file.flush()
        os.fsync(file.fileno())
    _set_permissions(draft, wanted)  # a library may have put a file of its own in its place


def _set_permissions(path: Path, wanted: os.stat_result) -> None:
    with suppress(OSError):  # some drives have none
        path.chmod(stat.S_IMODE(wanted.st_mode))
        if sys.platform != "win32":
            os.chown(path, -1, wanted.st_gid)


def _sweep(folder: Path) -> None:
    """Remove what was left by saves that were killed."""
    for draft in folder.glob(".playground-*-*-*.draft"):
        _, machine, process, *_ = draft.name.split("-")
        with suppress(OSError, ValueError):
            if time.time() - draft.stat().st_mtime > _DRAFT_SECONDS or (machine == _MACHINE and _ended(int(process))):
                shutil.rmtree(draft)


def _ended(process: int) -> bool:
    try:
        if sys.platform != "win32":  # where this would not ask, but interrupt
            os.kill(process, 0)
    except ProcessLookupError:
        return True
    return False
