"""Times a training step in Playground, PyTorch and JAX: python -m benchmarks.training [NAME ...] [--random N]

Each runs in a process of its own, one after the other, so that no library's idle threads take another's cores.
"""

import argparse
import importlib
import math
import multiprocessing
import random
import statistics
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from benchmarks.workloads import NAMED, drawn
from playground.data import Part
from playground.engine.parameters import first_weights
from playground.experiment import draw_up
from playground.run import Run

PEERS = {"PyTorch": "benchmarks.peers.in_torch", "JAX": "benchmarks.peers.in_jax"}
ROUNDS = 5


def median_step(train, seconds):
    """`train` returns its steps and their time. The first round warms up."""
    rounds = []
    for _ in range(ROUNDS + 1):
        steps = spent = 0
        while spent < seconds / ROUNDS:
            steps, spent = np.add((steps, spent), train())
        rounds.append(spent / steps)
    return statistics.median(rounds[1:])


def time_playground(workload, seconds):
    """Returns the first batch's cost and the seconds for a step, by the `train_seconds` that users are told."""
    dataset = workload.dataset()
    run = Run(workload.experiment(), dataset)
    first_cost = run.scores(Part(dataset.train.inputs[: workload.batch], dataset.train.targets[: workload.batch])).cost

    def train():
        step, spent = run.step, run.train_seconds
        run.advance()
        if run.status != "ready":
            raise RuntimeError(f"{workload.name} has {run.status}")
        return run.step - step, run.train_seconds - spent

    return first_cost, median_step(train, seconds)


def time_peer(module, workload, seconds):
    experiment, dataset = workload.experiment(), workload.dataset()
    blueprint, part = draw_up(experiment, dataset.task), dataset.train
    inputs = part.inputs / np.float32(255 if part.inputs.dtype == np.uint8 else 1)
    batches = inputs.reshape(-1, workload.batch, *dataset.task.input_shape), part.targets.reshape(-1, workload.batch)
    weights = first_weights(blueprint, experiment.training.seed)
    first_cost, forms = importlib.import_module(module).forms(
        blueprint, experiment.training, weights, batches[0], batches[1].astype(np.int32)
    )

    def timed(form):
        start = time.perf_counter()
        return form(), time.perf_counter() - start

    return first_cost, min(median_step(lambda form=form: timed(form), seconds) for form in forms)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="named workloads; all of them unless --random is given")
    parser.add_argument("--random", type=int, default=0, metavar="N", help="draw this many networks")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="to draw the same ones again")
    parser.add_argument("--seconds", type=float, default=1.0, help="for each measurement")
    parser.add_argument("--alone", action="store_true", help="leave out the peers")
    arguments = parser.parse_args()
    workloads = [w for w in NAMED if w.name in arguments.names or not (arguments.names or arguments.random)]
    randoms, peers = drawn(arguments.seed, arguments.random), {} if arguments.alone else PEERS
    pools = {name: ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) for name in peers}

    print("| Workload | " + " | ".join(f"{name} (µs)" for name in ["Playground", *peers]) + " | Speed-up | Goal |")
    print("|---" * (4 + len(peers)) + "|")
    ratios = []
    for workload in workloads + randoms:
        cost, ours = time_playground(workload, arguments.seconds)
        theirs = []
        for name, module in peers.items():
            their_cost, seconds = pools[name].submit(time_peer, module, workload, arguments.seconds).result()
            if not math.isclose(cost, their_cost, rel_tol=1e-4):
                raise RuntimeError(f"{name} gives {workload.name} a first cost of {their_cost}, not {cost}")
            theirs.append(seconds)
            time.sleep(0.25)  # its threads spin for a while after their last job
        ratios.append(min(theirs, default=math.nan) / ours)
        times = " | ".join(f"{seconds * 1e6:,.{2 if seconds < 1e-4 else 0}f}" for seconds in [ours, *theirs])
        print(f"| {workload.name} | {times} | {ratios[-1]:.1f}× | {workload.goal}× |", flush=True)
    if randoms and peers:
        ratios = ratios[len(workloads) :]
        mean = statistics.geometric_mean(ratios)
        print(f"\nSeed {arguments.seed}: geometric mean {mean:.1f}×, least {min(ratios):.1f}×")


if __name__ == "__main__":
    main()
