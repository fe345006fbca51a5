"""Telling a header, a title or a row of units from data, by how it differs from the rows below."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from statistics import median_low

from playground.data.tables.cells import NO_NUMBER, is_figure, is_number, is_word
from playground.data.tables.column import label_key
from playground.data.tables.rows import Row, count_filled, is_comment

_UNIT = re.compile(r"[\[(].*[\])]|.{0,4}[/°%].{0,4}|[kmcµ]?[msglVAWN]|min|h|-")


class Pattern:
    """What rows of data look like here, judged by the later rows, which are past any title."""

    def __init__(self, sample: list[Row]) -> None:
        rows = [row.cells for row in sample if not is_comment(row.cells, 0)] or [row.cells for row in sample]
        later = rows[len(rows) // 2 :]
        fullest = max(map(count_filled, later))
        later = [cells for cells in later if count_filled(cells) > 1 or fullest == 1]
        self.width = Counter(map(len, later)).most_common(1)[0][0]
        self.filled = median_low(map(count_filled, later))
        self.numeric: list[int] = []
        self.bare: set[int] = set()  # those that hold numbers with no units
        self.repeated: dict[int, Counter[str]] = {}  # columns of a few labels, with how often each comes
        for place in range(self.width):
            known = [cells[place] for cells in later if place < len(cells) and cells[place].casefold() not in NO_NUMBER]
            if 2 * sum(map(is_figure, known[:20])) > len(known[:20]):
                self.numeric.append(place)
                self.bare |= {place} if all(map(is_number, known[:3])) else set()
            elif 2 * len(set(known)) <= len(known) > 0:
                self.repeated[place] = Counter(label_key(cells[place]) for cells in rows if place < len(cells))

    def is_full(self, row: Row) -> bool:
        """Whether the row has enough cells to be more than a title. A header may leave its first one empty."""
        filled = count_filled(row.cells)
        if filled == len(row.cells) > 1:
            return 2 * filled >= self.filled
        return 2 * filled > self.filled or (not row.cells[0] and filled == self.width - 1)

    def _is_odd(self, row: Row) -> bool:
        """Whether the row has words where the others have numbers, or a label that no other row has."""
        return any(self._oddities(row, self.numeric + list(self.repeated)))

    def is_counts(self, row: Row) -> bool:
        """scikit-learn and TensorFlow start a file with the counts of rows and features, and then the class names."""
        return row.cells[0].isdigit() and row.cells[1:2] == [str(self.width - 1)] and self._is_odd(row)

    def _is_heading(self, row: Row) -> bool:
        odd = self._oddities(row, self.numeric) or self._oddities(row, self.repeated)
        labels = self._oddities(row, self.repeated)
        return 2 * sum(odd) > len(odd) or (any(odd) and bool(labels) and all(labels))

    def is_preamble(self, row: Row, header: Row | None, unnamed: bool) -> bool:
        """Whether a row before the first row of data is a title or, below the header, a row of units."""
        wordy = self._oddities(row, self.numeric)
        if header and set(row.cells) <= {"-", ""}:  # units, of numbers that have none
            return True
        if header:
            return (
                bool(wordy) and all(wordy) and all(self._oddities(row, self.repeated)) and self._are_units(row, wordy)
            )
        if unnamed and self.is_full(row) and len(row.cells) >= self.width:
            return False
        figures = any(place in self.numeric and is_figure(cell) for place, cell in enumerate(row.cells))
        return (not self.is_full(row) and (any(wordy) or not figures)) or (len(row.cells) < self.width and any(wordy))

    def find_header(self, rows: list[Row], assumed: bool) -> Row | None:
        """The row of names. With nothing to tell it from data, the first full row is one only if that is `assumed`."""
        full = [row for row in rows if self.is_full(row)]
        if not full or not (self.numeric or self.repeated):
            return max(full[:10], key=lambda row: count_filled(row.cells)) if full and assumed else None
        if self._is_numbered(full[0], full[1:]):
            return full[0]
        lines = {row.line for row in rows}
        candidates: list[Row] = []
        data_rows = 0
        for row in full:
            if not self._is_heading(row):
                data_rows += count_filled(row.cells) >= self.filled and not any(self._oddities(row, self.numeric))
                if data_rows > 10:
                    break
                continue
            starts_afresh = not data_rows or row.line - 1 not in lines
            is_title = len(row.cells) < self.width - 1 and row.line + 1 not in lines
            if starts_afresh and not is_title and all(row.cells != other.cells for other in candidates):
                candidates.append(row)

        def rank(row: Row) -> tuple[int, bool, bool, int]:
            """Group names repeat themselves, and a gap follows an export's details. Else, the lowest sure one."""
            is_sure = sum(self._oddities(row, self.numeric)) > 1 or row.line - 1 not in lines
            are_units = all(_UNIT.fullmatch(cell) for cell in row.cells if cell)
            return len(set(row.cells) - {""}), row.line + 1 in lines, not are_units, row.line if is_sure else -row.line

        return max(candidates, key=rank, default=None)

    def _oddities(self, row: Row, places: Iterable[int]) -> list[bool]:
        """For each of these columns in which the row has a value, whether it is out of place there."""
        cells = [(place, row.cells[place]) for place in places if place < len(row.cells)]
        return [self._is_out_of_place(place, cell) for place, cell in cells if cell.casefold() not in NO_NUMBER]

    def _is_out_of_place(self, place: int, cell: str) -> bool:
        if place in self.repeated:
            return self.repeated[place][label_key(cell)] < 2
        return not is_number(cell) if place in self.bare else is_word(cell)

    def _are_units(self, row: Row, wordy: list[bool]) -> bool:
        return len(wordy) > 1 or not any(cell for place, cell in enumerate(row.cells) if place not in self.numeric)

    def _is_numbered(self, row: Row, others: list[Row]) -> bool:
        """Whether the columns are named by counting, as in 0, 1, 2 or by years."""
        numbers = [int(cell) for cell in row.cells if cell.isdecimal() and len(cell) < 10]
        steps = {b - a for a, b in pairwise(numbers)}
        if numbers == [0, 1]:
            return any(self._oddities(row, self.numeric))
        if len(numbers) < max(3, len(self.numeric) - 1) or len(steps) > 1 or min(steps) < 1:
            return False
        fractions = any(re.fullmatch(r"-?\d*[.,]\d+", cell) for other in others[:20] for cell in other.cells)
        counts = steps == {1} and (numbers[0] == 0 or numbers[0] > 1800)
        return self._is_odd(row) or (counts and (fractions or len(numbers) > 5 or numbers[0] > 0))
