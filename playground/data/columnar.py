"""Splitting a large file at speed, with Arrow."""

import io
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
import pyarrow
from numpy.typing import NDArray
from pyarrow import csv

from playground.data.cells import Mark
from playground.data.column import Column, on_all_cores
from playground.data.dataset import Progress
from playground.data.rows import Separated

_PIECE = 32_000_000  # bytes between reports of progress
_GAPS = ["", " ", "?", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "#N/A"]


def is_plain(column: Column, mark: Mark) -> bool:
    """Whether these first rows are numbers that Arrow reads as we do, with no leading zero or 16th digit to lose."""
    plain = re.compile(rf" *-?(0|[1-9]\d{{0,14}})([{mark}]\d*)?([eE][-+]?\d+)? *")
    texts = [text for text in column.texts or () if text not in _GAPS]
    return bool(texts) and all(map(plain.fullmatch, texts))


def split_columns(
    file: BinaryIO, start: int, dialect: Separated, mark: Mark, plain: list[bool], progress: Progress
) -> list[Column] | None:
    """The columns of the UTF-8 rows from this offset on, or None if the rows are irregular."""
    names = [str(place) for place in range(len(plain))]
    reading = csv.ReadOptions(column_names=names, block_size=_PIECE // 8)
    parsing = csv.ParseOptions(
        delimiter=dialect.separator,
        quote_char=dialect.quote,
        escape_char=dialect.escape or False,
        ignore_empty_lines=False,
    )
    texts = {name: pyarrow.string() for name, is_number in zip(names, plain, strict=True) if not is_number}
    converting = csv.ConvertOptions(column_types=texts, null_values=_GAPS, decimal_point=mark)
    pieces: list[list[Any]] = []
    for content, quotes in _pieces(file, start, dialect.quote.encode(), progress):
        if quotes % 2:
            return None
        parsing.newlines_in_values = quotes > 0
        try:
            piece = csv.read_csv(pyarrow.py_buffer(content), reading, parsing, converting).columns
        except pyarrow.ArrowInvalid:
            return None
        still_plain = [column.type in (pyarrow.int64(), pyarrow.float64(), pyarrow.null()) for column in piece]
        if still_plain != plain:
            return split_columns(file, start, dialect, mark, still_plain, progress)
        pieces.append([_numbers(c) if is_number else c.chunks for c, is_number in zip(piece, plain, strict=True)])
    parts = [[chunk for piece in column for chunk in piece] for column in zip(*pieces, strict=True)]
    return on_all_cores(_joined, parts, sum(map(len, parts[0])) * len(parts)) if parts else None


def _pieces(file: BinaryIO, start: int, quote: bytes, progress: Progress) -> Iterator[tuple[memoryview, int]]:
    """Stretches of whole rows, less any blank lines at the end, with how many quotes each holds."""
    size, buffer = file.seek(0, io.SEEK_END), bytearray(_PIECE)  # used again and again: fresh memory is slow
    while start < size:
        progress(start / size)
        file.seek(start)
        length = end = file.readinto(buffer)  # type: ignore[attr-defined]
        is_last = not length or start + length >= size
        while is_last and end and buffer[end - 1] in b"\r\n":
            end -= 1
        quotes = buffer.count(quote, 0, end) if buffer.find(quote, 0, end) >= 0 else 0
        while not is_last and end and (quotes % 2 or buffer[end - 1] not in b"\n"):  # back to a row's end
            cut = buffer.rfind(b"\n", 0, end - 1) + 1
            quotes, end = quotes - buffer.count(quote, cut, end), cut
        yield memoryview(buffer)[:end], quotes
        start = size if is_last else start + end


def _numbers(column: Any) -> list[NDArray[Any]]:
    """As floats, or as bytes if they fit, which for pixels takes an eighth of the memory."""
    if column.type == pyarrow.null():
        return [np.full(len(column), np.nan)]
    chunks = [_viewed(chunk, np.int64 if column.type == pyarrow.int64() else np.float64) for chunk in column.chunks]
    if chunks[0].dtype == np.int64 and not column.null_count:
        whole = np.concatenate(chunks)
        return [whole.astype(np.uint8 if whole.view(np.uint64).max() < 256 else np.float64)]
    for place, chunk in enumerate(column.chunks):
        if chunk.null_count:
            known = np.unpackbits(np.frombuffer(chunk.buffers()[0], np.uint8), count=len(chunk), bitorder="little")
            chunks[place] = np.where(known, chunks[place], np.nan)
    return chunks


def _viewed(chunk: Any, kind: type[np.generic]) -> NDArray[Any]:
    """Arrow's own `to_numpy` would stop to import pandas, where that is installed."""
    return np.frombuffer(chunk.buffers()[1], kind, len(chunk))


def _joined(chunks: list[Any]) -> Column:
    if isinstance(chunks[0], np.ndarray):
        numbers = np.concatenate(chunks)
        if numbers.dtype != np.uint8:
            numbers = numbers.astype(np.float64, copy=False)
            numbers[np.isinf(numbers)] = np.nan
        return Column("", numbers)
    encoded = pyarrow.concat_arrays([chunk.cast(pyarrow.large_string()) for chunk in chunks]).dictionary_encode()
    return Column("", _viewed(encoded.indices, np.int32), encoded.dictionary.to_pylist())
