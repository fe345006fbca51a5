"""The layers that a network is stacked from: their settings, output shapes and parameters."""

import math
from typing import Annotated, ClassVar, Literal

from pydantic import BeforeValidator, Field

from playground.experiment.settings import Setting, Value, spelled

Shape = tuple[int, ...]  # (features,) or (height, width, channels)
Activation = Literal["linear", "relu", "leaky-relu", "sigmoid", "tanh", "softplus", "gelu", "sine"]
Initialiser = Literal["zeros", "uniform", "normal", "xavier", "he"]

MAX_UNITS = 16_384
MAX_WINDOW = 256

_ACTIVATION = Setting("Activation", "The bend applied to each output. Without one, stacked layers can only draw lines.")
_SCALED = ("uniform", "normal")


class BaseLayer(Value):
    title: ClassVar[str]
    help: ClassVar[str]
    needs_image: ClassVar[bool] = False

    def output_shape(self, shape: Shape) -> Shape:
        return shape

    def parameter_shapes(self, shape: Shape) -> dict[str, Shape]:
        """The arrays that training adjusts, for an input of this shape."""
        return {}

    def statistic_shapes(self, shape: Shape) -> dict[str, Shape]:
        """The arrays that training measures rather than adjusts."""
        return {}

    def window(self) -> str | None:
        """The setting, if any, that may not exceed the input's height or width."""
        return None


class Weighted(BaseLayer):
    """A layer of weighted sums."""

    bias: Annotated[bool, Setting("Bias", "Add a learned constant to each weighted sum.", rare=True)] = True
    init: Annotated[
        Literal["auto"] | Initialiser,
        Setting("Weights start", "How the first weights are drawn. Auto is He before a ReLU, else Xavier.", rare=True),
    ] = "auto"
    init_scale: Annotated[
        float,
        Setting(
            "Weight spread",
            "The standard deviation of normal weights, or the largest size of uniform ones.",
            1e-9,
            1000,
            rare=True,
            logarithmic=True,
            needs=("init", _SCALED),
        ),
    ] = 1.0
    bias_init: Annotated[
        Initialiser, Setting("Biases start", "How the first biases are drawn.", rare=True, needs=("bias", (True,)))
    ] = "zeros"
    bias_scale: Annotated[
        float,
        Setting(
            "Bias spread",
            "The standard deviation of normal biases, or the largest size of uniform ones.",
            1e-9,
            1000,
            rare=True,
            logarithmic=True,
            needs=("bias_init", _SCALED),
        ),
    ] = 1.0

    def _with_bias(self, weight: Shape) -> dict[str, Shape]:
        return {"weight": weight, "bias": weight[-1:]} if self.bias else {"weight": weight}


class Dense(Weighted):
    title = "Dense"
    help = "Each unit takes a weighted sum of everything in the layer before."

    type: Literal["dense"] = "dense"
    units: Annotated[int, Setting("Units", "How many neurons the layer has.", 1, MAX_UNITS)] = 16
    activation: Annotated[Activation, _ACTIVATION] = "relu"

    def output_shape(self, shape: Shape) -> Shape:
        return (self.units,)

    def parameter_shapes(self, shape: Shape) -> dict[str, Shape]:
        return self._with_bias((math.prod(shape), self.units))


class Conv(Weighted):
    title = "Convolution"
    help = "Slides small filters over a picture, to find the same pattern anywhere in it."
    needs_image = True

    type: Literal["conv"] = "conv"
    filters: Annotated[int, Setting("Filters", "How many patterns the layer looks for.", 1, 2048)] = 32
    kernel: Annotated[int, Setting("Kernel", "The height and width of each filter, in pixels.", 1, MAX_WINDOW)] = 3
    activation: Annotated[Activation, _ACTIVATION] = "relu"
    stride: Annotated[int, Setting("Stride", "How many pixels a filter moves at a time.", 1, MAX_WINDOW, rare=True)] = 1
    padding: Annotated[
        Literal["same", "valid"],
        Setting("Padding", "Same adds a border of zeros, to keep the picture's size. Valid adds none.", rare=True),
    ] = "same"

    def border(self, length: int) -> tuple[int, int]:
        """The zeros added before and after a side of this length."""
        if self.padding == "valid":
            return 0, 0
        total = max((math.ceil(length / self.stride) - 1) * self.stride + self.kernel - length, 0)
        return total // 2, total - total // 2

    def output_shape(self, shape: Shape) -> Shape:
        sides = ((side + sum(self.border(side)) - self.kernel) // self.stride + 1 for side in shape[:2])
        return (*sides, self.filters)

    def parameter_shapes(self, shape: Shape) -> dict[str, Shape]:
        return self._with_bias((self.kernel, self.kernel, shape[2], self.filters))

    def window(self) -> str | None:
        return "kernel" if self.padding == "valid" else None


class Pool(BaseLayer):
    """Shrinks a picture square by square. Rows and columns that fill no square are left out."""

    needs_image = True

    size: Annotated[int, Setting("Size", "The height and width of each square, in pixels.", 1, MAX_WINDOW)] = 2

    def output_shape(self, shape: Shape) -> Shape:
        return (shape[0] // self.size, shape[1] // self.size, shape[2])

    def window(self) -> str | None:
        return "size"


class MaxPool(Pool):
    title = "Max pool"
    help = "Shrinks a picture by keeping the largest value in each square."

    type: Literal["maxpool"] = "maxpool"


class AveragePool(Pool):
    title = "Average pool"
    help = "Shrinks a picture by averaging each square."

    type: Literal["avgpool"] = "avgpool"


class GlobalAveragePool(BaseLayer):
    title = "Global average"
    help = "Averages each channel over the whole picture, leaving one number per channel."
    needs_image = True

    type: Literal["globalavgpool"] = "globalavgpool"

    def output_shape(self, shape: Shape) -> Shape:
        return shape[2:]


class Dropout(BaseLayer):
    title = "Dropout"
    help = "Silences random values during training, so that the network cannot lean on any one of them."

    type: Literal["dropout"] = "dropout"
    rate: Annotated[float, Setting("Rate", "The share of values silenced at each step.", 0, 0.99, live=True)] = 0.3


class BatchNorm(BaseLayer):
    title = "Batch norm"
    help = "Rescales each unit or channel to a steady mean and spread, which lets deep networks train faster."

    type: Literal["batchnorm"] = "batchnorm"
    activation: Annotated[Activation, _ACTIVATION] = "linear"

    def parameter_shapes(self, shape: Shape) -> dict[str, Shape]:
        return {"scale": shape[-1:], "shift": shape[-1:]}

    def statistic_shapes(self, shape: Shape) -> dict[str, Shape]:
        return {"mean": shape[-1:], "variance": shape[-1:]}


class Output(Weighted):
    """The last layer: a dense one whose size follows the data."""

    title = "Output"
    help = "Gives the answer: one unit per class, or a single one for a number."

    activation: Annotated[
        Literal["auto", "softmax"] | Activation,
        Setting("Activation", "Turns the last sums into the answer. Auto picks what suits the task and the loss."),
    ] = "auto"


def _spell_type(layer: object) -> object:
    if isinstance(layer, dict) and isinstance(layer.get("type"), str):
        return {**layer, "type": spelled(layer["type"])}
    return layer


Layer = Dense | Conv | MaxPool | AveragePool | GlobalAveragePool | Dropout | BatchNorm
TypedLayer = Annotated[Layer, Field(discriminator="type"), BeforeValidator(_spell_type)]
