"""Reading a file's bytes within the limit, and remembering what was made of them."""

import io
import threading
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from typing import Generic, TypeVar

from playground.errors import InputError
from playground.storage import read_bytes

Made = TypeVar("Made")

MAX_BYTES = 2_000_000_000
_PIECE = 64_000_000


def decode_text(content: bytes) -> str:
    from charset_normalizer import from_bytes

    text = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if text is None:
        raise InputError("it is not text in UTF-8, UTF-16 or Windows-1252.")
    return str(text)


def read_content(path: Path) -> bytes:
    """The file's bytes, unzipped if it ends in .gz."""
    content = read_bytes(path, MAX_BYTES)
    if path.suffix.lower() != ".gz":
        return content
    from isal import igzip, isal_zlib

    try:
        with igzip.open(io.BytesIO(content)) as file:  # type: ignore[no-untyped-call]
            pieces: list[bytes] = []
            while len(pieces) * _PIECE <= MAX_BYTES and (piece := file.read(_PIECE)):
                pieces.append(piece)
    except (OSError, EOFError, isal_zlib.error) as error:  # type: ignore[misc]
        raise InputError(f"{path.name} could not be unzipped: {error}.") from None
    if sum(map(len, pieces)) > MAX_BYTES:
        raise InputError(f"{path.name} unzips to more than the limit of {MAX_BYTES / 1e6:,.0f} MB.")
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
