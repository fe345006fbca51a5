"""Taking a model elsewhere. Each form has a module of its own, which is loaded when it is used."""

from pathlib import Path
from typing import Literal

from playground.errors import InputError
from playground.model import Model
from playground.storage import as_path

Form = Literal["onnx", "numpy", "pytorch"]
SUFFIXES: dict[Form, str] = {"onnx": ".onnx", "numpy": ".py", "pytorch": ".py"}


def export(model: Model, path: str | Path, form: Form) -> list[Path]:
    """Returns the files that were written."""
    if (path := as_path(path)).is_dir():
        raise InputError(f"Could not save {path}: it is a folder.")
    match form:
        case "onnx":
            from playground.files.export.onnx_graph import write
        case "numpy":
            from playground.files.export.numpy_script import write
        case "pytorch":
            from playground.files.export.torch_script import write
        case _:
            raise InputError(f'"{form}" is not one of the forms {", ".join(SUFFIXES)}.')
    return write(model, path)
