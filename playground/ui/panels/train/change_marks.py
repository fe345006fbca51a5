"""Marks on a plot where live settings were changed."""

import re
from itertools import groupby

import pyqtgraph as pg
from PySide6.QtGui import QFontMetrics

from playground.experiment import Dropout, Training
from playground.experiment.training import Augmentation
from playground.model.record import Change
from playground.ui import theme
from playground.ui.controls.numbers import shown
from playground.ui.painting.number_text import epoch_text
from playground.ui.plots import Plot, dashed_pen

NEAR = 8  # pixels
LABELS = {c.name: c.setting.label for kind in (Training, Augmentation, Dropout) for c in kind.controls()}


def change_text(change: Change) -> str:
    if change.before == change.after:
        return f"{change.setting.capitalize()} edited"
    *table, key = change.setting.split(".")
    name = f"Dropout {table[1]}" if table[1:] else LABELS.get(key, key)
    return f"{name} {shown(change.before)} → {shown(change.after)}"


class ChangeMarks:
    """A dashed line for each. The latest is named if `naming`; the pointer finds the others' names."""

    def __init__(self, plot: Plot, naming: bool) -> None:
        self._plot, self._naming = plot, naming
        self.texts: dict[float, list[str]] = {}  # by epoch
        self._lines: list[pg.InfiniteLine] = []
        self.name = plot.add(pg.TextItem())
        self.name.setFont(theme.font(11, theme.MEDIUM))
        self.name.textItem.document().setDocumentMargin(2)
        self.name.setZValue(-0.5)  # under the curves
        self._shown: object = None
        plot.plotItem.vb.sigResized.connect(self._place_name)

    def display(self, changes: tuple[Change, ...]) -> None:
        """Call once the plot's limits are set."""
        if (state := (changes, theme.colours())) != self._shown:
            self._shown = state
            self.texts = {epoch: [*map(change_text, some)] for epoch, some in groupby(changes, lambda c: c.epoch)}
            self._rebuild()
        self._place_name()

    def _place_name(self) -> None:
        """It starts at its line if there is room, and is never cut off: half a number would mislead."""
        if self._naming and self.texts:
            box, (across, up) = self._plot.plotItem.vb, self._plot.viewRange()
            first, *others = self.texts[max(self.texts)]
            text = first + f" +{len(others)}" * bool(others)
            fits = QFontMetrics(self.name.textItem.font()).horizontalAdvance(text) + 4 <= box.width()
            self.name.setText(text if fits else re.sub(r" (?=\S+ → )", "\n", text), theme.colours().caution)
            width = self.name.boundingRect().width() / max(box.width(), 1) * (across[1] - across[0])
            self.name.setPos(min(max(self.texts), across[1] - width), up[1])

    def _rebuild(self) -> None:
        for line in self._lines:
            self._plot.removeItem(line)
        dashed = dashed_pen(theme.colours().caution)
        self._lines = [self._plot.add(pg.InfiniteLine(epoch, pen=dashed)) for epoch in self.texts]
        self.name.setVisible(self._naming and bool(self.texts))
        self.name.fill = pg.mkBrush(theme.colours().caution_wash)

    def near(self, epoch: float) -> list[str]:
        reach = NEAR * self._plot.plotItem.vb.viewPixelSize()[0]
        close = (at for at in self.texts if abs(at - epoch) <= reach)
        return [f"{text} at epoch {epoch_text(at)}" for at in close for text in self.texts[at]]
