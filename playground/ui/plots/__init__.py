"""What every plot shares: its axes, its markers, its legend, and values on hover."""

from playground.ui.plots.legend import Key, Legend, class_keys
from playground.ui.plots.markers import Dots, dashed_pen, marker_icon, paint_marker, pen
from playground.ui.plots.plot import Plot

__all__ = ["Dots", "Key", "Legend", "Plot", "class_keys", "dashed_pen", "marker_icon", "paint_marker", "pen"]
