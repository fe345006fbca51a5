"""Picture files and arrays of pixels: decoding them, and bringing them to one size."""

import math
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from playground.data.column import Column, transposed
from playground.data.dataset import Progress
from playground.errors import InputError
from playground.experiment import Shape

if TYPE_CHECKING:
    from PIL.Image import Image

Pixels = NDArray[np.uint8]  # pictures × height × width × channels

SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".tif", ".tiff", ".pgm", ".ppm")
MAX_PIXEL_BYTES = 2_000_000_000

_SMALLEST_SIDE = 8


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def pictures_in(folder: Path) -> list[Path]:
    """At any depth, less those that are hidden."""
    found = (path for path in folder.rglob("*") if is_picture(path) and path.is_file())
    return sorted(path for path in found if not any(map(is_hidden, path.relative_to(folder).parts)))


def is_hidden(name: str) -> bool:
    return name.startswith((".", "__MACOSX"))


def open_picture(path: Path, least_side: int) -> "Image":
    """Upright, opaque, and grey or RGB. It may be decoded smaller than it is, but not below this side."""
    from PIL import Image, ImageOps

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as file:
            if file.width * file.height > 100_000_000:
                raise Image.DecompressionBombError
            file.draft(None, (least_side, least_side))
            picture = ImageOps.exif_transpose(file)
    except Image.DecompressionBombError:
        raise InputError(f"{path.name} has more than the limit of 100 million pixels.") from None
    except (OSError, ValueError, SyntaxError) as error:
        cause = getattr(error, "strerror", None) or "it is damaged, or not a picture"
        raise InputError(f"Could not read {path}: {cause}.") from None
    return opaque(picture)


def opaque(picture: "Image") -> "Image":
    """Grey or RGB, with paper behind whatever was transparent."""
    from PIL import Image

    if picture.mode.startswith("I"):  # 16 bits
        picture = Image.fromarray((np.asarray(picture) >> 8).clip(0, 255).astype(np.uint8))
    if picture.has_transparency_data:
        picture = picture.convert("RGBA")
        colours = np.asarray(picture)
        ink = colours[colours[..., 3] > 0, :3]
        is_white_ink = ink.size > 0 and ink.min() > 200  # which would vanish on white
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "black" if is_white_ink else "white"), picture)
    return picture.convert("L" if picture.mode in ("1", "L") else "RGB")


def fitted(picture: "Image", shape: Shape) -> Pixels:
    """The whole picture, stretched to this shape."""
    from PIL import Image

    converted = picture.convert("L" if shape[2] == 1 else "RGB")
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
    rows = transposed(planes)
    by_pixel = rows.reshape(-1, *shape)
    if shape[2] == 1:
        return by_pixel
    # Colours come a pixel at a time or a plane at a time. Read the wrong way, a picture is rough.
    by_plane = rows.reshape(-1, 3, *shape[:2]).transpose(0, 2, 3, 1)
    return np.ascontiguousarray(min(by_pixel, by_plane, key=_roughness))


def _roughness(pixels: Pixels) -> float:
    return sum(float(np.abs(np.diff(pixels[:100].astype(np.int16), axis=axis)).mean()) for axis in (1, 2))
