"""Whether a table is still where it was, and as it was, when a preset or a model was saved."""

from pathlib import Path

from playground.data.albums import is_album
from playground.data.built_in import BUILT_IN, path_of
from playground.data.content import MAX_BYTES, Recent
from playground.experiment import Data

METHOD = "crc32:"
_PIECE = 1_000_000

_recent: Recent[str] = Recent(8)


def has_moved(data: Data) -> bool:
    try:
        return data.source not in BUILT_IN and not path_of(data).exists()
    except OSError:
        return False  # reading it will say what is wrong


def fingerprint_of(data: Data) -> str:
    """Empty for a built-in set, for pictures, and for a table that cannot be read."""
    path = path_of(data)
    try:
        if data.source in BUILT_IN or not path.is_file() or is_album(path) or path.stat().st_size > MAX_BYTES:
            return ""
        return _recent.get([path], None, lambda: _checksum(path))
    except OSError:
        return ""


def change_since(fingerprint: str, data: Data, file: str) -> str:
    """What to tell the user, if the table is known to differ from the one that `file` was saved with."""
    if fingerprint.startswith(METHOD) and fingerprint_of(data) not in ("", fingerprint):
        return f"{path_of(data).name} has changed since {file} was saved, so the results may differ."
    return ""


def _checksum(path: Path) -> str:
    """Carriage returns are left out: version control adds them on Windows, and they change no cell."""
    from isal.isal_zlib import crc32

    checksum = 0
    with path.open("rb") as file:
        while piece := file.read(_PIECE):
            checksum = crc32(piece.replace(b"\r", b""), checksum)
    return f"{METHOD}{checksum:08x}"
