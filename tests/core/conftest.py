import json

import pytest

from playground.cli import main


@pytest.fixture
def command(capsys):
    """Runs the command line in this process, and returns its status, its JSON or text, and its errors."""

    def run(*words):
        status = main([*map(str, words)])
        out, err = capsys.readouterr()
        return status, json.loads(out, parse_constant=pytest.fail) if out and "--json" in words else out, err

    return run
