"""Findings in the curves."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from playground.analysis.diagnosis.case import Case
from playground.analysis.diagnosis.finding import Finding, Fix, figure, slower
from playground.data import Part, starter_experiment
from playground.experiment import Output

FEWEST_POINTS = 8
NO_SIGNAL = "The inputs may say little about the target."
STEP_SETTINGS = ("learning_rate", "momentum", "batch_size", "schedule", "epochs")  # these set how far a step goes


def diverged(case: Case) -> Finding | None:
    if case.snapshot.status != "diverged":
        return None
    cost, step = case.snapshot.train.cost, case.snapshot.step
    if cost[-1] > 100 * cost.min():
        trend = f"grew from {figure(cost.min())} to {figure(cost[-1])} by step {step:,}"
    else:
        trend = f"overflowed after step {step:,}"
    return _overshooting(case, "diverged", "Training diverged.", trend)


def unstable(case: Case) -> Finding | None:
    """A cost that has risen and stays up, or that leaps about."""
    curve, changes = case.snapshot.train, case.model.record.changes
    recent = curve.cost[curve.epochs >= max(0.75 * curve.epochs[-1], changes[-1].epoch if changes else 0)]
    if len(recent) < FEWEST_POINTS // 2:
        return None
    start, now = curve.cost[0], float(np.median(recent))
    if case.had_its_chance and np.diff(recent).clip(0).mean() > 0.1 * max(start, now) and _turns(recent) >= 3:
        trend = f"leaps between {figure(recent.min())} and {figure(recent.max())}"
        return _overshooting(case, "unstable", "The cost is swinging.", trend)
    if changes and changes[-1].setting not in STEP_SETTINGS:  # such as a penalty or painted points, which add to it
        return None
    windows = sliding_window_view(curve.cost, FEWEST_POINTS // 2)
    best = min(start, float(windows.max(axis=1).min()))
    earlier, later = (float(np.median(half)) for half in np.array_split(recent, 2))
    if min(now, later) > max(1.5 * best, best + 0.3 * start) and later > 0.9 * earlier:
        return _overshooting(case, "unstable", "The cost has grown.", f"rose from {figure(best)} to {figure(later)}")
    return None


def _turns(values: np.ndarray) -> int:
    return int(np.count_nonzero(np.diff(np.sign(np.diff(values)))))


def _overshooting(case: Case, kind: str, headline: str, trend: str) -> Finding:
    curve = case.snapshot.train
    # Back to before the first great rise: a low point among the swings is no place to carry on from.
    risen = np.flatnonzero(curve.cost > np.minimum.accumulate(curve.cost) + 0.3 * curve.cost[0])
    calm = curve.cost[: risen[0]] if len(risen) else curve.cost
    evidence = f"At a learning rate of {case.training.learning_rate:g} each step overshoots: the cost {trend}."
    return Finding(kind, "learning_rate", headline, evidence, slower(case.experiment, curve.epochs[calm.argmin()]))


def overfitting(case: Case) -> Finding | None:
    """The validation cost has climbed while the training cost fell, by more than a few unlucky rows could cause."""
    train, validation, part = case.snapshot.train, case.snapshot.validation, case.dataset.validation
    if not (validation and part) or len(validation.epochs) < FEWEST_POINTS or case.training.early_stopping != "off":
        return None
    steadied = np.median(sliding_window_view(validation.cost, 5), axis=1)  # one lucky point proves nothing
    best = int(np.nanargmin(steadied))
    epoch, lowest = validation.epochs[best + 2], steadied[best]
    now, fitted = (float(np.median(case.latest(curve).cost)) for curve in (validation, train))
    luck, error = 1 / math.sqrt(len(part)), case.error_left(case.score(validation), part)
    apart = error - case.training_error > (max(0.1, 1.9 * luck) if case.classifying else max(0.05, error / 2))
    climbed = now > (1.15 + 2 * luck) * lowest and fitted < 0.8 * np.interp(epoch, train.epochs, train.cost)
    if not (apart and climbed and case.had_its_chance):
        return None
    evidence = (
        f"With no early stopping, the validation cost rose from {figure(lowest)} to {figure(now)} after "
        f"epoch {math.ceil(epoch):,}, as training's fell to {figure(fitted)}."
    )
    patient = case.experiment.with_training(early_stopping=max(2, min(case.training.epochs // 10, 20)))
    fix = Fix("Go back, stop early", patient, max(0, math.floor(epoch) - 1))
    return Finding("overfitting", "early_stopping", "The network is overfitting.", evidence, fix)


def no_better_than_baseline(case: Case) -> Finding | None:
    """Only once the run has ended: many a good run starts with a long plateau."""
    if not case.ended:
        return None
    headline, dataset, validation = "It does no better than guessing.", case.dataset, case.snapshot.validation
    if case.training_error > 0.95:
        setting, reason, fix = _suspect(case)
        evidence = _against_baseline(case, case.score(case.snapshot.train), dataset.train, "training")
        return Finding("baseline", setting, headline, f"{evidence} {reason}", fix)
    if validation and dataset.validation and len(dataset.validation) >= 20:
        best = float(validation.score[np.nanargmin(validation.cost)])
        if min(case.error_left(score, dataset.validation) for score in (best, case.score(validation))) > 0.97:
            evidence = _against_baseline(case, case.score(validation), dataset.validation, "validation")
            return Finding("baseline", "target", headline, f"{evidence} {NO_SIGNAL}", None)
    return None


def _against_baseline(case: Case, score: float, part: Part, name: str) -> str:
    baseline = case.dataset.baseline(part)
    if case.classifying:
        return f"It gets {score:.0%} of the {name} rows right; the commonest class alone gets {baseline:.0%}."
    return f"Its {name} RMSE is {figure(score)}; the mean alone has {figure(baseline)}."


def _suspect(case: Case) -> tuple[str, str, Fix | None]:
    experiment, output = case.experiment, case.model.blueprint.output_activation
    if not case.classifying and output != "linear":
        fix = Fix("Use a linear output", experiment.with_output(activation="auto"))
        return "activation", f"A {output} output cannot give every number.", fix
    if case.training.optimizer in ("adam", "adamw", "rmsprop") and case.training.learning_rate >= 0.1:
        reason = f"A learning rate of {case.training.learning_rate:g} is very large for this optimiser."
        return "learning_rate", reason, slower(experiment, 0)
    if case.snapshot.step < 100:
        longer = experiment.with_training(epochs=10 * case.snapshot.end_epoch)
        return "epochs", f"It has had little time: step {case.snapshot.step} was its last.", Fix("Epochs × 10", longer)
    starter = starter_experiment(experiment.data, case.dataset)
    usual = experiment.replace(layers=starter.layers, output=Output(), training=starter.training)
    if usual.with_training(seed=case.training.seed) == experiment:
        return "target", NO_SIGNAL, None
    return "layers", "These layers and settings may not suit the data.", Fix("Use the starter network", usual)
