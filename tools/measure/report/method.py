"""What a page says of where its figures come from, and of how to read them."""

from collections.abc import Iterator, Sequence

from tools.measure.data.limits import limits_of
from tools.measure.data.store import TopicData
from tools.measure.data.timings import whose
from tools.measure.tables.table import escaped

MEASURED = """\
- A *measured* GPU time is the median of repeated runs between CUDA events, after a warm-up and a
  check of the result. Libraries were timed in the same run, on the same data. The CSV files add
  the 10th and 90th percentiles."""
ESTIMATED = """\
- An *estimated* time is that of one call at full size: the simulator replays a sample of its
  blocks' machine code through a model of the GPU. Do not trust a small difference between two.
  A *recorded* time is one that the course measured on a real GPU of that model, so a ratio to it
  carries the estimate's error."""
ALWAYS = """\
- The CPU's time is the median of as many runs as start within 0.2 s, and at most 9. So a slow one
  runs once, with no warm-up. One marked ≈ was scaled up from a part of the work.
- Rates count only the bytes and operations that the problem needs.
- The simulator's counters are exact counts at a small size. They say why, never how fast."""
LIMITS = """\
- A step's limit is that of its longest kernel. *DRAM* is the share of device memory's bandwidth in
  use. *Memory* is the same for the busiest part of the memory system, caches and shared memory
  included, and *Compute* for the busiest part of an SM. *Occupancy* is the share of warp slots
  filled, *bank conflicts* the share of shared-memory wavefronts that conflicts caused, and the
  *main stall* what warps waited for most.
- Nsight Compute's rule compares Memory with Compute. If both are under 60%, the kernel is *latency
  bound*. If both are under 80% and within 10 points of each other, it is *balanced*. Otherwise the
  higher one makes it *memory bound* or *compute bound*."""


def method(topics: Sequence[TopicData], *more: str) -> str:
    estimated = {bool(part.bench.estimated) for topic in topics for part in topic.parts}
    points = [
        MEASURED if False in estimated else "",
        ESTIMATED if True in estimated else "",
        ALWAYS,
        *more,
        LIMITS if any(map(limits_of, topics)) else "",
    ]
    return "## How to read this\n\n" + "\n".join(filter(None, points)) if estimated else ""


def provenance(topic: TopicData) -> str:
    device = topic.bench.device
    gpu, cpu = escaped(device.name), escaped(device.cpu)
    if topic.bench.estimated:
        return (
            f"**Estimated, not measured:** {whose(topic)} on the simulator's model of an {gpu}. "
            f"The CPU's times are measured: {cpu}."
        )
    machine = escaped(f"(driver {device.driver}, CUDA {device.toolkit}), {topic.bench.date[:10]}")
    return f"**Measured:** {whose(topic)} on {gpu} {machine}. CPU: {cpu}."


def provenances(topics: Sequence[TopicData]) -> Iterator[str]:
    """Each distinct one."""
    yield from dict.fromkeys(provenance(part) for topic in topics for part in topic.parts)
