"""Running a built program on the simulator, and never on the real runtime by mistake."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from tools.base import records
from tools.base.errors import CourseError
from tools.run.findings import Findings
from tools.run.process import run_in_foreground
from tools.setup import build


def prepended(variable: str, *entries: str) -> dict[str, str]:
    return {variable: ":".join(filter(None, [*entries, os.environ.get(variable)]))}


def toolkit_environment(*library_folders: str) -> dict[str, str]:
    toolkit = str(build.manifest().cuda_library_dir)
    return {**os.environ, **prepended("LD_LIBRARY_PATH", *library_folders, toolkit)}


def confirm_preload(program: Path, library: Path, env: Mapping[str, str]) -> None:
    """The loader only warns when it cannot preload a library, so ask it before the run."""
    loader = subprocess.run(
        [program], env={**env, "LD_TRACE_LOADED_OBJECTS": "1"}, capture_output=True, text=True
    )
    lost = [line.strip() for line in loader.stdout.splitlines() if "not found" in line]
    if lost or str(library) not in loader.stdout:
        details = "\n".join([*lost, loader.stderr.strip()]).strip()
        raise CourseError(f"The program cannot start with the simulator, {library}:\n{details}")


def simulator_environment(program: Path) -> dict[str, str]:
    library = build.simulator()
    env = {
        **toolkit_environment(str(library.parent)),
        **prepended("LD_PRELOAD", library.name),  # A bare name: LD_PRELOAD splits at spaces.
        "CUDA_VISIBLE_DEVICES": "",  # A library with a runtime of its own must not reach a GPU.
    }
    confirm_preload(program, library, env)
    return env


def simulate(
    program: Path, arguments: Sequence[str], settings: Mapping[str, str], stdin: int | None
) -> tuple[int, Findings]:
    """The program's status, and what the simulator found."""
    findings = program.with_name(f"{program.name}.findings.json")
    env = {**simulator_environment(program), **settings, "WARPSIM_JSON": str(findings)}
    status = run_in_foreground([str(program), *arguments], env, stdin)
    if not findings.exists():
        return status, Findings("unreported")
    return status, records.read(Findings, findings)
