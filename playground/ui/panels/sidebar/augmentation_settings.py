"""The settings of augmentation, under a preview of what they do to some training pictures."""

from functools import partial

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from playground.data import Dataset
from playground.experiment import Augmentation
from playground.ui import theme
from playground.ui.controls.forms import FoldedForm
from playground.ui.controls.widgets import button, column, describe, scroll_to_soon, section, tool
from playground.ui.painting.pictures import image_of, paint_picture
from playground.ui.state.workspace import Workspace

ROWS, COPIES = 2, 6
SIDE = 40


def usual_amounts(dataset: Dataset) -> Augmentation:
    """Gentle enough for most pictures."""
    return Augmentation(shift=max(1, round(min(dataset.encoding.input_shape[:2]) / 14)), rotation=10, scale=0.1)


def preview(dataset: Dataset, settings: Augmentation, page: int) -> NDArray[np.uint8]:
    """A few training pictures, each followed by distorted copies, from the kernel that training uses."""
    from playground.engine.augmentation import distort  # Numba takes a while to import

    shape = dataset.encoding.input_shape
    count = len(dataset.train)
    originals = dataset.train.inputs[
        (page + np.arange(ROWS) * count // ROWS) % count
    ]  # a folder's are in order of class
    copies = np.rint(255 * distort(originals.repeat(COPIES, axis=0), shape, settings, seed=page))
    return np.hstack([originals.reshape(ROWS, 1, *shape), copies.reshape(ROWS, COPIES, *shape)]).astype(np.uint8)


class Strip(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.pictures: list[list[QImage]] = []
        self.setFixedHeight(ROWS * (SIDE + 4) - 2)
        describe(self, "Augmentation preview", "On the left, a training picture. Beside it, what training may see.")

    def display(self, pixels: NDArray[np.uint8]) -> None:
        self.pictures = [[image_of(picture) for picture in line] for line in pixels]
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        step = (self.width() - SIDE - 10) / COPIES
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for down, line in enumerate(self.pictures):
                for across, picture in enumerate(line):
                    left = 1 + round(across * step) + 8 * bool(across)
                    painter.setPen(Qt.PenStyle.NoPen if across else QPen(QColor(theme.colours().accent), 2))
                    paint_picture(painter, picture, QRectF(left, 1 + down * (SIDE + 4), SIDE, SIDE))


class AugmentationSettings(QWidget):
    """Shown only for pictures."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._page = 0
        self._previewed: tuple[Dataset, Augmentation, int] | None = None
        self._last = Augmentation()  # what was turned off
        self.strip = Strip()
        self._form = FoldedForm(Augmentation.controls(), self._edit)
        more = self._form.link("augmentation")
        more.clicked.connect(self._sync)
        self._switch = button("Turn on", "", self._flip, kind="link")
        describe(self._switch, "Augmentation", "Distort each training picture a little, anew at every step.")
        self._shuffle = tool("Other pictures", "Preview other pictures.", self._turn_page, "shuffle-variant")
        title = section("Augmentation", self._shuffle, self._switch, more)
        title.setContentsMargins(2, 4, 0, 0)
        self.setLayout(column(title, self.strip, self._form))
        for control in (more, self._switch):
            control.clicked.connect(lambda: scroll_to_soon(self))  # it is at the foot of the sidebar
        self.hide()
        workspace.changed.connect(self._sync)

    @property
    def _settings(self) -> Augmentation:
        return self._workspace.experiment.training.augmentation

    def _edit(self, settings: Augmentation) -> None:
        self._workspace.edit(self._workspace.experiment.with_training(augmentation=settings))

    def _flip(self) -> None:
        if self._settings:
            self._last = self._settings
            self._edit(Augmentation())
        elif self._workspace.dataset:
            self._edit(self._last or usual_amounts(self._workspace.dataset))

    def _turn_page(self) -> None:
        self._page += 1
        self._sync()

    def _sync(self) -> None:
        dataset, settings = self._workspace.dataset, self._settings
        self.setVisible(bool(dataset and dataset.encoding.is_image))
        if dataset is None or self.isHidden():
            return
        self._form.display(settings)
        self._switch.setText("Turn off" if settings else "Turn on")
        wanted = bool(settings) or not self._form.isHidden()
        for part in (self.strip, self._shuffle):
            part.setVisible(wanted)
        if wanted and self._previewed != (subject := (dataset, settings, self._page)):
            self._previewed = subject
            self._workspace.analyst.submit(self, partial(preview, *subject), self.strip.display)
