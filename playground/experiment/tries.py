"""A lesson's one-click changes: the [[try]] tables of a preset."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, Self, get_args

from pydantic import ConfigDict, model_validator

from playground.errors import InputError
from playground.experiment.data import Data
from playground.experiment.layers import Layer, Output, TypedLayer
from playground.experiment.settings import Text, Value, spelled, unknown_key
from playground.experiment.training import Augmentation, Training

_TABLES: dict[str, type[Value]] = {"training": Training, "data": Data, "output": Output, "augmentation": Augmentation}
_LAYER_KINDS = {key: kind for kind in get_args(Layer) for key in kind.model_fields if key != "type"}
# Where a key that names no table belongs. Of two homes the later wins, so that "scale" is the data's.
_HOMES = {
    **dict.fromkeys(Augmentation.model_fields, "augmentation"),
    **dict.fromkeys(Data.model_fields, "data"),
    **dict.fromkeys(_LAYER_KINDS, "everywhere"),
    **dict.fromkeys(Training.model_fields, "training"),
}


class Assignment(NamedTuple):
    place: str | int  # a table; "stack" for new layers; a layer's number, "layers" for all, or "everywhere"
    key: str
    value: Any

    def __str__(self) -> str:
        if self.place == "stack":
            return "other layers" if self.value else "no hidden layer"
        where = f"layer.{self.place}." if isinstance(self.place, int) else "output." * (self.place == "output")
        return f"{where}{self.key} = {json.dumps(self.value, ensure_ascii=False) if self.value != {} else 'off'}"


class _Stack(Value):
    layers: tuple[TypedLayer, ...]


class Try(Value):
    """Its other keys are kept as they were typed. They are checked by themselves, since the stack may yet be edited."""

    model_config = ConfigDict(extra="allow")

    title: Text = ""
    description: Text = ""

    @property
    def label(self) -> str:
        return self.title.strip() or self.summary

    @property
    def summary(self) -> str:
        return ", ".join(map(str, self.changes()))

    def changes(self) -> list[Assignment]:
        """New layers come first, so that the other keys can adjust them."""
        changes = (change for key, value in (self.model_extra or {}).items() for change in _read(key, value))
        return sorted(changes, key=lambda change: change.place != "stack")

    @model_validator(mode="before")
    @classmethod
    def _check_settings(cls, fields: Any) -> Any:
        """Unlike other values, it has no fixed keys."""
        return fields

    @model_validator(mode="after")
    def _check_changes(self) -> Self:
        if not (changes := self.changes()):
            raise InputError("it changes nothing. Give it a setting, such as learning_rate = 0.1.")
        for place, key, value in changes:
            if place == 0:
                raise InputError("layers are counted from 1.")
            if place == "data":
                Data(source="any").replace(**{key: value})
            elif place == "stack":
                _Stack.parse({key: value})
            elif kind := _TABLES.get(str(place)) or _LAYER_KINDS.get(key):
                kind.parse({key: value})
            else:
                raise InputError(unknown_key(key, list(_LAYER_KINDS)))
        return self


def _read(key: str, value: Any) -> Iterator[Assignment]:
    if key == "layers" and not isinstance(value, Mapping):
        yield Assignment("stack", key, value)
    elif key in ("layer", "layers"):
        for inner, setting in _table(key, value).items():
            if inner.isdecimal():
                yield from (Assignment(int(inner), *pair) for pair in _table(f"{key}.{inner}", setting).items())
            else:
                yield Assignment("layers", inner, setting)
    elif key == "augmentation" and spelled(str(value)) in ("off", "false", "{}"):
        yield Assignment("training", key, {})
    elif key in _TABLES:
        for inner, setting in _table(key, value).items():
            yield from _read(inner, setting) if inner == "augmentation" else [Assignment(key, inner, setting)]
    elif key in _HOMES:
        # The output's activation goes with the loss, so it changes only when it is named.
        yield Assignment("layers" if key == "activation" else _HOMES[key], key, value)
    else:
        raise InputError(unknown_key(key, [*Try.model_fields, "layers", *_TABLES, *_HOMES]))


def _table(key: str, value: Any) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f"{key} must be followed by a dot and one of its keys.")
    return value
