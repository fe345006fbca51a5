"""All that the panels share: the experiment with its history, its data, and the run's latest frame."""

import time
from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QObject, QTimer, Signal

from playground.analysis.plotted import PlottedData
from playground.analysis.slices import Slice
from playground.data import Dataset, Encoding, starter_experiment
from playground.data.planes.plane import PLANES
from playground.data.progress import Progress
from playground.experiment import Blueprint, Data, Experiment, draw_up
from playground.run import Snapshot
from playground.ui.state.background import Background
from playground.ui.state.data_loader import DataLoader
from playground.ui.state.documents import Document
from playground.ui.state.engine_loader import EngineLoader
from playground.ui.state.history import Entry, History, RunSlot
from playground.ui.state.keeper import Keeper
from playground.ui.state.trainer import FRAME_SECONDS, Frame, Stride, Subject, Trainer

FIRST_FRAME_SECONDS = 0.06  # that the views wait for a new run, rather than be drawn empty and then again
EAGER_TICK = 2  # milliseconds, while they do
QUICK_TICK = 16
FRAME_TICK = int(FRAME_SECONDS * 1000) - 1  # while training wants the time
SPLIT = ("validation", "test", "split_seed")
RETRAIN = "{} has changed since this model was trained on it. Click Restart, beside Train, to start afresh."


