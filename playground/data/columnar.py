"""Splitting a large file at speed.

Arrow splits the lines that are plainly rows of data. Any other line goes the way of a small file's, through its dialect
and `Body.cells`, so that a table is read by the same rules whatever its size.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, repeat
from typing import Any

import numpy as np
import pyarrow
from numpy.typing import NDArray
from pyarrow import compute, csv

from playground.data.cells import NO_NUMBER, Mark
from playground.data.column import Column, Indices, on_all_cores
from playground.data.dataset import Progress
from playground.data.layout import FOOTER_LINES, Body
from playground.data.lines import Line, Lines
from playground.data.rows import Separated

_PIECE = 32_000_000  # bytes between reports of progress
_BLOCK = 4_000_000  # bytes that one of Arrow's threads takes at a time
_USUAL_GAPS = {"", " ", "?", "NA", "N/A", "NaN", "nan", "null", "NULL"}
_NUMERIC = (pyarrow.int64(), pyarrow.float64(), pyarrow.null())
# Arrow's usual ways to and from NumPy stop to import pandas, where that is installed.
_NAN = pyarrow.Array.from_buffers(pyarrow.float64(), 1, [None, pyarrow.py_buffer(np.array([np.nan]))])[0]
_PADDING = " \t\xa0\ufeff".encode()

# Arrow's own allocator reserves a gigabyte, which counts against a cap on memory.
pyarrow.set_memory_pool(pyarrow.system_memory_pool())


def split_columns(
    lines: Lines, dialect: Separated, body: Body, first: list[Column], progress: Progress
) -> tuple[list[Column], Indices]:
    """The columns, and the line of each row. The `first` rows, read already, tell which columns hold plain numbers."""
    mark: Mark = "," if any(column.mark == "," for column in first) else "."
    gaps = {text for column in first for text in column.texts or () if text.casefold() in NO_NUMBER} | _USUAL_GAPS
    plain = [all(_is_plain(column, each, gaps) for each in {mark, column.mark}) for column in first]
    # If the first rows have no decimals, a later 1.234 may be over a thousand. Unknown to Arrow, it comes back as text.
    shown = dialect.separator == "," or any(mark in text for c in compress(first, plain) for text in c.texts or ())
    return _Splitter(lines, dialect, body, mark if shown else "\x01", gaps).split(plain, progress)


def _is_plain(column: Column, mark: Mark, gaps: set[str]) -> bool:
    """Whether it holds numbers that Arrow reads as we do, with no leading zero or 16th digit to lose."""
    plain = re.compile(rf"-?(0|[1-9]\d{{0,14}})([{mark}]\d*)?([eE][-+]?\d+)?")
    texts = [text for text in column.texts or () if text not in gaps]
    return bool(texts) and all(map(plain.fullmatch, texts))


@dataclass(frozen=True)
class _Splitter:
    lines: Lines
    dialect: Separated
    body: Body
    mark: str
    gaps: set[str]  # how a missing number is written

    @cached_property
    def _has_quotes(self) -> bool:
        return self.dialect.quote.encode() in self.lines.content

    def split(self, plain: list[bool], progress: Progress) -> tuple[list[Column], Indices]:
        """The columns, as numbers where they stay plain to the end; and the line of each row."""
        held: list[Any] = [np.empty(len(self.lines), np.uint8) if is_plain else [] for is_plain in plain]
        row_lines, rows, start, still_plain = [], 0, self.body.layout.first_line - 1, plain
        while start < len(self.lines):
            progress(start / len(self.lines))
            stop = min(int(self.lines.bounds.searchsorted(self.lines.bounds[start] + _PIECE)), len(self.lines))
            piece, kept, start = self._piece(start, stop, plain)
            still_plain = [was and column.type in _NUMERIC for was, column in zip(still_plain, piece, strict=True)]
            if still_plain == plain and len(kept):
                jobs = list(zip(held, piece, repeat(rows)))
                held = on_all_cores(lambda job: _extended(*job), jobs, len(kept) * len(plain))
                row_lines.append(kept)
                rows += len(kept)
        if still_plain != plain:
            return self.split(still_plain, progress)
        return on_all_cores(lambda values: _column(values, rows), held, rows * len(plain)), np.concatenate(row_lines)

    def _piece(self, start: int, stop: int, plain: list[bool]) -> tuple[list[Any], Indices, int]:
        """Arrow's columns for these lines, the line of each row, and where the next piece starts."""
        doubtful, blank = self._doubtful(start, stop)
        text, kept, end = self._regular(start, doubtful, blank)
        try:
            if len((columns := self._parsed(text, plain, _BLOCK))[0]) == len(kept):
                return columns, kept, end
        except pyarrow.ArrowInvalid:
            pass
        # Counting every line's cells takes as long as splitting them, so it waits until one is known to be wrong.
        miscounted = self._count(self.dialect.separator, start, stop) != len(plain) - 1
        quoted = self._count(self.dialect.quote, start, stop) > 0
        text, kept, end = self._regular(start, doubtful | miscounted | quoted, blank)
        return self._parsed(text, plain, len(text) + 1), kept, end

    def _doubtful(self, start: int, stop: int) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """For each line, whether it might be anything but one row of data, and whether it is blank."""
        dialect, starts = self.dialect, self.lines.bounds[start:stop]
        padding = _PADDING + f"{dialect.separator}{dialect.quote}".encode()
        places, firsts = starts.copy(), self._at(starts)
        blank, padded = _among(firsts, b"\r\n"), np.flatnonzero(_among(firsts, padding))
        for _ in range(100):  # on to the first character of a cell
            places[padded] += 1
            firsts[padded] = self._at(places[padded])
            padded = padded[_among(firsts[padded], padding)]
        # No cell at all, a comment or a ruled line.
        doubtful = _among(firsts, b"\r\n#%@" + padding)
        signed = np.flatnonzero(_among(firsts, b"/`~-=+:"))
        doubtful[signed] = _among(self._at(places[signed] + 1), b"/`~-=+")
        if word := self.body.layout.first_word.encode():  # the header over again
            alike = np.flatnonzero(firsts == word[0])
            for step in range(1, len(word)):
                alike = alike[self._at(places[alike] + step) == word[step]]
            doubtful[alike[_among(self._at(places[alike] + len(word)), b"\r\n" + padding)]] = True
        # Part of a row that spans lines; or what Arrow reads otherwise: a quote after a space, and an escape.
        if self._has_quotes:
            doubtful |= self._count(dialect.quote, start, stop) % 2 == 1
            doubtful |= self._count(f" {dialect.quote}", start, stop) > 0
        if dialect.escape:
            doubtful |= self._count(dialect.escape, start, stop) > 0
        doubtful[max(len(self.lines) - FOOTER_LINES - 1 - start, 0) :] = True  # a footer, and the line before it
        return doubtful, blank

    def _at(self, places: Indices) -> NDArray[np.uint8]:
        return self.lines.bytes.take(places, mode="clip")

    def _count(self, text: str, start: int, stop: int) -> NDArray[np.int32]:
        """How often one or two characters come in each line."""

        def count(bounds: Indices) -> NDArray[np.int32]:
            some = self.lines.bytes[bounds[0] : bounds[-1]]
            found = some == ord(text[-1])
            if text[:-1]:
                found[1:] &= some[:-1] == ord(text[0])
            return np.add.reduceat(found, bounds[:-1] - bounds[0], dtype=np.int32)

        bounds = self.lines.bounds[start : stop + 1]
        stretches = [bounds[first : first + 2001] for first in range(0, stop - start, 2000)]
        return np.concatenate(on_all_cores(count, stretches, bounds[-1] - bounds[0]))

    def _regular(
        self, start: int, doubtful: NDArray[np.bool_], blank: NDArray[np.bool_]
    ) -> tuple[bytes | memoryview, Indices, int]:
        """The text, with each doubtful row dropped or written anew; the line of each row; and the place reached."""
        lines, place, stop = self.lines, start, start + len(doubtful)
        content, bounds = memoryview(lines.content), lines.bounds.data

        def following() -> Iterator[Line]:
            nonlocal place
            while place < len(lines):
                place += 1
                yield lines[place - 1]

        rows, is_row = self.dialect.rows(following()), ~doubtful & ~blank
        stretches: list[bytes | memoryview] = []
        for first in (start + np.flatnonzero(doubtful & ~blank)).tolist():
            if first < place:
                continue  # it lay within a quoted cell
            if first > place:
                stretches.append(content[bounds[place] : bounds[first]])
            place = first
            if cells := self.body.cells(next(rows)):
                stretches.append(self.dialect.joined(cells).encode())
            is_row[first - start : place - start] = False
            is_row[first - start] = bool(cells)
        if place < stop:
            stretches.append(content[bounds[place] : bounds[stop]])
        text = stretches[0] if len(stretches) == 1 else b"".join(stretches)
        return text, start + 1 + np.flatnonzero(is_row), max(place, stop)

    def _parsed(self, text: bytes | memoryview, plain: list[bool], block_size: int) -> list[Any]:
        names = [str(place) for place in range(len(plain))]
        texts = {name: pyarrow.string() for name, is_number in zip(names, plain, strict=True) if not is_number}
        table = csv.read_csv(
            pyarrow.py_buffer(text or b"\n"),
            csv.ReadOptions(column_names=names, block_size=block_size),
            csv.ParseOptions(
                delimiter=self.dialect.separator, quote_char=self.dialect.quote, newlines_in_values=self._has_quotes
            ),
            csv.ConvertOptions(column_types=texts, null_values=self.gaps, decimal_point=self.mark),
        )
        return list(table.columns)


def _among(characters: NDArray[np.uint8], wanted: bytes) -> NDArray[np.bool_]:
    table = np.zeros(256, bool)
    table[list(wanted)] = True
    return table.take(characters)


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
