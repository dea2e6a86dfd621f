"""What the simulator found in a program's run, which is also what `run --json` writes."""

from dataclasses import dataclass, field

from tools.base.records import Record


@dataclass(frozen=True)
class Fault(Record):
    kind: str
    text: str = ""


@dataclass(frozen=True)
class LineShare(Record):
    file: str
    line: int  # 0 where it is unknown.
    share: float  # Per cent of the warps' time.
    stall: str


@dataclass(frozen=True)
class Instruction(Record):
    """One of the machine code, and where it comes from."""

    sass: str
    ptx: str
    file: str
    line: int
    share: float


@dataclass(frozen=True, kw_only=True)
class Estimate(Record):
    """A launch's time on a profile's GPU, and what limits it. Shares are in per cent."""

    gpu: str
    ms: float
    bound: str
    memory: float
    compute: float
    unit: str  # The busiest.
    units: dict[str, float]
    occupancy: float
    theoretical_occupancy: float
    busy_sms: float
    waves: float
    registers: int
    stall: str
    stall_share: float
    dram_bytes: float
    bank_conflicts: float
    caveat: str = ""
    lines: list[LineShare] = field(default_factory=list)
    code: list[Instruction] | None = None  # In a recording alone.


@dataclass(frozen=True)
class Launch(Record):
    name: str
    grid: list[int]
    block: list[int]
    registers: int
    static_shared_bytes: int
    dynamic_shared_bytes: int
    estimate: Estimate | None = field(default_factory=lambda: None, kw_only=True)  # Kept if null.
    no_estimate: str | None = field(default=None, kw_only=True)  # Why there is none.
    checked: bool = field(default=True, kw_only=True)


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
