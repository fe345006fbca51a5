"""CSV files for a spreadsheet to open: marked as UTF-8 for Excel, and with no cell that runs as a formula."""

import codecs
import math
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from playground.data.tables.cells import is_number, number_text
from playground.data.tables.column import Column
from playground.storage import write_atomically

# The cells of one line; or for a long table, columns that hold the cells of many lines.
Lines = Sequence[str | float | Column]

_NEEDS_QUOTES = re.compile(r'[,"\r\n]')
_ARROW_EXPONENT = 1e10  # from which Arrow would write even a whole number, such as an identifier, with an exponent


def write_csv(sheet: Iterable[Lines], path: Path) -> None:
    write_atomically(path, chain([codecs.BOM_UTF8], map(_encoded, sheet)))


def _encoded(lines: Any) -> bytes:
    if not (lines and isinstance(lines[0], Column)):
        return b",".join(map(_cell, lines)) + b"\r\n"
    import pyarrow.compute as pc  # six times as quick as Python, and other threads run meanwhile

    return b"\r\n".join([*pc.binary_join_element_wise(*map(_cells, lines), b",").to_pylist(), b""])


def _cells(column: Column) -> Any:
    import pyarrow as pa

    values = column.values
    if column.texts is None and not (np.abs(values) >= _ARROW_EXPONENT).any():
        return pa.array(values + 0, mask=np.isnan(values)).cast(pa.string()).fill_null("").cast(pa.binary())
    distinct, places = np.unique(values, return_inverse=True)
    texts = [number_text(each) if column.texts is None else column.texts[each] for each in distinct.tolist()]
    return pa.array(map(_cell, texts), pa.binary()).take(places)


def _cell(value: str | float) -> bytes:
    if not isinstance(value, str):
        return b"" if math.isnan(value) else b"%.10g" % value
    bare = value.strip()
    if bare.startswith(("=", "+", "-", "@")) and len(bare) > 1 and not is_number(bare):
        value = f"'{value}"
    if _NEEDS_QUOTES.search(value):
        value = '"{}"'.format(value.replace('"', '""'))
    return value.encode(errors="replace")
