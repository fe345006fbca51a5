"""From a drawing to an answer, keeping each stage on the way."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from playground.data.digits.drawing import (
    Box,
    Ink,
    Strokes,
    as_lines,
    centred,
    fit_strokes,
    shrink_strokes,
    with_channels,
)
from playground.data.digits.handwriting import WORKING_SIDE, Picture, fit_picture, resized_ink
from playground.data.images.pictures import opaque, open_picture
from playground.errors import InputError
from playground.experiment import Shape
from playground.model import Model, is_unsure
from playground.storage import as_path

if TYPE_CHECKING:
    from PIL.Image import Image

Drawing = Strokes | Picture


@dataclass(frozen=True)
class Lens:
    """How a drawing is shown to a network. The distortions come last, so that normalisation cannot undo them."""

    normalise: bool = True
    shift: tuple[int, int] = (0, 0)  # right and down, in the network's pixels
    rotation: float = 0  # clockwise, in degrees
    noise: float = 0  # its standard deviation, where full ink is 1
    canvas: Box = (0, 0, 1, 1)  # in the strokes' units, like the pen; only the drawing as drawn depends on these two
    pen: float = 0.04

    def __post_init__(self) -> None:
        try:
            (right, down), (left, top, width, height) = self.shift, self.canvas
            numbers = right, down, self.rotation, self.noise, left, top, width, height, self.pen
            sound = all(map(math.isfinite, numbers)) and min(self.noise, self.pen) >= 0 and min(width, height) > 0
        except TypeError, ValueError:
            sound = False
        if not sound:
            raise InputError(
                "A lens takes finite numbers: a shift of (right, down), a rotation, a noise and a pen of 0 or more, "
                "and a canvas of (left, top, width, height) with some area."
            )


@dataclass(frozen=True, eq=False)
class Sight:
    """Each is height × width of the network's input."""

    drawn: Ink
    fitted: Ink
    centred: Ink
    seen: Ink  # centred, or as drawn, and then distorted


@dataclass(frozen=True, eq=False)
class Reading:
    sight: Sight
    inputs: np.ndarray  # one row, as `Model.trace` takes it
    probabilities: np.ndarray
    answer: str  # the likeliest class
    unsure: bool


PLAIN = Lens()


def read(model: Model, drawing: Drawing, lens: Lens = PLAIN) -> Reading | None:
    """None if nothing is drawn. Through a plain lens, the probabilities are those of `Model.read_drawing`."""
    if not (sight := see(drawing, model.drawing_shape, lens)):
        return None
    inputs = with_channels(sight.seen, model.drawing_shape).reshape(1, -1)
    probabilities = model.answers(inputs)[0]
    return Reading(sight, inputs, probabilities, model.classes[probabilities.argmax()], is_unsure(probabilities))


def see(drawing: Drawing, shape: Shape, lens: Lens = PLAIN) -> Sight | None:
    """None if nothing is drawn. It runs no network."""
    if isinstance(drawing, Picture):
        if not drawing.mark.size:
            return None
        drawn, fitted = resized_ink(drawing.page, shape), fit_picture(drawing, shape)
    elif lines := as_lines(drawing, may_be_empty=True):
        drawn, fitted = shrink_strokes(lines, shape, lens.canvas, lens.pen), fit_strokes(lines, shape)
    else:
        return None
    middle = centred(fitted)
    return Sight(drawn, fitted, middle, _distorted(middle if lens.normalise else drawn, lens))


def read_picture(source: str | Path | Image) -> Picture:
    """From a file, or an image such as a pasted one. It may take a few tenths of a second."""
    from PIL.Image import Image

    return Picture.of(opaque(source) if isinstance(source, Image) else open_picture(as_path(source), WORKING_SIDE))


def _distorted(ink: Ink, lens: Lens) -> Ink:
    if lens.rotation or any(lens.shift):
        from PIL import Image

        ink = np.asarray(Image.fromarray(ink).rotate(-lens.rotation, Image.Resampling.BILINEAR, translate=lens.shift))
    if lens.noise:  # the same grain every time, so that the answer follows the amount and does not flicker
        ink = (ink + np.random.default_rng(0).normal(0, 255 * lens.noise, ink.shape)).clip(0, 255).astype(np.uint8)
    return ink
