"""Reading a file's bytes within the limit, and remembering what was made of them."""

import io
import math
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Generic, TypeVar

from playground.errors import InputError, naming

Made = TypeVar("Made")

MAX_BYTES = 2_000_000_000
_PIECE = 64_000_000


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

    try:
        with igzip.open(zipped) as file:  # type: ignore[no-untyped-call]
            pieces: list[bytes] = []
            while len(pieces) * _PIECE <= MAX_BYTES and (piece := file.read(_PIECE)):
                pieces.append(piece)
    except (OSError, EOFError, isal_zlib.error) as error:  # type: ignore[misc]
        raise InputError(f"it could not be unzipped: {error}.") from None
    if sum(map(len, pieces)) > MAX_BYTES:
        raise InputError(f"it unzips to more than the limit of {MAX_BYTES / 1e6:,.0f} MB.")
    return b"".join(pieces)


class Recent(Generic[Made]):
    """The last few things made from files, kept for as long as those files do not change."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._made: dict[Hashable, Made] = {}
        self._lock = threading.Lock()

    def get(self, paths: Iterable[Path], choices: Hashable, make: Callable[[], Made]) -> Made:
        try:
            key = (choices, *((path.absolute(), (s := path.stat()).st_mtime_ns, s.st_size) for path in paths))
        except (OSError, ValueError):
            return make()  # which says what is wrong with the file
        with self._lock:
            made = self._made.pop(key, None)
        if made is None:
            made = make()
        with self._lock:
            self._made = dict([*self._made.items(), (key, made)][-self._size :])
        return made
