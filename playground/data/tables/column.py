"""One column of a table, which can be read as numbers or as labels."""

import math
import os
import unicodedata
from collections.abc import Callable, Iterable, Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from playground.data.tables.cells import MISSING, NO_NUMBER, Mark, any_quantity, number_text, tidy, usual_numbers

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Labels:
    names: tuple[str, ...]  # sorted
    codes: Indices  # for each row, an index into the names, or -1 where it is missing
    merged: tuple[tuple[str, ...], ...] = ()  # spellings that were taken for one label


@dataclass(frozen=True, eq=False)
class Column:
    """Holds plain numbers, or each distinct text once, so that no text is interpreted twice."""

    name: str
    values: NDArray[Any]  # numbers, or indices into the texts
    texts: list[str] | None = None
    mark: Mark = "."
    verbatim: bool = False  # no text means a number or a gap, as among the names of folders

    @classmethod
    def of(cls, name: str, cells: Iterable[object], mark: Mark = ".", verbatim: bool = False) -> Self:
        places: dict[str, int] = {}
        codes = [places.setdefault("" if cell is None else str(cell), len(places)) for cell in cells]
        return cls(name, np.array(codes, np.intp), list(places), mark, verbatim)

    def __len__(self) -> int:
        return len(self.values)

    def text(self, row: int) -> str:
        return number_text(self.values[row]) if self.texts is None else self.texts[self.values[row]]

    @cached_property
    def _text_numbers(self) -> Floats:
        texts = self.texts or []
        numbers, units = np.empty(len(texts)), {}
        for block in blocks(len(texts), 10_000):
            numbers[block] = usual_numbers(texts[block], self.mark)
        for place in np.flatnonzero(np.isnan(numbers)).tolist():
            numbers[place], unit = any_quantity(tidy(texts[place]), self.mark)
            if unit:
                units[place] = unit
        if len(set(units.values())) > 1:  # "3 days" and "3 weeks" cannot be compared
            numbers[list(units)] = math.nan
        return numbers

    @property
    def numbers(self) -> Floats:
        """NaN where a cell holds no number."""
        return np.asarray(self.values, np.float64) if self.texts is None else self._text_numbers[self.values]

    @property
    def known_numbers(self) -> Floats:
        numbers = self.numbers
        return numbers[~gaps] if (gaps := np.isnan(numbers)).any() else numbers

    @property
    def blanks(self) -> NDArray[np.bool_]:
        return self.among({""})

    def among(self, marks: Set[str]) -> NDArray[np.bool_]:
        """For each row, whether it holds one of these marks for a missing value."""
        if self.texts is None:
            return np.isnan(self.values)
        found = map(marks.__contains__, map(str.lower, map(str.strip, self.texts)))
        return np.fromiter(found, bool, len(self.texts)).take(self.values)

    @cached_property
    def strays(self) -> Indices:
        """The rows that hold neither a number nor a mark for a missing one."""
        if self.texts is None:
            return np.empty(0, np.intp)
        odd = np.isnan(self._text_numbers)
        odd[odd] = [tidy(self.texts[place]).casefold() not in NO_NUMBER for place in np.flatnonzero(odd).tolist()]
        return np.flatnonzero(odd.take(self.values))

    @cached_property
    def labels(self) -> Labels:
        """Spellings that differ only in padding, case or a final full stop are one label, as are 1 and 1.0."""
        if self.texts is None:
            distinct = np.unique(self.values)
            codes = distinct.searchsorted(self.values)
            known = ~np.isnan(distinct)
            return Labels(tuple(map(number_text, distinct[known].tolist())), np.where(known[codes], codes, -1))
        spellings, numbers = [tidy(text) for text in self.texts], self._text_numbers
        if numeric := not self.verbatim and not len(self.strays) and not np.isnan(numbers).all():
            spellings = [number_text(number) for number in numbers.tolist()]
        keys = [label_key(spelling) for spelling in spellings]
        gaps = frozenset() if self.verbatim else _gaps(set(keys))
        groups: dict[str, list[int]] = {}
        for place in np.argsort(-np.bincount(self.values, minlength=len(keys)), kind="stable").tolist():
            if keys[place] not in gaps:
                groups.setdefault(keys[place], []).append(place)  # the commonest spelling comes first
        ordered = [groups[key] for key in sorted(groups, key=float if numeric else str)]
        places = {keys[group[0]]: code for code, group in enumerate(ordered)}
        codes = np.array([places.get(key, -1) for key in keys], np.intp)[self.values]
        merged = tuple(tuple(self.texts[place] for place in group) for group in ordered if group[1:])
        return Labels(tuple(spellings[group[0]] for group in ordered), codes, () if numeric else merged)


def on_all_cores[Item, Result](work: Callable[[Item], Result], items: Sequence[Item], values: int) -> list[Result]:
    """NumPy, Arrow and Pillow let other threads run while they work. It pays only for many values to an item."""
    if values < max(1_000_000, 5000 * len(items)):
        return list(map(work, items))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(work, items))


def blocks(rows: int, size: int) -> list[slice]:
    """Stretches of rows, to be worked through one at a time so that they stay in the processor's cache."""
    return [slice(start, start + size) for start in range(0, rows, size)]


def label_key(text: str) -> str:
    """Equal for two spellings of one label or name."""
    key = unicodedata.normalize("NFKC", tidy(text)).casefold()
    return key if key in MISSING else key.removesuffix(".")


def _gaps(keys: set[str]) -> frozenset[str]:
    """The marks for missing, less those that belong among these labels: "-" beside "+", "NA" beside "EU" and "AS"."""
    labels = keys - MISSING
    are_codes = len(labels) > 1 and all(len(label) == 2 and label.isalpha() for label in labels)
    return MISSING - ({"-", "--"} if "+" in labels else {"na"} if are_codes else set())
