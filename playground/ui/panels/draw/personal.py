"""The drawings that the user has kept: how well each network reads them, and teaching them to a copy."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QListView, QListWidget, QListWidgetItem, QProgressBar, QSizePolicy

from playground.data.notes import counted
from playground.model import SUFFIX
from playground.reader import Change, Example, PersonalSet, Sight, Tuned, fine_tune, score, see
from playground.ui.controls.widgets import STRETCH, button, column, describe, frame, label, row, set_kind, show_text
from playground.ui.files.filing import filing_of
from playground.ui.painting.pictures import icon_of
from playground.ui.panels.draw.ink import ink_image
from playground.ui.panels.draw.page import Page
from playground.ui.panels.draw.state import DrawState
from playground.ui.state.background import explaining

TUNED = "Fine-tuned copy"
MOST_SHOWN = 300


class PersonalPage(Page):
    heading = "Your drawings"
    least_rest = 1.0
    failed = Signal(str)

    def __init__(self, state: DrawState) -> None:
        super().__init__(state)
        self._set = PersonalSet()
        self.examples: list[Example] = []
        self.tuned: Tuned | None = None
        self._sights: list[Sight | None] = []
        self._scored: object = None
        self._share = 0.0  # of the tuning under way
        self.list = QListWidget()
        self.list.setViewMode(QListView.ViewMode.IconMode)
        self.list.setResizeMode(QListView.ResizeMode.Adjust)
        self.list.setMovement(QListView.Movement.Static)
        self.list.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)  # or it squeezes the canvas
        self.list.setIconSize(QSize(44, 44))
        self.list.setGridSize(QSize(54, 68))
        set_kind(self.list, "listing")
        describe(self.list, "Kept drawings", "The newest come first. They are kept on this computer.")
        self._delete = button(
            "Delete", "Delete the chosen drawing for good.", self._remove, "trash-can-outline", "soft"
        )
        self._delete.setEnabled(False)
        self.list.itemSelectionChanged.connect(lambda: self._delete.setEnabled(bool(self.list.selectedItems())))
        help = "Teach these drawings, mixed with MNIST, to a copy of the first reader."
        self._tune = button("Fine-tune a copy", help, self._start_or_stop, kind="soft")
        self._keep = button("Save the copy…", "Save the fine-tuned model.", self._save_copy, kind="link")
        self._bar = QProgressBar(maximum=100, textVisible=False)
        self._bar.setAccessibleName("Fine-tuning progress")
        self.scores, self.outcome = label(wrap=True), label(kind="note", wrap=True)
        for part in (self._keep, self._bar, self.outcome):
            part.hide()
        buttons = row(self._tune, self._keep, STRETCH, self._delete)
        side = frame(column(self.scores, self.outcome, STRETCH, self._bar, buttons))
        side.setFixedWidth(380)
        self.lay_out(row((self.list, 1), side, gap=16, margins=(0, 4, 0, 0)))
        self.workspace.ticked.connect(lambda: self._bar.setValue(round(100 * self._share)))
        self._change(lambda: None)

    def keep(self, true_class: str) -> None:
        if drawing := self.state.drawing:
            self._change(partial(self._set.add, drawing, true_class))

    def _remove(self) -> None:
        if self.list.selectedItems():
            self._change(partial(self._set.remove, self.examples[-1 - self.list.currentRow()]))

    def _change(self, change: Callable[[], object]) -> None:
        """The folder is read anew each time, since another window may have added to it."""

        def work() -> tuple[list[Example], list[str], list[Sight | None]]:
            change()
            examples, faults = self._set.load()
            return examples, faults, [see(example.drawing, (28, 28, 1)) for example in examples[::-1][:MOST_SHOWN]]

        self.workspace.loader.submit(object(), work, lambda found: self._list(*found), explaining(self.failed.emit))

    def _list(self, examples: list[Example], faults: list[str], sights: list[Sight | None]) -> None:
        self.examples, self._sights = examples, sights
        self.note.setText(" ".join(faults) or (counted(len(examples), "drawing") if examples else ""))
        self.restyle()

    def restyle(self) -> None:
        self.list.clear()
        super().restyle()

    def _fill_list(self) -> None:
        for example, sight in zip(self.examples[::-1], self._sights, strict=False):
            item = QListWidgetItem(example.label[:5], self.list)
            item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            if sight:
                item.setIcon(icon_of(ink_image(sight.seen)))

    def invalidate(self) -> None:
        self._scored = None
        super().invalidate()

    def refresh(self) -> None:
        self.hint("" if self.examples else "Draw a digit, and say under the answer which one it was. It is kept here.")
        if not self.list.count():
            self._fill_list()
        examples, readers = self.examples, self.state.readers
        models = {name: readers[name] for name in self.state.names}
        if examples and (models, examples) != self._scored:
            self._scored = models, examples
            self.compute(lambda: {name: score(model, examples) for name, model in models.items()}, self._show_scores)

    def _show_scores(self, scores: dict[str, float | None]) -> None:
        lines = [
            f"{name} " + ("has other classes." if s is None else f"reads {s:.0%} of them correctly.")
            for name, s in scores.items()
        ]
        self.scores.setText("\n".join(lines))

    def _start_or_stop(self) -> None:
        bench = self.workspace.bench
        if bench.busy(self):
            bench.cancel(self)
            self._show_outcome("")
            return

        def note(share: float) -> None:
            bench.check()
            self._share = share

        self._share = 0
        work = partial(fine_tune, self.state.readers[self.state.names[0]], self.examples, note)
        bench.submit(self, work, self._show_tuned, explaining(self._show_outcome))
        self._show_outcome("")

    def _show_outcome(self, outcome: str) -> None:
        busy = self.workspace.bench.busy(self)
        self._bar.setVisible(busy)
        self._tune.setText("Stop" if busy else "Fine-tune a copy")
        show_text(self.outcome, outcome)

    def _show_tuned(self, tuned: Tuned) -> None:
        changes = {
            "Your drawings": tuned.personal,
            "Drawings held back from a trial copy": tuned.unseen,
            "MNIST": tuned.mnist,
        }
        self._show_outcome("\n".join(f"{name}: {_in_words(change)}" for name, change in changes.items() if change))
        self.tuned = tuned
        self._keep.show()
        self.state.add(TUNED, tuned.model)
        self.state.choose(len(self.state.choices) - 1, TUNED)

    def _save_copy(self) -> None:
        if self.tuned:
            filing_of(self).save_view("model", "fine-tuned", SUFFIX, self.tuned.model.save)


def _in_words(change: Change) -> str:
    return f"{change.before:.1%} before, {change.after:.1%} after"
