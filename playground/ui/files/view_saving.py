"""Any card or plot as a PNG picture, and its numbers as CSV.

A widget offers numbers by having a method `numbers` that returns a `Sheet`. Every `Plot` has one. A card that has none
of its own offers those of the widgets inside it.
"""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QPoint, Qt
from PySide6.QtGui import QImage, QPen, QRegion
from PySide6.QtWidgets import QMenu, QWidget

from playground.files.spreadsheet import Lines, write_csv
from playground.storage import write_atomically
from playground.ui.controls.widgets import action
from playground.ui.files.filing import filing_of

# A line of names, then lines of cells. It is read later and on another thread, so it must not refer to a widget.
Sheet = Iterable[Lines]

SHARPNESS = 2  # pixels of a saved picture for each of the screen's, at least
UNSAVED = "unsaved"  # a property of the controls that a saved picture leaves out


def fill_menu(menu: QMenu, subject: QWidget) -> None:
    menu.clear()
    menu.setToolTipsVisible(True)
    help = "As it looks now, at twice the size."
    action(menu, "Save the picture as PNG…", help, partial(_save_picture, subject), icon="image-outline")
    inside = (part for part in subject.findChildren(QWidget) if part.isVisible() and hasattr(part, "numbers"))
    sources = [subject] if hasattr(subject, "numbers") else list(inside)
    for source in sources:
        text = f"Save the numbers as CSV: {source.accessibleName()}…" if sources[1:] else "Save the numbers as CSV…"
        action(menu, text, "For a spreadsheet to open.", partial(save_numbers, source), icon="table")


def picture_of(subject: QWidget) -> QImage:
    scale = max(SHARPNESS, subject.devicePixelRatioF())
    image = QImage(subject.size() * scale, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(scale)
    image.fill(Qt.GlobalColor.transparent)
    parts = [part for part in (subject, *subject.findChildren(QWidget)) if part.isVisible()]
    controls = [part for part in parts if part.property(UNSAVED)]
    items = [item for part in parts if isinstance(part, pg.GraphicsView) for item in part.scene().items()]
    dots = [item for item in items if isinstance(item, pg.ScatterPlotItem)]
    # pyqtgraph's pens are measured in the screen's pixels, and its markers stamped from copies made for them.
    pens = [item.opts["pen"] for item in items if isinstance(item, pg.PlotCurveItem | pg.ScatterPlotItem)]
    pens += [pen for item in dots for pen in item.data["pen"]]
    widths = [(pen, pen.widthF()) for pen in pens if isinstance(pen, QPen) and pen.isCosmetic()]
    focused = subject.window().focusWidget()

    def dress(saving: bool) -> None:
        for control in controls:
            control.setVisible(not saving)
        for item in dots:
            item.setExportMode(saving, {"antialias": True})
        for pen, width in widths:
            pen.setWidthF(width * scale / subject.devicePixelRatioF() if saving else width)

    dress(True)
    subject.render(image, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)
    dress(False)
    if focused:
        focused.setFocus()
    return image


def _save_picture(subject: QWidget) -> None:
    image = picture_of(subject)

    def write(path: Path) -> None:
        content = QBuffer()
        image.save(content, "PNG")  # type: ignore[call-overload]
        write_atomically(path, bytes(content.data().data()))

    _ask_where(subject, "picture", ".png", write)


def save_numbers(source: Any) -> None:
    sheet: Sheet = source.numbers()
    _ask_where(source, "numbers", ".csv", partial(write_csv, sheet))


def _ask_where(subject: QWidget, noun: str, suffix: str, write: Callable[[Path], None]) -> None:
    filing_of(subject).save_view(noun, subject.accessibleName(), suffix, write)
