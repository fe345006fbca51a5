"""Reading a file's bytes within the limit, and remembering what was made of them."""

import io
import math
import os
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from playground.errors import InputError, naming

MAX_BYTES = 2_000_000_000
_PIECE = 4_000_000


def decode_text(content: bytes) -> str:
    from charset_normalizer import from_bytes

    # Given one byte to judge by, it takes the first encoding that fits, and holds no symbols such as ° or − against it.
    reading = from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    if reading is None:
        raise InputError("it is not text in UTF-8, UTF-16 or Windows-1252.")
    return str(reading)


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """The file to read, unzipped if it ends in .gz. Whatever is wrong with it is said under its name."""
    try:
        with naming(path), path.open("rb") as file:
            if (size := path.stat().st_size) > MAX_BYTES:
                raise InputError(f"it holds {size / 1e6:,.0f} MB; the limit is {MAX_BYTES / 1e6:,.0f} MB.")
            if path.suffix.lower() == ".gz":
                yield io.BytesIO(_unzipped(file))
            else:
                yield file if file.seekable() else io.BytesIO(file.read(MAX_BYTES))
    except OSError as error:
        raise InputError(f"Could not read {path}: {error.strerror}.") from error


def _unzipped(zipped: BinaryIO) -> bytes:
    from isal import igzip, isal_zlib

    too_large = f"it unzips to more than the limit of {MAX_BYTES / 1e6:,.0f} MB"
    size, unzipped = zipped.seek(0, io.SEEK_END), io.BytesIO()
    zipped.seek(max(size - 4, 0))  # gzip ends with the size of its content, which is at most 1,032 times its own
    if MAX_BYTES < int.from_bytes(zipped.read(), "little") < 1032 * size:
        raise InputError(f"{too_large}, or is cut short.")
    zipped.seek(0)
    try:
        with igzip.open(zipped) as file:  # type: ignore[no-untyped-call]
            while unzipped.write(file.read(_PIECE)):
                if unzipped.tell() > MAX_BYTES:
                    raise InputError(f"{too_large}.")
    except (OSError, EOFError, isal_zlib.error) as error:  # type: ignore[misc]
        raise InputError(f"it could not be unzipped: {error}.") from None
    return unzipped.getvalue()


class Recent[Made]:
    """The last few things made from files, kept for as long as those files do not change. Only one may be large."""

    def __init__(self, count: int, is_large: Callable[[Made], bool] = lambda _: False) -> None:
        self._count, self._is_large = count, is_large
        self._made: dict[Hashable, Made] = {}
        self._lock = threading.Lock()

    def get(self, paths: Iterable[str | Path], choices: Hashable, make: Callable[[], Made]) -> Made:
        try:
            key = choices, hash(tuple(map(_stamp, paths)))
        except OSError, ValueError:
            return make()  # which says what is wrong with the file
        with self._lock:
            made = self._made.pop(key, None)
        if made is None:
            made = make()
        with self._lock:
            kept = [each for each in self._made.items() if not (self._is_large(made) and self._is_large(each[1]))]
            self._made = dict([*kept, (key, made)][-self._count :])
        return made


def _stamp(path: str | Path) -> int:
    """Differs once the file is changed or replaced."""
    status = os.stat(path)  # noqa: PTH116
    return hash((path, status.st_ino, status.st_mtime_ns, status.st_size))
