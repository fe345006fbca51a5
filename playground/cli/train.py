"""playground train"""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from playground import api
from playground.analysis.diagnosis import diagnose
from playground.cli import INTERRUPTED
from playground.cli.common import add_target_argument, check_destination, interruption, print_notes
from playground.cli.streams import say
from playground.files.export.tensorboard import following
from playground.model import SUFFIX
from playground.run import Run, Scores

DIVERGED = 1


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("preset", metavar="PRESET", help="a bundled preset's name, a preset file, a table or a model")
    parser.add_argument("--data", metavar="FILE", help="train on this data instead of the preset's")
    add_target_argument(parser)
    parser.add_argument("--seed", type=int, metavar="N", help="fixes the first weights, the order of rows and dropout")
    parser.add_argument("--epochs", type=int, metavar="N", help="the total, also when a model carries on")
    parser.add_argument("--out", type=Path, metavar="MODEL", help=f"save the model to this {SUFFIX} file")
    parser.add_argument("--lean", action="store_true", help="leave the optimiser's state out of it, for a smaller file")
    parser.add_argument("--logdir", type=Path, metavar="FOLDER", help="write curves and histograms for TensorBoard")


def run(arguments: Namespace) -> int:
    if arguments.out:
        check_destination(arguments.out, "--out", SUFFIX)
    training = api.start(
        arguments.preset, arguments.data, arguments.target, seed=arguments.seed, epochs=arguments.epochs
    )
    print_notes(training.dataset.notes)
    if training.step and training.status == "finished":
        say(f"Note: The model is already at epoch {int(training.epoch):,}. To carry on, give --epochs a larger total.")
    with (
        interruption() as interrupted,
        following(training, arguments.logdir) as log,
        _progress(training) as show_progress,
    ):
        try:
            while training.status == "ready" and not interrupted.is_set():
                training.advance(log())
                show_progress()
        finally:  # a log that fills its disk ends the run, but must not lose it
            if arguments.out and training.status != "diverged":
                training.model().save(arguments.out, resumable=not arguments.lean)
    if interrupted.is_set():
        saved = f" Saved {arguments.out}." if arguments.out else ""
        say(f"Stopped at epoch {training.epoch:.2f}.{saved}")
        return INTERRUPTED
    _report(training, arguments.json)
    return DIVERGED if training.status == "diverged" else 0


@contextmanager
def _progress(training: Run) -> Iterator[Callable[[], None]]:
    size = f"{training.blueprint.parameters:,} parameters on {len(training.dataset.train):,} rows"
    say(f"Training {size} of {training.dataset.title}.")
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=training.end_epoch, completed=int(training.epoch))
        yield lambda: bar.update(
            task, completed=training.epoch, description=f"Epoch {int(training.epoch):,} of {training.end_epoch:,}"
        )


def _report(training: Run, as_json: bool) -> None:
    parts = {name: getattr(training.dataset, name) for name in ("train", "validation", "test")}
    scores = {name: part and training.scores(part) for name, part in parts.items()}
    epochs, findings = int(training.epoch), diagnose(training.snapshot(), training.dataset)
    if as_json:
        progress = {"status": training.status, "steps": training.step, "epochs": epochs}
        results = {name: score and score.as_json() for name, score in scores.items()}
        listed = [finding.as_json() for finding in findings]
        print(json.dumps({**progress, "train_seconds": training.train_seconds, **results, "findings": listed}))
        return
    print(f"{training.status.capitalize()}: {epochs:,} epochs, {training.step:,} steps, {training.train_seconds:.3g} s")
    for name, score in scores.items():
        if score:
            print(f"{name:12}{_in_words(score)}")
    for finding in findings:
        print(finding.message + (f" Try: {finding.fix.label}." if finding.fix else ""))


def _in_words(scores: Scores) -> str:
    quality = f"accuracy {scores.accuracy:.2%}" if scores.rmse is None else f"RMSE {scores.rmse:.4g}"
    return f"cost {scores.cost:<12.5g}{quality}" + ("" if scores.r2 is None else f"   R² {scores.r2:.3f}")
