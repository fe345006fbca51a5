"""Runs the training kernels on some rows, and keeps all that passes between the layers, for the views to show."""

import threading
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from playground.engine.checkpoint import Arrays
from playground.engine.feed import Feed
from playground.engine.network import Network
from playground.engine.optimisers import OPTIMISERS, Update
from playground.engine.parameters import Parameters
from playground.engine.plan import Program
from playground.engine.pointers import Floats
from playground.engine.state import BATCH, BATCH_START, POSITION, SMOOTHING
from playground.engine.workload import Workload, room_for
from playground.experiment import Blueprint


@dataclass(frozen=True)
class LayerTrace:
    """Arrays of rows × the layer's output shape. Without an activation, the sums and the values are the same."""

    sums: np.ndarray
    values: np.ndarray


@dataclass(frozen=True)
class Trace:
    """As in prediction, nothing is dropped out and batch normalisation uses its running statistics.

    Gradients are those of the mean cost over the rows, without penalties. They are there only if targets were given.
    Cross-entropy goes straight to the output's sums, so with it the gradient of the output's values is left at zero.
    """

    layers: list[LayerTrace]  # one for each of the blueprint's
    cost: float | None = None
    layer_gradients: list[LayerTrace] | None = None
    input_gradient: np.ndarray | None = None
    weight_gradients: Arrays | None = None


def trace(
    blueprint: Blueprint, weights: Arrays, inputs: np.ndarray, targets: np.ndarray | None, smoothing: float
) -> Trace:
    """It uses the calling thread alone."""
    feed, backward = Feed(blueprint.task, inputs, targets), targets is not None
    parameters, gradient, network = _idle_network(threading.get_ident(), blueprint, room_for(len(feed)))
    parameters.pack(weights, parameters.values)
    network.clear_tally()
    network.state.dials[SMOOTHING] = smoothing
    network.state.clock[[BATCH, BATCH_START, POSITION]] = len(feed), 0, 0

    @lru_cache
    def program(rows: int) -> Program:
        plan = feed.new_plan(network, rows)
        network.forward(plan)
        if backward:
            network.judge(plan, measuring=True)
            buffers = parameters.address, Floats.to(gradient), (Floats(), Floats()), network.state.dials_address
            network.backward(plan, Update(OPTIMISERS["sgd"], *buffers, network.gradient_scratch, False, False, False))
        return plan.program()

    wanted = [(values, False) for stage in network.stages for values in stage]
    wanted += [(values, True) for values in (*(values for values, _ in wanted), network.input) if backward]
    chunks = []
    for start in range(0, len(feed), network.work.rows):
        rows = min(network.work.rows, len(feed) - start)
        feed.run(network, (program(rows), program(rows), program(rows)), False, steps=1, threads=1, chunks=1)
        chunks.append([values.read(rows, of_gradient) for values, of_gradient in wanted])
    arrays = [np.concatenate(parts) if len(parts) > 1 else parts[0] for parts in zip(*chunks, strict=True)]
    layers, count = [*map(LayerTrace, arrays[:-1:2], arrays[1::2], strict=True)], len(network.stages)
    if not backward:
        return Trace(layers)
    weight_gradients = parameters.unpack(gradient)
    gradient[:] = 0
    input_gradient = arrays[-1].reshape(-1, *blueprint.task.input_shape)
    return Trace(layers[:count], network.tally()[0] / len(feed), layers[count:], input_gradient, weight_gradients)


@lru_cache(maxsize=4)
def _idle_network(thread: int, blueprint: Blueprint, rows: int) -> tuple[Parameters, np.ndarray, Network]:
    parameters, work = Parameters(blueprint), Workload.of(blueprint, rows, threads=1, training=False)
    return parameters, parameters.buffer(), Network(blueprint, parameters, work, "trace")
