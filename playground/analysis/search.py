"""Looks for better settings with Optuna. Import it only when a search begins."""

import hashlib
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from typing import Any

import optuna
from optuna.trial import FrozenTrial, TrialState

from playground.analysis.search_space import RANGES, Choice, Space, Trial
from playground.analysis.trials import Outcome, Scorer, Stopped, side_by_side
from playground.experiment import Experiment, draw_up

HOPELESS = 75  # a trial is pruned once it is behind this percentage of those that finished
WAVE = 4  # small trials, at least, are proposed together
_STATES = {"complete": TrialState.COMPLETE, "pruned": TrialState.PRUNED, "failed": TrialState.FAIL}


class Search:
    """Minimises the cost on the scorer's rows.

    Trials go in waves, and Optuna hears of a wave once it is over. So what it proposes and prunes does not depend on
    which thread was quicker, and a search without storage repeats exactly.
    """

    def __init__(self, experiment: Experiment, space: Space, scorer: Scorer, storage: str | None = None) -> None:
        self._experiment, self._space, self._scorer = experiment, space.checked(), scorer
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        self._study = optuna.create_study(
            # With one seed, every process that shared the storage would begin with the same trials.
            sampler=optuna.samplers.TPESampler(seed=None if storage else experiment.training.seed),
            pruner=optuna.pruners.PercentilePruner(HOPELESS),
        )
        self.stored = None
        if storage:
            from playground.analysis.search_storage import StoredStudy  # imports SQLAlchemy

            self.stored = StoredStudy(storage, self._name())

    def run(self, count: int, stopped: Stopped) -> Iterator[Trial]:
        """Add this many trials, giving each when its wave ends."""
        largest = draw_up(self._space.high.applied_to(self._experiment), self._scorer.datasets[0].task)
        workers = self._scorer.workers(largest.parameters)
        while count > 0 and not stopped():
            if self.stored:
                self._study.add_trials(self.stored.unseen())
            wave = list(self._proposals(min(count, max(workers, WAVE) if workers > 1 else 1), stopped))
            outcomes = list(side_by_side([partial(self._try, *each, workers, stopped) for each in wave], workers))
            for (asked, choice), outcome in zip(wave, outcomes, strict=True):
                if trial := self._record(asked, choice, outcome):
                    yield trial
            count -= len(wave)

    def trials(self) -> list[Trial]:
        """All that have ended, including those of earlier searches and other processes in the same storage."""
        trials = self.stored.trials() if self.stored else self._study.get_trials(deepcopy=False)
        return [_read(trial) for trial in trials if "outcome" in trial.user_attrs]

    def _proposals(self, count: int, stopped: Stopped) -> Iterator[tuple[optuna.Trial, Choice]]:
        for _ in range(count):
            if not stopped():  # proposing can take longer than training
                asked = self._study.ask()
                yield asked, self._propose(asked)

    def _propose(self, asked: optuna.Trial) -> Choice:
        settings: dict[str, Any] = {"activation": asked.suggest_categorical("activation", self._space.activations)}
        for name, control in RANGES.items():
            (low, high), log = self._space.range(name), control.setting.logarithmic
            if low == high:
                settings[name] = low
            elif control.kind is int:
                settings[name] = asked.suggest_int(name, low, high, log=log)
            else:  # to two figures, as someone would type it
                number = asked.suggest_float(name, low, high, log=log)
                settings[name] = min(max(float(f"{number:.2g}") if log else round(number, 2), low), high)
        return Choice.parse(settings)

    def _try(self, asked: optuna.Trial, choice: Choice, workers: int, stopped: Stopped) -> Outcome:
        def hopeless(check: int, cost: float) -> bool:
            asked.report(cost, check)
            return asked.should_prune()

        return self._scorer.trial(choice.applied_to(self._experiment), workers, stopped, hopeless)

    def _record(self, asked: optuna.Trial, choice: Choice, outcome: Outcome) -> Trial | None:
        """A trial that was stopped half-way says nothing, and is dropped."""
        if outcome.state == "stopped":
            self._study.tell(asked, state=TrialState.FAIL)
            return None
        asked.set_user_attr("outcome", {"settings": dict(choice), **asdict(outcome)})
        ended = self._study.tell(asked, outcome.cost if outcome.state == "complete" else None, _STATES[outcome.state])
        return Trial((self.stored.add(ended) if self.stored else ended.number) + 1, choice, outcome)

    def _name(self) -> str:
        """The same wherever the same question is asked of the same rows, so that only like trials are pooled."""
        recipe = self._space.low.applied_to(self._experiment)
        question = [recipe.model_dump_json(include={"layers", "output", "training"}, exclude_defaults=True)]
        question += [self._space.high.model_dump_json(), *self._space.activations]
        digest = hashlib.sha256(" ".join(question).encode())
        for dataset in self._scorer.datasets:
            rows = dataset.validation or dataset.train
            digest.update(rows.inputs.tobytes() + rows.targets.tobytes() + str(len(dataset.train)).encode())
        return f"playground-{digest.hexdigest()[:12]}"


def _read(trial: FrozenTrial) -> Trial:
    outcome = dict(trial.user_attrs["outcome"])
    return Trial(trial.number + 1, Choice.parse(outcome.pop("settings")), Outcome(**outcome))
