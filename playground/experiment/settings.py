"""How a setting is declared. Forms, tooltips and validation all read this one declaration."""

import difflib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Self, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from playground.errors import InputError


@dataclass(frozen=True)
class Setting:
    """Annotates a field of a `Value`."""

    label: str
    help: str
    low: float | None = None
    high: float | None = None
    live: bool = False  # takes effect in a run that is under way; otherwise the network is rebuilt
    rare: bool = False  # folded away in forms
    logarithmic: bool = False  # stepped by factors rather than by amounts
    needs: tuple[str, tuple[object, ...]] | None = None  # matters only while that field has one of these values


@dataclass(frozen=True)
class Control:
    """What a form needs to edit one field: it takes numbers of one type, some words, or both."""

    name: str
    setting: Setting
    kind: type | None  # bool, int, float or str; None where only words are allowed
    words: tuple[str, ...]

    def matters(self, value: Value) -> bool:
        return self.setting.needs is None or getattr(value, self.setting.needs[0]) in self.setting.needs[1]

    def allowed(self) -> str:
        """What the field takes, in words."""
        kinds: dict[type | None, str] = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
        options = [f'"{word}"' for word in self.words]
        if self.kind:
            low, high = self.setting.low, self.setting.high
            options.insert(0, kinds[self.kind] + ("" if low is None else f" from {low:,} to {high:,}"))
        return " or ".join(filter(None, [", ".join(options[:-1]), options[-1]]))


class Value(BaseModel):
    """Frozen and validated. Editing makes a new one."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, validate_by_name=True)

    @classmethod
    @cache
    def controls(cls) -> list[Control]:
        return [
            Control(name, setting, *_accepted(field.annotation))
            for name, field in cls.model_fields.items()
            for setting in field.metadata
            if isinstance(setting, Setting)
        ]

    @classmethod
    def parse(cls, fields: Mapping[str, Any]) -> Self:
        """Validate, raising an InputError that names each key at fault."""
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise InputError(" ".join(dict.fromkeys(_explain(error)))) from None

    def replace(self, **changes: Any) -> Self:
        return self.parse({**dict(self), **changes})

    def structure(self) -> dict[str, Any]:
        """The fields that cannot change during a run."""
        live = {control.name for control in self.controls() if control.setting.live}
        return {name: value for name, value in self if name not in live}

    @model_validator(mode="before")
    @classmethod
    def _check_settings(cls, fields: Any) -> Any:
        if not isinstance(fields, Mapping):
            return fields
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in fields:
            if key not in known and key not in cls.model_fields:
                raise ValueError(unknown_key(key, known))
        checked = {c.name: _checked(c, fields[c.name]) for c in cls.controls() if fields.get(c.name) is not None}
        return {**fields, **checked}


def unknown_key(key: object, known: list[str]) -> str:
    guess = difflib.get_close_matches(str(key), known, n=1)
    hint = f'Did you mean "{guess[0]}"?' if guess else f"The keys are {', '.join(dict.fromkeys(known))}."
    return f'unknown key "{key}". {hint}'


def _checked(control: Control, value: Any) -> Any:
    if isinstance(value, str) and (word := spelled(value)) in control.words:
        return word
    if control.kind in (int, float):
        number = int(value) if isinstance(value, Integral) else float(value) if isinstance(value, Real) else None
        low, high = control.setting.low, control.setting.high
        if number is not None and not isinstance(value, bool) and low <= number <= high:  # type: ignore[operator]
            if control.kind is float:
                return float(number)
            if number == int(number):
                return int(number)
    elif control.kind and isinstance(value, control.kind):
        return value
    shown = f'"{value}"' if isinstance(value, str) else value
    raise ValueError(f"{control.name} must be {control.allowed()}, not {shown}.")


def spelled(word: str) -> str:
    """A keyword as we spell it, however it was typed: "Leaky_ReLU" is "leaky-relu"."""
    return word.strip().lower().replace("_", "-").replace(" ", "-")


def _accepted(annotation: Any) -> tuple[type | None, tuple[str, ...]]:
    options = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)
    words = tuple(word for option in options if get_origin(option) is Literal for word in get_args(option))
    kinds = [option for option in options if get_origin(option) is not Literal and option is not NoneType]
    return (kinds[0] if kinds else None), words


def _explain(error: ValidationError) -> Iterator[str]:
    for fault in error.errors():
        place = [str(part) for part in fault["loc"]]
        if place[:1] == ["layers"] and len(place) > 1:
            place = [f"layer {int(place[1]) + 1}", *place[3:]]
        if place[:1] == ["try"] and len(place) > 1:
            place = [f"try {int(place[1]) + 1}", *place[2:]]
        context = fault.get("ctx", {})
        message = {
            "value_error": str(context.get("error")),
            "missing": "this key is required.",
            "model_type": "this must be a table of keys.",
            "model_attributes_type": "this must be a table of keys.",
            "tuple_type": "this must be a list.",
            "union_tag_not_found": "it needs a type.",
            "union_tag_invalid": f'the type "{context.get("tag")}" is not one of {context.get("expected_tags")}.',
        }.get(fault["type"], fault["msg"] + ".")
        yield f"{'.'.join(place)}: {message}" if place else message


Text = Annotated[str, Field(max_length=10_000)]
