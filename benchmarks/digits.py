"""How well a model reads real pen strokes, pictures made from them, and MNIST; and when it says that it is unsure.

python benchmarks/digits.py STROKES [--half first|second] [--model MODEL]

STROKES holds a JSON object on each line, with `digit` and `strokes`, and may be gzipped.
"""

import argparse
import gzip
import json
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
from digit_samples import PICTURES, UNSEEN_SCRIBBLES, scribbles
from PIL import Image

from playground.data import load_dataset
from playground.data.digits.drawing import render
from playground.data.digits.penmanship.scribbles import KINDS
from playground.experiment import Data
from playground.files.predictions import predict_file
from playground.model import Model, is_unsure
from playground.reader import read


def probabilities(model: Model, drawings: list) -> np.ndarray:
    return model.answers(np.array([render(strokes, model.drawing_shape).ravel() for strokes in drawings]))


def unsure_share(answers: np.ndarray) -> float:
    return float(np.mean([is_unsure(row) for row in answers]))


def report_strokes(model: Model, rows: list[dict]) -> None:
    answers, digits = probabilities(model, [row["strokes"] for row in rows]), np.array([row["digit"] for row in rows])
    right = answers.argmax(axis=1) == digits
    print(f"Strokes: {right.mean():.2%} of {len(rows):,} right, {unsure_share(answers):.2%} unsure")
    print("  " + "  ".join(f"{digit}: {right[digits == digit].mean():.1%}" for digit in np.unique(digits)))


def report_mnist(model: Model, part_name: str, folder: Path) -> None:
    part = getattr(load_dataset(Data(source="mnist")), part_name)
    answers = model.answers(part.inputs)
    right = answers.argmax(axis=1) == part.targets
    print(f"MNIST {part_name}: {right.mean():.2%} right, {unsure_share(answers):.2%} unsure")
    for index, pixels in enumerate(part.inputs[:2000].reshape(-1, 28, 28)):
        Image.fromarray(255 - pixels if index % 2 else pixels).save(folder / f"{index:04}.png")
    as_files = predict_file(model, folder).answers.argmax(axis=1) == part.targets[:2000]
    print(f"  the first 2,000: {right[:2000].mean():.2%}; as PNG files, half of them inverted: {as_files.mean():.2%}")


def report_scribbles(model: Model) -> None:
    for title, kinds in (("of kinds trained on", KINDS), ("of other kinds", UNSEEN_SCRIBBLES)):
        shares = {kind.__name__: unsure_share(probabilities(model, scribbles(kind, 200))) for kind in kinds}
        print(f"Scribbles {title}: {statistics.mean(shares.values()):.1%} unsure")
        print("  " + "  ".join(f"{name}: {share:.0%}" for name, share in shares.items()))


def report_pictures(model: Model, rows: list[dict], count: int, folder: Path) -> None:
    random, shares = np.random.default_rng(0), {}
    for make in PICTURES:
        chosen = [rows[index] for index in random.choice(len(rows), min(count, len(rows)), replace=False)]
        right = [
            predict_file(model, make(row["strokes"], random, folder / "picture")).prediction(0) == str(row["digit"])
            for row in chosen
        ]
        shares[make.__name__] = statistics.mean(right)
    print(f"Pictures: {statistics.mean(shares.values()):.1%} right")
    print("  " + "  ".join(f"{name}: {share:.1%}" for name, share in shares.items()))


def report_speed(model: Model) -> None:
    for points in (100, 5000):
        t = np.linspace(0, 1, points)
        strokes, times = [[*zip((0.5 + 0.2 * np.sin(13 * t)).tolist(), t.tolist(), strict=True)]], []
        for _ in range(50):
            start = time.perf_counter()
            read(model, strokes)
            times.append(time.perf_counter() - start)
        print(f"Reading {points:,} points, with every stage: {1000 * statistics.median(times):.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("strokes", type=Path)
    parser.add_argument("--half", choices=["first", "second"], help="use only this half of the file's lines")
    parser.add_argument("--model", default="digits")
    parser.add_argument("--mnist", choices=["validation", "test"], default="test", help="choose on validation images")
    parser.add_argument("--pictures", type=int, default=100, metavar="N", help="how many of each kind; may be 0")
    arguments = parser.parse_args()
    with (gzip.open if arguments.strokes.suffix == ".gz" else open)(arguments.strokes, "rt") as file:
        rows = [json.loads(line) for line in file]
    rows = {"first": rows[: len(rows) // 2], "second": rows[len(rows) // 2 :], None: rows}[arguments.half]
    model = Model.load(arguments.model)
    report_strokes(model, rows)
    report_scribbles(model)
    with tempfile.TemporaryDirectory() as folder:
        report_mnist(model, arguments.mnist, Path(folder))
        if arguments.pictures:
            report_pictures(model, rows, arguments.pictures, Path(folder))
    report_speed(model)


if __name__ == "__main__":
    main()
