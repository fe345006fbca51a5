"""What each column holds, and what to do with it."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from playground.data.matching import find_names
from playground.data.notes import Note, counted, listed
from playground.data.tables.cells import MISSING, is_date, number_text, tidy
from playground.data.tables.column import Column, Floats
from playground.data.tables.table import Table
from playground.errors import InputError
from playground.experiment import Data
from playground.experiment.data import Role

Kind = Literal["number", "category", "text", "date"]

MAX_CLASSES = 1000

_MANY = 5000  # distinct texts, past which a column is judged by its first ones
_BARS = 16
_PLAIN_TARGETS = ("target", "label", "labels", "outcome", "diagnosis", "survived")
_CLASS_WORDS = {"class", "label", "labels", "category", "type", "species", "digit", "cluster"}
_DATE_WORDS = {"date", "datum", "datetime", "timestamp"}
_STEP_WORDS = {"t", "time", "age", "hour", "hours", "day", "days", "week", "month", "year", "years"}
_ID_WORDS = {"id", "uuid", "guid"}
_COUNTER_WORDS = {"index", "idx", "no", "nr", "num", "number", "row", "rownames", "key", "code", "serial", "sno"}


@dataclass(frozen=True)
class Histogram:
    counts: NDArray[np.intp]
    labels: tuple[str, ...]  # for each bar, its category or its range


@dataclass(frozen=True, eq=False)
class Profile:
    """A column as the preview shows it and training uses it."""

    column: Column
    type: Kind
    role: Role = "feature"
    reason: str = ""  # why it is ignored, in a few words

    @property
    def name(self) -> str:
        return self.column.name

    @cached_property
    def missing(self) -> int:
        if self.type == "number":
            return int(np.isnan(self.column.numbers).sum())
        if self.type == "category":
            return int((self.column.labels.codes < 0).sum())
        return int(self.column.among(MISSING).sum())

    @cached_property
    def mean(self) -> float | None:
        """Of a column of numbers, even if they are used as categories."""
        if self.type in ("text", "date") or (self.type == "category" and len(self.column.strays)):
            return None
        return mean if len(known := self.column.known_numbers) and math.isfinite(mean := float(known.mean())) else None

    @cached_property
    def histogram(self) -> Histogram:
        """Numbers by range, or the commonest categories. Empty for text and dates."""
        if self.type == "category":
            labels = self.column.labels
            counts = np.bincount(labels.codes + 1, minlength=len(labels.names) + 1)[1:]
            shown = np.sort(np.argsort(-counts, kind="stable")[:_BARS])
            return Histogram(counts[shown], tuple(labels.names[place] for place in shown))
        if self.type != "number" or not len(known := self.column.known_numbers):
            return Histogram(np.empty(0, np.intp), ())
        if len(distinct := np.unique(known[:_MANY])) <= _BARS and np.isin(known, distinct).all():
            return Histogram(np.bincount(distinct.searchsorted(known)), tuple(map(number_text, distinct)))
        edges = np.linspace(known.min() / 2, known.max() / 2, _BARS + 1) * 2
        return Histogram(np.histogram(known, edges)[0], tuple(f"{a:.4g} to {b:.4g}" for a, b in pairwise(edges)))


def profile_columns(table: Table, data: Data) -> tuple[list[Profile], list[Note]]:
    """Each column's type and role, the target aside: the user's choices where there are any, else ours."""
    chosen = {key: set(_find_columns(table, getattr(data, key))) for key in ("use", "ignore", "numbers", "categories")}
    profiles, notes = [], []
    for place, column in enumerate(table.columns):
        kind = (
            "number" if place in chosen["numbers"] else "category" if place in chosen["categories"] else _kind(column)
        )
        reason = _reason_to_ignore(column, kind, table)
        if place in chosen["use"]:
            kind, reason = ("number" if kind == "number" else "category"), ""
        if place in chosen["ignore"]:
            reason = "your choice"
        if kind in ("number", "category") and place not in chosen["categories"] and not reason:
            notes += _stray_notes(column, kind, table)
        profiles.append(Profile(column, kind, "ignored" if reason else "feature", reason))
    return profiles, notes


def find_column(table: Table, column: int | str) -> int:
    """The place of a column, given its name or its position from 1."""
    return _find_columns(table, [column])[0]


def _find_columns(table: Table, columns: Sequence[int | str]) -> list[int]:
    places = []
    for column, place in zip(columns, find_names(list(map(str, columns)), table.names), strict=True):
        if place is None or isinstance(column, int):
            if not re.fullmatch(r"\d{1,9}", str(column).strip()) or not 1 <= int(column) <= len(table.columns):
                known = f"The {len(table.columns):,} columns are {listed(table.names, 30)}."
                raise InputError(f'There is no column "{column}". {known}')
            place = int(column) - 1
        places.append(place)
    return places


def usual_target(profiles: list[Profile]) -> int:
    """The last usable column, unless another one's name says plainly that it is the target."""
    usable = [place for place, profile in enumerate(profiles) if profile.role == "feature"] or [len(profiles) - 1]
    names = {place: profiles[place].name.casefold() for place in usable}
    plain = [
        place for place in usable if names[place] in _PLAIN_TARGETS or (place, names[place]) == (usable[0], "class")
    ]
    return plain[-1] if plain and not is_label_name(names[usable[-1]]) else usable[-1]


def is_label_name(name: str) -> bool:
    return name.casefold() in (*_PLAIN_TARGETS, *_CLASS_WORDS)


