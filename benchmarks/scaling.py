"""Every feature through the command line, Python and the window, on an input and on one ten times its size.

xvfb-run -a -s "-screen 0 1280x720x24" python -m benchmarks.scaling [KIND ...] [--seed N] [--through ...]

The inputs are drawn anew from the seed, so nothing is tuned for them. Exits with 1 if anything grows over twelvefold.
"""

import argparse
import csv
import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks import window

MOST_GROWTH = 12
LEAST_SECONDS = 0.05  # a smaller figure is mostly noise
TRAINING = "[training]\nepochs = 2\n"
COMMAND = """
import sys, playground.cli
status = playground.cli.main()
print(open("/proc/self/status").read(), file=sys.stderr)
sys.exit(status)
"""


def write_rows(path, columns):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])
    return path


def survey(folder, rows, random):
    """Numbers with gaps, words, dates and names, in twelve classes."""
    numbers = random.normal(size=(9, rows)) * random.uniform(0.1, 900, (9, 1))
    columns = {"person": [f"P-{row:07}" for row in range(rows)]}
    for place, values in enumerate(numbers):
        columns[f"measure {place}"] = np.where(random.random(rows) < 0.02, "", values.round(3).astype(str)).tolist()
    for kinds in (2, 7, 40):
        columns[f"one of {kinds}"] = [f"kind {kind}" for kind in random.integers(kinds, size=rows)]
    columns["day"] = (np.datetime64("2020-01-01") + random.integers(900, size=rows)).astype(str).tolist()
    scores = random.normal(size=(12, 9)) @ (numbers / numbers.std(axis=1, keepdims=True))
    columns["group"] = [f"group {group}" for group in scores.argmax(axis=0)]
    return write_rows(folder / "survey.csv", columns), "{ type = 'dense', units = 48 }"


def spectra(folder, rows, random):
    """Six hundred numbers a row, from which to predict another."""
    numbers = random.normal(size=(600, rows))
    columns = {f"band {place}": values.round(3).tolist() for place, values in enumerate(numbers)}
    columns["yield"] = np.tanh(numbers[:20]).sum(axis=0).round(3).tolist()
    return write_rows(folder / "spectra.csv", columns), "{ type = 'dense', units = 96 }"


def pictures(folder, count, random):
    from PIL import Image

    patterns = random.integers(160, size=(5, 6, 8, 3)).repeat(8, axis=1).repeat(8, axis=2)
    for number in range(count):
        (place := folder / "pictures" / f"class {number % 5}").mkdir(parents=True, exist_ok=True)
        pixels = patterns[number % 5] + random.integers(96, size=patterns.shape[1:])
        Image.fromarray(pixels.astype(np.uint8)).save(place / f"{number}.jpg")
    return folder / "pictures", "{ type = 'conv', filters = 12 }, { type = 'maxpool', size = 4 }"


def network(folder, parameters, random):
    """The data stays small, and the network grows."""
    return survey(folder, 1000, random)[0], f"{{ type = 'dense', units = {round((parameters / 2) ** 0.5)} }}," * 3


KINDS = {  # with the smaller size: rows, pictures or parameters
    "survey": (survey, 30_000),
    "spectra": (spectra, 2000),
    "pictures": (pictures, 500),
    "network": (network, 1_000_000),
}


def files_in(data):
    return sorted(data.glob("*/*")) if data.is_dir() else [data]


def through_commands(preset, data):
    model, figures = preset.with_suffix(".safetensors"), {}
    commands = {
        "inspect": ["inspect", data],
        "train": ["train", preset, "--out", model],
        "resume": ["train", model, "--epochs", 3],
        "predict": ["predict", model, *files_in(data)],
        "predict as JSON": ["predict", model, *files_in(data), "--json"],
        "search": ["search", preset, "--trials", 4],
        "export ONNX": ["export", model, model.with_suffix(".onnx")],
        "export NumPy": ["export", model, model.with_suffix(".py")],
    }
    for name, words in commands.items():
        start, command = time.perf_counter(), [sys.executable, "-c", COMMAND, *map(str, words)]
        report = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True).stderr
        figures[f"{name}, s"] = time.perf_counter() - start
        figures[f"{name}, MB"] = int(re.search(rb"VmHWM:\s*(\d+)", report)[1]) / 1000
    return figures


def use_the_api(preset, data):
    import playground

    figures, saved = {}, preset.with_name("api.safetensors")

    def timed(name, action):
        start = time.perf_counter()
        result = action()
        figures[f"{name}, s"] = time.perf_counter() - start
        return result

    playground.train("xor")
    model = timed("train", lambda: playground.train(preset))
    timed("save", lambda: model.save(saved))
    model = timed("load", lambda: playground.load(saved))
    if data.is_file():
        with data.open() as file:
            rows = list(csv.DictReader(file))
        timed("predict dicts of text", lambda: model.predict(rows))
        timed("predict 100 rows singly", lambda: [model.predict([row]) for row in rows[:100]])
    return figures | {"peak, MB": window.megabytes("VmHWM")}


INTERFACES = {
    "commands": through_commands,
    "python": lambda preset, data: window.measure("benchmarks.scaling", "--act", preset, data),
    "window": lambda preset, data: window.measure("benchmarks.window", "--act", "touring", "xor", preset, data),
}


def measure(kind, size, seed, interfaces):
    with tempfile.TemporaryDirectory() as folder:
        data, layers = KINDS[kind][0](Path(folder), size, np.random.default_rng(seed))
        preset = Path(folder, "preset.toml")
        preset.write_text(f"format = 1\nlayers = [{layers}]\ndata.source = '{data.name}'\n{TRAINING}")
        return {f"{way}: {name}": n for way in interfaces for name, n in INTERFACES[way](preset, data).items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kinds", nargs="*", metavar="KIND", help=f"of {', '.join(KINDS)}; by default, all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--through", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    parser.add_argument("--act", nargs=2, type=Path, help=argparse.SUPPRESS)
    arguments, worst = parser.parse_args(), 0
    if arguments.act:
        return print(json.dumps(use_the_api(*arguments.act)))
    for kind in arguments.kinds or KINDS:
        sizes = KINDS[kind][1], 10 * KINDS[kind][1]
        small, large = (measure(kind, size, arguments.seed, arguments.through) for size in sizes)
        print(f"\n{kind:60}{sizes[0]:>11,}{sizes[1]:>11,}  growth")
        for name in (name for name in small if name in large):
            growth = large[name] / max(small[name], LEAST_SECONDS * (1000 if name.endswith("ms") else 1))
            worst = max(worst, growth)
            print(f"{name:60}{small[name]:11.2f}{large[name]:11.2f}{growth:8.1f}", flush=True)
    return int(worst > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
