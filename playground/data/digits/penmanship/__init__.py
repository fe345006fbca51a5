"""Generated drawings, which teach a network the styles that MNIST lacks, and what is no digit at all."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.random import RandomState

from playground.data.dataset import Part
from playground.data.digits.drawing import PEN, Ink, centred, fit_paths
from playground.data.digits.penmanship.hand import Paths, distorted, written
from playground.data.digits.penmanship.scribbles import KINDS, turned
from playground.data.digits.penmanship.styles import SHARES
from playground.data.notes import Note
from playground.data.tables.column import blocks, on_all_cores

SCRIBBLES = 0.04  # of the rows

_SHAPE = (28, 28, 1)
_AT_ONCE = 32  # small batches of paths


@lru_cache(maxsize=2)
def generated_rows(count: int) -> Part:
    """The same every time. Scribbles take each label in turn, so the best answer to one is a tenth for every digit."""
    random = RandomState(0)  # unlike a Generator, it gives the same numbers in every NumPy
    counts = [int(count * (1 - SCRIBBLES) * share / 100) for share in SHARES]
    others = count - sum(counts)
    paths = [some for digit, each in enumerate(counts) for some in written(digit, each, random)]
    groups = [distorted(_stacked(paths[some]), random) for some in blocks(len(paths), _AT_ONCE)]
    kinds = random.choice(len(KINDS), -(-others // 10), p=list(KINDS.values()))
    paths = [[*KINDS][kind](10, random) for kind in kinds]
    groups += [turned(_stacked(paths[some]), random) for some in blocks(len(paths), _AT_ONCE)]
    jobs = [(*group, PEN * random.triangular(0.55, 1, 1.3, len(group[0]))) for group in groups]
    pictures = np.concatenate(on_all_cores(lambda job: _drawn(*job), jobs, count * 784))[:count]
    pictures[-others:][:10] = 0  # nor is a blank page a digit
    labels = np.concatenate([np.arange(10).repeat(counts), np.arange(others) % 10])
    return Part(pictures.reshape(count, -1), labels.astype(np.float32))


def generated_note(count: int) -> Note:
    return Note(
        "generated",
        f"{count:,} training rows are generated drawings. {SCRIBBLES:.0%} of those are scribbles with arbitrary "
        "labels, which teach the network to be unsure and hold its training accuracy down.",
    )


def _stacked(paths: Sequence[Paths]) -> Paths:
    """In one array. A shorter path waits at its last point with the pen up."""
    shape = sum(len(some) for some, _ in paths), max(some.shape[1] for some, _ in paths)
    points, down, row = np.empty(shape, complex), np.zeros(shape, bool), 0
    for some, is_down in paths:
        rows, length = slice(row, row := row + len(some)), some.shape[1]
        points[rows, :length], points[rows, length:], down[rows, :length] = some, some[:, -1:], is_down
    return points, down


def _drawn(points: np.ndarray, down: np.ndarray, pens: np.ndarray) -> Ink:
    places = np.stack([points.real, points.imag], axis=2, dtype=np.float32)
    return centred(fit_paths(places, down[:, :-1], pens.astype(np.float32), _SHAPE))
