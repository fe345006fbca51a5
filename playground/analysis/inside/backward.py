"""The backward pass: how much the loss L changes with one of a layer's outputs a, and with the sum z behind it."""

import numpy as np

from playground.analysis.inside.example import Example, Place
from playground.analysis.inside.forward import spread_of
from playground.analysis.inside.functions import WRITTEN, activation_of
from playground.analysis.inside.scoring import loss_gradient
from playground.analysis.inside.working import Column, Line, Working, line, products
from playground.experiment import BatchNorm, Conv, Dense, Dropout, MaxPool
from playground.experiment.layers import Pool

TITLE = "gradient"


def go_back(example: Example, layer: int, place: Place) -> Working:
    if layer == example.last:
        return _from_the_loss(example, place)
    heading, why, reached, factors = _reach(example, layer + 1, place)
    deltas, name = example.deltas[layer + 1].ravel()[reached], example.namer(layer + 1)
    table = products(
        "To", lambda row: name(int(reached[row])), Column("", "Its δ", deltas), Column("×", heading, factors)
    )
    total = line("Gradient of the output", "∂L/∂a", "{Σ}", {"Σ": table.total}, example.value_gradients[layer][place])
    return Working(TITLE, why, [total, *_through_activation(example, layer, place)], table)


def _from_the_loss(example: Example, place: Place) -> Working:
    first, table = loss_gradient(example, place)
    explanation = "Now backwards. δ says how fast the loss would rise if this unit's sum z rose."
    if example.blueprint.loss == "cross-entropy":
        cancelling = (
            f"The slopes of cross-entropy and the {example.blueprint.output_activation} cancel, leaving the miss."
        )
        return Working(TITLE, f"{explanation} {cancelling}", [first], table)
    if table.summed:
        known = {"a": example.values[-1][place], "∂L/∂a": first.value, "Σ": table.total}
        delta = line("Gradient of the sum", "δ", "{a} × ({∂L/∂a} − {Σ})", known, example.deltas[-1][place])
        return Working(TITLE, f"{explanation} Through softmax, each sum moves every output.", [first, delta], table)
    return Working(TITLE, explanation, [first, *_through_activation(example, example.last, place)], table)


def _through_activation(example: Example, layer: int, place: Place) -> list[Line]:
    known = {
        "z": example.sums[layer][place],
        "a": example.values[layer][place],
        "slope": example.slopes[layer][place],
        "∂L/∂a": example.value_gradients[layer][place],
    }
    delta = example.deltas[layer][place]
    if (function := activation_of(example.blueprint, layer)) == "linear":
        return [line("With no activation to go through", "δ", "{∂L/∂a}", known, delta)]
    return [
        line("Slope of the activation", "slope", WRITTEN[function].slope, known, known["slope"]),
        line("Gradient of the sum", "δ", "{∂L/∂a} × {slope}", known, delta),
    ]


def _reach(example: Example, layer: int, place: Place) -> tuple[str, str, np.ndarray, np.ndarray]:
    """Which of this layer's sums one of its inputs went into, and times what: after a heading and a reason."""
    placed = example.blueprint.layers[layer]
    flat = np.array([np.ravel_multi_index(place, placed.input_shape)])
    match kind := placed.layer:
        case Dense():
            why = "This output went to every unit of the next layer. Each sends its δ back along the same weight."
            return "Weight", why, np.arange(kind.units), example.array(layer, "weight")[flat[0]]
        case Conv():
            why = "This pixel lay under several patches of the next layer. Each sends its δ back along the same weight."
            return "Weight", why, *_patches_over(example, layer, kind, place)
        case Pool():
            pooled = place[0] // kind.size, place[1] // kind.size, place[2]
            if pooled[0] >= placed.output_shape[0] or pooled[1] >= placed.output_shape[1]:
                why = "This pixel fills no patch of the pool that follows, so nothing comes back."
                return "Share", why, flat[:0], np.zeros(0)
            reached = np.array([np.ravel_multi_index(pooled, placed.output_shape)])
            if isinstance(kind, MaxPool):
                winner = divmod(int(example.patch(layer, pooled)[..., place[2]].argmax()), kind.size)
                why = "The max pool that follows sends all of its δ to the pixel that won, and none to the others."
                return "Won?", why, reached, np.array([1.0 * (winner == (place[0] % kind.size, place[1] % kind.size))])
            why = "The pool that follows shares its δ equally among the pixels that it averaged."
            return "Share", why, reached, np.array([1 / kind.size**2])
        case BatchNorm():
            why = "The batch norm that follows multiplied this output by its scale ÷ spread, and does the same to δ."
            factor = example.array(layer, "scale")[place[-1]] / spread_of(example, layer, place[-1])
            return "Scale ÷ spread", why, flat, np.array([factor])
        case Dropout():
            return "Factor", "The dropout that follows is off here, so its δ comes back unchanged.", flat, np.ones(1)
    why = "The average that follows shares its δ equally among all the pixels of this channel."
    return "Share", why, np.array(place[2:]), np.array([1 / (placed.input_shape[0] * placed.input_shape[1])])


def _patches_over(example: Example, layer: int, conv: Conv, place: Place) -> tuple[np.ndarray, np.ndarray]:
    placed, outputs, taps = example.blueprint.layers[layer], [], []
    for side in (0, 1):
        starts = np.arange(placed.output_shape[side]) * conv.stride - conv.border(placed.input_shape[side])[0]
        outputs.append(np.flatnonzero((starts <= place[side]) & (place[side] < starts + conv.kernel)))
        taps.append(place[side] - starts[outputs[-1]])
    reached = np.ravel_multi_index(np.ix_(*outputs, np.arange(conv.filters)), placed.output_shape)
    return np.ravel(reached), example.array(layer, "weight")[:, :, place[2]][np.ix_(*taps)].ravel()
