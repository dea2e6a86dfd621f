"""A project's report as Markdown: a page that stands by itself, with its pictures beside it."""

import os
from collections.abc import Iterator
from pathlib import Path

from tools.measure.data import projects
from tools.measure.data.store import TopicData
from tools.measure.report import notes
from tools.measure.report.page import METHOD, NSIGHT_METHOD, data_links, nsight_section, provenance
from tools.measure.tables.counter_tables import counters_table
from tools.measure.tables.figures import figure, times
from tools.measure.tables.project_tables import (
    fastest_step,
    in_words,
    ladder_cases,
    main_case,
    parts_table,
    race_table,
)
from tools.measure.tables.table import escaped
from tools.measure.tables.timing_tables import case_table

CPU_METHOD = """\
- The CPU runs the plain loops of the project's header, at `-O3`. "All cores" shares them out
  among one thread for each hardware thread that the process may use. A tuned CPU library would be
  faster. GPU times leave out the copies between host and device. PyTorch, where it appears, ran
  straight after the steps, in a process of its own."""


def headline(topic: TopicData) -> str:
    case = main_case(topic)
    best = fastest_step(case)
    rate = best.items_per_second
    pace = f", or {in_words(rate)} {topic.description.items} a second" if rate else ""
    others = {"one CPU core": case.cpu, "all cores": case.all_cores}
    others |= {f"{peer.label} on the same GPU": peer for peer in case.peers}
    ratios = [f"{times(best.speedup_over(row))} {name}" for name, row in others.items() if row]
    speed = f" Its speed is {escaped(', '.join(ratios))}." if ratios else ""
    owner = "Our fastest solution" if topic.bench_borrowed else "The fastest version"
    return f"{owner} takes **{figure(best.ms)} ms**{pace}.{speed}"


def cpu_section(topic: TopicData) -> Iterator[str]:
    yield "## Against the CPU"
    yield race_table(topic).markdown()
    yield f"The CPU: {escaped(topic.bench.device.cpu)}."
    yield "![The CPU on one core and on all, and the GPU](cpu.png)"


def ladder_section(root: Path, topic: TopicData) -> Iterator[str]:
    yield "## The ladder of versions"
    if topic.bench:
        yield from (case_table(topic, case).markdown() for case in ladder_cases(topic))
        yield "![The speed of each version](ladder.png)"
        if (parts := parts_table(topic)).rows:
            yield f"**The parts, each by itself**\n\n{parts.markdown()}"
    yield counters_table(topic).markdown()
    if topic.nsight:
        yield from nsight_section(root, root / topic.id, topic)


def sections(root: Path, topic: TopicData) -> Iterator[str]:
    description, folder = topic.description, root / topic.id
    source = os.path.relpath(notes.project_file(root, topic), folder)
    yield f"<!-- Written by ./course, and replaced by its next run. Notes go in {source}. -->"
    yield f"# {topic.title}"
    yield description.about
    if topic.bench:
        yield provenance(topic, topic.bench, topic.bench_borrowed, "timings and pictures")
        yield headline(topic)
    yield "## Design"
    if description.figure:
        yield f"![The design]({description.figure})"
    yield from description.design
    if topic.details:
        yield from projects.of(topic).findings(topic)
    if topic.bench:
        yield from cpu_section(topic)
    yield from ladder_section(root, topic)
    if words := notes.words_in(notes.project_file(root, topic)):
        yield f"## Notes\n\n{words}"
    elif topic.of_student:
        yield f"## Notes\n\nWhat you write in [notes/{topic.name}.md]({source}) appears here."
    yield "\n".join([METHOD, CPU_METHOD, *([NSIGHT_METHOD] if topic.nsight else [])])
    yield data_links(folder, topic)


def project_page(root: Path, topic: TopicData) -> str:
    return "\n\n".join(filter(None, sections(root, topic))) + "\n"
