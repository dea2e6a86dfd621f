"""What CMake declares, and building it."""

import os
import re
import subprocess
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from tools.base import catalog, machine, records
from tools.base.console import err, note, warn
from tools.base.errors import CourseError
from tools.base.files import locked
from tools.base.manifest import Manifest
from tools.base.paths import BUILD, COMMAND
from tools.setup import disassembler, toolchain, toolkits
from tools.setup.configure import configure

PROGRESS_LINE = re.compile(r"\[ *[\d/%]+\](?= (Building|Linking|Generating))")
SECONDS_BETWEEN_LOG_LINES = 20


@cache
def manifest() -> Manifest:
    configure(BUILD)
    return records.read(Manifest, BUILD / "steps.json")


@cache
def course() -> catalog.Course:
    return manifest().course()


def compilers() -> toolchain.Toolchain:
    found = manifest()
    return toolchain.Toolchain(found.nvcc, found.cuda_version, found.host_compiler)


def fetch_libraries() -> None:
    """A toolkit that set-up fetched gets cuBLAS and cuRAND when they are first needed."""
    release = toolkits.release_of(compilers().nvcc)
    if release and manifest().lacks:
        toolkits.fetch(release, release.libraries)
        manifest.cache_clear()


@cache
def fetch_disassembler() -> bool:
    """Says once, if it cannot be had, that there will be no estimates."""
    if reason := disassembler.provide(compilers()):
        warn(f"No estimate of time. {reason}")
    return not reason


def buildable(targets: Sequence[str]) -> list[str]:
    """Without the checks that need a library which the toolkit lacks: their steps are skipped."""
    if set(targets) & set(manifest().unbuildable):
        fetch_libraries()
    lost = set(targets) & set(manifest().unbuildable)
    if any(target.endswith(".bench") for target in lost):
        raise CourseError(
            f"This benchmark needs {' and '.join(manifest().lacks)}, which the toolkit lacks. "
            f"To fetch a whole one, run once: WARPWISE_CUDA=13 {COMMAND}"
        )
    return [target for target in targets if target not in lost]


def build(targets: Sequence[str], what: str, folder: Path = BUILD) -> None:
    """Silent when all is up to date. Otherwise it shows progress, and the output if it fails."""
    targets = buildable(targets) if folder == BUILD else targets
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(machine.cores())
    command = ["cmake", "--build", str(folder), "--parallel", jobs, "--target", *targets]
    output: list[str] = []
    next_log_line = 0.0
    with (
        locked(folder / "build.lock") as lock,
        err.status(f"Building {what}") as status,
        subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            pass_fds=[lock],
        ) as cmake,
    ):
        for line in cmake.stdout or ():
            progress = PROGRESS_LINE.match(line)
            if not progress:
                output.append(line)
            elif err.is_terminal:
                status.update(f"Building {what} {progress[0]}")
            elif time.monotonic() >= next_log_line:
                note(f"Building {what} {progress[0]}")
                next_log_line = time.monotonic() + SECONDS_BETWEEN_LOG_LINES
    if cmake.returncode != 0:
        raise CourseError(
            f"Could not build {what}:\n{''.join(output).strip()}\n\n"
            f"If that is no file of yours, `{COMMAND} doctor` may know why."
        )


def first_checks(steps: Sequence[catalog.Step]) -> None:
    """The grader builds what it needs by itself. The first, long build is done here, in sight."""
    unbuilt = {step.check_target for step in steps if not step.check.exists()}
    if unbuilt or not (BUILD / "grader").exists():
        is_first = not manifest().simulator.library.exists()
        what = "the simulator and the checks (once, a few minutes)" if is_first else "the checks"
        build(["grader", *sorted(unbuilt)], what)


@cache
def grader() -> Path:
    """The grader, up to date."""
    build(["grader"], "the grader")
    return BUILD / "grader"


def simulator() -> Path:
    """The simulator's library, up to date."""
    entry = manifest().simulator
    if entry.target:
        build([entry.target], "the simulator")
    return entry.library
