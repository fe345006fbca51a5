"""Finds the one character in a photograph or a sketch, and takes away the paper, its light and its rules."""

from typing import TYPE_CHECKING

import numpy as np
from scipy import ndimage

from playground.data.digits.drawing import Ink

if TYPE_CHECKING:
    from PIL.Image import Image

_SIDE = 320  # pictures are worked on at this size at most
_SMALL = 64  # up to this side, a picture has too few pixels to smooth or to hold rules
_WIDEST_STROKE = 0.4  # of the picture's side; anything broader is a shadow or a table
_FAINTEST = 10  # grey levels

Place = tuple[slice, slice]


def find_mark(grey: Image) -> tuple[Ink, Ink]:
    """The whole picture turned light on dark, and the character alone, cropped. That has no pixels if none is found."""
    page = _reduced(grey)
    is_dark, ink = _ink(page)
    place, mark = _character(ink)
    if mark.size and max(grey.size) > _SMALL:
        writing = _writing_on_sheet(place, mark)
        if writing or max(mark.shape) < max(page.shape) / 2:  # a closer look has more detail, and less clutter
            near = _around(grey, writing or place, max(grey.size) / max(page.shape), 0.15 if writing else 0.35)
            closer = _character(_ink(_reduced(near))[1])[1]
            mark = closer if closer.size else mark
    return (255 - page if is_dark else page).astype(np.uint8), mark


def stroke_width(ink: np.ndarray) -> float:
    """Twice the area over the outline's length, as holds for any long, even stroke."""
    ink = np.pad(ink, 2).astype(np.float32)
    return float(2 * ink.sum() / max(np.hypot(*np.gradient(ink)).sum(), 1e-6))


def _reduced(grey: Image) -> np.ndarray:
    scale = min(_SIDE / max(grey.size), 1)
    width, height = (max(round(side * scale), 1) for side in grey.size)  # `thumbnail` leaves a thin strip no pixels
    return np.asarray(grey.resize((width, height), reducing_gap=2), np.float32)


def _around(grey: Image, place: Place, scale: float, margin: float) -> Image:
    room = max(margin * max(side.stop - side.start for side in place), 4)
    (top, bottom), (left, right) = ((scale * (side.start - room), scale * (side.stop + room)) for side in place)
    return grey.crop((max(left, 0), max(top, 0), min(right, grey.width), min(bottom, grey.height)))


def _writing_on_sheet(place: Place, mark: Ink) -> Place | None:
    """If the mark is really a sheet of paper against its background, the writing is a thin hole in it."""
    sheet = ndimage.binary_fill_holes(mark > 200)
    holes = sheet & (mark <= 200)
    if not 0 < holes.sum() < 0.1 * sheet.sum() or stroke_width(sheet) < 0.35 * max(mark.shape):
        return None
    (top, left), (rows, columns) = (side.start for side in place), _character(255.0 * holes)[0]
    return slice(top + rows.start, top + rows.stop), slice(left + columns.start, left + columns.stop)


def _ink(page: np.ndarray) -> tuple[bool, np.ndarray]:
    """Whether the ink is darker than the paper, and how far each pixel is from the paper around it."""
    border = np.concatenate([page[[0, -1]].ravel(), page[:, [0, -1]].ravel()])
    is_dark, ink = _flat_ink(page, border) or _lit_ink(page, border)
    return is_dark, _without_rules(ink) if max(page.shape) > _SMALL else ink


def _flat_ink(page: np.ndarray, border: np.ndarray) -> tuple[bool, np.ndarray] | None:
    """A sketch in two flat tones has no lighting to undo, so its ink may be of any breadth."""
    low, high = page.min(), page.max()
    in_between = (page > low + 3) & (page < high - 3)
    if ndimage.binary_erosion(in_between, np.ones((5, 5))).any():  # more than the soft edges of strokes
        return None
    is_dark = bool(border.mean() + page[[0, 0, -1, -1], [0, -1, 0, -1]].mean() / 2 > 0.75 * (low + high))
    return is_dark, high - page if is_dark else page - low


def _lit_ink(page: np.ndarray, border: np.ndarray) -> tuple[bool, np.ndarray]:
    tone = np.median(border)
    plain, large = np.mean(abs(border - tone) <= 3) > 0.5, max(page.shape) > _SMALL
    if large and not plain:
        page = ndimage.gaussian_filter(page, 0.7)

    def paper(dark: bool, widest: float) -> np.ndarray:
        """Spreading the paper's tone and drawing it back wipes out strokes, and keeps broad shadows."""
        reach = int(widest / 2) + 1
        padded = np.pad(page, reach, constant_values=tone) if plain else np.pad(page, reach, "edge")
        wiped: np.ndarray = (ndimage.grey_closing if dark else ndimage.grey_opening)(padded, 2 * reach + 1)
        return wiped[reach:-reach, reach:-reach]

    def contrast(dark: bool, blank: np.ndarray) -> np.ndarray:
        # In a shadow, dark ink differs less from the paper.
        ink: np.ndarray = abs(page - blank) * (blank.max() / blank.clip(blank.max() / 2 + 1e-6) if dark else 1)
        return ink

    widest = _WIDEST_STROKE * max(page.shape)
    if not large or (plain and abs(np.median(page) - tone) < _FAINTEST):
        # Wiping out the right one leaves a smooth page.
        is_dark = _roughness(paper(True, widest), tone) < _roughness(paper(False, widest), tone)
    else:
        is_dark = _has_dark_lines(page)
    ink = contrast(is_dark, paper(is_dark, widest))
    if large and not plain:  # knowing the pen, we can follow narrower shadows too
        widest = min(widest, 5 * stroke_width(ink > ink.max() / 2) + widest / 10)
        ink = contrast(is_dark, paper(is_dark, widest))
    if not plain or np.median(ink) < _FAINTEST:
        low, middle = np.quantile(ink, [0.1, 0.4])
        ink = (ink - middle - 2.5 * (middle - low)).clip(0)  # the grain
    return is_dark, ink


