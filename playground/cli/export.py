"""playground export"""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from playground.cli.common import add_model_argument, check_destination
from playground.files.export import SUFFIXES, Form, export
from playground.model import Model


def add_arguments(parser: ArgumentParser) -> None:
    add_model_argument(parser)
    parser.add_argument("out", metavar="OUT", type=Path, help="NAME.onnx for ONNX, or NAME.py for a NumPy script")
    parser.add_argument("--pytorch", action="store_true", help="write NAME.py as PyTorch code with a training loop")


def run(arguments: Namespace) -> None:
    out = arguments.out
    form: Form = "pytorch" if arguments.pytorch else "numpy" if out.suffix.lower() == ".py" else "onnx"
    check_destination(out, "OUT", *dict.fromkeys([SUFFIXES[form], ".py"]))
    written = [str(path) for path in export(Model.load(arguments.model), out, form)]
    print(json.dumps({"form": form, "files": written}) if arguments.json else f"Wrote {' and '.join(written)}.")
