"""playground predict"""

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from playground.cli.inspect import add_reading_arguments, reading
from playground.errors import InputError
from playground.files.predictions import Predictions, predict_file, write_predictions
from playground.model import Model


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help='a model file, or "digits" for the bundled digit reader')
    parser.add_argument("files", metavar="FILE", type=Path, nargs="+", help="a table, pictures or a folder of them")
    parser.add_argument("--out", type=Path, metavar="CSV", help="save the rows with their predictions to this file")
    add_reading_arguments(parser)


def run(arguments: Namespace) -> None:
    if arguments.out and arguments.out.suffix.lower() != ".csv":
        raise InputError(f"--out needs a name that ends in .csv, not {arguments.out}.")
    model = Model.load(arguments.model)
    predictions = [predict_file(model, path, reading=reading(str(path), arguments)) for path in arguments.files]
    for some in predictions:
        for note in some.new_rows.notes:
            print(f"Note on {some.source.name}: {note}", file=sys.stderr)
    if arguments.out:
        write_predictions(predictions, arguments.out)
    if arguments.json:
        print(json.dumps([row for some in predictions for row in some.as_json()]))
    elif not arguments.out:
        for some in predictions:
            for row in range(len(some)):
                name = f"{some.new_rows.columns[0].text(row)}\t" if model.encoding.is_image else ""
                print(name + _in_words(some, row))


def _in_words(predictions: Predictions, row: int) -> str:
    answer = predictions.prediction(row)
    doubt = "\tunsure" if predictions.is_unsure(row) else ""
    return f"{answer}\t{predictions.answers[row].max():.1%}{doubt}" if predictions.classes else f"{answer:.6g}"
