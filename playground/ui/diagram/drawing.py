"""Paints the diagram."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPainterPath, QPen, QTransform

from playground.ui import theme
from playground.ui.diagram.layout import CAPTION, MOST_LABEL, Column, Layout, Spot
from playground.ui.diagram.scene import Scene, Tiles

GRADES = 8  # of a link's width, either side of zero: the links of one grade are drawn in one call
ENLARGED = 124
CENTRED = Qt.AlignmentFlag.AlignCenter


def lines_of(layout: Layout) -> list[np.ndarray]:
    """For each column, its links as sources × units."""
    lines = []
    for column in layout.columns:
        ends = np.empty((0, 0, 2, 2)) if column.links is None else column.links
        lines.append(np.array([QLineF(*each) for each in ends.reshape(-1, 4).tolist()], object).reshape(ends.shape[:2]))
    return lines


def paint_words(painter: QPainter, layout: Layout) -> None:
    """All that stays the same from frame to frame."""
    colours = theme.colours()
    for place, column in enumerate(layout.columns):
        area = column.area
        if place and column.links is None:
            _paint_band(painter, layout.columns[place - 1], column)
        painter.setPen(QColor(colours.muted))
        painter.setFont(theme.font(11))
        caption = painter.fontMetrics().elidedText(column.caption, Qt.TextElideMode.ElideRight, int(layout.stride) - 3)
        painter.drawText(QRectF(area.center().x() - 100, 0, 200, CAPTION - 4), CENTRED, caption)
        if pager := column.pager:
            painter.setPen(QColor(colours.accent))
            painter.drawText(pager.adjusted(-20, 0, 20, 0), CENTRED, f"+{column.tier.units - len(column.units):,}")
        painter.setPen(QColor(colours.ink))
        painter.setFont(theme.font(12))
        for box, label in zip(column.boxes, column.labels, strict=False):
            left, side = (
                (box.right() + 5, Qt.AlignmentFlag.AlignLeft)
                if place
                else (box.left() - 205, Qt.AlignmentFlag.AlignRight)
            )
            fits = painter.fontMetrics().horizontalAdvance(label) <= MOST_LABEL
            telling = label if fits else label.rpartition(": ")[2]  # of "column: category"
            text = painter.fontMetrics().elidedText(telling, Qt.TextElideMode.ElideMiddle, MOST_LABEL)
            painter.drawText(
                QRectF(left, box.top() - 5, 200, box.height() + 10), side | Qt.AlignmentFlag.AlignVCenter, text
            )


def _paint_band(painter: QPainter, before: Column, column: Column) -> None:
    """In the place of links that are too many to draw."""
    start, end, colours = before.area.adjusted(0, 0, 3, 0), column.area.adjusted(-3, 0, 0, 0), theme.colours()
    middle, band = (start.right() + end.left()) / 2, QPainterPath(start.topRight())
    band.cubicTo(QPointF(middle, start.top()), QPointF(middle, end.top()), end.topLeft())
    band.lineTo(end.bottomLeft())
    band.cubicTo(QPointF(middle, end.bottom()), QPointF(middle, start.bottom()), start.bottomRight())
    painter.fillPath(band, QColor(colours.field))
    words = (
        f"{column.skipped} more layer{'s' * (column.skipped > 1)}"
        if column.skipped
        else " · ".join(layer.title for layer in before.tier.folded)
    )
    painter.save()
    painter.translate(middle, end.center().y())
    painter.rotate(-90)
    painter.setPen(QColor(colours.muted))
    painter.setFont(theme.font(11))
    text = painter.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, int(max(start.height(), end.height())))
    painter.drawText(QRectF(-200, -10, 400, 20), CENTRED, text)
    painter.restore()


def paint_network(painter: QPainter, scene: Scene, lines: Sequence[np.ndarray], spot: Spot | None) -> None:
    colours, columns = theme.colours(), scene.layout.columns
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
            painter.setPen(QPen(QColor(colours.ink), 1.6) if chosen else QPen(QColor(colours.faint), 1))
            _paint_tile(painter, tiles.pictures[row], column.boxes[row], smooth=not scene.model.encoding.is_image)
            if tiles.filters:
                _paint_tile(painter, tiles.filters[row], column.filters[row], smooth=False)
    if scene.model.encoding.is_image and scene.model.classes:
        _paint_chances(painter, scene.layout, columns[-1], scene.tiles[-1])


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
    colours = theme.colours()
    for grade in sorted(set(grades.ravel().tolist()), key=abs):
        colour, share = (
            QColor(colours.positive if grade > 0 else colours.negative if grade else colours.faint),
            abs(grade) / GRADES,
        )
        colour.setAlphaF(least + (0.85 - least) * share if grade else max(least, 0.4))
        painter.setPen(QPen(colour, max(1, widest * share**1.3), c=Qt.PenCapStyle.FlatCap))
        painter.drawLines(lines[grades == grade].tolist())


def _paint_chances(painter: QPainter, layout: Layout, column: Column, tiles: Tiles) -> None:
    chances, colours = tiles.values.ravel(), theme.colours()
    painter.setFont(theme.steady_font(11, theme.MEDIUM))
    for box, chance, label in zip(column.boxes, chances, column.labels, strict=True):
        if chance >= 0.05 and layout.blueprint.output_activation in ("softmax", "sigmoid"):
            painter.setPen(QColor(colours.accent))
            left = box.right() + 13 + min(MOST_LABEL, painter.fontMetrics().horizontalAdvance(label))
            painter.drawText(QRectF(left, box.top(), 60, box.height()), Qt.AlignmentFlag.AlignVCenter, f"{chance:.0%}")


def _paint_tile(painter: QPainter, picture: QImage, box: QRectF, smooth: bool) -> None:
    brush = QBrush(picture)
    brush.setTransform(
        QTransform(box.width() / picture.width(), 0, 0, box.height() / picture.height(), box.x(), box.y())
    )
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth or picture.width() > box.width())
    painter.setBrush(brush)
    painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), *(min(6, box.width() / 6),) * 2)


def paint_card(
    painter: QPainter, room: QRectF, beside: QRectF, pictures: Sequence[QImage], lines: Sequence[str], smooth: bool
) -> None:
    """Some pictures, enlarged, over a heading and a few lines. It goes on whichever side has more room."""
    colours = theme.colours()
    painter.setFont(theme.steady_font(12))
    side = int(min(ENLARGED, room.height() - 16 * len(lines) - 26)) if pictures else 0
    width = (
        max(len(pictures) * (side + 6) - 6, *(painter.fontMetrics().horizontalAdvance(line) + 6 for line in lines)) + 16
    )
    card = QRectF(0, 0, min(width, room.width()), side + 6 * bool(side) + 16 * len(lines) + 14)
    left = beside.right() + 10 if beside.center().x() < room.center().x() else beside.left() - 10 - card.width()
    top = beside.center().y() - card.height() / 2
    card.moveTo(
        int(max(0, min(left, room.width() - card.width() - 1))) + 0.5,
        int(max(0, min(top, room.height() - card.height() - 1))) + 0.5,
    )
    painter.setPen(QColor(colours.faint))
    painter.setBrush(QColor(colours.card))
    painter.drawRoundedRect(card, 8, 8)
    for place, picture in enumerate(pictures):
        left = card.center().x() + (place - len(pictures) / 2) * (side + 6) + 3
        _paint_tile(painter, picture, QRectF(int(left), int(card.top()) + 8, side, side), smooth)
    for number, line in enumerate(lines):
        painter.setFont(theme.steady_font(12, theme.REGULAR if number else theme.BOLD))
        painter.setPen(QColor(colours.muted if line.startswith("Click") else colours.ink))
        painter.drawText(
            QRectF(card.left(), card.bottom() - 7 - 16 * (len(lines) - number), card.width(), 16), CENTRED, line
        )
