"""Making a large file regular enough for Arrow: one row of data to a line, and nothing else.

A few of its bytes show that a line is plainly a row. Any other line goes the way of a small file's, through its dialect
and `Body.cells`, so that a table is read by the same rules whatever its size.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playground.data.tables.body import FOOTER_LINES, Body
from playground.data.tables.column import Indices, on_all_cores
from playground.data.tables.lines import Line, Lines
from playground.data.tables.rows import Separated

_PADDING = " \t\xa0\ufeff".encode()


class Piece(NamedTuple):
    text: bytes | memoryview
    row_lines: Indices  # where each of its rows is in the file
    end: int  # the place of the first line after it, which a quoted line break may put off


@dataclass(frozen=True)
class Screen:
    lines: Lines
    dialect: Separated
    body: Body

    @cached_property
    def has_quotes(self) -> bool:
        return self.dialect.quote.encode() in self.lines.content

    def regular(self, start: int, stop: int, thorough: bool) -> Piece:
        """These lines, with each doubtful row dropped or written anew. If `thorough`, each line's cells are counted."""
        doubtful, blank = self._doubtful(start, stop)
        if thorough:
            doubtful |= self._count(self.dialect.separator, start, stop) != len(self.body.layout.names) - 1
            doubtful |= self._count(self.dialect.quote, start, stop) > 0
        lines, place = self.lines, start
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
        return Piece(text, start + 1 + np.flatnonzero(is_row), max(place, stop))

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
        if word := self.body.layout.first_word.encode().lstrip(padding):  # the header over again
            alike = np.flatnonzero(firsts == word[0])
            for step in range(1, len(word)):
                alike = alike[self._at(places[alike] + step) == word[step]]
            doubtful[alike[_among(self._at(places[alike] + len(word)), b"\r\n" + padding)]] = True
        # Part of a row that spans lines; or what Arrow reads otherwise: a quote after a space, and an escape.
        if self.has_quotes:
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


def _among(characters: NDArray[np.uint8], wanted: bytes) -> NDArray[np.bool_]:
    table = np.zeros(256, bool)
    table[list(wanted)] = True
    return table.take(characters)
