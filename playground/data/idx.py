"""IDX, the format that MNIST comes in: a short header, then a byte per pixel or label."""

import struct
import zlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


def read_idx(path: Path) -> NDArray[np.uint8]:
    content = zlib.decompress(path.read_bytes(), 31, 50_000_000)
    shape = struct.unpack_from(f">{content[3]}I", content, 4)
    return np.frombuffer(content, np.uint8, offset=4 + 4 * len(shape)).reshape(shape)
