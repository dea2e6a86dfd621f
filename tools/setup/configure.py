"""Configuring a build folder with CMake, when something has changed and only then."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from tools.base.console import err, note
from tools.base.errors import CourseError
from tools.base.files import locked, read_text, write_text
from tools.base.paths import COMMAND, ROOT, TOOLKITS
from tools.setup import system, toolchain, toolkits

SETTINGS = ("CUDACXX", "CUDAHOSTCXX", "WARPWISE_CUDA")
GPU_DEVICES = ("/dev/nvidiactl", "/dev/dxg")  # The second is WSL2's.


def what_cmake_reads(folder: Path) -> list[str]:
    """What can add, remove or rename a step or a tool, and whether this node has a GPU."""
    before = toolchain.configured_in(folder)
    tools = [before and before.nvcc, system.host_compiler(), toolkits.CHOSEN]
    files = [
        *sorted([*ROOT.glob("cmake/*"), *ROOT.glob("stage*/**/CMakeLists.txt")]),
        *(Path(tool) for tool in tools if tool),
        *sorted(TOOLKITS.glob("*/fetched")),
    ]
    return [
        *(f"{path} {path.stat().st_mtime_ns}" for path in files if path.exists()),
        *sorted(map(str, ROOT.glob("stage*/*/[0-9]*.cu"))),  # A missing file gets no target.
        *(f"{name}={os.environ.get(name, '')}" for name in SETTINGS),
        f"GPU: {any(Path(device).exists() for device in GPU_DEVICES)}",
        f"CMake: {shutil.which('cmake')}",
    ]


def can_keep_cache(folder: Path, tools: toolchain.Toolchain) -> bool:
    """Not after a first run that stopped, a move of the checkout, or a change of compiler."""
    cache, before = folder / "CMakeCache.txt", toolchain.configured_in(folder)
    return (
        (folder / "steps.json").exists()
        and cache.exists()
        and os.fsencode(f"DIRECTORY:INTERNAL={ROOT}\n") in cache.read_bytes()
        and before is not None
        and (before.nvcc.resolve(), before.version) == (tools.nvcc.resolve(), tools.version)
        and tools.host_compiler in ("", before.host_compiler)
    )


def forget(folder: Path) -> None:
    """Verdicts and the rest of the student's progress stay."""
    for name in ("steps.json", "CMakeCache.txt", ".ninja_log", "grader"):
        (folder / name).unlink(missing_ok=True)
    shutil.rmtree(folder / "CMakeFiles", ignore_errors=True)


def configure(folder: Path, options: Sequence[str] = ()) -> None:
    try:
        extra = shlex.split(os.environ.get("WARPWISE_CMAKE_ARGS", ""))
    except ValueError as error:
        raise CourseError(f"WARPWISE_CMAKE_ARGS: {error}.") from None
    command = ["cmake", "-S", str(ROOT), "-B", str(folder), *options, *extra]
    stamp = folder / "configured"

    def inputs() -> str:
        return "\n".join([*command, *what_cmake_reads(folder)])

    def is_current() -> bool:
        needed = (stamp, folder / "CMakeCache.txt", folder / "steps.json")
        return all(file.exists() for file in needed) and read_text(stamp) == inputs()

    if is_current():
        return
    with locked(folder / "build.lock") as lock:
        if is_current():
            return
        stamp.unlink(missing_ok=True)
        tools = toolchain.provide(folder)
        generator = []
        if not can_keep_cache(folder, tools):
            forget(folder)
            note(f"Setting up: configuring the course for CUDA {tools.version} in {folder}")
            generator = ["-GNinja"] if shutil.which("ninja") else []
        with err.status("Running CMake"):
            ran = subprocess.run(
                [*command, *generator],
                env={**os.environ, **tools.environment()},
                capture_output=True,
                errors="replace",
                pass_fds=[lock],
            )
        if ran.returncode != 0:
            raise CourseError(
                f"CMake could not configure the course:\n{ran.stderr.strip()}\n\n"
                f"`{COMMAND} doctor` may know why."
            )
        write_text(stamp, inputs())
