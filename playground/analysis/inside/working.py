"""The arithmetic of one step, laid out as on paper."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from playground.data.notes import counted

FIGURES = 5
FINE = 6  # figures, for a weight: one step may change only its last ones
LONG = 24  # rows, past which a table leaves out those that add nothing


def figure(value: float, figures: int = FIGURES) -> str:
    if 10 <= abs(value) < 10_000:  # 340 is plainer than 3.4e2
        value, figures = float(f"{value:.{figures}g}"), max(figures, 5)
    return f"{value + 0:.{figures}g}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e").replace("-", "−")


class Line(NamedTuple):
    """Reads as: symbol = formula = numbers = value. The value is the engine's, and the numbers explain it."""

    caption: str
    symbol: str
    formula: str
    numbers: str
    value: float
    figures: int


def line(caption: str, symbol: str, template: str, known: Mapping[str, float], value: float) -> Line:
    """The template has the symbols of what is known in braces."""
    figures = FINE if symbol in known and f"{{{symbol}}}" in template else FIGURES

    def number(found: re.Match[str]) -> str:
        text = figure(known[found[1]], figures if found[1] == symbol else FIGURES)
        before, after = template[: found.start()], template[found.end() :]
        opens = (not before or before.endswith(("(", ", ", "if "))) and not after.startswith("²")
        return text if opens or not text.startswith("−") else f"({text})"

    formula, numbers = (re.sub("{(.+?)}", fill, template) for fill in (lambda found: found[1], number))
    numbers = re.sub(r"\(−\(−([^()]+)\)\)", r"(\1)", numbers)  # two minuses cancel
    return Line(caption, symbol, formula, numbers, float(value), figures)


class Column(NamedTuple):
    sign: str  # what stands between it and the column before
    heading: str
    values: np.ndarray
    figures: int = FIGURES


@dataclass(frozen=True)
class Table:
    heading: str  # of the names
    name: Callable[[int], str]
    columns: Sequence[Column]
    summed: bool = False  # its last column is added up, to give Σ
    matters: np.ndarray | None = None  # a row may be left out where this is zero
    marked: int | None = None  # the row that the lines are about

    @property
    def rows(self) -> np.ndarray:
        count = len(self.columns[0].values)
        return np.arange(count) if self.matters is None or count <= LONG else np.flatnonzero(self.matters)

    @property
    def footnote(self) -> str:
        left_out = len(self.columns[0].values) - len(rows := self.rows)
        return counted(len(rows), "line") + (f", and {left_out:,} that give 0" if left_out else "")

    @property
    def total(self) -> float:
        return float(self.columns[-1].values.sum(dtype=np.float64))


def products(heading: str, name: Callable[[int], str], first: Column, second: Column) -> Table:
    """Two columns, multiplied row by row and added up."""
    each = first.values.astype(np.float64) * second.values
    return Table(heading, name, [first, second, Column("=", "Product", each)], summed=True, matters=each)


class Grid(NamedTuple):
    sign: str
    heading: str
    values: np.ndarray
    marked: tuple[int, ...] = ()


class Parts(NamedTuple):
    """A step too large for one sheet shows one of its parts."""

    noun: str
    total: int
    shown: int


@dataclass(frozen=True)
class Working:
    title: str
    explanation: str
    lines: Sequence[Line]
    table: Table | None = None
    grids: Sequence[Grid] = field(default_factory=list)  # the table again, as squares
    parts: Parts | None = None
    remark: str = ""

    def sheet(self) -> Iterator[Sequence[str | float]]:
        """Unrounded, and with no row left out."""
        if table := self.table:
            yield [table.heading, *(column.heading for column in table.columns)]
            for row, cells in enumerate(zip(*(column.values.tolist() for column in table.columns), strict=True)):
                yield [table.name(row), *cells]
        yield from ((each.caption, each.value) for each in self.lines)
