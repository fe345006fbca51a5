"""What the network sees: each stage from the drawing to its input, what decided the answer, and ways to distort it."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QSlider, QWidget

from playground.reader import Reading, saliency
from playground.ui import theme
from playground.ui.controls.widgets import STRETCH, button, column, describe, frame, grid, label, row, toggle
from playground.ui.files.view_saving import Sheet
from playground.ui.panels.draw.ink import ink_image, overlay_image, paint_pixels
from playground.ui.panels.draw.page import Page
from playground.ui.panels.draw.state import DrawState

CAPTIONS = ("As drawn", "Fitted to a box", "Centred by mass", "Its input", "What decided")
CAPTION_HEIGHT, APART = 22, 14
DISTORTIONS = {  # name: least, most, unit, help
    "Right": (-10, 10, " px", "Shift the picture sideways. A dense network minds far more than a convolutional one."),
    "Down": (-10, 10, " px", "Shift the picture up or down."),
    "Rotate": (-180, 180, "°", "Turn the picture clockwise. A network knows only the angles that it was trained on."),
    "Noise": (0, 100, "%", "Add random grain."),
}


class Stages(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.pictures: list[QImage] = []
        self.saliency = np.zeros((0, 0))
        self._answer, self._skipped = "", False
        help = "The last picture colours the ink that spoke for the answer, and the ink that spoke against it."
        describe(self, "Stages", help)

    def display(self, reading: Reading | None, shares: np.ndarray, normalised: bool) -> None:
        sight = reading.sight if reading else None
        inks = (sight.drawn, sight.fitted, sight.centred, sight.seen) if sight else ()
        self.pictures = [*map(ink_image, inks), *([overlay_image(sight.seen, shares)] if sight else [])]
        self.saliency, self._skipped, self._answer = shares, not normalised, reading.answer if reading else ""
        self.update()

    def numbers(self) -> Sheet:
        return [
            ("Row", "Column", "Saliency"),
            *((y + 1, x + 1, float(v)) for (y, x), v in np.ndenumerate(self.saliency)),
        ]

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, room, middle = theme.colours(), (self.width() + APART) / len(CAPTIONS), Qt.AlignmentFlag.AlignCenter
        side = min(room - APART, self.height() - 2 * CAPTION_HEIGHT)
        top = (self.height() - side) / 2
        with QPainter(self) as painter:
            for place, caption in enumerate(CAPTIONS):
                box = QRectF(place * room + (room - APART - side) / 2, top, side, side)
                painter.setOpacity(0.25 if self._skipped and place in (1, 2) else 1)
                paint_pixels(
                    painter, self.pictures[place] if self.pictures else ink_image(np.zeros((1, 1), np.uint8)), box
                )
                painter.setFont(theme.font(12))
                painter.setPen(QColor(colours.muted))
                painter.drawText(
                    QRectF(box.x() - APART, top - CAPTION_HEIGHT, side + 2 * APART, CAPTION_HEIGHT), middle, caption
                )
                if place:
                    painter.drawText(QRectF(place * room - APART, top, APART, side), middle, "›")
            painter.setFont(theme.font(11, theme.MEDIUM))
            keys = (
                [
                    (f"for {self._answer}" if len(self._answer) <= 5 else "for", colours.positive),
                    ("against", colours.negative),
                ]
                if self.pictures
                else []
            )
            for half, (text, colour) in enumerate(keys):
                painter.setPen(QColor(colour))
                painter.drawText(
                    QRectF(box.x() + half * side / 2, box.bottom(), side / 2, CAPTION_HEIGHT), middle, text
                )


class SightPage(Page):
    heading = "What the network sees"

    def __init__(self, state: DrawState) -> None:
        super().__init__(state)
        self.stages = Stages()
        help = "Fit and centre the drawing as MNIST's digits were. Without it, try a small digit in a corner."
        self._normalise = toggle("Normalise", help, self._adjust)
        self._normalise.setChecked(True)
        self._sliders, controls = dict[str, QSlider](), grid(8, 6)
        for line, (name, (least, most, unit, help)) in enumerate(DISTORTIONS.items()):
            slider = self._sliders[name] = QSlider(Qt.Orientation.Horizontal)
            slider.setRange(least, most)
            describe(slider, name, help)
            figure = label(f"0{unit}", "caption")
            figure.setFixedWidth(40)
            slider.valueChanged.connect(_showing(figure.setText, unit))
            slider.valueChanged.connect(self._adjust)
            for place, part in enumerate((label(name, "caption"), slider, figure)):
                controls.addWidget(part, line, place)
        reset = button("Reset", "Undo the shift, the turn and the noise.", self._reset, kind="link")
        side = frame(column(STRETCH, row(self._normalise, STRETCH, reset), controls, STRETCH))
        side.setFixedWidth(220)
        self.lay_out(row((self.stages, 1), side, gap=24))

    def _reset(self) -> None:
        for slider in self._sliders.values():
            slider.setValue(0)

    def _adjust(self) -> None:
        right, down, turn, noise = (slider.value() for slider in self._sliders.values())
        self.state.adjust(normalise=self._normalise.isChecked(), shift=(right, down), rotation=turn, noise=noise / 100)

    def refresh(self) -> None:
        normalised = self.state.lens.normalise
        if not self.state.first:
            self.stages.display(None, np.zeros((0, 0)), normalised)
            return
        model, reading = self.state.first
        self.compute(
            lambda: saliency(model, reading.inputs, reading.answer),
            lambda shares: self.stages.display(reading, shares, normalised),
        )


def _showing(show: Callable[[str], None], unit: str) -> Callable[[int], None]:
    return lambda value: show(f"{value}{unit}".replace("-", "−"))
