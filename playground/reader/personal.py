"""The user's own drawings, each with what it really was.

Each is a file of its own, written once, so two windows can add to the set at once and a damaged file costs one drawing.
"""

import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from playground.data.digits.drawing import as_lines
from playground.data.digits.handwriting import Picture
from playground.errors import InputError
from playground.reader.reading import Drawing
from playground.storage import as_path, delete_file, read_json, write_json

_MAX_BYTES = 10_000_000


@dataclass(frozen=True, eq=False)
class Example:
    label: str
    drawing: Drawing
    path: Path


class PersonalSet:
    def __init__(self, folder: str | Path | None = None) -> None:
        usual = platformdirs.user_data_path("playground", appauthor=False) / "drawings"
        self.folder = as_path(folder) if folder else usual

    def add(self, drawing: Drawing, label: str) -> Example:
        if isinstance(drawing, Picture):
            content = {"page": drawing.page.tolist(), "mark": drawing.mark.tolist()}
        else:
            content = {"strokes": [line.tolist() for line in as_lines(drawing)]}
        fields = {"label": str(label), **content}
        example = _example(fields, self.folder / f"{time.time_ns()}-{uuid.uuid4().hex[:8]}.json")
        with suppress(OSError):  # writing fails next, and says why
            self.folder.mkdir(parents=True, exist_ok=True)
        write_json(example.path, fields)
        return example

    def remove(self, example: Example) -> None:
        delete_file(example.path)

    def load(self) -> tuple[list[Example], list[str]]:
        """The examples, oldest first, and a message for each file that could not be read. Those are left alone."""
        examples, faults = [], []
        for path in sorted(self.folder.glob("*.json")):
            try:
                examples.append(_example(read_json(path, _MAX_BYTES), path))
            except InputError as error:
                if path.exists():  # else another window has just removed it
                    faults.append(f"{path.name}: {error}")
            except ValueError, TypeError, LookupError, OverflowError:
                faults.append(f"{path.name} is damaged.")
        return examples, faults


def _example(fields: dict[str, Any], path: Path) -> Example:
    if "strokes" in fields:
        return Example(str(fields["label"]), as_lines(fields["strokes"]), path)
    page, mark = (np.array(fields[key], np.uint8) for key in ("page", "mark"))
    if page.ndim != 2 or mark.ndim != 2 or not mark.any():
        raise InputError("The drawing is empty.")
    return Example(str(fields["label"]), Picture(page, mark), path)
