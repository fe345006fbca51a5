import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import playground
from playground.analysis.differences import differences
from playground.experiment import Dropout
from playground.files.kept_runs import KeptRun, RunStore
from playground.files.presets import read_preset


@pytest.fixture(scope="module")
def run():
    run = playground.start("iris")
    run.finish()
    return run


def kept(run, **fields):
    return KeptRun.of(run.snapshot(), {"test": run.scores(run.dataset.test)}, **fields)


def test_a_run_survives_a_restart(run, tmp_path):
    RunStore(tmp_path).keep(kept(run))
    (found,) = RunStore(tmp_path).runs()
    assert (found.experiment, found.parameters, found.status) == (run.experiment, 513, "finished")
    assert found.train_seconds == run.train_seconds
    for part in ("train", "validation", "test"):
        assert found.scores[part].cost == pytest.approx(run.scores(getattr(run.dataset, part)).cost)
    assert found.curve("validation").points[[0, -1]] == pytest.approx(run.snapshot().validation.points[[0, -1]])


def test_a_file_of_format_1_still_opens():
    (found,) = RunStore(Path(__file__).parent / "format-1").runs()
    assert (found.title, found.experiment.layers[0].units, found.epochs) == ("Three kinds of iris", 10, 1)


def test_one_window_sees_what_another_does(run, tmp_path):
    one, other, record = RunStore(tmp_path), RunStore(tmp_path), kept(run)
    one.keep(record)
    other.rename(record.id, " <b>mine</b> ")
    one.keep(record.replace(epochs=300))
    assert [(each.title, each.epochs) for each in other.runs()] == [("<b>mine</b>", 300)]
    one.delete(record.id)
    other.rename(record.id, "gone")
    assert other.runs() == []


def test_the_budget_takes_the_oldest_unnamed_runs(run, tmp_path):
    records = [kept(run) for _ in range(8)]
    RunStore(tmp_path).keep(records[0].replace(name="precious"))
    size = next(tmp_path.iterdir()).stat().st_size
    for record in records[1:]:
        RunStore(tmp_path, budget=int(3.5 * size)).keep(record)
    assert [each.id for each in RunStore(tmp_path).runs()] == [records[place].id for place in (7, 6, 0)]


def test_windows_that_write_and_trim_at_once(run, tmp_path):
    def window(record):
        store = RunStore(tmp_path, budget=100_000)
        for number in range(15):
            store.keep(record.replace(id=f"{record.id[:30]}{number:02}"))
            store.runs()

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(window, [kept(run), kept(run)]))
    assert 0 < len(RunStore(tmp_path).runs()) == len(list(tmp_path.iterdir())) <= 5


def test_damaged_and_newer_files_are_left_alone(run, tmp_path):
    RunStore(tmp_path).keep(kept(run))
    path = next(tmp_path.iterdir())
    good = path.read_text()
    path.write_text(json.dumps(json.loads(good) | {"format": 2}))
    for number, text in enumerate([good[:500], "", "[]", "7", '{"format": 1}', "[" * 100_000]):
        (tmp_path / f"run-{number}.json").write_text(text)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    store = RunStore(tmp_path, budget=1)
    store.keep(record := kept(run))
    store.rename(json.loads(good)["id"], "another name")
    assert store.runs() == [record] and {path: path.read_bytes() for path in before} == before


def test_a_large_damaged_file_pushes_out_no_run(run, tmp_path):
    (tmp_path / "run-0.json").write_bytes(bytes(300_000))
    store = RunStore(tmp_path, budget=200_000)
    for _ in range(2):
        store.keep(kept(run))
    assert len(store.runs()) == 2


def test_only_settings_with_an_effect_differ():
    iris = read_preset("iris")
    assert differences([iris, iris.replace(title="Other").with_training(momentum=0.5)]) == []
    assert differences([iris, iris.with_training(optimizer="momentum", seed=4)]) == ["Optimiser", "Seed"]
    assert differences([iris, iris.with_layer(1, iris.layers[1].replace(activation="tanh"))]) == ["Activation"]
    dropping = [iris.with_layer(3, Dropout(rate=rate)) for rate in (0.1, 0.2)]
    assert differences([iris, *dropping]) == ["Layers", "Dropout rate"]
    assert differences([iris, iris.with_data(ignore=["a"], split_seed=1)]) == ["Split seed", "Ignore"]
