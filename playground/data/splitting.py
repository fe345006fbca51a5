"""Dealing rows out to training, validation and testing."""

import numpy as np
from numpy.typing import NDArray

from playground.data.tables.column import Floats, Indices
from playground.errors import InputError
from playground.experiment import Data

Split = tuple[Indices, Indices, Indices]  # training, validation and test rows

TRAIN, VALIDATION, TEST = range(3)


def check_shares(data: Data) -> None:
    if data.validation + data.test >= 1:
        raise InputError("The validation and test shares leave no rows to train on. Make them add up to less than 1.")


def split_rows(strata: Indices, data: Data) -> Split:
    """Deal out shuffled rows so that each part has its share of every stratum, and training has a row of each."""
    check_shares(data)
    if not data.validation and not data.test:
        return np.arange(len(strata)), np.empty(0, np.intp), np.empty(0, np.intp)
    random = np.random.RandomState(data.split_seed)  # unlike a Generator, it gives the same numbers in every NumPy
    shuffled = random.permutation(len(strata))
    counts = np.bincount(strata)
    # Test rows are dealt first, so that a new validation share never moves one into training.
    test = _quotas(counts, data.test, counts - 1)
    validation = _quotas(counts, data.validation, counts - 1 - test)
    sizes = np.column_stack([test, validation, counts - test - validation]).ravel()
    parts = np.empty(len(strata), np.int8)
    parts[_by_stratum(strata, shuffled)] = np.tile([TEST, VALIDATION, TRAIN], len(counts)).repeat(sizes)
    return shuffled[parts == TRAIN], shuffled[parts == VALIDATION], shuffled[parts == TEST]


def bands_of(targets: Floats) -> Indices:
    """Up to ten bands of the target, from low to high, for the split to share out as it does classes."""
    if len(targets) < 20:
        return np.zeros(len(targets), np.intp)
    bands = min(10, 1 + len(targets) // 20)
    edges = np.quantile(targets[:: 1 + len(targets) // 10_000], np.arange(1, bands) / bands, method="lower")
    return edges.searchsorted(targets)


def split_around(rows: Indices, strata: Indices, given: NDArray[np.int8] | None, data: Data) -> Split:
    """Pictures that came set aside for validation or testing stay so, and stand in for that share."""
    if given is None:
        given = np.full(len(rows), TRAIN, np.int8)
    validation, test, free = rows[given == VALIDATION], rows[given == TEST], given == TRAIN
    if not free.any():
        raise InputError("There is nothing to train on: every picture is set aside for validation or testing.")
    shares = data.replace(validation=0 if len(validation) else data.validation, test=0 if len(test) else data.test)
    dealt = [rows[free][places] for places in split_rows(strata[free], shares)]
    mix = np.random.RandomState(data.split_seed).permutation
    return dealt[0], mix(validation) if len(validation) else dealt[1], mix(test) if len(test) else dealt[2]


def fold_of(split: Split, strata: Indices, fold: int, folds: int) -> Split:
    """With one fold of the training and validation rows to validate, the others to train, and no test rows."""
    pool = np.concatenate(split[:2])
    pool = pool[_by_stratum(strata, pool)]  # so that each fold gets its share of each
    return np.delete(pool, slice(fold, None, folds)), pool[fold::folds], pool[:0]


def _by_stratum(strata: Indices, rows: Indices) -> Indices:
    return np.argsort(strata.astype(np.uint16)[rows], kind="stable")  # NumPy sorts 16 bits in linear time


def _quotas(counts: Indices, share: float, most: Indices) -> Indices:
    """Whole numbers, each within one of its share, that add up to the share of the total."""
    wanted = np.diff(np.floor(np.cumsum(counts) * share + 0.5), prepend=0).astype(np.intp)
    return wanted.clip(0, most.clip(0))
