"""For a number predicted from two others: the surface as a map, with each row in the colour of its true value."""

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray

from playground.analysis.boundary import contours, tint
from playground.analysis.inside.working import figure
from playground.analysis.listing import shortened
from playground.analysis.shown_rows import ShownRows
from playground.data import Encoding
from playground.data.tables.column import Floats
from playground.ui import theme
from playground.ui.painting.number_text import number
from playground.ui.panels.train.plane_view import PlaneView, Shader
from playground.ui.plots import Key, pen

GENERATED_HEIGHT = 5.0
SHADES = 12  # of the dots, on either side of the middle
LEVELS = np.linspace(-0.8, 0.8, 5)


class SurfaceView(PlaneView):
    heading = "Fitted surface"

    @staticmethod
    def suits(encoding: Encoding) -> bool:
        return not encoding.classes and len(encoding.axes) == len(encoding.features) == 2

    def restyle(self) -> None:
        self.border.setPen(pen(theme.colours().faint, 1))
        super().restyle()

    def shader(self, encoding: Encoding) -> Shader:
        (middle, reach), scale = self._span(encoding), _scale()

        def draw(heights: NDArray[np.floating], xs: Floats, ys: Floats) -> tuple[NDArray[np.uint8], Floats]:
            shares = ((heights - middle) / reach).clip(-2, 2)
            return tint(shares, *scale), contours(shares, LEVELS, xs, ys)

        return draw

    def draw_rows(self, rows: ShownRows, x: Floats, y: Floats) -> None:
        assert self.plotted
        encoding, colours = self.plotted.encoding, theme.colours()
        middle, reach = self._span(encoding)
        shares = ((encoding.decode_targets(rows.targets) - middle) / reach).clip(-1, 1)
        brushes = np.array(
            [pg.mkBrush(*shade) for shade in tint(np.linspace(-1, 1, 2 * SHADES + 1), *_scale()).tolist()]
        )
        edges = np.array([pen(colours.muted, 0.7), pen(colours.ink, 1.3)], object)[rows.held_back.astype(int)]
        fills = brushes[(SHADES * (shares + 1)).round().astype(int)]
        self.dots.setData(x=x, y=y, size=self.dot_size() or 10, brush=fills, pen=edges, antialias=True)

    def keys(self, encoding: Encoding) -> tuple[list[Key], list[Key]]:
        (middle, reach), colours, name = self._span(encoding), theme.colours(), shortened(encoding.target_name, 12)
        ends = [
            (f"{name} = {figure(middle - reach, 3)}", colours.negative, "s"),
            (f"{name} = {figure(middle + reach, 3)}", colours.positive, "s"),
        ]
        return ends, self.held_back_keys("ink")

    def explain(self, x: float, y: float) -> str:
        if (height := self.answer_at(x, y)) is None or not self.plotted:
            return ""
        return f"{self.plotted.encoding.target_name}: {number(float(height))}"

    def _span(self, encoding: Encoding) -> tuple[float, float]:
        """The middle of the colour scale, and how far it reaches each way."""
        if self.plotted and self.plotted.is_generated:
            return 0, GENERATED_HEIGHT
        targets = encoding.decode_targets(self.rows.targets if self.rows else [-2.5, 2.5])
        return float(targets.min() + targets.max()) / 2, float(np.ptp(targets)) / 2 or 1


def _scale() -> tuple[Floats, Floats, Floats]:
    colours = theme.colours()
    return theme.rgb(colours.negative), theme.rgb(colours.card), theme.rgb(colours.positive)
