"""The sidebar's Data section: built-in sets by thumbnail, or a file."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QButtonGroup, QMenu, QWidget

from playground.analysis.thumbnail import thumbnail_of
from playground.data import BUILT_IN, Dataset
from playground.data.notes import counted
from playground.data.planes.plane import PLANES
from playground.data.starter import on_another_plane
from playground.experiment import Data, Experiment
from playground.ui import theme
from playground.ui.controls.forms import FoldedForm
from playground.ui.controls.thumbnail_button import ThumbnailButton
from playground.ui.controls.widgets import Line, button, column, grid, label, section, show_text
from playground.ui.panels.sidebar.plane_settings import PlaneSettings
from playground.ui.state.background import explaining
from playground.ui.state.documents import Document, read_data
from playground.ui.state.trainer import parts_of
from playground.ui.state.workspace import Workspace

COLUMNS = 7
BOX = 40  # pixels
SETTINGS = ("validation", "test", "split_seed", "scale", "sample_seed")
SHORT_TITLES = {"eleven-points": "11 points", "blank": "Paint", "auto-mpg": "MPG"}
PICTURE_SET = "mnist"  # too large to load for the sake of a thumbnail
BLANK = "blank"


class Tile(ThumbnailButton):
    def __init__(self, name: str) -> None:
        super().__init__(BUILT_IN[name].title, BUILT_IN[name].description, BOX + 16)
        self.name = name
        self.setText(SHORT_TITLES.get(name, self.text()))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, box = theme.colours(), QRectF((self.width() - BOX) // 2, 1, BOX, BOX)
        edge = colours.accent if self.isChecked() else colours.faint if self.underMouse() else colours.line
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(edge), 2 if self.isChecked() else 1))
            painter.setBrush(QColor(colours.card))
            painter.drawRoundedRect(box, 9, 9)
            painter.setFont(theme.font(10 if len(self.text()) < 9 or " " in self.text() else 9))
            painter.setPen(QColor(colours.accent if self.isChecked() else colours.muted))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom, self.text())
            inside = box.adjusted(5, 5, -5, -5)
            if self.name == PICTURE_SET:
                painter.drawImage(inside, _pixelated_three(colours.ink))
            if self.name == BLANK:
                theme.icon("brush", "accent").paint(painter, inside.adjusted(4, 4, -4, -4).toRect())
            self.paint_thumbnail(painter, box.adjusted(3, 3, -3, -3))


def _pixelated_three(colour: str) -> QImage:
    image = QImage(17, 17, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    path = QPainterPath(QPointF(5.5, 3.5))
    path.cubicTo(13, 0, 15, 6.5, 8, 8)
    path.cubicTo(15.5, 8.5, 11, 17, 4, 13)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.strokePath(path, QPen(QColor(colour), 2, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
    return image


class DataPicker(QWidget):
    def __init__(self, workspace: Workspace, opening: QMenu, preview: Callable[[], None]) -> None:
        super().__init__()
        self._workspace = workspace
        self._tiles = [Tile(name) for name, built_in in BUILT_IN.items() if built_in.offered]
        tiles = grid(0, 3)
        group = QButtonGroup(self, exclusive=False)  # so that Tab stops at one, and the arrow keys reach the rest
        for index, tile in enumerate(self._tiles):
            group.addButton(tile)
            tiles.addWidget(tile, *divmod(index, COLUMNS))
            tile.clicked.connect(partial(self._pick, tile.name))
        self._title = Line("strong")
        self._summary = label(kind="caption", wrap=True)
        self._warnings, self._error = label(kind="caution", wrap=True), label(kind="error", wrap=True)
        self._settings = FoldedForm([each for each in Data.controls() if each.name in SETTINGS], self._edit)
        self._more = self._settings.link("data")
        opener = button("Open…", "Open a table or pictures of your own.", opening, "folder-open-outline", "link")
        opener.setAccessibleName("Open data")
        look = button("Preview", "See how the data is read, and change that.", preview, "table-large", "link")
        about = column(self._title, self._summary, self._warnings, self._error, gap=2, margins=(2, 0, 0, 0))
        self.setLayout(
            column(section("Data", self._more, look, opener), tiles, PlaneSettings(workspace), about, self._settings)
        )
        workspace.changed.connect(self._sync)

    def draw_thumbnails(self) -> None:
        """Not on the loader, which may be busy with a large file."""
        for tile in self._tiles:
            if tile.name not in (PICTURE_SET, BLANK):
                sample = Experiment(data=Data(source=tile.name, noise=0.03, samples=120))
                self._workspace.bench.submit(tile, partial(thumbnail_of, sample), tile.display)

    def _pick(self, name: str) -> None:
        workspace = self._workspace
        if name == workspace.experiment.data.source and not workspace.experiment.data.generated:
            workspace.data_loader.stop_reading()
        elif name in PLANES and workspace.experiment.data.source in PLANES:
            workspace.use_data(Document(on_another_plane(workspace.experiment, name)))
        else:
            workspace.read(partial(read_data, name), workspace.use_data, explaining(partial(show_text, self._error)))

    def _edit(self, data: Data) -> None:
        self._workspace.edit(self._workspace.experiment.replace(data=data))

    def _sync(self) -> None:
        data, dataset = self._workspace.experiment.data, self._workspace.dataset
        for tile in self._tiles:
            tile.setChecked(tile.name == data.source)
        built_in = BUILT_IN.get(data.source)
        self._title.setVisible(not (built_in and built_in.offered))
        self._title.setText(built_in.title if built_in else Path(data.source).name)
        notes = dataset.notes if dataset else ()
        others = [f"{counted(count, 'note')} in the preview"] if (count := sum(not n.warning for n in notes)) else []
        lines = [_summary(dataset), *others] if dataset else []
        show_text(self._summary, "" if self._workspace.data_error else "\n".join(lines) or "Loading…")
        show_text(self._warnings, "\n".join(note.message for note in notes if note.warning))
        show_text(self._error, "" if self._workspace.unpainted else self._workspace.data_error)
        if self._workspace.unpainted:
            show_text(self._summary, "Pick a class above the plane, and paint on it.")
        adjustable = not (data.source == PICTURE_SET or (built_in and built_in.teaching))
        self._settings.display(data)
        if not adjustable and not self._settings.isHidden():
            self._more.click()
        self._more.setVisible(adjustable)


def _summary(dataset: Dataset) -> str:
    parts = parts_of(dataset)
    if len(parts) == 1:
        return f"{counted(len(dataset.train), 'row')}, all used for training"
    return "  ·  ".join(f"{len(part):,} {name.lower()}" for name, part in parts.items())
