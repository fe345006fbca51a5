from tests.core.conftest import command

__all__ = ["command"]
