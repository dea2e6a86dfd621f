"""What limits each step's longest kernel: by Nsight Compute's figures, or else by its estimate."""

from dataclasses import dataclass

from tools.measure.data.formats import KernelMetrics, ProfiledStep, Result
from tools.measure.data.store import TopicData
from tools.measure.data.timings import share

# Nsight Compute's rule, in its SpeedOfLight section. All are shares of a peak, in per cent.
AT_THE_LIMIT, MOSTLY_IDLE, BALANCED_WITHIN = 80, 60, 10
MEMORY_LEVELS = {"DRAM": "DRAM", "L2": "L2", "L1": "L1 and shared memory", "atomics": "atomics"}


@dataclass(frozen=True)
class Limits:
    """Shares are in per cent, and None where the GPU lacks the metric."""

    case: str
    estimated: bool
    gpu: str
    ms: float | None
    dram: float | None
    memory: float | None
    compute: float | None
    occupancy: float | None
    bank_conflicts: float | None
    stall: str
    stall_share: float | None
    bound: str
    level: str  # The busiest one of the memory system.
    dram_bytes: float  # Of all the step's kernels.

    @property
    def verdict(self) -> str:
        if self.bound in ("", "balanced"):
            return self.bound
        return f"{self.bound} bound" + (f" ({self.level})" if self.bound == "memory" else "")


def bound_by(memory: float | None, compute: float | None) -> str:
    if memory is None or compute is None:
        return ""
    busiest = max(memory, compute)
    if busiest < MOSTLY_IDLE:
        return "latency"
    if busiest < AT_THE_LIMIT and abs(memory - compute) < BALANCED_WITHIN:
        return "balanced"
    return "memory" if memory >= compute else "compute"


def main_stall(kernel: KernelMetrics) -> tuple[str, float | None]:
    """The commonest reason why a warp did not issue, and its percentage of all such cycles."""
    stalls = {reason: n for reason, n in kernel.stalls.items() if reason != "selected"}
    reason = max(stalls, key=lambda each: stalls[each], default="")
    return reason, share(stalls.get(reason), sum(stalls.values()))


def measured(result: ProfiledStep, gpu: str) -> Limits:
    kernel = max(result.kernels, key=lambda each: each.ns or 0)
    stall, stall_share = main_stall(kernel)
    dram_is_busiest = (kernel.dram_percent or 0) > (kernel.memory_percent or 0) - 1
    return Limits(
        case=result.case,
        estimated=False,
        gpu=gpu,
        ms=kernel.ns and kernel.ns / 1e6,
        dram=kernel.dram_percent,
        memory=kernel.memory_percent,
        compute=kernel.compute_percent,
        occupancy=kernel.occupancy_percent,
        bank_conflicts=share(kernel.bank_conflicts, kernel.shared_wavefronts),
        stall=stall,
        stall_share=stall_share,
        bound=bound_by(kernel.memory_percent, kernel.compute_percent),
        level="DRAM" if dram_is_busiest else "caches or shared memory",
        dram_bytes=sum(each.dram_bytes or 0 for each in result.kernels),
    )


def estimated(result: Result, gpu: str) -> Limits:
    kernels = result.kernels or []
    kernel = max((each.estimate for each in kernels), key=lambda each: each.ms)
    return Limits(
        case=result.case,
        estimated=True,
        gpu=gpu,
        ms=kernel.ms,
        dram=kernel.units.get("DRAM"),
        memory=kernel.memory,
        compute=kernel.compute,
        occupancy=kernel.occupancy,
        bank_conflicts=kernel.bank_conflicts,
        stall=kernel.stall,
        stall_share=kernel.stall_share,
        bound=kernel.bound,
        level=MEMORY_LEVELS[max(MEMORY_LEVELS, key=lambda unit: kernel.units.get(unit, 0))],
        dram_bytes=sum(each.launches * each.estimate.dram_bytes for each in kernels),
    )


def limits_of(topic: TopicData) -> dict[str, Limits]:
    """By step, in order: at the case that the topic names, else at the step's last."""
    found = {
        result.id: estimated(result, topic.estimates.device.name)
        for result in topic.estimates.results
        if result.kernels and topic.description.nsight in (True, result.case)
    }
    found |= {each.id: measured(each, topic.nsight.device.name) for each in topic.nsight.results}
    return {step.id: found[step.id] for step in topic.steps if step.id in found}


def limits_at(topic: TopicData, step_id: str, case: str) -> Limits | None:
    """Those that belong with the step's time in `topic.bench`."""
    found = limits_of(topic).get(step_id)
    belongs = found and found.case == case and found.estimated == bool(topic.bench.estimated)
    return found if belongs else None
