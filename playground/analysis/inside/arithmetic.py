"""The working for any step of an example."""

import numpy as np

from playground.analysis.inside.backward import go_back
from playground.analysis.inside.example import Example, Place, Step
from playground.analysis.inside.forward import go_forward, read_input
from playground.analysis.inside.scoring import take_loss, take_softmax
from playground.analysis.inside.updating import update
from playground.analysis.inside.working import Working


@np.errstate(all="ignore")  # a network on its way to diverging is worth a look too
def work_out(example: Example, step: Step, place: Place, part: int | None = None) -> Working:
    """For one of the step's layer's outputs. `part` picks an incoming channel, or a weight. It runs no kernel."""
    match step.kind:
        case "input":
            return read_input(example, place)
        case "forward":
            return go_forward(example, step.layer, place, part or 0)
        case "softmax":
            return take_softmax(example, place)
        case "loss":
            return take_loss(example, place)
        case "back":
            return go_back(example, step.layer, place)
        case "update":
            return update(example, step.layer, place, part)
