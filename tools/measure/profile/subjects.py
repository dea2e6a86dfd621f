"""What is profiled, a step or any program, and running it for its counters and its estimates."""

import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tools.base import records
from tools.base.catalog import Step
from tools.base.console import err, warn
from tools.base.errors import CourseError, FailedError
from tools.base.paths import RESULTS
from tools.learn import grading
from tools.measure.data.description import TopicDescription, describe
from tools.measure.profile.recording import RecordedLaunch, Recording
from tools.run import step_estimates
from tools.run.command import WARNINGS, compiled, program_named
from tools.run.compiler import Plan, Program
from tools.run.gpus import Profile
from tools.run.process import RecordedInput, ending
from tools.run.simulate import ESTIMATE_ONLY, provide_simulator
from tools.setup import build

MOST_COUNTED = 5e7  # Warp instructions, and passes through L1 or shared memory.
SCHEDULERS, CYCLES_A_MS = 4, 2e6  # Of an SM. Near enough for any GPU.
LAST_LINES = 12


@dataclass(frozen=True)
class Timed:
    """The launches of a run that was estimated."""

    launches: Sequence[RecordedLaunch] = ()
    size: str = ""  # The benchmark's case,
    ms: float | None = None  # and its whole time.
    reason: str = ""  # Why there is no estimate.

    def reasons(self) -> list[str]:
        own = (f"{each.name}: {each.no_estimate}" for each in self.launches if each.no_estimate)
        return list(dict.fromkeys(own)) or ([self.reason] if self.reason else [])


FAULTY = Timed(reason="mend the fault first.")


def has_fault(recording: Recording | None) -> bool:
    return recording is not None and any(each.kind not in WARNINGS for each in recording.faults)


