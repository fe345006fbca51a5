"""What has gone wrong in training, why, and what to do about it."""

from playground.analysis.diagnosis import capacity, curves, layers, settings
from playground.analysis.diagnosis.case import Case
from playground.analysis.diagnosis.finding import Finding, Fix
from playground.data import Dataset
from playground.run import Snapshot

__all__ = ["Finding", "Fix", "diagnose"]

# One fault often brings on others: zero weights also stop the gradient. So only the first that is found is reported.
CAUSES = (
    layers.identical_units,
    settings.rate_too_small,
    settings.unscaled_inputs,
    layers.exploding_gradients,
    settings.penalty_too_strong,
    layers.saturated_units,
    layers.vanishing_gradients,
    layers.dead_relus,
    capacity.linear_model,
    capacity.stuck,
)
CAUSES_OF_GROWTH = (settings.unscaled_inputs, layers.exploding_gradients)  # besides the rate


def diagnose(snapshot: Snapshot, dataset: Dataset) -> list[Finding]:
    """The most pressing first. It reads training rows and the curves, never test rows, on the calling thread alone."""
    case = Case(snapshot, dataset)
    growth = curves.diverged(case) or curves.unstable(case)
    if not growth and not snapshot.step:
        return []
    cause = next(filter(None, (check(case) for check in (CAUSES_OF_GROWTH if growth else CAUSES))), None)
    findings = [finding for finding in (growth or curves.overfitting(case), cause) if finding]
    return findings or [*filter(None, [curves.no_better_than_baseline(case)])]
