"""Checks and measures topics, and keeps what was found as versioned JSON files."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tools.base import records
from tools.base.catalog import Step, Topic
from tools.base.console import note, warn
from tools.base.errors import FailedError
from tools.learn import grading
from tools.learn.verdicts import Verdict
from tools.measure.data.description import TopicDescription, describe
from tools.measure.data.formats import (
    Check,
    CheckedStep,
    CountedRun,
    Evidence,
    StageListing,
    Timings,
)
from tools.measure.data.store import data_file, read_stored, stage_file
from tools.measure.timing import bench, nsight
from tools.setup import build, gpu


def first_run(verdict: Verdict) -> CountedRun | None:
    """The counters of the run that all steps of a topic have in common."""
    if not verdict.runs:
        return None
    run = verdict.runs[0]
    registers = max((kernel.registers for kernel in run.kernels), default=0)
    counters = {**run.counters, "launches": len(run.kernels), "registers": registers}
    return CountedRun(run.label, counters)


def check_record(topic: Topic, verdicts: Mapping[str, Verdict], solutions: bool) -> Check:
    sources = bench.sources_of(topic.steps, solutions)
    steps = [
        CheckedStep(
            step.id,
            step.title,
            verdicts[step.id].status,
            bench.fingerprint(grading.Answer(solution=solutions).source(step)),
            first_run(verdicts[step.id]),
            sources[step.id],
        )
        for step in topic.steps
    ]
    return Check(topic.id, topic.title, solutions, steps)


def check_topics(topics: Sequence[Topic], solutions: bool) -> dict[str, Verdict]:
    steps = [step for topic in topics for step in topic.steps]
    verdicts = {}
    for verdict in grading.grade_all(steps, grading.Answer(solution=solutions)):
        verdicts[verdict.id] = verdict
        if verdict.status != "not-started":
            grading.show_line(verdict)
    return verdicts


def is_worth_timing(verdict: Verdict) -> bool:
    """It was right on the GPU, whether or not the simulator could judge it too."""
    return verdict.status != "failed" and verdict.gpu is not None and verdict.gpu.status == "passed"


def steps_to_time(topics: Sequence[Topic], verdicts: Mapping[str, Verdict]) -> list[Step]:
    steps = [step for topic in topics if topic.benchmark for step in topic.steps]
    return [
        step
        for step in steps
        if bench.runs_on_this_gpu(step) and is_worth_timing(verdicts[step.id])
    ]


def evidence_record(topic: Topic, timings: Timings) -> Evidence:
    """Each timed step is profiled at the case that the topic names, else at its last."""
    wanted = describe(topic.id, TopicDescription).nsight
    steps = {step.id: step for step in topic.steps}
    cases = {steps[r.id]: r.case for r in timings.results if wanted in (True, r.case)}
    results = nsight.collect(topic, cases, timings.solutions)
    return Evidence(
        topic=timings.topic,
        solutions=timings.solutions,
        date=timings.date,
        device=timings.device,
        sources=timings.sources,
        results=results,
    )


def show_failures(timings: Timings) -> None:
    for failure in timings.failures:
        warn(f"{failure.id} is wrong at {failure.case}: {failure.message}")


def time_topic(root: Path, topic: Topic, steps: Sequence[Step], solutions: bool) -> Timings | None:
    note(f"Timing {topic.id} on the {gpu.usable()}")
    try:
        timings = bench.measure(topic, steps, solutions)
    except FailedError as error:
        warn(str(error))
        return None
    show_failures(timings)
    records.write(data_file(root, topic.id, "bench"), timings)
    return timings


def profile_topics(root: Path, timed: Mapping[Topic, Timings]) -> None:
    refusals = set()
    for topic, timings in timed.items():
        try:
            if evidence := evidence_record(topic, timings):
                records.write(data_file(root, topic.id, "nsight"), evidence)
        except nsight.UnavailableError as error:
            if str(error) in refusals:  # The machine's fault, not one topic's.
                return
            refusals.add(str(error))
            warn(f"{error}\nThe report goes on without it.")


def list_topics(root: Path, topics: Sequence[Topic]) -> None:
    for stage in build.course().stages:
        if any(topic.stage == stage.id for topic in topics):
            path = stage_file(root, stage.id)
            listing = read_stored(StageListing, path) or StageListing(stage.title, [])
            declared, before = [topic.id for topic in stage.topics], listing.topics
            # A build that was configured with a few topics alone must not drop the others.
            ids = before if set(declared) < set(before) else list(dict.fromkeys(declared + before))
            records.write(path, replace(listing, title=stage.title, topics=ids))


def measure(root: Path, topics: Sequence[Topic], solutions: bool) -> bool:
    """False when a solution failed, or a benchmark did. An unsolved step is no failure here."""
    verdicts = check_topics(topics, solutions)
    list_topics(root, topics)
    for topic in topics:
        records.write(data_file(root, topic.id, "check"), check_record(topic, verdicts, solutions))
    sound = not solutions or grading.all_done(list(verdicts.values()))
    if not gpu.usable():
        note("No GPU to use, so the timings in the report are recorded ones, and say so.")
        return sound
    steps = steps_to_time(topics, verdicts)
    bench.build_benchmarks(steps, solutions)
    timed: dict[Topic, Timings] = {}
    for topic in topics:
        if chosen := [step for step in topic.steps if step in steps]:
            timings = time_topic(root, topic, chosen, solutions)
            sound = sound and timings is not None and not timings.failures
            timed |= {topic: timings} if timings else {}
    profile_topics(root, timed)
    return sound
