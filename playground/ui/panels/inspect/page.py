"""The network as one page of plain NumPy, to read, save and run."""

import builtins
import io
import keyword
import tokenize

from PySide6.QtGui import QFontDatabase, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QFrame, QPlainTextEdit

from playground.files.by_hand import page_for
from playground.storage import write_atomically
from playground.ui.controls.widgets import button, describe
from playground.ui.files.filing import filing_of
from playground.ui.painting.paint import colour
from playground.ui.state.workspace import Workspace
from playground.ui.views.view import View


def _shade(token: tokenize.TokenInfo, previous: str) -> str:
    if token.type == tokenize.NAME:
        special = previous == "def" or (previous != "." and hasattr(builtins, token.string))
        return "accent" if keyword.iskeyword(token.string) else "caution" if special else ""
    return {tokenize.COMMENT: "muted", tokenize.STRING: "muted", tokenize.NUMBER: "negative"}.get(token.type, "")


class PageView(View):
    heading = "The same network in NumPy"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.code = QPlainTextEdit(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.code.setFrameShape(QFrame.Shape.NoFrame)
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setPixelSize(13)
        self.code.setFont(font)
        describe(self.code, "NumPy code", "")
        self.note.setText("Nothing is hidden: save it, and run it with Python.")
        save = button("Save the page…", "Save it as a Python file.", self._save_page, kind="primary")
        self.lay_out(self.code, save)
        self._source: object = None

    def restyle(self) -> None:
        self._source = None
        super().restyle()

    def refresh(self) -> None:
        if self.workspace.experiment is not self._source:
            self._source = self.workspace.experiment
            if page := page_for(self.workspace.experiment):
                self._colour_in(page)

    def _colour_in(self, page: str) -> None:
        scrolled = self.code.verticalScrollBar().value()
        self.code.setPlainText(page)
        document, previous = self.code.document(), ""
        cursor = QTextCursor(document)
        cursor.beginEditBlock()
        for token in tokenize.generate_tokens(io.StringIO(page).readline):
            if shade := _shade(token, previous):
                start, end = (document.findBlockByNumber(line - 1).position() + at for line, at in token[2:4])
                look = QTextCharFormat()
                look.setForeground(colour(shade))
                cursor.setPosition(start)
                cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
                cursor.setCharFormat(look)
            previous = token.string
        cursor.endEditBlock()
        self.code.verticalScrollBar().setValue(scrolled)

    def _save_page(self) -> None:
        content = self.code.toPlainText().encode()
        filing_of(self).save_view("page", "by hand", ".py", lambda path: write_atomically(path, content))
