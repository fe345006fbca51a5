"""The metrics against scikit-learn's, and the tables made from them against the files that they came from."""

import csv

import numpy as np
import pytest
from sklearn import metrics

import playground
from playground.analysis.evaluation import CURVE_POINTS, Curve, evaluate
from playground.analysis.listing import Order
from playground.analysis.metrics import Confusion, Errors, Roc, mean_of_known
from playground.analysis.report import Choices, Reporter, row_listing
from playground.data import load_dataset
from playground.data.progress import unwatched
from playground.errors import InputError
from playground.model import Model
from playground.storage import ASSETS

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:sklearn")


@pytest.mark.parametrize("seed", range(30))
def test_class_scores_with_classes_never_expected_or_never_predicted(seed):
    random = np.random.default_rng(seed)
    classes, rows = random.integers(2, 12), random.integers(1, 60)
    expected, predicted = (random.choice(random.integers(0, classes, classes), rows) for _ in range(2))
    confusion, labels = Confusion.of(expected, predicted, classes), range(classes)
    assert np.array_equal(confusion.counts, metrics.confusion_matrix(expected, predicted, labels=labels))
    theirs = metrics.precision_recall_fscore_support(
        expected, predicted, labels=labels, average=None, zero_division=np.nan
    )
    np.testing.assert_allclose([confusion.precision, confusion.recall, confusion.f1, confusion.support], theirs)
    assert confusion.accuracy == pytest.approx(metrics.accuracy_score(expected, predicted))
    assert mean_of_known(confusion.f1) == pytest.approx(metrics.f1_score(expected, predicted, average="macro"))


def turns(false, true):
    """A curve's points, less those that lie on a straight stretch."""
    points = np.unique(np.column_stack([false, true]), axis=0)
    steps = np.diff(points, axis=0)
    bends = np.abs(steps[:-1, 0] * steps[1:, 1] - steps[:-1, 1] * steps[1:, 0]) > 1e-12
    return points[np.r_[True, bends, True]]


@pytest.mark.parametrize("precision", [np.float32, np.float64])
@pytest.mark.parametrize("levels", [1, 2, 3, 10, 10**6])
@pytest.mark.parametrize("seed", range(4))
def test_roc_with_ties(seed, levels, precision):
    random = np.random.default_rng(seed)
    belongs = np.r_[True, False, random.random(80) < 0.3]
    scores = (random.integers(0, levels, 82) / max(levels - 1, 1)).astype(precision)
    roc = Roc.of(belongs, scores)
    assert roc.area == pytest.approx(metrics.roc_auc_score(belongs, scores), abs=1e-12)
    np.testing.assert_allclose(turns(*roc.rates(roc.corners())), turns(*metrics.roc_curve(belongs, scores)[:2]))


def test_the_textbook_roc_area():
    labels = np.array([1, 1, 0, 1, 1, 1, 0, 0, 1, 0, 1, 0, 1, 0, 0, 0, 1, 0, 1, 0], bool)
    assert Roc.of(labels, np.linspace(0.9, 0.1, 20)).area == pytest.approx(0.68)


@pytest.mark.parametrize("belongs", [True, False])
def test_one_class_alone_has_no_roc_area(belongs):
    assert np.isnan(Curve.of(Roc.of(np.full(5, belongs), np.linspace(0, 1, 5))).area)


def test_a_long_curve_is_thinned_but_keeps_its_shape():
    random = np.random.default_rng(0)
    belongs = random.random(50_000) < 0.2
    scores = random.normal(belongs.astype(float))
    curve = Curve.of(Roc.of(belongs, scores))
    assert len(curve.thresholds) <= CURVE_POINTS + 2
    assert [*curve.false_rates[[0, -1]], *curve.true_rates[[0, -1]]] == [0, 1, 0, 1]
    area = np.trapezoid(curve.true_rates, curve.false_rates)
    assert area == pytest.approx(metrics.roc_auc_score(belongs, scores), abs=1e-3)


def test_errors_of_numbers():
    expected, noise = np.random.default_rng(0).normal(1e6, 30, (2, 200))
    predicted = expected + (noise - 1e6) / 3
    errors = Errors.of(expected, predicted)
    theirs = (metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score)
    assert [errors.rmse, errors.mae, errors.r2] == pytest.approx([score(expected, predicted) for score in theirs])
    assert np.isnan(Errors.of(np.full(3, 0.1), np.zeros(3)).r2)


