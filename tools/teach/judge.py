"""Runs the grader on one answer, among our headers and nothing else, and keeps the verdict."""

import hashlib
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from tools.base import records
from tools.base.catalog import Step
from tools.base.errors import CourseError
from tools.base.paths import BUILD
from tools.learn.verdicts import Verdict
from tools.setup import build
from tools.teach.answers import Sources, course_headers

KEPT = BUILD / "classroom"
GRADER = BUILD / "grader"
WALL_SECONDS_PER_CPU_SECOND = 3  # As in common/grader/process.cpp.
NO_SOLUTIONS = re.compile(r"fatal error: (\S*solutions/.*?): ")


@dataclass(frozen=True)
class Limits:
    cpu_seconds: int
    compile_seconds: int
    memory_mb: int

    def arguments(self) -> list[str]:
        return [f"--{name.replace('_', '-')}={value}" for name, value in asdict(self).items()]


@dataclass(frozen=True)
class Mark:
    status: str
    summary: str = ""
    message: str = ""

    @staticmethod
    def explained(status: str, text: str) -> "Mark":
        summary, _, message = text.partition("\n")
        return Mark(status, summary, message)


@cache
def digest(path: Path) -> str:
    """A check is absent if the toolkit lacks a library that it needs."""
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.exists() else "absent"


@cache
def system_folders() -> list[Path]:
    """Where the compiler looks for the toolkit's headers and the system's."""
    command = [*build.compilers().command(), "-E", "-x", "cu", os.devnull, "-Xcompiler", "-v"]
    ran = subprocess.run(command, capture_output=True)
    if ran.returncode != 0:
        raise CourseError(f"nvcc does not work. Try ./course doctor.\n{os.fsdecode(ran.stderr)}")
    named = re.findall(r"^ (/.*)$", os.fsdecode(ran.stderr), re.MULTILINE)
    return [Path(name).resolve() for name in named if os.access(name, os.X_OK)]


@cache
def what_judges(step: Step) -> str:
    """All of ours that a verdict depends on. A change to any of it outdates the verdict."""
    manifest = build.manifest()
    programs = [GRADER, Path(__file__), step.check, manifest.check_support, manifest.nvcc]
    digests = [digest(each) for each in (*programs, manifest.simulator.library)]
    settings = (step, system_folders(), course_headers())
    return hashlib.sha256(ascii((digests, settings)).encode()).hexdigest()


def foreign_includes(tree: Path) -> list[str]:
    """From the compiler's own list, since a macro can hide an #include from any search."""
    lines = os.fsdecode((tree / "included.d").read_bytes()).split("\n")[1:]
    names = [line.removesuffix(" \\").strip().replace("\\ ", " ") for line in lines]
    allowed = [tree, *system_folders()]
    paths = {name: Path(os.path.realpath(tree / name)) for name in names}
    return [name for name, path in paths.items() if not any(map(path.is_relative_to, allowed))]


def refusal(included: str) -> Mark:
    return Mark(
        "refused",
        f"it includes {included}, which is not the student's own work",
        "An answer may include the course's headers, the system's, and files handed in with it.",
    )


def mark_of(verdict: Verdict, tree: Path) -> Mark:
    if verdict.status == "compile-error":
        if solution := NO_SOLUTIONS.search(verdict.message):
            return refusal(solution[1])
    elif verdict.simulator and (foreign := foreign_includes(tree)):
        return refusal(foreign[0])
    return Mark(verdict.status, verdict.summary, verdict.message)


class Judge:
    def __init__(self, steps: Sequence[Step], limits: Limits) -> None:
        self.limits = limits
        self.running: set[subprocess.Popen[bytes]] = set()
        self.stopped = False
        checks = {step.check_target for step in steps}
        build.build(["grader", *sorted(checks)], "the checks")

    def record(self, step: Step, sources: Sources) -> Path:
        """Where the verdict is kept. Identical answers have the same place."""
        identity = ascii((what_judges(step), self.limits, sorted(sources.items())))
        return KEPT / "verdicts" / f"{hashlib.sha256(identity.encode()).hexdigest()}.json"

    def grade(self, step: Step, sources: Sources) -> Mark:
        started = time.monotonic()
        try:
            with tempfile.TemporaryDirectory(prefix="warpwise-", ignore_cleanup_errors=True) as top:
                mark = self.grade_in(Path(top).resolve(), step, sources)
        except OSError as error:
            mark = Mark("error", f"it could not be graded: {error.strerror}")
        # A busy machine can run an answer out of time by the clock, so that is tried again.
        shortest = min(self.limits.cpu_seconds, self.limits.compile_seconds)
        is_slow = time.monotonic() - started > shortest * WALL_SECONDS_PER_CPU_SECOND
        if mark.status == "passed" or (mark.status != "error" and not is_slow):
            records.write(self.record(step, sources), mark)
        return mark

    def grade_in(self, top: Path, step: Step, sources: Sources) -> Mark:
        tree, verdict = top / "course", top / "verdict.json"
        for place, content in {**sources, **course_headers()}.items():
            (tree / place).parent.mkdir(parents=True, exist_ok=True)
            (tree / place).write_bytes(content)
        files = [f"--tree={tree}", f"--file={tree / step.id}.cu", f"--json={verdict}"]
        said = self.run([step.id, "--sim", "--force", "--prebuilt", *files])
        if not verdict.exists() or self.stopped:
            return Mark("error", "the grader gave no verdict", said)
        return mark_of(records.read(Verdict, verdict), tree)

    def run(self, arguments: list[str]) -> str:
        """The grader holds the limits. The time-out is for an answer that makes it hang."""
        seconds = 3 * self.limits.compile_seconds + self.limits.cpu_seconds  # nvcc, objcopy, g++
        env = {key: value for key, value in os.environ.items() if not key.startswith("WARPSIM_")}
        with subprocess.Popen(
            [GRADER, *arguments, *self.limits.arguments()],
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        ) as grader:
            self.running.add(grader)
            try:
                timeout = 0 if self.stopped else (WALL_SECONDS_PER_CPU_SECOND + 1) * seconds
                return grader.communicate(timeout=timeout)[1].decode(errors="replace")
            except subprocess.TimeoutExpired:
                grader.kill()
                return "It hung, and was stopped."
            finally:
                self.running.remove(grader)

    def stop(self) -> None:
        self.stopped = True
        for grader in list(self.running):
            grader.terminate()
