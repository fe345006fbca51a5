"""A moment of a run, changed by hand, for training to carry on from."""

from dataclasses import replace

from playground.data import Dataset
from playground.experiment import Data
from playground.model import Curve, History, Model
from playground.model.record import Change
from playground.run.snapshot import Snapshot

ONE_GO = 0.03  # of a run: edits closer together than this leave one mark on the plots


def with_weight(moment: Snapshot, array: str, place: tuple[int, ...], value: float) -> Snapshot:
    """With one number of an array, such as "0.weight", set to this value."""
    changed = moment.model.weights[array].copy()
    changed[place] = value
    return _unscored(moment, replace(moment.model, weights={**moment.model.weights, array: changed}), "weights")


def repainted(moment: Snapshot, data: Data, dataset: Dataset) -> Snapshot:
    """For the same network, on rows that have been painted or erased. They begin a new epoch."""
    model, record = moment.model, moment.model.record
    validation = (record.history.validation or Curve()) if dataset.validation else None
    record = replace(
        record, epoch=record.epoch + (record.row > 0), row=0, history=History(record.history.train, validation)
    )
    model = Model(model.experiment.replace(data=data), dataset.encoding, model.weights, record)
    return _unscored(replace(moment, epoch=record.epoch), model, "points")


def _unscored(moment: Snapshot, model: Model, what: str) -> Snapshot:
    """The curves' last points, the best cost and any reason to stop no longer describe it."""
    lately = moment.epoch - ONE_GO * moment.end_epoch
    changes = [change for change in model.record.changes if change.setting != what or change.epoch < lately]
    changes.append(Change(epoch=moment.epoch, setting=what, before="", after=""))
    history = model.history.before(moment.epoch)
    record = replace(model.record, history=history, best=None, changes=tuple(changes), stopped_early=False)
    status = "ready" if record.epoch < moment.end_epoch else "finished"
    return replace(moment, status=status, model=replace(model, record=record))  # type: ignore[arg-type]
