"""What a diagnosis says."""

from dataclasses import dataclass

from playground.experiment import Experiment


@dataclass(frozen=True)
class Fix:
    label: str  # short enough for a button
    experiment: Experiment
    back_to: float | None = None  # the epoch to go back to first, where the damage came later


@dataclass(frozen=True)
class Finding:
    kind: str
    setting: str  # the preset key to change
    headline: str
    evidence: str
    fix: Fix | None

    @property
    def message(self) -> str:
        return f"{self.headline} {self.evidence}"

    def as_json(self) -> dict[str, str | None]:
        fix = self.fix.label if self.fix else None
        return {"kind": self.kind, "setting": self.setting, "message": self.message, "fix": fix}


def figure(value: float) -> str:
    """About three figures: as many as a sentence can carry."""
    return f"{value:,.0f}" if 100 <= abs(value) < 1e7 else f"{value:.3g}"


def slower(experiment: Experiment, back_to: float) -> Fix:
    rate = float(f"{experiment.training.learning_rate / 10:.10g}")
    return Fix("Go back, rate ÷ 10", experiment.with_training(learning_rate=rate), back_to)
