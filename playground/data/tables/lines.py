"""A text file as numbered lines, without making a string of each until it is asked for."""

from collections.abc import Iterator, Sequence

import numpy as np

from playground.data.tables.column import Indices, blocks, on_all_cores
from playground.errors import InputError

Line = tuple[int, str]  # its number from 1, and its text with its line end
LineNumbers = Sequence[int] | Indices

MAX_LINE_BYTES = 20_000_000
_LF, _CR = b"\n\r"


class Lines:
    """Lines of UTF-8, which may end in LF, CR or both. Blank ones at the end are left out."""

    def __init__(self, content: bytes) -> None:
        tail = content[-100_000:]
        self.content = content
        self.bytes = np.frombuffer(content, np.uint8, len(content) - len(tail) + len(tail.rstrip(b"\r\n\x1a")))
        ends = on_all_cores(self._ends_in, blocks(len(self.bytes), 500_000), len(self.bytes))
        self.bounds = np.concatenate([[0], *ends, [len(self.bytes)]])  # where each line starts, and the last one ends
        if (lengths := np.diff(self.bounds)).max() > MAX_LINE_BYTES:
            raise InputError(f"line {lengths.argmax() + 1:,} is past the limit of {MAX_LINE_BYTES / 1e6:,.0f} MB.")
        self._bounds = self.bounds.data  # which is quicker to read one at a time

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, place: int) -> Line:
        return place + 1, self.content[self._bounds[place] : self._bounds[place + 1]].decode()

    def __iter__(self) -> Iterator[Line]:
        return map(self.__getitem__, range(len(self)))

    def _ends_in(self, block: slice) -> Indices:
        some = self.bytes[block]
        ends: Indices = np.flatnonzero(some == _LF) + block.start + 1
        if self.content.find(_CR, block.start, block.stop) < 0:
            return ends
        after = np.flatnonzero(some == _CR) + block.start + 1
        following, next_but_one = (self.bytes.take(after + step, mode="clip") for step in (0, 1))
        alone = (following != _LF) & ((following != _CR) | (next_but_one != _LF))  # some programs write CR CR LF
        return np.sort(np.concatenate([ends, after[alone]]))
