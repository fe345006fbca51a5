"""Splitting text into rows of cells, before anything is known of what they mean."""

import csv
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from operator import itemgetter
from typing import NamedTuple, Self

from playground.data.progress import Progress
from playground.data.tables.cells import MISSING, is_number, tidy
from playground.data.tables.lines import Line, Lines
from playground.errors import InputError

COMMENT = re.compile(r"\s*(#|//|%|```|~~~|@(?i:relation|attribute|data)\b)")
SURE_COMMENT = re.compile(r"\s*(# (?!of )|@)")
_RULE = re.compile(r":?[-=+]{3,}:?")
_WORD = r"[^ \t\r\n]+"
_SEPARATORS = ",;\t|"
_SAMPLE = 10_000  # characters that decide the dialect


class Row(NamedTuple):
    line: int  # from 1, as an editor or a spreadsheet numbers it
    cells: list[str]


def is_comment(cells: list[str], width: int) -> bool:
    """Unlike a comment, "#" may name a column and "#ff0000" may fill one: the rest of the row tells."""
    if not COMMENT.match(cells[0]) or cells[0].strip().casefold() in MISSING:
        return False
    if SURE_COMMENT.match(cells[0]):
        return True
    return len(cells) != width or 2 * count_filled(cells) <= width if width else count_filled(cells) == 1


def is_rule(cells: list[str]) -> bool:
    first = cells[0].strip() or cells[len(cells) > 1].strip()
    return bool(_RULE.fullmatch(first)) and all(_RULE.fullmatch(cell.strip()) for cell in cells if cell.strip())


def count_filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


@dataclass(frozen=True)
class Separated:
    """Cells with a mark between them."""

    separator: str = ","
    quote: str = '"'
    escape: str | None = None

    def rows(self, lines: Iterable[Line]) -> Iterator[Row]:
        """Takes no line before it is needed."""
        taken: list[str] = []
        number = 0

        def source() -> Iterator[str]:
            nonlocal number
            for line, text in lines:
                if not taken:
                    number = line
                    if text.count(self.quote) % 2 and COMMENT.match(text):
                        text = text.replace(self.quote, "")
                taken.append(text)
                yield text

        try:
            for cells in self._reader(source(), strict=False):
                if len(taken) > 1:  # a line break within a cell, or else a stray quote that is swallowing rows
                    list(self._reader(taken, strict=True))
                taken.clear()
                yield Row(number, cells)
        except csv.Error:
            raise InputError(f"line {number:,} opens a quote that is not closed, or has an overlong cell.") from None

    def joined(self, cells: list[str]) -> str:
        """A line that holds these cells, with no escapes."""
        quote = self.quote
        if quote in "".join(cells):
            cells = [cell.replace(quote, 2 * quote) for cell in cells]
        return quote + (quote + self.separator + quote).join(cells) + quote + "\n"

    def _reader(self, lines: Iterable[str], strict: bool) -> Iterator[list[str]]:
        marks = {"delimiter": self.separator, "quotechar": self.quote, "escapechar": self.escape}
        return csv.reader(lines, skipinitialspace=True, strict=strict, **marks)  # type: ignore[arg-type]


class Aligned(ABC):
    """Cells with spaces between them."""

    separator = None

    @abstractmethod
    def cells(self, text: str) -> list[str]: ...

    def rows(self, lines: Iterable[Line]) -> Iterator[Row]:
        return (Row(line, self.cells(text)) for line, text in lines)

    def separated(self, lines: Lines, progress: Progress) -> tuple[Lines, Separated]:
        """The same lines with a mark between the cells. The marks are control characters, which no cell holds."""
        dialect, pieces, unread = Separated("\x1f", "\x1e"), [], iter(lines)
        for done in range(0, len(lines), 5000):
            progress(done / len(lines))
            rows = (dialect.separator.join(self.cells(text)) + "\n" for _, text in islice(unread, 5000))
            pieces.append("".join(rows).encode())
        return Lines(b"".join(pieces)), dialect


