"""The whole of `./course profile`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tools.base.console import note, out, warn, wrapped
from tools.base.errors import CourseError, FailedError
from tools.measure.profile import evidence, limits
from tools.measure.profile.advice import advice
from tools.measure.profile.counters import show_counters, show_faults
from tools.measure.profile.kernels import Kernel, kernel_named, kernels_of, one_of_each_name
from tools.measure.profile.subjects import StepSubject, Subject, Timed
from tools.measure.profile.terminal import heading, say, show
from tools.measure.tables.figures import figure, times
from tools.run.gpus import Profile

MOST_LISTED, MOST_DETAILED = 12, 4


@dataclass(frozen=True)
class View:
    gpu: Profile
    kernels: Sequence[str]  # The names of those to show. By default, the longest.
    sass: bool


def estimated_kernels(subject: Subject, timed: Timed) -> list[Kernel]:
    for reason in timed.reasons():
        warn(f"No estimate for {subject.name}: {reason}")
    return kernels_of(timed.launches, subject.counted.kernels if subject.counted else [])


def show_details(title: str, kernel: Kernel, view: View) -> None:
    if view.sass:
        heading(f"The machine code of {title}")
        show(limits.machine_code(kernel))
    heading(f"Where the warps of {title} spend their time")
    show(wrapped(limits.time_by_line(kernel)))
    say(advice(kernel, view.gpu), "cyan")
    out.print()


def show_estimates(subject: Subject, view: View) -> None:
    timed = subject.timed(view.gpu)
    if not (kernels := estimated_kernels(subject, timed)):
        return
    chosen = [kernel_named(name, kernels) for name in view.kernels]
    size = f" at {timed.size}" if timed.size else ""
    heading(f"{subject.name}{size}, estimated for the {view.gpu.name}")
    if timed.ms and figure(timed.ms) != figure(kernels[0].estimate.ms):
        say(f"The whole step takes {figure(timed.ms)} ms.")
    out.print()
    if not chosen and (len(kernels) > 1 or kernels[0].launches > 1):
        show(wrapped(limits.overview(kernels[:MOST_LISTED])))
    every = list(one_of_each_name(kernels).values())
    for kernel in chosen or every[:MOST_DETAILED]:
        show(limits.side_by_side([(kernel.name, limits.estimate_cells(kernel))]))
        show_details(kernel.name, kernel, view)
    if not chosen and len(every) > 1:
        note("--kernel NAME shows one kernel alone. Given twice, it compares two.\n")


def show_one(subject: Subject, view: View) -> None:
    subject.run(view.gpu)
    if recording := subject.counted:
        heading(subject.title)
        show_counters(subject.name, recording, subject.pictures)
    show_estimates(subject, view)
    if isinstance(subject, StepSubject):
        evidence.show_for(subject.step, subject.answer)


@dataclass(frozen=True)
class Side:
    """One of two in a comparison."""

    title: str
    kernel: Kernel
    size: str
    ms: float  # That of the whole step, or else of the kernel.
    is_whole_step: bool = False

    def cells(self) -> limits.Cells:
        return {
            "Size": self.size,
            "Whole step": f"{figure(self.ms)} ms" if self.is_whole_step else "",
            "Kernel": self.kernel.name if self.title != self.kernel.name else "",
            **limits.estimate_cells(self.kernel),
            **limits.counter_cells(self.kernel),
        }


def sides_of(subject: Subject, names: Sequence[str], gpu: Profile) -> list[Side]:
    """One for each kernel that is named, or else for the subject and its longest kernel."""
    subject.run(gpu)
    if subject.counted:
        show_faults(subject.counted)
    timed = subject.timed(gpu)
    if not (kernels := estimated_kernels(subject, timed)):
        raise FailedError(f"No kernel of {subject.name} has an estimate to compare.")
    if timed.ms and not names:
        return [Side(subject.name, kernels[0], timed.size, timed.ms, is_whole_step=True)]
    chosen = [kernel_named(name, kernels) for name in names] or kernels[:1]
    return [Side(subject.name, kernel, timed.size, kernel.estimate.ms) for kernel in chosen]


def compare(subjects: Sequence[Subject], view: View) -> None:
    if len(subjects) == 1:
        both = sides_of(subjects[0], view.kernels, view.gpu)
        sides = [replace(side, title=side.kernel.name) for side in both]
    else:
        first, second = subjects  # One kernel's name serves both.
        sides = sides_of(first, view.kernels[:1], view.gpu)
        sides += sides_of(second, view.kernels[-1:], view.gpu)
    heading(f"Estimated for the {view.gpu.name}")
    out.print()
    show(limits.side_by_side([(side.title, side.cells()) for side in sides]))
    if any(side.size for side in sides):
        say("Instructions, lanes, sectors and wavefronts are counted at a small size.", "dim")
        out.print()
    for side in sides:
        show_details(side.title, side.kernel, view)
    fast, slow = sorted(sides, key=lambda side: side.ms)
    if fast.size == slow.size:
        heading(f"{slow.title} takes {times(slow.ms / fast.ms)} the time of {fast.title}.")


def profile(subjects: Sequence[Subject], view: View) -> None:
    if len(view.kernels) > 2:
        raise CourseError("--kernel names one kernel, or two to compare.")
    if len(subjects) > 1 or len(view.kernels) > 1:
        compare(subjects, view)
    else:
        show_one(subjects[0], view)
