"""Picture files and arrays of pixels: decoding them, and bringing them to one size."""

import math
import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from playground.data.progress import Progress
from playground.data.tables.column import Column, blocks, on_all_cores
from playground.errors import InputError
from playground.experiment import Shape

if TYPE_CHECKING:
    from PIL.Image import Image

Pixels = NDArray[np.uint8]  # pictures × height × width × channels

SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".tif", ".tiff", ".pgm", ".ppm")
MAX_PICTURES = 1_000_000
MAX_PIXELS = 100_000_000  # in one picture
MAX_PIXEL_BYTES = 2_000_000_000

_SMALLEST_SIDE = 8


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def entries_in(folder: str | Path) -> list[os.DirEntry[str]]:
    """By name, less those that are hidden and links that lead nowhere."""
    try:
        with os.scandir(folder) as entries:
            shown = (entry for entry in entries if not entry.name.startswith((".", "__MACOSX")))
            real = (entry for entry in shown if not entry.is_symlink() or Path(entry).exists())
            return sorted(real, key=attrgetter("name"))
    except OSError as error:
        raise InputError(f"Could not read {folder}: {error.strerror}.") from None


def pictures_in(folder: str | Path, found_already: int = 0) -> list[str]:
    """Their paths, at any depth. Making a `Path` of each would take longer than finding it."""

    def walk(inner: str | Path) -> Iterator[str]:
        for entry in entries_in(inner):
            if entry.is_dir(follow_symlinks=False):
                yield from walk(entry.path)
            elif entry.name.lower().endswith(SUFFIXES) and entry.is_file():
                yield entry.path

    files = list(islice(walk(folder), MAX_PICTURES + 1 - found_already))
    if found_already + len(files) > MAX_PICTURES:
        raise InputError(f"The folder holds more than the limit of {MAX_PICTURES:,} pictures.")
    return files


def read_pictures(
    files: Sequence[str], shape: Shape, read: Callable[[Path], Pixels], progress: Progress
) -> tuple[Pixels, dict[int, InputError]]:
    """The pictures that could be read, and what is wrong with each of the others, by its place among the files."""
    pixels, faults = room_for(len(files), shape), {}

    def fill(place: int) -> None:
        try:
            pixels[place] = read(Path(files[place]))
        except InputError as error:
            faults[place] = error

    for block in blocks(len(files), 8):
        progress(block.start / len(files))
        on_all_cores(fill, range(len(files))[block], 8 * _size_of(files[block.start]))
    return (np.delete(pixels, list(faults), axis=0) if faults else pixels), faults


def _size_of(file: str) -> int:
    try:
        return os.stat(file).st_size  # noqa: PTH116
    except OSError:
        return 0  # reading it will say what is wrong


def open_picture(path: Path, least_side: int) -> Image:
    """Upright, opaque, and grey or RGB. It may be decoded smaller than it is, but not below this side."""
    from PIL import Image, ImageOps

    warnings.filterwarnings("ignore", module="PIL")  # they concern metadata, or a size that has its own limit here
    try:
        with Image.open(path) as picture:
            if picture.width * picture.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            picture.draft(None, (least_side, least_side))
            ImageOps.exif_transpose(picture, in_place=True)
    except Image.DecompressionBombError:
        raise InputError(f"{path.name} has more than the limit of {MAX_PIXELS // 10**6} million pixels.") from None
    except (OSError, ValueError, SyntaxError) as error:
        cause = getattr(error, "strerror", None) or "it is damaged, or not a picture"
        raise InputError(f"Could not read {path}: {cause}.") from None
    return opaque(picture)


def opaque(picture: Image) -> Image:
    """Grey or RGB, with paper behind whatever was transparent."""
    from PIL import Image

    if picture.mode.startswith("I"):  # 16 bits
        picture = Image.fromarray((np.asarray(picture) >> 8).clip(0, 255).astype(np.uint8))
    if picture.has_transparency_data:
        picture = _in_mode(picture, "RGBA")
        if picture.getchannel("A").getextrema() != (255, 255):  # a screenshot has the channel, but no use for it
            picture = Image.alpha_composite(Image.new("RGBA", picture.size, _paper_for(np.asarray(picture))), picture)
    return _in_mode(picture, "L" if picture.mode in ("1", "L") else "RGB")


def _paper_for(rgba: Pixels) -> str:
    """White, unless the ink would vanish on it."""
    inked, dark = rgba[..., 3] > 0, (rgba[..., 0] <= 200) | (rgba[..., 1] <= 200) | (rgba[..., 2] <= 200)
    return "black" if inked.any() and not (inked & dark).any() else "white"


def _in_mode(picture: Image, mode: str) -> Image:
    return picture if picture.mode == mode else picture.convert(mode)  # which would copy it


def fitted(picture: Image, shape: Shape) -> Pixels:
    """The whole picture, stretched to this shape."""
    from PIL import Image

    converted = _in_mode(picture, "L" if shape[2] == 1 else "RGB")
    return np.asarray(converted.resize((shape[1], shape[0]), Image.Resampling.BILINEAR)).reshape(shape)


def room_for(count: int, shape: Shape) -> Pixels:
    if (size := count * math.prod(shape)) > MAX_PIXEL_BYTES:
        raise InputError(
            f"At this size the pictures take {size / 1e6:,.0f} MB; the limit is {MAX_PIXEL_BYTES / 1e6:,.0f} MB. "
            "Choose a smaller image size."
        )
    return np.empty((count, *shape), np.uint8)


def resized(pixels: Pixels, shape: Shape, progress: Progress) -> Pixels:
    if pixels.shape[1:] == shape:
        return pixels
    from PIL import Image

    result = room_for(len(pixels), shape)
    for index, picture in enumerate(pixels[..., 0] if pixels.shape[3] == 1 else pixels):
        if index % 200 == 0:
            progress(index / len(pixels))
        result[index] = fitted(Image.fromarray(picture), shape)
    return result


def square_shape(values: int) -> Shape | None:
    """The shape of a square picture with this many values, grey or in colour."""
    for channels in (1, 3):
        if (side := math.isqrt(values // channels)) >= _SMALLEST_SIDE and side * side * channels == values:
            return side, side, channels
    return None


def pixels_of(columns: Sequence[Column]) -> Pixels | None:
    """The pictures in a table with a column for each pixel, or None if these are not whole numbers from 0 to 255."""
    if not (shape := square_shape(len(columns))):
        return None
    planes = np.empty((len(columns), len(columns[0])), np.uint8)
    for plane, column in zip(planes, columns, strict=True):
        numbers = column.values if column.values.dtype == np.uint8 else column.numbers
        if numbers.dtype != np.uint8 and not ((numbers >= 0) & (numbers <= 255) & (numbers == numbers.round())).all():
            return None
        plane[:] = numbers
    rows = np.empty(planes.shape[::-1], np.uint8)
    on_all_cores(lambda block: np.copyto(rows[block], planes[:, block].T), blocks(len(rows), 250), planes.size)
    by_pixel = rows.reshape(-1, *shape)
    if shape[2] == 1:
        return by_pixel
    # Colours come a pixel at a time or a plane at a time. Read the wrong way, a picture is rough.
    by_plane = rows.reshape(-1, 3, *shape[:2]).transpose(0, 2, 3, 1)
    return np.ascontiguousarray(min(by_pixel, by_plane, key=_roughness))


def _roughness(pixels: Pixels) -> float:
    return sum(float(np.abs(np.diff(pixels[:100].astype(np.int16), axis=axis)).mean()) for axis in (1, 2))
