"""Which data an experiment uses, and how it is prepared."""

from numbers import Real
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field

from playground.experiment.settings import Setting, Text, Value
from playground.experiment.training import MAX_SEED

Role = Literal["feature", "target", "ignored"]
Scale = Literal["auto", "z-score", "min-max", "none"]

Term = Literal["x1", "x2", "x1^2", "x2^2", "x1*x2", "sin(x1)", "sin(x2)"]
Point = tuple[float | str, ...]  # a row of a generated set, such as (1.5, -2.0, "A")

MAX_IMAGE_SIZE = 256
MAX_SAMPLES = 10_000
MAX_PAINTED = 5000
FARTHEST_POINT = 1_000_000
CLASS_NAMES = tuple("ABCDEF")
PATTERNED = ("circles", "moons", "quadrants", "blobs", "spirals", "curve", "surface")

_TYPED_TERMS = str.maketrans("₁₂²", "122", " _^*×·()")


def _source(typed: str) -> str:
    if "\0" in typed:
        raise ValueError("no file's name holds a null character.")
    return typed


def _column(typed: Any) -> Any:
    if isinstance(typed, bool) or not (isinstance(typed, str | None) or (isinstance(typed, Real) and typed % 1 == 0)):
        raise ValueError("this must be a column's name, or its position from 1.")
    return typed


def _terms(typed: Any) -> tuple[Term, ...]:
    """In one order and spelling, however they were typed: "X1 × X2" and "x1x2" are "x1*x2"."""
    known = {term.translate(_TYPED_TERMS): term for term in get_args(Term)}
    keys = set()
    for word in typed if isinstance(typed, list | tuple) else [typed]:
        if (key := str(word).lower().translate(_TYPED_TERMS)) not in known:
            raise ValueError(f'"{word}" is not a feature. The features are {", ".join(known.values())}.')
        keys.add(key)
    return tuple(term for key, term in known.items() if key in keys)


def _point(typed: Any) -> Point:
    if isinstance(typed, list | tuple) and len(typed) in (2, 3):
        numbers = typed[:2] if len(typed) == 3 and typed[2] in CLASS_NAMES else typed
        if all(type(number) in (int, float) and abs(number) <= FARTHEST_POINT for number in numbers):
            return (*map(float, numbers), *typed[len(numbers) :])
    raise ValueError(
        f'a point is [x1, x2, class] with a class from "A" to "F", or [x1, x2, y], or [x1, y], with numbers of at '
        f"most {FARTHEST_POINT:,}."
    )


class Data(Value):
    source: Annotated[Text, AfterValidator(_source)]  # a built-in name or a path
    target: Annotated[int | str | None, BeforeValidator(_column)] = None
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

    # The inputs to make from a set of one or two numbers. With none listed, they are the numbers themselves.
    features: Annotated[tuple[Term, ...], BeforeValidator(_terms)] = ()

    # The generated sets. `Plane.settings` names those that matter for a given one.
    noise: Annotated[float, Setting("Noise", "How far the points are scattered from their pattern.", 0, 1)] = 0.1
    samples: Annotated[int, Setting("Samples", "How many points to generate.", 10, MAX_SAMPLES)] = 500
    classes: Annotated[int, Setting("Classes", "How many kinds of point there are.", 2, len(CLASS_NAMES))] = 2
    sample_seed: Annotated[
        int,
        Setting(
            "Sample seed", "Fixes where the generated points fall.", 0, MAX_SEED, rare=True, needs=("source", PATTERNED)
        ),
    ] = 0
    painted: Annotated[tuple[Annotated[Point, BeforeValidator(_point)], ...], Field(max_length=MAX_PAINTED)] = ()
    erased: Annotated[  # generated points, by their numbers from 0
        tuple[Annotated[int, Field(ge=0, lt=MAX_SAMPLES)], ...], Field(max_length=MAX_SAMPLES)
    ] = ()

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

    def unpainted(self) -> Self:
        return self.replace(painted=(), erased=())

    def reread(self, **changes: Any) -> Self:
        """With another sheet or header, the columns have other names, so the choices about them lapse."""
        return self.replace(**changes, target=None, task="auto", use=(), ignore=(), numbers=(), categories=())

    def _listing(self, column: str, chosen: str | None, *keys: str) -> Self:
        """Put the column in the chosen list, and in no other of these."""
        lists = {key: [name for name in getattr(self, key) if name != column] for key in keys}
        if chosen:
            lists[chosen].append(column)
        return self.replace(**lists)
