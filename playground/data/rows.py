"""Splitting text and workbooks into rows of cells, before anything is known of what they mean."""

import csv
import datetime
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from operator import itemgetter
from typing import BinaryIO, NamedTuple

from playground.data.cells import is_number, tidy
from playground.errors import InputError

MAX_WORKBOOK_BYTES = 100_000_000
MAX_SHEET_CELLS = 30_000_000

COMMENT = re.compile(r"\s*(#|//|%|```|~~~|@(?i:relation|attribute|data)\b)")
_LINE = re.compile(r"[^\r\n]+(?:\r*\n|\r)?|\r*\n|\r")
_WORD = r"[^ \t\r\n]+"
_SEPARATORS = ",;\t|"
_SAMPLE = 10_000  # characters that decide the dialect


class Row(NamedTuple):
    line: int  # from 1, as an editor or a spreadsheet numbers it
    cells: list[str]


@dataclass(frozen=True)
class Separated:
    """Cells with a mark between them."""

    separator: str = ","
    quote: str = '"'
    escape: str | None = None

    def rows(self, lines: Iterable[str]) -> Iterator[Row]:
        taken: list[str] = []

        def source() -> Iterator[str]:
            for line in lines:
                lone_quote = not taken and line.count(self.quote) % 2 and COMMENT.match(line)
                taken.append(line.replace(self.quote, "") if lone_quote else line)
                yield taken[-1]

        number = 1
        try:
            for cells in self._reader(source(), strict=False):
                if len(taken) > 1:  # a line break within a cell, or else a stray quote that is swallowing rows
                    list(self._reader(taken, strict=True))
                yield Row(number, cells)
                number += len(taken)
                taken.clear()
        except csv.Error:
            raise InputError(f"line {number:,} opens a quote that is not closed, or has an overlong cell.") from None

    def _reader(self, lines: Iterable[str], strict: bool) -> Iterator[list[str]]:
        marks = {"delimiter": self.separator, "quotechar": self.quote, "escapechar": self.escape}
        return csv.reader(lines, skipinitialspace=True, strict=strict, **marks)  # type: ignore[arg-type]


@dataclass(frozen=True)
class Spaced:
    """Cells with spaces between them."""

    cell: str  # a pattern

    def rows(self, lines: Iterable[str]) -> Iterator[Row]:
        find = re.compile(f'"([^"]*)"|({self.cell})').findall
        return (Row(number, [a or b for a, b in find(line)]) for number, line in enumerate(lines, 1))


@dataclass(frozen=True)
class Fixed:
    """Cells that start at the same places in every line, so that one may be left blank."""

    starts: tuple[int, ...]

    @classmethod
    def fit(cls, lines: list[str]) -> "Fixed":
        lines = [line.expandtabs().rstrip() for line in lines]
        used = {place for line in lines for place, character in enumerate(line) if character != " "}
        return cls(tuple(sorted(place for place in used if place - 1 not in used)))

    def rows(self, lines: Iterable[str]) -> Iterator[Row]:
        for number, line in enumerate(lines, 1):
            # A value that is wider than those fitted may begin before its column does.
            cuts = [0, *(line.expandtabs().ljust(start).rfind(" ", 0, start) + 1 for start in self.starts[1:]), None]
            yield Row(number, [line.expandtabs()[start:end].strip().strip('"') for start, end in pairwise(cuts)])


Dialect = Separated | Spaced | Fixed


def lines_of(text: str) -> Iterator[str]:
    return (found[0] for found in _LINE.finditer(text))


def find_dialect(text: str) -> Dialect:
    if stated := re.match(r'"?sep=(.)"?[\r\n]', text):
        return Separated(stated[1])
    first_lines = islice((line for line in lines_of(text) if line.strip() and not COMMENT.match(line)), 200)
    if not (sample := "\n".join(line.rstrip("\r\n") for line in first_lines)[:_SAMPLE]):
        return Separated()
    lines = list(lines_of(sample))
    spaced: list[Dialect] = [Spaced(f"{_WORD}(?: {_WORD})*"), Spaced(_WORD), Fixed.fit(lines[len(lines) // 10 :])]
    (evenness, numbers), aligned = max(((_tidiness(dialect, lines), dialect) for dialect in spaced), key=itemgetter(0))
    if not (separated := _find_separated(sample)):
        return aligned if evenness else Separated(";")  # a single column, whose commas are its own
    # Aligned text may have a tab or a decimal comma in every line, but splitting there leaves numbers stuck together.
    its_evenness, its_numbers = _tidiness(separated, lines)
    finds_more = numbers > 2 * its_numbers + len(lines) // 2 or (evenness > its_evenness and numbers > its_numbers)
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


def _tidiness(dialect: Dialect, lines: list[str]) -> tuple[float, int]:
    """The share of rows that have the commonest number of cells, if that is more than one; and how many are numbers."""
    rows = [row.cells for line in lines for row in dialect.rows([line])]
    width, count = Counter(map(len, reversed(rows))).most_common(1)[0]
    count += len(rows[0]) == width - 1  # a header need not name the row names
    share = count / len(rows) if width > 1 else 0.0
    if isinstance(dialect, Fixed):  # even by construction, so it must not outrank a split that has only a title astray
        share *= 1 - min(0.1, 1.5 / len(rows))
    return share, sum(is_number(tidy(cell)) for cells in rows for cell in cells)


def read_sheet(file: BinaryIO, chosen: str | None) -> tuple[list[Row], str, tuple[str, ...]]:
    """The rows of a workbook's chosen sheet, or else its first real table; that sheet's name; and every sheet's."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    if file.seek(0, io.SEEK_END) > MAX_WORKBOOK_BYTES:
        raise InputError(f"the limit for a workbook is {MAX_WORKBOOK_BYTES / 1e6:,.0f} MB. Save it as CSV.")
    try:
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        listed = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in listed)
        if chosen not in (None, *names):
            raise InputError(f'it has no sheet "{chosen}". Its sheets are {", ".join(names)}.')
        visible = [sheet.name for sheet in listed if sheet.visible == SheetVisibleEnum.Visible]
        sheets = [
            book.get_sheet_by_name(name, load_merged_cells=False) for name in ([chosen] if chosen else visible or names)
        ]
        if not sheets:
            raise InputError("it has no sheet of cells.")
        sizes = [sheet.height * (sheet.width - 1) for sheet in sheets]
        sheet = next(
            sheet for sheet, size in zip(sheets, sizes, strict=True) if size >= max(sizes) / 4 or size == max(sizes)
        )
        if sheet.height * sheet.width > MAX_SHEET_CELLS:
            raise InputError(f"the limit for a sheet is {MAX_SHEET_CELLS:,} cells. Save it as CSV.")
        lines = enumerate(sheet.to_python(), 1 + (sheet.start or (0, 0))[0])
    except CalamineError:
        raise InputError("it is not a workbook that can be read. It may be damaged, locked or a zip archive.") from None
    return [Row(line, [_cell_text(cell) for cell in cells]) for line, cells in lines], sheet.name, names


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        return text + "0" if text[-4:-3] == "." and "e" not in text else text  # 1.2340 cannot be taken for 1,234
    return cell.isoformat() if isinstance(cell, datetime.date | datetime.time) else str(cell)
