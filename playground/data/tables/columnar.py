"""Splitting a large file into columns at speed, with Arrow."""

import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress, repeat
from typing import Any

import numpy as np
import pyarrow
from numpy.typing import NDArray
from pyarrow import compute, csv

from playground.data.progress import Progress
from playground.data.tables.cells import NO_NUMBER, USUAL_GAPS, Mark
from playground.data.tables.column import Column, Indices, on_all_cores
from playground.data.tables.screening import Piece, Screen

_PIECE = 32_000_000  # bytes between reports of progress
_BLOCK = 4_000_000  # bytes that one of Arrow's threads takes at a time
_CODE = r" *[-+]?(0[0-9xX]|[0-9]{16})"  # the start of a cell that would lose something as a number
_NUMERIC = (pyarrow.int64(), pyarrow.float64(), pyarrow.null())
# Arrow's usual ways to and from NumPy stop to import pandas, where that is installed.
_NAN = pyarrow.Array.from_buffers(pyarrow.float64(), 1, [None, pyarrow.py_buffer(np.array([np.nan]))])[0]

# Arrow's own allocator reserves a gigabyte, which counts against a cap on memory.
pyarrow.set_memory_pool(pyarrow.system_memory_pool())


def split_columns(
    screen: Screen, first: list[Column], progress: Progress, as_written: bool
) -> tuple[list[Column], Indices]:
    """The columns, and the line of each row. The `first` rows, read already, tell which columns hold plain numbers.

    Cells that will be written out again must stay `as_written`, so then a later 007 makes its column text too.
    """
    mark: Mark = "," if any(column.mark == "," for column in first) else "."
    gaps = {text for column in first for text in column.texts or () if text.casefold() in NO_NUMBER} | USUAL_GAPS
    plain = [all(_is_plain(column, each, gaps) for each in {mark, column.mark}) for column in first]
    # If the first rows have no decimals, a later 1.234 may be over a thousand. Unknown to Arrow, it comes back as text.
    shown = screen.dialect.separator == "," or any(
        mark in text for c in compress(first, plain) for text in c.texts or ()
    )
    return _Splitter(screen, mark if shown else "\x01", gaps, as_written).split(plain, progress)


def _is_plain(column: Column, mark: Mark, gaps: set[str]) -> bool:
    """Whether it holds numbers that Arrow reads as we do, with no leading zero or 16th digit to lose."""
    plain = re.compile(rf"-?(0|[1-9]\d{{0,14}})([{mark}]\d*)?([eE][-+]?\d+)?")
    texts = [text for text in column.texts or () if text not in gaps]
    return bool(texts) and all(map(plain.fullmatch, texts))


