"""A photograph or sketch of one character, made the way MNIST's were: light on dark, fitted to a box, centred."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from playground.data.digits.drawing import BOX, PEN, Ink, centre_of_mass, centred, with_channels
from playground.data.images.pictures import Pixels
from playground.experiment import Shape

if TYPE_CHECKING:
    from PIL.Image import Image

WORKING_SIDE = 1000  # a photograph need not be decoded larger

_DETAIL = 5  # strokes are thickened at this many times their final size


@dataclass(frozen=True, eq=False)
class Picture:
    """A picture of a character. Finding the character is the slow part, so it is done once."""

    page: Ink  # all of it, light on dark
    mark: Ink  # the character alone; with no pixels if the page is blank

    @classmethod
    def of(cls, image: Image) -> Self:
        from playground.data.digits.paper import find_mark  # SciPy takes a while to import

        return cls(*find_mark(image.convert("L")))


def is_centred_ink(pixels: Pixels) -> bool:
    """Whether these pictures were made that way, in which case new ones must be."""
    if pixels.shape[3] != 1 or len(pixels) < 10 or pixels[:, [0, -1]].mean() > 2 or pixels[:, :, [0, -1]].mean() > 2:
        return False
    return bool(centre_of_mass(pixels[..., 0]).std(axis=1).max() < pixels.shape[1] / 70)


def as_centred_ink(image: Image, shape: Shape) -> Pixels:
    return with_channels(centred(fit_picture(Picture.of(image), shape)), shape)


def fit_picture(picture: Picture, shape: Shape) -> Ink:
    mark, box, page = picture.mark, max(1, round(BOX * min(shape[:2]))), np.zeros(shape[:2], np.uint8)
    if not mark.size:
        return page
    if picture.page.shape != shape[:2] or max(mark.shape) != box:  # else it is in this form already
        mark = _scaled(_thickened(_scaled(mark, _DETAIL * box)), box)
    top, left = (shape[0] - mark.shape[0]) // 2, (shape[1] - mark.shape[1]) // 2
    page[top : top + mark.shape[0], left : left + mark.shape[1]] = mark
    return page


def resized_ink(ink: Ink, shape: Shape) -> Ink:
    from PIL import Image

    growing = shape[0] > ink.shape[0]
    blend = Image.Resampling.BICUBIC if growing else Image.Resampling.HAMMING
    return np.asarray(Image.fromarray(ink).resize((shape[1], shape[0]), blend))


def _scaled(mark: Ink, longest: int) -> Ink:
    return resized_ink(mark, tuple(max(1, round(side * longest / max(mark.shape))) for side in mark.shape))


def _thickened(mark: Ink) -> Ink:
    """At full strength, and at least as wide as the pen that strokes are drawn with."""
    from scipy import ndimage

    from playground.data.digits.paper import stroke_width

    # Measured against the ink nearby, a faint stretch of a stroke counts as much as a bold one.
    nearby = ndimage.maximum_filter(mark, 2 * _DETAIL + 1).clip(mark.max() // 2)
    solid = mark > nearby // 2
    growth = max(0.0, (PEN / BOX * max(mark.shape) - stroke_width(solid)) / 2)
    grown = ndimage.distance_transform_edt(~np.pad(solid, int(growth + 0.5))) <= growth + 0.5
    return np.where(grown, np.uint8(255), np.uint8(0))
