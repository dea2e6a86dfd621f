"""The whole of `./course run`. The program's stdout is ours; all that we say goes to stderr."""

import signal
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from tools.base.catalog import listed
from tools.base.console import err, note, plural, warn
from tools.base.errors import CourseError
from tools.base.paths import COMMAND
from tools.run import compiler
from tools.run.compiler import Plan, Program
from tools.run.findings import Findings, GpuRun
from tools.run.gpus import Profile
from tools.run.process import RecordedInput, ending, exit_status
from tools.run.simulate import simulate
from tools.setup import build, gpu

# After `limit` nobody knows whether the kernel ever ends.
MAY_DEADLOCK = {"hang", "divergent-barrier", "bad-mask", "limit"}
WARNINGS = {"leak", "misuse"}
GPU_SECONDS = 60
SOURCE_SUFFIXES = {".cu", ".cpp", ".cc", ".cxx", ".c"}


def program_named(
    name: str, flags: Sequence[str], words: Sequence[str]
) -> tuple[Program, Sequence[str]]:
    """A file or a step, and its arguments. More sources may follow the first, as for nvcc."""
    more = list(takewhile(lambda word: Path(word).suffix.lower() in SOURCE_SUFFIXES, words))
    source, course = Path(name), build.course()
    if not source.is_file() and not source.suffix:
        source = course.step(name).file
    place = source.resolve()
    step = next((each for each in course.steps if place in (each.file, each.solution)), None)
    if not source.exists():
        if step and place == step.file:
            raise CourseError(f"{step.id}.cu is missing. `{COMMAND} reset {step.id}` restores it.")
        close = course.files_like(source)
        advice = f" Did you mean:{listed(close)}" if close else ""
        raise CourseError(f"There is no file {source}.{advice}")
    return Program([source, *map(Path, more)], flags, step), words[len(more) :]


def fault_kinds(findings: Findings) -> list[str]:
    return [fault.kind for fault in findings.faults]


def course_status(program_status: int, findings: Findings) -> int:
    if findings.ended != "interrupt" and set(fault_kinds(findings)) - WARNINGS:
        return 1
    return exit_status(program_status)


def summarise(status: int, findings: Findings) -> None:
    kinds = Counter(fault_kinds(findings))
    if status == -signal.SIGPIPE and not kinds:
        note("The program was stopped early, as the other end of a pipe was closed.")
        return
    launches = plural(len(findings.kernels), "kernel launch", "es")
    is_checked = all(kernel.checked for kernel in findings.kernels)
    launches += "" if is_checked else " with no checks"
    if findings.ended == "abrupt":  # The list of launches is lost.
        launches = "the program until its abrupt end"
    if status != 0 and findings.ended not in ("fault", "interrupt"):
        err.print(f"✗ The program {ending(status)}.", style="red")
    if findings.ended == "unreported":
        warn("The simulator has no report: the program ended abruptly, or ran no CUDA code.")
    elif kinds:
        counts = ", ".join(f"{count} {kind}" for kind, count in kinds.items())
        if set(kinds) <= WARNINGS:
            warn(f"Simulated {launches} and found only warnings: {counts}.")
        else:
            err.print(f"✗ Simulated {launches} and found: {counts}.", style="red")
    elif not is_checked:
        note(f"Simulated {launches}.")
    elif findings.ended == "exit":
        err.print(f"✓ Simulated {launches} and found no fault.", style="green")


def reason_to_spare_gpu(status: int, findings: Findings) -> str | None:
    if risks := MAY_DEADLOCK.intersection(fault_kinds(findings)):
        return f"after the fault `{min(risks)}` it could hang the GPU"
    if status < 0 or findings.ended == "interrupt":
        return "it did not finish on the simulator"
    return None


def run_on_gpu(plan: Plan, arguments: Sequence[str], stdin: bytes, device: str) -> GpuRun:
    if not plan.compile():
        return GpuRun(device, skipped="it does not compile for this GPU")
    err.print(f"\nOn the GPU, {gpu.usable()}:", style="bold")
    try:
        status = subprocess.run(
            [plan.binary, *arguments],
            env=plan.environment,
            input=stdin,
            stdout=sys.stderr,
            timeout=GPU_SECONDS,
        ).returncode
    except subprocess.TimeoutExpired:
        warn(f"On the GPU the program was stopped after {GPU_SECONDS} s.")
        return GpuRun(device, timed_out=True)
    err.print(f"On the GPU the program {ending(status)}.", style="red" if status else "green")
    return GpuRun(device, exit_status(status))


def compiled(program: Program, binary: Path, profile: Profile) -> Plan | None:
    """For the simulator, as the profile's GPU. Says why, if it does not compile."""
    plan = compiler.plan(program, "simulator", binary, profile)
    if not plan.profile:
        warn(
            f"No estimate of time: the {profile.name} cannot run the architecture that this "
            "program is built for. The times that its events give mean nothing."
        )
    if program.uses_libraries():
        build.fetch_libraries()
    if not (stage := plan.failed_stage()):
        return plan
    err.print(f"✗ {program.sources[0]} does not {stage}, so nothing ran.", style="red")
    if missing := program.missing_libraries():
        warn(f"To link its libraries, end the command with: -- {' '.join(missing)}")
    return None


def run(
    program: Program,
    arguments: Sequence[str],
    settings: Mapping[str, str],
    profile: Profile,
    simulator_only: bool,
) -> tuple[int, Findings]:
    """The exit status for the command, and what --json writes."""
    device = None if simulator_only else gpu.usable()
    with tempfile.TemporaryDirectory(prefix="warpwise-") as folder:
        binary = Path(folder) / "program"
        if not (plan := compiled(program, binary, profile)):
            return 1, Findings("compile-error")
        recorded = RecordedInput() if device else None
        stdin = recorded.reader if recorded else None
        status, findings = simulate(plan, arguments, settings, stdin)
        findings = replace(findings, exit_status=exit_status(status))
        summarise(status, findings)
        if recorded and device:
            if reason := reason_to_spare_gpu(status, findings):
                outcome = GpuRun(device.name, skipped=reason)
            else:
                plan = compiler.plan(program, "gpu", binary)
                outcome = run_on_gpu(plan, arguments, bytes(recorded.data), device.name)
            findings = replace(findings, gpu=outcome)
            if outcome.skipped:
                warn(f"Not run on the GPU: {outcome.skipped}.")
    return course_status(status, findings), findings
