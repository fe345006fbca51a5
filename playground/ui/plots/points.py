"""The numbers behind whatever is drawn in a plot."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from playground.ui import theme
from playground.ui.plots.legend import Key

Point = tuple[str, float, float] | tuple[str, float, float, float]  # series, across, up, and perhaps a shade


def points_of(items: Sequence[Any], keys: Sequence[Key]) -> Iterator[Point]:
    """A series is called by its item's `name`, or else by the key that looks like it."""
    for place, item in enumerate((item for item in items if item.isVisible()), 1):
        own = getattr(item, "opts", {}).get("name")
        if isinstance(item, pg.ScatterPlotItem):
            for spot, height in zip(item.points(), getattr(item, "heights", item.data["y"]), strict=False):
                yield own or _spot_name(spot, keys) or f"Points {place}", spot.pos().x(), float(height)
        elif isinstance(item, pg.PlotCurveItem | pg.PlotDataItem | pg.BarGraphItem):
            bars = isinstance(item, pg.BarGraphItem)
            paint = pg.mkBrush(item.opts["brush"]) if bars else pg.mkPen(item.opts["pen"])
            name = own or _named(keys, paint.color().name()) or f"{'Bars' if bars else 'Line'} {place}"
            x, y = item.getData()
            if x is not None:
                x = (x[1:] + x[:-1]) / 2 if len(x) > len(y) else x  # steps have an edge on either side
                yield from ((name, across, up) for across, up in np.column_stack(np.broadcast_arrays(x, y)).tolist())
        elif isinstance(item, pg.ImageItem) and item.image is not None and item.image.ndim == 2:
            shades = item.image.T if item.axisOrder == "row-major" else item.image
            for (across, up), shade in np.ndenumerate(shades):
                centre = item.mapToParent(across + 0.5, up + 0.5)
                yield "Shading", centre.x(), centre.y(), float(shade)


def _named(keys: Sequence[Key], colour: str, marker: str | None = None) -> str:
    alike = [key for key in keys if key[1] == colour and marker in (None, key[2]) and key[2] != "hollow"]
    alike = [key for key in alike if key[2] in ("line", "dashed")] or alike
    return alike[0][0] if len(alike) == 1 else ""


def _spot_name(spot: Any, keys: Sequence[Key]) -> str:
    fill = spot.brush()
    hollow = fill.style() == Qt.BrushStyle.NoBrush or fill.color().name() == theme.colours().card
    names = [_named(keys, (spot.pen() if hollow else fill).color().name(), spot.symbol())]
    names += [text for text, _, marker in keys if hollow and marker == "hollow"]
    return ", ".join(filter(None, names))
