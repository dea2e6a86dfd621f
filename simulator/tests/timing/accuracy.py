"""Compares the simulator's estimates for the programs in this folder with a GPU's times.

Each `timed()` of a program is one launch. GPU.csv has the times of the profile of that name.
"""

import argparse
import csv
import json
import os
import shlex
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from itertools import combinations
from pathlib import Path
from typing import TypeVar

HERE = Path(__file__).parent
PROFILES = HERE.parent.parent / "device" / "profiles"
FOR_SIMULATOR = ["-lineinfo", "-cudart", "shared", "-Xfatbin", "-compress=false"]
NEAR, APART = 1.5, 1.2

T = TypeVar("T")
Times = dict[tuple[str, str], float]


@dataclass(frozen=True)
class Point:
    group: str  # only points of one group are compared for their order
    label: str
    measured: float
    estimated: float


@dataclass(frozen=True)
class Errors:
    """Shares are from 0 to 1."""

    launches: int
    median: float
    near: float
    pairs: int
    ordered: float

    def __str__(self) -> str:
        return (
            f"{self.launches} launches: median error {self.median:.1%}, {self.near:.1%} within "
            f"{NEAR}×, and {self.ordered:.1%} of {self.pairs} pairs over {APART}× apart in order"
        )


def errors_of(points: Sequence[Point]) -> Errors:
    ratios = [point.estimated / point.measured for point in points]
    orders = [
        (a.estimated < b.estimated) == (a.measured < b.measured)
        for a, b in combinations(points, 2)
        if a.group == b.group and not 1 / APART <= a.measured / b.measured <= APART
    ]
    return Errors(
        len(points),
        statistics.median(abs(ratio - 1) for ratio in ratios),
        statistics.mean(1 / NEAR <= ratio <= NEAR for ratio in ratios),
        len(orders),
        statistics.mean(orders or [True]),
    )


def on_all_cores(function: Callable[[Path], T], items: Sequence[Path]) -> list[T]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(function, items))


def read_times(path: Path) -> Times:
    with path.open(newline="") as file:
        return {(row["file"], row["label"]): float(row["ms"]) for row in csv.DictReader(file)}


def build(nvcc: Sequence[str], folder: Path) -> list[Path]:
    """Leaves out a program that needs a newer GPU."""
    folder.mkdir()

    def compiles(source: Path) -> bool:
        command = [*nvcc, "-std=c++17", "-O2", str(source), "-o", str(folder / source.stem)]
        return subprocess.run(command, capture_output=True).returncode == 0

    sources = sorted(HERE.glob("*.cu"))
    built = on_all_cores(compiles, sources)
    return [folder / source.stem for source, ok in zip(sources, built, strict=True) if ok]


def measure(programs: Sequence[Path], path: Path) -> None:
    with path.open("w", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["file", "label", "ms"])
        for program in programs:
            lines = subprocess.check_output([program], text=True).splitlines()
            table.writerows([f"{program.name}.cu", *row] for row in csv.reader(lines))


def compare(programs: Sequence[Path], times: Times, gpu: str, simulator: Path) -> list[Point]:
    def points(program: Path) -> list[Point]:
        with tempfile.TemporaryDirectory() as folder:
            findings = Path(folder, "findings.json")
            environment = os.environ | {
                "LD_PRELOAD": "libwarpsim.so",
                "LD_LIBRARY_PATH": f"{simulator}:{os.environ.get('LD_LIBRARY_PATH', '')}",
                "WARPSIM_GPU": gpu,
                "WARPSIM_ESTIMATE_ONLY": "1",
                "WARPSIM_JSON": str(findings),
            }
            run = subprocess.run([program], env=environment, capture_output=True, text=True)
            kernels = json.loads(findings.read_text())["kernels"] if run.returncode == 0 else []
        if not kernels or not all(kernel["estimate"] for kernel in kernels):
            raise SystemExit(f"{program.name}.cu was not estimated:\n{run.stderr}")
        name = f"{program.name}.cu"
        return [
            Point(name, label, times[name, label], kernel["estimate"]["ms"])
            for label, kernel in zip(run.stdout.splitlines(), kernels, strict=True)
        ]

    return [point for each in on_all_cores(points, programs) for point in each]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpu", required=True, help="a profile's id or file")
    parser.add_argument("--simulator", type=Path, required=True, help="libwarpsim.so's folder")
    parser.add_argument("--nvcc", type=shlex.split, default=["nvcc"])
    parser.add_argument("--json", type=Path, help="write every launch's two times here")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--times", type=Path, help="a CSV file of times; GPU.csv by default")
    source.add_argument("--measure", type=Path, help="time this machine's GPU, into this file")
    options = parser.parse_args()

    shipped = PROFILES / f"{options.gpu}.json"
    profile = json.loads((shipped if shipped.exists() else Path(options.gpu)).read_text())
    nvcc = [
        *options.nvcc,
        "-arch=sm_{ComputeCapabilityMajor}{ComputeCapabilityMinor}".format_map(
            profile["attributes"]
        ),
    ]
    with tempfile.TemporaryDirectory() as folder:
        if options.measure:
            measure(build([*nvcc, "-DMEASURE"], Path(folder, "gpu")), options.measure)
        times = read_times(options.measure or options.times or HERE / f"{profile['id']}.csv")
        programs = build([*nvcc, *FOR_SIMULATOR], Path(folder, "simulator"))
        points = compare(programs, times, options.gpu, options.simulator.resolve())
    if options.json:
        options.json.write_text(json.dumps([asdict(point) for point in points]))
    print(errors_of(points))


if __name__ == "__main__":
    main()