@dataclass(frozen=True)
class Spaced(Aligned):
    """A cell ends at a tab or at this gap: one space, or two where a cell may hold several words."""

    gap: str

    def cells(self, text: str) -> list[str]:
        if '"' not in text:
            return list(filter(None, map(str.strip, text.replace("\t", self.gap).split(self.gap))))
        bare = _WORD if self.gap == " " else f"{_WORD}(?: {_WORD})*"
        return [quoted or plain for quoted, plain in re.findall(f'"([^"]*)"|({bare})', text)]


@dataclass(frozen=True)
class Fixed(Aligned):
    """Cells that start at the same places in every line, so that one may be left blank."""

    starts: tuple[int, ...]  # of all but the first

    @classmethod
    def fit(cls, texts: list[str]) -> Self:
        used = {place for text in texts for place, character in enumerate(text.expandtabs()) if character != " "}
        return cls(tuple(sorted(place for place in used if place - 1 not in used)[1:]))

    def cells(self, text: str) -> list[str]:
        text = text.expandtabs().ljust(max(self.starts[-1:], default=0))
        # A value that is wider than those fitted may begin before its column does.
        cuts = [0, *[text.rfind(" ", 0, start) + 1 for start in self.starts], None]
        return [text[start:end].strip().strip('"') for start, end in pairwise(cuts)]


Dialect = Separated | Aligned


def find_dialect(lines: Lines) -> Dialect:
    if stated := re.match(r'"?sep=([\t !#-~])"?[\r\n]', lines[0][1]):
        return Separated(stated[1])
    texts: list[str] = []
    room = _SAMPLE
    for _, text in lines:
        if text.strip() and not COMMENT.match(text):
            texts.append(text.rstrip("\r\n")[:room])
            if (room := room - len(texts[-1]) - 1) <= 0 or len(texts) == 200:
                break
    if not texts:
        return Separated()
    spaced: list[Aligned] = [Spaced("  "), Spaced(" ")]
    # Short cells between tabs line up too, but only until one is long.
    if 2 * sum("  " in text for text in texts) > sum("\t" in text for text in texts):
        spaced.append(Fixed.fit(texts[len(texts) // 10 :]))
    (evenness, numbers), aligned = max(((_tidiness(dialect, texts), dialect) for dialect in spaced), key=itemgetter(0))
    if not (separated := _find_separated("\n".join(texts))):
        return aligned if evenness else Separated(";")  # a single column, whose commas are its own
    # Aligned text may have a tab or a decimal comma in every line, but splitting there leaves numbers stuck together.
    its_evenness, its_numbers = _tidiness(separated, texts)
    finds_more = numbers > 2 * its_numbers + len(texts) // 2 or (evenness > its_evenness and numbers > its_numbers)
    is_evener = numbers >= its_numbers and (its_evenness < 0.5 or its_evenness < evenness == 1)
    return aligned if evenness > 0.8 and (finds_more or is_evener) else separated


def _find_separated(sample: str) -> Separated | None:
    present = [separator for separator in _SEPARATORS if separator in sample]
    if len(present) <= 1 and not re.search(r"""(^|[,;\t|] ?)'[^'\n]*'($|[,;\t|])|\\[",]""", sample, re.MULTILINE):
        return Separated(present[0]) if present else None  # with nothing to choose between, spare a slow import
    import clevercsv

    found = clevercsv.Detector().detect(sample, delimiters=list(_SEPARATORS))
    if not found or not found.delimiter:
        return Separated(max(present, key=sample.count)) if present else None
    return Separated(
        found.delimiter, "'" if found.quotechar == "'" else '"', "\\" if found.escapechar == "\\" else None
    )


def _tidiness(dialect: Dialect, texts: list[str]) -> tuple[float, int]:
    """The share of rows that have the commonest number of cells, if that is more than one; and how many are numbers."""
    rows = [row.cells for text in texts for row in dialect.rows([(1, text)])]
    width, count = Counter(map(len, reversed(rows))).most_common(1)[0]
    count += len(rows[0]) == width - 1  # a header need not name the row names
    share = count / len(rows) if width > 1 else 0.0
    if isinstance(dialect, Fixed):  # even by construction, so it must not outrank a split that has only a title astray
        share *= 1 - min(0.1, 1.5 / len(rows))
    return share, sum(is_number(tidy(cell)) for cells in rows for cell in cells)
