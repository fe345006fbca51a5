"""The rows below a table's header, among which may lie comments, totals and footnotes."""

import re

from playground.data.tables.cells import is_word, tidy
from playground.data.tables.layout import Layout
from playground.data.tables.rows import Row, is_comment, is_rule
from playground.errors import InputError

FOOTER_LINES = 10  # at the end of a file, where totals and footnotes are looked for

_SUMMARY = re.compile(r"\s*(grand total|totals?|sum|summe|gesamt|mean|average)\b:?\s*$", re.IGNORECASE)


class Body:
    """Tells rows of data from whatever lies among them, and keeps the lines that it skipped or padded."""

    def __init__(self, layout: Layout, last_line: int) -> None:
        self.layout, self.last_line = layout, last_line
        self.skipped: set[int] = set()
        self.short: set[int] = set()
        self._previous = layout.first_line - 1

    def cells(self, row: Row) -> list[str] | None:
        """One for each column, or None if the row is not data."""
        (line, cells), layout, width = row, self.layout, len(self.layout.names)
        if line < layout.first_line:
            return None
        first = next(filter(None, map(str.strip, cells)), "")
        if not first or (line > self.last_line - FOOTER_LINES and self._is_footer(row, first)) or self._is_aside(cells):
            if first or len(cells) > 1:  # a blank line needs no mention
                self.skipped.add(line)
            return None
        if len(cells) > width and any(map(str.strip, cells[layout.reach :])):
            raise InputError(
                f"line {line:,} has {len(cells):,} cells, but the table has {layout.reach:,} columns. "
                "A value that holds the separator needs quotes around it."
            )
        if len(cells) < layout.reach:
            if any(is_word(tidy(cells[place])) for place in layout.numeric if place < len(cells)):
                raise InputError(f"line {line:,} has only {len(cells):,} of the table's {layout.reach:,} cells.")
            self.short.add(line)
        self._previous = line
        return cells if len(cells) == width else cells[:width] + [""] * (width - len(cells))

    def _is_aside(self, cells: list[str]) -> bool:
        """A comment, a ruled line, or the header over again, as where two files were joined."""
        header = self.layout.header
        if header and tidy(cells[-1]) == header.cells[-1] and list(map(tidy, cells)) == header.cells:
            return bool(self.layout.first_word)
        return is_comment(cells, self.layout.reach) or is_rule(cells)

    def _is_footer(self, row: Row, first: str) -> bool:
        cells = [tidy(cell) for cell in row.cells]
        filled = [place for place, cell in enumerate(cells) if cell]
        if self.layout.reach == 1 or not is_word(tidy(first)):
            return False
        apart = (bool(filled) and filled[0] in self.layout.numeric) or row.line != self._previous + 1
        if _SUMMARY.match(first) and tidy(first) not in self.layout.labels:
            return (apart or first.lower() not in ("average", "mean")) and len(filled) > 1
        return len(filled) == 1 and (apart or (len(cells) == 1 and " " in first))
