"""A way out of a load that takes a while."""

import time

from PySide6.QtWidgets import QWidget

from playground.ui.controls.widgets import button, row
from playground.ui.state.workspace import Workspace

PATIENCE = 0.3  # seconds; for a quicker load, the button would only flicker


class CancelLoading(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._idle_at = time.perf_counter()
        cancel = button("Cancel", "Stop loading.", workspace.data_loader.cancel, kind="soft")
        cancel.setAccessibleName("Cancel loading")
        self.setLayout(row(cancel))
        self.hide()
        workspace.ticked.connect(self._sync)

    def _sync(self) -> None:
        if not self._workspace.loading:
            self._idle_at = time.perf_counter()
        self.setVisible(time.perf_counter() > self._idle_at + PATIENCE)
