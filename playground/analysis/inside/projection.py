"""How each layer arranges the data: its outputs for some rows, flattened to two dimensions."""

from dataclasses import dataclass

import numpy as np

from playground.analysis.names import INPUT
from playground.experiment import Dropout
from playground.model import Model

MOST_COLUMNS = 1024  # of a wider layer, a fixed random choice stands for the rest
DIRECTIONS, ROUNDS = 8, 5  # of the search for the two in which the rows spread most
CHUNK = 64  # rows traced at a time


@dataclass(frozen=True, eq=False)
class Projection:
    layer: int
    points: np.ndarray  # rows × 2
    width: int  # the layer's outputs. If there are only one or two, the points are those outputs themselves
    shares: np.ndarray  # of the variance, along each of the two


def project_layers(model: Model, inputs: np.ndarray, before: list[Projection]) -> list[Projection]:
    """The input, each layer that moves the rows, and the output's sums. They face the same way as they did `before`."""
    layers = [index for index, placed in enumerate(model.blueprint.layers) if not isinstance(placed.layer, Dropout)]
    chunks, widths = [], []
    for rows in np.split(inputs, range(CHUNK, len(inputs), CHUNK)):
        traced = model.trace(rows).layers
        outputs = [rows, *(traced[layer].values for layer in layers[:-1]), traced[-1].sums]
        widths = [each[0].size for each in outputs]
        chunks.append([_some_columns(each.reshape(len(rows), -1)) for each in outputs])
    projections = before[:1]  # the input never moves
    for at, (layer, parts) in enumerate(zip([INPUT, *layers], zip(*chunks, strict=True), strict=True)):
        if at == len(projections):
            like = before[at] if before else projections[-1] if projections else None
            projections.append(_project(layer, np.vstack(parts), widths[at], like))
    return projections


def _some_columns(values: np.ndarray) -> np.ndarray:
    if values.shape[1] <= MOST_COLUMNS:
        return values
    return values[:, np.sort(np.random.default_rng(0).choice(values.shape[1], MOST_COLUMNS, replace=False))]


def _project(layer: int, values: np.ndarray, width: int, like: Projection | None) -> Projection:
    values = np.nan_to_num(values.astype(np.float32), posinf=0, neginf=0)
    if width <= 2:
        return Projection(layer, np.pad(values.astype(np.float64), [(0, 0), (0, 2 - width)]), width, np.ones(2))
    points, shares = principal_components(values)
    if like:  # a direction's sign is arbitrary, and the picture should not flip from one frame or layer to the next
        points *= np.where((points * like.points).sum(axis=0) < 0, -1, 1)
    return Projection(layer, points, width, shares)


def principal_components(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows along their two directions of greatest variance, and the share of the variance that each holds.

    Products are by `einsum`, which keeps to this thread: BLAS would take the cores that training is using.
    """
    scale = float(np.abs(values).max()) or 1.0
    centred = values / np.float32(scale)
    centred -= centred.mean(axis=0)
    basis = np.random.default_rng(0).standard_normal((DIRECTIONS, values.shape[1]), np.float32)
    for _ in range(ROUNDS):
        pulled = np.einsum("dr,rc->dc", np.einsum("dc,rc->dr", basis, centred), centred)
        basis = np.ascontiguousarray(np.linalg.qr(pulled.T).Q.T)
    along = np.einsum("rc,dc->rd", centred, basis).astype(np.float64)
    turn = np.linalg.eigh(np.einsum("ri,rj->ij", along, along)).eigenvectors[:, :-3:-1]
    points, total = np.einsum("rd,dk->rk", along, turn), float(np.square(centred).sum(dtype=np.float64))
    return points * scale, (np.square(points).sum(axis=0) / (total or 1)).clip(max=1)
