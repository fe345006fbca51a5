"""Guard values around every buffer of the engine, whose kernels check no bounds."""

from contextlib import contextmanager
from unittest import mock

import numpy as np

from playground.engine import evaluator, tracing
from playground.engine.memory import MARGIN, Memory

# A NaN that is read and used spoils the result, and an offset as wild as this one ends the process.
GUARDS = {"f": np.nan, "i": 2**31 - 1}


@contextmanager
def guarded_buffers():
    """Fails at its end if a guard has been overwritten."""
    guards, usual_array, usual_private = [], Memory.array, Memory.private_array

    def guard(*margins):
        for margin in margins:
            assert margin.shape[-1] >= MARGIN
            margin[:] = GUARDS[margin.dtype.kind]
            guards.append((margin, margin.tobytes()))

    def array(memory, count, dtype=np.float32):
        buffer = usual_array(memory, count, dtype)
        start = (buffer.ctypes.data - buffer.base.ctypes.data) // buffer.itemsize if count else MARGIN
        guard(buffer.base[:start], buffer.base[start + count :])
        return buffer

    def private_array(memory, count):
        first = usual_private(memory, count)
        guard(memory.private[-1][:, count:])  # between the threads' copies
        return first

    for cache in (evaluator._idle_evaluator, tracing._idle_network):
        cache.cache_clear()
    with mock.patch.multiple(Memory, array=array, private_array=private_array):
        yield
    assert guards
    assert all(margin.tobytes() == before for margin, before in guards), "A kernel wrote outside a buffer."
