"""Timings with no GPU: steps estimated, the CPU measured, and peers as we recorded them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timezone

from tools.base import jobs, records
from tools.base.catalog import Step, Topic
from tools.base.console import warn
from tools.base.errors import FailedError
from tools.base.paths import REFERENCE
from tools.learn.grading import Answer
from tools.measure.data.description import TopicDescription, describe
from tools.measure.data.formats import (
    NO_DEVICE,
    Benchmarked,
    Device,
    EstimatedKernel,
    Failure,
    Result,
    Timing,
    Timings,
)
from tools.measure.data.store import data_file, read_stored
from tools.measure.timing.bench import sources_of
from tools.run.findings import Launch
from tools.run.gpus import Profile
from tools.run.simulated_bench import SimulatedBench, StoppedError, prepare
from tools.run.step_estimates import CaseEstimate, at_cases


@dataclass(frozen=True)
class StepEstimates:
    step: Step
    bench: SimulatedBench | None  # None if it did not compile for that GPU.
    cases: list[CaseEstimate]


def estimate_step(step: Step, solutions: bool, profile: Profile) -> StepEstimates:
    try:
        bench = SimulatedBench(step, Answer(solutions).source(step), profile)
    except StoppedError as error:
        return StepEstimates(step, None, [CaseEstimate("", reason=str(error))])
    return StepEstimates(step, bench, list(at_cases(bench, bench.case_names())))


def kernels_of(launches: Sequence[Launch]) -> list[EstimatedKernel]:
    """Launches of one kernel in one shape count as repeats of the first."""
    shapes = [(each.name, *each.grid, *each.block) for each in launches]
    return [
        EstimatedKernel(first.name, count, replace(first.estimate, lines=[], code=None))
        for shape, count in Counter(shapes).items()
        if (first := launches[shapes.index(shape)]).estimate
    ]


def recorded_peers(topic: Topic, profile: Profile) -> dict[str, list[Timing]]:
    """By case: from the reference, or from our `bench --json` on a GPU other than its own."""
    recordings = (
        read_stored(Timings, data_file(REFERENCE, topic.id, "bench")),
        read_stored(Benchmarked, REFERENCE / f"{profile.file.stem}.json"),
    )
    steps = {step.id for step in topic.steps}
    return {
        result.case: [
            replace(peer, recorded=ours.date[:10]) for peer in result.peers if not peer.on_cpu
        ]
        for ours in recordings
        if ours and ours.date and ours.device and ours.device.name == profile.name
        for result in ours.results
        if result.id in steps
    }


def measure_cpu(bench: SimulatedBench) -> tuple[Device, dict[str, list[Timing]]]:
    """The machine, and the baselines of every case, in the benchmark's order."""
    try:
        ran = bench.cpu_baselines()
    except StoppedError as error:
        raise FailedError(f"The CPU baseline of {bench.step.topic} stopped: {error}") from None
    device = records.to_json(ran.device) | {"name": bench.profile.name, "driver": ""}
    baselines = {case.name: records.to_json(case.baselines) for case in ran.cases}
    return (
        records.from_json(Device, device, bench.program),
        records.from_json(dict[str, list[Timing]], baselines, bench.program),
    )


def with_details(results: list[Result], benches: Sequence[SimulatedBench]) -> list[Result]:
    """The output of the last step that gives any."""
    for bench in reversed(benches):
        try:
            cases = bench.details().cases
        except StoppedError as error:
            warn(f"{bench.step.id} gives no pictures: {error}")
            continue
        if found := {(bench.step.id, case.name): case.details for case in cases if case.details}:
            return [replace(each, details=found.get((each.id, each.case))) for each in results]
    return results


def timings_of(
    topic: Topic, steps: Sequence[StepEstimates], solutions: bool, profile: Profile, pictures: bool
) -> Timings:
    benches = [each.bench for each in steps if each.bench]
    device, baselines = measure_cpu(benches[0]) if benches else (NO_DEVICE, {})
    peers = recorded_peers(topic, profile)
    calls = [(each.step, case) for each in steps for case in each.cases]
    results = [
        Result(
            id=step.id,
            name=step.name,
            case=case,
            ms=call.ms,
            estimated=profile.id,
            bytes=call.run.bytes,
            flops=call.run.flops,
            items=call.run.items or None,
            peers=on_cpu + peers.get(case, []),
            kernels=kernels_of(call.launches),
        )
        for case, on_cpu in baselines.items()
        for step, call in calls
        if call.case == case and call.run and call.ms is not None
    ]
    if pictures and describe(topic.id, TopicDescription).design:
        results = with_details(results, benches)
    return Timings(
        topic=topic.id,
        solutions=solutions,
        date=f"{datetime.now(timezone.utc):%FT%TZ}",
        device=device,
        sources=sources_of([each.step for each in steps], solutions),
        results=results,
        failures=[],
        unestimated=[
            Failure(step.id, call.case, call.reason) for step, call in calls if call.reason
        ],
    )


def estimate(
    topics: Sequence[Topic],
    steps: Sequence[Step],
    solutions: bool,
    profile: Profile,
    pictures: bool,
) -> list[Timings]:
    """For each topic that has any of the steps."""
    topics = [topic for topic in topics if set(topic.steps) & set(steps)]
    if not topics:
        return []
    prepare(topics)
    what = f"Estimating for the {profile.name}"
    estimates = jobs.run_all(what, lambda step: estimate_step(step, solutions, profile), steps)

    def finish(topic: Topic) -> Timings:
        own = [each for each in estimates if each.step in topic.steps]
        return timings_of(topic, own, solutions, profile, pictures)

    return jobs.run_all("Timing the CPU", finish, topics, at_once=1)
