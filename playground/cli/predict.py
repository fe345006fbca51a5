"""playground predict"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from pydantic_core import to_json

from playground.cli.common import add_model_argument, add_reading_arguments, check_destination, reading
from playground.cli.streams import say
from playground.data.images.pictures import is_picture
from playground.files.predictions import Predictions, predict_files, write_predictions
from playground.model import Model
from playground.storage import as_path


def add_arguments(parser: ArgumentParser) -> None:
    add_model_argument(parser)
    parser.add_argument("files", metavar="FILE", nargs="+", help="a table, pictures or a folder of them")
    parser.add_argument("--out", type=Path, metavar="CSV", help="save the rows with their predictions to this file")
    add_reading_arguments(parser)


def run(arguments: Namespace) -> None:
    if arguments.out:
        check_destination(arguments.out, "--out", ".csv")
    model = Model.load(arguments.model)
    predictions = predict_files(model, [*map(as_path, arguments.files)], reading=reading("", arguments))
    for some in predictions:
        subject = "" if is_picture(some.source) else f" on {some.source.name}"  # a note on pictures names them
        for note in some.new_rows.notes:
            say(f"Note{subject}: {note}")
    if arguments.out:
        write_predictions(predictions, arguments.out)
    if arguments.json:
        _print_json(rows for some in predictions for rows in some.as_json())
    elif not arguments.out:
        for some in predictions:
            sys.stdout.writelines(_in_words(some, named=model.encoding.is_image))


def _print_json(stretches: Iterator[object]) -> None:
    """As one list. Pydantic writes numbers several times as quickly as the standard library."""
    for place, rows in enumerate(stretches):
        sys.stdout.write(("," if place else "[") + to_json(rows, ensure_ascii=True)[1:-1].decode())
    print("]")


def _in_words(predictions: Predictions, named: bool) -> Iterator[str]:
    """A line for each row."""
    confidences = predictions.answers.max(axis=1).tolist() if predictions.classes else []
    for row in range(len(predictions)):
        name = f"{predictions.new_rows.columns[0].text(row)}\t" if named else ""
        answer, doubt = predictions.prediction(row), "\tunsure" if predictions.is_unsure(row) else ""
        yield f"{name}{answer}\t{confidences[row]:.1%}{doubt}\n" if confidences else f"{name}{answer:.6g}\n"
