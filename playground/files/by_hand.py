"""The network of the `mnist-by-hand` lesson, as one page of plain NumPy."""

import re

from playground.data import BUILT_IN
from playground.experiment import Dense, Experiment
from playground.storage import ASSETS


def page_for(experiment: Experiment) -> str | None:
    """With the experiment's size, rate, epochs and seed. None if the page would be of another network."""
    hidden, training = next(iter(experiment.layers), None), experiment.training
    if not isinstance(hidden, Dense) or experiment.data.source != "mnist":
        return None
    free = {"learning_rate": training.learning_rate, "epochs": training.epochs, "seed": training.seed}
    same = Experiment.parse(
        {
            "data": {"source": "mnist"},
            "layers": [{"type": "dense", "units": hidden.units, "activation": "sigmoid", "init": "xavier"}],
            "output": {"activation": "sigmoid", "init": "xavier"},
            "training": {"loss": "mse", "optimizer": "sgd", "batch_size": 1, **free},
        }
    )
    if any(getattr(experiment, part) != getattr(same, part) for part in ("data", "layers", "output", "training")):
        return None
    constants = {
        "FOLDER": f"Path({str(ASSETS / BUILT_IN['mnist'].file)!r})",
        "HIDDEN": hidden.units,
        "RATE": training.learning_rate,
        "EPOCHS": training.epochs,
        "SEED": training.seed,
    }
    page = (ASSETS / "by_hand.py").read_text(encoding="utf-8")
    return re.sub(r"^([A-Z]+) = \S+", lambda found: f"{found[1]} = {constants[found[1]]}", page, flags=re.MULTILINE)