class Workspace(QObject):
    changed = Signal()  # the experiment or its data
    ticked = Signal()  # time for whatever is showing to catch up with `frame`
    moved = Signal()  # to another entry of the history
    shown = Signal()  # a document has been opened
    starter_chosen = Signal(object)  # this experiment's data has loaded, and it has been given a network
    played = Signal()  # the user has started or paused training
    fixed = Signal(str)  # a finding's fix, by this name, has replaced the run
    set_aside = Signal()  # an edit has replaced a run that is worth saving

    def __init__(self, document: Document, parent: QObject, restored: Entry | None = None) -> None:
        super().__init__(parent)
        opened = Entry(document.experiment, RunSlot(document.model), wants_starter=document.wants_starter)
        self.history = History(restored or opened)
        self.dataset: Dataset | None = None
        self.data_error = ""
        self.plotted: PlottedData | None = None
        self.blueprint: Blueprint | None = None
        self.revision = 0  # counts the changes to anything that a view may show
        self.present = Frame(0)  # the run's latest, even while the views show the past
        self.past: Snapshot | None = None  # the moment of its timeline that they show instead
        self._past_experiment: Experiment | None = None  # if that moment had other live settings
        self._play_next = False  # train the document that is being read, once it opens
        self._first_frame_due = 0.0
        self._subject = Subject(0, self.slot, self.experiment, None)
        self.trainer = Trainer(self._subject)
        self.loader = Background("loader", self)  # for files
        self.analyst = Background("analyst", self)  # for the views
        self.bench = Background("bench", self)  # for searches and the like, which may take hours
        self.reader = Background("reader", self)  # for the canvas, whose answer must wait for nothing else
        self.keeper = Keeper(self)
        self.data_loader = DataLoader(self.loader, self._settle)
        self.data_loader.adopt(document)
        self._engine_loader = EngineLoader()
        self._timer = QTimer(self, interval=QUICK_TICK)
        self._timer.timeout.connect(self._tick)

    def start(self) -> None:
        """Call once the panels are listening."""
        # The analyst's other jobs need the engine too, so they lose nothing by waiting behind this one.
        self._engine_loader.start(self.analyst, self.trainer.engine_is_ready, self._settle)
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
        return self.data_loader.loading or self.data_loader.reading

    @property
    def unpainted(self) -> Dataset | None:
        return self.data_loader.unpainted

    @property
    def engine_progress(self) -> float | None:
        return self._engine_loader.progress

    @property
    def obstacle(self) -> str:
        """Why there can be no training, however long we wait."""
        if self.data_error:
            return "Paint some points to train on." if self.unpainted else "There is no data to train on."
        if self.blueprint and self.blueprint.problems:
            return "Fix what is marked in red."
        return self._engine_loader.error or self.present.trouble

    def edit(self, experiment: Experiment) -> None:
        """Live settings reach the run under way. Any other change starts a new one, and undo brings the old back."""
        current = self.history.current
        if experiment != self.experiment:
            live = experiment.structure() == current.experiment.structure()
            slot = self._shown_slot() if live else RunSlot()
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
        slot = self._shown_slot() if painting else RunSlot()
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

    def look_along(self, plotted: PlottedData, plane: Slice) -> None:
        plotted.slice = plane
        self.revision += 1

    def reload_data(self) -> None:
        self.data_loader.forget()
        self._settle()

    def play(self, playing: bool) -> None:
        """While a document is being read, this is meant for that document."""
        self._play_next = playing and self.data_loader.reading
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

    def _shown_slot(self) -> RunSlot:
        return self._branch(self.past) if self.past else self.slot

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
        self.data_loader.stop_reading()
        self.trainer.play(False)
        if self.data_error:
            self.data_loader.forget()  # it may be back
        self.data_loader.adopt(document)
        self._push(Entry(document.experiment, RunSlot(document.model), own_layers, document.wants_starter))
        self.play(self._play_next and not self.obstacle)
        self.shown.emit()

    def read(
        self,
        reader: Callable[[Progress], Document],
        done: Callable[[Document], None],
        failed: Callable[[Exception], None],
    ) -> None:
        """Read in the background. A failure leaves the open work as it was."""
        self._play_next = False
        self.data_loader.read(reader, done, failed)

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
        self.data_loader.stop_reading()
        before = self.slot
        self.past = self._past_experiment = None
        move()
        self.moved.emit()
        if self.slot is not before:
            self.trainer.play(False)
        self._settle()

    def _settle(self) -> None:
        """Bring the data, the blueprint, the trainer and the panels into line with the current entry."""
        data, model = self.experiment.data, self.slot.model
        self.data_loader.load(data)
        loaded = self.data_loader.dataset
        self.dataset, self.data_error = loaded, self.data_loader.error
        if loaded and self.history.current.wants_starter:
            before, self.history.current = self.experiment, Entry(self._with_starter(loaded), self.slot)
            self.starter_chosen.emit(before)
        if loaded and model and model.experiment.data == data and model.encoding != loaded.encoding:
            self.dataset, self.data_error = None, RETRAIN.format(loaded.title)
        task = self.dataset.task if self.dataset else model.blueprint.task if model else None
        self.blueprint = draw_up(self.experiment, task) if task else None
        dataset = self.dataset if self.blueprint and not self.blueprint.problems else None
        generation = self._subject.generation
        painting = data.source in PLANES and dataset and self._subject.dataset  # the views carry on too
        if self.slot is not self._subject.slot or (dataset is not self._subject.dataset and not painting):
            generation += 1
            self.present = Frame(generation, self.slot.moment, self.present.playing)
            self._first_frame_due = self._first_frame_due or time.perf_counter() + FIRST_FRAME_SECONDS
            self._timer.setInterval(EAGER_TICK)
        self._subject = Subject(generation, self.slot, self.history.current.experiment, dataset)
        self.trainer.follow(self._subject)
        if self.obstacle:
            self.trainer.play(False)
        self._look_at(self.dataset or self.unpainted or self.encoding)
        self.revision += 1
        self.changed.emit()

    def _look_at(self, source: Dataset | Encoding | None) -> None:
        earlier, data = self.plotted, self.experiment.data
        if not (earlier and earlier.source is source):
            self.plotted = PlottedData(data, source) if source else None
            if self.plotted and earlier and earlier.data != data and earlier.data.unpainted() == data.unpainted():
                self.plotted.keep_edges_of(earlier)

    def _with_starter(self, dataset: Dataset) -> Experiment:
        experiment = self.experiment
        starter = starter_experiment(experiment.data, dataset).with_training(seed=experiment.training.seed)
        return experiment.replace(layers=starter.layers, training=starter.training)

    def _tick(self) -> None:
        frame = self.trainer.frame
        if frame.generation != self._subject.generation:
            if time.perf_counter() < self._first_frame_due:
                return
        elif frame is not self.present:
            self.present = frame
            self.keeper.follow(self.slot, frame)
            self.revision += 1
        self._first_frame_due = 0
        if (interval := FRAME_TICK if self.frame.flat_out else QUICK_TICK) != self._timer.interval():
            self._timer.setInterval(interval)
        self.ticked.emit()
