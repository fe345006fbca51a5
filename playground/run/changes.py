"""Which live settings differ between two experiments."""

from collections.abc import Iterator

from playground.experiment import Experiment, Value
from playground.model.record import Change


def changes_between(before: Experiment, after: Experiment, epoch: float) -> Iterator[Change]:
    for (prefix, old), (_, new) in zip(_tables(before), _tables(after), strict=True):
        for key, value in new:
            if not isinstance(value, Value) and value != getattr(old, key):
                yield Change(epoch=epoch, setting=prefix + key, before=getattr(old, key), after=value)


def _tables(experiment: Experiment) -> list[tuple[str, Value]]:
    """Each with what comes before its keys in a [[try]] table."""
    layers = [(f"layer.{number}.", layer) for number, layer in enumerate(experiment.layers, 1)]
    return [("", experiment.training), ("augmentation.", experiment.training.augmentation), *layers]
