"""The curves of several runs on one plot."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from playground.analysis.shown_rows import padded_range
from playground.data.tables.column import Floats
from playground.files.kept_runs import KeptRun
from playground.ui import theme
from playground.ui.controls.widgets import Segments, column, toggle
from playground.ui.painting.number_text import number
from playground.ui.plots import Legend, Plot, pen
from playground.ui.views.card import Card


@dataclass(frozen=True)
class Entry:
    run: KeptRun
    label: str
    colour: int


class Overlay(Card):
    heading = "Curves"

    def __init__(self) -> None:
        super().__init__()
        self.plot, self.legend = Plot("Curves plot", self._explain), Legend()
        self.lines: list[Any] = []
        self._entries: Sequence[Entry] = ()
        self._series: list[tuple[str, Floats, Floats]] = []
        self._measure = Segments({"Cost": "What training lowers.", "Score": "Accuracy, or RMSE."}, self.restyle)
        rows = {"Validation": "On rows held back from training.", "Training": "On the rows that it learned from."}
        self._rows = Segments(rows, self.restyle)
        across = {"Epochs": "By passes through the data.", "Seconds": "By the time spent in the training loop."}
        self._across = Segments(across, self.restyle)
        self._log = toggle("Log", "Use a logarithmic scale, to see small changes late in a run.", self.restyle)
        self._log.setAccessibleName("Log scale for curves")
        self.lay_out(column(self.legend, (self.plot, 1), gap=2), self._measure, self._rows, self._across, self._log)

    def display(self, entries: Sequence[Entry]) -> None:
        self._entries = entries
        self.restyle()

    def restyle(self) -> None:
        if not self._entries:
            return
        scoring, logarithmic = self._measure.chosen == "Score", self._log.isChecked()
        measure = self._entries[0].run.measure
        entries = [entry for entry in self._entries if entry.run.measure == measure or not scoring]
        self.note.setText("" if entries == list(self._entries) else "Accuracy and RMSE cannot share an axis")
        self._rows.setVisible(validated := any("validation" in entry.run.curves for entry in entries))
        validating, shares = validated and self._rows.chosen == "Validation", scoring and measure == "accuracy"
        self.lines += [self.plot.add_line() for _ in entries[len(self.lines) :]]
        for line in self.lines:
            line.setData([], [])
        self._series, keys, framed = [], [], []
        some_held = any(entry.run.status != "diverged" for entry in entries)
        for entry, line in zip(entries, self.lines, strict=False):
            lacking = validating and "validation" not in entry.run.curves
            curve = entry.run.curve("validation" if validating and not lacking else "train")
            x = curve.epochs if self._across.chosen == "Epochs" else curve.seconds
            y = curve.score if scoring else curve.cost
            y = 100 * (1 - y if logarithmic else y) if shares else y  # as logarithms, 98% and 99% would look alike
            x, y = (x[y > 0], y[y > 0]) if logarithmic else (x, y)
            diverged = entry.run.status == "diverged"
            name = entry.label + (" (diverged)" if diverged else " (training)" * lacking)
            colour = theme.class_colour(entry.colour)
            line.setData(x, np.log10(y) if logarithmic else y, pen=pen(colour, 2), name=name, antialias=True)
            keys.append((name, colour, "line"))
            if len(x):
                self._series.append((name, x, y))
                framed.append(y[:1] if diverged and some_held else y)
        self.legend.display(keys)
        up = "cost" if not scoring else "RMSE" if not shares else "errors" if logarithmic else "accuracy"
        across = "Epoch" if self._across.chosen == "Epochs" else "Seconds of training"
        self.plot.name_axes(across, f"{'Validation' if validating else 'Training'} {up}")
        self.plot.up.logarithmic, self.plot.up.suffix, self.plot.up.picture = logarithmic, "%" * shares, None
        last = max((x[-1] for _, x, _ in self._series), default=1)
        self.plot.set_limits(padded_range(np.array([0, last]), 0.012), self._heights(framed, logarithmic))

    def _heights(self, curves: Sequence[Floats], logarithmic: bool) -> tuple[float, float]:
        """One run that blows up must not flatten the rest, so a linear axis stops a little above where they began."""
        ends = [float(end) for y in curves for end in (y.min(), y.max())] or [1]
        if logarithmic:
            return padded_range(np.log10(ends))
        ceiling = np.inf if self.plot.up.suffix else 3 * max((y[0] for y in curves), default=1)
        return padded_range(np.append(0, np.minimum(ends, ceiling)), 0.04)

    def _explain(self, across: float, _: float) -> str:
        points = [(name, y[np.abs(x - across).argmin()]) for name, x, y in self._series if across <= 1.02 * x[-1]]
        return "\n".join(f"{name}: {number(height)}{self.plot.up.suffix}" for name, height in points)
