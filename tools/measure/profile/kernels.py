"""A run's estimated launches, gathered by kernel."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tools.base.catalog import listed
from tools.base.errors import CourseError
from tools.measure.profile.recording import RecordedLaunch
from tools.run.findings import Estimate, Launch

Place = tuple[Path, int]


def shape(launch: Launch) -> str:
    def extent(sides: list[int]) -> str:
        return str(sides[0]) if sides[1:] == [1, 1] else str(tuple(sides)).replace(", 1)", ")")

    return f"<<<{extent(launch.grid)}, {extent(launch.block)}>>>"


@dataclass(frozen=True)
class Kernel:
    """The launches of one kernel with one grid and block. The longest stands for them all."""

    launch: Launch
    estimate: Estimate
    launches: int
    total_ms: float
    counters: dict[Place, Counter[str]]  # Of each line, perhaps at a smaller size. May be empty.

    @property
    def name(self) -> str:
        return self.launch.name

    def totals(self) -> Counter[str]:
        return sum(self.counters.values(), Counter())


def counters_like(launch: Launch, counted: Sequence[RecordedLaunch]) -> dict[Place, Counter[str]]:
    """Those of the same launch, or else of the kernel's largest."""

    def likeness(other: RecordedLaunch) -> tuple[bool, int]:
        size = sum(line.counters.get("warp_instructions", 0) for line in other.lines)
        return shape(other) == shape(launch), size

    best = max((each for each in counted if each.name == launch.name), key=likeness, default=None)
    lines = best.lines if best else []
    return {(line.file, line.line): Counter(line.counters) for line in lines}


def kernels_of(timed: Sequence[Launch], counted: Sequence[RecordedLaunch]) -> list[Kernel]:
    """Those that have an estimate, the one that takes most of the time first."""
    groups: dict[str, list[tuple[Launch, Estimate]]] = {}
    for launch in timed:
        if launch.estimate:
            groups.setdefault(launch.name + shape(launch), []).append((launch, launch.estimate))
    kernels = []
    for group in groups.values():
        launch, estimate = max(group, key=lambda each: each[1].ms)
        total = sum(each.ms for _, each in group)
        kernels.append(Kernel(launch, estimate, len(group), total, counters_like(launch, counted)))
    return sorted(kernels, key=lambda kernel: -kernel.total_ms)


def one_of_each_name(kernels: Sequence[Kernel]) -> dict[str, Kernel]:
    named: dict[str, Kernel] = {}
    for kernel in kernels:
        named.setdefault(kernel.name, kernel)
    return named


def kernel_named(text: str, kernels: Sequence[Kernel]) -> Kernel:
    """By its name, or any unique part of it."""
    named = one_of_each_name(kernels)
    matches = [text] if text in named else [name for name in named if text in name]
    if len(matches) != 1:
        trouble = "fits more than one kernel" if matches else "is none of the kernels that ran"
        raise CourseError(f"'{text}' {trouble}:{listed(matches or list(named))}")
    return named[matches[0]]
