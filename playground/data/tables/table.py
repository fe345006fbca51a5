"""The one reader of tables, for previews, training and prediction."""

import codecs
import io
import re
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from playground.data.content import Recent, decode_text, opened
from playground.data.notes import Note, counted
from playground.data.progress import Progress, stage, unwatched
from playground.data.tables import workbook
from playground.data.tables.body import Body
from playground.data.tables.cells import Mark
from playground.data.tables.column import Column, label_key
from playground.data.tables.decimals import find_marks
from playground.data.tables.layout import Layout, find_layout, sample_of
from playground.data.tables.lines import LineNumbers, Lines
from playground.data.tables.rows import Aligned, Dialect, Row, find_dialect
from playground.data.tables.screening import Screen
from playground.errors import InputError
from playground.experiment import Data

MAX_CELLS = 250_000_000
LARGE = 500_000  # bytes, past which Arrow repays the time that it takes to import

_NOT_A_TABLE = {
    r"[^\r\n]*\0[^\r\n]*[\x01-\x08]|%PDF|\x89PNG|\xff\xd8": "it is not text or a workbook, so it holds no table.",
    r'\s*(\[\s*[\[{]|\{\s*")': "it is JSON. Save the table as CSV.",
    r"\s*<(!doctype|html|\?xml|table)": "it is a web page or XML. Save the table itself as CSV.",
}


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]  # each with a name of its own, made up where the file gives none
    lines: LineNumbers  # where each row is in the file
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


_recent: Recent[Table] = Recent(3, is_large=lambda table: len(table) * len(table.columns) > 500_000)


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
        head, size = file.read(100_000), file.seek(0, io.SEEK_END)
        file.seek(0)
        if head.startswith(workbook.SIGNATURES):
            return self._read_workbook(file)
        _check_head(head, size)
        file.seek(len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0)
        lines = Lines(decode_text(file.read(size)).encode().replace(b"\0", b""))
        dialect = find_dialect(lines)
        sample = sample_of(dialect.rows(lines))
        layout = self._layout(sample, len(lines))
        if size > LARGE:
            return self._in_bulk(lines, dialect, layout, sample)
        return self._row_by_row(dialect.rows(lines), Body(layout, len(lines)), dialect.separator)

    def _read_workbook(self, file: BinaryIO) -> Table:
        rows, sheet, sheets = workbook.read_sheet(file, self.data.sheet, stage(self.progress, 0, 0.6))
        last_line = rows[-1].line if rows else 0
        reader = replace(self, progress=stage(self.progress, 0.6, 1))
        table = reader._row_by_row(rows, Body(self._layout(sample_of(rows), len(rows)), last_line), None)
        chosen = [Note("sheet", f'Read the sheet "{sheet}", one of {len(sheets)}.')] if sheets[1:] else []
        return replace(table, sheet=sheet, sheets=sheets, notes=(*chosen, *table.notes))

    def _layout(self, sample: list[Row], rows: int) -> Layout:
        layout = find_layout(sample, self.data.header, self.expected)
        _check_size(rows * len(layout.names))
        return layout

    def _row_by_row(self, rows: Iterable[Row], body: Body, separator: str | None) -> Table:
        columns, row_lines = _columns_of(rows, body, self.progress)
        return _assembled(self._marked(columns, row_lines, separator), row_lines, body)

    def _in_bulk(self, lines: Lines, dialect: Dialect, layout: Layout, sample: list[Row]) -> Table:
        from playground.data.tables.columnar import split_columns

        separator, progress = dialect.separator, self.progress
        first = self._marked(*_columns_of(sample, Body(layout, len(lines)), unwatched), separator)
        if isinstance(dialect, Aligned):
            lines, dialect = dialect.separated(lines, stage(progress, 0, 0.7))
            progress = stage(progress, 0.7, 1)
        body = Body(layout, len(lines))
        screen = Screen(lines, dialect, body)
        columns, row_lines = split_columns(screen, first, stage(progress, 0, 0.9), as_written=bool(self.expected))
        return _assembled(self._marked(columns, row_lines, separator, first), row_lines, body)

    def _marked(
        self, columns: list[Column], lines: LineNumbers, separator: str | None, witnesses: Sequence[Column] = ()
    ) -> list[Column]:
        """With their decimal marks, which the witnesses' cells help to tell."""
        marks: Sequence[Mark] = ["," if self.data.decimal == "comma" else "."] * len(columns)
        if self.data.decimal == "auto":
            marks = find_marks([*columns, *witnesses], lines, separator)
        return [replace(column, mark=mark) for column, mark in zip(columns, marks, strict=False)]


def _check_head(head: bytes, size: int) -> None:
    """Refuses what the start of a file shows to be no table, or far too large a one, before the rest is read."""
    for pattern, problem in _NOT_A_TABLE.items():
        if b"\0" not in head[:4] and re.match(pattern, head[:1000].decode("latin-1"), re.IGNORECASE):
            raise InputError(problem)
    cells = max(len(head.split()), max(map(head.count, b",;\t|")) + head.count(b"\n"))
    _check_size(cells * size / max(len(head), 1) / 1.5)  # the later rows may be longer


def _check_size(cells: float) -> None:
    if cells > MAX_CELLS:
        raise InputError(f"it has more than the limit of {MAX_CELLS:,} cells.")


def _columns_of(rows: Iterable[Row], body: Body, progress: Progress) -> tuple[list[Column], list[int]]:
    """The columns of the rows that are data, and those rows' lines."""
    kept = {}
    for row in rows:
        if row.line % 500 == 1:
            progress(0.8 * row.line / body.last_line)
        if cells := body.cells(row):
            kept[row.line] = cells
    if not kept:
        raise InputError("it has no rows of data.")
    return [Column.of("", cells) for cells in zip(*kept.values(), strict=True)], list(kept)


def _assembled(columns: list[Column], lines: LineNumbers, body: Body) -> Table:
    layout = body.layout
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
    if aside := {*layout.above, *body.skipped}:
        notes.append(
            Note("skipped lines", f"Skipped {_lines(aside)}, as empty or as titles, comments, units or totals.")
        )
    if short := body.short:
        notes.append(Note("short rows", f"Too few cells on {_lines(short)}: the last ones count as missing.", True))
    return Table(tuple(named.values()), lines, bool(layout.header), unnamed, tuple(notes), spare=spare)


def _lines(lines: Set[int]) -> str:
    shown = ", ".join(map(str, sorted(lines)[:5]))
    return f"line {shown}" if len(lines) == 1 else f"{counted(len(lines), 'line')} ({shown}{', …' * (len(lines) > 5)})"
