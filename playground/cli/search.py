"""playground search"""

import json
from argparse import ArgumentParser, Namespace
from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from playground import api
from playground.analysis.search import Search
from playground.analysis.search_space import ACTIVATIONS, RANGES, Space, Trial, best_of
from playground.analysis.trials import Scorer
from playground.cli import INTERRUPTED
from playground.cli.common import add_target_argument, check_destination, interruption, print_notes
from playground.cli.streams import say
from playground.data.notes import counted
from playground.errors import InputError
from playground.experiment.settings import spelled
from playground.files.presets import SUFFIX, write_preset

NOTHING_FOUND = 1


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("preset", metavar="PRESET", help="a bundled preset's name, a preset file or a table")
    parser.add_argument("--trials", type=int, default=50, metavar="N", help="how many to add (50)")
    parser.add_argument("--out", type=Path, metavar="PRESET", help=f"save the best settings to this {SUFFIX} file")
    parser.add_argument("--storage", metavar="URL", help="keep trials here, to resume or share: sqlite:///search.db")
    parser.add_argument("--folds", type=int, default=0, metavar="K", help="score a table by K-fold cross-validation")
    parser.add_argument("--data", metavar="FILE", help="search on this data instead of the preset's")
    add_target_argument(parser)
    parser.add_argument("--seed", type=int, metavar="N", help="for the search and for every trial")
    parser.add_argument("--epochs", type=int, metavar="N", help="for each trial")
    ranges = parser.add_argument_group("ranges", "The defaults suit the data. Give one value twice to fix a setting.")
    for name, control in RANGES.items():
        option = f"--{name.replace('_', '-')}"
        ranges.add_argument(option, type=float, nargs=2, metavar=("LOW", "HIGH"), help=control.setting.help)
    names = ", ".join(ACTIVATIONS)
    ranges.add_argument("--activation", type=spelled, choices=ACTIVATIONS, nargs="+", metavar="NAME", help=names)


def run(arguments: Namespace) -> int:
    if arguments.trials < (fewest := 0 if arguments.storage else 1):
        raise InputError(f"--trials must be at least {fewest}, not {arguments.trials}.")
    if arguments.out:
        check_destination(arguments.out, "--out", SUFFIX)
    base = api.start(arguments.preset, arguments.data, arguments.target, seed=arguments.seed, epochs=arguments.epochs)
    print_notes(base.dataset.notes)
    space = Space.suiting(base.experiment, base.dataset)
    space = space.with_ranges({name: ends for name in RANGES if (ends := getattr(arguments, name))})
    space = replace(space, activations=tuple(dict.fromkeys(arguments.activation or space.activations)))
    scorer = Scorer.of(base.experiment.data, arguments.folds)
    search = Search(base.experiment, space, scorer, arguments.storage)
    stored = f" {search.stored.name} holds {counted(len(search.trials()), 'trial')} so far." if search.stored else ""
    with interruption() as interrupted:
        say(f"Searching {base.dataset.title}, scored on {scorer.rows}.{stored}")
        for trial in search.run(arguments.trials, interrupted.is_set):
            say(_in_words(trial, scorer))
        trials = search.trials()
        best = best_of(trials)
        try:
            _report(trials, best, scorer, arguments.json)
        finally:  # also if nobody reads the report
            if best and arguments.out:
                write_preset(best.choice.applied_to(base.experiment), arguments.out)
    return INTERRUPTED if interrupted.is_set() else 0 if best else NOTHING_FOUND


def _report(trials: list[Trial], best: Trial | None, scorer: Scorer, as_json: bool) -> None:
    if as_json:
        listed = [_as_json(trial, scorer) for trial in trials]
        print(json.dumps({"scored_on": scorer.rows, "trials": listed, "best": best and _as_json(best, scorer)}))
        return
    states = Counter(trial.outcome.state for trial in trials)
    print(counted(len(trials), "trial"), *(f"{count:,} {state}" for state, count in states.items()), sep=", ")
    print(f"The best, on {scorer.rows}:\n{_in_words(best, scorer)}" if best else "No trial finished, so none is best.")


def _as_json(trial: Trial, scorer: Scorer) -> dict[str, Any]:
    fields = {"number": trial.number, "settings": dict(trial.choice), **asdict(trial.outcome)}
    fields["accuracy" if scorer.classifies else "rmse"] = fields.pop("score")
    return fields


def _in_words(trial: Trial, scorer: Scorer) -> str:
    outcome, settings = trial.outcome, " ".join(f"{name}={value}" for name, value in trial.choice)
    result = outcome.reason
    if outcome.score is not None:
        quality = f"accuracy {outcome.score:<7.2%}" if scorer.classifies else f"RMSE {outcome.score:<9.4g}"
        result = f"cost {outcome.cost:<10.4g}{quality}"
    return f"{trial.number:>4} {outcome.state:9}{result}  {settings}"
