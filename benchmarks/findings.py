"""What the diagnosis says, during and after a run, of the bundled presets and of the starter network on real tables.

python benchmarks/findings.py [--seeds N] [--epochs N] NAME...    # presets, or a folder of tables with an expected.json
"""

import json
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path

import playground
from playground.analysis.diagnosis import diagnose
from playground.run import Run


def kinds_seen(run: Run, last_epoch: int | None = None, looks: int = 20) -> set[str]:
    """It can stop short of the end, without changing the plan that the schedule and the diagnosis go by."""
    last = min(last_epoch or run.end_epoch, run.end_epoch) * run.steps_per_epoch
    kinds: set[str] = set()
    for step in sorted({1, 3, 10, 30, *(last * look // looks for look in range(1, looks + 1))}):
        while run.status == "ready" and run.step < min(step, last):
            run.advance(step)
        kinds.update(finding.kind for finding in diagnose(run.snapshot(), run.dataset))
    return kinds


def sources(names: list[str]) -> dict[str, str | None]:
    """Each with its target."""
    found: dict[str, str | None] = {}
    for name in names:
        listing = Path(name) / "expected.json"
        tables = json.loads(listing.read_text()) if listing.is_file() else {}
        found |= {str(Path(name) / table): facts["target"] for table, facts in tables.items()} or {name: None}
    return found


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--epochs", type=int, help="stop each run here")
    arguments = parser.parse_args()
    for source, target in sources(arguments.names).items():
        first, seen = playground.start(source, target=target), Counter[str]()
        for seed in range(arguments.seeds):
            seen.update(kinds_seen(Run(first.experiment.with_training(seed=seed), first.dataset), arguments.epochs))
        said = ", ".join(f"{kind} for {count} seeds" for kind, count in seen.items())
        print(f"{Path(source).name:28}{said or 'nothing'}", flush=True)
