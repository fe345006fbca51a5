"""The end of the network: softmax, the loss, and the loss's gradient."""

import numpy as np

from playground.analysis.inside.example import Example, Place
from playground.analysis.inside.working import Column, Line, Table, Working, figure, line, products

SAFE_POWER = 50  # a calculator can raise e to this


def take_softmax(example: Example, place: Place) -> Working:
    z, chances = example.sums[-1].astype(np.float64), example.values[-1]
    shifted = abs(z.max()) > SAFE_POWER
    powers, power = np.exp(z - shifted * z.max()), "exp(z − largest z)" if shifted else "exp(z)"
    columns = [Column("", "Sum z", z), Column("→", power, powers)]
    table = Table("Class", example.namer(example.last), columns, summed=True, marked=place[0])
    return Working(
        "softmax",
        "Raise e to each sum, which makes them all positive. Divide each by their total, and they add up to 1.",
        [line("Probability", "a", f"{{{power}}} ÷ {{Σ}}", {power: powers[place], "Σ": table.total}, chances[place])],
        table,
        remark="Taking the largest sum from each changes no probability, and keeps the powers in range."
        * bool(shifted),
    )


def targets_of(example: Example) -> np.ndarray:
    """What each output should be."""
    blueprint = example.blueprint
    outputs, smoothing = blueprint.outputs, blueprint.smoothing(example.model.experiment.training)
    wanted = np.array([example.target]) if outputs == 1 else 1.0 * (np.arange(outputs) == example.target)
    even = 1 / outputs if blueprint.output_activation == "softmax" else 0.5
    return np.asarray(wanted + smoothing * (even - wanted))


def _shortfalls(example: Example) -> np.ndarray:
    a = example.values[-1].astype(np.float64)
    shortfalls: np.ndarray = np.maximum(0, 1 + a - a[int(example.target)]) * (1 - targets_of(example))
    return shortfalls


def take_loss(example: Example, place: Place) -> Working:
    z, a, t = example.sums[-1].astype(np.float64), example.values[-1], targets_of(example)
    softmax = example.blueprint.output_activation == "softmax"
    averaged = len(a) > 1
    # Logarithms come from z, because an output that is nearly 0 or 1 has lost its digits.
    match example.blueprint.loss:
        case "cross-entropy" if softmax:
            heading, each, averaged = "−t × ln(a)", t * (np.logaddexp.reduce(z) - z), False
            explanation = "Cross-entropy is 0 if the right class gets a probability of 1, and grows as that falls."
        case "cross-entropy":
            heading, each = "−t ln(a) − (1−t) ln(1−a)", t * np.logaddexp(0, -z) + (1 - t) * np.logaddexp(0, z)
            explanation = "Cross-entropy is 0 if the output equals its target, and grows fast as it nears the opposite."
        case "mse":
            heading, each = "(a − t)²", (a - t) ** 2
            explanation = "The mean squared error: square each miss, so that large ones count far more."
        case "mae":
            heading, each = "|a − t|", np.abs(a - t)
            explanation = "The mean absolute error: each miss counts by its size."
        case _:
            heading, each = "max(0, 1 + a − right a)", _shortfalls(example)
            explanation = "The hinge loss: each wrong class costs as much as it fails to trail the right one by 1."
    columns = [Column("", "Output a", a), Column("", "Target t", t), Column("→", heading, each)]
    table = Table("Output", example.namer(example.last), columns, summed=True, marked=place[0] if len(a) > 1 else None)
    known = {"Σ": table.total, "outputs": len(a)}
    result = line("Loss", "L", "{Σ} ÷ {outputs}" if averaged else "{Σ}", known, example.loss)
    return Working("the loss", explanation, [result], table, remark=_about_targets(example))


def _about_targets(example: Example) -> str:
    encoding = example.model.encoding
    if example.blueprint.smoothing(example.model.experiment.training):
        return "Label smoothing has moved the targets a little away from 0 and 1."
    if encoding.classes or (encoding.target_scaling.centre, encoding.target_spread) == (0, 1):
        return ""
    answer, target = map(figure, encoding.decode_targets([example.values[-1][0], example.target]))
    return f"Both are scaled. In the data's units, the output is {answer} and the target {target}."


def loss_gradient(example: Example, place: Place) -> tuple[Line, Table]:
    """Cross-entropy goes straight to δ. Any other loss gives ∂L/∂a, and softmax then needs a sum over the outputs."""
    a, t, loss = example.values[-1], targets_of(example), example.blueprint.loss
    softmax, name = example.blueprint.output_activation == "softmax", example.namer(example.last)
    known = {"a": a[place], "t": t[place], "outputs": len(a)}
    share = " ÷ {outputs}" * (len(a) > 1)
    columns = [Column("", "Output a", a), Column("", "Target t", t), Column("→", "δ", example.deltas[-1])]
    table = Table("Output", name, columns, marked=place[0] if len(a) > 1 else None)
    if loss == "cross-entropy":
        template = "({a} − {t})" + share if share and not softmax else "{a} − {t}"
        return line("Gradient of the sum", "δ", template, known, example.deltas[-1][place]), table
    if loss == "hinge":
        shortfalls = _shortfalls(example)
        known |= {"cost": shortfalls[place], "classes with a cost": np.count_nonzero(shortfalls)}
        template = "−{classes with a cost}" if t[place] else "sign({cost})"
    else:
        template = "2 × ({a} − {t})" if loss == "mse" else "sign({a} − {t})"
    gradients = example.value_gradients[-1]
    if softmax:
        table = products("Output", name, Column("", "Output a", a), Column("×", "∂L/∂a", gradients))
    return line("Gradient of the output", "∂L/∂a", template + share, known, gradients[place]), table
