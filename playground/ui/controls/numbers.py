"""How a numeric setting is stepped, typed and shown."""

import re

from playground.experiment import Control

_SMALL = (*range(1, 11), 12, 15, 16, 20, 24, 30, 32, 48, 50, 64, 100, 128, 150, 200, 256, 300, 500, 512, 1000, 1024)
_COUNTS = (*_SMALL, *(digit * 10**power for power in range(3, 9) for digit in (2, 5, 10)))
_FACTORS = tuple(float(f"{digit}e{power}") for power in range(-6, 7) for digit in (1, 3))
_SHARES = tuple(round(step * 0.05, 2) for step in range(21))
_AMOUNTS = (0, 0.5, 1, 1.5, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 45, 60, 90, 120)  # pixels and degrees


def stepped(control: Control, number: float, up: bool) -> float:
    """The next value that someone is likely to want, so that 32 filters are three clicks from 64."""
    low, high = control.setting.low or 0, control.setting.high or 0
    if control.kind is float:
        rungs: tuple[float, ...] = _FACTORS if control.setting.logarithmic else _AMOUNTS if high > 5 else _SHARES
    else:
        rungs = _COUNTS if low or control.setting.logarithmic else (number - 1, number + 1)
    if up:
        return min(high, next((rung for rung in rungs if rung > number), high))
    return max(low, next((rung for rung in reversed(rungs) if rung < number), low))


def typed(control: Control, text: str) -> float | str:
    """The number in the text, or else the text, for the setting to accept as a word or refuse."""
    digits = "".join(text.split())
    if control.kind is int and re.fullmatch(r"\d{1,3}([,.]\d{3})+", digits):
        digits = re.sub("[,.]", "", digits)
    try:
        number = float(digits.replace(",", "."))
    except ValueError:
        return text
    return int(number) if number.is_integer() else number


def shown(value: float | str) -> str:
    return f"{value:.10g}" if isinstance(value, float) else str(value)
