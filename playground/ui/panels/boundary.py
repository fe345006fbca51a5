"""The decision boundary, over two features in the data's own units."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from playground.analysis.boundary import borders, shade
from playground.analysis.slices import Slice, slice_along, telling_pair
from playground.data import Encoding
from playground.data.column import Floats
from playground.model import Model
from playground.ui import theme
from playground.ui.plots import class_keys, class_names, pen
from playground.ui.rows_view import RowsView
from playground.ui.widgets import Choice, column, describe, frame, label, row
from playground.ui.workspace import Workspace

MULTIPLICATIONS = 2e9  # for one picture: a larger network gets a coarser grid
PLACES_MOVING, PLACES_STILL = 72, 180  # along each side


@dataclass(frozen=True)
class Regions:
    probabilities: NDArray[np.floating]
    picture: NDArray[np.uint8]
    borders: Floats


def _regions(model: Model, plane: Slice, places: int, colours: Floats, background: Floats) -> Regions:
    probabilities = np.nan_to_num(plane.answers(model, places))
    return Regions(
        probabilities, shade(probabilities, colours, background), borders(probabilities, *plane.ticks(places))
    )


class BoundaryView(RowsView):
    heading = "Decision boundary"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, grid=False)
        self.plane: Slice | None = None
        self.regions: Regions | None = None
        self._picture = self.plot.add(pg.ImageItem(axisOrder="row-major"))
        self._picture.setZValue(-1)
        self.plot.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self._border = self.plot.add_line()
        self._border.opts["name"] = "Boundary"
        self._choices = (Choice(), Choice())
        for choice, side in zip(self._choices, ("Horizontal", "Vertical"), strict=True):
            describe(choice, f"{side} feature", f"The feature on the {side.lower()} axis.")
            choice.activated.connect(self._choose)
        self._pair = (0, 1)
        across, up = self._choices
        self._chooser = frame(row(label("Slice along", "muted"), (across, 1), label("and", "muted"), (up, 1)))
        self._slice_note = label("Other features are held at their averages.", "caption")
        self.lay_out(column(self._chooser, self._slice_note, (self.plot, 1), self.legend, gap=4))

    @staticmethod
    def suits(encoding: Encoding) -> bool:
        return len(encoding.classes) > 1 and len(encoding.axes) > 1

    def restyle(self) -> None:
        self._border.setPen(pen(theme.colours().muted, 1.5))
        self.plane = None
        super().restyle()

    def data_changed(self, encoding: Encoding) -> None:
        for choice in self._choices:
            choice.clear()
            choice.addItems([axis.name for axis in encoding.axes])
        self._chooser.setVisible(len(encoding.axes) > 2)
        self._slice_note.setVisible(len(encoding.features) > 2)
        self._pair, self.plane = telling_pair(encoding, self.rows), None

    def _choose(self) -> None:
        across, up = (choice.currentIndex() for choice in self._choices)
        self._pair, self.plane = (across, up) if across != up else self._pair[::-1], None
        self.invalidate()

    def draw(self, encoding: Encoding) -> None:
        plane = self.plane = self.plane or self._draw_rows(encoding)
        if snapshot := self.workspace.snapshot:
            most = PLACES_MOVING if self.workspace.frame.playing else PLACES_STILL
            affordable = (MULTIPLICATIONS / (snapshot.model.blueprint.parameters + 2000 * len(encoding.classes))) ** 0.5
            colours = np.array([_rgb(theme.class_colour(index)) for index in range(len(encoding.classes))])
            places, background = int(np.clip(affordable, 16, most)), _rgb(theme.colours().card)
            self.compute(partial(_regions, snapshot.model, plane, places, colours, background), self._draw_regions)
        elif self.workspace.obstacle:
            self._draw_regions(None)

    def _draw_rows(self, encoding: Encoding) -> Slice:
        axes, rows = encoding.axes, self.rows
        plane = slice_along(tuple(axes[place] for place in self._pair), encoding, rows)
        for choice, place in zip(self._choices, self._pair, strict=True):
            choice.setCurrentIndex(place)
        self.plot.name_axes(*(axis.name for axis in plane.axes))
        self.plot.set_limits(*plane.limits)
        self.dots.setVisible(rows is not None)
        if rows:
            x, y = plane.positions(rows)
            self.dots.display(x, y, rows.held_back, rows.targets)
        self.legend.display(class_keys(encoding) + self.held_back_keys("muted"))
        self._draw_regions(None)
        return plane

    def _draw_regions(self, regions: Regions | None) -> None:
        self.regions = regions
        self._picture.setVisible(regions is not None)
        self._border.setVisible(regions is not None)
        if regions and self.plane:
            (left, right), (bottom, top) = self.plane.limits
            # Each pixel is centred on its place, so the picture overhangs by half a pixel.
            x, y = np.array([right - left, top - bottom]) / (len(regions.picture) - 1) / 2
            self._picture.setImage(regions.picture, levels=None, autoLevels=False)
            self._picture.setRect(QRectF(left, bottom, right - left, top - bottom).adjusted(-x, -y, x, y))
            self._border.setData(*regions.borders.reshape(-1, 2).T, connect="pairs")
        self.plot.update_readout()

    def explain(self, x: float, y: float) -> str:
        if not (self.plane and self.regions and (encoding := self.workspace.encoding)):
            return ""
        xs, ys = self.plane.ticks(len(self.regions.picture))
        chances = self.regions.probabilities[np.abs(ys - y).argmin(), np.abs(xs - x).argmin()]
        likeliest = sorted(zip(chances, class_names(encoding), strict=False), reverse=True)[:3]
        return "\n".join(f"{name}: {chance:.0%}" for chance, name in likeliest)


def _rgb(colour: str) -> Floats:
    shade = QColor(colour)
    return np.array([shade.red(), shade.green(), shade.blue()], np.float64)
