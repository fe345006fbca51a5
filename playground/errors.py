"""The error that is the user's to fix."""


class InputError(ValueError):
    """Bad input. The message names the cause, and is shown as it is, without a traceback."""
