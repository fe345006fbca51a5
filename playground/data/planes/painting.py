"""What the brush and the eraser do to a generated set."""

import numpy as np

from playground.data.planes.plane import DECIMALS, generate, painted_part
from playground.data.splitting import TRAIN
from playground.data.tables.column import Floats
from playground.experiment import Data
from playground.experiment.data import MAX_PAINTED, Point


def painted(data: Data, places: Floats, target: str | float | None) -> Data:
    """With a point at each (x, y), as far as there is room. On the curve, the place is all there is to a point."""
    points = [_point(place, target) for place in places]
    return data.replace(painted=(*data.painted, *points)[:MAX_PAINTED])


def training_place(data: Data, place: Floats) -> Floats:
    """The nearest place to the right whose point would train, so that a single click is always learned from."""
    nearby = (place + np.array([step * 10**-DECIMALS, 0]) for step in range(200))
    return next((each for each in nearby if painted_part(_point(each, None), data) == TRAIN), place)


def erased(data: Data, places: Floats, radii: Floats) -> Data:
    """Without the points, drawn or not, in an ellipse round any of these places."""

    def is_hit(points: Floats) -> list[bool]:
        hits: list[bool] = (np.linalg.norm((points[:, None] - places) / radii, axis=2) <= 1).any(axis=1).tolist()
        return hits

    numbers, rows = generate(data)
    hits = is_hit(np.reshape([point[:2] for point in data.painted], (-1, 2)))
    return data.replace(
        painted=[point for point, hit in zip(data.painted, hits, strict=True) if not hit],
        erased=sorted({*data.erased, *numbers[is_hit(rows[:, :2])].tolist()}),
    )


def _point(place: Floats, target: str | float | None) -> Point:
    x, y = (round(float(number), DECIMALS) + 0.0 for number in place)
    return (x, y) if target is None else (x, y, target)
