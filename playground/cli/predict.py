"""playground predict"""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from playground.cli.common import check_destination
from playground.cli.inspect import add_reading_arguments, reading
from playground.files.predictions import Predictions, predict_file, write_predictions
from playground.model import Model


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help='a model file, or "digits" for the bundled digit reader')
    parser.add_argument("files", metavar="FILE", type=Path, nargs="+", help="a table, pictures or a folder of them")
    parser.add_argument("--out", type=Path, metavar="CSV", help="save the rows with their predictions to this file")
    add_reading_arguments(parser)


def run(arguments: Namespace) -> None:
    if arguments.out:
        check_destination(arguments.out, "--out", ".csv")
    model = Model.load(arguments.model)
    predictions = [predict_file(model, path, reading=reading(str(path), arguments)) for path in arguments.files]
    for some in predictions:
        for note in some.new_rows.notes:
            print(f"Note on {some.source.name}: {note}", file=sys.stderr)
    if arguments.out:
        write_predictions(predictions, arguments.out)
    if arguments.json:
        _print_json(row for some in predictions for row in some.as_json())
    elif not arguments.out:
        for some in predictions:
            sys.stdout.writelines(_in_words(some, named=model.encoding.is_image))


def _print_json(rows: Iterator[object]) -> None:
    """One list, a stretch at a time, since a million answers as dicts would take gigabytes."""
    before = "["
    while stretch := list(islice(rows, 1000)):
        sys.stdout.write(before + json.dumps(stretch)[1:-1])
        before = ", "
    print("]")


def _in_words(predictions: Predictions, named: bool) -> Iterator[str]:
    """A line for each row."""
    confidences = predictions.answers.max(axis=1).tolist() if predictions.classes else []
    for row in range(len(predictions)):
        name = f"{predictions.new_rows.columns[0].text(row)}\t" if named else ""
        answer, doubt = predictions.prediction(row), "\tunsure" if predictions.is_unsure(row) else ""
        yield f"{name}{answer}\t{confidences[row]:.1%}{doubt}\n" if confidences else f"{name}{answer:.6g}\n"
