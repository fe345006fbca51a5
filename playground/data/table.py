"""The one reader of tables, for previews, training and prediction."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

import numpy as np

from playground.data.cells import Mark, tidy
from playground.data.column import Column, label_key
from playground.data.content import Recent, decode_text, opened
from playground.data.dataset import Note, Progress, counted, stage
from playground.data.decimals import find_marks
from playground.data.layout import SUMMARY, Layout, find_layout, is_word, sample_of
from playground.data.rows import COMMENT, Row, Separated, find_dialect, lines_of, read_sheet
from playground.errors import InputError
from playground.experiment import Data

MAX_CELLS = 250_000_000
LARGE = 500_000  # bytes, past which Arrow repays the time that it takes to import

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NOT_A_TABLE = {
    r"[^\r\n]*\0[^\r\n]*[\x01-\x08]|%PDF|\x89PNG|\xff\xd8": "it is not text or a workbook, so it holds no table.",
    r'\s*(\[\s*[\[{]|\{\s*")': "it is JSON. Save the table as CSV.",
    r"\s*<(!doctype|html|\?xml|table)": "it is a web page or XML. Save the table itself as CSV.",
}
_HEAD = 400_000  # bytes of a large file that decide its layout


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]  # each with a name of its own, made up where the file gives none
    lines: Sequence[int]  # where each row is in the file
    has_header: bool
    unnamed: frozenset[str]
    notes: tuple[Note, ...] = ()
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    spare: int = 0  # empty columns at the end, left out

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]


_recent: Recent[Table] = Recent(3)


def read_table(path: Path, data: Data, progress: Progress, expected: tuple[str, ...] = ()) -> Table:
    """Read as `data` says. `expected` names columns that should be there, which helps to find the header."""

    def read() -> Table:
        with opened(path) as file:
            return _Reader(data, expected, progress).read(file)

    return _recent.get([path], (data.header, data.decimal, data.sheet, expected), read)


@dataclass(frozen=True)
class _Reader:
    data: Data
    expected: tuple[str, ...]
    progress: Progress

    def read(self, file: BinaryIO) -> Table:
        self.progress(0.0)
        head, size = file.read(1000), file.seek(0, io.SEEK_END)
        if head.startswith(_WORKBOOK):
            rows, sheet, sheets = read_sheet(file, self.data.sheet)
            table = self._row_by_row(lambda: rows, rows[-1].line if rows else 0, None, large=False)
            chosen = [Note("sheet", f'Read the sheet "{sheet}", one of {len(sheets)}.')] if sheets[1:] else []
            return replace(table, sheet=sheet, sheets=sheets, notes=(*chosen, *table.notes))
        for pattern, problem in _NOT_A_TABLE.items():
            if b"\0" not in head[:4] and re.match(pattern, head.decode("latin-1"), re.IGNORECASE):
                raise InputError(problem)
        large = size > LARGE
        if large and (regular := self._all_at_once(file)):
            return regular
        file.seek(0)
        text = decode_text(file.read()).replace("\0", "").rstrip("\r\n\x1a")
        if (
            large
            and (b"\0" in head or not text.isascii())
            and (regular := self._all_at_once(io.BytesIO(text.encode())))
        ):
            return regular  # it only had to be UTF-8
        dialect = find_dialect(text)
        separator = dialect.separator if isinstance(dialect, Separated) else None
        last_line = 1 + (text.count("\n") or text.count("\r"))
        return self._row_by_row(lambda: dialect.rows(lines_of(text)), last_line, separator, large)

    def _row_by_row(
        self, rows: Callable[[], Iterable[Row]], last_line: int, separator: str | None, large: bool
    ) -> Table:
        layout = find_layout(sample_of(rows()), self.data.header, self.expected)
        _check_size(last_line, len(layout.names))
        lines: list[int] = []
        skipped: list[int] = []
        short: list[int] = []

        def body() -> Iterator[list[str]]:
            for line, cells in layout.body(rows(), last_line, skipped, short):
                if len(lines) % 500 == 0:
                    self.progress(0.8 * min(line / last_line, 1))
                lines.append(line)
                yield cells

        columns = self._rejoined(body(), lines, separator) if large else _transposed(body())
        if not lines:
            raise InputError("it has no rows of data.")
        return _assembled(self._marked(columns, lines, separator), lines, layout, skipped, short)

    def _all_at_once(self, file: BinaryIO) -> Table | None:
        """A large file in which every line below the header is a row of data. None for any other."""
        from playground.data.columnar import is_plain, split_columns

        size = file.seek(0, io.SEEK_END)
        file.seek(0)
        head = b"".join(file.read(_HEAD).rpartition(b"\n")[:2])
        text = "" if b"\0" in head else decode_text(head)
        if not text or not head.endswith(text.encode()) or not isinstance(dialect := find_dialect(text), Separated):
            return None
        try:
            sample = sample_of(dialect.rows(lines_of(text)))
            layout = find_layout(sample, self.data.header, self.expected)
        except InputError:  # perhaps only because the head ends within a quoted cell
            return None
        _check_size(size * head.count(b"\n") // len(head) // 2, len(layout.names))
        rows = [row for row in sample if row.line >= layout.first_line and len(row.cells) == len(layout.names)]
        if not rows or f"{dialect.separator} {dialect.quote}" in text:
            return None
        first = self._marked(_transposed(row.cells for row in rows), [row.line for row in rows], dialect.separator)
        mark: Mark = "," if dialect.separator != "," and any(column.mark == "," for column in first) else "."
        plain = [is_plain(column, mark) and (column.mark == mark or is_plain(column, column.mark)) for column in first]
        start = len(head) - len("".join(islice(lines_of(text), layout.first_line - 1, None)).encode())
        columns = split_columns(file, start, dialect, mark, plain, stage(self.progress, 0, 0.9))
        if not columns or not _all_data(columns, layout):
            return None
        _check_size(len(columns[0]), len(columns))
        lines = range(layout.first_line, layout.first_line + len(columns[0]))
        return _assembled(self._marked(columns, lines, dialect.separator, first), lines, layout, [], [])

    def _rejoined(self, body: Iterator[list[str]], lines: list[int], separator: str | None) -> list[Column]:
        """Too many cells to hold as strings: write them out as a regular file, and split that."""
        from playground.data.columnar import is_plain, split_columns

        first = list(islice(body, 300))
        columns = _transposed(first)
        marked = self._marked(columns, lines, separator)
        plain = [is_plain(column, ".") and column.mark == "." for column in marked]
        with io.TextIOWrapper(buffer := io.BytesIO(), "utf-8", newline="") as file:
            csv.writer(file).writerows(chain(first, body))
            file.flush()
            if first and (split := split_columns(buffer, 0, Separated(), ".", plain, stage(self.progress, 0.8, 0.9))):
                return split
            file.seek(0)
            return _transposed(csv.reader(file))  # rows too long for Arrow's blocks

    def _marked(
        self, columns: list[Column], lines: Sequence[int], separator: str | None, witnesses: Sequence[Column] = ()
    ) -> list[Column]:
        """With their decimal marks, which the witnesses' cells help to tell."""
        marks: Sequence[Mark] = ["," if self.data.decimal == "comma" else "."] * len(columns)
        if self.data.decimal == "auto":
            marks = find_marks([*columns, *witnesses], lines, separator)
        return [replace(column, mark=mark) for column, mark in zip(columns, marks, strict=False)]


