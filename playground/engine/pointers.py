"""Addresses of numbers. Adding n moves on by n numbers, alike in Python and in kernels."""

from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np


class Pointer[Number](int):
    dtype: ClassVar[np.dtype[Any]]

    @classmethod
    def to(cls, array: np.ndarray) -> Self:
        """The caller keeps the array alive."""
        if array.dtype != cls.dtype or not array.flags.c_contiguous:
            raise TypeError(f"A kernel needs a contiguous array of {cls.dtype}.")
        return cls(array.ctypes.data)

    def __add__(self, count: int) -> Self:
        return type(self)(int(self) + count * self.dtype.itemsize)

    if TYPE_CHECKING:  # only kernels read and write through pointers

        def __getitem__(self, index: int) -> Number: ...
        def __setitem__(self, index: int, value: Number) -> None: ...


class Floats(Pointer[float]):
    dtype = np.dtype(np.float32)


class Doubles(Pointer[float]):
    dtype = np.dtype(np.float64)


class Bytes(Pointer[int]):
    dtype = np.dtype(np.uint8)


class Offsets(Pointer[int]):
    dtype = np.dtype(np.int32)


class Words(Pointer[int]):
    dtype = np.dtype(np.int64)
