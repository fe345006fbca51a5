"""How each layer rearranges the data."""

import math
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPixmap

from playground.analysis.inside.projection import Projection, project_layers
from playground.analysis.inside.working import figure
from playground.analysis.listing import shortened
from playground.analysis.names import INPUT, answer_name, input_names, layer_name, output_names, row_text
from playground.analysis.sampling import affordable_rows, sample
from playground.analysis.shown_rows import padded_range
from playground.data import Dataset, Encoding, Part
from playground.experiment import Blueprint
from playground.run import Snapshot
from playground.ui import theme
from playground.ui.controls.widgets import column, label
from playground.ui.files.view_saving import Sheet
from playground.ui.painting.paint import CENTRE, LEFT, RIGHT, colour, fill, outline, write
from playground.ui.painting.painted_area import PaintedArea
from playground.ui.painting.pictures import image_of
from playground.ui.panels.inspect.controls import InsideView, about_layer
from playground.ui.plots import Key, Legend, class_keys, paint_marker
from playground.ui.state.workspace import Workspace

MOST_ROWS = 400
HEAD, AXIS, GAP, LOWEST = 22, 18, 14, 190
REACH = 14  # pixels within which the pointer finds a dot
LEVELS = ("#8449b8", "#3f7fc4", "#21a79c", "#7cc94f", "#e8b400")  # for a numeric target, from low to high
ABOUT = "Each dot is one row, placed by a layer's outputs. Training moves the dots until {}."
ABOUT_WIDE_LAYERS = (
    " A wide layer is seen along the two directions in which they spread most, each with its share of the spread."
)


@dataclass(frozen=True, eq=False)
class Arrangement:
    blueprint: Blueprint
    encoding: Encoding
    rows: Part
    projections: list[Projection]

    def groups(self) -> tuple[np.ndarray, list[Key]]:
        """Each row's class, or which fifth of the range its target is in; and the looks of those."""
        if self.encoding.classes:
            return self.rows.targets.astype(int), class_keys(self.encoding)
        targets = self.encoding.decode_targets(self.rows.targets)
        edges = np.linspace(targets.min(), targets.max(), len(LEVELS) + 1)
        names = [f"{figure(low, 3)} to {figure(high, 3)}" for low, high in pairwise(edges)]
        names[0] = f"{shortened(self.encoding.target_name, 20)}: {names[0]}"
        keys = [(name, shade, "o") for name, shade in zip(names, LEVELS, strict=True)]
        return np.digitize(targets, edges[1:-1]), keys

    def axes(self, projection: Projection) -> tuple[str, str]:
        if projection.width > 2:
            across, up = projection.shares
            return f"Direction 1 ({across:.0%})", f"Direction 2 ({up:.0%})"
        names = ["Unit 1", "Unit 2"]
        if projection.layer == len(self.blueprint.layers) - 1:
            names = [f"Sum for {name}" for name in output_names(self.encoding, projection.width)]
        elif projection.layer == INPUT and not self.encoding.is_image:
            names = input_names(self.encoding)
        return names[0], names[1] if projection.width == 2 else "Right answer"

    def points(self, projection: Projection) -> np.ndarray:
        """A layer with one output leaves the other axis free for the target."""
        if projection.width > 1:
            return projection.points
        targets = self.rows.targets if self.encoding.classes else self.encoding.decode_targets(self.rows.targets)
        return np.column_stack([projection.points[:, 0], targets])

    def sheet(self) -> Sheet:
        yield ["Layer", "Right answer", "Across", "Up"]
        for projection in self.projections:
            for target, point in zip(self.rows.targets, self.points(projection).tolist(), strict=True):
                yield [layer_name(self.blueprint, projection.layer), answer_name(self.encoding, target), *point]


@cache
def _stamp(shade: str, marker: str, size: int, ratio: float) -> QPixmap:
    stamp = QPixmap(round((size + 2) * ratio), round((size + 2) * ratio))
    stamp.setDevicePixelRatio(ratio)
    stamp.fill(Qt.GlobalColor.transparent)
    with QPainter(stamp) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setOpacity(0.85)
        paint_marker(painter, QPointF(size / 2 + 1, size / 2 + 1), shade, marker, size)
    return stamp


