"""Runs a program's stages on several threads.

The training thread leads: it posts each stage on a shared board, works on it, and waits until all of its tasks are
done. Helpers watch the board. Each thread starts on its own share of the tasks, whose data it has in its cache, and
then takes what the others have not reached, so a late or missing helper holds nobody up.
"""

import atexit
import ctypes
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numba
import numpy as np

from playground.engine.compiler import Kernel, subroutine
from playground.engine.machine import (
    atomic_add,
    atomic_raise,
    atomic_read,
    atomic_write,
    call_function,
    flush_denormals,
    make_call,
    restore_mode,
    spin,
    words_at,
)
from playground.engine.plan import CALL_BYTES, MAX_TASKS
from playground.engine.pointers import Words

AVAILABLE: int = min(numba.config.NUMBA_NUM_THREADS, 32)

# The board. Words that different threads write are APART, so that they share no cache line.
APART = 16
TICKET, TASKS, COPIES = range(3)  # the stage on offer; a ticket is its serial number × TICKET_UNIT + its task count
THREADS, OPEN, YIELD, SLEEP, NAP = range(APART, APART + 5)
DONE = 2 * APART
CLAIMS = 3 * APART  # for each task, the last ticket under which it was taken
TICKET_UNIT = 2 * MAX_TASKS

SPINS, YIELDS = 500, 300  # how long a waiting thread does each before it gives way further
LINGER = SPINS + YIELDS + 20  # a helper stays for about a millisecond, in case the leader comes straight back


@subroutine
def _run_task(tasks: Words, task: int, copy: int) -> None:
    call, end = tasks[task] + copy, tasks[task + 1] + copy
    while call < end:
        make_call(words_at(call))
        call += CALL_BYTES


@subroutine
def _work(board: Words, ticket: int, thread: int) -> None:
    count, threads, done = ticket % TICKET_UNIT, board[THREADS], 0
    for turn in range(threads if thread < threads else 0):  # a helper left over from a larger team has no copy
        owner = (thread + turn) % threads
        first, end = count * owner // threads, count * (owner + 1) // threads
        for i in range(end - first):
            task = first + i if turn == 0 else end - 1 - i
            claim = CLAIMS + task * APART
            if atomic_read(board, claim) >= ticket or atomic_raise(board, claim, ticket) >= ticket:
                break
            _run_task(words_at(board[TASKS]), task, thread * board[COPIES])
            done += 1
    if done:
        atomic_add(board, DONE, done)


@subroutine
def _wait(board: Words, waited: int) -> None:
    if waited < SPINS:
        spin()
    elif waited < SPINS + YIELDS:
        call_function(board[YIELD], 0)
    else:  # the awaited thread has lost its core: leave this one idle, so that the system moves it here
        call_function(board[SLEEP], board[NAP])


@subroutine
def run_program(program: Words, board: Words) -> None:
    for stage in range(program[1]):
        tasks, count = program[2 + 2 * stage], program[3 + 2 * stage]
        if count == 1 or board[THREADS] == 1:
            for task in range(count):
                _run_task(words_at(tasks), task, 0)
            continue
        ticket = (board[TICKET] // TICKET_UNIT + 1) * TICKET_UNIT + count
        finished = board[DONE] + count
        board[TASKS], board[COPIES] = tasks, program[0]
        atomic_write(board, TICKET, ticket)
        _work(board, ticket, 0)
        waited = 0
        while atomic_read(board, DONE) < finished:
            _wait(board, waited)
            waited += 1


@Kernel
def _assist(board: Words, thread: int) -> None:
    mode = flush_denormals()
    seen = waited = 0
    while thread < atomic_read(board, THREADS) and (waited < LINGER or atomic_read(board, OPEN)):
        ticket = atomic_read(board, TICKET)
        if ticket == seen:
            _wait(board, waited)
            waited += 1
        else:
            _work(board, ticket, thread)
            seen, waited = ticket, 0
    restore_mode(mode)


def _new_board() -> np.ndarray:
    board = np.zeros(CLAIMS + MAX_TASKS * APART, np.int64)
    if sys.platform == "win32":
        functions, board[NAP] = (ctypes.windll.kernel32.SwitchToThread, ctypes.windll.kernel32.Sleep), 0
    else:
        functions, board[NAP] = (ctypes.CDLL(None).sched_yield, ctypes.CDLL(None).usleep), 20
    board[[YIELD, SLEEP]] = [ctypes.cast(function, ctypes.c_void_p).value or 0 for function in functions]
    board[THREADS] = 1
    return board


_alone, _shared = _new_board(), _new_board()
_ALONE, _SHARED = Words.to(_alone), Words.to(_shared)
_leading = threading.Lock()


@cache
def _helper(thread: int) -> threading.Event:
    """Starts a helper, which sleeps until this event is set."""
    wanted, working = threading.Event(), threading.Lock()

    def serve() -> None:
        while wanted.wait():
            wanted.clear()
            with working:
                _assist.run(_SHARED, thread)

    @atexit.register
    def dismiss() -> None:
        """Python is about to free the board and the compiled code."""
        _shared[THREADS] = 1
        working.acquire(timeout=1)

    _assist.load()
    threading.Thread(target=serve, name=f"engine-helper-{thread}", daemon=True).start()
    return wanted


@contextmanager
def team(threads: int) -> Iterator[Words]:
    """A board to run programs with. There is one set of helpers: while it is taken, others work alone."""
    if threads == 1 or not _leading.acquire(blocking=False):
        yield _ALONE
        return
    try:
        _shared[THREADS], _shared[OPEN] = threads, 1
        for thread in range(1, threads):
            _helper(thread).set()
        yield _SHARED
    finally:
        _shared[OPEN] = 0
        _leading.release()
