"""Paints the diagram."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPainterPath, QPen

from playground.data.notes import counted
from playground.ui import theme
from playground.ui.diagram.layout import CAPTION, PROBABILITY, Column, Layout, Spot, label_width
from playground.ui.diagram.scene import Scene, Tiles
from playground.ui.painting.paint import CENTRE, LEFT, RIGHT, colour, fill, outline, signed, write
from playground.ui.painting.pictures import paint_picture

GRADES = 8  # of a link's width, either side of zero: the links of one grade are drawn in one call
ENLARGED = 124
EDIT_HINT = "Click to edit"


def lines_of(layout: Layout) -> list[np.ndarray]:
    """For each column, its links as sources × units."""
    lines = []
    for column in layout.columns:
        ends = np.empty((0, 0, 2, 2)) if column.links is None else column.links
        lines.append(np.array([QLineF(*each) for each in ends.reshape(-1, 4).tolist()], object).reshape(ends.shape[:2]))
    return lines


def paint_words(painter: QPainter, layout: Layout) -> None:
    """All that stays the same from frame to frame."""
    for place, column in enumerate(layout.columns):
        if place and column.links is None:
            _paint_band(painter, layout.columns[place - 1], column)
        head = QRectF(column.area.center().x() - layout.stride / 2 + 1.5, 0, layout.stride - 3, CAPTION - 4)
        write(painter, head, column.caption, CENTRE, "muted", 11, shrink=True)
        if pager := column.pager:
            write(painter, pager, f"+{column.tier.units - len(column.units):,}", CENTRE, "accent", 11)
        for box, label in zip(column.boxes, column.labels, strict=False):
            left = box.right() + 5 if place else box.left() - 5 - layout.label_room
            line = QRectF(left, box.top() - 5, layout.label_room, box.height() + 10)
            if label_width(label) > layout.label_room:
                label = label.rpartition(": ")[2]  # of "column: category"
            write(painter, line, label, LEFT if place else RIGHT)


def _paint_band(painter: QPainter, before: Column, column: Column) -> None:
    """In the place of links that are too many to draw."""
    start, end = before.area.adjusted(0, 0, 3, 0), column.area.adjusted(-3, 0, 0, 0)
    middle, band = (start.right() + end.left()) / 2, QPainterPath(start.topRight())
    band.cubicTo(QPointF(middle, start.top()), QPointF(middle, end.top()), end.topLeft())
    band.lineTo(end.bottomLeft())
    band.cubicTo(QPointF(middle, end.bottom()), QPointF(middle, start.bottom()), start.bottomRight())
    painter.fillPath(band, colour("field"))
    folded = " · ".join(layer.title for layer in before.tier.folded)
    words, length = (
        counted(column.skipped, "more layer") if column.skipped else folded,
        max(start.height(), end.height()),
    )
    size = 11 if end.left() - start.right() > 14 else 9
    painter.save()
    painter.translate(middle, end.center().y())
    painter.rotate(-90)
    write(painter, QRectF(-length / 2, -10, length, 20), words, CENTRE, "muted", size)
    painter.restore()


def paint_network(painter: QPainter, scene: Scene, lines: Sequence[np.ndarray], spot: Spot | None) -> None:
    columns, encoding = scene.layout.columns, scene.model.encoding
    widest = float(np.clip(min(column.boxes[0].width() for column in columns) / 7, 2.5, 6))
    for place, tiles in enumerate(scene.tiles):
        if tiles.strengths is not None:
            grades, lit = (tiles.strengths * GRADES).round().astype(int), _lit(scene.layout, place, spot)
            painter.setOpacity(1 if spot is None else 0.22)
            _paint_links(painter, lines[place], grades, widest)
            painter.setOpacity(1)
            if lit:
                _paint_links(painter, lines[place][lit], grades[lit], widest + 1, least=0.6)
    for place, (column, tiles) in enumerate(zip(columns, scene.tiles, strict=True)):
        for row, unit in enumerate(column.units):
            chosen = spot and (spot.column, spot.unit) == (place, unit)
            painter.setPen(QPen(colour("ink"), 1.6) if chosen else QPen(colour("faint"), 1))
            _paint_tile(painter, tiles.pictures[row], column.boxes[row], smooth=not encoding.is_image)
            if tiles.filters:
                _paint_tile(painter, tiles.filters[row], column.filters[row], smooth=False)
    if encoding.is_image and encoding.classes and scene.layout.blueprint.output_activation in ("softmax", "sigmoid"):
        _paint_outputs(painter, scene.layout, scene.tiles[-1])


def _lit(layout: Layout, place: int, spot: Spot | None) -> tuple[slice, slice] | None:
    """The links into this column that belong to the spot."""
    if spot is None:
        return None
    row = spot.unit - layout.columns[spot.column].units.start
    if spot.column == place and spot.source is not None:
        source = spot.source - layout.columns[place - 1].units.start
        return slice(source, source + 1), slice(row, row + 1)
    if spot.column == place:
        return slice(None), slice(row, row + 1)
    return (slice(row, row + 1), slice(None)) if spot.column == place - 1 and spot.source is None else None


def _paint_links(painter: QPainter, lines: np.ndarray, grades: np.ndarray, widest: float, least: float = 0.2) -> None:
    """`least` is the opacity of the weakest."""
    for grade in sorted(set(grades.ravel().tolist()), key=abs):
        share = abs(grade) / GRADES
        shade = signed(grade, least + (0.85 - least) * share) if grade else colour("faint", max(least, 0.4))
        painter.setPen(QPen(shade, max(1, widest * share**1.3), c=Qt.PenCapStyle.FlatCap))
        painter.drawLines(lines[grades == grade].tolist())


def _paint_outputs(painter: QPainter, layout: Layout, tiles: Tiles) -> None:
    """Sigmoids need not add up to one, so only a softmax's are written as percentages."""
    column, style = layout.columns[-1], ".0%" if layout.blueprint.output_activation == "softmax" else ".2f"
    for box, output, label in zip(column.boxes, tiles.values.ravel(), column.labels, strict=True):
        if output >= 0.05:
            left = box.right() + 10 + min(layout.label_room, label_width(label))
            line = QRectF(left, box.top(), PROBABILITY, box.height())
            write(painter, line, format(output, style), LEFT, "accent", 11, theme.MEDIUM)


