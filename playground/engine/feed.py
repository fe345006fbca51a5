"""The engine's door: rows are checked here, since no kernel checks anything."""

import math

import numpy as np

from playground.engine.batches import FETCH, run_batches
from playground.engine.network import Network
from playground.engine.plan import Plan, Program
from playground.engine.pointers import Floats, Offsets
from playground.engine.state import CHUNK, ROWS
from playground.engine.threads import team
from playground.experiment import Task


class Feed:
    """Rows for a network: float32 inputs as they are, or uint8 pixels to be divided by 255."""

    def __init__(self, task: Task, inputs: np.ndarray, targets: np.ndarray | None = None) -> None:
        self.inputs = np.ascontiguousarray(inputs, np.uint8 if inputs.dtype == np.uint8 else np.float32)
        self.targets = np.ascontiguousarray(np.zeros(len(inputs)) if targets is None else targets, np.float32)
        width = math.prod(task.input_shape)
        if self.inputs.shape != (len(self.targets), width) or self.targets.ndim != 1 or not len(self):
            raise ValueError(f"Expected rows of {width} inputs with a target each, not {inputs.shape}.")
        if task.classes and not 0 <= self.targets.min() <= self.targets.max() <= task.classes - 1:
            raise ValueError(f"Targets must be class numbers below {task.classes}.")
        self.order = np.arange(len(self), dtype=np.int32)

    def __len__(self) -> int:
        return len(self.inputs)

    def density(self) -> float:
        return float(np.mean(self.inputs[:: max(1, len(self) // 100)] != 0))

    def new_plan(self, network: Network, rows: int) -> Plan:
        """A plan that starts by fetching the next rows."""
        fetch = FETCH[self.inputs.dtype]
        x, width, clock = network.input, self.inputs.shape[1], network.state.clock_address
        data = self.inputs.ctypes.data, Floats.to(self.targets), Offsets.to(self.order)
        plan = network.new_plan(rows)
        plan.by_rows(
            lambda rows: [
                fetch(x.at(rows), x.size, network.targets + rows.start, *data, clock, rows.start, rows.size, width)
            ]
        )
        return plan

    def run(
        self, network: Network, programs: tuple[Program, Program, Program], shuffling: bool, steps: int, chunks: int
    ) -> None:
        state, (chunk, batch, short_batch) = network.state, (program.address for program in programs)
        state.clock[ROWS], state.clock[CHUNK] = len(self), network.work.rows
        start = state.clock_address, state.dials_address, Offsets.to(self.order), shuffling
        with team(network.work.threads) as board:
            run_batches.run(*start, chunk, batch, short_batch, board, steps, chunks)
