"""Tables to show, sort and save. A cell is put into words only when it is asked for."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from os.path import commonprefix
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from playground.data.tables.cells import MISSING, is_number
from playground.data.tables.column import Column, Floats, Indices, blocks

MOST_PROBABILITIES = 10  # classes, past which only the probability of the answer gets a column
_BLOCK_CELLS = 200_000  # that are saved at a time


class Order(NamedTuple):
    place: int  # of the field to sort by
    descending: bool


def shown(value: float, style: str) -> str:
    return "–" if math.isnan(value) else format(value, style)


def shortened(name: str, most: int) -> str:
    """Cut in the middle, as long names often differ only at the end."""
    return name if len(name) <= most else f"{name[: most // 2]}…{name[-((most - 1) // 2) :]}"


def told_apart(names: Sequence[str], most: int = 20) -> list[str]:
    """Names that would look alike when shortened lose the words that they start with, but for the last."""
    alike, brief = defaultdict[str, list[str]](list), dict[str, str]()
    for name in dict.fromkeys(names):
        alike[shortened(name, most)].append(name)
    for group in alike.values():
        shared = commonprefix(group).rsplit(" ", 2) if len(group) > 1 else []  # noqa: RUF071 (they are not paths)
        if len(shared) == 3:
            brief |= {name: f"…{name[len(shared[0]) + 1 :]}" for name in group}
    return [brief.get(name, name) for name in names]


@dataclass(frozen=True)
class Field:
    name: str
    value: Callable[[int], str | float]  # for one row
    keys: Callable[[], NDArray[Any]]  # for every row, a number to sort by, or NaN to come last
    style: str = ""  # how numbers are shown, as for `format`; empty for text
    help: str = ""
    is_wrong: Callable[[int], bool] = lambda row: False
    column: Callable[[Indices], Column] | None = None  # for many rows at once, which saves them far sooner

    @classmethod
    def of_numbers(cls, name: str, numbers: NDArray[Any], style: str, help: str = "") -> Self:
        return cls(name, numbers.item, lambda: numbers, style, help, column=lambda rows: Column(name, numbers[rows]))

    @classmethod
    def of_probabilities(cls, name: str, shares: NDArray[np.floating], help: str) -> Self:
        """They are saved with no more digits than the network computes."""
        field = cls.of_numbers(name, shares, ".1%", help)
        return replace(field, column=lambda rows: Column(name, shares[rows].astype(np.float32)))

    @classmethod
    def of_names(cls, name: str, codes: Indices, names: Sequence[str], help: str = "") -> Self:
        whole = Column(name, codes, list(names))
        return cls(name, whole.text, lambda: codes, "", help, column=lambda rows: replace(whole, values=codes[rows]))

    @classmethod
    def of_cells(cls, column: Column, places: Indices) -> Self:
        """The cells of a file's column at these places, as the file has them."""
        numeric = column.texts is None or 2 * sum(map(is_number, column.texts[:9])) > len(column.texts[:9])

        def keys() -> Floats:
            return column.numbers[places] if numeric else _alphabetical_ranks(column.texts or ())[column.values[places]]

        def taken(rows: Indices) -> Column:
            return replace(column, values=column.values[places[rows]])

        return cls(column.name, lambda row: column.text(places[row]), keys, "g" if numeric else "", column=taken)

    def text(self, row: int) -> str:
        value = self.value(row)
        return value if isinstance(value, str) else shown(value, self.style)


@dataclass(frozen=True, eq=False)
class Listing:
    fields: Sequence[Field]
    rows: Indices  # those that are listed, in order

    def __len__(self) -> int:
        return len(self.rows)

    def sorted_by(self, order: Order | None) -> Self:
        """Rows that tie stay as they were."""
        if order is None:
            return self
        keys = self.fields[order.place].keys()[self.rows]
        return replace(self, rows=self.rows[np.argsort(-keys if order.descending else keys, kind="stable")])

    def sheet(self) -> Iterator[Sequence[str | float | Column]]:
        """The names, then the rows with their numbers unrounded: many at a time, if every field can give a column."""
        yield [field.name for field in self.fields]
        columns = [field.column for field in self.fields if field.column]
        if columns and len(columns) == len(self.fields):
            for block in blocks(len(self), 1 + _BLOCK_CELLS // len(columns)):
                yield [column(self.rows[block]) for column in columns]
        else:
            yield from ([field.value(row) for field in self.fields] for row in self.rows)


def _alphabetical_ranks(texts: Sequence[str]) -> Floats:
    """Whatever the case and padding, and NaN for a missing value. Unlike Python, Arrow sorts without the GIL."""
    import pyarrow as pa
    import pyarrow.compute as pc

    folded = (text.strip().casefold() for text in texts)
    keys = pa.array([None if key in MISSING else key.encode(errors="replace") for key in folded], pa.binary())
    return np.where(keys.is_null(), np.nan, pc.rank(keys, tiebreaker="dense"))


def confidence_field(confidence: NDArray[np.floating]) -> Field:
    return Field.of_probabilities("Confidence", confidence, "The probability that the network gives to its answer.")


def probability_fields(classes: Sequence[str], probabilities: NDArray[np.floating]) -> list[Field]:
    help = "The probability that the network gives to this class."
    listed = classes if len(classes) <= MOST_PROBABILITIES else ()
    return [Field.of_probabilities(f"P({name})", probabilities[:, index], help) for index, name in enumerate(listed)]
