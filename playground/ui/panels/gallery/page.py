"""The page behind the Lessons button: the course, beside the user's own presets."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from playground.analysis.thumbnail import Thumbnail, thumbnail_of
from playground.data import BUILT_IN
from playground.errors import InputError
from playground.experiment import Experiment
from playground.files.presets import CHAPTERS, COURSE, read_preset
from playground.ui import theme
from playground.ui.controls.widgets import (
    STRETCH,
    action,
    button,
    column,
    frame,
    grid,
    label,
    row,
    scroll_to_soon,
    scrolling,
    section,
)
from playground.ui.files.filing import Filing
from playground.ui.files.opener import Opener
from playground.ui.panels.gallery.card import PresetCard
from playground.ui.state.background import Background
from playground.ui.state.workspace import Workspace

COLUMNS = max(map(len, CHAPTERS.values()))
SHELF_WIDTH = 246


class LessonGallery(QWidget):
    left = Signal()  # something was chosen, or the user went back

    def __init__(self, workspace: Workspace, filing: Filing, opener: Opener) -> None:
        super().__init__()
        self._workspace, self._filing, self._opener = workspace, filing, opener
        self.setAccessibleName("Gallery")
        self.lessons = {
            name: self._card(name, read_preset(name), f"{number}  ·  {name}") for number, name in enumerate(COURSE, 1)
        }
        self.own: list[PresetCard] = []
        self._shelf = column(gap=theme.GAP)
        self._no_presets = label("Presets that you save or open will be listed here.", "muted", wrap=True)
        self._empty = button(
            "Start from an empty stack",
            "Keep the data, with no layers (Ctrl+N).",
            partial(self._choose, opener.start_empty),
            "plus",
            "add",
        )
        own = column(section("Your own"), self._empty, self._no_presets, self._shelf, STRETCH, gap=10, margins=12)
        shelf = scrolling(frame(own), "sidebar")
        shelf.setFixedWidth(SHELF_WIDTH)
        self.setLayout(row(shelf, (scrolling(self._course(), "page"), 1), gap=0))
        action(self, "Close the gallery", "", self.left.emit, "Esc")
        self._draw_thumbnails(workspace.loader, iter(self.lessons.values()))
        self._draw_thumbnails(workspace.analyst, iter(self.lessons.values()))

    def enter(self) -> None:
        """Mark the lesson that is open, and look afresh at the user's files."""
        title = self._workspace.experiment.title
        for card in self.lessons.values():
            card.setChecked(card.experiment.title == title)
        current = next((card for card in self.lessons.values() if card.isChecked()), self.lessons[COURSE[0]])
        current.setFocus()
        scroll_to_soon(current)
        self._workspace.loader.submit(self, partial(_read_all, self._filing.own_presets()), self._fill_shelf)

    def _course(self) -> QWidget:
        cards = grid(10, 6)
        for place in range(COLUMNS):
            cards.setColumnStretch(place, 1)
        for chapter, (title, names) in enumerate(CHAPTERS.items()):
            cards.addLayout(column(section(title), margins=(0, 12, 0, 2)), 2 * chapter, 0, 1, COLUMNS)
            for place, name in enumerate(names):
                cards.addWidget(self.lessons[name], 2 * chapter + 1, place)
        return frame(column(cards, STRETCH, margins=(16, 0, 12, 16)))

    def _card(self, target: str, experiment: Experiment, caption: str) -> PresetCard:
        card = PresetCard(experiment, Path(target).stem, caption)
        card.clicked.connect(lambda: self._choose(partial(self._opener.open, target)))
        return card

    def _choose(self, begin: Callable[[], None]) -> None:
        self.left.emit()
        begin()

    def _fill_shelf(self, presets: dict[str, Experiment]) -> None:
        for card in self.own:
            card.hide()
            card.deleteLater()
        self.own = [self._card(path, experiment, Path(path).name) for path, experiment in presets.items()]
        for card in self.own:
            self._shelf.addWidget(card)
        self._no_presets.setVisible(not presets)
        # A file of the user's could take minutes to load.
        self._draw_thumbnails(
            self._workspace.loader, (card for card in self.own if card.experiment.data.source in BUILT_IN)
        )

    def _draw_thumbnails(self, worker: Background, cards: Iterator[PresetCard], number: int = 0) -> None:
        """One at a time, so that other work can come between. The analyst has the engine, and adds what is learned."""
        if (card := next(cards, None)) is None:
            return
        trained = worker is self._workspace.analyst

        def done(thumbnail: Thumbnail | Exception) -> None:
            shown = card in (*self.own, *self.lessons.values())
            if shown and isinstance(thumbnail, Thumbnail) and (trained or not card.thumbnail):
                card.display(thumbnail)
            self._draw_thumbnails(worker, cards, number + 1)

        # What is wrong with a preset's data is said when it is opened.
        worker.submit(card, partial(thumbnail_of, card.experiment, number, trained), done, done)


def _read_all(paths: list[str]) -> dict[str, Experiment]:
    """Those that are still there, and still presets."""
    presets = {}
    for path in paths:
        with suppress(InputError):
            presets[path] = read_preset(path)
    return presets
