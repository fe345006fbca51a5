"""Which data an experiment uses, and how it is prepared."""

from typing import Annotated, Literal

from playground.experiment.settings import Setting, Text, Value
from playground.experiment.training import MAX_SEED


class Data(Value):
    source: Text  # a built-in name or a path
    target: int | str | None = None  # a column's name, or its position from 1
    validation: Annotated[
        float, Setting("Validation", "The share of rows held back to watch training.", 0, 0.9, rare=True)
    ] = 0.15
    test: Annotated[float, Setting("Test", "The share of rows held back for the final score.", 0, 0.9, rare=True)] = (
        0.15
    )
    split_seed: Annotated[int, Setting("Split seed", "Fixes which rows are held back.", 0, MAX_SEED, rare=True)] = 0
    scale: Annotated[
        Literal["auto", "z-score", "min-max", "none"],
        Setting("Scaling", "How numbers are rescaled. Auto is z-scores, but none for the teaching sets.", rare=True),
    ] = "auto"
