"""Looks for better settings with Optuna. Import it only when a search begins."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from typing import Any

import optuna
from optuna.trial import FrozenTrial, TrialState

from playground.analysis.search_space import RANGES, Choice, Space, Trial
from playground.analysis.trials import Outcome, Scorer, Stopped, side_by_side
from playground.errors import InputError
from playground.experiment import Experiment, draw_up

HOPELESS = 75  # a trial is pruned once it is behind this percentage of those that finished
WAVE = 4  # small trials, at least, are proposed together
_STATES = {"complete": TrialState.COMPLETE, "pruned": TrialState.PRUNED}


class Search:
    """Minimises the cost on the scorer's rows.

    Trials go in waves, and Optuna hears of a wave once it is over. So what it proposes and prunes does not depend on
    which thread was quicker, and a search without storage repeats exactly.
    """

    def __init__(self, experiment: Experiment, space: Space, scorer: Scorer, storage: str | None = None) -> None:
        self._experiment, self._space, self._scorer = experiment, space.checked(), scorer
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        with _explaining_storage(storage):
            self.study = optuna.create_study(
                storage=_opened(storage) if storage else None,
                study_name=self._name(),
                load_if_exists=True,
                # With one seed, every process that shared the storage would begin with the same trials.
                sampler=optuna.samplers.TPESampler(seed=None if storage else experiment.training.seed),
                pruner=optuna.pruners.PercentilePruner(HOPELESS),
            )
        self._storage = storage

    def run(self, count: int, stopped: Stopped) -> Iterator[Trial]:
        """Add this many trials, giving each as it ends."""
        largest = draw_up(self._space.high.applied_to(self._experiment), self._scorer.datasets[0].task)
        workers = self._scorer.workers(largest.parameters)
        with _explaining_storage(self._storage):
            while count > 0 and not stopped():
                wave = [self.study.ask() for _ in range(min(count, max(workers, WAVE) if workers > 1 else 1))]
                jobs = [partial(self._try, asked, self._propose(asked), workers, stopped) for asked in wave]
                outcomes = {}
                for place, trial in side_by_side(jobs, workers):
                    outcomes[place] = trial.outcome
                    if trial.outcome.state != "stopped":
                        yield trial
                for place, asked in enumerate(wave):
                    state, cost = outcomes[place].state, outcomes[place].cost
                    self.study.tell(asked, cost if state == "complete" else None, _STATES.get(state, TrialState.FAIL))
                count -= len(wave)

    def trials(self) -> list[Trial]:
        """All that have ended, including those of earlier searches and other processes in the same storage."""
        with _explaining_storage(self._storage):
            return [_read(trial) for trial in self.study.get_trials(deepcopy=False) if "outcome" in trial.user_attrs]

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

    def _try(self, asked: optuna.Trial, choice: Choice, workers: int, stopped: Stopped) -> Trial:
        def hopeless(check: int, cost: float) -> bool:
            asked.report(cost, check)
            return asked.should_prune()

        outcome = self._scorer.trial(choice.applied_to(self._experiment), workers, stopped, hopeless)
        if outcome.state != "stopped":
            asked.set_user_attr("outcome", {"settings": dict(choice), **asdict(outcome)})
        return Trial(asked.number + 1, choice, outcome)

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


def _opened(storage: str) -> optuna.storages.BaseStorage:
    from sqlalchemy.exc import DatabaseError

    url = storage if "://" in storage else f"sqlite:///{storage}"
    for pause in (0.2, 0.5):
        try:
            return optuna.storages.RDBStorage(url)
        except DatabaseError:  # another process may be making the tables at this very moment
            time.sleep(pause)
    return optuna.storages.RDBStorage(url)


@contextmanager
def _explaining_storage(storage: str | None) -> Iterator[None]:
    if not storage:
        yield
        return
    from sqlalchemy.exc import SQLAlchemyError

    try:
        yield
    except (SQLAlchemyError, ImportError, optuna.exceptions.StorageInternalError) as error:
        cause = getattr(error, "orig", None) or error.__cause__ or error
        raise InputError(f"The storage could not be used: {str(cause).splitlines()[0]}") from None
