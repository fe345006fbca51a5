"""A row that was typed into a form, as a model's inputs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from playground.data import Encoding, Number
from playground.data.cells import number_text, quantity, tidy
from playground.data.column import Column
from playground.data.encoding import Inputs


@dataclass(frozen=True, eq=False)
class TypedRow:
    inputs: Inputs | None  # unless there are errors
    missing: int
    errors: dict[str, str]  # by feature
    remarks: dict[str, str]


def read_typed(encoding: Encoding, texts: Sequence[str]) -> TypedRow:
    """From a text for each feature, read as the cells of a file are."""
    columns = [Column.of(feature.name, [text]) for feature, text in zip(encoding.features, texts, strict=True)]
    missing, errors, remarks = 0, {}, {}
    for feature, column, text in zip(encoding.features, columns, texts, strict=True):
        gaps, odd = feature.gaps(column)
        missing += gaps
        if len(odd):
            errors[feature.name] = "Type a number, or leave it empty."
        elif isinstance(feature, Number) and not gaps and not _is_plain(tidy(text)):
            remarks[feature.name] = f"Read as {number_text(column.numbers[0])}."
    return TypedRow(None if errors else encoding.encode_columns(columns), missing, errors, remarks)


def _is_plain(text: str) -> bool:
    return not text.strip("+-.0123456789eE") and not math.isnan(quantity(text, ".")[0])