def test_the_most_confused_classes_come_in_pairs():
    counts = np.diag([50] * 8)
    counts[6, 2], counts[0, 7], counts[3, 4] = 9, 5, 1
    assert Confusion(counts).most_confused(4) == [0, 2, 6, 7]


def trained(source, **choices):
    model = playground.train(str(source), epochs=3, **choices)
    return model, load_dataset(model.experiment.data)


def test_an_evaluation_agrees_with_scikit_learn_on_the_models_own_answers():
    model, dataset = trained("iris")
    part = dataset.train
    evaluation, chances = evaluate(model, dataset, part), model.answers(part.inputs)
    area = metrics.roc_auc_score(part.targets, chances, multi_class="ovr")
    assert mean_of_known(evaluation.areas) == pytest.approx(area)
    wrong = np.flatnonzero(chances.argmax(axis=1) != part.targets).tolist()
    assert wrong
    assert evaluation.mistakes().tolist() == sorted(wrong, key=lambda row: -chances[row].max())


@pytest.mark.parametrize("name", ["penguins.csv", "auto-mpg.csv"])
def test_listed_rows_are_the_files_own_with_gaps_and_unused_columns(name):
    model, dataset = trained(name.removesuffix(".csv"))
    with (ASSETS / name).open(encoding="utf-8") as file:
        lines = list(csv.DictReader(file))
    evaluation = evaluate(model, dataset, dataset.train)
    fields = row_listing(evaluation, np.arange(len(dataset.train))).fields
    names, rows = (
        [field.name for field in fields],
        [[f.value(row) for f in fields] for row in range(len(dataset.train))],
    )
    for row in (dict(zip(names, row, strict=True)) for row in rows):
        line = lines[row["Row"] - 1].copy()
        truth = line.pop(dataset.encoding.target_name)
        assert row["Expected"] == (truth if model.classes else float(truth))
        assert {name: row[name] for name in line} == line
    assert rows[0][2] == pytest.approx(model.predict(lines[rows[0][0] - 1])[0])


def test_sorting_is_by_value_with_gaps_last(tmp_path):
    sizes, names = ["10", "9", "?", "100", "-2", "9.5"], ["b", "", "C", "a", "b", "a"]
    cells = zip(sizes, names, "xyxyxy", strict=True)
    (tmp_path / "t.csv").write_text("size,kind,class\n" + "".join(f"{','.join(line)}\n" for line in cells))
    model, dataset = trained(tmp_path / "t.csv")
    listing = row_listing(evaluate(model, dataset, dataset.train), np.arange(6))

    def column(name, descending):
        place = [field.name for field in listing.fields].index(name)
        return [listing.fields[place].value(row) for row in listing.sorted_by(Order(place, descending)).rows]

    assert column("size", False) == ["-2", "9", "9.5", "10", "100", "?"]
    assert column("size", True) == ["100", "10", "9.5", "9", "-2", "?"]
    assert column("kind", False) == ["a", "a", "b", "b", "C", ""]


def test_a_network_of_zeros_ties_and_answers_the_first_class_at_even_odds():
    model, dataset = trained("slp")
    zeros = Model(model.experiment, model.encoding, {name: 0 * array for name, array in model.weights.items()})
    evaluation = evaluate(zeros, dataset, dataset.train)
    assert evaluation.areas.tolist() == [0.5, 0.5]
    assert evaluation.at(0.49).confusion.counts.tolist() == [[0, 6], [0, 5]]
    assert evaluation.at(0.49).at(0.5).confusion.counts.tolist() == evaluation.confusion.counts.tolist()
    assert evaluation.confusion.counts.tolist() == [[6, 0], [5, 0]]


def test_only_new_weights_run_the_network_again_and_broken_ones_are_refused():
    (model, dataset), reporter = trained("slp"), Reporter()

    def chances(factor, **choices):
        other = Model(model.experiment, model.encoding, {name: factor * w for name, w in model.weights.items()})
        report = reporter.report(other, dataset, dataset.train, 11, Choices(**choices), unwatched)
        return report.evaluation.probabilities

    first = chances(1)
    assert chances(1, threshold=0.2, page="Mistakes") is first
    assert not np.array_equal(chances(2), first)
    with pytest.raises(InputError, match="Lower the learning rate"):
        chances(np.nan)