def _roughness(blank: np.ndarray, surround: float) -> float:
    blank = np.pad(blank, 1, constant_values=surround)
    return float(sum(abs(np.diff(blank, axis=axis)).sum() for axis in (0, 1)))


def _has_dark_lines(page: np.ndarray) -> bool:
    """A median follows the edges of shadows, but not lines. In doubt, a photograph is of dark ink."""
    small = page[:: 1 + max(page.shape) // 110, :: 1 + max(page.shape) // 110]
    lines = small - ndimage.median_filter(small, 15, mode="nearest")
    excess = (abs(lines) - 5 * np.median(abs(lines)) - 2).clip(0, 30)
    return bool(2 * excess[lines < 0].sum() >= excess[lines > 0].sum())


def _without_rules(ink: np.ndarray) -> np.ndarray:
    """Rules are straight lines across the whole picture. So are a tightly cropped character's strokes, but bolder."""
    if np.mean(ink > ink.max() / 2) > 0.25:  # in so much ink, lines can be found anywhere
        return ink
    spread = ndimage.maximum_filter(ink, 3)
    rules = np.zeros_like(ink)
    for view, out in ((spread, rules), (spread.T, rules.T)):
        height, width = view.shape
        # For each slope and each height at the middle, look at some places along that line.
        slopes, xs = np.linspace(-0.45, 0.45, width // 2 + 1)[:, None, None], np.arange(width)
        drops = np.rint(slopes * (xs - width / 2)).astype(np.intp)
        some = np.linspace(0, width - 1, 24).astype(np.intp)
        middles = np.arange(-height // 4, height + height // 4)[:, None]
        ys = middles + drops[..., some]
        inside = (ys >= 0) & (ys < height)
        samples = np.sort(np.where(inside, view[ys.clip(0, height - 1), some], np.inf), axis=2)
        counts = inside.sum(axis=2, keepdims=True)
        weakest, usual = (np.take_along_axis(samples, rank, 2)[..., 0] for rank in (counts // 8, counts // 2))
        lines = (counts[..., 0] >= 12) & (weakest > np.maximum(0.35 * usual, 2))
        if 2 * width < height or ndimage.label(lines.any(axis=0))[1] < 4:
            lines &= usual < 0.6 * ink.max()
        slope, middle = np.nonzero(lines)
        ys = (middles[middle] + drops[slope, 0]).clip(0, height - 1)
        np.maximum.at(out, (ys, xs), usual[lines][:, None].astype(out.dtype))
    rules = ndimage.maximum_filter(rules, 3)
    left: np.ndarray = np.where(ink > 1.4 * rules, ink, 0)
    mended = np.minimum(ndimage.grey_closing(left, 9), ink)  # where a stroke crosses a rule
    return np.maximum(left, mended)  # type: ignore[no-any-return]


def _character(ink: np.ndarray) -> tuple[Place, Ink]:
    """The boldest mark, with those near it, at full strength. Marks that run off the edge are most often clutter."""
    if ink.max() < _FAINTEST:
        return (slice(0), slice(0)), np.zeros((0, 0), np.uint8)
    labels, count = ndimage.label(ndimage.maximum_filter(ink > max(0.15 * ink.max(), _FAINTEST / 2), 3))
    outlines = np.bincount(labels.ravel(), np.hypot(ndimage.sobel(ink, 0), ndimage.sobel(ink, 1)).ravel())[1:]
    boxes = np.array([[(side.start, side.stop) for side in place] for place in ndimage.find_objects(labels)])
    at_edge = ((boxes[..., 0] == 0) | (boxes[..., 1] == ink.shape)).any(axis=1)
    main = np.argmax(outlines * np.where(at_edge, 0.25, 1))
    wanted = (outlines > 0.03 * outlines[main]) & (at_edge[main] | ~at_edge | (max(ink.shape) <= _SMALL))
    chosen = np.arange(count) == main
    for _ in range(4):
        low, high = boxes[chosen, :, 0].min(axis=0), boxes[chosen, :, 1].max(axis=0)
        gaps = np.maximum(boxes[..., 0] - high, low - boxes[..., 1]).max(axis=1)
        chosen |= wanted & (gaps < 0.25 * (high - low).max())
    mark = ink * np.append(False, chosen)[labels]
    if max(ink.shape) > _SMALL:  # a small picture keeps its soft edges
        strength = np.quantile(mark[mark > 0.3 * mark.max()], 0.7)
        mark = 255 * ((mark / strength - 0.25) / 0.4).clip(0, 1)
    elif mark.max() < 250:
        mark *= 255 / mark.max()
    pixels = mark.clip(0, 255).round().astype(np.uint8)
    place = ndimage.find_objects((pixels > 0).astype(np.uint8))[0]
    return place, pixels[place]
