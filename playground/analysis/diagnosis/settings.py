"""Findings in the training settings and in how the data is prepared."""

import math

import numpy as np

from playground.analysis.diagnosis.case import Case
from playground.analysis.diagnosis.finding import Finding, Fix, figure
from playground.analysis.inside.readings import SAMPLE_ROWS
from playground.analysis.sampling import sample
from playground.data.encoding import Scaling

USUAL_RATES = {"sgd": 0.1, "momentum": 0.01, "nesterov": 0.01, "adagrad": 0.03}
USUAL_ADAPTIVE_RATE = 0.003


def rate_too_small(case: Case) -> Finding | None:
    """A plateau looks the same in the curve, so the rate must also be far below the usual."""
    rate = case.training.learning_rate
    if not case.struggling or (better := _usual_rate(case)) < 20 * rate:
        return None
    learned = (name for name in case.model.weights if not name.endswith(("mean", "variance")))
    moved = max(float(abs(case.model.weights[name] - case.first_model.weights[name]).max()) for name in learned)
    if moved > 0.3 * case.share_done:
        return None
    evidence = f"At a rate of {rate:g}, no weight has changed by more than {moved:.1g} in {case.snapshot.step:,} steps."
    fix = Fix(f"Restart at rate {better:g}", case.experiment.with_training(learning_rate=better), back_to=0)
    return Finding("rate-too-small", "learning_rate", "The learning rate is too small to move.", evidence, fix)


def _usual_rate(case: Case) -> float:
    """The optimiser's usual one, or less where a plain step of that size would overshoot."""
    usual = USUAL_RATES.get(case.training.optimizer, USUAL_ADAPTIVE_RATE)
    if case.training.optimizer not in ("sgd", "momentum", "nesterov"):
        return usual
    rows = sample(case.dataset.train, 8)
    trace = case.model.trace(rows.inputs, rows.targets)
    slope = sum(float(np.square(each, dtype=np.float64).sum()) for each in (trace.weight_gradients or {}).values())
    safe = 5 * usual * (trace.cost or 0) / slope if slope else 0
    return min(usual, float(f"1e{math.floor(math.log10(safe))}")) if 0 < safe < math.inf else usual


def penalty_too_strong(case: Case) -> Finding | None:
    training = case.training
    penalties = {"l1": training.l1, "l2": training.l2}
    setting = max(penalties, key=lambda name: penalties[name])
    if not (case.struggling and penalties[setting] >= 0.01):
        return None
    largest = max(float(abs(array).max()) for name, array in case.model.weights.items() if name.endswith("weight"))
    if largest > 0.1:
        return None
    evidence = f"An {setting.upper()} penalty of {penalties[setting]:g} holds every weight under {largest:.1g}."
    fix = Fix("Restart with no penalty", case.experiment.with_training(l1=0, l2=0), back_to=0)
    return Finding("penalty-too-strong", setting, "The penalty outweighs the data.", evidence, fix)


def unscaled_inputs(case: Case) -> Finding | None:
    """Raw numbers are no fault while the network copes with them."""
    axes = [axis for axis in case.dataset.encoding.axes if axis.scaling == Scaling()]
    if not axes:
        return None
    columns = sample(case.dataset.train, SAMPLE_ROWS).plain[:, [axis.index for axis in axes]].astype(np.float64)
    sizes = abs(columns).max(axis=0)
    large, small = int(sizes.argmax()), int(np.where(sizes > 0, sizes, np.inf).argmin())
    uneven = sizes[large] > 100 * sizes[small]
    growing = case.snapshot.train.cost[-1] > case.snapshot.train.cost[0] or case.snapshot.status == "diverged"
    suffering = growing or case.struggling or (uneven and case.had_its_chance and case.training_error > 0.1)
    if not suffering or 0.01 < sizes[large] < 20 or not sizes[large]:
        return None
    evidence = f'With no scaling, "{axes[large].name[:30]}" reaches {figure(sizes[large])}'
    if uneven:
        evidence += f' and "{axes[small].name[:30]}" only {figure(sizes[small])}, so no one rate suits both.'
    else:
        evidence += ", but the weights and the rate are meant for numbers near 1."
    fix = Fix("Use z-scores", case.experiment.with_data(scale="z-score"))
    return Finding("unscaled-inputs", "scale", "The inputs are not scaled.", evidence, fix)
