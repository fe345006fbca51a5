"""Finding the table among a file's rows: which row names the columns, and where the data starts."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from playground.data.matching import name_key
from playground.data.tables.cells import is_number, is_word, tidy
from playground.data.tables.pattern import Pattern
from playground.data.tables.rows import SURE_COMMENT, Row, is_comment, is_rule
from playground.errors import InputError

MAX_COLUMNS = 20_000

_SAMPLE_ROWS, _SAMPLE_CELLS = 300, 30_000


@dataclass(frozen=True)
class Layout:
    header: Row | None
    names: tuple[str, ...]  # one for each cell of a row; empty where the file gives none
    first_line: int  # of the data
    above: tuple[int, ...]  # the lines of titles, comments and units
    reach: int  # how many cells of a row are ever filled
    numeric: frozenset[int]  # the places of columns that hold numbers or dates
    labels: frozenset[str]  # those that start several rows, so that one of them is no footer

    @property
    def first_word(self) -> str:
        """Of the header, if it has words, by which it could be known again among the rows."""
        return " ".join(self.header.cells).split()[0] if self.header and any(map(is_word, self.header.cells)) else ""


def sample_of(rows: Iterable[Row]) -> list[Row]:
    """The first rows that hold anything, with their cells tidied."""
    sample, size = [], 0
    for line, cells in rows:
        if len(cells) > MAX_COLUMNS:
            raise InputError(f"line {line:,} has {len(cells):,} columns; the limit is {MAX_COLUMNS:,}.")
        if any(cells := [tidy(cell) for cell in cells]):
            sample.append(Row(line, cells))
            size += len(cells)
        if len(sample) >= _SAMPLE_ROWS or (size > _SAMPLE_CELLS and len(sample) >= 30):
            break
    return sample


def find_layout(sample: list[Row], has_header: bool | Literal["auto"], expected: Sequence[str] = ()) -> Layout:
    """`expected` names the columns that the reader is looking for, where it knows any."""
    if not sample:
        raise InputError("it is empty.")
    pattern = Pattern(sample)
    rows = [row for row in sample if not is_comment(row.cells, pattern.width) and not is_rule(row.cells)]
    if rows and pattern.is_counts(rows[0]):
        rows = rows[1:]
    header = None if has_header is False else _named(sample, expected) or pattern.find_header(rows, not expected)
    if has_header is True and not header:
        header = next(filter(pattern.is_full, rows), None)
    below = [row for row in rows if row.line > header.line] if header else rows
    data = next((row for row in below if not pattern.is_preamble(row, header, has_header is False)), None)
    if not data:
        raise InputError("it has no rows of data.")
    if not header and has_header is not False:
        header = _commented_header([row for row in sample if row.line < data.line], pattern.width)
    below = [row for row in below if row.line >= data.line]
    width = Counter(len(row.cells) for row in below).most_common(1)[0][0]
    reach = max(_reach(row.cells) for row in below if len(row.cells) <= width)
    names = _names(header, below, reach) if header else []
    reach = max(reach, _reach(names))
    names = (names + [""] * width)[: max(width, reach)]
    above = tuple(row.line for row in sample if row.line < data.line and not (header and row.line == header.line))
    starts = Counter(next(filter(None, row.cells)) for row in below)
    labels = frozenset(label for label, count in starts.items() if count > 1)
    return Layout(header, tuple(names), data.line, above, reach, frozenset(pattern.numeric), labels)


def _named(sample: list[Row], expected: Sequence[str]) -> Row | None:
    """The row that holds the most of the expected names."""
    wanted = {name_key(name) for name in expected if not is_number(name)}
    best = max(sample[:50], key=lambda row: len(wanted & set(map(name_key, row.cells)))) if wanted else None
    return best if best and 2 * len(wanted & set(map(name_key, best.cells))) > len(wanted) else None


def _commented_header(above: list[Row], width: int) -> Row | None:
    """Names in a comment just above the data, as NumPy writes them."""
    if not above or not above[-1].cells[0].startswith(("#", "%", "//")):
        return None
    cells = _uncommented(above[-1].cells)
    return Row(above[-1].line, cells) if len(cells) == width and all(map(is_word, cells)) else None


def _names(header: Row, below: list[Row], reach: int) -> list[str]:
    names = _uncommented(header.cells) if SURE_COMMENT.match(header.cells[0]) else header.cells
    if len(names) >= reach:
        return names
    if (
        len(names) == reach - 1
        and len({row.cells[0] for row in below}) == len(below)
        and not any("." in row.cells[0] for row in below)
    ):
        return ["", *names]  # R leaves out the name of its row names
    raise InputError(
        f"line {header.line:,} names {len(names):,} columns, but line {below[0].line:,} has {reach:,}. "
        "A value that holds the separator needs quotes around it."
    )


def _uncommented(cells: list[str]) -> list[str]:
    first = cells[0].lstrip("#/% ")
    return [first, *cells[1:]] if first else cells[1:]


def _reach(cells: list[str]) -> int:
    return max((place for place, cell in enumerate(cells, 1) if cell), default=0)