@dataclass(frozen=True)
class _Splitter:
    screen: Screen
    mark: str
    gaps: set[str]  # how a missing number is written
    as_written: bool

    def split(self, plain: list[bool], progress: Progress) -> tuple[list[Column], Indices]:
        """The columns, as numbers where they stay plain to the end; and the line of each row."""
        lines = self.screen.lines
        held: list[Any] = [np.empty(len(lines), np.uint8) if is_plain else [] for is_plain in plain]
        row_lines, rows, start, still_plain = [], 0, self.screen.body.layout.first_line - 1, plain
        while start < len(lines):
            progress(start / len(lines))
            stop = min(int(lines.bounds.searchsorted(lines.bounds[start] + _PIECE)), len(lines))
            columns, (text, kept, start) = self._piece(start, stop, plain)
            still_plain = [was and column.type in _NUMERIC for was, column in zip(still_plain, columns, strict=True)]
            if self.as_written:
                still_plain = self._without_codes(text, still_plain)
            if still_plain == plain and len(kept):
                jobs = list(zip(held, columns, repeat(rows)))
                held = on_all_cores(lambda job: _extended(*job), jobs, len(kept) * len(plain))
                row_lines.append(kept)
                rows += len(kept)
        if still_plain != plain:
            return self.split(still_plain, progress)
        return on_all_cores(lambda values: _column(values, rows), held, rows * len(plain)), np.concatenate(row_lines)

    def _piece(self, start: int, stop: int, plain: list[bool]) -> tuple[list[Any], Piece]:
        """Arrow's columns for these lines. Counting cells is slow, so it waits until a line is known to be wrong."""
        piece = self.screen.regular(start, stop, thorough=False)
        with suppress(pyarrow.ArrowInvalid):
            if len((columns := self._parsed(piece.text, plain, _BLOCK))[0]) == len(piece.row_lines):
                return columns, piece
        piece = self.screen.regular(start, stop, thorough=True)
        return self._parsed(piece.text, plain, len(piece.text) + 1), piece

    def _without_codes(self, text: bytes | memoryview, plain: list[bool]) -> list[bool]:
        """One search of the whole text usually spares a search of each cell."""
        buffers = [None, pyarrow.py_buffer(np.array([0, len(text)], np.int64)), pyarrow.py_buffer(text)]
        whole, dialect = pyarrow.Array.from_buffers(pyarrow.large_binary(), 1, buffers), self.screen.dialect
        if not any(plain) or not _holds(whole, rf"(^|[\r\n{dialect.separator}{dialect.quote}]){_CODE}"):
            return plain
        cells = self._parsed(text, [False] * len(plain), len(text) + 1)
        return [was and not _holds(column, f"^{_CODE}") for was, column in zip(plain, cells, strict=True)]

    def _parsed(self, text: bytes | memoryview, plain: list[bool], block_size: int) -> list[Any]:
        names, dialect = [str(place) for place in range(len(plain))], self.screen.dialect
        texts = {name: pyarrow.string() for name, is_number in zip(names, plain, strict=True) if not is_number}
        table = csv.read_csv(
            pyarrow.py_buffer(text or b"\n"),
            csv.ReadOptions(column_names=names, block_size=block_size),
            csv.ParseOptions(
                delimiter=dialect.separator, quote_char=dialect.quote, newlines_in_values=self.screen.has_quotes
            ),
            csv.ConvertOptions(column_types=texts, null_values=self.gaps, decimal_point=self.mark),
        )
        return list(table.columns)


def _holds(texts: Any, pattern: str) -> bool:
    return bool(compute.any(compute.match_substring_regex(texts, pattern)).as_py())


def _extended(held: NDArray[Any] | list[Any], column: Any, rows: int) -> NDArray[Any] | list[Any]:
    """With a piece's cells after its first `rows`. Numbers stay bytes while they fit, as pixels do."""
    if isinstance(held, list):
        return held + list(column.chunks)
    numbers = np.full(len(column), np.nan) if column.type == pyarrow.null() else _as_array(column)
    if held.dtype == np.uint8 and (numbers.dtype != np.int64 or numbers.view(np.uint64).max() > 255):
        held, as_bytes = np.empty(len(held)), held
        held[:rows] = as_bytes[:rows]
    held[rows : rows + len(numbers)] = numbers
    return held


def _as_array(column: Any) -> NDArray[Any]:
    """With NaN for gaps and infinities."""
    if column.null_count:
        column = column.cast(pyarrow.float64(), safe=False).fill_null(_NAN)
    numbers = np.from_dlpack(column.combine_chunks())
    return np.where(np.isinf(numbers), np.nan, numbers) if np.isinf(numbers).any() else numbers


def _column(held: NDArray[Any] | list[Any], rows: int) -> Column:
    if not isinstance(held, list):
        return Column("", held[:rows])
    texts = compute.ascii_ltrim(pyarrow.chunked_array(held).cast(pyarrow.large_string()).combine_chunks(), " ")
    encoded = texts.dictionary_encode()
    return Column("", np.from_dlpack(encoded.indices), encoded.dictionary.to_pylist())
