"""The rows that are drawn, and the slice that they are drawn on, so that every view shows the same plane."""

import math
from functools import cached_property

import numpy as np

from playground.analysis.shown_rows import ShownRows, shown_rows
from playground.analysis.slices import Slice, best_pair, slice_along
from playground.data import Dataset, Encoding
from playground.data.planes.plane import EDGE, PLANES
from playground.data.tables.column import Floats
from playground.experiment import Data

MOST_GENERATED = 2000  # points drawn; painted ones are all drawn


class PlottedData:
    def __init__(self, data: Data, source: Dataset | Encoding) -> None:
        """The source is an encoding where a model has outlived its data."""
        self.data, self.source = data, source
        self.encoding = source if isinstance(source, Encoding) else source.encoding
        self.is_generated = data.source in PLANES

    @cached_property
    def rows(self) -> ShownRows | None:
        if isinstance(self.source, Encoding):
            return None
        if not self.is_generated:
            return shown_rows(self.source)
        erased = len({number for number in self.data.erased if number < self.data.samples})
        first_painted = self.data.samples - erased if PLANES[self.data.source].pattern else 0
        return shown_rows(self.source, lambda part: (part.rows < MOST_GENERATED) | (part.rows >= first_painted))

    @cached_property
    def slice(self) -> Slice | None:
        """None where there is no number to plot along. A view may put another in its place."""
        axes = self.encoding.axes
        if self.is_generated:
            plain = self.rows.plain if self.rows else np.empty((0, len(axes)))
            limits = tuple(self.edges(axis.decode(plain[:, axis.index])) for axis in axes)
            return Slice(axes, limits, np.zeros(len(axes), np.float32))
        if len(axes) > 2:
            axes = tuple(axes[place] for place in best_pair(self.encoding, self.rows))
        return slice_along(axes, self.encoding, self.rows) if axes else None

    @staticmethod
    def edges(values: Floats) -> tuple[float, float]:
        """Of a generated set: the usual edges, unless points lie beyond them."""
        edge = max(EDGE, math.ceil(np.abs(values).max(initial=0) - 1e-4))
        return -edge, edge

    def refit(self) -> None:
        """Let the edges take in what has been painted since they were set."""
        vars(self).pop("slice", None)

    def keep_edges_of(self, earlier: PlottedData) -> None:
        """So that the plane holds still under the brush."""
        if self.is_generated and self.slice and earlier.slice:
            self.slice = Slice(self.slice.axes, earlier.slice.limits, self.slice.others)
