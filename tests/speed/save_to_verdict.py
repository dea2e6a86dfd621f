"""How long a student waits for a verdict, as a ratio to compiling the same file with nvcc.

    python -m tests.speed.save_to_verdict [STAGE|TOPIC|STEP ...] [--runs N]

Each step's solution is graded by `build/grade`, which is what ctest runs, and by `./course check`.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from tools.base.catalog import Step
from tools.base.paths import ROOT
from tools.learn.grading import GRADER
from tools.setup import build

WAYS = ("grade", "./course check")


def seconds(command: Sequence[object], by_clock: bool) -> float:
    before = os.times()
    subprocess.run(list(map(str, command)), cwd=ROOT, check=True, capture_output=True)
    after = os.times()
    if by_clock:
        return after.elapsed - before.elapsed
    return sum(after[2:4]) - sum(before[2:4])  # user and system time of child processes


def measure(step: Step, runs: int, by_clock: bool) -> list[float]:
    """The median time of nvcc and of each way. They take turns, so that load hits all alike."""
    with tempfile.TemporaryDirectory() as folder:
        answer = [step.id, "--file", step.solution, "--sim"]
        flags = [*step.flags, *(f"-l{library}" for library in step.libraries)]
        if least := step.architecture:
            flags.append(f"-gencode=arch=compute_{least},code=sm_{least}")
        commands: list[list[object]] = [
            [*build.compilers().command(), "-I.", step.solution, *flags, "-o", Path(folder, "a")],
            [GRADER, *answer],
            [sys.executable, "course", "check", *answer],
        ]
        rounds = [[seconds(command, by_clock) for command in commands] for _ in range(runs)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("names", nargs="*", default=["stage1", "stage2", "stage3"])
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--clock", action="store_true", help="elapsed time, in place of CPU time")
    arguments = parser.parse_args()
    steps = build.course().select_steps(arguments.names)
    build.first_checks(steps)

    print(f"{'step':52}{'nvcc, s':>8}", *(f"{way:>15}" for way in WAYS))
    ratios = []
    for step in steps:
        nvcc, *ways = measure(step, arguments.runs, arguments.clock)
        ratios.append([way / nvcc for way in ways])
        print(f"{step.id:52}{nvcc:8.2f}", *(f"{ratio:14.2f}×" for ratio in ratios[-1]), flush=True)
    for name, summary in (("median", statistics.median), ("worst", max)):
        print(f"{name:60}", *(f"{summary(way):14.2f}×" for way in zip(*ratios, strict=True)))


if __name__ == "__main__":
    main()
