"""The exports in the Save menu."""

from pathlib import Path
from typing import Literal, NamedTuple

from playground.errors import InputError
from playground.files.export import Form, export
from playground.files.export.tensorboard import write_events
from playground.ui.files.filing import Filing
from playground.ui.state.workspace import Workspace

SCRIPT = "script (and a .npz file beside it)"


class Export(NamedTuple):
    form: Form | Literal["tensorboard"]
    entry: str  # in the menu
    noun: str  # in the dialog
    ending: str  # of the suggested name
    help: str


EXPORTS = (
    Export("onnx", "Export as ONNX…", "ONNX model", "_model.onnx", "For other programs to run. It takes raw values."),
    Export("numpy", "Export as NumPy…", SCRIPT, "_numpy.py", "A page of code that predicts."),
    Export("pytorch", "Export as PyTorch…", SCRIPT, "_pytorch.py", "With its training loop and data."),
    Export(
        "tensorboard",
        "Export for TensorBoard…",
        "TensorBoard folder",
        "_logs",
        "The curves, and histograms of the weights.",
    ),
)


def export_run(workspace: Workspace, filing: Filing, kind: Export) -> None:
    slot, snapshot, ending = workspace.slot, workspace.present.snapshot, Path(kind.ending)

    def write(path: Path) -> None:
        model, _ = workspace.trainer.model(slot).result()
        if model is None:
            raise InputError("There is no network to export yet.")
        if kind.form == "tensorboard":
            write_events(model, path, [moment.model for moment in snapshot.timeline] if snapshot else ())
        else:
            export(model, path, kind.form)

    filing.save(kind.noun, ending.suffix, write, tag=ending.stem)
