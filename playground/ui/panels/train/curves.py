"""Cost, and accuracy or error, over the epochs."""

from typing import ClassVar

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF

from playground.analysis.thinning import thinned
from playground.data import Dataset
from playground.data.tables.column import Floats
from playground.model import History
from playground.run import Curve
from playground.ui import theme
from playground.ui.controls.forms import spelling
from playground.ui.controls.widgets import column, toggle, tooltip
from playground.ui.files.view_saving import Sheet
from playground.ui.painting.number_text import epoch_text, number, percent
from playground.ui.painting.paint import faded
from playground.ui.panels.train.change_marks import ChangeMarks
from playground.ui.panels.train.timeline import HEIGHT, Scrubber, last_epoch
from playground.ui.plots import Plot, pen
from playground.ui.plots.baseline import Baseline
from playground.ui.plots.legend import PairLegend
from playground.ui.state.workspace import Workspace
from playground.ui.views.view import View

MOST_POINTS = 300
WIDTHS = {"Training": 2.5, "Validation": 1.25}  # so that both show where they coincide
PARTS = {"Training": "accent", "Validation": "ink"}  # and their colours
FAINT = 0.3  # the opacity of what lies ahead of a rewound run, or was left behind by a branch
AVERAGED = "On large data, a training point is a mean over recent batches, so it may differ from the final score."

Series = dict[str, tuple[Floats, Floats]]  # by part


class CurveView(View):
    meaning: ClassVar[str]
    names_changes = False  # whether the latest change of a setting is written beside its mark

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.plot = Plot(f"{self.heading} plot", self._explain)
        self.plot.tighten()
        self.plot.plotItem.layout.setContentsMargins(0, 6, 18, 0)
        self.plot.up.setWidth(52)
        self.plot.across.in_corner = True
        self.plot.across.setStyle(tickTextOffset=HEIGHT)  # room for the timeline, in both plots so that they align
        self.plot.across.setHeight(HEIGHT + 16)
        self.faint_lines = {part: self.plot.add_line() for part in PARTS}
        self.changes = ChangeMarks(self.plot, self.names_changes)
        self.lines = {part: self.plot.add_line() for part in PARTS}
        self._series: Series = {}
        self._faint: Series = {}
        self._drawn: object = None
        self._dots = self.plot.add(pg.ScatterPlotItem(antialias=True))
        self._marked: object = None
        self.legend = PairLegend()
        help = "Use a logarithmic scale, to see small changes late in a run."
        self.log = toggle("Log", help, self.invalidate, "feature")
        self.log.setAccessibleName(f"Log scale for {self.heading.lower()}")
        self.note.hide()
        self.title.setToolTip(tooltip(f"{self.meaning} {AVERAGED}"))
        self.lay_out(column(self.plot), (self.legend, 1), self.log)
        self.header.setSpacing(4)  # the legend needs every pixel in a small window
        self.plot.pointer_left.connect(lambda: self._mark(np.inf))

    def values(self, curve: Curve) -> Floats:
        raise NotImplementedError

    def axis_name(self) -> str:
        raise NotImplementedError

    def is_share(self) -> bool:
        """Whether the values are percentages."""
        return False

    def numbers(self) -> Sheet:
        """Every point that was recorded, of which the plot draws only some."""
        lines = [(part, *point) for part, (x, y) in self._series.items() for point in zip(x, y, strict=True)]
        return [["Rows", "Epoch", self.axis_name() + " (%)" * self.is_share()], *lines]

    def invalidate(self) -> None:
        self._drawn = None
        super().invalidate()

    def restyle(self) -> None:
        for part, line in self.lines.items():
            line.setPen(pen(_colour(part), WIDTHS[part]))
            self.faint_lines[part].setPen(pen(faded(PARTS[part], FAINT), 2))
        super().restyle()

    def refresh(self) -> None:
        workspace, snapshot, present = self.workspace, self.workspace.snapshot, self.workspace.present.snapshot
        self._series = self._series_of(snapshot.model.history if snapshot else None)
        self._faint = self._series_of(
            present.model.history if present and workspace.past else workspace.slot.left_behind
        )
        end = last_epoch(workspace)
        # Most frames of a slow run add no point, and painting is what costs.
        state = (end, self.axis_name(), [(len(x), x[-1]) for x, _ in (*self._series.values(), *self._faint.values())])
        if state != self._drawn:
            self._drawn = state
            self._draw(end)

    def _series_of(self, history: History | None) -> Series:
        curves = {"Training": history.train, "Validation": history.validation} if history else {}
        return {part: (curve.epochs, self.values(curve)) for part, curve in curves.items() if curve and len(curve.cost)}

    def _drawable(self, series: Series) -> Series:
        """A few hundred points of each part, as heights."""
        drawn = {}
        for part in PARTS:
            x, y = series.get(part, (np.empty(0), np.empty(0)))
            drawable = np.isfinite(y) & ((y > 0) | (not self.log.isChecked()))
            x, y = x[drawable], y[drawable]
            kept = thinned(y, MOST_POINTS)
            drawn[part] = x[kept], self._height(y[kept])
        return drawn

    def _draw(self, end: float) -> None:
        logarithmic = self.log.isChecked()
        self.plot.name_axes("Epoch", self.axis_name())
        self.plot.up.logarithmic, self.plot.up.suffix = logarithmic, "%" * self.is_share()
        self.plot.up.picture = None
        bold, faint = self._drawable(self._series), self._drawable(self._faint)
        heights, others = (np.concatenate([y for _, y in series.values()]) for series in (bold, faint))
        low, high = self._limits(heights)
        # The faint curves widen the range, which keeps it still during a rewind, unless they would squash the bold.
        reach = high + (1 if logarithmic else 2 * high)
        low, high = self._limits(np.append(heights, others if others.max(initial=0) < reach else others[others < high]))
        for part in PARTS:
            self.lines[part].setData(*bold[part])
            x, y = faint[part]
            start = max(0, int(np.searchsorted(x, past.epoch)) - 1) if (past := self.workspace.past) else 0
            self.faint_lines[part].setData(x[start:], y[start:].clip(max=high + 10 * (high - low)))
        present = self.workspace.present.snapshot
        self.plot.set_limits((-0.03 * end, 1.03 * end), (low, high))
        self.changes.display(present.model.record.changes if present else ())
        self.legend.display([(f"{p} {self._text(y[-1])}", _colour(p), "line") for p, (_, y) in self._series.items()])
        self._marked = None
        self._mark(np.inf)

    def _height(self, values: Floats) -> Floats:
        return np.log10(values, dtype=np.float64) if self.log.isChecked() else values.astype(np.float64)

    def _limits(self, heights: Floats) -> tuple[float, float]:
        if self.log.isChecked():
            low, high = (heights.min(), heights.max()) if len(heights) else (0, 1)
            return float(np.floor(low * 10 - 0.2) / 10), float(np.ceil(high * 10 + 0.2) / 10)
        top = 100 if self.is_share() else float(heights.max(initial=0)) or 1
        return -0.03 * top, 1.05 * top

    def _text(self, value: float) -> str:
        return percent(value / 100) if self.is_share() else number(value)

    def _mark(self, epoch: float) -> dict[str, tuple[float, float]]:
        """Put a dot on each curve's point nearest to this epoch, and return those points."""
        places = {part: np.abs(x - min(epoch, x[-1])).argmin() for part, (x, _) in self._series.items()}
        points = {part: (x[places[part]], y[places[part]]) for part, (x, y) in self._series.items()}
        shown = {
            part: (x, y) for part, (x, y) in points.items() if np.isfinite(y) and (y > 0 or not self.log.isChecked())
        }
        if shown != self._marked:  # or the repainting would ask for them again, without end
            self._marked, (x, y) = shown, np.reshape(list(shown.values()), (-1, 2)).T
            self._dots.setData(x=x, y=self._height(y), size=8, pen=None, brush=[pg.mkBrush(_colour(p)) for p in shown])
        return points

    def _explain(self, epoch: float, _: float) -> str:
        lines = [f"{part}: {self._text(y)} at epoch {epoch_text(x)}" for part, (x, y) in self._mark(epoch).items()]
        return "\n".join([*lines, *self.changes.near(epoch)])


