"""A photograph or sketch of one character, made the way MNIST's were: light on dark, fitted to a box, centred."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from playground.data.drawing import BOX, PEN
from playground.data.pictures import Pixels, fitted
from playground.experiment import Shape

if TYPE_CHECKING:
    from PIL.Image import Image

WORKING_SIDE = 280
_FAINT = 0.3  # of the strongest ink; below it lie paper grain and shadows


def is_centred_ink(pixels: Pixels) -> bool:
    """Whether these pictures were made that way, in which case new ones must be."""
    if pixels.shape[3] != 1 or len(pixels) < 10 or pixels[:, [0, -1]].mean() > 2 or pixels[:, :, [0, -1]].mean() > 2:
        return False
    centres = np.array([_centre_of_mass(picture[..., 0]) for picture in pixels])
    return bool(centres.std(axis=0).max() < pixels.shape[1] / 70)


def as_centred_ink(picture: "Image", shape: Shape) -> Pixels:
    from PIL import Image, ImageFilter

    grey = picture.convert("L")
    grey.thumbnail((WORKING_SIDE, WORKING_SIDE))
    ink = _ink(grey)
    if not ink.any():
        return np.zeros(shape, np.uint8)
    glyph = Image.fromarray(ink)
    glyph, box = glyph.crop(glyph.getbbox()), round(BOX * min(shape[:2]))
    if grey.size != (shape[1], shape[0]) or max(glyph.size) != box:  # else it is in this form already
        glyph = _scaled(glyph, 5 * box)
        if (growth := round((PEN / BOX * 5 * box - _stroke_width(np.asarray(glyph))) / 2)) > 1:
            glyph = glyph.crop((-growth, -growth, glyph.width + growth, glyph.height + growth))
            glyph = glyph.filter(ImageFilter.MaxFilter(2 * growth + 1))
        glyph = _scaled(glyph, box)
    row, column = _centre_of_mass(np.asarray(glyph))
    page = Image.new("L", (shape[1], shape[0]))
    page.paste(glyph, (round(shape[1] / 2 - column), round(shape[0] / 2 - row)))
    return fitted(page, shape)


def _ink(grey: "Image") -> NDArray[np.uint8]:
    """How far each pixel is from the paper around it, whether the paper is light or dark, or unevenly lit."""
    from PIL import Image, ImageFilter

    pixels = np.asarray(grey)
    paper = np.median(np.concatenate([pixels[[0, -1]].ravel(), pixels[:, [0, -1]].ravel()]))
    if paper - pixels.min() > pixels.max() - paper:
        pixels = 255 - pixels
    # Shrinking the light parts and growing them again removes strokes, and keeps broad shadows.
    small = Image.fromarray(pixels).resize((24, 24), Image.Resampling.BOX)
    lighting = small.filter(ImageFilter.MinFilter(11)).filter(ImageFilter.MaxFilter(11))
    ink = (pixels - np.asarray(lighting.resize(grey.size, Image.Resampling.BILINEAR), np.float32)).clip(0)
    if ink.max() < 16:
        return np.zeros_like(pixels)
    ink /= ink.max()
    if np.median(ink) > 0 or max(grey.size) > 64:  # a small, clean picture keeps its soft edges
        ink = ((ink - _FAINT) / _FAINT).clip(0, 1)
    result: NDArray[np.uint8] = (255 * ink).round().astype(np.uint8)
    return result


def _scaled(glyph: "Image", longest: int) -> "Image":
    from PIL import Image

    width, height = (max(1, round(side * longest / max(glyph.size))) for side in glyph.size)
    return glyph.resize((width, height), Image.Resampling.HAMMING)


def _stroke_width(ink: NDArray[np.uint8]) -> float:
    """Twice the area over the outline's length, as holds for any long, even stroke."""
    slopes = np.gradient(np.pad(ink, 2).astype(np.float64))
    return float(2 * ink.sum() / max(np.hypot(*slopes).sum(), 1))


def _centre_of_mass(ink: NDArray[np.uint8]) -> tuple[float, float]:
    mass = max(int(ink.sum()), 1)
    return ink.sum(axis=1) @ np.arange(ink.shape[0]) / mass, ink.sum(axis=0) @ np.arange(ink.shape[1]) / mass
