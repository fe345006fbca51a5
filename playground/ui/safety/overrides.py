"""Keeps an error in a method that Qt calls, such as `showEvent`, from ending the program.

If Python code has made Qt call such a method, PySide holds its exception back until that code can be given it.
Any other method that Qt calls in the meantime then crashes the interpreter.
"""

import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any

from PySide6.QtCore import QObject


def guard_overrides() -> None:
    """In all of our classes that are imported from now on."""
    QObject.__init_subclass__ = classmethod(_guard_class)  # type: ignore[assignment, method-assign]


def _guard_class(kind: type[QObject]) -> None:
    super(QObject, kind).__init_subclass__()
    if not kind.__module__.startswith("playground."):
        return
    for name, method in list(vars(kind).items()):
        original = next(filter(inspect.ismethoddescriptor, (vars(base).get(name) for base in kind.__mro__)), None)
        if original and inspect.isfunction(method) and not name.startswith("_"):
            setattr(kind, name, _guarded(method, original))


def _guarded(method: Callable[..., Any], original: Any) -> Callable[..., Any]:
    """Reports the error, and does what Qt would have done."""

    @wraps(method)
    def call(*arguments: Any, **options: Any) -> Any:
        try:
            return method(*arguments, **options)
        except Exception:
            sys.excepthook(*sys.exc_info())
            with suppress(NotImplementedError):
                return original(*arguments, **options)

    return call
