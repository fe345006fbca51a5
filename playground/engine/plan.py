"""A pass over a batch, written down as kernel calls.

A *task* is a list of calls that one thread makes in order. A *stage* is a list of tasks that may run side by side. A
*program* is a list of stages, packed into arrays for the compiled loop.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

import numpy as np

from playground.engine.compiler import MAX_ARGUMENTS, Call
from playground.engine.pointers import Floats, Words

CALL_WORDS = 1 + MAX_ARGUMENTS
CALL_BYTES = 8 * CALL_WORDS
MAX_TASKS = 512

Task = list[Call]


class Rows(NamedTuple):
    """One slice of a batch."""

    number: int
    start: int
    size: int


class Block(NamedTuple):
    """Some columns of one slice of a batch."""

    rows: Rows
    first: int = 0
    columns: int | None = None  # None for all


def cut(rows: int, slices: int) -> list[Rows]:
    return [Rows(number, *piece) for number, piece in enumerate(split(rows, slices))]


def split(total: int, parts: int, unit: int = 1) -> Iterator[tuple[int, int]]:
    """(start, size) of at most `parts` nearly equal pieces, cut at multiples of `unit`."""
    units = -(-total // unit)
    cuts = [min(units * part // parts * unit, total) for part in range(parts + 1)]
    return ((start, end - start) for start, end in pairwise(cuts) if end > start)


def pieces(total: int, most: int, unit: int = 1) -> Iterator[tuple[int, int]]:
    """(start, size) of as few nearly equal pieces as keep each within `most`."""
    return split(total, -(-total // most), unit)


class Plan:
    """Moving numbers between cores is slow, so a plan tries to give each thread the same data in every stage."""

    def __init__(
        self, rows: int, slices: int, private: list[np.ndarray], fetch: Callable[[Floats, Rows], Call]
    ) -> None:
        """`private` holds the buffers that have a row for each thread."""
        self.rows, self.threads, self.slices = rows, len(private[0]), cut(rows, slices)
        self.fetch = fetch  # copies rows of the batch to a buffer laid out as the network's input
        self._private = private
        self._first: list[Task] = [[] for _ in range(self.threads)]
        self._last: list[Task] = [[] for _ in range(self.threads)]
        self._stages: list[list[Task]] = []
        self._blocks: list[Block] | None = None  # what each task of the latest stage covers, if that is known

    def by_rows(self, calls: Callable[[Rows], Iterable[Call]]) -> None:
        """Work in which each row needs only its own results, so a slice goes on without waiting for the others."""
        if self._blocks != (blocks := [Block(rows) for rows in self.slices]):
            self.by_blocks(blocks, lambda _: [])
        self.by_numbers(lambda block: calls(block.rows))

    def by_blocks(self, blocks: list[Block], calls: Callable[[Block], Iterable[Call]]) -> None:
        """Work that waits for everything before it, and fills a buffer block by block."""
        self._stages.append([list(calls(block)) for block in blocks])
        self._blocks = blocks

    def by_numbers(self, calls: Callable[[Block], Iterable[Call]]) -> None:
        """Work in which each number needs only the last result in its place, so whoever made that one goes on."""
        if self._blocks is None:
            self.by_rows(lambda _: [])
        for task, block in zip(self._stages[-1], self._blocks or [], strict=True):
            task.extend(calls(block))

    def alone(self, call: Call) -> None:
        """Work that waits for everything before it, and that everything after it waits for."""
        self._stages.append([[call]])
        self._blocks = None

    def at_start(self, tasks: Iterable[Task]) -> None:
        _deal(list(tasks), self._first)

    def at_end(self, tasks: Iterable[Task]) -> None:
        _deal(list(tasks), self._last)

    def program(self) -> Program:
        stages = [stage for stage in (self._first, *self._stages, self._last) if any(stage)]
        if self.threads == 1:
            stages = [[list(chain.from_iterable(chain.from_iterable(stages)))]]
        return Program([_at_most(MAX_TASKS, stage) for stage in stages], self._private)


def _deal(tasks: list[Task], shares: list[Task]) -> None:
    """Add the tasks to one share for each thread, in order, as the blocks of any other stage fall to the threads."""
    for number, task in enumerate(tasks):
        (shares[number * len(shares) // len(tasks)] if len(tasks) > 1 else min(shares, key=len)).extend(task)


def _at_most(count: int, tasks: list[Task]) -> list[Task]:
    return [list(chain.from_iterable(tasks[start : start + size])) for start, size in split(len(tasks), count)]


class Program:
    """The distance between threads' copies of the calls, the number of stages, and each one's task list and length.

    A task list holds the address at which each task's calls begin, in the first thread's copy.
    """

    def __init__(self, stages: list[list[Task]], private: list[np.ndarray]) -> None:
        tasks = list(chain.from_iterable(stages))
        calls = [call + (0,) * (CALL_WORDS - len(call)) for task in tasks for call in task]
        words = np.array(calls, np.int64)
        spans = [(buffer.ctypes.data, buffer[0].nbytes) for buffer in private]
        apart = sum(size * ((start <= words) & (words < start + size)) for start, size in spans)
        self._calls = np.stack([words + thread * apart for thread in range(len(private[0]))])
        self._tasks = np.cumsum([0, *map(len, tasks)], dtype=np.int64) * CALL_BYTES + Words.to(self._calls)
        task_lists = (Words.to(self._tasks) + start for start in accumulate(map(len, stages), initial=0))
        self._stages = np.array(
            [words.nbytes, len(stages), *chain(*zip(task_lists, map(len, stages), strict=False))], np.int64
        )
        self.address = Words.to(self._stages)
