"""Finds out how many threads are quickest just now. Results do not depend on it, so it can change at any time.

More threads can be slower: when another program is busy, or when the system puts them on cores that share no cache.
"""

import itertools
import math
from collections.abc import Callable
from typing import NamedTuple

TRIAL_SECONDS = 0.003
TRIAL_SHARE = 0.01  # of all the time, at most, is lost to trials
MEMORY_SECONDS = 0.1
CLEAR_GAIN = 0.9


class Done(NamedTuple):
    chunks: float
    seconds: float


class Staffing:
    def __init__(self, most: int) -> None:
        self.threads = most
        self._options = itertools.cycle(sorted({most >> halvings for halvings in range(most.bit_length())}))
        self._lately = Done(0, 0)  # with the present number of threads
        self._until_trial = 10 * TRIAL_SECONDS if most > 1 else math.inf

    def run(self, work: Callable[[int, int], Done], seconds: float) -> float:
        """Work for about this long at most, and return how long it took. `work(threads, chunks)` may do fewer."""
        usual = self._lately.seconds / self._lately.chunks if self._lately.seconds else math.inf
        if self._until_trial <= 0:
            return self._trial(work, min(seconds, TRIAL_SECONDS), usual)
        done = work(self.threads, max(1, int(seconds / usual)))
        fading = math.exp(-done.seconds / MEMORY_SECONDS)
        self._lately = Done(*(old * fading + new for old, new in zip(self._lately, done, strict=True)))
        self._until_trial -= done.seconds
        return done.seconds

    def _trial(self, work: Callable[[int, int], Done], seconds: float, usual: float) -> float:
        threads = next(option for option in self._options if option != self.threads)
        done = work(threads, math.ceil(seconds / usual))
        self._until_trial = max((done.seconds - done.chunks * usual) / TRIAL_SHARE, 10 * TRIAL_SECONDS)
        if done.seconds < CLEAR_GAIN * done.chunks * usual:
            self.threads, self._lately = threads, done
        return done.seconds
