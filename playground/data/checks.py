"""What could make a score misleading: leaks, duplicates and uneven classes."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from playground.data.dataset import Dataset, Part
from playground.data.encoding import Number
from playground.data.notes import Note, counted, listed

_SAMPLE = 5000  # training rows in which to look for leaks
_FEWEST = 30  # with fewer rows, a perfect feature may be luck


def check(dataset: Dataset) -> Iterator[Note]:
    yield from _leaks(dataset)
    yield from _duplicates(dataset)
    yield from _uneven_classes(dataset)


def _leaks(dataset: Dataset) -> Iterator[Note]:
    encoding, step = dataset.encoding, 1 + len(dataset.train) // _SAMPLE
    inputs, targets = dataset.train.inputs[::step], dataset.train.targets[::step].astype(np.float64)
    if len(targets) < _FEWEST or not np.ptp(targets):
        return
    leaks = []
    for feature, span in encoding.spans():
        values = (
            inputs[:, span.start] if isinstance(feature, Number) else inputs[:, span] @ np.arange(1, feature.width + 1)
        )
        if _unexplained(values, targets, bool(encoding.classes)) < 0.01:
            leaks.append(feature.name)
    if leaks:
        yield Note(
            "leak",
            f'{listed(leaks)} alone all but gives "{encoding.target_name}" away. Ignore a column that is made from '
            "the target, or that will not be known for new rows.",
            warning=True,
        )


def _unexplained(values: NDArray[np.generic], targets: NDArray[np.float64], has_classes: bool) -> float:
    """How much the target differs between rows with neighbouring values, as a share of how much it does by chance."""
    order = np.argsort(values, kind="stable")
    steps, ties = np.diff(targets[order]), values[order][1:] == values[order][:-1]
    if few_values := ties.mean() > 0.9:  # then each value may stand for a target of its own, in any order
        steps = steps[ties]
    if not has_classes:
        return float(np.mean(steps**2) / (2 * targets.var()))
    shares = np.bincount(targets.astype(np.intp)) / len(targets)
    needed = 0 if few_values else np.count_nonzero(shares) - 1
    return float((np.count_nonzero(steps) - needed) / len(steps) / (1 - shares @ shares))


def _duplicates(dataset: Dataset) -> Iterator[Note]:
    held = [_hashes(part) for part in (dataset.validation, dataset.test) if part]
    if not held:
        return
    seen, hashes = np.sort(_hashes(dataset.train)), np.sort(np.concatenate(held))
    if count := int((seen[seen.searchsorted(hashes).clip(max=len(seen) - 1)] == hashes).sum()):
        message = f"Training has a copy of {count:,} of the {len(hashes):,} held-back rows, which flatters the scores."
        yield Note("duplicates", message, warning=count > 0.05 * len(hashes))


def _hashes(part: Part) -> NDArray[np.uint64]:
    """A number for each row, equal for equal rows."""
    words = part.inputs.view(np.uint32) if part.inputs.strides[0] % 4 == 0 else part.inputs
    odd = np.random.default_rng(0).integers(2**64, size=words.shape[1] + 1, dtype=np.uint64) | np.uint64(1)
    hashes: NDArray[np.uint64] = np.einsum("ij,j->i", words, odd[1:]) + part.targets.view(np.uint32) * odd[0]
    return hashes


def _uneven_classes(dataset: Dataset) -> Iterator[Note]:
    if not (classes := dataset.encoding.classes):
        return
    counts = np.bincount(dataset.train.targets.astype(np.intp), minlength=len(classes))
    most, least = int(counts.argmax()), int(counts.argmin())
    if counts[most] >= 5 * counts[least]:
        yield Note(
            "uneven classes",
            f'The classes are very uneven: "{classes[most]}" has {counted(counts[most], "training row")} and '
            f'"{classes[least]}" has {counts[least]:,}. Always answering "{classes[most]}" is right '
            f"{counts[most] / counts.sum():.0%} of the time.",
            warning=True,
        )
