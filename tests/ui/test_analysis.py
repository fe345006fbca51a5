"""The numbers behind the views."""

import numpy as np
import pytest

import playground
from playground.analysis.boundary import borders
from playground.analysis.names import class_names
from playground.analysis.sampling import affordable_places
from playground.analysis.shown_rows import shown_rows
from playground.analysis.slices import best_pair, slice_along
from playground.analysis.thinning import thinned
from playground.data import Encoding, load_dataset
from playground.experiment import Data, Experiment, Task, draw_up


def test_borders_follow_a_circle():
    xs, ys = np.linspace(-2, 4, 60), np.linspace(-3, 3, 50)
    inside = 1 / (1 + np.exp(np.hypot(*np.meshgrid(xs - 1, ys)) - 2))
    segments = borders(np.stack([inside, 1 - inside], axis=-1), xs, ys)
    assert np.hypot(segments[..., 0] - 1, segments[..., 1]) == pytest.approx(2, abs=0.005)
    assert np.linalg.norm(segments[:, 0] - segments[:, 1], axis=1).sum() == pytest.approx(4 * np.pi, rel=0.002)


def test_one_class_everywhere_has_no_border():
    assert len(borders(np.tile([0.2, 0.8], (5, 5, 1)), np.arange(5.0), np.arange(5.0))) == 0


def test_a_slice_is_the_model_at_raw_values_with_the_rest_at_their_training_means():
    model = playground.train("iris")
    dataset = load_dataset(model.experiment.data)
    rows, axes = shown_rows(dataset), dataset.encoding.axes
    assert len(rows.targets) == 150 - len(dataset.test)
    assert best_pair(dataset.encoding, rows) == (2, 3)  # the petals
    plane = slice_along(axes[2:], dataset.encoding, rows)
    means = [axis.decode(dataset.train.inputs[:, axis.index]).mean() for axis in axes[:2]]
    xs, ys = plane.ticks(9)
    expected = model.probabilities([[*means, x, y] for y in ys for x in xs])
    assert plane.answers(model, 9).reshape(-1, 3) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("length", [0, 1, 300, 301, 4097])
def test_thinning_keeps_the_ends_and_the_spikes(length):
    values = np.random.default_rng(length).normal(size=length)
    kept = thinned(values, 300)
    assert len(kept) <= 300 and (np.diff(kept) > 0).all()
    assert not length or {0, length - 1, values.argmin(), values.argmax()} <= set(kept)


def test_a_wide_table_gets_a_grid_that_fits_in_memory():
    def places(columns):
        return affordable_places(draw_up(Experiment(data=Data(source="")), Task((columns,), 3)), 16, 200, 2e9)

    assert places(4) == 200
    assert 4 * 5000 * places(5000) ** 2 < 40e6


def test_long_class_names_stay_apart():
    names = tuple("Pseudopleuronectes americanus, of the variety " + end for end in "AB")
    assert len(set(class_names(Encoding(target_name="fish", classes=names)))) == 2
