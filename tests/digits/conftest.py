import pytest

import playground
from playground.data import load_dataset
from playground.experiment import Data


@pytest.fixture(scope="session")
def digits():
    return playground.load("digits")


@pytest.fixture(scope="session")
def mnist():
    return load_dataset(Data(source="mnist"))


@pytest.fixture
def drawn():
    """Some digits, as strokes."""
    return {
        "1": [[(120, 40), (118, 200)]],
        "3": [[(25, 25), (55, 12), (78, 30), (70, 55), (45, 65), (75, 75), (82, 100), (55, 120), (22, 108)]],
        "4": [[(40, 10), (15, 75), (90, 72)], [(68, 25), (62, 125)]],
        "7": [[(20, 20), (80, 20), (40, 120)]],
    }
