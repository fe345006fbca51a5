import itertools
import json
from pathlib import Path

import pytest

from playground.cli import main


@pytest.fixture
def saved(tmp_path):
    """Write text or bytes to a new file, and give its path."""
    numbers = itertools.count()

    def save(content, suffix=".csv"):
        path = tmp_path / f"table{next(numbers)}{suffix}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(path)

    return save


@pytest.fixture
def command(capsys):
    """Run a command with --json, and give its result."""

    def run(*words):
        assert main([*map(str, words), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


@pytest.fixture
def public_tables():
    folder = Path(__file__).parents[3] / "shared" / "data" / "tables"
    if not folder.is_dir():
        pytest.skip("the public tables are not beside the checkout")
    return folder
