"""Finds out how many threads are quickest just now. Results do not depend on it, so it can change at any time.

More threads can be slower: when another program is busy, or when the system puts them on cores that share no cache.
"""

import itertools
import math
import time
from collections.abc import Callable

TRIAL_SECONDS = 0.003
TRIAL_SHARE = 0.01  # of all the time, at most, is lost to trials
MEMORY_SECONDS = 0.1
CLEAR_GAIN = 0.9


class Staffing:
    def __init__(self, most: int, clock: Callable[[], float] = time.perf_counter) -> None:
        self.threads = most
        self._clock = clock
        self._options = itertools.cycle(sorted({most >> halvings for halvings in range(most.bit_length())}))
        self._seconds = self._chunks = 0.0  # of recent work with the present number
        self._until_trial = 10 * TRIAL_SECONDS if most > 1 else math.inf

    def run(self, work: Callable[[int, int], int], chunks: int) -> int:
        """`work(threads, chunks)` does at most that many chunks. Both return how many were done."""
        if self._until_trial <= 0:
            return self._trial(work, chunks)
        done, seconds = self._timed(work, self.threads, chunks)
        fading = math.exp(-seconds / MEMORY_SECONDS)
        self._seconds, self._chunks = self._seconds * fading + seconds, self._chunks * fading + done
        self._until_trial -= seconds
        return done

    def _trial(self, work: Callable[[int, int], int], chunks: int) -> int:
        threads, usual = next(n for n in self._options if n != self.threads), self._seconds / self._chunks
        done, seconds = self._timed(work, threads, min(chunks, math.ceil(TRIAL_SECONDS / usual)))
        self._until_trial = max((seconds - done * usual) / TRIAL_SHARE, 10 * TRIAL_SECONDS)
        if seconds < CLEAR_GAIN * done * usual:
            self.threads, self._seconds, self._chunks = threads, seconds, done
        return done

    def _timed(self, work: Callable[[int, int], int], threads: int, chunks: int) -> tuple[int, float]:
        start = self._clock()
        return work(threads, chunks), self._clock() - start
