"""Weights and an encoding: raw rows, images or strokes in, answers out."""

from playground.model.file import SUFFIX
from playground.model.model import BUNDLED, Model, is_unsure
from playground.model.record import Best, Curve, History, Record

__all__ = ["BUNDLED", "SUFFIX", "Best", "Curve", "History", "Model", "Record", "is_unsure"]
