"""The base of the views that shade a plane by the network's answers: over two features, or two principal components."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray

from playground.analysis.names import column_label
from playground.analysis.sampling import affordable_places
from playground.analysis.shown_rows import ShownRows
from playground.analysis.slices import Component, Slice, principal_slice, slice_along
from playground.data import Encoding
from playground.data.tables.column import Floats
from playground.ui import theme
from playground.ui.controls.widgets import Choice, Item, Line, column, describe, frame, label, row, show_text, toggle
from playground.ui.files.view_saving import Sheet
from playground.ui.panels.train.brush import Brush
from playground.ui.panels.train.rows_view import RowsView
from playground.ui.plots import Key, Legend
from playground.ui.plots.shading import Shading
from playground.ui.state.workspace import Workspace

MULTIPLICATIONS = 2e9  # for one picture: a larger network gets a coarser grid
PLACES_MOVING, PLACES_STILL = 64, 200  # along each side
ROOM_FOR_COUNT = 100  # pixels of the legend

# From the answers over a grid, and its ticks, to a picture and some lines. It runs off the GUI thread.
Shader = Callable[[NDArray[np.floating], Floats, Floats], tuple[NDArray[np.uint8], Floats]]


@dataclass(frozen=True)
class Regions:
    answers: NDArray[np.floating]
    picture: NDArray[np.uint8]
    borders: Floats
    rows: ShownRows | None
    row_answers: NDArray[np.floating]  # from all of each row's features, wherever it lies on the plane


def _sheet(encoding: Encoding, plane: Slice, rows: ShownRows | None, regions: Regions | None) -> Sheet:
    """The rows, and then the answer at each place on the grid."""
    headings = [f"Probability of {name}" for name in encoding.classes] or ["Prediction"]
    yield ["Series", *(axis.name for axis in plane.axes), encoding.target_name, *headings]
    if rows:
        truths = [encoding.classes[int(t)] for t in rows.targets] if encoding.classes else None
        parts = ["Validation" if held else "Training" for held in rows.held_back]
        yield from zip(parts, *plane.positions(rows), truths or encoding.decode_targets(rows.targets), strict=True)
    if regions:
        places = np.meshgrid(*plane.ticks(len(regions.picture)))
        grid = np.dstack([*places, regions.answers]).reshape(places[0].size, -1)
        yield from (["Grid", x, y, "", *answers] for x, y, *answers in map(np.ndarray.tolist, grid))


class PlaneView(RowsView):
    def __init__(self, workspace: Workspace, *tools: Item) -> None:
        super().__init__(workspace, grid=False)
        self.plane: Slice | None = None
        self.regions: Regions | None = None
        self._drawn: Slice | None = None
        self._picture = Shading(self.plot)
        self.plot.tighten()
        self._invitation = self.plot.add(pg.TextItem("Click or drag here to paint", anchor=(0.5, 0.5)))
        self._invitation.setFont(theme.font())
        self.border = self.plot.add_line()
        self._choices = (Choice(), Choice())
        for choice, side in zip(self._choices, ("Horizontal", "Vertical"), strict=True):
            describe(choice, f"{side} feature", f"The feature on the {side.lower()} axis.")
            choice.activated.connect(self._choose_pair)
        help = "Plot along the two principal components: the blends of all the numbers in which the rows differ most."
        self._components = toggle("PCA", help, self._choose_components, "feature")
        self._components.setAccessibleName("Principal components")
        self._chooser = frame(row(*((choice, 1) for choice in self._choices), self._components, gap=4))
        self._chooser.hide()  # until there is data to choose among
        self._slice_note, self._sample_note = Line("caption"), label(kind="caption")
        self._overflow = Legend()
        self.plot.plotItem.vb.sigResized.connect(self._resized)
        self.brush = Brush(workspace, self.plot)
        notes = row((self._slice_note, 1), self._sample_note)
        parts = self.brush, self._chooser, notes, (self.plot, 1), self.legend, self._overflow
        self.lay_out(column(*parts, gap=3), *tools)

    def shader(self, encoding: Encoding) -> Shader:
        raise NotImplementedError

    def draw_rows(self, rows: ShownRows, x: Floats, y: Floats) -> None:
        raise NotImplementedError

    def keys(self, encoding: Encoding) -> tuple[list[Key], list[Key]]:
        """For the answers, and for the kinds of row. They share a line if there is room."""
        raise NotImplementedError

    def show_regions(self, regions: Regions | None) -> None:
        self.regions = regions
        self._picture.setVisible(regions is not None)
        self.border.setVisible(regions is not None)
        if regions and self.plane:
            self._picture.display(regions.picture, self.plane.limits)
            self.border.setData(*regions.borders.reshape(-1, 2).T, connect="pairs")
        if self.plotted:
            first, second = self.keys(self.plotted.encoding)
            # The count of wrong rows always gets its room, so that the plot does not jump as it changes.
            needed = self.legend.width_of([*first, *self.held_back_keys("ink")]) + ROOM_FOR_COUNT
            apart = bool(first) and needed > self.legend.width()
            self.legend.display(first if apart else first + second)
            self._overflow.display(second)
            self._overflow.setVisible(apart)

    def answer_at(self, x: float, y: float) -> NDArray[np.floating] | None:
        if not (self.plane and self.regions):
            return None
        xs, ys = self.plane.ticks(len(self.regions.picture))
        answer: NDArray[np.floating] = self.regions.answers[np.abs(ys - y).argmin(), np.abs(xs - x).argmin()]
        return answer

    def numbers(self) -> Sheet:
        return _sheet(self.plotted.encoding, self.plane, self.rows, self.regions) if self.plane and self.plotted else []

    def restyle(self) -> None:
        self.plot.plotItem.vb.setBackgroundColor(theme.colours().field)
        self._invitation.setColor(theme.colours().muted)
        self._drawn = None
        super().restyle()

    def tell_sample(self, text: str) -> None:
        show_text(self._sample_note, text)  # the heading has no room for it

    def data_changed(self, encoding: Encoding) -> None:
        for choice in self._choices:
            choice.clear()
            choice.addItems([column_label(axis.name) for axis in encoding.axes])
        self._chooser.setVisible(len(encoding.axes) > 2)
        self._components.setVisible(self.rows is not None)
        self._slice_note.setVisible(len(encoding.features) > 2)
        self._drawn = None

    def draw(self, encoding: Encoding) -> None:
        assert self.plotted and self.plotted.slice
        if self.plotted.slice is not self._drawn or self.plane is None:
            self._drawn, size = self.plotted.slice, self.plot.plotItem.vb.size()
            shape = max(size.width(), 1) / max(size.height(), 1)
            self._show_plane(self._drawn.widened(shape) if self.plotted.is_generated else self._drawn)
        plane, rows, snapshot = self.plane, self.rows, self.workspace.snapshot
        assert plane
        if not snapshot:
            # Where a new network is about to take the old one's place, a blank frame would only flicker.
            if self.workspace.obstacle or self.workspace.engine_progress is not None:
                self.show_regions(None)
            return
        model, shader = snapshot.model, self.shader(encoding)
        most = PLACES_MOVING if self.workspace.frame.playing or self.workspace.past else PLACES_STILL
        places = affordable_places(model.blueprint, 16, most, MULTIPLICATIONS)

        def find_regions() -> Regions:
            grid = plane.inputs(model.encoding, places)
            answers = np.nan_to_num(model.answers(np.concatenate([grid, rows.inputs]) if rows else grid))
            over = answers[: len(grid)].reshape(places, places, *answers.shape[1:])
            return Regions(over, *shader(over, *plane.ticks(places)), rows, answers[len(grid) :])

        def show(regions: Regions) -> None:
            if self._lies_on(plane):
                self.show_regions(regions)

        self.compute(find_regions, show)

    def _lies_on(self, plane: Slice) -> bool:
        return bool(self.plane and (self.plane.limits, self.plane.axes) == (plane.limits, plane.axes))

    def _resized(self) -> None:
        if self.plotted and self.plotted.is_generated:
            self.plotted.refit()
        self._drawn = None
        self.invalidate()

    def _show_plane(self, plane: Slice) -> None:
        same, self.plane = self._lies_on(plane), plane
        blended = isinstance(plane.axes[0], Component)
        self._components.setChecked(blended)
        for choice, axis in zip(self._choices, plane.axes, strict=True):
            choice.setEnabled(not blended)
            choice.setCurrentText(column_label(axis.name))
        self._slice_note.setText(f"Other {'components' if blended else 'features'} are at their averages.")
        self.plot.name_axes(*(axis.name for axis in plane.axes))
        self.plot.set_limits(*plane.limits)
        self.dots.setVisible(self.rows is not None)
        self._invitation.setVisible(self.rows is not None and not self.rows.total)
        if self.rows:
            self.draw_rows(self.rows, *plane.positions(self.rows))
        # Under the brush or a slider, the last shading stays until the next is ready.
        self.show_regions(self.regions if same else None)

    def _choose_pair(self) -> None:
        assert self.plotted and self.plane
        axes = tuple(self.plotted.encoding.axes[choice.currentIndex()] for choice in self._choices)
        if axes[0] == axes[1]:
            axes = tuple(axis for axis in reversed(self.plane.axes) if not isinstance(axis, Component))
        self.workspace.look_along(self.plotted, slice_along(axes, self.plotted.encoding, self.rows))

    def _choose_components(self) -> None:
        plotted, rows = self.plotted, self.rows
        self.workspace.analyst.cancel(self._components)
        if plotted and rows and self._components.isChecked():
            self.workspace.analyst.submit(
                self._components,
                lambda: principal_slice(plotted.encoding, rows),
                lambda plane: self.workspace.look_along(plotted, plane),
            )
        else:
            self._choose_pair()
