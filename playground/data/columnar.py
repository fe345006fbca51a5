"""Splitting a large file at speed, with Arrow."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow
from pyarrow import csv

from playground.data.cells import Mark
from playground.data.column import Column
from playground.data.dataset import Progress
from playground.data.rows import Separated

_PIECE = 32_000_000  # bytes between reports of progress
_GAPS = ["", " ", "?", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "#N/A"]
_ENOUGH_DIGITS = 15  # more would not survive as a float


def is_plain(column: Column, mark: Mark) -> bool:
    """Whether these first rows of a column are numbers that Arrow reads as we do, with no spelling worth keeping."""
    plain = re.compile(rf" *-?(0|[1-9]\d{{0,{_ENOUGH_DIGITS - 1}}})([{mark}]\d*)?([eE][-+]?\d+)? *")
    texts = [text for text in column.texts or () if text not in _GAPS]
    return bool(texts) and all(map(plain.fullmatch, texts))


def split_columns(
    content: bytes, start: int, dialect: Separated, mark: Mark, plain: list[bool], progress: Progress
) -> list[Column] | None:
    """The columns of the UTF-8 rows from this offset on, or None if the rows are irregular."""
    names = [str(place) for place in range(len(plain))]
    quoted = content.find(dialect.quote.encode(), start) >= 0
    reading = csv.ReadOptions(column_names=names, block_size=_PIECE // 8)
    parsing = csv.ParseOptions(
        delimiter=dialect.separator,
        quote_char=dialect.quote,
        escape_char=dialect.escape or False,
        newlines_in_values=quoted,
        ignore_empty_lines=False,
    )
    texts = {name: pyarrow.string() for name, is_number in zip(names, plain, strict=True) if not is_number}
    converting = csv.ConvertOptions(column_types=texts, null_values=_GAPS, decimal_point=mark)
    pieces: list[list[Any]] = []
    for begin, end in _pieces(content, start, dialect.quote.encode() if quoted else None):
        progress(begin / len(content))
        if quoted and content.count(dialect.quote.encode(), begin, end) % 2:
            return None
        try:
            piece = csv.read_csv(pyarrow.py_buffer(memoryview(content)[begin:end]), reading, parsing, converting)
        except pyarrow.ArrowInvalid:
            return None
        still_plain = [str(column.type) in ("int64", "double", "null") for column in piece.columns]
        if still_plain != plain:
            return split_columns(content, start, dialect, mark, still_plain, progress)
        pieces.append([_numbers(c) if is_number else c for c, is_number in zip(piece.columns, plain, strict=True)])
    return [
        Column("", np.concatenate(parts)) if is_number else _texts(parts)
        for is_number, parts in zip(plain, zip(*pieces, strict=True), strict=True)
    ]


def _pieces(content: bytes, start: int, quote: bytes | None) -> Iterator[tuple[int, int]]:
    """Stretches of whole rows, up to any blank lines at the end."""
    last = len(content) - len(tail := content[-1000:]) + len(tail.rstrip(b"\r\n"))
    while start < last:
        end = content.find(b"\n", start + _PIECE, last) + 1 or last
        while quote and end < last and content.count(quote, start, end) % 2:  # the line break was within a cell
            end = content.find(b"\n", end + _PIECE // 100, last) + 1 or last
        yield start, end
        start = end


def _numbers(column: Any) -> Any:
    """In the narrowest type that holds them, which for pixels is an eighth of the memory."""
    numbers = (column.cast(pyarrow.float64()) if column.null_count else column).to_numpy()
    if numbers.dtype.kind == "f":
        return np.where(np.isinf(numbers), np.nan, numbers) if np.isinf(numbers).any() else numbers
    return numbers.astype(np.uint8) if numbers.view(np.uint64).max() < 256 else numbers.astype(np.float64)


def _texts(parts: tuple[Any, ...]) -> Column:
    encoded = pyarrow.chunked_array([chunk for part in parts for chunk in part.chunks]).dictionary_encode()
    codes = np.concatenate([chunk.indices.to_numpy() for chunk in encoded.chunks])
    return Column("", codes, encoded.chunks[-1].dictionary.to_pylist())
