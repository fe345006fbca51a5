"""For a numeric target: predicted against expected, and the residuals."""

import numpy as np
import pyqtgraph as pg

from playground.analysis.evaluation import Regressed
from playground.analysis.listing import Listing
from playground.analysis.report import Report, regression_fields
from playground.analysis.shown_rows import MOST_ROWS, padded_range
from playground.data.tables.column import Floats
from playground.ui import theme
from playground.ui.files.view_saving import Sheet
from playground.ui.painting.number_text import number
from playground.ui.panels.evaluate.cards import ReportCard, coverage
from playground.ui.plots import Dots, Plot, pen

REACH = 14  # pixels within which the pointer finds a dot


class RegressionCard(ReportCard):
    def __init__(self) -> None:
        super().__init__()
        self.plot = Plot(f"{self.heading} plot", self.explain)
        self.perfect = self.plot.add_line()
        self.lay_out(self.plot)
        self.evaluation: Regressed | None = None

    def display(self, report: Report) -> None:
        assert isinstance(report.evaluation, Regressed)
        self.evaluation = report.evaluation
        self.perfect.setPen(pen(theme.colours().faint, 2))
        self.draw(report.evaluation, report.evaluation.dataset.encoding.target_name)

    def draw(self, evaluation: Regressed, target: str) -> None:
        raise NotImplementedError

    def explain(self, x: float, y: float) -> str:
        raise NotImplementedError


class ScatterCard(RegressionCard):
    """Draws a sample of many rows, and saves them all."""

    def __init__(self) -> None:
        super().__init__()
        self.dots = self.plot.add(Dots())

    def scatter(self, x: Floats, y: Floats, meaning: str) -> None:
        assert self.evaluation
        count = min(len(x), MOST_ROWS)
        self.dots.display(x[:count], y[:count], np.full(count, self.evaluation.held_back), None)
        self.note.setText(f"{count:,} of {len(self.evaluation.part):,} rows" if count < len(x) else meaning)

    def numbers(self) -> Sheet:
        assert self.evaluation
        return Listing(regression_fields(self.evaluation), np.arange(len(self.evaluation.expected))).sheet()

    def explain(self, x: float, y: float) -> str:
        if not (evaluation := self.evaluation):
            return ""
        (across, up), (wide, high) = self.dots.getData(), self.plot.plotItem.vb.viewPixelSize()
        gaps = np.hypot((across - x) / wide, (up - y) / high)
        row = gaps.argmin()
        expected, predicted = number(evaluation.expected[row]), number(evaluation.predicted[row])
        text = f"Row {evaluation.places[row] + 1}\nExpected {expected}\nPredicted {predicted}"
        return text if gaps[row] < REACH else ""


class AgainstExpectedCard(ScatterCard):
    heading = "Predicted against expected"

    def draw(self, evaluation: Regressed, target: str) -> None:
        limits = padded_range(np.r_[evaluation.expected[:MOST_ROWS], evaluation.predicted[:MOST_ROWS]])
        self.plot.name_axes(f"Expected {target}", f"Predicted {target}")
        self.plot.set_limits(limits, limits)
        self.perfect.setData(np.array(limits), np.array(limits))
        self.scatter(evaluation.expected, evaluation.predicted, "On the line is exact")


class ResidualsCard(ScatterCard):
    heading = "Residuals"

    def draw(self, evaluation: Regressed, target: str) -> None:
        limits = padded_range(evaluation.predicted[:MOST_ROWS])
        reach = 1.15 * float(np.abs(evaluation.residuals[:MOST_ROWS]).max()) or 1
        self.plot.name_axes(f"Predicted {target}", "Expected − predicted")
        self.plot.set_limits(limits, (-reach, reach))
        self.perfect.setData(np.array(limits), np.zeros(2))
        self.scatter(evaluation.predicted, evaluation.residuals, "A pattern is something left to learn")


class SpreadCard(RegressionCard):
    heading = "Spread of residuals"

    def __init__(self) -> None:
        super().__init__()
        self.bars = self.plot.add(pg.BarGraphItem(x=[0], height=0, width=1))
        self.plot.up.counting = True

    def draw(self, evaluation: Regressed, target: str) -> None:
        edges, counts = evaluation.histogram.edges, evaluation.histogram.counts
        shade = theme.colours().muted if evaluation.held_back else theme.colours().accent
        look, top = {"brush": shade, "pen": pg.mkPen(None)}, 1.08 * counts.max()
        self.bars.setOpts(x=evaluation.histogram.middles, width=0.9 * (edges[1] - edges[0]), height=counts, **look)
        self.perfect.setData([0, 0], [0, top])
        self.plot.name_axes(f"Expected − predicted {target}", "Rows")
        self.plot.set_limits(padded_range(edges, 0.02), (0, top))
        self.note.setText(coverage(evaluation) or "The narrower around zero, the better")

    def numbers(self) -> Sheet:
        assert self.evaluation
        edges, counts = self.evaluation.histogram.edges, self.evaluation.histogram.counts
        return [["Residual from", "Residual to", "Rows"], *np.column_stack([edges[:-1], edges[1:], counts]).tolist()]

    def explain(self, x: float, y: float) -> str:
        return self.evaluation.histogram.explain(x, ".3g") if self.evaluation else ""