def as_target(profile: Profile) -> Profile:
    """Far too many labels stay text, since sorting them into classes would only put off the refusal."""
    kind: Kind = "number" if profile.type == "number" else "category"
    if kind == "category" and len(texts := profile.column.texts or []) > _MANY:
        kind = "text" if len(Column.of("", texts[:_MANY]).labels.names) > MAX_CLASSES else kind
    return replace(profile, type=kind, role="target", reason="")


def has_classes(target: Profile, of_pictures: bool) -> bool:
    """Whether a target is a label, though it may be written as a number."""
    if target.type != "number":
        return True
    known = target.column.known_numbers
    if len(np.unique(known[:_MANY])) > MAX_CLASSES:
        return False
    distinct = np.unique(known)
    whole = bool((distinct == distinct.round()).all())
    if of_pictures and whole:
        return True
    if len(distinct) <= 2 or not whole or 2 * len(distinct) > len(known):
        return len(distinct) <= 2 and len(distinct) < len(known)
    return len(distinct) <= (MAX_CLASSES if _CLASS_WORDS & set(_words(target.name)) else 10)


def _kind(column: Column) -> Kind:
    if column.texts is None:
        return "number"
    if len(column.texts) > _MANY:
        kind = _kind(Column.of("", column.texts[:500], column.mark))
        return "text" if kind == "category" else kind
    strays, numbers = len(column.strays), column.known_numbers
    words = {tidy(column.texts[place]) for place in np.flatnonzero(np.bincount(column.values[column.strays]))}
    if 5 * sum(map(is_date, words)) > 4 * len(words) and strays > len(numbers):
        return "date"
    # A few words among many different numbers are slips. Among a few numbers, as in 0, 1, 2, "3+", they are labels.
    slips = 0.2 if len(np.unique(numbers)) > 10 else 0.02
    if len(numbers) and (strays <= slips * len(numbers) or (strays == 1 and len(numbers) > 3)):
        return "number"
    names, known = column.labels.names, int((column.labels.codes >= 0).sum())
    sentences = sum((name.count(" ") > 2 and name[-1] in ".!?") or name.count(" ") > 7 for name in names)
    if 2 * sentences > len(names) > 5 or len(names) > max(100, min(known // 10, MAX_CLASSES)):
        return "text"
    return "text" if (len(names) >= 10 and 2 * len(names) > known) or len(names) == known >= 5 else "category"


def _reason_to_ignore(column: Column, kind: Kind, table: Table) -> str:
    words = [] if column.name in table.unnamed else _words(column.name)
    if kind == "date":
        return "dates or times"
    if kind == "text":
        first = [column.text(row) for row in range(min(len(column), _MANY))]
        if 2 * sum(" " in text.strip() for text in first) > sum(map(bool, first)) or {"comments", "notes"} & set(words):
            return "free text"
        return "identifiers" if 2 * len(set(first)) > len(first) else "too many different values"
    if kind == "number":
        values = column.values if column.values.dtype == np.uint8 else column.known_numbers
    else:
        values = column.labels.codes[column.labels.codes >= 0]
    if not len(values):
        return "empty"
    if (values == values[0]).all() and len(table) > 1:
        return "constant"
    if len(table.columns) <= 2 or len(values) < 3 or column.name == "x":  # then even a count is there to learn from
        return ""
    if kind == "number" and _DATE_WORDS & set(words[-1:] + words[:1]) and values.min() > 10_000:
        return "dates or times"  # counted in days or seconds, or written as 20240131
    is_first = column is table.columns[0]
    return _numbering(values[:1000].astype(np.float64), words, is_first, table.has_header) if kind == "number" else ""


def _numbering(values: Floats, words: list[str], is_first: bool, has_header: bool) -> str:
    """Why these numbers measure nothing, if they only count or name the rows."""
    if (values != values.round()).any() or np.ptp(values) < min(20, len(values) - 1):
        return ""
    distinct = len(np.unique(values))
    nearly_unique, last = distinct >= 0.9 * len(values), words[-1] if words else ""
    named = last in _ID_WORDS | _COUNTER_WORDS or words[:1] == ["unnamed"] or (has_header and not words)
    counts_rows = values[0] in (0, 1) and len(values) >= (10 if is_first else 20) and not _STEP_WORDS & set(words)
    if (np.diff(values) == 1).all() and (named or counts_rows):
        return "row numbers"
    if (named and nearly_unique and (is_first or last in _ID_WORDS)) or (_ID_WORDS & set(words) and distinct > 20):
        return "identifiers"
    if words[-2:] in (["sample", "number"], ["serial", "number"], ["code", "number"], ["phone", "number"]):
        return "identifiers"
    long_codes = not has_header and is_first and nearly_unique and len(values) >= 50 and np.median(values) > 100_000
    return "identifiers" if long_codes and values.max() > 10_000_000 else ""


def _stray_notes(column: Column, kind: Kind, table: Table) -> list[Note]:
    """Say so wherever words and numbers share a column, since either way some cells are not read as they look."""
    strays = column.strays
    if not len(strays) or (kind == "category" and len(strays) > len(column.known_numbers)):
        return []
    example = f"{listed([column.text(strays[0])])} on line {table.lines[strays[0]]:,}"
    outcome = "Such cells count as missing" if kind == "number" else "The column is read as categories"
    found = f"{counted(len(strays), 'cell')} with no number, starting with {example}"
    return [Note("not a number", f'"{column.name}" has {found}. {outcome}.', warning=kind == "number")]


def _words(name: str) -> list[str]:
    """The words of a name, however they are joined: "customerID" has "customer" and "id"."""
    return [word.casefold() for word in re.findall(r"[A-Z]+(?![a-z])|[^\W\d_][a-zß-ÿ]*", name)]
