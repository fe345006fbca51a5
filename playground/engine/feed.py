"""The engine's door: rows are checked here, since no kernel checks anything."""

import math
import time

import numpy as np

from playground.engine.augmentation import fetch_distorted
from playground.engine.batches import FETCH, run_batches
from playground.engine.compiler import Call
from playground.engine.network import Network
from playground.engine.plan import Plan, Program, Rows
from playground.engine.pointers import Bytes, Floats, Offsets
from playground.engine.staffing import Done
from playground.engine.state import CHUNK, CHUNKS_DONE, ROWS
from playground.engine.threads import team
from playground.experiment import Task

Programs = tuple[Program, Program, Program]  # for a chunk within a batch, the end of a batch, and that of a short one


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
        self._shape = np.array([*task.input_shape, 1, 1], np.int32)
        self.order = np.arange(len(self), dtype=np.int32)

    def __len__(self) -> int:
        return len(self.inputs)

    def density(self) -> float:
        return float(np.mean(self.inputs[:: max(1, len(self) // 100)] != 0))

    def new_plan(self, network: Network, rows: int, distorting: bool = False) -> Plan:
        data = Floats.to(self.targets), Offsets.to(self.order), network.state.clock_address

        def fetch(x: Floats, rows: Rows) -> Call:
            place = x, network.input.size, network.targets + rows.start
            if distorting and self.inputs.dtype == np.uint8:
                settings = network.state.dials_address, Offsets.to(self._shape)
                return fetch_distorted(*place, Bytes.to(self.inputs), *data, rows.start, rows.size, *settings)
            return FETCH[self.inputs.dtype](
                *place, self.inputs.ctypes.data, *data, rows.start, rows.size, self.inputs.shape[1]
            )

        return network.new_plan(rows, fetch)

    def run(self, network: Network, programs: Programs, shuffling: bool, steps: int, threads: int, chunks: int) -> Done:
        """Go on from where the network's clock stands."""
        state, (chunk, batch, short_batch) = network.state, (program.address for program in programs)
        state.clock[ROWS], state.clock[CHUNK] = len(self), network.work.rows
        start = state.clock_address, state.dials_address, Offsets.to(self.order), shuffling
        with team(min(threads, network.work.threads)) as board:
            began = time.perf_counter()
            run_batches.run(*start, chunk, batch, short_batch, board, steps, chunks)
            seconds = time.perf_counter() - began
        return Done(int(state.clock[CHUNKS_DONE]), seconds)
