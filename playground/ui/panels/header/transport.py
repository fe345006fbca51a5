"""The header's controls for the run: train, step, restart, pace, progress and seed."""

import math
import random

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QProgressBar, QSlider, QWidget

from playground.run import Snapshot
from playground.ui import theme
from playground.ui.controls.widgets import (
    STRETCH,
    Line,
    action,
    button,
    column,
    describe,
    divider,
    label,
    row,
    tool,
    tooltip,
)
from playground.ui.panels.header.cancel_loading import CancelLoading
from playground.ui.state.pace import DEFAULT_SECONDS
from playground.ui.state.workspace import Workspace

PACES = (120, 60, 30, DEFAULT_SECONDS, 3, None)  # seconds for a whole run; the last is as fast as possible
ENDINGS = {"finished": "Finished", "stopped early": "Stopped early", "diverged": "Diverged"}


class PaceSlider(QSlider):
    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setMaximum(len(PACES) - 1)
        self.setPageStep(1)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Jump to the place that was clicked, rather than one stop towards it."""
        self.setValue(round(event.position().x() / self.width() * self.maximum()))
        super().mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Transport(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._train = button("Train", "Start or pause training (Ctrl+Enter).", self.play_or_pause, "play", "primary")
        self._train.setFixedWidth(108)
        self._restart = tool("Restart", "Start again from the same first weights.", workspace.restart, "restart", 32)
        self._batch = button(
            "Batch", "Take one step: learn from one batch.", lambda: workspace.step("batch"), "step-forward"
        )
        self._batch.setAccessibleName("Step one batch")
        self._epoch = button(
            "Epoch", "Train to the end of this epoch.", lambda: workspace.step("epoch"), "skip-forward"
        )
        self._epoch.setAccessibleName("Step one epoch")
        self.pace = PaceSlider()
        describe(self.pace, "Pace", "Slows a quick run down so that you can watch it. It never changes the result.")
        self.pace.setFixedWidth(104)
        self._pace_text = label(kind="caption")
        self.pace.valueChanged.connect(self._set_pace)
        self.pace.setValue(PACES.index(DEFAULT_SECONDS))
        self._status, self._aside = Line(), label(kind="muted")
        self._status.setAccessibleName("Status")
        for part in (self._status, self._aside):
            part.setFont(theme.steady_font())
        self._progress = QProgressBar(textVisible=False, maximum=1000)
        self._progress.setAccessibleName("Progress")
        self._seed = button("Seed", "Start again from other random weights.", self._new_seed, "dice-5-outline")
        self._seed.setAccessibleName("New seed")
        pace = column(STRETCH, self._pace_text, self.pace, STRETCH, gap=0)
        progress = column(STRETCH, row((self._status, 1), self._aside), self._progress, STRETCH, gap=5)
        gauges = row(pace, (progress, 1), CancelLoading(workspace), gap=22, margins=(10, 0, 10, 0))
        steps = row(self._batch, self._epoch, gap=0)
        self.setLayout(row(self._restart, self._train, steps, divider(), (gauges, 1), divider(), self._seed))
        keys = [QKeySequence("Ctrl+Return"), QKeySequence("Ctrl+Enter")]  # the second is on the number pad
        action(self, "Train or pause", "", self._train.click).setShortcuts(keys)
        self._train_text = ""
        workspace.ticked.connect(self._sync)
        workspace.changed.connect(self._sync)

    def play_or_pause(self) -> None:
        self._workspace.play(not self._workspace.frame.playing)

    def _set_pace(self, place: int) -> None:
        seconds = PACES[place]
        self._pace_text.setText(f"Pace: {_duration(seconds)} a run" if seconds else "Pace: max")
        self._workspace.trainer.set_pace(seconds)

    def _new_seed(self) -> None:
        experiment = self._workspace.experiment
        seed = random.choice([seed for seed in range(1000) if seed != experiment.training.seed])
        self._workspace.edit(experiment.with_training(seed=seed))

    def _sync(self) -> None:
        workspace, snapshot = self._workspace, self._workspace.snapshot
        status, aside, share = self._report()
        self._status.setText(status)
        self._status.setToolTip(tooltip(workspace.obstacle))  # which may be too long for the line
        room, width = self._progress.width(), self._status.fontMetrics().horizontalAdvance
        shorter = (aside, aside.partition(" at ")[0])
        self._aside.setText(next((text for text in shorter if width(f"{status}   {text}") <= room), ""))
        self._progress.setValue(int(share * 1000))
        self._seed.setText(f" Seed {workspace.experiment.training.seed}")
        state = snapshot.status if snapshot else "ready"
        for part in (self._train, self._batch, self._epoch):
            part.setEnabled(not workspace.obstacle and state != "diverged")
        self._restart.setEnabled(bool(snapshot and (snapshot.step or workspace.past or state == "diverged")))
        text = "Pause" if workspace.frame.playing else "Train" if state in ("ready", "diverged") else "Train on"
        if text != self._train_text:
            self._train_text = text
            self._train.setText(f" {text}")
            theme.set_icon(self._train, "pause" if workspace.frame.playing else "play", "white")

    def _report(self) -> tuple[str, str, float]:
        """The status, what to say beside it, and the share done."""
        workspace, frame = self._workspace, self._workspace.frame
        if workspace.loading:
            return "Loading…", "", workspace.data_loader.progress
        if workspace.obstacle:
            return workspace.obstacle, "", 0
        if (share := workspace.engine_progress) is not None:
            status = "Preparing the engine, then training…" if frame.playing else "Preparing the engine…"
            return status, f"{share:.0%}", share
        if (snapshot := frame.snapshot) is None:
            return f"Epoch 0 of {workspace.experiment.training.epochs:,}", "", 0
        if frame.playing:
            aside = f"{_duration(frame.seconds_left)} left" if frame.seconds_left else ""
        elif workspace.past:
            aside = f"Rewound to step {snapshot.step:,}"
        else:
            aside = ENDINGS.get(snapshot.status, f"Paused at step {snapshot.step:,}" if snapshot.step else "Ready")
        return _epoch(snapshot), aside, min(1, snapshot.epoch / max(snapshot.end_epoch, 1))


def _epoch(snapshot: Snapshot) -> str:
    whole = snapshot.end_epoch > 50 or snapshot.epoch == int(snapshot.epoch)
    done = f"{int(snapshot.epoch):,}" if whole else f"{math.floor(snapshot.epoch * 10) / 10:.1f}"
    return f"Epoch {done} of {max(snapshot.end_epoch, math.ceil(snapshot.epoch)):,}"


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{math.ceil(seconds)} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:,.0f} h"
