"""The default network against scikit-learn's standardised MLP, on the same splits of real tables.

python benchmarks/tables.py FOLDER [SEEDS]    # FOLDER holds the tables, and an expected.json that names each target
"""

import json
import sys
import warnings
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from playground.data import Dataset, load_dataset, starter_experiment
from playground.experiment import Data
from playground.run import Run


def ours(data: Data, dataset: Dataset, seed: int) -> float:
    run = Run(starter_experiment(data, dataset).with_training(seed=seed), dataset)
    run.finish()
    scores = run.scores(dataset.test)
    return scores.accuracy if dataset.encoding.classes else scores.rmse


def theirs(dataset: Dataset, seed: int) -> float:
    """It gets the same rows, filled in and one-hot, and the standardised target, without which it does far worse."""
    network = (MLPClassifier if dataset.encoding.classes else MLPRegressor)(random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        pipeline = make_pipeline(StandardScaler(), network).fit(dataset.train.inputs, dataset.train.targets)
    answers, targets = pipeline.predict(dataset.test.inputs), dataset.test.targets
    if dataset.encoding.classes:
        return float(np.mean(answers == targets))
    return float(np.sqrt(np.mean((answers - targets) ** 2))) * dataset.encoding.target_spread


def main(folder: Path, seeds: int) -> bool:
    all_met = True
    print(f"{'table':26}{'score':10}{'ours':>8}{'MLP':>8}")
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        scores = []
        for seed in range(seeds):
            data = Data(source=str(folder / name), target=expected["target"], split_seed=seed)
            dataset = load_dataset(data)
            scores.append((ours(data, dataset, seed), theirs(dataset, seed)))
        mine, other = np.mean(scores, axis=0)
        score, met = ("accuracy", mine >= other - 0.02) if dataset.encoding.classes else ("RMSE", mine <= 1.05 * other)
        print(f"{name:26}{score:10}{mine:8.3f}{other:8.3f}{'' if met else '  short of the goal'}", flush=True)
        all_met &= met
    return all_met


if __name__ == "__main__":
    sys.exit(not main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 10))
