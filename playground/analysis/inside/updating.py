"""The update: each weight's gradient, and the step that plain descent takes against it."""

from dataclasses import replace
from functools import partial

import numpy as np

from playground.analysis.inside.example import Example, Place, penalty, pixels_at
from playground.analysis.inside.forward import spread_of
from playground.analysis.inside.working import FINE, Column, Line, Parts, Table, Working, figure, line, products
from playground.analysis.names import name_in, place_in
from playground.experiment import Conv, Dense

TITLE = "update"
OPTIMISERS = {
    "momentum": "momentum, which also carries on part of its last step",
    "nesterov": "Nesterov momentum, which also carries on part of its last step",
    "adagrad": "Adagrad, which rescales the step by earlier gradients",
    "rmsprop": "RMSprop, which rescales the step by earlier gradients",
    "adam": "Adam, which smooths and rescales the step by earlier gradients",
    "adamw": "AdamW, which smooths and rescales the step, and shrinks the weight",
}


def update(example: Example, layer: int, place: Place, part: int | None) -> Working:
    match kind := example.blueprint.layers[layer].layer:
        case Dense():
            return _dense(example, layer, place[0], part)
        case Conv():
            return _convolution(example, layer, kind, place[2], part)
    return _batch_norm(example, layer, place[-1])


def _descend(example: Example, layer: int, array: str, at: Place, gradient: str) -> Line:
    name, known = f"{layer}.{array}", {"rate": example.rate}
    known |= {array: example.model.weights[name][at], gradient: example.gradients[name][at]}
    known["penalty"] = float(penalty(example.model.experiment.training, name, example.model.weights[name][at]))
    pull = f"({{{gradient}}} + {{penalty}})" if known["penalty"] else f"{{{gradient}}}"
    return line(f"New {array}", array, f"{{{array}}} − {{rate}} × {pull}", known, example.stepped[name][at])


def _dense(example: Example, layer: int, unit: int, part: int | None) -> Working:
    x, name = example.output_of(layer - 1).ravel(), example.namer(layer - 1)
    gradients, stepped = (arrays[f"{layer}.weight"][:, unit] for arrays in (example.gradients, example.stepped))
    part = int(np.abs(x).argmax()) if part is None else part
    columns = [
        Column("", "Input", x),
        Column("", "Gradient", gradients),
        Column("", "Weight", example.array(layer, "weight")[:, unit], FINE),
        Column("", "New weight", stepped, FINE),
    ]
    known = {"input": x[part], "δ": example.deltas[layer][unit]}
    lines = [
        line(f"Gradient for {name(part)}", "gradient", "{input} × {δ}", known, gradients[part]),
        _descend(example, layer, "weight", (part, unit), "gradient"),
        *([_descend(example, layer, "bias", (unit,), "δ")] if example.has_bias(layer) else []),
    ]
    explanation = "A weight's gradient is its input times this unit's δ. Each weight takes a small step the other way."
    table = Table("From", name, columns, matters=(x != 0) | (stepped != columns[2].values), marked=part)
    return Working(
        TITLE, _with_outcome(example, explanation), lines, table, [], Parts("Weight", len(x), part), _caveat(example)
    )


def _convolution(example: Example, layer: int, conv: Conv, unit: int, part: int | None) -> Working:
    gradients, deltas = example.gradients[f"{layer}.weight"][..., unit], example.deltas[layer][..., unit]
    part = int(np.abs(gradients).argmax()) if part is None else part
    *tap, channel = place_in(gradients.shape, part)
    corner = example.window(layer, (0, 0))
    assert corner
    rows, columns = (np.arange(deltas.shape[side]) * conv.stride + corner[side] + tap[side] for side in (0, 1))
    x = pixels_at(example.output_of(layer - 1)[..., channel : channel + 1], rows, columns)
    table = _over_pixels(Column("", "Input", x.ravel()), deltas)
    caption = f"Gradient of the kernel's {name_in(gradients.shape, part).lower()}"
    lines = [
        line(caption, "gradient", "{Σ}", {"Σ": table.total}, gradients.ravel()[part]),
        _descend(example, layer, "weight", (*tap, channel, unit), "gradient"),
        *([_descend(example, layer, "bias", (unit,), "all δ added up")] if example.has_bias(layer) else []),
    ]
    explanation = "A kernel's weight was used for every output pixel, so its gradient adds up input × δ over them all."
    parts = Parts("Weight", gradients.size, part)
    return Working(TITLE, _with_outcome(example, explanation), lines, table, [], parts, _caveat(example))


def _batch_norm(example: Example, layer: int, unit: int) -> Working:
    x, deltas = example.output_of(layer - 1)[..., unit], example.deltas[layer][..., unit]
    normalised = (x - example.array(layer, "mean")[unit]) / spread_of(example, layer, unit)
    table = _over_pixels(Column("", "x̂", normalised.ravel()), deltas)
    lines = [
        line("Gradient of the scale", "gradient", "{Σ}", {"Σ": table.total}, example.gradients[f"{layer}.scale"][unit]),
        _descend(example, layer, "scale", (unit,), "gradient"),
        _descend(example, layer, "shift", (unit,), "all δ added up" if deltas.ndim else "δ"),
    ]
    explanation = "The scale learns as a weight does, with the normalised x̂ as its input, and the shift as a bias does."
    return Working(TITLE, _with_outcome(example, explanation), lines, table, remark=_caveat(example))


def _over_pixels(inputs: Column, deltas: np.ndarray) -> Table:
    name = partial(name_in, (*deltas.shape, 1)) if deltas.ndim else lambda _: "This unit"
    table = products("Output", name, inputs, Column("×", "δ", deltas.ravel()))
    return replace(table, matters=deltas.ravel())  # the bias needs every δ


def _with_outcome(example: Example, explanation: str) -> str:
    before, after = figure(example.loss), figure(example.loss_after)
    outcome = f"stay at about {before}" if before == after else f"go from {before} to {after}"
    return f"{explanation} With every layer updated, this example's loss would {outcome}."


def _caveat(example: Example) -> str:
    training = example.model.experiment.training
    others = [] if training.batch_size == 1 else ["averages the gradients of a batch"]
    others += [f"uses {OPTIMISERS[training.optimizer]}"] if training.optimizer != "sgd" else []
    return "This is plain descent on one example." + (f" Your training {' and '.join(others)}." if others else "")
