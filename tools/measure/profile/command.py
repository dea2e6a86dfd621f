"""The whole of `./course profile`."""

import subprocess
from collections import Counter
from collections.abc import Iterable

from rich.text import Text

from tools.base.catalog import Step
from tools.base.console import err, note, out, warn
from tools.base.errors import FailedError
from tools.base.paths import REFERENCE, RESULTS, shown
from tools.learn import grading
from tools.measure.data.description import TopicDescription, describe
from tools.measure.data.formats import Evidence, ProfiledStep
from tools.measure.data.store import data_file, read_stored
from tools.measure.profile import schedule, terminal
from tools.measure.profile.annotate import annotated
from tools.measure.profile.recording import Access, Recording, accesses_to_draw, lines_of
from tools.measure.tables.limit_tables import evidence_cells
from tools.measure.tables.table import Table
from tools.measure.tables.terminal import show_table
from tools.measure.timing import bench, nsight
from tools.measure.timing.measure import is_worth_timing
from tools.run.findings import Launch
from tools.setup import build, gpu

MOST_ACCESSES = 6
MOST_LAUNCH_SHAPES = 8
MOST_FAULTS = 3


def show(lines: Iterable[Text]) -> None:
    for line in lines:
        out.print(line)
    out.print()


def launch_line(kernel: Launch) -> str:
    def extent(sides: list[int]) -> str:
        return str(sides[0]) if sides[1:] == [1, 1] else str(tuple(sides)).replace(", 1)", ")")

    shared = kernel.static_shared_bytes + kernel.dynamic_shared_bytes
    return (
        f"{kernel.name}<<<{extent(kernel.grid)}, {extent(kernel.block)}>>>: "
        f"{kernel.registers} registers a thread, {shared:,} B of shared memory a block"
    )


def show_launches(recording: Recording) -> None:
    launches = Counter(map(launch_line, recording.kernels))
    for line, repeats in list(launches.items())[:MOST_LAUNCH_SHAPES]:
        out.print(line + (f" ({repeats} launches)" if repeats > 1 else ""))
    if len(launches) > MOST_LAUNCH_SHAPES:
        out.print(f"and {len(launches) - MOST_LAUNCH_SHAPES} more")
    if not launches:
        warn("The step launched no kernel, so there is nothing to count yet.")
    for fault in recording.faults[:MOST_FAULTS]:
        out.print("\n" + fault.text.rstrip(), style="red")
    out.print()


def save_pictures(
    step: Step, solution: bool, accesses: list[Access], slots: list[schedule.Slot]
) -> None:
    from tools.measure.plots import style  # matplotlib takes a second to import.
    from tools.measure.profile.pictures import access_plot, timeline_plot

    folder = RESULTS / ("solutions/profiles" if solution else "profiles") / step.id
    pictures = {"access.png": access_plot(step.id, accesses)} if accesses else {}
    pictures |= {"timeline.png": timeline_plot(step.id, slots)} if slots else {}
    for name, picture in pictures.items():
        style.save(picture, folder / name)
        out.print(f"Wrote {shown(folder / name)}", style="green")


def show_evidence(title: str, results: Iterable[ProfiledStep]) -> None:
    for result in results:
        kernels = sorted(result.kernels, key=lambda kernel: -(kernel.ns or 0))[:MOST_LAUNCH_SHAPES]
        rows = [{"Kernel": kernel.name, **evidence_cells(kernel)} for kernel in kernels]
        show_table(title, Table(f"at {result.case}", rows))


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


def profile(step: Step, answer: grading.Answer) -> None:
    build.first_checks([step])
    with err.status(f"Simulating {step.id}"):
        recording, complaint = grading.call_grader(step, answer, "--profile", Recording)
    if complaint:  # It crashed or was stopped, so the recording is not a whole run's.
        raise FailedError(complaint.strip())
    out.print(f"{step.id}, on the simulator at a small size", style="bold")
    show_launches(recording)
    files = lines_of(recording)
    for file, lines in files.items():
        show(annotated(file, lines))
    accesses = accesses_to_draw(files, MOST_ACCESSES)
    if accesses:
        out.print(
            "What one warp touches ([…] is a sector, █ is 4 bytes wanted; numbers are lanes)\n"
        )
    for access in accesses:
        show(terminal.access_picture(access))
    slots = schedule.schedule(recording)
    slots = slots if schedule.is_worth_drawing(slots) else []
    if slots:
        out.print(f"{schedule.summary(slots)} This is order, not time.", style="bold")
        show(terminal.timeline_picture(slots, out.width))
    save_pictures(step, answer.solution, accesses, slots)
    if not answer.simulator_only and gpu.usable():
        profile_on_gpu(step, answer)
    else:
        show_recorded_evidence(step)
