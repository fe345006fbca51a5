"""What the digit reader is measured on besides strokes: pictures made from them, and scribbles new to it."""

import math
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from playground.data.digits.penmanship.hand import joined, scatter, spline
from playground.data.digits.penmanship.scribbles import anywhere, turned

ORIENTATION = 0x0112  # the Exif tag


def scribbles(kind, count: int) -> list[list[np.ndarray]]:
    """As strokes, from another seed than training's."""
    random, drawings = np.random.RandomState(1), []
    for _ in range(count):
        (points,), (down,) = turned(kind(1, random), random)
        drawings.append(np.split(np.column_stack([points.real, points.imag]), np.flatnonzero(~down)[:-1] + 1))
    return drawings


def star(count, random):
    tips = random.choice([5, 7, 9])
    return joined(
        [np.exp(1j * math.tau * (tips // 2) / tips * np.arange(tips + 1)) + 0.08 * scatter(random, count, 1 + tips)]
    )


def grid(count, random):
    lines = [np.array([0, 1]) + 1j * y for y in np.linspace(0.2, 0.8, random.randint(2, 5))]
    return joined([line + 0.04 * scatter(random, count, 2) for line in lines + [1j * line.conj() for line in lines]])


def lissajous(count, random):
    t, (a, b) = np.linspace(0, math.tau, 200), random.uniform(2, 5, (2, count, 1))
    return joined([np.sin(a * t) + 1j * np.sin(b * t + 1)])


def flower(count, random):
    t = np.linspace(0, math.tau, 200)[None].repeat(count, axis=0)
    return joined([abs(np.sin(random.randint(4, 8) * t / 2)) * np.exp(1j * t)])


def wave(count, random):
    t = np.linspace(0, 1, 100)
    return joined([t + 1j * random.uniform(0.1, 0.4) * np.sin(math.tau * random.uniform(3, 6, (count, 1)) * t)])


def doodle(count, random):
    return joined([anywhere(random, count, 5) @ spline(5) for _ in range(random.randint(2, 4))])


UNSEEN_SCRIBBLES = (star, grid, lissajous, flower, wave, doodle)


def coverage(strokes, random, size: tuple[int, int], share: float, pen: float) -> Image.Image:
    """The strokes somewhere on a page, at this share of its shorter side, with a pen that is a share of their size."""
    zoom = max(1, 400 // min(size))
    room = np.array(size) * zoom
    points = np.concatenate(strokes)
    low, extent = points.min(axis=0), np.ptp(points, axis=0)
    scale = share * room.min() / extent.max()
    corner = (room - scale * extent) * random.uniform(0.25, 0.75, 2)
    page, width = Image.new("L", tuple(room)), max(zoom, round(pen * share * room.min()))
    draw = ImageDraw.Draw(page)
    for stroke in strokes:
        line = [tuple(point) for point in (np.array(stroke) - low) * scale + corner]
        draw.line(line, 255, width)
        for point in line:
            draw.circle(point, (width - 1) / 2, 255)
    return page.reduce(zoom)


def _sketch(strokes, random) -> Image.Image:
    size = tuple(int(side * math.exp(random.uniform(-0.3, 0.3))) for side in [random.choice([64, 200, 500, 900])] * 2)
    page = coverage(strokes, random, size, random.uniform(0.25, 0.85), math.exp(random.uniform(-4.6, -2)))
    return page.crop(page.getbbox()) if random.random() < 0.15 else page


def _saved(picture: Image.Image, path: Path, suffix: str = ".png", **options) -> Path:
    picture.save(path.with_suffix(suffix), **options)
    return path.with_suffix(suffix)


def _coloured(ink: Image.Image, pen, paper) -> Image.Image:
    return Image.composite(Image.new("RGB", ink.size, tuple(pen)), Image.new("RGB", ink.size, tuple(paper)), ink)


def dark_on_light(strokes, random, path):
    picture = _coloured(_sketch(strokes, random), random.integers(0, 140, 3), random.integers(210, 256, 3))
    return _saved(picture, path, random.choice([".png", ".jpg"]))


def light_on_dark(strokes, random, path):
    picture = _coloured(_sketch(strokes, random), random.integers(150, 256, 3), random.integers(0, 70, 3))
    return _saved(picture, path, random.choice([".png", ".jpg"]))


def transparent(strokes, random, path):
    ink = _sketch(strokes, random)
    picture = Image.new("RGB", ink.size, random.choice(["black", "white", "navy", "red", "yellow", "silver"]))
    picture.putalpha(ink)
    return _saved(picture, path)


def thin_28(strokes, random, path):
    ink = np.asarray(coverage(strokes, random, (28, 28), random.uniform(0.5, 0.92), 0))
    ink = np.uint8(255) * (ink > 100) if random.random() < 0.5 else ink  # with hard edges, as from a pixel editor
    return _saved(Image.fromarray(ink if random.random() < 0.5 else 255 - ink), path)


def photo(strokes, random, path, ruled=False, shadowed=False):
    """Grainy and unevenly lit, with crumbs on the paper, and stored on its side with a tag that says so."""
    size = width, height = 600, 800
    ink = coverage(strokes, random, size, random.uniform(0.15, 0.75), random.uniform(0.015, 0.07))
    y, x = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]

    def across(angle):
        return x * math.cos(angle) + y * math.sin(angle)

    pressure = 0.85 + 0.15 * np.sin(12 * across(random.uniform(0, math.tau)))
    scene = 1 - np.asarray(ink) / 255 * pressure * random.uniform(0.4, 0.9)
    if ruled:
        tilt, gap, strength = random.normal(0, 0.07), random.uniform(0.15, 0.5), random.uniform(0.1, 0.35)
        for angle in (tilt + math.pi / 2, tilt)[: random.integers(1, 3)]:
            distance = across(angle) / (1 + random.normal(0, 0.03) * across(angle + math.pi / 2))  # in perspective
            scene *= 1 - strength * ((distance + random.random()) % gap < 0.007)
    if shadowed:
        edge = across(random.uniform(0, math.tau)) - random.uniform(-0.4, 0.6) + 0.2 * np.sin(3 * x)
        scene *= 1 - random.uniform(0.25, 0.55) * (edge / random.uniform(0.02, 0.3)).clip(0, 1)
        beyond = across(random.integers(4) * math.pi / 2 + random.normal(0, 0.08)) > random.uniform(0.92, 1.1)
        scene[beyond] = 0.25  # the table
    for row, column in random.integers(0, (height, width), (4, 2)):
        scene[row : row + 3, column : column + 3] *= 0.5
    light = (0.8 + random.uniform(0, 0.2) * across(random.uniform(0, math.tau))) * (1 - 0.15 * (x * x + y * y))
    grey = random.uniform(150, 240) * scene * light + random.normal(0, random.uniform(2, 7), scene.shape)
    picture = Image.fromarray(grey.clip(0, 255).astype(np.uint8)).filter(
        ImageFilter.GaussianBlur(random.uniform(0, 1.2))
    )
    tags = Image.Exif()
    tags[ORIENTATION], turn = [(1, 0), (6, 90), (3, 180), (8, 270)][random.integers(4)]
    return _saved(picture.rotate(turn, expand=True).convert("RGB"), path, ".jpg", exif=tags, quality=85)


def ruled_photo(strokes, random, path):
    return photo(strokes, random, path, ruled=True)


def shadowed_photo(strokes, random, path):
    return photo(strokes, random, path, shadowed=True)


PICTURES = (dark_on_light, light_on_dark, transparent, thin_28, photo, ruled_photo, shadowed_photo)
