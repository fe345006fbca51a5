"""How the views write numbers."""

import numpy as np


def number(value: float) -> str:
    """Four figures, or three of a tiny number, with no exponent for everyday sizes."""
    if 1000 <= abs(value) < 1e9:
        return f"{value:,.0f}"
    return (
        f"{value:#.{3 if 0 < abs(value) < 0.001 else 4}g}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")
    )


def percent(share: float) -> str:
    return f"{share:.2%}"


def small_percent(share: float) -> str:
    """Two figures, with no exponent: one is hard to read before a per cent sign."""
    if 0 < share < 1e-8:
        return "< 0.000001%"
    return (
        np.format_float_positional(100 * share, 2, fractional=False, trim="-") + "%" if share < 1e4 else "> 1,000,000%"
    )


def epoch_text(epoch: float) -> str:
    return f"{round(epoch, 0 if epoch >= 100 else 2):,.10g}"
