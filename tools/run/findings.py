"""What the simulator found in a program's run, which is also what `run --json` writes."""

from dataclasses import dataclass, field

from tools.base.records import Record


@dataclass(frozen=True)
class Fault(Record):
    kind: str
    text: str = ""


@dataclass(frozen=True)
class Launch(Record):
    name: str
    grid: list[int]
    block: list[int]
    registers: int
    static_shared_bytes: int
    dynamic_shared_bytes: int


@dataclass(frozen=True)
class GpuRun(Record):
    """It has one of an exit status, a reason why it was skipped, and `timed_out`."""

    device: str
    exit_status: int | None = None
    skipped: str | None = None
    timed_out: bool | None = None


@dataclass(frozen=True)
class Findings(Record):
    ended: str
    faults: list[Fault] = field(default_factory=list)
    kernels: list[Launch] = field(default_factory=list)
    version: int = 1
    exit_status: int | None = None
    gpu: GpuRun | None = None
