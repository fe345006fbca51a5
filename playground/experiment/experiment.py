"""The one value that describes everything."""

from typing import Annotated, Any, Self

from pydantic import Field

from playground.experiment.data import Data
from playground.experiment.layers import Layer, Output, TypedLayer
from playground.experiment.settings import Text, Value
from playground.experiment.training import Training

MAX_LAYERS = 100


class Experiment(Value):
    title: Text = ""
    description: Text = ""
    layers: Annotated[tuple[TypedLayer, ...], Field(max_length=MAX_LAYERS)] = ()
    data: Data
    output: Output = Output()
    training: Training = Training()

    def with_data(self, **changes: Any) -> Self:
        return self.replace(data=self.data.replace(**changes))

    def with_output(self, **changes: Any) -> Self:
        return self.replace(output=self.output.replace(**changes))

    def with_training(self, **changes: Any) -> Self:
        return self.replace(training=self.training.replace(**changes))

    def with_layer(self, index: int, *layers: Layer) -> Self:
        """Put these layers, or none, in the place of one."""
        return self.replace(layers=(*self.layers[:index], *layers, *self.layers[index + 1 :]))

    def structure(self) -> dict[str, Any]:
        """Equal for two experiments if a run of one can carry on as a run of the other."""
        layers = [layer.structure() for layer in self.layers]
        return {"layers": layers, "data": self.data, "output": self.output, "training": self.training.structure()}
