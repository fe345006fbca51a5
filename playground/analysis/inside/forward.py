"""The forward pass: how one of a layer's outputs comes from its inputs."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from playground.analysis.inside.example import Example, Place
from playground.analysis.inside.functions import WRITTEN, activation_of
from playground.analysis.inside.working import Column, Grid, Line, Parts, Table, Working, line, products
from playground.analysis.names import INPUT, name_in, raw_values
from playground.data.encoding import Number, Scaling
from playground.experiment import AveragePool, BatchNorm, Conv, Dense, Dropout, MaxPool

EPSILON = 0.00001  # that batch norm adds to a variance
LARGEST_GRID = 5  # the numbers of a larger window are listed instead


def read_input(example: Example, place: Place) -> Working:
    x, name, encoding = example.inputs.ravel(), example.namer(INPUT), example.model.encoding
    at = int(np.ravel_multi_index(place, example.inputs.shape))
    if encoding.is_image:
        pixels = (x * 255).round()
        table = Table("Pixel", name, [Column("", "Brightness", pixels), Column("→", "Input x", x)], False, x, at)
        lines = [line(name(at), "x", "{brightness} ÷ 255", {"brightness": pixels[at]}, x[at])]
        return Working("the pixels", "To a network, a picture is a list of numbers from 0 to 1.", lines, table)
    scalings = [f.scaling if isinstance(f, Number) else Scaling() for f in encoding.features for _ in range(f.width)]
    if encoding.terms or all(scaling == Scaling() for scaling in scalings):
        table = Table("Feature", name, [Column("", "Input x", x)], marked=at)
        lines = [line(name(at), "x", "{value}", {"value": x[at]}, x[at])]
        source = "worked out from the row's numbers, after any scaling" if encoding.terms else "just as in the data"
        return Working("the features", f"The network's inputs are {source}.", lines, table)
    centres, spreads = np.array([(scaling.centre, scaling.spread) for scaling in scalings]).T
    raw = np.array([*map(raw_values, x, scalings, strict=True)])
    columns = [Column("", "Value", raw), Column("−", "Centre", centres), Column("÷", "Spread", spreads)]
    known = {"value": raw[at], "centre": centres[at], "spread": spreads[at]}
    return Working(
        "the features",
        "Each number is shifted and scaled by figures from the training rows, so that all inputs are of a like size.",
        [line(name(at), "x", "({value} − {centre}) ÷ {spread}", known, x[at])],
        Table("Feature", name, [*columns, Column("→", "Input x", x)], marked=at),
    )


def go_forward(example: Example, layer: int, place: Place, channel: int) -> Working:
    match kind := example.blueprint.layers[layer].layer:
        case Dense():
            working = _dense(example, layer, place)
        case Conv():
            working = _convolution(example, layer, place, channel)
        case MaxPool() | AveragePool():
            working = _pool(example, layer, place, largest=isinstance(kind, MaxPool))
        case BatchNorm():
            working = _batch_norm(example, layer, place)
        case Dropout():
            working = _dropout(example, layer, place, kind.rate)
        case _:
            working = _global_average(example, layer, place)
    if (function := activation_of(example.blueprint, layer)) == "softmax" or not hasattr(kind, "activation"):
        return working
    known = {"z": example.sums[layer][place]}
    bend = line("Activation", "a", WRITTEN[function].value, known, example.values[layer][place])
    return replace(working, lines=[*working.lines, bend])


def _weighted_sum(example: Example, layer: int, place: Place, known: dict[str, float]) -> Line:
    if example.has_bias(layer):
        known = {**known, "bias": example.array(layer, "bias")[place[-1]]}
    template = " + ".join(f"{{{name}}}" for name in known)
    return line("Weighted sum", "z", template, known, example.sums[layer][place])


def _dense(example: Example, layer: int, place: Place) -> Working:
    x, weights = example.output_of(layer - 1).ravel(), example.array(layer, "weight")[:, place[0]]
    table = products("From", example.namer(layer - 1), Column("", "Input", x), Column("×", "Weight", weights))
    bias = "add the bias" if example.has_bias(layer) else "as this layer has no bias, that is the weighted sum"
    return Working(
        "weighted sum",
        f"Multiply each input by this unit's weight for it, and add up the products. Then {bias}.",
        [_weighted_sum(example, layer, place, {"Σ": table.total})],
        table,
    )


def _convolution(example: Example, layer: int, place: Place, channel: int) -> Working:
    patch, kernel = example.patch(layer, place), example.array(layer, "weight")[..., place[2]]
    each = patch.astype(np.float64) * kernel
    by_channel = each.sum(axis=(0, 1))
    grids = [
        Grid("", "Patch", patch[..., channel]),
        Grid("×", "Kernel", kernel[..., channel]),
        Grid("=", "Products", each[..., channel]),
    ]
    columns = (Column(sign, heading, values.ravel()) for sign, heading, values, _ in grids[:2])
    table = products("In the patch", partial(name_in, (*patch.shape[:2], 1)), *columns)
    known = {"Σ": table.total}
    explanation = "Lay the kernel on a patch of the picture, multiply the numbers that meet, and add up the products."
    if len(by_channel) > 1:
        known["other channels"] = np.delete(by_channel, channel).sum()
        explanation += f" The filter has a kernel for each of the {len(by_channel)} channels that come in."
    return Working(
        "patch × kernel",
        f"{explanation} Point at any pixel of this layer's picture.",
        [_weighted_sum(example, layer, place, known)],
        table,
        grids if len(patch) <= LARGEST_GRID else [],
        Parts("From channel", len(by_channel), channel),
    )


def _pool(example: Example, layer: int, place: Place, largest: bool) -> Working:
    patch, value = example.patch(layer, place)[..., place[2]], example.values[layer][place]
    winner, name = int(patch.argmax()), partial(name_in, (*patch.shape, 1))
    table = Table(
        "In the patch", name, [Column("", "Input", patch.ravel())], not largest, None, winner if largest else None
    )
    grids = [Grid("", "Patch", patch, divmod(winner, len(patch)) if largest else ())] * (len(patch) <= LARGEST_GRID)
    if largest:
        result = line("The largest", "a", "{max(patch)}", {"max(patch)": patch.max()}, value)
        return Working("the largest", "Each output is the largest number in its patch.", [result], table, grids)
    result = line("The mean", "a", "{Σ} ÷ {count}", {"Σ": table.total, "count": patch.size}, value)
    return Working("the mean", "Each output is the mean of its patch.", [result], table, grids)


def _global_average(example: Example, layer: int, place: Place) -> Working:
    picture = example.output_of(layer - 1)[..., place[0]]
    x = picture.ravel()
    table = Table("Pixel", partial(name_in, (*picture.shape, 1)), [Column("", "Input", x)], summed=True, matters=x)
    result = line("The mean", "a", "{Σ} ÷ {count}", {"Σ": table.total, "count": x.size}, example.values[layer][place])
    return Working("the mean", "Each output is the mean of one whole channel.", [result], table)


def spread_of(example: Example, layer: int, channel: int) -> float:
    return math.sqrt(example.array(layer, "variance")[channel] + EPSILON)


def _batch_norm(example: Example, layer: int, place: Place) -> Working:
    known = {name: example.array(layer, name)[place[-1]] for name in ("mean", "variance", "scale", "shift")}
    known |= {"x": example.output_of(layer - 1)[place], "spread": spread_of(example, layer, place[-1])}
    known["x̂"] = (known["x"] - known["mean"]) / known["spread"]
    return Working(
        "normalise",
        "Centre the input and divide it by its spread, then apply a learned scale and shift.",
        [
            line("Spread", "spread", f"√({{variance}} + {EPSILON:.5f})", known, known["spread"]),
            line("Normalised", "x̂", "({x} − {mean}) ÷ {spread}", known, known["x̂"]),
            line("Scaled and shifted", "z", "{scale} × {x̂} + {shift}", known, example.sums[layer][place]),
        ],
        remark="As in prediction, the mean and the variance are running averages. Training uses each batch's own.",
    )


def _dropout(example: Example, layer: int, place: Place, rate: float) -> Working:
    known = {"x": example.output_of(layer - 1)[place]}
    return Working(
        "dropout is off",
        "As in prediction, every number passes through unchanged.",
        [line("Unchanged", "a", "{x}", known, example.values[layer][place])],
        remark=f"Training sets a random {rate:.0%} of them to 0, and multiplies the rest by {1 / (1 - rate):.4g}.",
    )
