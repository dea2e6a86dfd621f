"""`./course bench`, `report` and `record`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tools.base.catalog import Topic
from tools.base.console import note, out, warn
from tools.base.errors import CourseError
from tools.base.files import locked, write_text
from tools.base.paths import BUILD, REFERENCE, RESULTS, shown
from tools.learn.verdicts import Outcome, Verdict
from tools.measure.data.description import TopicDescription, describe
from tools.measure.data.formats import NO_EVIDENCE, Device, Failure, Result, Stored
from tools.measure.data.store import TopicData, recorded_stages
from tools.measure.data.timings import whose
from tools.measure.report import lessons
from tools.measure.report.render import render_stage
from tools.measure.tables.summary import summits
from tools.measure.tables.terminal import show_table
from tools.measure.tables.timing_tables import overview_table, timing_tables
from tools.measure.timing import bench, measure
from tools.setup import gpu


@dataclass(frozen=True)
class Benchmarked(Stored):
    """What `bench --json` writes: the timings of all topics together."""

    results: list[Result]
    failures: list[Failure]
    date: str | None = None
    device: Device | None = None
    solutions: bool | None = None


def show_timings(topic: TopicData) -> None:
    for table in timing_tables(topic):
        recorded = ", recorded earlier" if topic.bench_borrowed else ""
        source = f"{whose(topic, topic.bench_borrowed)} on {topic.bench.device.name}"
        show_table(f"{topic.title} ({source}{recorded})", table)


def require_gpu(otherwise: str) -> None:
    if reason := gpu.obstacle():
        raise CourseError(f"Timing needs an NVIDIA GPU. {reason}\n{otherwise}")


def benchmark(topics: Sequence[Topic], solutions: bool) -> Benchmarked:
    require_gpu("`./course report` shows your counters beside our recorded timings.")
    topics = [topic for topic in topics if topic.benchmark]
    if not topics:
        raise CourseError("There is nothing to time in that topic.")
    steps = [step for topic in topics for step in topic.steps]
    if solutions:  # The benchmark verifies each result, and selftest has done the rest.
        verdicts = {step.id: Verdict(step.id, "passed", None, Outcome("passed")) for step in steps}
    else:
        verdicts = measure.check_topics(topics, solutions)
    steps = measure.steps_to_time(topics, verdicts)
    bench.build_benchmarks(steps, solutions)
    combined = Benchmarked([], [])
    for topic in topics:
        chosen = [step for step in topic.steps if step in steps]
        if not chosen:
            note(f"{topic.id}: no step that this GPU can run passes yet, so none is timed.")
            continue
        timings = bench.measure(topic, chosen, solutions)
        check = measure.check_record(topic, verdicts, solutions)
        description = describe(topic.id, TopicDescription)
        show_timings(TopicData(topic.id, description, check, timings, NO_EVIDENCE))
        measure.show_failures(timings)
        results, failures = combined.results + timings.results, combined.failures + timings.failures
        combined = Benchmarked(results, failures, timings.date, timings.device, solutions)
    return combined


def render(root: Path, topics: Sequence[Topic]) -> None:
    stages = [each for each in recorded_stages(root) if any(t.stage == each for t in topics)]
    if not stages:
        raise CourseError(f"{shown(root)} holds no results for that. Leave out --render-only.")
    for stage_id in stages:
        stage = render_stage(root, stage_id)
        if stage.description.overview:
            ours = any(topic.bench_borrowed for topic in stage.topics)
            title = stage.title + (" (our recorded timings)" if ours else "")
            show_table(title, overview_table(stage))
        for topic in stage.topics:
            if topic.description.headline:
                show_timings(topic)
    projects = [topic.id for topic in topics if (root / topic.id / "README.md").exists()]
    for folder in [*stages, *projects]:
        out.print(f"Wrote {shown(root / folder / 'README.md')}", style="green")


def report_into(root: Path, topics: Sequence[Topic], solutions: bool, render_only: bool) -> bool:
    with locked(BUILD / "report.lock"):
        sound = render_only or measure.measure(root, topics, solutions)
        render(root, topics)
    return sound


def report(topics: Sequence[Topic], solutions: bool, render_only: bool) -> bool:
    root = RESULTS / "solutions" if solutions else RESULTS
    if root.is_relative_to(REFERENCE):
        raise CourseError("Only `./course record` writes to results/reference/.")
    return report_into(root, topics, solutions, render_only)


def draw_summary() -> None:
    from tools.measure.plots import style, summary  # matplotlib takes a second to import.

    if rows := list(summits(REFERENCE)):
        style.save(summary.summary_plot(rows), REFERENCE / "summary.png")


def record(topics: Sequence[Topic], render_only: bool) -> bool:
    if not render_only:
        require_gpu("With --render-only, the pages are written from what is recorded.")
    sound = report_into(REFERENCE, topics, True, render_only)
    draw_summary()
    for page, text in list(lessons.stale_pages()):
        write_text(page, text)
        out.print(f"Updated the tables in {shown(page)}", style="green")
    if not sound:
        warn("Something failed above. Do not commit these results.")
    return sound
