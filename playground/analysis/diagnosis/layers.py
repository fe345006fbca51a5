"""Findings inside the network."""

import numpy as np

from playground.analysis.diagnosis.case import Case
from playground.analysis.diagnosis.finding import Finding, Fix, figure, slower
from playground.analysis.inside.readings import FLAT_SUMS, Reading
from playground.data.notes import counted
from playground.experiment import Conv, Dense, Experiment
from playground.experiment.layers import Weighted

USUAL_START = {"init": "auto", "bias_init": "zeros"}
SPREAD = ("normal", "uniform")  # starts whose size is the user's choice


def _hidden(experiment: Experiment) -> dict[int, Dense | Conv]:
    return {index: layer for index, layer in enumerate(experiment.layers) if isinstance(layer, Dense | Conv)}


def _with_usual_start(experiment: Experiment) -> Experiment:
    layers = [layer.replace(**USUAL_START) if isinstance(layer, Weighted) else layer for layer in experiment.layers]
    return experiment.replace(layers=layers).with_output(**USUAL_START)


def _usual_start(case: Case) -> Fix:
    return Fix("Start from auto weights", _with_usual_start(case.experiment))


def _swapping(experiment: Experiment, old: tuple[str, ...], new: str) -> Experiment:
    layers = [
        layer.replace(activation=new) if getattr(layer, "activation", None) in old else layer
        for layer in experiment.layers
    ]
    return experiment.replace(layers=layers)


def _uses(case: Case, *activations: str) -> bool:
    return any(getattr(layer, "activation", None) in activations for layer in case.experiment.layers)


def _units(case: Case, index: int) -> str:
    shape = case.model.blueprint.layers[index].output_shape
    return counted(shape[-1], "filter" if len(shape) > 1 else "unit")


def identical_units(case: Case) -> Finding | None:
    for index, layer in _hidden(case.experiment).items():
        weights = case.model.weights[f"{index}.weight"]
        alike = layer.init == "zeros" and weights.shape[-1] > 1 and np.allclose(weights, weights[..., :1], 1e-3, 0)
        if alike and (case.ended or case.snapshot.step > len(case.experiment.layers)):  # randomness spreads slowly
            evidence = (
                f"Its {_units(case, index)} all started from zero weights, so they get the same gradient "
                "and do the work of one."
            )
            headline = f"Layer {index + 1}'s units are identical."
            return Finding("identical-units", "init", headline, evidence, _usual_start(case))
    return None


def dead_relus(case: Case) -> Finding | None:
    """A healthy layer may well have half of its units dead, so that is a fault only if learning suffers."""
    if not _uses(case, "relu"):
        return None
    most = 0.75 if case.struggling else 0.9 if case.had_its_chance else 1
    for index, reading in enumerate(case.layers):
        if reading.dead >= most:
            headline = f"Layer {index + 1}'s ReLUs are dead."
            dead = int((~reading.fired).sum())
            evidence = f"{dead:,} of its {_units(case, index)} gave 0 for every row tried, so cannot learn."
            if case.first_layers[index].dead < reading.dead - 0.3 and _rate_is_high(case):
                evidence += f" Steps at a rate of {case.training.learning_rate:g} killed them."
                return Finding("dead-relu", "learning_rate", headline, evidence, slower(case.experiment, 0))
            chosen_biases = getattr(case.experiment.layers[index], "bias_init", "") in SPREAD
            if chosen_biases and case.first_layers[index].dead > 0.7:
                evidence += " Their first biases are too far below zero."
                return Finding("dead-relu", "bias_init", headline, evidence, _usual_start(case))
            fix = Fix("Use leaky ReLU", _swapping(case.experiment, ("relu",), "leaky-relu"))
            return Finding("dead-relu", "activation", headline, evidence, fix)
    return None


def _rate_is_high(case: Case) -> bool:
    return case.training.learning_rate > (0.1 if case.training.optimizer in ("sgd", "adagrad") else 0.01)


def saturated_units(case: Case) -> Finding | None:
    """Units that have made up their minds are also how a good run ends, so learning must suffer, or they began so."""
    if not (case.had_its_chance and _uses(case, *FLAT_SUMS)):
        return None
    for index, reading in enumerate(case.layers):
        if reading.flat > 0.6 and (case.struggling or min(reading.flat, case.first_layers[index].flat) > 0.8):
            headline = f"Layer {index + 1} is saturated."
            evidence = f"{reading.flat:.0%} of its sums lie where {reading.activation} is flat and passes no gradient"
            if case.first_layers[index].flat > 0.5 and _with_usual_start(case.experiment) != case.experiment:
                evidence += ": its first weights are too large."
                return Finding("saturated", "init", headline, evidence, _usual_start(case))
            if _rate_is_high(case) and case.snapshot.train.cost[-1] > 0.9 * case.snapshot.train.cost[0]:
                evidence += f": steps at a rate of {case.training.learning_rate:g} drove them there."
                return Finding("saturated", "learning_rate", headline, evidence, slower(case.experiment, 0))
    return None


def _gain(experiment: Experiment, readings: list[Reading]) -> tuple[int, float]:
    """The first layer with weights, and how many times the output's gradient reaches it."""
    first = min(_hidden(experiment))
    return first, readings[first].gradient / readings[-1].gradient if readings[-1].gradient else 1


def vanishing_gradients(case: Case) -> Finding | None:
    if not (case.struggling and len(_hidden(case.experiment)) > 1):
        return None
    first, gain = _gain(case.experiment, case.layers)
    flat = [reading.activation for reading in case.layers if reading.activation in (*FLAT_SUMS, "softplus")]
    usual = _with_usual_start(case.experiment)
    if not gain < 0.01 or not (flat or usual != case.experiment):
        return None
    if _gain(case.experiment, case.first_layers)[1] > 0.05 or any(layer.dead > 0.9 for layer in case.first_layers):
        return None  # dead units stop it, not the depth
    size = f"1/{figure(1 / gain)} of the output's" if gain else "zero"
    headline, evidence = "The gradient vanishes.", f"At layer {first + 1} it is {size}"
    if flat and (usual == case.experiment or "sigmoid" in flat):
        fix = Fix("Use ReLU", _swapping(usual, tuple(flat), "relu"))
        return Finding("vanishing-gradients", "activation", headline, f"{evidence}: each {flat[0]} shrinks it.", fix)
    evidence += ": small first weights shrink it in each layer."
    return Finding("vanishing-gradients", "init", headline, evidence, _usual_start(case))


def exploding_gradients(case: Case) -> Finding | None:
    """Judged on the first weights, since any run that diverges ends with large ones."""
    chosen = any(layer.init in SPREAD for layer in _hidden(case.experiment).values())
    if not chosen or case.snapshot.train.cost[-1] < 0.1:
        return None
    first, gain = _gain(case.experiment, case.first_layers)
    if gain < 500:
        return None
    size = f"is {figure(gain)} times the output's" if np.isfinite(gain) else "overflows"
    evidence = f"At layer {first + 1} it {size} from the start: large first weights multiply it in each layer."
    return Finding("exploding-gradients", "init", "The gradient explodes.", evidence, _usual_start(case))
