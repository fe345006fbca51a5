"""Each distortion is measured on pictures of a dot or a bar, by their moments."""

import numpy as np
import pytest

from playground.engine.augmentation import distort
from playground.engine.feed import Feed
from playground.engine.trainer import Trainer
from playground.experiment import Augmentation
from tests.engine.cases import Case

SIDE = 41
YS, XS = np.mgrid[:SIDE, :SIDE] - SIDE // 2
DOT, UPRIGHT_BAR = np.hypot(XS, YS) < 3, (abs(XS) < 2) & (abs(YS) < 11)


def distorted(picture, **settings):
    pictures = np.tile(255 * picture.astype(np.uint8).ravel(), (400, 1))
    return distort(pictures, (SIDE, SIDE, 1), Augmentation(**settings), seed=0)[..., 0]


def mean(pictures, of):
    return (pictures * of).sum(axis=(1, 2)) / pictures.sum(axis=(1, 2))


def assert_spans(values, low, high):
    assert np.percentile(values, [0, 25, 75, 100]) == pytest.approx(
        [low + share * (high - low) for share in (0, 0.25, 0.75, 1)], abs=0.07 * (high - low)
    )


@pytest.mark.parametrize("shape", [(5, 7, 3), (28, 28, 1), (1, 1, 1), (3, 50, 2)])
def test_without_distortion_a_picture_is_unchanged(shape):
    pictures = np.random.default_rng(0).integers(256, size=(4, *shape), dtype=np.uint8)
    np.testing.assert_allclose(distort(pictures, shape, Augmentation(), seed=0), pictures / 255, atol=1e-6)


def test_shift():
    pictures = distorted(DOT, shift=5)
    assert_spans(mean(pictures, XS), -5, 5)
    assert_spans(mean(pictures, YS), -5, 5)
    assert pictures.sum(axis=(1, 2)) == pytest.approx([DOT.sum()] * 400, rel=1e-3)


@pytest.mark.parametrize("setting", ["rotation", "shear"])
def test_rotation_and_shear_lean_a_bar(setting):
    pictures = distorted(UPRIGHT_BAR, **{setting: 30})
    assert_spans(np.degrees(np.arctan(mean(pictures, XS * YS) / mean(pictures, YS * YS))), -30, 30)
    level = mean(distorted(UPRIGHT_BAR.T, **{setting: 30}), XS * YS)
    assert (abs(level).max() < 1) == (setting == "shear")


def test_scale():
    lengths = np.sqrt(mean(distorted(UPRIGHT_BAR, scale=0.4), YS * YS) / mean(UPRIGHT_BAR[None], YS * YS))
    assert_spans(lengths, 0.6, 1.4)


def test_elastic_bends_a_bar_within_its_reach():
    middles = distorted(UPRIGHT_BAR, elastic=2)[:, 13:28]
    centres = (middles * XS[13:28]).sum(axis=2) / middles.sum(axis=2)
    assert 1.5 < abs(centres).max() <= 2.05 and np.median(np.ptp(centres, axis=1)) > 0.5


def test_thickness():
    widths = distorted(UPRIGHT_BAR, thickness=2)[:, SIDE // 2].sum(axis=1)
    assert (widths.min(), widths.max()) == pytest.approx((2, 5), abs=0.2)


def test_colours_move_together():
    colour = (DOT[..., None] * [255, 0, 51]).astype(np.uint8)[None]
    red, green, blue = distort(colour, (SIDE, SIDE, 3), Augmentation(shift=9, rotation=90, elastic=3), seed=1).T
    assert red.max() > 0.9 and not green.any() and np.allclose(blue, red / 5, atol=1e-6)


def test_training_sees_new_distortions_at_each_step_and_scoring_sees_none():
    case = Case((SIDE, SIDE, 1), [], training=[("batch_size", "all"), ("augmentation", {"shift": 5})], rows=3)
    feed = Feed(case.blueprint.task, np.tile(255 * DOT.astype(np.uint8).ravel(), (3, 1)), case.targets)
    trainer, seen = Trainer(case.blueprint, case.experiment, feed), set()
    for _ in range(2):
        trainer.train(1)
        seen |= {row.tobytes() for row in trainer.network.input.read(3)}
    assert len(seen) == 6
    assert np.ptp(trainer.evaluator(3).outputs(feed), axis=0).max() == 0
    trainer.apply(case.experiment.with_training(augmentation={}))
    trainer.train(1)
    np.testing.assert_allclose(trainer.network.input.read(3), feed.inputs / 255, atol=1e-6)
