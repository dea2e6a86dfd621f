"""What Nsight Compute says of a step: on this machine's GPU, or as we recorded it."""

import subprocess
from collections.abc import Iterable

from tools.base.catalog import Step
from tools.base.console import note, warn
from tools.base.paths import REFERENCE
from tools.learn import grading
from tools.measure.data.description import TopicDescription, describe
from tools.measure.data.formats import Evidence, ProfiledStep
from tools.measure.data.store import data_file, read_stored
from tools.measure.profile.limits import side_by_side
from tools.measure.profile.terminal import heading, show
from tools.measure.tables.limit_tables import evidence_cells
from tools.measure.timing import bench, nsight
from tools.measure.timing.measure import is_worth_timing
from tools.setup import build, gpu

MOST_KERNELS = 8


def show_evidence(title: str, results: Iterable[ProfiledStep]) -> None:
    for result in results:
        kernels = sorted(result.kernels, key=lambda kernel: -(kernel.ns or 0))[:MOST_KERNELS]
        heading(f"{title}, at {result.case}")
        show(side_by_side([(kernel.name, evidence_cells(kernel)) for kernel in kernels]))


def profile_on_gpu(step: Step, answer: grading.Answer) -> None:
    topic, wanted = build.course().topic_of(step), describe(step.topic, TopicDescription).nsight
    if not topic.benchmark or not wanted or answer.file:
        note("Nsight Compute is left out: it runs on a step's own file, in a topic with a ladder.")
        return
    if not bench.runs_on_this_gpu(step):
        return
    if not answer.solution and not is_worth_timing(grading.grade(step, answer)):
        note("Nsight Compute runs once the step passes, since a faulty kernel can hang a GPU.")
        return
    bench.build_benchmarks([step], answer.solution)
    listing = [*bench.benchmark_command(topic, [step], answer.solution), "--list"]
    cases = subprocess.run(listing, capture_output=True, text=True).stdout.splitlines()
    try:
        for case in [wanted] if isinstance(wanted, str) else reversed(cases):
            if results := nsight.collect(topic, {step: case}, answer.solution):
                show_evidence(f"Nsight Compute on the {gpu.usable()}", results)
                return
    except nsight.UnavailableError as error:
        warn(f"{error}\nThe simulator's counters above need none of this.")


def show_recorded_evidence(step: Step) -> None:
    record = read_stored(Evidence, data_file(REFERENCE, step.topic, "nsight"))
    if record:
        title = f"For comparison, Nsight Compute on our solution ({record.device.name})"
        show_evidence(title, (result for result in record.results if result.id == step.id))


def show_for(step: Step, answer: grading.Answer) -> None:
    if not answer.simulator_only and gpu.usable():
        profile_on_gpu(step, answer)
    else:
        show_recorded_evidence(step)
