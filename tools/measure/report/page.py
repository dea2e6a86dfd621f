"""A stage's report as Markdown."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from tools.measure.data.formats import Measurement
from tools.measure.data.store import StageData, TopicData
from tools.measure.data.timings import cases_of, peak_of, whose
from tools.measure.report import notes
from tools.measure.tables.counter_tables import counters_table, nsight_table
from tools.measure.tables.figures import figure
from tools.measure.tables.project_tables import race_table
from tools.measure.tables.table import escaped
from tools.measure.tables.timing_tables import overview_table, timing_tables

METHOD = """\
## How to read this

- A time is the median of repeated runs between CUDA events, after a warm-up and a check of the
  result. Libraries and the CPU baseline were timed in the same run, on the same data. A CPU time
  marked ≈ was scaled up from a part of the work. The CSV files add the 10th and 90th percentiles.
- Rates count only the bytes and operations that the problem needs.
- The simulator's counters are exact counts at a small size. They say why, never how fast."""

NSIGHT_METHOD = """\
- Nsight Compute's figures are those of a step's longest kernel. *DRAM* is the share of the
  device memory's bandwidth in use. *Memory* is the same for the busiest part of the memory
  system, caches and shared memory included, and *Compute* for the busiest part of an SM.
  *Occupancy* is the share of warp slots filled. *Bank conflicts* is the share of shared-memory
  wavefronts that conflicts caused. The *main stall* is what warps waited for most.
- When DRAM or Memory is near 100%, a kernel is memory bound. When Compute is, it is compute
  bound. When both are low, it is latency bound: it has too little to do while it waits."""

ROOFLINE = """\
## Roofline

No kernel can be above the roof. Under the slope, memory bandwidth is the limit, and only moving
fewer bytes helps. Under the flat part, arithmetic is. A kernel far below either is held back by
something else: look at its main stall. Bytes are the DRAM traffic that Nsight Compute counted
where it ran, else those that the problem needs.

![Roofline of every kernel](roofline.png)"""


def machine(record: Measurement) -> str:
    device = record.device
    return escaped(
        f"{device.name} (driver {device.driver}, CUDA {device.toolkit}), {record.date[:10]}"
    )


def provenance(topic: TopicData, record: Measurement, borrowed: bool, what: str) -> str:
    if borrowed and topic.of_student:
        return (
            f"> **These {what} are ours, not yours.** None of your steps has any from a GPU, so "
            f"this is what our solutions gave on an {machine(record)}."
        )
    verb = "Recorded earlier, not on this machine:" if borrowed else "Measured:"
    return f"{verb} {whose(topic, borrowed)} on {machine(record)}."


def timing_section(topic: TopicData) -> Iterator[str]:
    peak, device = peak_of(topic), topic.bench.device
    limit = f" The peak is {figure(peak)} {topic.description.rate}." if peak else ""
    has_cpu = any(case.cpu for case in cases_of(topic))
    cpu = f" CPU: {escaped(device.cpu)}." if has_cpu else ""
    yield provenance(topic, topic.bench, topic.bench_borrowed, "timings") + limit + cpu
    yield from (table.markdown() for table in timing_tables(topic))
    yield f"![{escaped(topic.title)}: speed of each version]({topic.name}.png)"


def nsight_section(root: Path, folder: Path, topic: TopicData) -> Iterator[str]:
    bottlenecks = notes.bottlenecks_of(root, topic)
    yield nsight_table(topic, bottlenecks).markdown()
    if topic.nsight_borrowed != topic.bench_borrowed or bottlenecks is not None:
        yield provenance(topic, topic.nsight, topic.nsight_borrowed, "hardware counters")
    if bottlenecks is not None and topic.of_student:
        link = os.path.relpath(notes.bottlenecks_file(root, topic), folder)
        yield f"The bottleneck column is yours: it comes from [{Path(link).name}]({link})."


def data_links(folder: Path, topic: TopicData) -> str:
    files = [folder / f"{topic.name}{kind}.csv" for kind in ("", "_counters", "_nsight")]
    return "Data: " + ", ".join(f"[{f.name}]({f.name})" for f in files if f.exists()) + "."


def topic_section(root: Path, folder: Path, topic: TopicData) -> Iterator[str]:
    yield f"## {topic.title}"
    yield topic.description.about
    if topic.bench:
        yield from timing_section(topic)
    yield counters_table(topic).markdown()
    if topic.nsight:
        yield from nsight_section(root, folder, topic)
    yield data_links(folder, topic)


def project_section(topic: TopicData) -> Iterator[str]:
    yield f"## {topic.title}"
    yield f"{topic.description.about} This project has [a page of its own]({topic.name}/README.md)."
    if topic.bench:
        yield provenance(topic, topic.bench, topic.bench_borrowed, "timings")
        yield race_table(topic).markdown()


def overview_section(stage: StageData, folder: Path) -> Iterator[str]:
    yield "## Times and speed-ups"
    timed = [topic for topic in stage.topics if topic.bench]
    yield from dict.fromkeys(provenance(t, t.bench, t.bench_borrowed, "timings") for t in timed)
    yield overview_table(stage).markdown()
    if (folder / "speedup.png").exists():
        yield "![Speed-up of each step over the CPU](speedup.png)"
    yield "Data: [speedup.csv](speedup.csv)."


def contents(stage: StageData) -> str:
    def link(title: str) -> str:
        anchor = re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
        return f"[{title}](#{anchor})"

    return " · ".join(link(topic.title) for topic in stage.topics) if stage.topics[2:] else ""


def sections(root: Path, stage: StageData) -> Iterator[str]:
    folder = root / stage.id
    steps = [step for topic in stage.topics for step in topic.steps]
    passed = sum(step.status == "passed" for step in steps)
    source = os.path.relpath(notes.notes_file(root, stage), folder)
    yield f"<!-- Written by ./course, and replaced by its next run. Notes go in {source}. -->"
    yield f"# Stage {stage.id.split('_')[0].removeprefix('stage')} report: {stage.title}"
    kind = "steps" if stage.of_student else "reference solutions"
    yield f"{stage.description.about} {passed} of {len(steps)} {kind} pass.".strip()
    yield contents(stage)
    if stage.description.overview:
        yield from overview_section(stage, folder)
    for topic in stage.topics:
        yield from (
            project_section(topic) if topic.is_project else topic_section(root, folder, topic)
        )
    if (folder / "roofline.png").exists():
        yield ROOFLINE
    yield METHOD + (f"\n{NSIGHT_METHOD}" if any(topic.nsight for topic in stage.topics) else "")
    if words := notes.words_in(notes.notes_file(root, stage)):
        yield f"## Notes\n\n{words}"
    elif stage.of_student:
        yield f"## Notes\n\nWhat you write in [notes/{stage.id}.md]({source}) appears here."


def stage_page(root: Path, stage: StageData) -> str:
    return "\n\n".join(filter(None, sections(root, stage))) + "\n"
