"""Time and memory to load large tables, ready to train, against the time for pandas only to read them.

python benchmarks/loading.py [FOLDER]    # the tables are written there once; by default, to a temporary folder
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas

from playground.data import load_dataset
from playground.experiment import Data

# Each runs in a new process. The imports are timed apart from the reading.
OURS = "from playground.data import load_dataset, read_preview; from playground.experiment import Data"
READERS = {
    "pandas": ("import pandas", "pandas.read_csv(path, **options)"),
    "read and typed": (OURS, "read_preview(Data(source=path))"),
    "ready to train": (OURS, "load_dataset(Data(source=path))"),
}
SCRIPT = """
import json, re, sys, time
launch = time.perf_counter()
{}
path, options, start = sys.argv[1], json.loads(sys.argv[2]), time.perf_counter()
{}
print(time.perf_counter() - start, start - launch, re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""
REPEATS = 2


def pixels() -> pandas.DataFrame:
    mnist = load_dataset(Data(source="mnist"))
    parts = [np.column_stack([part.targets.astype(np.uint8), part.inputs]) for part in (mnist.train, mnist.validation)]
    return pandas.DataFrame(np.vstack(parts), columns=["label", *(f"pixel{place}" for place in range(784))])


def numbers() -> pandas.DataFrame:
    return pandas.DataFrame(np.random.default_rng(0).normal(size=(1_000_000, 20)).round(4)).add_prefix("x")


def mixed() -> pandas.DataFrame:
    table, random = numbers(), np.random.default_rng(1)
    table["x0"] = [f"C-{row}" for row in range(len(table))]
    table["x1"] = table["x1"].mask(table["x1"] > 2)
    for name in ("x2", "x3", "x4"):
        table[name] = random.integers(0, 1000, len(table))
    for name in ("x17", "x18", "x19"):
        table[name] = random.choice(["red", "green", "blue"], len(table))
    return table


def commented() -> str:
    lines = numbers().to_csv(index=False).splitlines(keepends=True)
    return "".join(line + "\n# a new batch\n" * (number % 1000 == 999) for number, line in enumerate(lines))


def aligned() -> str:
    lines = numbers().to_csv(index=False).splitlines()
    return "".join("".join(cell.rjust(9) for cell in line.split(",")) + "\n" for line in lines)


# With what pandas must be told in order to read each.
TABLES = {pixels: {}, numbers: {}, mixed: {}, commented: {"comment": "#"}, aligned: {"sep": r"\s+"}}


def measure(reader: str, path: Path, options: dict[str, str]) -> str:
    command = [sys.executable, "-c", SCRIPT.format(*READERS[reader]), path, json.dumps(options)]
    seconds, imports, kilobytes = min([*map(float, subprocess.check_output(command).split())] for _ in range(REPEATS))
    return f"  {reader:16}{seconds:.2f} s after {imports:.2f} s of imports, {kilobytes / 1000:.0f} MB"


def main(folder: Path) -> None:
    for make, options in TABLES.items():
        if not (path := folder / f"{make.__name__}.csv").exists():
            path.write_text(table if isinstance(table := make(), str) else table.to_csv(index=False))
        print(f"{make.__name__:10}{path.stat().st_size / 1e6:4.0f} MB")
        print(*(measure(reader, path, options) for reader in READERS), sep="\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