class Scatters(PaintedArea):
    def __init__(self) -> None:
        super().__init__("Layer by layer", "Point at a dot, or press left or right, to find one row in every layer.")
        self.arrangement: Arrangement | None = None
        self.pointed: int | None = None  # a row
        self._beside = QPointF()  # where its values are written

    def _grid(self) -> tuple[int, float]:
        count = len(self.arrangement.projections) if self.arrangement else 1
        columns = 2 if count == 4 else 4 if count in (7, 8) else min(count, 3)
        fitting = (self.height() + GAP) // math.ceil(count / columns)
        return columns, max(LOWEST, min(fitting, self.width() / columns + HEAD + GAP))

    def extent(self) -> float:
        columns, pitch = self._grid()
        return math.ceil(len(self.arrangement.projections) / columns) * pitch - GAP if self.arrangement else 0

    def panes(self) -> list[tuple[Projection, QRectF, np.ndarray]]:
        """Those in sight, each with its plotting area and where its rows are drawn."""
        if (shown := self.arrangement) is None:
            return []
        (columns, pitch), panes = self._grid(), []
        width, top = (self.area.width() + GAP) / columns, max(0, self.height() - self.extent()) / 2 - self.scrolled
        for at, projection in enumerate(shown.projections):
            box = QRectF(at % columns * width, top + at // columns * pitch, width - GAP, pitch - GAP)
            if box.intersects(self.area):
                box, (x, y) = box.adjusted(AXIS, HEAD, 0, -AXIS), shown.points(projection).T
                x = np.interp(x, padded_range(x), (box.left(), box.right()))
                y = np.interp(y, padded_range(y), (box.bottom(), box.top()))
                panes.append((projection, box, np.column_stack([x, y])))
        return panes

    def draw(self, painter: QPainter) -> None:
        if (shown := self.arrangement) is None:
            return
        groups, keys = shown.groups()
        size = 16 if len(groups) <= 20 else 9 if len(groups) <= 150 else 7
        stamps = {group: _stamp(*keys[group][1:], size, self.devicePixelRatioF()) for group in set(groups.tolist())}
        for projection, box, spots in self.panes():
            self._draw_pane(painter, shown, projection, box)
            for (x, y), group in zip((spots - size / 2 - 1).round().astype(int).tolist(), groups.tolist(), strict=True):
                painter.drawPixmap(x, y, stamps[group])
            if self.pointed is not None:
                centre, ring = QPointF(*spots[self.pointed]), size / 2 + 6
                halo = QRectF(centre.x() - ring, centre.y() - ring, 2 * ring, 2 * ring)
                fill(painter, halo, colour("card"), ring)
                outline(painter, halo, "ink", 2, ring)
                _, shade, marker = keys[groups[self.pointed]]
                paint_marker(painter, centre, shade, marker, size + 2)
        if self.pointed is not None:
            self._draw_row(painter, shown, self.pointed)

    def _draw_pane(self, painter: QPainter, shown: Arrangement, projection: Projection, box: QRectF) -> None:
        blueprint, layer = shown.blueprint, projection.layer
        fill(painter, box, colour("field", 0.6), 8)
        head, foot = (
            QRectF(box.x(), box.y() - HEAD, box.width(), HEAD),
            QRectF(box.x(), box.bottom(), box.width(), AXIS),
        )
        width = write(painter, head, layer_name(blueprint, layer), LEFT, "ink", 13, theme.BOLD)
        about = "Weighted sums" if layer == len(blueprint.layers) - 1 else about_layer(blueprint, layer)
        write(painter, head.adjusted(width + 8, 0, 0, 0), about, LEFT, "muted", 11, shrink=True)
        (across, up), (x, y) = shown.axes(projection), shown.points(projection).T
        _draw_axis(painter, foot, across, x if projection.width <= 2 else None)
        numeric = projection.width == 1 and not shown.encoding.classes
        painter.save()
        painter.translate(box.x() - AXIS, box.bottom())
        painter.rotate(-90)
        _draw_axis(painter, QRectF(0, 0, box.height(), AXIS), up, y if projection.width == 2 or numeric else None)
        painter.restore()

    def _draw_row(self, painter: QPainter, shown: Arrangement, row: int) -> None:
        encoding, inputs = shown.encoding, shown.rows.inputs[row]
        lines = [] if encoding.is_image else row_text(encoding, inputs)
        box = QRectF(0, 0, 104 if encoding.is_image else 200, 32 + (88 if encoding.is_image else 16 * len(lines)))
        fits = self._beside.x() + 16 + box.width() < self.area.width()
        left = self._beside.x() + (16 if fits else -16 - box.width())
        box.moveTo(left, max(1, min(self._beside.y() + 12, self.area.height() - box.height() - 1)))
        fill(painter, box, colour("card"), 8)
        outline(painter, box, "faint", 1, 8)
        text = QRectF(box.x() + 10, box.y() + 6, box.width() - 20, 16)
        write(painter, text, answer_name(encoding, shown.rows.targets[row]), weight=theme.BOLD)
        for place, (name, value) in enumerate(lines, 1):
            width = write(painter, text.translated(0, 16 * place + 3), shortened(value, 16), RIGHT)
            write(painter, text.translated(0, 16 * place + 3).adjusted(0, 0, -width - 8, 0), name, shade="muted")
        if encoding.is_image:
            picture = image_of(inputs.reshape(encoding.input_shape))
            scale = 84 / max(picture.width(), picture.height())
            painter.drawImage(
                QRectF(text.x(), text.y() + 20, picture.width() * scale, picture.height() * scale), picture
            )

    def point_at(self, point: QPointF | None) -> None:
        before, self.pointed = self.pointed, None
        for _, box, spots in self.panes() if point else ():
            if point and box.contains(point):
                distances = np.hypot(*(spots - (point.x(), point.y())).T)
                self._beside, self.pointed = point, int(distances.argmin()) if distances.min() < REACH else None
        if self.pointed != before:
            self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        by = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if not (by and (panes := self.panes())):
            super().keyPressEvent(event)
            return
        spots = panes[0][2]
        self.pointed = 0 if self.pointed is None else (self.pointed + by) % len(spots)
        self._beside = QPointF(*spots[self.pointed])
        self.viewport().update()

    def numbers(self) -> Sheet:
        return self.arrangement.sheet() if self.arrangement else []


def _draw_axis(painter: QPainter, box: QRectF, name: str, values: np.ndarray | None) -> None:
    """Values are given where they mean something by themselves, with as many figures as tell the ends apart."""
    taken = 0.0
    if values is not None:
        low, high, ends = values.min(), values.max(), box.adjusted(6, 0, -6, 0)
        figures = next((count for count in (2, 3, 4) if figure(low, count) != figure(high, count)), 2)
        figures = max(figures, min(len(f"{max(-low, high):.0f}"), 6))  # so that 250 is not 2.5e2
        sides = (LEFT, low), (RIGHT, high)
        taken = 10 + max(write(painter, ends, figure(value, figures), side, "muted", 10) for side, value in sides)
    write(painter, box.adjusted(taken, 0, -taken, 0), name, CENTRE, "muted", 11)


class SpacesView(InsideView):
    heading = "How each layer rearranges the data"
    least_rest = 0.3

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.scatters, self._legend, self._about = Scatters(), Legend(), label(wrap=True)
        self.lay_out(column(self._about, (self.scatters, 1), self._legend, gap=8))
        self._subject: tuple[Dataset, Blueprint] | None = None
        self.hint("Preparing the network…")

    def look(self, dataset: Dataset, snapshot: Snapshot) -> None:
        model, shown = snapshot.model, self.scatters.arrangement
        same = shown if (dataset, model.blueprint) == self._subject else None
        rows = same.rows if same else sample(dataset.train, affordable_rows(model.blueprint, MOST_ROWS, budget=12))

        def show(projections: list[Projection]) -> None:
            self.hint("")
            self._subject = dataset, model.blueprint
            self.scatters.arrangement = Arrangement(model.blueprint, dataset.encoding, rows, projections)
            self.scatters.pointed = self.scatters.pointed if same else None
            self.scatters.redraw()
            self._legend.display(self.scatters.arrangement.groups()[1])
            self.note.setText(
                f"{len(rows):,} of {len(dataset.train):,} training rows" * (len(rows) < len(dataset.train))
            )
            classes, wide = dataset.encoding.classes, any(each.width > 2 for each in projections)
            aim = "straight lines can part the classes" if classes else "they lie in order of their target"
            self._about.setText(ABOUT.format(aim) + ABOUT_WIDE_LAYERS * wide)

        self.compute(partial(project_layers, model, rows.inputs, same.projections if same else []), show)
