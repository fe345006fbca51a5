"""New rows as a program holds them: in lists, arrays, dicts or a data frame."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playground.data.matching import Matcher
from playground.data.tables.cells import USUAL_GAPS
from playground.data.tables.column import Column, Floats, blocks
from playground.errors import InputError
from playground.experiment import Shape, shape_text

Cells = list[Any] | NDArray[Any]  # of one column; an array only if they are numbers

_NUMBER_TYPES = {int, float, np.int64, np.float64, type(None)}
_NO_ROWS = (set, frozenset, bytes)  # which would be read in any order, or letter by letter
_GAPS: dict[str, Any] = dict.fromkeys(USUAL_GAPS, "nan")


def cells_by_feature(rows: Any, matcher: Matcher) -> Iterable[list[Cells]]:
    """The column of each feature, from one row or several. Many rows come a stretch at a time."""
    if hasattr(rows, "columns"):  # a data frame
        is_named = any(isinstance(name, str) for name in rows.columns)
        rows = {name: rows[name] for name in rows.columns} if is_named else rows.to_numpy()
    if isinstance(rows, Mapping) and rows and all(map(_is_column, rows.values())):
        columns = list(rows.values())
        if len(set(map(len, columns))) > 1:
            raise InputError("The columns must all be of one length.")
        return [[_cells(columns[place]) for place in matcher.by_name(list(map(str, rows)))]]
    if isinstance(rows, np.ndarray) and rows.ndim == 2:
        return [[_cells(np.asarray(rows)[:, place]) for place in matcher.by_position(rows.shape[1])]]
    rows = [rows] if hasattr(rows, "keys") or _is_cell(rows) else _in_order(rows)
    if rows and all(map(_is_cell, rows)):
        rows = [[cell] for cell in rows] if len(matcher.features) == 1 else [rows]
    return _transposed(rows, matcher)


def number_column(name: str, cells: Cells) -> Column:
    numbers = cells if isinstance(cells, np.ndarray) else _plain_numbers(cells)
    if numbers is not None:
        return Column(name, np.where(np.isinf(numbers), np.nan, numbers))
    if len((column := Column.of(name, cells)).strays):
        raise InputError(f'{name} must be a number, not "{column.text(column.strays[0])}".')
    return column


def label_column(name: str, cells: Cells) -> Column:
    if isinstance(cells, list):
        return Column.of(name, cells)
    distinct, places = np.unique(cells, return_inverse=True)
    return Column(name, places, list(map(str, distinct)))


def pixel_rows(images: Any, shape: Shape) -> NDArray[np.uint8]:
    """A row of bytes for each picture."""
    size, expected = math.prod(shape), f"The model reads {shape_text(shape)} pictures"
    try:
        given = np.asarray(images)
        pixels = given.astype(np.float32)
    except TypeError, ValueError:
        raise InputError(f"{expected}, each as an array of numbers.") from None
    layouts = [shape, (size,), *([shape[:2]] if shape[2] == 1 else [])]
    if pixels.shape not in [*layouts, (0,)] and pixels.shape[1:] not in layouts:
        raise InputError(f"{expected}, not an array of {shape_text(pixels.shape) or 'one number'}.")
    if not ((pixels >= 0) & (pixels <= 255)).all():
        raise InputError("Pixels must run from 0 to 255, or as fractions from 0 to 1.")
    if given.dtype.kind in "fb" and pixels.max(initial=0) <= 1:
        pixels *= 255
    return np.ascontiguousarray(pixels.round().reshape(-1, size), np.uint8)


def _transposed(rows: list[Any], matcher: Matcher) -> Iterator[list[Cells]]:
    by_position, width = cache(matcher.by_position), len(matcher.features)
    by_name = cache(lambda keys: [keys[place] for place in matcher.by_name(list(map(str, keys)))])
    for block in blocks(max(len(rows), 1), max(500, 30_000 // width)):
        cells: list[Any] = []
        for row in rows[block]:
            if hasattr(row, "keys"):
                cells += map(row.__getitem__, by_name(tuple(row.keys())))
            elif _is_cell(row):
                raise InputError(f"Each row must be a list of values or a dict of them by name, not {row!r}.")
            else:
                values = _in_order(row)
                cells += map(values.__getitem__, by_position(len(values)))
        yield [cells[place::width] for place in range(width)]


def _in_order(items: Any) -> list[Any]:
    if isinstance(items, _NO_ROWS):
        raise InputError(f"Rows must be lists of values or dicts of them by name, not {type(items).__name__}.")
    return list(items)


def _plain_numbers(cells: list[Any]) -> Floats | None:
    """If Python reads each cell as a table's reader would. To Python alone, True and "1_0" are numbers."""
    types = set(map(type, cells))
    with suppress(ValueError, OverflowError):
        if types <= _NUMBER_TYPES:
            return np.array(cells, np.float64)
        if types == {str} and "_" not in "".join(cells):
            return np.array([_GAPS.get(cell, cell) for cell in cells], np.float64)
    return None


def _cells(column: Any) -> Cells:
    if isinstance(dtype := getattr(column, "dtype", None), np.dtype) and dtype.kind in "iuf":
        return np.asarray(column)
    return column.tolist() if hasattr(column, "tolist") else list(column)


def _is_column(value: object) -> bool:
    return isinstance(value, list | tuple) or np.ndim(value) == 1  # type: ignore[arg-type]


def _is_cell(value: object) -> bool:
    return isinstance(value, str) or not hasattr(value, "__iter__") or getattr(value, "ndim", None) == 0
