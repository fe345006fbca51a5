"""The one value that describes everything."""

from contextlib import suppress
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field

from playground.errors import InputError
from playground.experiment.data import Data
from playground.experiment.layers import Layer, Output, TypedLayer
from playground.experiment.settings import Text, Value
from playground.experiment.training import Training
from playground.experiment.tries import Assignment, Try

MAX_LAYERS = 100
MAX_TRIES = 12

# One [try] table, with single brackets, is a list of one.
Tries = Annotated[
    tuple[Try, ...], Field(max_length=MAX_TRIES), BeforeValidator(lambda some: [some] if type(some) is dict else some)
]


class Experiment(Value):
    title: Text = ""
    description: Text = ""
    layers: Annotated[tuple[TypedLayer, ...], Field(max_length=MAX_LAYERS)] = ()
    data: Data
    output: Output = Output()
    training: Training = Training()
    tries: Tries = Field(default=(), alias="try")

    def with_data(self, **changes: Any) -> Self:
        return self.replace(data=self.data.replace(**changes))

    def with_output(self, **changes: Any) -> Self:
        return self.replace(output=self.output.replace(**changes))

    def with_training(self, **changes: Any) -> Self:
        return self.replace(training=self.training.replace(**changes))

    def with_layer(self, index: int, *layers: Layer) -> Self:
        """Put these layers, or none, in the place of one."""
        return self.replace(layers=(*self.layers[:index], *layers, *self.layers[index + 1 :]))

    def trying(self, suggestion: Try) -> Self:
        """With its changes made. An InputError says why they do not fit this stack."""
        changed = self
        for change in suggestion.changes():
            changed = changed._with_change(change)
        return changed

    def without(self, suggestion: Try, before: Self) -> Self:
        """If its changes hold, put back what they replaced in `before`, and keep any later edits."""
        with suppress(InputError):
            if self.trying(suggestion) == self:
                restored: Self = _restored(self, before, before.trying(suggestion))
                return restored
        return self

    def _with_change(self, change: Assignment) -> Self:
        place, key, value = change
        if place == "stack":
            return self.replace(layers=value)
        if place == "augmentation":
            return self.with_training(augmentation=self.training.augmentation.replace(**{key: value}))
        if place in ("data", "output", "training"):
            return self.replace(**{place: getattr(self, place).replace(**{key: value})})
        changed = self.with_output(**{key: value}) if place == "everywhere" and key in Output.model_fields else None
        for index, layer in enumerate(self.layers):
            if key in type(layer).model_fields and place in ("everywhere", "layers", index + 1):
                changed = (changed or self).with_layer(index, layer.replace(**{key: value}))
        if changed is None:
            raise InputError(f'There is no layer{f" {place}" * isinstance(place, int)} with the setting "{key}".')
        return changed

    def structure(self) -> dict[str, Any]:
        """Equal for two experiments if a run of one can carry on as a run of the other."""
        layers = [layer.structure() for layer in self.layers]
        return {"layers": layers, "data": self.data, "output": self.output, "training": self.training.structure()}


def _restored(now: Any, before: Any, after: Any) -> Any:
    if now == after:
        return before
    if isinstance(now, Value) and type(now) is type(before) is type(after):
        return now.replace(**{key: _restored(part, getattr(before, key), getattr(after, key)) for key, part in now})
    if isinstance(now, tuple) and before != after and len(now) == len(before) == len(after):
        return tuple(map(_restored, now, before, after, strict=True))
    return now
