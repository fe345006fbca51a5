"""Runs a network forward only: for answers, and for scores."""

import threading
from collections.abc import Callable
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np

from playground.engine.batches import deliver
from playground.engine.checkpoint import Arrays
from playground.engine.feed import Feed, Programs
from playground.engine.network import Network
from playground.engine.parameters import Parameters
from playground.engine.plan import Plan, Program
from playground.engine.pointers import Floats
from playground.engine.state import BATCH, BATCH_START, POSITION, SMOOTHING
from playground.engine.workload import Workload, room_for
from playground.experiment import Blueprint


class Evaluator:
    """For one thread at a time."""

    def __init__(self, blueprint: Blueprint, parameters: Parameters, rows: int, threads: int, density: float) -> None:
        work = Workload.of(blueprint, rows, threads, training=False)
        self.network = Network(blueprint, parameters, work, "predict", density=density)
        self._scoring: WeakKeyDictionary[Feed, Programs] = WeakKeyDictionary()

    def outputs(self, feed: Feed) -> np.ndarray:
        y, clock = self.network.output, self.network.state.clock_address
        results = np.empty((len(feed), y.channels), np.float32)

        def collect(plan: Plan) -> None:
            out = Floats.to(results)
            plan.by_rows(lambda rows: [deliver(out, y.at(rows), clock, rows.start, y.size, rows.size, y.channels)])

        self._sweep(feed, self._programs(feed, collect))
        return results

    def means(self, feed: Feed, smoothing: float) -> tuple[float, float]:
        """The mean cost, and the accuracy or else the mean squared error."""
        network = self.network
        if feed not in self._scoring:
            self._scoring[feed] = self._programs(feed, lambda plan: network.judge(plan, measuring=True))
        network.state.dials[SMOOTHING] = smoothing
        network.clear_tally()
        self._sweep(feed, self._scoring[feed])
        cost, marks = network.tally()
        return cost / len(feed), marks / len(feed)

    def _programs(self, feed: Feed, finish: Callable[[Plan], None]) -> Programs:
        def program(rows: int) -> Program:
            plan = feed.new_plan(self.network, rows)
            self.network.forward(plan)
            finish(plan)
            return plan.program()

        batch = min(len(feed), self.network.work.rows)
        full = program(batch)
        return full, full, program(len(feed) % batch) if len(feed) % batch else full

    def _sweep(self, feed: Feed, programs: Programs) -> None:
        clock, batch = self.network.state.clock, min(len(feed), self.network.work.rows)
        clock[BATCH], clock[BATCH_START], clock[POSITION] = batch, 0, 0
        batches = -(-len(feed) // batch)
        for done in range(0, batches, 64):  # Python, and with it Ctrl-C, gets a turn now and then
            feed.run(
                self.network,
                programs,
                shuffling=False,
                steps=batches - done,
                threads=self.network.work.threads,
                chunks=64,
            )


def predict(blueprint: Blueprint, weights: Arrays, inputs: np.ndarray) -> np.ndarray:
    """The outputs for some rows. It uses the calling thread alone, so it is safe and unobtrusive during training."""
    feed = Feed(blueprint.task, inputs)
    room = room_for(len(feed))
    parameters, evaluator = _idle_evaluator(threading.get_ident(), blueprint, room, round(feed.density() * 4) / 4)
    parameters.pack(weights, parameters.values)
    return evaluator.outputs(feed)


@lru_cache(maxsize=4)
def _idle_evaluator(thread: int, blueprint: Blueprint, rows: int, density: float) -> tuple[Parameters, Evaluator]:
    parameters = Parameters(blueprint)
    return parameters, Evaluator(blueprint, parameters, rows, threads=1, density=density)
