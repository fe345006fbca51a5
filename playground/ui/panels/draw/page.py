"""The base of the pages under the canvas."""

from playground.ui.panels.draw.desk import Desk
from playground.ui.view import View


class Page(View):
    """Follows the desk, and skips the readings that it is too slow for."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.workspace)
        self.desk = desk
        desk.changed.connect(self.outdate)
