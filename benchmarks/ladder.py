"""The MNIST ladder beside its published figures: python -m benchmarks.ladder [PRESET ...] [--seeds N]

mnist-quick and mnist-best follow, beside their goals. The exit status is 1 if any median falls short.
"""

import argparse
import statistics
import sys
from typing import NamedTuple

import playground
from playground.files.ladder import LADDER
from playground.files.presets import read_preset

GOALS = {"mnist-quick": (0.99, 5), "mnist-best": (0.996, 60)}  # test accuracy, and seconds of training
IN_PYTORCH = {"mnist-uniform": 0.8633}  # with one seed, where the course gives no figure
LARGE_WEIGHTS = ("mnist-uniform", "mnist-softmax", "mnist-mlp")  # at the start, which makes the seed matter more


class Outcome(NamedTuple):
    train: float
    test: float
    seconds: float


def outcome_of(experiment):
    run = playground.start(experiment)
    run.finish()
    return Outcome(run.scores(run.dataset.train).accuracy, run.scores(run.dataset.test).accuracy, run.train_seconds)


def is_met(rung, accuracy):
    tolerance = 0.01 if rung.preset in LARGE_WEIGHTS else 0.005
    return accuracy >= (rung.published or IN_PYTORCH[rung.preset]) - tolerance


def main():
    rungs = {rung.preset: rung for rung in LADDER}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", nargs="*", default=[*rungs, *GOALS])
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    if unknown := set(arguments.presets) - {*rungs, *GOALS}:
        parser.error(f"not on the ladder: {', '.join(unknown)}")
    print("| Preset | Published | Median | Each seed | Training (s) | Met |\n" + "|---" * 6 + "|")
    all_met = True
    for name in arguments.presets:
        outcomes = [outcome_of(read_preset(name).with_training(seed=seed)) for seed in range(arguments.seeds)]
        _, accuracy, seconds = map(statistics.median, zip(*outcomes, strict=True))
        if rung := rungs.get(name):
            met = is_met(rung, accuracy)
            target = f"{rung.published:.2%}" if rung.published else f"none; PyTorch {IN_PYTORCH[name]:.2%}"
        else:
            least, most_seconds = GOALS[name]
            met, target = accuracy >= least and seconds <= most_seconds, f"goal {least:.1%} in {most_seconds} s"
        each = ", ".join(f"{100 * outcome.test:.2f}" for outcome in outcomes)
        print(
            f"| `{name}` | {target} | {accuracy:.2%} | {each} | {seconds:.1f} | {'yes' if met else 'NO'} |", flush=True
        )
        all_met &= met
    return all_met


if __name__ == "__main__":
    sys.exit(not main())
