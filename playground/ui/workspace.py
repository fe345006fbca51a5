"""All that the panels share: the experiment with its history, its data, and the run's latest frame."""

import time
from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QObject, QTimer, Signal

from playground import engine
from playground.analysis.outlook import Outlook
from playground.analysis.slices import Slice
from playground.data import Dataset, Encoding, load_dataset, starter_experiment
from playground.data.dataset import Progress, Unpainted
from playground.data.plane import PLANES
from playground.errors import InputError
from playground.experiment import Blueprint, Data, Experiment, draw_up
from playground.run import Snapshot
from playground.ui.background import Background, explaining
from playground.ui.documents import Document, Mendable, Moved
from playground.ui.history import Entry, History, RunSlot
from playground.ui.keeper import Keeper
from playground.ui.trainer import FRAME_SECONDS, Frame, Stride, Subject, Trainer

QUICK_TICK = 16  # milliseconds, so that an edit shows at once
FRAME_TICK = int(FRAME_SECONDS * 1000) - 1  # while training wants the time
SPLIT = ("validation", "test", "split_seed")
CANCELLED = "Loading was cancelled."


class Workspace(QObject):
    changed = Signal()  # the experiment or its data
    ticked = Signal()  # time for whatever is showing to catch up with `frame`
    moved = Signal()  # to another entry of the history
    shown = Signal()  # a document has been opened
    played = Signal()  # the user has started or paused training
    fixed = Signal(str)  # a finding's fix, by this name, has replaced the run
    set_aside = Signal()  # an edit has replaced a run that is worth saving

    def __init__(self, document: Document, parent: QObject, restored: Entry | None = None) -> None:
        super().__init__(parent)
        self.history = History(restored or Entry(document.experiment, RunSlot(document.model)))
        self.dataset: Dataset | None = None
        self.data_error = ""
        self.unpainted: Dataset | None = None  # a plane with nothing to train on, in the place of the data set
        self.outlook: Outlook | None = None
        self.blueprint: Blueprint | None = None
        self.engine_progress: float | None = 0  # None once it is ready
        self.engine_error = ""
        self.loading_progress = 0.0
        self.revision = 0  # counts the changes to anything that a view may show
        self.present = Frame(0)  # the run's latest, even while the views show the past
        self.past: Snapshot | None = None  # the moment of its timeline that they show instead
        self._past_experiment: Experiment | None = None  # if that moment had other live settings
        self._play_next = False
        self._data = document.experiment.data if document.dataset else None  # what `_loaded` is, or soon will be
        self._loaded: Dataset | str | None = document.dataset  # or why it could not be
        self._subject = Subject(0, self.slot, self.experiment, None)
        self.trainer = Trainer(self._subject)
        self.loader = Background("loader", self)
        self.analyst = Background("analyst", self)
        self.bench = Background("bench", self)  # for searches and the like, which may take hours
        self.reader = Background("reader", self)  # for the canvas, whose answer must wait for nothing else
        self.keeper = Keeper(self)
        self._timer = QTimer(self, interval=QUICK_TICK)
        self._timer.timeout.connect(self._tick)

    def start(self) -> None:
        """Call once the panels are listening."""
        # The analyst's other jobs need the engine too, so they lose nothing by waiting behind this one.
        self.analyst.submit("engine", self._prepare_engine, self._engine_prepared, self._engine_failed)
        self._settle()
        self._timer.start()

    def close(self) -> None:
        self._timer.stop()
        for part in (self.keeper, self.trainer, self.loader, self.analyst, self.bench, self.reader):
            part.close()

    def wait_for_workers(self, seconds: float) -> bool:
        """After `close`: whether they all ended in time. Compiling a kernel cannot be interrupted."""
        workers = [part.worker for part in (self.trainer, self.loader, self.analyst, self.bench, self.reader)]
        deadline = time.perf_counter() + seconds
        for worker in workers:
            worker.join(max(0, deadline - time.perf_counter()))
        return not any(worker.is_alive() for worker in workers)

    @property
    def experiment(self) -> Experiment:
        return self._past_experiment or self.history.current.experiment

    @property
    def slot(self) -> RunSlot:
        return self.history.current.slot

    @property
    def frame(self) -> Frame:
        """What the views show."""
        return Frame(self.present.generation, self.past) if self.past else self.present

    @property
    def snapshot(self) -> Snapshot | None:
        return self.frame.snapshot

    @property
    def encoding(self) -> Encoding | None:
        source = self.dataset or self.slot.model
        return source.encoding if source else None

    @property
    def loading(self) -> bool:
        return self.loader.busy("data") or self.loader.busy("document")

    @property
    def obstacle(self) -> str:
        """Why there can be no training, however long we wait."""
        if self.data_error:
            return "Paint some points to train on." if self.unpainted else "There is no data to train on."
        if self.blueprint and self.blueprint.problems:
            return "Fix what is marked in red."
        return self.engine_error or self.present.trouble

    def edit(self, experiment: Experiment) -> None:
        """Live settings reach the run under way. Any other change starts a new one, and undo brings the old back."""
        current = self.history.current
        if experiment != self.experiment:
            live = experiment.structure() == current.experiment.structure()
            slot = RunSlot() if not live else self._branch(self.past) if self.past else current.slot
            own_layers = current.own_layers or experiment.layers != self.experiment.layers
            wants_starter = current.wants_starter and experiment.replace(data=self.experiment.data) == self.experiment
            self._push(Entry(experiment, slot, own_layers, wants_starter))

    def edit_data(self, data: Data) -> None:
        """Read the source another way. A network that is still the one we chose for the data is chosen anew."""
        current = self.history.current
        if data != current.experiment.data:
            reread = data.replace(**{key: getattr(self.experiment.data, key) for key in SPLIT}) != self.experiment.data
            ours = current.wants_starter
            ours |= bool(reread and self.dataset and self._with_starter(self.dataset) == self.experiment)
            self._push(Entry(self.experiment.replace(data=data), RunSlot(), current.own_layers, ours))

    def shape_data(self, data: Data, amending: bool = False) -> None:
        """Painting keeps the run; any other change starts a new one. `amending` makes this and the last step one."""
        current = self.history.current
        if data == current.experiment.data:
            return
        painting = data.unpainted() == current.experiment.data.unpainted()
        slot = RunSlot() if not painting else self._branch(self.past) if self.past else current.slot
        entry = replace(current, experiment=self.experiment.replace(data=data), slot=slot)
        if amending and not self.past:
            self.history.current = entry
            self._settle()
        else:
            self._push(entry)

    def alter(self, change: Callable[[Snapshot], Snapshot]) -> None:
        """Carry on from the run as it is shown, changed by hand. Undo brings the old one back."""
        if self.snapshot and self.dataset:
            moment = change(self.snapshot)
            slot = RunSlot(moment.model, moment=moment)
            if not self.past:
                self.trainer.fork(slot, change)  # the worker has the optimiser's state, and may have trained on
            self._push(replace(self.history.current, experiment=self.experiment, slot=slot))

    def look_along(self, outlook: Outlook, plane: Slice) -> None:
        outlook.slice = plane
        self.revision += 1

    def cancel_loading(self) -> None:
        if self.loader.busy("document"):
            self.loader.cancel("document")
        elif self.loader.busy("data"):
            self.loader.cancel("data")
            self._data_loaded(CANCELLED)

    def reload_data(self) -> None:
        self._data = None
        self._settle()

    def play(self, playing: bool) -> None:
        """While a document is being read, this is meant for that document."""
        self._play_next = playing and self.loader.busy("document")
        if playing:
            self.branch_off()
        self.trainer.play(playing)
        self.played.emit()

    def step(self, stride: Stride) -> None:
        self.branch_off()
        self.trainer.step(stride)

    def look_back(self, moment: Snapshot | None) -> None:
        """Pause, and show a moment of the timeline with the settings that it had; or with None, the present."""
        before, present = self.experiment, self.present.snapshot
        if moment and not self.past:
            self.trainer.play(False)
        self.past, self._past_experiment = moment, None
        if moment and present and present.timeline:
            then, last = moment.model.experiment, present.timeline[-1].model.experiment
            if then != last:  # otherwise any edits that have not been trained with yet come along
                self._past_experiment = before.replace(layers=then.layers, training=then.training)
        self.revision += 1
        if self.experiment != before:
            self.changed.emit()
        self.ticked.emit()

    def branch_off(self) -> None:
        """Make the moment that is showing the present, of a new run. Undo brings the old one back."""
        if self.past:
            self._push(replace(self.history.current, experiment=self.experiment, slot=self._branch(self.past)))

    def go_back(self, epoch: float, experiment: Experiment) -> None:
        """Branch off at the last moment up to this epoch, with other live settings. With no such moment, restart."""
        present = self.present.snapshot
        count = sum(moment.epoch <= epoch for moment in present.timeline) if present else 0
        slot = self._branch(present.rewound(count - 1)) if present and count else RunSlot()
        self._push(replace(self.history.current, experiment=experiment, slot=slot))

    def _branch(self, moment: Snapshot) -> RunSlot:
        present, earlier = self.present.snapshot, None if self.slot.seconds else self.slot.left_behind
        return RunSlot(moment.model, moment=moment, left_behind=earlier or (present.model.history if present else None))

    def restart(self, experiment: Experiment | None = None) -> None:
        self._push(replace(self.history.current, experiment=experiment or self.experiment, slot=RunSlot()))

    def undo(self) -> None:
        if self.history.can_undo:
            self._travel(self.history.undo)

    def redo(self) -> None:
        if self.history.can_redo:
            self._travel(self.history.redo)

    def show(self, document: Document, own_layers: bool = False) -> None:
        self.loader.cancel("document")
        self.trainer.play(False)
        if document.dataset:
            self.loader.cancel("data")
            self._data, self._loaded, self.unpainted = document.experiment.data, document.dataset, None
        elif self.data_error:
            self._data = None  # it may be back
        self._push(Entry(document.experiment, RunSlot(document.model), own_layers, document.wants_starter))
        self.play(self._play_next and not self.obstacle)
        self.shown.emit()

    def read(
        self,
        reader: Callable[[Progress], Document],
        done: Callable[[Document], None],
        failed: Callable[[str], None],
        mendable: Callable[[Mendable | Moved], None] | None = None,
    ) -> None:
        """Read in the background. A failure leaves the open work as it was."""
        self.loader.cancel("document")
        self.loading_progress, self._play_next = 0, False

        def fail(error: Exception) -> None:
            mendable(error) if mendable and isinstance(error, Mendable | Moved) else explaining(failed)(error)

        self.loader.submit("document", lambda: reader(self._loaded_share), done, fail)

    def use_data(self, document: Document) -> None:
        """Take the document's data and the settings that suit it, but keep layers that the user chose if they fit."""
        kept = document.experiment.replace(layers=self.experiment.layers)
        task = document.dataset.task if document.dataset else PLANES[kept.data.source].task(kept.data)
        keep = self.history.current.own_layers and not draw_up(kept, task).problems
        self.show(replace(document, experiment=kept) if keep else document, own_layers=keep)

    def _push(self, entry: Entry) -> None:
        before = self.slot
        self.past = self._past_experiment = None
        self.history.push(entry)
        self.moved.emit()
        self._settle()
        if before is not self.slot and before.worth_saving:
            self.set_aside.emit()

    def _travel(self, move: Callable[[], None]) -> None:
        self.loader.cancel("document")
        before = self.slot
        self.past = self._past_experiment = None
        move()
        self.moved.emit()
        if self.slot is not before:
            self.trainer.play(False)
        self._settle()

    def _settle(self) -> None:
        """Bring the data, the blueprint, the trainer and the panels into line with the current entry."""
        if (data := self.experiment.data) != self._data:
            self._load(data)
        model, loaded = self.slot.model, self._loaded
        if self.history.current.wants_starter and isinstance(loaded, Dataset):
            self.history.current = Entry(self._with_starter(loaded), self.slot)
        if (
            model
            and isinstance(loaded, Dataset)
            and model.experiment.data == data
            and model.encoding != loaded.encoding
        ):
            loaded = f"{loaded.title} has changed since this model was trained on it. Restart to train on it as it is."
        self.dataset, self.data_error = (None, loaded) if isinstance(loaded, str) else (loaded, "")
        task = self.dataset.task if self.dataset else model.blueprint.task if model else None
        self.blueprint = draw_up(self.experiment, task) if task else None
        dataset = self.dataset if self.blueprint and not self.blueprint.problems else None
        generation = self._subject.generation
        painting = data.source in PLANES and dataset and self._subject.dataset  # the views carry on too
        if self.slot is not self._subject.slot or (dataset is not self._subject.dataset and not painting):
            generation += 1
            self.present = Frame(generation, self.slot.moment, self.present.playing)
        self._subject = Subject(generation, self.slot, self.history.current.experiment, dataset)
        self.trainer.follow(self._subject)
        if self.obstacle:
            self.trainer.play(False)
        self._look_at(self.dataset or self.unpainted or self.encoding)
        self.revision += 1
        self.changed.emit()

    def _load(self, data: Data) -> None:
        self._data, self._loaded, self.unpainted, self.loading_progress = data, None, None, 0
        self.loader.cancel("data")
        if data.source not in PLANES:
            self.loader.submit(
                "data", lambda: load_dataset(data, self._loaded_share), self._data_loaded, explaining(self._data_loaded)
            )
            return
        try:
            self._loaded = load_dataset(data)  # in a few milliseconds, and the views never go blank
        except InputError as error:
            self._loaded, self.unpainted = str(error), error.dataset if isinstance(error, Unpainted) else None

    def _look_at(self, source: Dataset | Encoding | None) -> None:
        earlier, data = self.outlook, self.experiment.data
        if not (earlier and earlier.source is source):
            self.outlook = Outlook(data, source) if source else None
            if self.outlook and earlier and earlier.data != data and earlier.data.unpainted() == data.unpainted():
                self.outlook.following(earlier)

    def _with_starter(self, dataset: Dataset) -> Experiment:
        experiment = self.experiment
        starter = starter_experiment(experiment.data, dataset).with_training(seed=experiment.training.seed)
        return experiment.replace(layers=starter.layers, training=starter.training)

    def _tick(self) -> None:
        frame = self.trainer.frame
        if frame is not self.present and frame.generation == self._subject.generation:
            self.present = frame
            self.keeper.follow(self.slot, frame)
            self.revision += 1
        if (interval := FRAME_TICK if self.frame.flat_out else QUICK_TICK) != self._timer.interval():
            self._timer.setInterval(interval)
        self.ticked.emit()

    def _loaded_share(self, share: float) -> None:
        self.loader.check()
        self.loading_progress = share

    def _data_loaded(self, loaded: Dataset | str) -> None:
        self._loaded = loaded
        self._settle()

    def _prepare_engine(self) -> None:
        def note(done: int, total: int) -> None:
            self.analyst.check()
            self.engine_progress = done / total

        engine.prepare(note)

    def _engine_prepared(self, _: None) -> None:
        self.engine_progress = None
        self.trainer.engine_is_ready()

    def _engine_failed(self, error: Exception) -> None:
        self.engine_progress, self.engine_error = None, f"The engine could not start: {error}"
        self._settle()
        raise error
