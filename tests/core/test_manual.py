"""The manual's examples run, its links lead somewhere, and it names every key."""

import re
from pathlib import Path
from typing import get_args

import pytest

from playground.cli import COMMANDS
from playground.experiment import Augmentation, Data, Layer, Output, Training
from playground.files.presets import read_preset

ROOT = Path(__file__).parents[2]
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}


def examples(language):
    return [
        pytest.param(code, id=f"{name}-{number}")
        for name, page in PAGES.items()
        for number, code in enumerate(re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
    ]


@pytest.mark.parametrize("code", examples("python"))
def test_python_examples(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(code, {})


@pytest.mark.parametrize("text", examples("toml"))
def test_preset_examples(text, tmp_path):
    missing = {"format": "format = 1\n", "source": 'data.source = "mnist"\n'}
    start = "".join(line for key, line in missing.items() if not re.search(rf"^{key} =", text, re.MULTILINE))
    (tmp_path / "example.toml").write_text(start + text, "utf-8")
    assert read_preset(tmp_path / "example.toml").data.source


@pytest.mark.parametrize("name", PAGES)
def test_links(name):
    for target in re.findall(r"\]\(((?!https?:)[^)#]+)", PAGES[name].read_text("utf-8")):
        assert (PAGES[name].parent / target).exists(), target
    assert name == "README.md" or f"docs/{name}" in PAGES["README.md"].read_text("utf-8")


def test_every_key_and_command_is_in_the_manual():
    manual = "".join(page.read_text("utf-8") for page in PAGES.values())
    keys = {key for value in (Data, Output, Training, Augmentation, *get_args(Layer)) for key in value.model_fields}
    assert [key for key in keys if not re.search(rf"`[\w.\[]*\b{key}\b", manual)] == []
    assert [name for name in COMMANDS if f"playground {name}" not in PAGES["commands.md"].read_text("utf-8")] == []
