"""Distorts pictures as they are fetched. Each pixel of the result is looked up at a nearby place in the original."""

import math

import numpy as np

from playground.engine.chance import either_way, mix
from playground.engine.compiler import Kernel, subroutine
from playground.engine.maths import at_least, at_most, floor, sin
from playground.engine.memory import Memory, round_up
from playground.engine.pointers import Bytes, Floats, Offsets, Words
from playground.engine.state import ELASTIC, POSITION, ROTATION, SCALE, SEED, SHEAR, SHIFT, STEP, THICKNESS, State
from playground.engine.vectors import LANES, Vector, first_lanes, gather, inlined, lane_numbers, spread, store, where
from playground.experiment import Augmentation, Shape


def set_dials(dials: np.ndarray, settings: Augmentation) -> None:
    dials[[SHIFT, SCALE, ELASTIC, THICKNESS]] = settings.shift, settings.scale, settings.elastic, settings.thickness
    dials[[ROTATION, SHEAR]] = math.radians(settings.rotation), math.radians(settings.shear)


@inlined
def _look_up(picture: Bytes, x: Vector, y: Vector, channel: Vector, shape: tuple[int, int, int]) -> Vector:
    """Blends the four pixels around (x, y). Outside the picture, its edge goes on."""
    height, width, channels = map(spread, shape)
    x, y = at_most(at_least(x, 0), width - 1), at_most(at_least(y, 0), height - 1)
    left, top = floor(x), floor(y)
    right, bottom = at_most(left + 1, width - 1), at_most(top + 1, height - 1)

    def line(row: Vector) -> Vector:
        first, second = (gather(picture, (row * width + column) * channels + channel) for column in (left, right))
        return first + (x - left) * (second - first)

    upper = line(top)
    return upper + (y - top) * (line(bottom) - upper)


@subroutine
def _ripple(x: Vector, y: Vector, key: int, side: int) -> Vector:
    """A smooth random field from -1 to 1: two waves, each of up to two periods across the picture."""
    total = spread(0)
    for wave in range(0, 6, 3):
        across, down = either_way(key, wave) * 2 * math.tau / side, either_way(key, wave + 1) * 2 * math.tau / side
        total += 0.5 * sin(x * across + y * down + either_way(key, wave + 2) * math.pi)
    return total


@Kernel
def fetch_distorted(
    out: Floats, size: int, batch_targets: Floats, inputs: Bytes, targets: Floats,
    order: Offsets, clock: Words, first: int, rows: int, dials: Floats, shape: Offsets,
) -> None:  # fmt: skip
    height, width, channels = shape[0], shape[1], shape[2]
    count, side = height * width * channels, max(height, width)
    middle_x, middle_y = (width - 1) / 2, (height - 1) / 2
    for row in range(rows):
        place = clock[POSITION] + first + row
        picture, key = inputs + order[place] * count, mix(mix(mix(clock[SEED], -3), clock[STEP]), place)
        batch_targets[row] = targets[order[place]]
        shift_x, shift_y = dials[SHIFT] * either_way(key, 0), dials[SHIFT] * either_way(key, 1)
        zoom_x, zoom_y = 1 + dials[SCALE] * either_way(key, 2), 1 + dials[SCALE] * either_way(key, 3)
        turn, slant = dials[ROTATION] * either_way(key, 4), math.tan(dials[SHEAR] * either_way(key, 5))
        cosine, sine = math.cos(turn), math.sin(turn)
        # The brighter of two nearby places thickens a stroke, and the darker thins it.
        growth, angle = dials[THICKNESS] * either_way(key, 6), math.pi * either_way(key, 7)
        reach = growth / 2 if growth > 0 else growth / 4
        reach_x, reach_y = reach * math.cos(angle), reach * math.sin(angle)

        for i in range(0, count, LANES):
            real = first_lanes(count - i)
            number = where(real, lane_numbers() + i, 0)
            pixel = floor(number / channels)
            line = floor(pixel / width)
            u, v = pixel - line * width - (middle_x + shift_x), line - (middle_y + shift_y)
            x, y = u * cosine + v * sine, v * cosine - u * sine
            x, y = (x + y * slant) * (1 / zoom_x) + middle_x, y * (1 / zoom_y) + middle_y
            if dials[ELASTIC]:
                x += dials[ELASTIC] * _ripple(u, v, mix(key, 8), side)
                y += dials[ELASTIC] * _ripple(u, v, mix(key, 9), side)
            channel = number - pixel * channels
            value = _look_up(picture, x + reach_x, y + reach_y, channel, (height, width, channels))
            if growth:
                other = _look_up(picture, x - reach_x, y - reach_y, channel, (height, width, channels))
                value = where((other - value) * growth > 0, other, value)
            store(out, row * size + i, where(real, value * (1 / 255), 0))


def distort(pictures: np.ndarray, shape: Shape, settings: Augmentation, seed: int) -> np.ndarray:
    """Rows of uint8 pixels as training might see them, from 0 to 1."""
    memory, rows, count = Memory(), len(pictures), math.prod(shape)
    pictures = np.ascontiguousarray(pictures, np.uint8).reshape(rows, count)
    state, out, unused = State(memory, layers=0), memory.array(rows * round_up(count)), memory.floats(rows)
    state.clock[SEED] = seed
    set_dials(state.dials, settings)
    source = Bytes.to(pictures), unused, memory.offsets((rows, 1)), state.clock_address
    height, width, channels = shape
    sides = memory.table(np.array([height, width, channels]))
    fetch_distorted.run(Floats.to(out), round_up(count), unused, *source, 0, rows, state.dials_address, sides)
    return out.reshape(rows, round_up(count))[:, :count].reshape(rows, *shape)
