"""Checks what the MNIST lessons and their tries say: python -m benchmarks.lessons [PRESET ...]

The tests do the same for the other lessons. The exit status is 1 if any claim is false.
"""

import argparse
import sys
from functools import cache

import playground
from benchmarks import ladder
from playground.experiment import Task, draw_up
from playground.files.presets import read_preset

LESSON = ""  # in place of a try's title


def experiment_of(name, title=LESSON):
    lesson = read_preset(name)
    return next((lesson.trying(each) for each in lesson.tries if each.title == title), lesson)


@cache
def outcome(name, title=LESSON):
    return ladder.outcome_of(experiment_of(name, title))


def size(name, title=LESSON):
    return draw_up(experiment_of(name, title), Task((28, 28, 1), 10)).parameters


def first_cost(name):
    return playground.train(name, epochs=0).history.train.cost[0]


def about(per_cent, within=1.0):
    return lambda o: abs(100 * o.test - per_cent) <= within


def mistakes(o, name):
    """As a multiple of the lesson's own."""
    return (1 - o.test) / (1 - outcome(name).test)


CLAIMS = {
    "mnist-regression": {LESSON: about(92, 0.5), "Rate 0.001": about(87), "All rows at once": about(82)},
    "mnist-uniform": {LESSON: about(86), "Zero weights": about(91), "Rate 0.1": about(91)},
    "mnist-softmax": {LESSON: about(90), "Plain SGD": lambda o: o.test < 0.5, "Xavier weights": about(92.6, 0.3)},
    "mnist-by-hand": {LESSON: about(97, 0.5), "Batches of 100": about(88), "Ten hidden neurons": about(92)},
    "mnist-mlp": {
        LESSON: lambda o: about(94.5, 0.5)(o) and first_cost("mnist-mlp") > 100,
        "No activation": about(90, 1.5),
        "Smaller weights": lambda o: o.test > 0.97,
    },
    "mnist-xavier": {
        LESSON: about(98, 0.5),
        "Zero weights": about(11, 0.5),
        "Rate 0.1": lambda o: o.test < 0.8,
        "Sigmoid for ReLU": about(98, 0.5),
    },
    "mnist-deep": {
        LESSON: lambda o: about(98, 0.5)(o) and o.train > 0.995 and size("mnist-deep") > 4 * size("mnist-xavier"),
        "Layers of 64": lambda o: (
            o.test > 0.97 and round(size("mnist-deep") / size("mnist-deep", "Layers of 64")) == 19
        ),
    },
    "mnist-dropout": {LESSON: about(98.3, 0.25), "Drop 90%": lambda o: o.test < 0.5},
    "mnist-cnn": {
        LESSON: lambda o: about(98.8, 0.25)(o) and size("mnist-cnn") < size("mnist-deep") / 20,
        "8 filters, 3 epochs": about(95),
    },
    "mnist-quick": {
        LESSON: lambda o: o.test > max(0.99, outcome("mnist-cnn").test),
        "A constant rate": lambda o: mistakes(o, "mnist-quick") > 1,
        "Turn by any angle": lambda o: mistakes(o, "mnist-quick") > 3,
    },
    "mnist-best": {
        LESSON: lambda o: 0.996 <= o.test <= 0.997,
        "No augmentation": lambda o: o.train > 0.9999 and about(99.6, 0.15)(o),
    },
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", nargs="*", default=list(CLAIMS))
    names = parser.parse_args().presets
    if unknown := set(names) - set(CLAIMS):
        parser.error(f"not an MNIST lesson: {', '.join(unknown)}")
    print("| Lesson | Try | Training | Test | Seconds | True |\n" + "|---" * 6 + "|")
    all_true = True
    for name in names:
        for title, claim in CLAIMS[name].items():
            true = claim(o := outcome(name, title))
            figures = f"{o.train:.2%} | {o.test:.2%} | {o.seconds:.1f}"
            print(f"| `{name}` | {title} | {figures} | {'yes' if true else 'NO'} |", flush=True)
            all_true &= true
    return all_true


if __name__ == "__main__":
    sys.exit(not main())
