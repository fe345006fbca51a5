"""How the views write numbers."""


def number(value: float) -> str:
    """Four figures, with no exponent for everyday sizes."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:#.4g}"


def percent(share: float) -> str:
    return f"{share:.2%}"


def epoch_text(epoch: float) -> str:
    return f"{round(epoch, 0 if epoch >= 100 else 2):,.10g}"
