"""From strokes to pixels."""

from itertools import pairwise

import numpy as np
import pytest

from playground.data.digits.drawing import fit_strokes, render
from playground.errors import InputError
from playground.reader import Lens, erase, read, see

SHAPE = (28, 28, 1)


def random_strokes(seed):
    random = np.random.default_rng(seed)
    return [random.uniform(0, 100, (random.integers(2, 7), 2)) for _ in range(random.integers(1, 4))]


def slowed(stroke, steps=200):
    return np.concatenate([np.linspace(a, b, steps) for a, b in pairwise(stroke)])


@pytest.mark.parametrize("shape", [SHAPE, (32, 48, 3), (9, 9, 1)])
@pytest.mark.parametrize("seed", range(4))
def test_ink_follows_the_distance_from_the_nearest_point(seed, shape):
    strokes, side = random_strokes(seed), min(shape[:2])
    points, pen = np.concatenate([slowed(stroke, 500) for stroke in strokes]) @ [1, 1j], 2.2 / 28 * side
    low, high = (complex(edge(points.real), edge(points.imag)) for edge in (np.min, np.max))
    points = (points - (low + high) / 2) * (side * 20 / 28 - pen) / max((high - low).real, (high - low).imag)
    y, x = np.indices(shape[:2]) - (np.array(shape[:2])[:, None, None] - 1) / 2
    expected = 255 * (pen / 2 + 0.5 - abs((x + 1j * y)[..., None] - points).min(axis=2)).clip(0, min(pen, 1))
    assert abs(fit_strokes(strokes, shape) - expected).max() < 3
    assert render(strokes, shape).shape == shape


def test_a_drawing_is_fitted_and_centred_as_mnist_was(drawn):
    for strokes in drawn.values():
        picture = render(strokes)[..., 0].astype(float)
        assert 19 <= (picture.max(axis=1) > 64).sum() <= 21
        centre = [np.average(np.arange(28), weights=picture.sum(axis=axis)) for axis in (0, 1)]
        assert centre == pytest.approx([14, 14], abs=0.51)


@pytest.mark.parametrize("strokes", [*map(random_strokes, range(20)), [np.array([(5.0, 0), (5, 9)])]])
def test_size_place_speed_direction_and_order_change_no_pixel(strokes):
    variants = [
        [stroke * 37.3 - 5000 for stroke in strokes],
        [stroke * 1e-6 for stroke in strokes],
        [slowed(stroke) for stroke in strokes],
        [stroke[::-1] for stroke in strokes[::-1]],
        [stroke[i : i + 2] for stroke in map(slowed, strokes) for i in range(len(stroke) - 1)],
        [*strokes, strokes[0]],
    ]
    for variant in variants:
        assert (render(variant) == render(strokes)).all()


def test_a_stray_tap_is_ignored_but_a_dot_alone_or_nearby_is_drawn(drawn):
    assert (render([*drawn["7"], [(400, 300)]]) == render(drawn["7"])).all()
    assert (render([*drawn["1"], [(120, 0)]]) != render(drawn["1"])).any()
    assert 3 < render([[(7, 7)]]).sum() / 255 < 5


@pytest.mark.parametrize("strokes", [[], [[]], [(1, 2), (3, 4)], [[(1, 2, 3)]], [[(0, np.nan)]], "seven", None])
def test_what_is_not_a_drawing_is_refused(strokes):
    with pytest.raises(InputError, match="drawing"):
        render(strokes)


def test_too_many_points_are_refused():
    with pytest.raises(InputError, match="limit is 100,000"):
        render([np.zeros((100_001, 2))])


def test_the_eraser_cuts_at_its_edge():
    assert erase([[(0, 0), (10, 0)]], (5, 0), 1) == [[(0, 0), (4, 0)], [(6, 0), (10, 0)]]
    assert erase([[(0, 0)], [(5, 0)], [(4, 0), (6, 0)]], (5, 0), 2) == [[(0, 0)]]
    assert erase([], (5, 0), 2) == []


@pytest.mark.parametrize("seed", range(20))
def test_the_eraser_takes_just_what_is_under_it(seed):
    strokes, expected = random_strokes(seed), 0
    for points in (slowed(stroke, 4000) for stroke in strokes):
        expected += np.hypot(*np.diff(points, axis=0).T)[np.hypot(*(points[1:] - 50).T) > 25].sum()
    left = erase(strokes, (50, 50), 25)
    assert sum(np.hypot(*np.diff(stroke, axis=0).T).sum() for stroke in left) == pytest.approx(expected, abs=0.5)
    assert all(np.hypot(*(slowed(np.array(stroke)) - 50).T).min() > 24.999 for stroke in left)


def test_the_canvas_and_the_api_agree(digits, drawn):
    for digit, strokes in drawn.items():
        reading = read(digits, strokes)
        assert (reading.answer, reading.unsure) == (digit, False)
        assert reading.probabilities.tolist() == digits.read_drawing(strokes).tolist()
    assert read(digits, []) is read(digits, [[]]) is None


def test_without_normalisation_a_drawing_stays_where_it_was_drawn():
    stroke = [(25, 15), (25, 65), (25, -1e9)]  # which runs off the canvas
    sight = see([stroke], SHAPE, Lens(normalise=False, canvas=(0, 0, 280, 280), pen=10))
    assert np.argwhere(sight.seen > 200).tolist() == [[row, 2] for row in range(7)]


def test_distortions_come_after_normalisation(drawn):
    def seen(**settings):
        return see(drawn["7"], SHAPE, Lens(**settings)).seen

    assert (seen(shift=(3, -2)) == np.roll(seen(), (-2, 3), (0, 1))).all()
    assert (seen(rotation=90) == np.rot90(seen(), -1)).all()
    assert (seen(noise=0.2) == seen(noise=0.2)).all()
    assert seen(noise=0.2)[seen() == 0].mean() == pytest.approx(255 * 0.2 / np.sqrt(2 * np.pi), rel=0.15)


@pytest.mark.parametrize("fields", [{"noise": -1}, {"rotation": np.nan}, {"shift": 3}, {"canvas": (0, 0, 0, 0)}])
def test_a_lens_refuses_what_it_cannot_show(fields):
    with pytest.raises(InputError, match="A lens takes"):
        Lens(**fields)
