"""Where a predicted number falls among those that the network learned from."""

import numpy as np
import pyqtgraph as pg

from playground.data import Dataset
from playground.ui import theme
from playground.ui.plots import Plot, pen

BARS = 24
MOST_ROWS = 50_000


class AmongTargets(Plot):
    def __init__(self) -> None:
        super().__init__("The answer among the training rows")
        self._bars = self.add(pg.BarGraphItem(x0=[], x1=[], height=[], pen=None))
        self._marker = self.add_line()
        self._dataset: Dataset | None = None
        self._edges, self._top = np.array([0.0, 1.0]), 1.0

    def restyle(self) -> None:
        super().restyle()
        self._bars.setOpts(brush=theme.colours().faint, pen=pen(theme.colours().card, 1))
        self._marker.setPen(pen(theme.colours().accent, 3))

    def display(self, dataset: Dataset, answer: float | None) -> None:
        if dataset is not self._dataset:
            self._dataset, targets = dataset, dataset.encoding.decode_targets(dataset.train.targets[:MOST_ROWS])
            counts, self._edges = np.histogram(targets, BARS)
            self._top = 1.1 * max(counts.max(), 1)
            self._bars.setOpts(x0=self._edges[:-1], x1=self._edges[1:], height=counts)
            sample = f" (of {MOST_ROWS:,})" * (len(dataset.train) > MOST_ROWS)
            self.name_axes(dataset.encoding.target_name, f"Training rows{sample}")
        marked = [] if answer is None else [answer]
        low, high = min([self._edges[0], *marked]), max([self._edges[-1], *marked])
        self.set_limits((low - 0.03 * (high - low), high + 0.03 * (high - low)), (0, self._top))
        self._marker.setData(np.repeat(marked, 2), np.tile([0, self._top], len(marked)))
