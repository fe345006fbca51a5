"""The share of its speed that training keeps elsewhere: python -m benchmarks.other_machines [NAME ...]"""

import contextlib
import os
import subprocess
import sys

from benchmarks.workloads import NAMED

SETTINGS = {
    "AVX2": {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma,+bmi,+bmi2"},
    "Workqueue": {"NUMBA_THREADING_LAYER": "workqueue"},
    "One thread": {"NUMBA_NUM_THREADS": "1"},
}


def step_seconds(name, environment):
    script = (
        "from benchmarks.training import NAMED, time_playground;"
        f"print(time_playground(next(w for w in NAMED if w.name == {name!r}), seconds=1)[1])"
    )
    return float(subprocess.check_output([sys.executable, "-c", script], env=os.environ | environment))


@contextlib.contextmanager
def busy_process():
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as process:
        try:
            yield
        finally:
            process.kill()


def main():
    print("| Workload | " + " | ".join(SETTINGS) + " | Beside a busy process |\n" + "|---" * (len(SETTINGS) + 2) + "|")
    for name in sys.argv[1:] or [workload.name for workload in NAMED]:
        usual, others = step_seconds(name, {}), [step_seconds(name, setting) for setting in SETTINGS.values()]
        with busy_process():
            others.append(step_seconds(name, {}))
        print(f"| {name} | " + " | ".join(f"{usual / seconds:.0%}" for seconds in others) + " |", flush=True)


if __name__ == "__main__":
    main()