def _colour(part: str) -> str:
    return str(getattr(theme.colours(), PARTS[part]))


class CostView(CurveView):
    """Its axis of epochs is the timeline."""

    heading = "Cost"
    meaning = "How wrong the answers are, on average: the number that training makes smaller."
    names_changes = True

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._box = self.plot.plotItem.vb
        self.scrubber = Scrubber(workspace, self._x_of)
        self.scrubber.setParent(self.plot)
        self._box.sigResized.connect(self._place_scrubber)

    def _place_scrubber(self) -> None:
        self.scrubber.setGeometry(0, int(self._box.sceneBoundingRect().bottom()) + 1, self.plot.width(), HEIGHT)

    def _x_of(self, epoch: float) -> float:
        return float(self._box.mapViewToScene(QPointF(epoch, 0)).x())

    def values(self, curve: Curve) -> Floats:
        return curve.cost

    def axis_name(self) -> str:
        return spelling(self.workspace.blueprint.loss) if self.workspace.blueprint else "Cost"


class ScoreView(CurveView):
    heading = "Accuracy"
    meaning = "The share of right answers or, where the answer is a number, the size of a typical error."

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.baseline = Baseline(self.plot)
        self._to_beat: list[float] = []  # the baseline's score, if there is data
        self._dataset: Dataset | None = None

    def is_share(self) -> bool:
        return self.workspace.encoding is None or bool(self.workspace.encoding.classes)

    def values(self, curve: Curve) -> Floats:
        return self._plotted(curve.score)

    def _plotted(self, scores: Floats) -> Floats:
        if not self.is_share():
            return scores
        # On a logarithmic scale 98% and 99% look alike, but 2% and 1% wrong do not.
        shares: Floats = 1 - scores if self.log.isChecked() else scores
        return 100 * shares

    def axis_name(self) -> str:
        encoding = self.workspace.encoding
        if encoding and not encoding.classes:
            return f"RMSE in {encoding.target_name}"
        return "Wrong answers" if self.log.isChecked() else "Right answers"

    def refresh(self) -> None:
        self.title.setText("Accuracy" if self.is_share() and not self.log.isChecked() else "Error")
        if (dataset := self.workspace.dataset) is not self._dataset:
            self._dataset, self._drawn = dataset, None
            self._to_beat = [dataset.baseline(dataset.validation or dataset.train)] if dataset else []
        super().refresh()

    def _limits(self, heights: Floats) -> tuple[float, float]:
        return super()._limits(np.append(heights, self._height(self._baseline())))

    def _draw(self, end: float) -> None:
        super()._draw(end)
        self.baseline.hide()
        for value in self._baseline():
            answer = "the commonest class" if self.is_share() else "the mean"
            self.baseline.display(float(self._height(value)), f"Always {answer}: {self._text(value)}")

    def _baseline(self) -> Floats:
        values = self._plotted(np.array(self._to_beat))
        return values[values > 0]
