"""One setting at several values, each over the same seeds, so that luck cannot pass for a difference."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from playground.analysis.differences import label_of
from playground.analysis.trials import Outcome, Scorer, Stopped, side_by_side
from playground.experiment import Control, Data, Dense, Dropout, Experiment, Output, Training, Value, draw_up
from playground.experiment.training import MAX_SEED


@dataclass(frozen=True)
class Factor:
    """A setting to vary. One of a layer's is set in every layer that has it."""

    owner: type[Value]
    control: Control

    @property
    def label(self) -> str:
        return label_of(self.owner, self.control)

    def holders(self, experiment: Experiment) -> list[Value]:
        """The parts of the experiment in which it has an effect."""
        parts: list[Value] = [experiment.data, experiment.training]
        if self.owner not in (Data, Training):
            parts = [*experiment.layers, *[experiment.output] * (self.owner is Output)]
        if self.control.name == "activation":  # a linear layer ahead of batch norm, or the reverse, stays so
            parts = [part for part in parts if getattr(part, "activation", "linear") != "linear"] or parts
        return [part for part in parts if self.control.name in type(part).model_fields and self.control.matters(part)]

    def applied_to(self, experiment: Experiment, value: Any) -> Experiment:
        name, holders = self.control.name, self.holders(experiment)
        spread = {"init": {"init_scale": 1}, "bias_init": {"bias_scale": 1}}.get(name, {})  # so normal is N(0, 1)

        def changed(part: Value) -> Value:
            return part.replace(**{name: value}, **spread) if any(part is holder for holder in holders) else part

        parts = {key: changed(getattr(experiment, key)) for key in ("data", "output", "training")}
        return experiment.replace(layers=tuple(map(changed, experiment.layers)), **parts)

    def suggestions(self, experiment: Experiment) -> list[Any]:
        """Values that are worth comparing."""
        control, now = self.control, getattr(self.holders(experiment)[0], self.control.name)
        if usual := _USUAL.get(control.name):
            return list(usual)
        if control.kind is None:
            return [word for word in control.words if word != "auto"]
        assert control.setting.low is not None and control.setting.high is not None and control.kind
        around = np.multiply(now or 1, (0.1, 1, 10) if control.kind is float else (0.25, 1, 4))
        return sorted({control.kind(float(f"{n:.6g}")) for n in around.clip(control.setting.low, control.setting.high)})


_USUAL: dict[str, tuple[Any, ...]] = {
    "activation": ("relu", "sigmoid", "tanh"),
    "init": ("xavier", "normal"),
    "bias_init": ("zeros", "normal"),
    "batch_size": (8, 32, 128),
    "rate": (0, 0.25, 0.5),
    "momentum": (0.5, 0.9, 0.99),
    "label_smoothing": (0, 0.1, 0.2),
    "l1": (0, 0.001, 0.01),
    "l2": (0, 0.001, 0.1),
}
_VARIED: list[tuple[type[Value], str]] = [
    (Training, "optimizer learning_rate batch_size"),
    (Dense, "units activation"),
    (Output, "init bias_init"),
    (Dropout, "rate"),
    (Training, "l1 l2 momentum weight_decay label_smoothing schedule epochs"),
    (Data, "scale"),
]
FACTORS = {
    name: Factor(owner, next(control for control in owner.controls() if control.name == name))
    for owner, names in _VARIED
    for name in names.split()
}


def factors_of(experiment: Experiment, pictures: bool) -> list[Factor]:
    return [each for each in FACTORS.values() if each.holders(experiment) and not (pictures and each.owner is Data)]


@dataclass(frozen=True)
class Summary:
    """How one value did. Trials that failed have no score, so they are counted apart."""

    outcomes: Sequence[Outcome]

    @cached_property
    def scores(self) -> list[float]:
        return [each.score for each in self.outcomes if each.score is not None]

    @property
    def failed(self) -> int:
        return len(self.outcomes) - len(self.scores)

    @property
    def solved(self) -> int:
        """How many got every row right."""
        return sum(score == 1 for score in self.scores)

    @cached_property
    def quartiles(self) -> list[float]:
        """The lowest score, the lower quartile, the median, the upper quartile and the highest."""
        return np.percentile(self.scores, [0, 25, 50, 75, 100]).tolist() if self.scores else []

    def median(self, measure: str) -> float | None:
        known = [getattr(each, measure) for each in self.outcomes if each.state == "complete"]
        return float(np.median(known)) if known else None


class FairTest:
    """The seeds count up from the experiment's own."""

    def __init__(
        self, experiment: Experiment, factor: Factor, values: Sequence[Any], seeds: int, folds: int = 0
    ) -> None:
        self.experiments = [factor.applied_to(experiment, value) for value in values]
        self.seeds = [(experiment.training.seed + offset) % (MAX_SEED + 1) for offset in range(seeds)]
        scorer_of = cache(partial(Scorer.of, folds=folds))
        self.scorers = [scorer_of(each.data) for each in self.experiments]

    def run(self, stopped: Stopped) -> Iterator[list[Summary]]:
        """A summary for each value, whenever a seed has been tried on all of them. So even a stopped test is fair."""
        pairs = list(zip(self.experiments, self.scorers, strict=True))
        workers = min(scorer.workers(draw_up(each, scorer.datasets[0].task).parameters) for each, scorer in pairs)
        jobs = [
            partial(scorer.trial, each.with_training(seed=seed), workers, stopped)
            for seed in self.seeds
            for each, scorer in pairs
        ]
        outcomes: list[Outcome] = []
        for outcome in side_by_side(jobs, workers):
            if outcome.state == "stopped":
                return
            outcomes.append(outcome)
            if len(outcomes) % len(pairs) == 0:
                yield [Summary(outcomes[value :: len(pairs)]) for value in range(len(pairs))]
