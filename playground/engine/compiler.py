"""Turns plain functions into kernels: compiled once, cached on disk, and called by address."""

import ctypes
import hashlib
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, get_type_hints

import numba
import platformdirs
from numba.extending import register_jitable

from playground.engine.pointers import Pointer
from playground.engine.vectors import FEATURES, LANES, SPANS, span_for

Call = tuple[int, ...]  # a kernel's address, then its arguments

MAX_ARGUMENTS = 12
# Kernels neither raise nor allocate, and are called without wrappers, which would cost as much as a small layer.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}

KERNELS: list[Kernel[...]] = []
_loading = threading.Lock()


class Kernel[**Arguments]:
    """Its arguments are pointers and whole numbers. It checks no bounds: whoever plans the call must."""

    def __init__(self, function: Callable[Arguments, None], *variant: object) -> None:
        # Each variant needs a name of its own, to get its own cache file.
        function.__qualname__ = "_".join(map(str, [function.__name__, *variant])).replace("-", "_")
        self._function = function
        self._address = 0
        KERNELS.append(self)

    def __call__(self, *arguments: Arguments.args, **_: Arguments.kwargs) -> Call:
        """A call to be made later, as part of a program."""
        return (self.load(), *arguments)  # type: ignore[arg-type]

    def run(self, *arguments: Arguments.args, **_: Arguments.kwargs) -> None:
        """Call it now. Other Python threads run meanwhile."""
        result = ctypes.c_int64()
        _prototype(len(arguments))(self.load())(ctypes.addressof(result), 0, *arguments)

    def load(self) -> int:
        """Its address. As for any Numba function, places for a result and an error precede the arguments."""
        if not self._address:
            with _loading:
                self._address = self._address or self._compile()
        return self._address

    def _compile(self) -> int:
        hints = [kind for name, kind in get_type_hints(self._function).items() if name != "return"]
        kinds = [
            numba.types.CPointer(numba.from_dtype(k.dtype)) if issubclass(k, Pointer) else numba.int64 for k in hints
        ]
        usual_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_cache_folder())
        try:
            self._compiled = numba.njit(numba.void(*kinds), cache=True, **_OPTIONS)(self._function)
        finally:
            numba.config.CACHE_DIR = usual_folder
        (code,) = self._compiled.overloads.values()
        return int(code.library.get_pointer_to_function(code.fndesc.llvm_func_name))


class ByWidth[**Arguments]:
    """Variants of a kernel over rows. `make(span, short)` gets the lanes in use, and whether a row fits in them."""

    def __init__(self, make: Callable[[int, bool], Kernel[Arguments]]) -> None:
        self._short, self._long = {span: make(span, True) for span in SPANS}, make(LANES, False)

    def __getitem__(self, columns: int) -> Kernel[Arguments]:
        return self._short[span_for(columns)] if columns <= LANES else self._long


def subroutine[Function: Callable[..., Any]](function: Function) -> Function:
    """A function with loops or branches of its own, for kernels to share."""
    register_jitable(forceinline=True, **_OPTIONS)(function)
    return function


def load_all(progress: Callable[[int, int], None] | None) -> None:
    for done, kernel in enumerate(KERNELS, 1):
        kernel.load()
        if progress:
            progress(done, len(KERNELS))


@cache
def _prototype(count: int) -> Any:
    return ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * (2 + count))


@cache
def _cache_folder() -> Path:
    """Named after the engine's sources, because Numba misses an edit to a function in another file."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    name = hashlib.sha256(sources + FEATURES.encode()).hexdigest()[:16]
    return Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("playground", appauthor=False), "kernels", name)
