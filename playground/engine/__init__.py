"""The training engine, in NumPy and Numba.

Python plans and Numba runs: each layer lists the kernel calls of its forward and backward pass once, and one
compiled loop then repeats that list for every batch. `network.py` is the place to start reading.
"""

from collections.abc import Callable


def prepare(progress: Callable[[int, int], None] | None = None) -> None:
    """Load every kernel, compiling those that are not yet cached. `progress(done, total)` may raise to stop."""
    from playground.engine import compiler, trainer  # noqa: F401  (importing the trainer declares all kernels)

    compiler.load_all(progress)
