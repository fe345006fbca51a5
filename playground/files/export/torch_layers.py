"""A model's layers as PyTorch's: the line that makes each, and its arrays in PyTorch's order."""

import math
from collections.abc import Iterator

from playground.engine.checkpoint import Arrays
from playground.experiment import AveragePool, BatchNorm, Conv, Dense, Dropout, GlobalAveragePool, MaxPool
from playground.files.export.layers import Stage, stages
from playground.model import Model

ACTIVATIONS = {
    "relu": "nn.ReLU()",
    "leaky-relu": "nn.LeakyReLU()",
    "sigmoid": "nn.Sigmoid()",
    "tanh": "nn.Tanh()",
    "softplus": "nn.Softplus()",
    "gelu": "nn.GELU()",
    "sine": "Sine()",
    "softmax": "nn.Softmax(dim=1)",
}
_NAMES = {"scale": "weight", "shift": "bias", "mean": "running_mean", "variance": "running_var"}

Module = tuple[str, Stage | None]  # its code, and the stage whose arrays it holds


def modules(model: Model) -> list[Module]:
    """PyTorch's cross-entropy takes the last sums themselves, so the network then ends with those."""
    result: list[Module] = []
    for stage in stages(model):
        result += [*_modules(stage), *_activation(stage.activation)]
    return result + ([] if model.blueprint.loss == "cross-entropy" else _activation(model.blueprint.output_activation))


def state(model: Model, weights: Arrays) -> Arrays:
    """For `load_state_dict`."""
    arrays = {}
    for place, (_, stage) in enumerate(modules(model)):
        for name, array in stage.own(weights).items() if stage else ():
            if stage and name == "weight":
                if isinstance(stage.layer, Dense):
                    array = array.reshape(*stage.input_shape, -1)
                array = array.transpose(3, 2, 0, 1) if array.ndim == 4 else array.T  # outputs first, then channels
                array = array.reshape(len(array), -1) if isinstance(stage.layer, Dense) else array
            arrays[f"{place}.{_NAMES.get(name, name)}"] = array
    return arrays


def _activation(name: str) -> list[Module]:
    return [] if name == "linear" else [(ACTIVATIONS[name], None)]


def _modules(stage: Stage) -> Iterator[Module]:
    shape, bias = stage.input_shape, "" if getattr(stage.layer, "bias", True) else ", bias=False"
    match stage.layer:
        case Dense(units=units):
            if stage.flattens:
                yield "nn.Flatten()", None
            yield f"nn.Linear({math.prod(shape)}, {units}{bias})", stage
        case Conv(filters=filters, kernel=kernel, stride=stride):
            above, below, left, right = stage.border
            if not (even := above == below == left == right):
                yield f"nn.ZeroPad2d({(left, right, above, below)})", None
            options = f", stride={stride}" * (stride > 1) + f", padding={above}" * (even and above > 0) + bias
            yield f"nn.Conv2d({shape[2]}, {filters}, kernel_size={kernel}{options})", stage
        case MaxPool(size=size):
            yield f"nn.MaxPool2d({size})", None
        case AveragePool(size=size):
            yield f"nn.AvgPool2d({size})", None
        case GlobalAveragePool():
            yield from [("nn.AdaptiveAvgPool2d(1)", None), ("nn.Flatten()", None)]
        case Dropout(rate=rate):
            yield f"nn.Dropout({rate})", None
        case BatchNorm():
            yield f"nn.BatchNorm{2 if len(shape) == 3 else 1}d({shape[-1]})", stage
