"""Buffers, laid out for vectors."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from playground.engine.plan import Block, Rows
from playground.engine.pointers import Floats, Offsets
from playground.engine.vectors import BITS, LANES
from playground.experiment import Shape

CACHE_LINE = 16  # floats
SCRATCH = 1 << 16  # floats in each of a thread's two scratch buffers
MARGIN = BITS  # kernels may read, but never write, this far past the end of a buffer


def round_up(count: int, unit: int = LANES) -> int:
    return -(-count // unit) * unit


def row_pitch(width: int) -> int:
    """Room for a row of a matrix. Long rows take an odd number of cache lines, or they would evict each other."""
    return round_up(width) if width < 128 else round_up(width, CACHE_LINE) | CACHE_LINE


class Memory:
    """Hands out aligned buffers of zeros, and keeps them alive for as long as programs point into them."""

    def __init__(self, threads: int = 1) -> None:
        self.threads = threads
        self.buffers: list[np.ndarray] = []
        self.private: list[np.ndarray] = []  # each has a row for each thread

    def array(self, count: int, dtype: Any = np.float32) -> np.ndarray:
        room = np.zeros(count + 2 * MARGIN + CACHE_LINE, dtype)
        start = MARGIN + -room.ctypes.data % 64 // room.itemsize
        self.buffers.append(room[start : start + count])
        return self.buffers[-1]

    def private_array(self, count: int) -> np.ndarray:
        """The first thread's copy. A call that points into it gets the copy of the thread that makes the call."""
        self.private.append(self.array(self.threads * round_up(count + MARGIN, CACHE_LINE)).reshape(self.threads, -1))
        return self.private[-1][0, :count]

    def floats(self, count: int) -> Floats:
        return Floats.to(self.array(count))

    def offsets(self, *axes: tuple[int, int]) -> Offsets:
        """The offsets of all places in a grid with these (count, stride) axes, the last one running fastest."""
        return self.table(grid(*axes))

    def table(self, offsets: np.ndarray) -> Offsets:
        table = self.array(len(offsets), np.int32)
        table[:] = offsets
        return Offsets.to(table)


def grid(*axes: tuple[int, int]) -> np.ndarray:
    offsets = np.zeros(1, np.int32)
    for count, stride in axes:
        offsets = np.add.outer(offsets, np.arange(count, dtype=np.int32) * stride).ravel()
    return offsets


@dataclass
class Values:
    """What flows between two layers: for each row of a batch, `pixels` × `channels` numbers and their gradients.

    A row of a table is one pixel. Pixels lie `pitch` apart and rows `size` apart; the gaps hold nothing of meaning.
    """

    shape: Shape
    pitch: int
    size: int
    array: np.ndarray
    gradient_array: np.ndarray | None  # of the cost; None where no earlier layer learns
    # Guesses at the share of numbers that are not zero. They choose between kernels that compute the same thing.
    density: float = 1.0
    gradient_density: float = 1.0
    passing: bool = False  # they last only within a task, so each thread uses the same room for all of its slices

    @classmethod
    def create(cls, memory: Memory, rows: int, shape: Shape, pitch: int | None, with_gradient: bool) -> Values:
        pitch = pitch or (row_pitch(shape[0]) if len(shape) == 1 else round_up(shape[-1]))
        size = round_up(math.prod(shape[:-1]) * pitch)
        return cls(shape, pitch, size, memory.array(rows * size), memory.array(rows * size) if with_gradient else None)

    def __post_init__(self) -> None:
        self.data = Floats.to(self.array)
        self.gradient = Floats() if self.gradient_array is None else Floats.to(self.gradient_array)

    @property
    def channels(self) -> int:
        return self.shape[-1]

    @property
    def pixels(self) -> int:
        return math.prod(self.shape[:-1])

    def at(self, rows: Rows) -> Floats:
        return self.data + (0 if self.passing else rows.start * self.size)

    def gradient_at(self, rows: Rows) -> Floats:
        return self.gradient + (0 if self.passing else rows.start * self.size)

    def area(self, block: Block) -> tuple[int, int, int]:
        """The offset of a block, and the number and length of the lines that make it up. They lie `size` apart."""
        start = block.rows.start * self.size + block.first
        if block.columns is None:
            return start, 1, block.rows.size * self.size
        return start, block.rows.size, block.columns

    def read(self, rows: int, gradient: bool = False) -> np.ndarray:
        """A copy of the first rows, without the gaps."""
        array = self.gradient_array if gradient and self.gradient_array is not None else self.array
        pixels = array.reshape(-1, self.size)[:rows, : self.pixels * self.pitch].reshape(rows, -1, self.pitch)
        return pixels[..., : self.channels].reshape(rows, *self.shape).copy()
