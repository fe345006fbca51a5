"""Which data an experiment uses, and how it is prepared."""

from typing import Annotated, Any, Literal, Self

from playground.experiment.settings import Setting, Text, Value
from playground.experiment.training import MAX_SEED

Role = Literal["feature", "target", "ignored"]
Scale = Literal["auto", "z-score", "min-max", "none"]

MAX_IMAGE_SIZE = 256


class Data(Value):
    source: Text  # a built-in name or a path
    target: int | str | None = None  # a column's name, or its position from 1
    validation: Annotated[
        float, Setting("Validation", "The share of rows held back to watch training.", 0, 0.9, rare=True)
    ] = 0.15
    test: Annotated[float, Setting("Test", "The share of rows held back for the final score.", 0, 0.9, rare=True)] = (
        0.15
    )
    split_seed: Annotated[int, Setting("Split seed", "Fixes which rows are held back.", 0, MAX_SEED, rare=True)] = 0
    scale: Annotated[
        Scale,
        Setting("Scaling", "How numbers are rescaled. Auto is z-scores, but none for the teaching sets.", rare=True),
    ] = "auto"
    generated: Annotated[
        int,
        Setting(
            "Generated rows", "Pen-drawn digits and scribbles to add to MNIST's training rows.", 0, 200_000, rare=True
        ),
    ] = 0

    # How a file is read. `Preview.settings` names those that matter for a given source.
    task: Annotated[
        Literal["auto", "classification", "regression"],
        Setting("Task", "Whether the target is one of a few classes, or a number on a scale.", rare=True),
    ] = "auto"
    header: Annotated[
        bool | Literal["auto"], Setting("Header", "Whether the table starts with a row of column names.", rare=True)
    ] = "auto"
    decimal: Annotated[
        Literal["auto", "point", "comma"],
        Setting("Decimal mark", "Whether one and a half is written 1.5 or 1,5.", rare=True),
    ] = "auto"
    image_size: Annotated[
        int | Literal["auto"],
        Setting("Image size", "The height and width that pictures are resized to.", 1, MAX_IMAGE_SIZE, rare=True),
    ] = "auto"
    image_mode: Annotated[
        Literal["auto", "grey", "colour"], Setting("Colour", "Whether pictures keep their colours.", rare=True)
    ] = "auto"
    sheet: Text | None = None  # of a workbook

    # Columns, by name, whose role or type is the user's choice rather than the reader's.
    use: tuple[Text, ...] = ()
    ignore: tuple[Text, ...] = ()
    numbers: tuple[Text, ...] = ()
    categories: tuple[Text, ...] = ()

    def with_role(self, column: str, role: Role) -> Self:
        if role == "target":
            return self._listing(column, None, "use", "ignore").replace(target=column, task="auto")
        chosen = self._listing(column, "use" if role == "feature" else "ignore", "use", "ignore")
        return chosen.replace(target=None, task="auto") if self.target == column else chosen

    def with_type(self, column: str, kind: Literal["number", "category"]) -> Self:
        return self._listing(column, "numbers" if kind == "number" else "categories", "numbers", "categories")

    def reread(self, **changes: Any) -> Self:
        """With another sheet or header, the columns have other names, so the choices about them lapse."""
        return self.replace(**changes, target=None, task="auto", use=(), ignore=(), numbers=(), categories=())

    def _listing(self, column: str, chosen: str | None, *keys: str) -> Self:
        """Put the column in the chosen list, and in no other of these."""
        lists = {key: [name for name in getattr(self, key) if name != column] for key in keys}
        if chosen:
            lists[chosen].append(column)
        return self.replace(**lists)
