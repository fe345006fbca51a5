"""Scores, times and settings as the Compare tab writes them."""

from pathlib import Path
from typing import Any

from playground.analysis.differences import LISTS, settings_of
from playground.experiment import Experiment
from playground.ui.controls import numbers
from playground.ui.controls.forms import spelling
from playground.ui.painting.number_text import number, percent

AS_WRITTEN = ("Layers", "Target", "Sheet", *LISTS)


def score_text(score: float, classifies: bool) -> str:
    return percent(score) if classifies else number(score)


def seconds_text(seconds: float) -> str:
    if seconds < 0.999:
        return f"{seconds * 1000:.3g} ms"
    return f"{seconds:.3g} s" if seconds < 100 else f"{seconds:,.0f} s"


def setting_text(value: Any) -> str:
    if isinstance(value, Path):
        return value.name
    return spelling(value) if isinstance(value, str | bool) else numbers.shown(value)


def setting_of(experiment: Experiment, label: str) -> str:
    values = settings_of(experiment).get(label, ())
    return ", ".join(map(str if label in AS_WRITTEN else setting_text, values)) or "–"
