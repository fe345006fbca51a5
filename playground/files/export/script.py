"""Writes a script and, beside it, the arrays that it reads. No text of the user's goes into the script itself."""

import hashlib
import io
import sys
import zipfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from playground.errors import InputError
from playground.storage import read_bytes, write_together

MOST_BYTES = 10_000_000  # of a script
_DIGEST = "script_sha256"


def source(*blocks: str) -> str:
    """Top-level blocks, spaced as Python's style asks. Empty ones are left out."""
    return "\n\n\n".join(block.strip("\n") for block in blocks if block) + "\n"


def indented(lines: Iterable[str], depth: int = 1) -> str:
    return "\n".join("    " * depth + line for line in lines if line)


def write_script(path: Path, code: str, arrays: Mapping[str, np.ndarray]) -> list[Path]:
    beside = path.with_suffix(".npz")
    if path.stem in {*sys.stdlib_module_names, "numpy", "torch"}:
        raise InputError(f"A script named {path.name} would hide Python's own {path.stem}. Choose another name.")
    _check_replaceable(path, beside)
    content, script = io.BytesIO(), code.encode()
    np.savez_compressed(content, allow_pickle=False, **arrays, **{_DIGEST: np.frombuffer(_digest(script), np.uint8)})
    write_together({beside: content.getvalue(), path: script})
    return [path, beside]


def _digest(script: bytes) -> bytes:
    return hashlib.sha256(script).digest()


def _check_replaceable(path: Path, beside: Path) -> None:
    """An earlier export may be replaced, but not once somebody has worked on its script."""
    exported = None
    with suppress(OSError, KeyError, ValueError, zipfile.BadZipFile), zipfile.ZipFile(beside) as archive:
        exported = np.load(archive.open(f"{_DIGEST}.npy")).tobytes()
    if beside.exists() and not exported:
        raise InputError(f"{beside} is not from an earlier export, so it was left alone. Choose another name.")
    if path.exists() and _digest(read_bytes(path, MOST_BYTES)) not in (exported, _digest(b"")):
        raise InputError(f"{path} is not from an earlier export, or has been edited since. Choose another name.")
