"""A blueprint as layers with buffers, and the plan of one pass through them: forward, loss, backward."""

import math
from collections.abc import Callable, Iterator

from playground.engine.activations import FUNCTIONS, Activation, Softmax
from playground.engine.compiler import Call
from playground.engine.convolution import ConvolutionLayer
from playground.engine.dense import DenseLayer, NarrowLayer
from playground.engine.dropout import DropoutLayer
from playground.engine.layer import Layer, Purpose, Workspace
from playground.engine.losses import loss_kernel, mark
from playground.engine.memory import SCRATCH, Memory, Values
from playground.engine.moves import Respace
from playground.engine.normalisation import NormalisationLayer
from playground.engine.optimisers import Update
from playground.engine.parameters import Parameters
from playground.engine.plan import Plan, Rows
from playground.engine.pointers import Doubles, Floats
from playground.engine.pooling import AveragePooling, MaxPooling
from playground.engine.state import State
from playground.engine.vectors import LANES
from playground.engine.workload import Workload
from playground.experiment import AveragePool, BatchNorm, Blueprint, Conv, Dense, Dropout, MaxPool, Placed


def _pools_first(layer: object, activation: str) -> bool:
    """Max pooling picks the same winner before a rising activation as after it, and leaves far less to activate."""
    return isinstance(layer, MaxPool) and (activation == "linear" or FUNCTIONS[activation].never_falls)


class Network:
    def __init__(
        self, blueprint: Blueprint, parameters: Parameters, work: Workload, purpose: Purpose, density: float = 1.0
    ) -> None:
        """`density` is the share of the inputs that are not zero."""
        self.blueprint, self.work, self.memory = blueprint.checked(), work, Memory(work.threads)
        self.state = State(self.memory, len(blueprint.layers))
        self.gradient_scratch, spare = (Floats.to(self.memory.private_array(SCRATCH)) for _ in range(2))
        self._space = Workspace(
            self.memory, parameters, self.state, work.rows, work.slices, work.threads, purpose, spare
        )
        shape = blueprint.task.input_shape
        if isinstance(blueprint.layers[0].layer, Dense):
            shape = (math.prod(shape),)
        self.input = self._space.values(shape, purpose == "trace", pitch=shape[-1] if len(shape) > 1 else None)
        self.input.density = density
        self.layers: list[Layer] = []
        self.stages: list[tuple[Values, Values]] = []  # of a trace: each of the blueprint's layers' sums and values
        self._stack_layers(tracing=purpose == "trace")
        self.logits = self.output
        self._activate(blueprint.output_activation, keep_z=True)
        self.stages[-1:] = [(self.logits, self.output)]

        self.targets = self.memory.floats(work.rows)
        self.costs, self.marks = self.memory.array(work.rows, "float64"), self.memory.array(work.rows, "float64")
        cross_entropy = blueprint.loss == "cross-entropy"
        self._loss = loss_kernel(blueprint.loss, blueprint.output_activation, blueprint.outputs)
        self._first_gradient = (self.logits if cross_entropy else self.output).gradient or self.memory.floats(
            work.rows * self.output.size
        )
        self._learning = [layer for layer in self.layers[: -1 if cross_entropy else None] if layer.y.gradient]

    @property
    def output(self) -> Values:
        return self.layers[-1].y if self.layers else self.input

    def _stack_layers(self, tracing: bool) -> None:
        waiting = "linear"
        for index, placed in enumerate(self.blueprint.layers):
            if not _pools_first(placed.layer, waiting):
                self._activate(waiting)
                waiting = getattr(placed.layer, "activation", "linear")
            self._stack(index, placed)
            if tracing:
                sums = self.output
                self._activate(waiting)
                self.stages.append((sums, self.output))
                waiting = "linear"

    def _activate(self, name: str, keep_z: bool = False) -> None:
        if name == "softmax":
            self.layers.append(Softmax(self._space, self.output))
        elif name != "linear":
            self.layers.append(Activation(self._space, self.output, name, keep_z))

    def _stack(self, index: int, placed: Placed) -> None:
        space, layer, shape, add = self._space, placed.layer, placed.output_shape, self.layers.append
        whole_vectors = self.output.gradient or not isinstance(layer, Dense | Conv | Dropout)
        if whole_vectors and self.output.pitch % LANES:
            add(Respace.widened(space, self.output))
        match layer:
            case Dense():
                kind = NarrowLayer if space.parameters.slots(index, "weight")[0].flipped else DenseLayer
                add(kind(space, self.output, index, shape))
            case Conv():
                vertical, horizontal = map(layer.border, placed.input_shape[:2])
                if any(vertical + horizontal):
                    add(Respace.bordered(space, self.output, vertical, horizontal))
                pooled = _pools_first(self.blueprint.layers[index + 1].layer, layer.activation)
                passing = pooled and space.purpose != "trace"
                y = space.passing_values(shape) if passing else space.values(shape, with_gradient=True)
                add(ConvolutionLayer(space, self.output, y, index, layer.kernel, layer.stride))
            case MaxPool():
                add(MaxPooling(space, self.output, shape, layer.size))
            case AveragePool():
                add(AveragePooling(space, self.output, shape, layer.size, layer.size))
            case BatchNorm():
                add(NormalisationLayer(space, self.output, index))
            case Dropout():
                if space.purpose == "train":
                    add(DropoutLayer(space, self.output, index))
            case _:
                add(AveragePooling(space, self.output, shape, *placed.input_shape[:2]))

    def new_plan(self, rows: int, fetch: Callable[[Floats, Rows], Call]) -> Plan:
        if not 0 < rows <= self.work.rows:
            raise ValueError(f"This network has room for {self.work.rows} rows, not {rows}.")
        return Plan(rows, self.work.slices, self.memory.private, fetch)

    def forward(self, plan: Plan) -> None:
        if not self.layers[0].fetches_input:
            plan.by_rows(lambda rows: [plan.fetch(self.input.at(rows), rows)])
        for layer in self.layers:
            layer.forward(plan)

    def judge(self, plan: Plan, measuring: bool) -> None:
        """Compare the outputs with the targets."""
        z, y, dials = self.logits, self.output, self.state.dials_address

        def calls(rows: Rows) -> Iterator[Call]:
            gradient, targets = self._first_gradient + rows.start * y.size, self.targets + rows.start
            costs, marks = (Doubles.to(tally) + rows.start for tally in (self.costs, self.marks))
            extent = y.size, rows.size, y.channels
            yield self._loss(gradient, costs, measuring, z.at(rows), y.at(rows), targets, dials, *extent)
            if measuring:
                yield mark(marks, y.at(rows), targets, self.blueprint.task.classes, *extent)

        plan.by_rows(calls)

    def backward(self, plan: Plan, update: Update) -> None:
        for layer in reversed(self._learning):
            layer.backward(plan, update)

    def tally(self) -> tuple[float, float]:
        """The sums of the costs and the marks measured so far."""
        return float(self.costs.sum()), float(self.marks.sum())

    def clear_tally(self) -> None:
        self.costs[:] = self.marks[:] = 0
