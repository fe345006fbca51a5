"""Learn how neural networks work by building and training them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from playground.errors import InputError

if TYPE_CHECKING:
    from playground.api import load, start, train

__all__ = ["InputError", "load", "start", "train"]


def __getattr__(name: str) -> Any:
    """The API is imported on first use, so that the window and the command line load only what they need."""
    if name in __all__:
        return getattr(import_module("playground.api"), name)
    raise AttributeError(f"module 'playground' has no attribute {name!r}")
