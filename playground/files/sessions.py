"""A window's work as it is kept between launches: a folder with a small JSON file, and a model file for each run."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, NonNegativeFloat

from playground.experiment import Experiment, Value
from playground.model import SUFFIX
from playground.storage import read_json, write_json

NAME = "session.json"
MAX_BYTES = 16_000_000


class Checkpoint(Value):
    id: Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
    unsaved_seconds: NonNegativeFloat = 0  # of training that no file of the user's holds

    def path(self, folder: Path) -> Path:
        return folder / f"{self.id}{SUFFIX}"


class Layout(Value):
    geometry: Annotated[str, Field(pattern="^([0-9a-f]{2})*$")] = ""  # as Qt encodes it
    tab: str = ""
    pace: float | None = None  # seconds for a whole run; None is as fast as possible


class Session(Value):
    experiment: Experiment
    saved: Experiment  # as it was last opened or saved
    fingerprint: str = ""  # of its data
    own_layers: bool = False
    wants_starter: bool = False
    unsaved: bool = False  # closing the window would have asked first
    run: Checkpoint | None = None
    earlier_run: Checkpoint | None = None  # a long one that a change put aside
    layout: Layout = Layout()

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls.parse(read_json(folder / NAME, MAX_BYTES))

    def write(self, folder: Path) -> None:
        """Its checkpoints must be there already. Any others go."""
        write_json(folder / NAME, self.model_dump(mode="json", by_alias=True))
        wanted = {run.path(folder) for run in (self.run, self.earlier_run) if run}
        for path in set(folder.glob(f"*{SUFFIX}")) - wanted:
            path.unlink()