def _transposed(rows: Iterable[list[str]]) -> list[Column]:
    return [Column.of("", cells) for cells in zip(*rows, strict=True)]


def _check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise InputError(f"it has more than the limit of {MAX_CELLS:,} cells.")


def _all_data(columns: list[Column], layout: Layout) -> bool:
    """Whether no row can be blank, a comment, a footer or a repeated header."""
    first, blank = columns[0], np.arange(len(columns[0]))
    if first.texts is not None:
        last = first.text(len(first) - 1)
        joined = "".join(first.texts)  # one quick search rules out most columns
        commented = any(sign in joined for sign in "#/%`~@") and any(map(COMMENT.match, first.texts))
        if SUMMARY.match(last) or commented or (0 in layout.numeric and is_word(tidy(last))):
            return False
    if layout.header and all(name in (c.texts or ()) for name, c in zip(layout.header.cells, columns, strict=False)):
        return False
    for column in reversed(columns[1:] or columns):
        blank = blank[column.blanks[blank]] if len(blank) else blank
    return not len(blank)


def _assembled(
    columns: list[Column], lines: Sequence[int], layout: Layout, skipped: list[int], short: list[int]
) -> Table:
    pairs = list(zip(layout.names, columns, strict=True))
    while pairs and not pairs[-1][0] and pairs[-1][1].blanks.all():
        pairs.pop()
    spare = len(columns) - len(pairs)
    if layout.header:  # without one, an empty column still holds a position
        pairs = [(name, column) for name, column in pairs if name or not column.blanks.all()]
    named: dict[str, Column] = {}
    for position, (given, column) in enumerate(pairs, 1):
        name = given or f"Column {position}"
        while label_key(name) in named:
            name = f"{name} ({position})"
        named[label_key(name)] = replace(column, name=name)
    unnamed = frozenset(column.name for (given, _), column in zip(pairs, named.values(), strict=True) if not given)
    notes = []
    if aside := [*layout.above, *skipped]:
        notes.append(
            Note("skipped lines", f"Skipped {_lines(aside)}, as empty or as titles, comments, units or totals.")
        )
    if short:
        notes.append(Note("short rows", f"Too few cells on {_lines(short)}: the last ones count as missing.", True))
    return Table(tuple(named.values()), lines, bool(layout.header), unnamed, tuple(notes), spare=spare)


def _lines(lines: list[int]) -> str:
    shown = ", ".join(map(str, lines[:5]))
    return f"line {shown}" if len(lines) == 1 else f"{counted(len(lines), 'line')} ({shown}{', …' * (len(lines) > 5)})"
