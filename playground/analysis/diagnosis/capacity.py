"""Whether a network is too simple for a table. Two small trial networks settle it, once for each data set."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from playground.analysis.diagnosis.case import Case
from playground.analysis.diagnosis.finding import Finding, Fix
from playground.analysis.sampling import sample
from playground.data import Dataset, Part
from playground.experiment import Data, Dense, Experiment, Layer, Output, Training
from playground.run import Run

BENDS = (Dense(units=32), Dense(units=32))
NARROW = 4  # units
TRIAL_ROWS = 600
TRIAL_STEPS = 2000
MOST_INPUTS = 300
FEW_ROWS = 40  # are all fitted. Of more, half are kept from the trials to judge them by


@dataclass(frozen=True)
class Trials:
    """Accuracies, or R²."""

    straight: float
    bent: float
    luck: float  # a smaller difference means nothing

    def bent_beats(self, score: float) -> bool:
        return 1 - self.bent < 0.6 * (1 - score) and self.bent - score > self.luck


_trials: WeakKeyDictionary[Dataset, Trials | None] = WeakKeyDictionary()


def linear_model(case: Case) -> Finding | None:
    experiment = case.experiment
    linear = all(getattr(layer, "activation", "linear") == "linear" for layer in experiment.layers)
    if not (linear and case.had_its_chance and (trials := _trials_on(case.dataset))):
        return None
    if not trials.bent_beats(trials.straight):
        return None
    if stacked := [index for index, layer in enumerate(experiment.layers) if isinstance(layer, Dense)]:
        for index in stacked:
            experiment = experiment.with_layer(index, experiment.layers[index].replace(activation="tanh"))
        setting, cause, fix = "activation", f"Layer {stacked[0] + 1} has no activation", Fix("Use tanh", experiment)
    else:
        bent = experiment.replace(layers=BENDS, output=Output()).with_training(optimizer="adam", learning_rate=0.01)
        setting, cause, fix = "layers", "There is no hidden layer", Fix("Add layers, use Adam", bent)
    evidence = f"{cause}. A straight fit gets {_in_words(case, trials.straight)}; a bent one gets {trials.bent:.0%}."
    return Finding("linear-model", setting, "No straight line fits this data.", evidence, fix)


def stuck(case: Case) -> Finding | None:
    """A narrow network that has come to rest far from a good answer."""
    layers, curve = case.experiment.layers, case.snapshot.train
    narrow = {index: layer for index, layer in enumerate(layers) if isinstance(layer, Dense) and layer.units <= NARROW}
    resting = np.median(case.latest(curve).cost) > 0.95 * np.interp(0.8 * curve.epochs[-1], curve.epochs, curve.cost)
    if not (narrow and case.ended and case.struggling and resting and (trials := _trials_on(case.dataset))):
        return None
    score = case.score(curve) if case.classifying else 1 - case.training_error
    if not trials.bent_beats(score):
        return None
    wider, first = case.experiment, min(narrow)
    for index, layer in narrow.items():
        wider = wider.with_layer(index, layer.replace(units=4 * NARROW))
    evidence = (
        f"With layer {first + 1} only {narrow[first].units} wide, it has settled for {_in_words(case, score)}; "
        f"a wider network gets {trials.bent:.0%}."
    )
    return Finding("stuck", "units", "Training is stuck.", evidence, Fix(f"Use {4 * NARROW} units", wider))


def _in_words(case: Case, score: float) -> str:
    return f"{max(score, 0):.0%} of the {'rows' if case.classifying else 'variation'}"


def _trials_on(dataset: Dataset) -> Trials | None:
    if dataset not in _trials:
        _trials[dataset] = _run_trials(dataset)
    return _trials[dataset]


def _run_trials(dataset: Dataset) -> Trials | None:
    rows = sample(dataset.train, TRIAL_ROWS)
    few, width = len(rows) <= FEW_ROWS, rows.inputs.shape[1]
    if dataset.encoding.is_image or width > (len(rows) / 2 if few else MOST_INPUTS):
        return None
    inputs = _standardised(rows.inputs)
    targets = rows.targets if dataset.encoding.classes else _standardised(rows.targets)
    halves = [slice(None)] * 2 if few else np.array_split(np.random.default_rng(0).permutation(len(rows)), 2)
    fitted, judged = (Part(inputs[half], targets[half]) for half in halves)
    straight, bent = (_trial(layers, Dataset("", dataset.encoding, fitted), judged) for layers in ((), BENDS))
    return Trials(straight, bent, luck=0.08 if few else max(0.08, 6 / len(judged)))


def _standardised(values: np.ndarray) -> np.ndarray:
    spread = values.std(axis=0, dtype=np.float64)
    scaled: np.ndarray = (values - values.mean(axis=0, dtype=np.float64)) / np.where(spread > 0, spread, 1)
    return scaled.astype(np.float32)


def _trial(layers: tuple[Layer, ...], dataset: Dataset, judged: Part) -> float:
    epochs = TRIAL_STEPS // -(-len(dataset.train) // 32)
    training = Training(learning_rate=0.02 if layers else 0.2, batch_size=32, epochs=epochs, schedule="cosine")
    run = Run(Experiment(data=Data(source=""), layers=layers, training=training), dataset, curves=False, threads=1)
    run.finish()
    scores = run.scores(judged)
    return (scores.accuracy if dataset.encoding.classes else scores.r2) or 0
