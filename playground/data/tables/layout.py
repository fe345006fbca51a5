"""Finding the table among a file's rows: which row names the columns, and which rows are not data."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low
from typing import Literal

from playground.data.encoding import name_key
from playground.data.tables.cells import MISSING, NO_NUMBER, is_date, is_number, tidy
from playground.data.tables.column import label_key
from playground.data.tables.rows import COMMENT, Row
from playground.errors import InputError

MAX_COLUMNS = 20_000
FOOTER_LINES = 10  # at the end of a file, where totals and footnotes are looked for

_SUMMARY = re.compile(r"\s*(grand total|totals?|sum|summe|gesamt|mean|average)\b:?\s*$", re.IGNORECASE)
_UNIT = re.compile(r"[\[(].*[\])]|.{0,4}[/°%].{0,4}|[kmcµ]?[msglVAWN]|min|h|-")
_SURE_COMMENT = re.compile(r"\s*(# (?!of )|@)")
_RULE = re.compile(r":?[-=+]{3,}:?")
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
        return " ".join(self.header.cells).split()[0] if self.header and any(map(_is_word, self.header.cells)) else ""


class Body:
    """Tells rows of data from whatever lies among them, and keeps the lines that it skipped or padded."""

    def __init__(self, layout: Layout, last_line: int) -> None:
        self.layout, self.last_line = layout, last_line
        self.skipped: set[int] = set()
        self.short: set[int] = set()
        self._previous = layout.first_line - 1

    def cells(self, row: Row) -> list[str] | None:
        """One for each column, or None if the row is not data."""
        (line, cells), layout, width = row, self.layout, len(self.layout.names)
        if line < layout.first_line:
            return None
        first = next(filter(None, map(str.strip, cells)), "")
        if not first or (line > self.last_line - FOOTER_LINES and self._is_footer(row, first)) or self._is_aside(cells):
            if first or len(cells) > 1:  # a blank line needs no mention
                self.skipped.add(line)
            return None
        if len(cells) > width and any(map(str.strip, cells[layout.reach :])):
            raise InputError(
                f"line {line:,} has {len(cells):,} cells, but the table has {layout.reach:,} columns. "
                "A value that holds the separator needs quotes around it."
            )
        if len(cells) < layout.reach:
            if any(_is_word(tidy(cells[place])) for place in layout.numeric if place < len(cells)):
                raise InputError(f"line {line:,} has only {len(cells):,} of the table's {layout.reach:,} cells.")
            self.short.add(line)
        self._previous = line
        return cells if len(cells) == width else cells[:width] + [""] * (width - len(cells))

    def _is_aside(self, cells: list[str]) -> bool:
        """A comment, a ruled line, or the header over again, as where two files were joined."""
        header = self.layout.header
        if header and tidy(cells[-1]) == header.cells[-1] and list(map(tidy, cells)) == header.cells:
            return bool(self.layout.first_word)
        return _is_comment(cells, self.layout.reach) or _is_rule(cells)

    def _is_footer(self, row: Row, first: str) -> bool:
        cells = [tidy(cell) for cell in row.cells]
        filled = [place for place, cell in enumerate(cells) if cell]
        if self.layout.reach == 1 or not _is_word(tidy(first)):
            return False
        apart = (bool(filled) and filled[0] in self.layout.numeric) or row.line != self._previous + 1
        if _SUMMARY.match(first) and tidy(first) not in self.layout.labels:
            return (apart or first.lower() not in ("average", "mean")) and len(filled) > 1
        return len(filled) == 1 and (apart or (len(cells) == 1 and " " in first))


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
    pattern = _Pattern(sample)
    rows = [row for row in sample if not _is_comment(row.cells, pattern.width) and not _is_rule(row.cells)]
    if (
        rows
        and rows[0].cells[0].isdigit()
        and rows[0].cells[1:2] == [str(pattern.width - 1)]
        and pattern.is_odd(rows[0])
    ):
        rows = rows[1:]  # scikit-learn and TensorFlow start with the counts of rows and features, then class names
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


class _Pattern:
    """What rows of data look like here, judged by the later rows, which are past any title."""

    def __init__(self, sample: list[Row]) -> None:
        rows = [row.cells for row in sample if not _is_comment(row.cells, 0)] or [row.cells for row in sample]
        later = rows[len(rows) // 2 :]
        fullest = max(map(_filled, later))
        later = [cells for cells in later if _filled(cells) > 1 or fullest == 1]
        self.width = Counter(map(len, later)).most_common(1)[0][0]
        self.filled = median_low(map(_filled, later))
        self.numeric: list[int] = []
        self.bare: set[int] = set()  # those that hold numbers with no units
        self.repeated: dict[int, Counter[str]] = {}  # columns of a few labels, with how often each comes
        for place in range(self.width):
            known = [cells[place] for cells in later if place < len(cells) and cells[place].casefold() not in NO_NUMBER]
            if 2 * sum(map(_is_figure, known[:20])) > len(known[:20]):
                self.numeric.append(place)
                self.bare |= {place} if all(map(is_number, known[:3])) else set()
            elif 2 * len(set(known)) <= len(known) > 0:
                self.repeated[place] = Counter(label_key(cells[place]) for cells in rows if place < len(cells))

    def is_full(self, row: Row) -> bool:
        """Whether the row has enough cells to be more than a title. A header may leave its first one empty."""
        filled = _filled(row.cells)
        if filled == len(row.cells) > 1:
            return 2 * filled >= self.filled
        return 2 * filled > self.filled or (not row.cells[0] and filled == self.width - 1)

    def is_odd(self, row: Row) -> bool:
        """Whether the row has words where the others have numbers, or a label that no other row has."""
        return any(self._oddities(row, self.numeric + list(self.repeated)))

    def is_heading(self, row: Row) -> bool:
        odd = self._oddities(row, self.numeric) or self._oddities(row, self.repeated)
        labels = self._oddities(row, self.repeated)
        return 2 * sum(odd) > len(odd) or (any(odd) and bool(labels) and all(labels))

    def is_preamble(self, row: Row, header: Row | None, unnamed: bool) -> bool:
        """Whether a row before the first row of data is a title or, below the header, a row of units."""
        wordy = self._oddities(row, self.numeric)
        if header and set(row.cells) <= {"-", ""}:  # units, of numbers that have none
            return True
        if header:
            return (
                bool(wordy) and all(wordy) and all(self._oddities(row, self.repeated)) and self._are_units(row, wordy)
            )
        if unnamed and self.is_full(row) and len(row.cells) >= self.width:
            return False
        figures = any(place in self.numeric and _is_figure(cell) for place, cell in enumerate(row.cells))
        return (not self.is_full(row) and (any(wordy) or not figures)) or (len(row.cells) < self.width and any(wordy))

    def find_header(self, rows: list[Row], assumed: bool) -> Row | None:
        """The row of names. With nothing to tell it from data, the first full row is one only if that is `assumed`."""
        full = [row for row in rows if self.is_full(row)]
        if not full or not (self.numeric or self.repeated):
            return max(full[:10], key=lambda row: _filled(row.cells)) if full and assumed else None
        if self._is_numbered(full[0], full[1:]):
            return full[0]
        lines = {row.line for row in rows}
        candidates: list[Row] = []
        data_rows = 0
        for row in full:
            if not self.is_heading(row):
                data_rows += _filled(row.cells) >= self.filled and not any(self._oddities(row, self.numeric))
                if data_rows > 10:
                    break
                continue
            starts_afresh = not data_rows or row.line - 1 not in lines
            is_title = len(row.cells) < self.width - 1 and row.line + 1 not in lines
            if starts_afresh and not is_title and all(row.cells != other.cells for other in candidates):
                candidates.append(row)

        def rank(row: Row) -> tuple[int, bool, bool, int]:
            """Group names repeat themselves, and a gap follows an export's details. Else, the lowest sure one."""
            is_sure = sum(self._oddities(row, self.numeric)) > 1 or row.line - 1 not in lines
            are_units = all(_UNIT.fullmatch(cell) for cell in row.cells if cell)
            return len(set(row.cells) - {""}), row.line + 1 in lines, not are_units, row.line if is_sure else -row.line

        return max(candidates, key=rank, default=None)

    def _oddities(self, row: Row, places: Iterable[int]) -> list[bool]:
        """For each of these columns in which the row has a value, whether it is out of place there."""
        cells = [(place, row.cells[place]) for place in places if place < len(row.cells)]
        return [self._is_out_of_place(place, cell) for place, cell in cells if cell.casefold() not in NO_NUMBER]

    def _is_out_of_place(self, place: int, cell: str) -> bool:
        if place in self.repeated:
            return self.repeated[place][label_key(cell)] < 2
        return not is_number(cell) if place in self.bare else _is_word(cell)

    def _are_units(self, row: Row, wordy: list[bool]) -> bool:
        return len(wordy) > 1 or not any(cell for place, cell in enumerate(row.cells) if place not in self.numeric)

    def _is_numbered(self, row: Row, others: list[Row]) -> bool:
        """Whether the columns are named by counting, as in 0, 1, 2 or by years."""
        numbers = [int(cell) for cell in row.cells if cell.isdecimal() and len(cell) < 10]
        steps = {b - a for a, b in pairwise(numbers)}
        if numbers == [0, 1]:
            return any(self._oddities(row, self.numeric))
        if len(numbers) < max(3, len(self.numeric) - 1) or len(steps) > 1 or min(steps) < 1:
            return False
        fractions = any(re.fullmatch(r"-?\d*[.,]\d+", cell) for other in others[:20] for cell in other.cells)
        counts = steps == {1} and (numbers[0] == 0 or numbers[0] > 1800)
        return self.is_odd(row) or (counts and (fractions or len(numbers) > 5 or numbers[0] > 0))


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
    return Row(above[-1].line, cells) if len(cells) == width and all(map(_is_word, cells)) else None


def _names(header: Row, below: list[Row], reach: int) -> list[str]:
    names = _uncommented(header.cells) if _SURE_COMMENT.match(header.cells[0]) else header.cells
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


def _is_comment(cells: list[str], width: int) -> bool:
    """Unlike a comment, "#" may name a column and "#ff0000" may fill one: the rest of the row tells."""
    if not COMMENT.match(cells[0]) or cells[0].strip().casefold() in MISSING:
        return False
    if _SURE_COMMENT.match(cells[0]):
        return True
    return len(cells) != width or 2 * _filled(cells) <= width if width else _filled(cells) == 1


def _is_rule(cells: list[str]) -> bool:
    first = cells[0].strip() or cells[len(cells) > 1].strip()
    return bool(_RULE.fullmatch(first)) and all(_RULE.fullmatch(cell.strip()) for cell in cells if cell.strip())


def _is_figure(cell: str) -> bool:
    return is_number(cell, units=True) or is_date(cell)


def _is_word(cell: str) -> bool:
    return cell.casefold() not in NO_NUMBER and not _is_figure(cell)


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _reach(cells: list[str]) -> int:
    return max((place for place, cell in enumerate(cells, 1) if cell), default=0)
