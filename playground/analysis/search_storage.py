"""Ended trials in a database, so that a search can be resumed, or shared between processes."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import optuna
from optuna.storages import RDBStorage
from optuna.trial import FrozenTrial, TrialState
from sqlalchemy.exc import DatabaseError, SQLAlchemyError

from playground.errors import InputError

_ENDED = (TrialState.COMPLETE, TrialState.PRUNED, TrialState.FAIL)


class StoredStudy:
    """A trial is written whole, once it has ended. Running it in the database would take a dozen transactions."""

    def __init__(self, storage: str, name: str) -> None:
        self.name = name
        self._seen: set[int] = set()  # trials' numbers
        with _explaining():
            self._database = _opened(storage if "://" in storage else f"sqlite:///{storage}")
            self._study = optuna.create_study(storage=self._database, study_name=name, load_if_exists=True)
            self._id = self._database.get_study_id_from_name(name)

    def add(self, trial: FrozenTrial) -> int:
        """Returns the number that it has here, from 0."""
        with _explaining():
            number = self._database.get_trial_number_from_id(self._database.create_new_trial(self._id, trial))
        self._seen.add(number)
        return number

    def unseen(self) -> list[FrozenTrial]:
        """The trials of other searches that have not been given before."""
        trials = [trial for trial in self.trials() if trial.number not in self._seen]
        self._seen.update(trial.number for trial in trials)
        return trials

    def trials(self) -> list[FrozenTrial]:
        with _explaining():
            return self._study.get_trials(deepcopy=False, states=_ENDED)


def _opened(url: str) -> RDBStorage:
    for pause in (0.2, 0.5):
        try:
            return RDBStorage(url)
        except DatabaseError:  # another process may be making the tables at this very moment
            time.sleep(pause)
    return RDBStorage(url)


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except (SQLAlchemyError, ImportError, ValueError, optuna.exceptions.StorageInternalError) as error:
        cause = getattr(error, "orig", None) or error.__cause__ or error
        raise InputError(f"The storage could not be used: {str(cause).splitlines()[0]}") from None
