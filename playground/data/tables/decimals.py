"""Whether 1,234 is a little over one, or over a thousand."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from playground.data.tables.cells import Mark, quantity, tidy
from playground.data.tables.column import Column
from playground.data.tables.lines import LineNumbers
from playground.errors import InputError

_SAMPLE = 5000  # distinct cells of each column
_CONCLUSIVE = 20
_ONES = str.maketrans("23456789", "11111111")


@dataclass(frozen=True)
class _Evidence:
    mark: Mark | None  # the mark that most of the column's telling cells need
    doubtful: int | None  # the first text that is a different number with each mark
    grouped: Mark | None  # the mark to assume, given cells such as 950 beside 1,234: three decimals would be padded


def find_marks(columns: Sequence[Column], lines: LineNumbers, separator: str | None) -> list[Mark]:
    """Each column's decimal mark: from its own cells, else from the other columns', else from the separator."""
    evidence = [_weigh(column) for column in columns]
    proven = {found.mark for found in evidence if found.mark}
    marks: list[Mark] = []
    for column, found in zip(columns, evidence, strict=True):
        mark = found.mark or (next(iter(proven)) if len(proven) == 1 else None)
        if not mark and found.doubtful is not None:
            text = tidy((column.texts or [])[found.doubtful])
            mark = _usual(text, separator, found.grouped)
            if not mark:
                line = lines[int((column.values == found.doubtful).argmax())]
                raise InputError(
                    f'"{text}" on line {line:,} could be {quantity(text, ".")[0]:g} or {quantity(text, ",")[0]:g}. '
                    'Set decimal to "point" or "comma", or save the file without marks between thousands.'
                )
        marks.append(mark or ".")
    return marks


def _usual(text: str, separator: str | None, grouped: Mark | None) -> Mark | None:
    if "." in text:
        return "." if separator != ";" else grouped
    return "." if separator == "," else grouped or ("," if separator == ";" else None)


def _weigh(column: Column) -> _Evidence:
    votes, doubtful, bare = 0, [], False
    for place, text in enumerate((column.texts or [])[:_SAMPLE]):
        if "." not in text and "," not in text:
            bare = bare or (text.strip().isdigit() and len(text.strip()) == 3)
            continue
        vote, is_doubtful = _verdict(text.translate(_ONES))
        votes += vote
        if is_doubtful:
            doubtful.append((place, text))
        if abs(votes) >= _CONCLUSIVE:
            break
    grouped: Mark | None = ("." if "," in doubtful[0][1] else ",") if bare and doubtful else None
    return _Evidence("." if votes > 0 else "," if votes else None, doubtful[0][0] if doubtful else None, grouped)


@lru_cache(10_000)
def _verdict(shape: str) -> tuple[int, bool]:
    """1 if it needs the point and -1 the comma; and whether each gives another number. 7.25 has the shape 1.11."""
    point, comma = quantity(tidy(shape), ".")[0], quantity(tidy(shape), ",")[0]
    return math.isnan(comma) - math.isnan(point), abs(point - comma) > 0
