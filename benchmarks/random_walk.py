"""A long random walk over the window: python benchmarks/random_walk.py [ACTIONS] [SEED]

Prints each kind of fault once, and memory as it goes. Exits with 1 if there was a fault, or if memory kept growing.
It needs Linux.
"""

import ctypes
import faulthandler
import gc
import os
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

LOOKS = 20
MOST_GROWTH = 150  # MB, from the least of the second quarter of the walk to the least of the last


def megabytes() -> float:
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def megabytes_in_use() -> float:
    """What the allocator has handed out. The rest of the process's size is code, or freed and kept for reuse."""
    statistics = ctypes.CDLL(None).mallinfo2
    statistics.restype = type("Statistics", (ctypes.Structure,), {"_fields_": [("sizes", ctypes.c_size_t * 10)]})
    *_, mapped, _, _, in_heaps, _, _ = statistics().sizes
    return float(mapped + in_heaps) / 1e6


def main(actions: int = 20_000, seed: int = 0) -> int:
    from PySide6.QtWidgets import QApplication

    from playground import engine
    from tests.ui.walk import Walk

    application = QApplication([])
    sys.setswitchinterval(0.0005)
    engine.prepare()
    warnings.simplefilter("error", RuntimeWarning)
    scratch = Path(tempfile.mkdtemp(prefix="walk-"))
    os.environ.pop("PLAYGROUND_RUNS", None)
    os.environ |= {f"XDG_{kind}_HOME": str(scratch / kind.lower()) for kind in ("DATA", "CONFIG", "STATE")}
    (files := scratch / "files").mkdir()
    print(f"Files, and pictures of any stale view, are in {scratch}.")
    began, sizes, told = time.perf_counter(), [], 0
    with Walk(seed, files) as walk:
        for done in range(1, actions + 1):
            faulthandler.dump_traceback_later(120)  # where it is, should it hang
            walk.step()
            for fault in list(walk.faults.values())[told:]:
                print(f"\nAt action {done:,}: {fault}\n", flush=True)
                told += 1
            if done % (actions // LOOKS) == 0:
                sizes.append(megabytes())
                widgets, seconds = len(application.allWidgets()), time.perf_counter() - began
                memory = f"{sizes[-1]:6.0f} MB, {megabytes_in_use():4.0f} in use"
                print(f"{done:7,} actions {seconds:5.0f} s {memory} {widgets:6,} widgets", flush=True)
    faulthandler.cancel_dump_traceback_later()
    print(*list(walk.faults.values())[told:], sep="\n")
    _, second, _, last = np.array_split(sizes, 4)
    growth = last.min() - second.min()
    print(f"{len(walk.used)} different actions, {len(walk.faults)} kinds of fault, memory {growth:+.0f} MB.")
    return int(bool(walk.faults) or growth > MOST_GROWTH)


if __name__ == "__main__":
    faulthandler.enable()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    sys.path.insert(0, str(Path(__file__).parents[1]))  # the walk is shared with the tests
    sys.exit(main(*map(int, sys.argv[1:])))
