"""Every run, kept as a small file in the user's data folder.

A run's file has a name of its own and is replaced whole, so several windows can share the folder without a lock.
"""

import math
import os
import time
import uuid
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from platformdirs import user_data_path
from pydantic import BeforeValidator, Field, PlainSerializer

from playground.experiment import Experiment, Value
from playground.experiment.settings import Text
from playground.model import Curve
from playground.run import Scores, Snapshot
from playground.storage import delete_file, read_json, write_json

BUDGET = 20_000_000  # bytes
MOST_POINTS = 250  # of a curve
FOLDER_VARIABLE = "PLAYGROUND_RUNS"

PartName = Literal["train", "validation", "test"]


def _packed(points: object) -> bytes:
    numbers = np.frombuffer(points) if isinstance(points, bytes) else np.array(points, np.float64)
    return np.asarray_chkfinite(numbers).reshape(-1, 4).tobytes()


def _unpacked(points: bytes) -> np.ndarray:
    return np.frombuffer(points).reshape(-1, 4)


# Rows of epoch, cost, score and seconds: lists in the file, but packed in memory, where a thousand runs may be.
Points = Annotated[bytes, BeforeValidator(_packed), PlainSerializer(lambda points: _unpacked(points).tolist())]


class Score(Value):
    cost: float
    score: float  # accuracy, or RMSE in the target's units


class KeptRun(Value):
    id: Annotated[str, Field(pattern="^[0-9a-f]{32}$", default_factory=lambda: uuid.uuid4().hex)]
    name: Text = ""  # if the user gave it one
    began: Annotated[float, Field(ge=0, lt=2**35, default_factory=time.time)]
    experiment: Experiment
    adjusted: bool = False  # settings changed on the way, and these are the last
    measure: Literal["accuracy", "rmse"]
    status: Literal["unfinished", "finished", "stopped early", "diverged"]
    epochs: float
    parameters: int
    train_seconds: float
    scores: dict[PartName, Score]
    curves: dict[PartName, Points]

    @classmethod
    def of(cls, snapshot: Snapshot, scores: Mapping[PartName, Scores], **fields: object) -> Self:
        """Where a part's exact scores are not given, its curve's last point stands in."""
        model, parts = snapshot.model, {"train": snapshot.train, "validation": snapshot.validation}
        curves = {part: points for part, curve in parts.items() if curve and (points := _thinned(curve))}
        pairs = {part: points[-1][1:3] for part, points in curves.items()} if snapshot.status != "diverged" else {}
        pairs |= {part: [each.cost, each.score] for part, each in scores.items()}
        return cls.parse(
            {
                "experiment": model.experiment,
                "adjusted": bool(model.record.changes),
                "measure": "accuracy" if model.classes else "rmse",
                "status": "unfinished" if snapshot.status == "ready" else snapshot.status,
                "epochs": snapshot.epoch,
                "parameters": model.blueprint.parameters,
                "train_seconds": snapshot.train_seconds,
                "scores": {part: {"cost": c, "score": s} for part, (c, s) in pairs.items() if math.isfinite(c + s)},
                "curves": curves,
                **fields,
            }
        )

    @property
    def title(self) -> str:
        return self.name or title_of(self.experiment)

    def curve(self, part: PartName) -> Curve:
        return Curve(_unpacked(self.curves.get(part, b"")))


def title_of(experiment: Experiment) -> str:
    return experiment.title or Path(experiment.data.source).stem


def _thinned(curve: Curve) -> list[list[float]]:
    """Evenly by place, since a curve's own points are already closest where most happens."""
    points = curve.points[np.isfinite(curve.points).all(axis=1)]
    places = np.linspace(0, len(points) - 1, min(len(points), MOST_POINTS)).round().astype(int)
    return [[float(f"{number:.7g}") for number in point] for point in points[places].tolist()]


class RunStore:
    """For one thread at a time. Files that are damaged, or from a newer Playground, are passed over and left alone."""

    def __init__(self, folder: Path | None = None, budget: int = BUDGET) -> None:
        usual = os.environ.get(FOLDER_VARIABLE) or user_data_path("playground", appauthor=False) / "runs"
        self.folder, self._budget = folder or Path(usual), budget
        self._known: dict[Path, tuple[tuple[int, int], KeptRun | None]] = {}  # as last read, with the file's stamp

    def runs(self) -> list[KeptRun]:
        """The newest first."""
        runs = (self._read(path) for path in self._files())
        return sorted(filter(None, runs), key=lambda run: -run.began)

    def keep(self, run: KeptRun) -> None:
        """A later state of a run takes the place of the earlier one, and keeps its name."""
        earlier = self._read(self._path(run.id))
        self._write(run.replace(name=earlier.name, began=earlier.began) if earlier else run)
        self._trim(sparing=run.id)

    def rename(self, id: str, name: str) -> None:
        if run := self._read(self._path(id)):
            self._write(run.replace(name=name.strip()))

    def delete(self, id: str) -> None:
        delete_file(self._path(id))

    def _path(self, id: str) -> Path:
        return self.folder / f"run-{id}.json"

    def _files(self) -> dict[Path, os.stat_result]:
        files = {}
        for path in self.folder.glob("run-*.json"):
            with suppress(OSError):  # another window has just deleted it
                files[path] = path.stat()
        return files

    def _read(self, path: Path) -> KeptRun | None:
        try:
            status = path.stat()
        except OSError:
            return None
        if self._known.get(path, (None,))[0] != (stamp := (status.st_mtime_ns, status.st_ino)):
            self._known[path] = stamp, None
            with suppress(ValueError, TypeError, AttributeError, OverflowError, RecursionError):
                run = KeptRun.parse(read_json(path, BUDGET))
                self._known[path] = stamp, run if path == self._path(run.id) else None
        return self._known[path][1]

    def _write(self, run: KeptRun) -> None:
        with suppress(OSError):  # writing says what is wrong
            self.folder.mkdir(parents=True, exist_ok=True)
        write_json(self._path(run.id), run.model_dump(mode="json", by_alias=True))

    def _trim(self, sparing: str) -> None:
        """The oldest go first, and those that were given a name last. A file that cannot be read costs no run."""
        files = self._files()
        if sum(status.st_size for status in files.values()) <= self._budget:
            return
        excess = sum(status.st_size for path, status in files.items() if self._read(path)) - self._budget
        for named in (False, True):
            for path in sorted(files, key=lambda path: files[path].st_mtime_ns):
                if excess <= 0:
                    return
                if (run := self._read(path)) and bool(run.name) == named and run.id != sparing:
                    self.delete(run.id)
                    excess -= files[path].st_size
