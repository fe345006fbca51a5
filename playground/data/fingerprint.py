"""Whether the user's data is still where it was, and as it was, when a preset or a model was saved."""

import os
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from playground.data.built_in import BUILT_IN, path_of
from playground.data.content import MAX_BYTES, Recent
from playground.data.images.albums import is_album, labelled_files
from playground.data.images.idx import idx_pairs
from playground.errors import InputError
from playground.experiment import Data

METHOD = "crc32:"
_PIECE = 1_000_000
_PICTURE_START = 16_384  # bytes

_recent: Recent[str] = Recent(8)


def has_moved(data: Data) -> bool:
    """Or is out of reach, as in the home folder of whoever saved the preset."""
    return data.source not in BUILT_IN and not os.path.exists(path_of(data))  # noqa: PTH110 (Path's own would raise)


def fingerprint_of(data: Data) -> str:
    """Empty for a built-in set, and for data that cannot be read."""
    if data.source in BUILT_IN:
        return ""
    path = path_of(data)
    try:
        if files := [file for pair in idx_pairs(path) for file in pair] if is_album(path) else [path]:
            if not all(file.is_file() and file.stat().st_size <= MAX_BYTES for file in files):
                return ""
            return _recent.get(files, None, lambda: _checksum(_contents(files)))
        pictures = labelled_files(path)
        return _recent.get(pictures, path, lambda: _checksum(_outlines(pictures)))
    except OSError, InputError:
        return ""


def change_since(fingerprint: str, data: Data, file: str) -> str:
    """What to tell the user, if the data is known to differ from the one that `file` was saved with."""
    if fingerprint.startswith(METHOD) and fingerprint_of(data) not in ("", fingerprint):
        return f"{path_of(data).name} has changed since {file} was saved, so the results may differ."
    return ""


def _contents(files: list[Path]) -> Iterator[bytes]:
    """Carriage returns are left out: version control adds them on Windows, and they change no cell."""
    for path in files:
        with path.open("rb") as file:
            while piece := file.read(_PIECE):
                yield piece.replace(b"\r", b"")


def _outlines(pictures: dict[str, tuple[str, int]]) -> Iterator[bytes]:
    """Each picture's class, part, size and start, in the order that decides the split. Reading all is too slow."""
    for path, (label, part) in pictures.items():
        yield unicodedata.normalize("NFC", f"{label}/{part}/").encode(errors="replace")
        with suppress(OSError), open(path, "rb", buffering=0) as file:  # noqa: PTH123
            yield file.read(_PICTURE_START) + b"%d" % file.seek(0, os.SEEK_END)


def _checksum(pieces: Iterable[bytes]) -> str:
    from isal.isal_zlib import crc32

    checksum = 0
    for piece in pieces:
        checksum = crc32(piece, checksum)
    return f"{METHOD}{checksum:08x}"
