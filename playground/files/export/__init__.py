"""Taking a model elsewhere. Each form has a module of its own, which is loaded when it is used."""

from pathlib import Path
from typing import Literal

from playground.model import Model

Form = Literal["onnx", "numpy", "pytorch"]
SUFFIXES: dict[Form, str] = {"onnx": ".onnx", "numpy": ".py", "pytorch": ".py"}


def export(model: Model, path: Path, form: Form) -> list[Path]:
    """Returns the files that were written."""
    match form:
        case "onnx":
            from playground.files.export.onnx_graph import write
        case "numpy":
            from playground.files.export.numpy_script import write
        case "pytorch":
            from playground.files.export.torch_script import write
    return write(model, path)