def recorded(
    plan: Plan, arguments: Sequence[str], settings: Mapping[str, str], stdin: int | bytes
) -> tuple[int, Recording]:
    """With the program's status. Its output is shown only if it leaves no recording."""
    file = plan.binary.with_name("recording.json")
    file.unlink(missing_ok=True)
    ran = subprocess.run(
        [plan.binary, *arguments],
        env={**plan.environment, **settings, "WARPSIM_PROFILE": str(file)},
        stdin=stdin if isinstance(stdin, int) else None,
        input=stdin if isinstance(stdin, bytes) else None,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    if not file.exists():
        printed = ran.stdout.decode(errors="replace").splitlines()[-LAST_LINES:]
        how = ending(ran.returncode) if ran.returncode else "ran no CUDA code"
        raise FailedError("\n".join([f"The program {how}, so there is no profile.", *printed]))
    return ran.returncode, records.read(Recording, file)


def is_small(recording: Recording, gpu: Profile) -> bool:
    """By the work that its estimates imply. A repeated launch is simulated once."""
    estimates = (launch.estimate for launch in recording.kernels)
    busy = {e.ms * (SCHEDULERS * e.units["issue"] + e.units["L1"]) / 100 for e in estimates if e}
    return sum(busy) * CYCLES_A_MS * gpu.multiprocessors < MOST_COUNTED


@dataclass
class ProgramSubject:
    name: str
    program: Program
    arguments: Sequence[str] = ()
    counted: Recording | None = field(default=None, init=False)  # None if it is too large.
    launches: Sequence[RecordedLaunch] = field(default=(), init=False)

    @property
    def title(self) -> str:
        return f"{self.name}, on the simulator"

    @property
    def pictures(self) -> Path:
        return RESULTS / "profiles" / self.program.sources[0].stem

    def run(self, gpu: Profile) -> None:
        """Estimates take any size. If they show that the program is small, it then runs whole."""
        with tempfile.TemporaryDirectory(prefix="warpwise-") as folder:
            if not (plan := compiled(self.program, Path(folder) / "program", gpu)):
                raise FailedError("There is nothing to profile.")
            provide_simulator(plan)
            stdin = RecordedInput()
            with err.status(f"Estimating {self.name}"):
                status, recording = recorded(plan, self.arguments, ESTIMATE_ONLY, stdin.reader)
            if is_small(recording, gpu):
                with err.status(f"Simulating {self.name}"):
                    status, recording = recorded(plan, self.arguments, {}, bytes(stdin.data))
                self.counted = recording
            else:
                warn(
                    f"{self.name} is too large to run whole: it gets estimates, but no checks and "
                    "no counters, and its results mean nothing."
                )
        if status != 0:
            warn(f"The program {ending(status)}.")
        self.launches = recording.kernels

    def timed(self, _gpu: Profile) -> Timed:
        return FAULTY if has_fault(self.counted) else Timed(self.launches)


@dataclass
class StepSubject:
    step: Step
    answer: grading.Answer
    counted: Recording | None = field(default=None, init=False)

    @property
    def name(self) -> str:
        source = self.answer.file
        own = f"{Path(self.step.topic).name}/{self.step.name}"
        return source.name if source else f"our {own}" if self.answer.solution else own

    @property
    def title(self) -> str:
        return f"{self.step.id}, on the simulator at a small size"

    @property
    def pictures(self) -> Path:
        folder = RESULTS / "solutions" if self.answer.solution else RESULTS
        return folder / "profiles" / self.step.id

    def run(self, _gpu: Profile) -> None:
        """The check's case, for the counters."""
        build.first_checks([self.step])
        with err.status(f"Simulating {self.step.id}"):
            recording, complaint = grading.call_grader(
                self.step, self.answer, "--profile", Recording
            )
        if complaint:  # It crashed or was stopped, so the recording is not a whole run's.
            raise FailedError(complaint.strip())
        self.counted = recording

    def timed(self, gpu: Profile) -> Timed:
        """At its benchmark's largest size, or else as its own main() runs it."""
        if not self.counted or not self.counted.operations:
            return Timed()
        if has_fault(self.counted):
            return FAULTY
        source = self.answer.source(self.step)
        with err.status(f"Estimating {self.step.id}"):
            case = step_estimates.at_full_size(self.step, source, gpu)
        if not case:
            program = ProgramSubject(self.name, Program([source], step=self.step))
            program.run(gpu)
            return program.timed(gpu)
        launches = records.read(Recording, case.recording).kernels if case.recording else []
        size = describe(self.step.topic, TopicDescription).caption(case.case)
        return Timed(launches, size, case.ms, case.reason)


Subject = ProgramSubject | StepSubject


def one_named(
    name: str, answer: grading.Answer, flags: Sequence[str], arguments: Sequence[str]
) -> Subject:
    """The path of a step's file is that step, and the path of its solution is our answer to it."""
    course, place = build.course(), Path(name).resolve()
    if ours := next((step for step in course.steps if step.solution == place), None):
        return StepSubject(ours, grading.Answer(True, None, answer.simulator_only))
    if not place.is_file() or any(step.file == place for step in course.steps):
        try:
            return StepSubject(course.step(name), answer)
        except CourseError:
            if not place.suffix:
                raise
    program, _ = program_named(name, flags, [])
    return ProgramSubject(name, program, arguments)


def named(
    names: Sequence[str], answer: grading.Answer, flags: Sequence[str], arguments: Sequence[str]
) -> list[Subject]:
    names = build.course().rejoined(names)
    if len(names) > 2:
        raise CourseError("Name one step or file, or two to compare. Arguments go in --args.")
    subjects = [one_named(name, answer, flags, arguments) for name in names]
    steps = sum(isinstance(subject, StepSubject) for subject in subjects)
    if (flags or arguments) and steps == len(subjects):
        raise CourseError("--args and nvcc's flags are for a file of your own, and not for a step.")
    if (answer.file and steps != 1) or (answer.solution and not steps):
        raise CourseError("--solutions and --file stand in for a step. Name that step.")
    return subjects
