"""What the simulator counted: the launches, each line's cost, and the pictures."""

from collections import Counter
from pathlib import Path

from tools.base.console import out, warn
from tools.base.paths import shown
from tools.measure.profile import schedule, terminal
from tools.measure.profile.annotate import annotated
from tools.measure.profile.kernels import shape
from tools.measure.profile.recording import Access, Recording, accesses_to_draw, lines_of
from tools.measure.profile.terminal import heading, say, show
from tools.run.findings import Launch

MOST_ACCESSES = 6
MOST_LAUNCH_SHAPES = 8
MOST_FAULTS = 3


def launch_line(kernel: Launch) -> str:
    shared = kernel.static_shared_bytes + kernel.dynamic_shared_bytes
    return (
        f"{kernel.name}{shape(kernel)}: "
        f"{kernel.registers} registers a thread, {shared:,} B of shared memory a block"
    )


def show_faults(recording: Recording) -> None:
    for fault in recording.faults[:MOST_FAULTS]:
        out.print(fault.text.rstrip() + "\n", style="red")


def show_launches(recording: Recording) -> None:
    launches = Counter(map(launch_line, recording.kernels))
    for line, repeats in list(launches.items())[:MOST_LAUNCH_SHAPES]:
        say(line + (f" ({repeats} launches)" if repeats > 1 else ""))
    if len(launches) > MOST_LAUNCH_SHAPES:
        out.print(f"and {len(launches) - MOST_LAUNCH_SHAPES} more")
    if not launches:
        warn("It launched no kernel, so there is nothing to count yet.")
    out.print()


def save_pictures(
    title: str, folder: Path, accesses: list[Access], slots: list[schedule.Slot]
) -> None:
    from tools.measure.plots import style  # matplotlib takes a second to import.
    from tools.measure.profile.pictures import access_plot, timeline_plot

    pictures = {"access.png": access_plot(title, accesses)} if accesses else {}
    pictures |= {"timeline.png": timeline_plot(title, slots)} if slots else {}
    for name, picture in pictures.items():
        style.save(picture, folder / name)
        out.print(f"Wrote {shown(folder / name)}", style="green")
    if pictures:
        out.print()


def show_counters(title: str, recording: Recording, pictures: Path) -> None:
    show_launches(recording)
    show_faults(recording)
    files = lines_of(recording)
    for file, lines in files.items():
        show(annotated(file, lines))
    accesses = accesses_to_draw(files, MOST_ACCESSES)
    if accesses:
        say("What one warp touches ([…] is a sector, █ is 4 bytes wanted; numbers are lanes)")
        out.print()
    for access in accesses:
        show(terminal.access_picture(access, out.width))
    slots = schedule.schedule(recording)
    slots = slots if schedule.is_worth_drawing(slots) else []
    if slots:
        heading(f"{schedule.summary(slots)} This is order, not time.")
        show(terminal.timeline_picture(slots, out.width))
    save_pictures(title, pictures, accesses, slots)