def _paint_tile(painter: QPainter, picture: QImage, box: QRectF, smooth: bool) -> None:
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth or picture.width() > box.width())
    paint_picture(painter, picture, box.adjusted(0.5, 0.5, -0.5, -0.5), min(6, box.width() / 6))


def paint_card(
    painter: QPainter, room: QRectF, beside: QRectF, pictures: Sequence[QImage], lines: Sequence[str], smooth: bool
) -> None:
    """Some pictures, enlarged, over a heading and a few lines. It goes on whichever side has more room."""
    side = int(min(ENLARGED, room.height() - 16 * len(lines) - 26)) if pictures else 0
    width = max(len(pictures) * (side + 6) - 6, *(1.08 * label_width(line) for line in lines)) + 16  # bold is wider
    card = QRectF(0, 0, min(width, room.width()), side + 6 * bool(side) + 16 * len(lines) + 14)
    left = beside.right() + 10 if beside.center().x() < room.center().x() else beside.left() - 10 - card.width()
    top = beside.center().y() - card.height() / 2
    card.moveTo(
        int(max(0, min(left, room.width() - card.width() - 1))) + 0.5,
        int(max(0, min(top, room.height() - card.height() - 1))) + 0.5,
    )
    fill(painter, card, colour("card"), 8)
    outline(painter, card, "faint", 1, 8)
    for place, picture in enumerate(pictures):
        left = card.center().x() + (place - len(pictures) / 2) * (side + 6) + 3
        _paint_tile(painter, picture, QRectF(int(left), int(card.top()) + 8, side, side), smooth)
    for number, line in enumerate(lines):
        box = QRectF(card.left() + 4, card.bottom() - 7 - 16 * (len(lines) - number), card.width() - 8, 16)
        shade = "muted" if line == EDIT_HINT else "ink"
        write(painter, box, line, CENTRE, shade, 12, theme.REGULAR if number else theme.BOLD)
