"""Trains experiments one after another, and keeps each among the runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from playground.analysis.trials import Stopped
from playground.data import load_dataset
from playground.errors import InputError
from playground.experiment import Experiment
from playground.files.kept_runs import KeptRun, title_of
from playground.run import Run
from playground.ui.panels.compare.job import Progress
from playground.ui.panels.compare.wording import score_text
from playground.ui.state.keeper import PARTS, Keeper
from playground.ui.state.trainer import parts_of


@dataclass(frozen=True)
class Ended:
    experiment: Experiment
    result: str
    failed: bool


def train_in_turn(keeper: Keeper, experiments: Sequence[Experiment], stopped: Stopped) -> Iterator[Progress]:
    """The result is those that have ended. One that cannot be trained does not hold up the rest."""
    ended: tuple[Ended, ...] = ()
    refusal = ""
    for place, experiment in enumerate(experiments):
        title = title_of(experiment)
        try:
            run = Run(experiment, load_dataset(experiment.data))
        except InputError as error:
            ended += (Ended(experiment, str(error), failed=True),)
            refusal = refusal or f"Done, but {title} could not be trained. {error}"
            continue
        while run.status == "ready":
            text = f"{place + 1} of {len(experiments)}: {title}, epoch {int(run.epoch):,} of {run.end_epoch:,}."
            yield Progress((place + run.epoch / max(run.end_epoch, 1)) / len(experiments), text, ended)
            if stopped():
                if run.step:
                    keeper.keep(KeptRun.of(run.snapshot(), {}))
                return
            run.advance()
        parts = {} if run.status == "diverged" else parts_of(run.dataset)
        kept = KeptRun.of(run.snapshot(), {PARTS[name]: run.scores(part) for name, part in parts.items()})
        keeper.keep(kept)
        ended += (Ended(experiment, _result(kept), failed=run.status == "diverged"),)
    yield Progress(1, refusal or "Done. They are among the runs.", ended)


def _result(run: KeptRun) -> str:
    name = "Validation" if "validation" in run.scores else "Training"
    if not (score := run.scores.get(PARTS[name])):
        return run.status.capitalize()
    classifies = run.measure == "accuracy"
    return f"{name} {'accuracy' if classifies else 'RMSE'} {score_text(score.score, classifies)}"
