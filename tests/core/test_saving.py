"""Saves that are killed, or find no room or no permission; and tables that have moved or changed since one."""

import os
import shutil
import signal
import stat
import subprocess
import sys
from contextlib import contextmanager

import pytest

import playground
from playground.cli import main
from playground.errors import InputError
from playground.files.export import export
from playground.files.export.tensorboard import write_events
from playground.files.presets import read_preset, write_preset
from playground.storage import ASSETS

resource = pytest.importorskip("resource")

SAVES = {
    "mine.toml": lambda model, path: write_preset(model.experiment, path),
    "mine.safetensors": lambda model, path: model.save(path),
    "mine.onnx": lambda model, path: export(model, path, "onnx"),
    "mine_numpy.py": lambda model, path: export(model, path, "numpy"),
    "mine_torch.py": lambda model, path: export(model, path, "pytorch"),
}
every_kind = pytest.mark.parametrize("name", SAVES)


@pytest.fixture(scope="module")
def models():
    return [playground.train("xor", seed=seed, epochs=1) for seed in (1, 2)]


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


@contextmanager
def room_for(size):
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


@every_kind
def test_with_no_room_the_old_files_stay_whole(models, tmp_path, name):
    SAVES[name](models[0], tmp_path / name)
    before = contents(tmp_path)
    cause = r"Could not save .*mine[^:]*: File too large\.$"
    with pytest.raises(InputError, match=cause), room_for(len(before[name]) - 20):
        SAVES[name](models[1], tmp_path / name)
    assert contents(tmp_path) == before


def test_with_no_room_tensorboard_files_are_not_said_to_be_saved(models, tmp_path):
    with pytest.raises(InputError, match="too large"), room_for(200):
        write_events(models[0], tmp_path)


@every_kind
@pytest.mark.parametrize(("locked", "cause"), [("folder", "Permission denied"), ("file", "read-only")])
def test_what_is_read_only_is_left_alone(models, tmp_path, name, locked, cause):
    SAVES[name](models[0], tmp_path / name)
    before = contents(tmp_path)
    (tmp_path if locked == "folder" else tmp_path / name).chmod(0o555)
    if os.access(tmp_path, os.W_OK) and os.access(tmp_path / name, os.W_OK):
        pytest.skip("this user may write anywhere")
    with pytest.raises(InputError, match=cause):
        SAVES[name](models[1], tmp_path / name)
    assert contents(tmp_path) == before


@every_kind
def test_a_replaced_file_keeps_its_permissions(models, tmp_path, name):
    SAVES[name](models[0], path := tmp_path / name)
    path.chmod(0o640)
    SAVES[name](models[1], path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o640


@every_kind
def test_a_new_file_has_the_usual_permissions(models, tmp_path, name):
    SAVES[name](models[0], tmp_path / name)
    (tmp_path / "usual").touch()
    assert (tmp_path / name).stat().st_mode == (tmp_path / "usual").stat().st_mode


KILLED = """
import os, pathlib, sys
from playground.storage import write_atomically
os.fsync = lambda _: os.kill(os.getpid(), 9)
write_atomically(pathlib.Path(sys.argv[1]), b"new")
"""


@every_kind
def test_killed_saves_leave_the_old_file_and_no_pile_of_drafts(models, tmp_path, name):
    SAVES[name](models[0], tmp_path / name)
    before = contents(tmp_path)
    for _ in range(2):
        assert subprocess.run([sys.executable, "-c", KILLED, tmp_path / name]).returncode == -signal.SIGKILL
    assert before.items() < contents(tmp_path).items() and len(contents(tmp_path)) == len(before) + 1
    SAVES[name](models[1], tmp_path / name)
    assert contents(tmp_path).keys() == before.keys()


@pytest.fixture
def table(tmp_path):
    model = playground.train(table := shutil.copy(ASSETS / "iris.csv", tmp_path / "flowers.csv"), epochs=2)
    for name in ("mine.toml", "mine.safetensors"):
        SAVES[name](model, tmp_path / name)
    return table


@pytest.mark.parametrize("name", ["mine.toml", "mine.safetensors"])
def test_the_command_says_what_to_do_about_a_moved_table(table, tmp_path, capsys, name):
    moved = table.rename(tmp_path / "moved.csv")
    assert main(["train", str(tmp_path / name)]) == 2
    assert "--data" in capsys.readouterr().err
    assert main(["train", str(tmp_path / name), "--data", str(moved)]) == 0
    assert "changed" not in capsys.readouterr().err


@pytest.mark.parametrize("name", ["mine.toml", "mine.safetensors"])
def test_one_changed_cell_is_noticed_but_other_line_ends_are_not(table, tmp_path, capsys, name):
    text = table.read_text()
    table.write_text(text, newline="\r\n")
    assert main(["train", str(tmp_path / name)]) == 0
    assert "changed" not in capsys.readouterr().err
    lines = text.splitlines()
    row = 1 + playground.start(table).dataset.test.rows[0]  # a test row, so the encoding stays as it was
    lines[row] = "9" + lines[row]
    table.write_text("\n".join(lines))
    assert main(["train", str(tmp_path / name)]) == 0
    assert f"flowers.csv has changed since {name} was saved" in capsys.readouterr().err


@pytest.mark.parametrize("fingerprint", ['"later-method:12"', "7", '""'])
def test_a_fingerprint_of_another_kind_is_passed_over(table, tmp_path, fingerprint):
    (tmp_path / "typed.toml").write_text(f'format = 1\n[data]\nsource = "flowers.csv"\nfingerprint = {fingerprint}')
    assert read_preset(tmp_path / "typed.toml").data.source == str(table)
    assert not [note for note in playground.start(tmp_path / "typed.toml").dataset.notes if note.kind == "changed"]


def test_a_model_remembers_an_end_that_training_on_moved_unless_another_is_asked_for(tmp_path):
    run = playground.start("iris", epochs=2)
    run.finish()
    run.train_on(3)
    run.advance(run.step + 1)
    run.model().save(path := tmp_path / "on.safetensors")
    assert [playground.start(path, epochs=epochs).end_epoch for epochs in (None, 2, 9)] == [5, 2, 9]
