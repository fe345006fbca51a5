"""The base of the pages under the canvas."""

from playground.ui.panels.draw.state import DrawState
from playground.ui.views.view import View


class Page(View):
    """Follows the readings, and skips those that it is too slow for."""

    def __init__(self, state: DrawState) -> None:
        super().__init__(state.workspace)
        self.state = state
        state.changed.connect(self.outdate)
