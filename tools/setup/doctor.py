"""`./course doctor`: what this machine has and lacks. It changes nothing and needs no set-up."""

import os
import platform
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tools.base import machine, records
from tools.base.errors import CourseError
from tools.base.paths import BUILD, COMMAND, MISREAD_IN_PATHS, ROOT
from tools.setup import disassembler, driver, originals, python, system, toolchain, toolkits
from tools.setup.programs import numbers_in, output_of

GOOD, NOTE, BLOCKS = "✓", "!", "✗"
DRIVER_SETTINGS = Path("/proc/driver/nvidia/params")


@dataclass(frozen=True)
class Configured:
    """What steps.json says of the toolkit and the GPU. Nothing, before the first build."""

    nvcc: Path = Path()
    lacks: tuple[str, ...] = ()
    gpu_architecture: str = ""


class Finding(NamedTuple):
    mark: str
    subject: str
    text: str


def examine_system() -> Iterator[Finding]:
    wsl = f", under WSL{system.wsl_version()}" if system.wsl_version() else ""
    text = f"Linux on {platform.machine()}{wsl}, {machine.cores()} cores"
    yield Finding(GOOD, "system", f"{text}, Python {platform.python_version()}")
    if system.is_on_windows_drive(ROOT):
        yield Finding(
            NOTE,
            "folder",
            "The course is on a Windows drive. That works, but builds are several times quicker "
            "in Linux's own file system: move it under ~.",
        )
    if odd := MISREAD_IN_PATHS.search(f"{ROOT}{BUILD}"):
        yield Finding(
            NOTE,
            "folder",
            f"Build tools misread the {odd[0]} in the course's path. If a build fails, rename "
            "that folder. Spaces and letters of any language are fine.",
        )
    lacking = system.lacking()
    if not python.missing("report") or python.VENV_PYTHON.exists():
        lacking.pop("python3-venv", None)
    if lacking:
        fix = system.install_command(list(lacking))
        yield Finding(BLOCKS, "packages", f"Missing: {' and '.join(lacking.values())}. Run:\n{fix}")
    cmake = python.cmake_version()
    if cmake >= numbers_in(python.CMAKE):
        yield Finding(GOOD, "CMake", ".".join(map(str, cmake)))
    else:
        yield Finding(NOTE, "CMake", "None of 3.22 or later. ./course will fetch it.")


def examine_files() -> Iterator[Finding]:
    nearest = next(folder for folder in (BUILD, *BUILD.parents) if folder.exists())
    if not os.access(nearest, os.W_OK):
        yield Finding(BLOCKS, "folder", f"You may not write in {nearest}. {system.OWN_A_COPY}")
    for warning in filter(None, [originals.of_missing(), originals.of_edited()]):
        yield Finding(NOTE, "files", warning)
    steps = (str(path.relative_to(ROOT)) for path in sorted(ROOT.glob("stage*/*/[0-9]*.cu")))
    if bare := [step for step in steps if not (ROOT / "solutions" / step).exists()]:
        yield Finding(
            NOTE,
            "solutions",
            f"None for {originals.listed(bare)}. Such a step can be checked, but not reset. "
            "To withhold solutions, a teacher uses ./course handout.",
        )


def examine_disassembler(tools: toolchain.Toolchain) -> Finding:
    if found := disassembler.find(tools):
        return Finding(GOOD, "estimates", str(found))
    text = f"They need nvdisasm. ./course will fetch it: {disassembler.MEGABYTES} MB."
    return Finding(NOTE, "estimates", text)


def examine_toolkit() -> tuple[list[Finding], int]:
    """Also the major version of CUDA that the next command will build with."""
    named = toolchain.named_nvcc()
    release = None if named else toolchain.named_release()
    nvcc = named or (release.nvcc if release else toolchain.installed_nvcc(BUILD))
    findings = []
    if nvcc and (not release or release.has(release.compiler)):
        try:
            if not system.host_compiler():
                return [], numbers_in(toolchain.version_of(nvcc))[0]
            tools = toolchain.fit(nvcc)
            host = output_of(tools.host_compiler or "g++", "--version").partition("\n")[0]
            text = f"CUDA {tools.version} at {nvcc}\nwith {host}"
            findings = [Finding(GOOD, "toolkit", text), examine_disassembler(tools)]
            return findings, numbers_in(tools.version)[0]
        except toolchain.UnfitError as error:
            findings.append(Finding(BLOCKS if named or release else NOTE, "toolkit", str(error)))
    coming = release or toolchain.release_for_this_gpu()
    if not (findings and (named or release)):
        text = f"./course will fetch CUDA {coming.version} from {coming.source}"
        size = f"{coming.compiler.megabytes} MB now, {coming.libraries.megabytes} MB for stage 4"
        findings.append(Finding(NOTE, "toolkit", f"{text}: {size}. It needs no GPU and no root."))
    return findings, numbers_in(coming.version)[0]


def examine_libraries(configured: Configured) -> Iterator[Finding]:
    if lacking := configured.lacks:
        ours = toolkits.release_of(configured.nvcc)
        move = (
            "./course will fetch them when a step or a benchmark needs them."
            if ours
            else "Steps that need them are skipped. For a whole toolkit: WARPWISE_CUDA=13 ./course"
        )
        yield Finding(NOTE, "libraries", f"No {' or '.join(lacking)}. {move}")


def examine_architecture(gpu: driver.Gpu, built_for: int) -> Finding:
    if built_for < gpu.capability:
        return Finding(
            NOTE,
            "architecture",
            f"The build is for sm_{built_for}, older than the GPU, so the driver may have to "
            "compile it again. Either the toolkit does not know this GPU, or CMake was told so. "
            "To follow the GPU: WARPWISE_CMAKE_ARGS=-UCMAKE_CUDA_ARCHITECTURES ./course",
        )
    mismatch = driver.mismatch(gpu, built_for)
    return Finding(NOTE if mismatch else GOOD, "architecture", mismatch or f"sm_{built_for}")


def examine_profiler() -> Iterator[Finding]:
    ncu = machine.toolkit_program("ncu")
    settings = DRIVER_SETTINGS.read_text() if DRIVER_SETTINGS.exists() else ""
    if not ncu:
        yield Finding(
            NOTE,
            "profiler",
            "Nsight Compute (ncu) is not installed, so reports show our recorded profiles. It "
            "comes with NVIDIA's full toolkit.",
        )
    if "RmProfilingAdminOnly: 1" in settings and not system.is_administrator():
        yield Finding(NOTE, "profiler", driver.FORBIDDEN_COUNTERS)
    elif system.wsl_version():
        yield Finding(NOTE, "profiler", f"Windows may forbid the counters. {driver.WINDOWS_SWITCH}")
    elif ncu:
        yield Finding(GOOD, "profiler", str(ncu))


def examine() -> tuple[list[Finding], driver.Gpu | None]:
    findings = [*examine_system(), *examine_files()]
    try:
        more, cuda = examine_toolkit()
    except CourseError as error:
        more, cuda = [Finding(BLOCKS, "toolkit", str(error))], 13
    manifest = BUILD / "steps.json"
    configured = records.read(Configured, manifest) if manifest.exists() else Configured()
    findings += [*more, *examine_libraries(configured)]
    found = driver.query()
    obstacle = driver.obstacle(found, cuda)
    if obstacle or not found or not found.gpu:
        return [*findings, Finding(NOTE, "GPU", obstacle)], None
    gpu = found.gpu
    built_for = int(configured.gpu_architecture or gpu.capability)
    text = f"{gpu}, with a driver for CUDA {found.cuda[0]}.{found.cuda[1]}"
    findings += [Finding(GOOD, "GPU", text), examine_architecture(gpu, built_for)]
    return [*findings, *examine_profiler()], None if driver.mismatch(gpu, built_for) else gpu


def doctor() -> int:
    """The exit status: 2 if something keeps the course from running."""
    python.extend_path()
    findings, gpu = examine()
    lines = []
    for mark, subject, text in findings:
        first, *rest = text.splitlines()
        lines += [
            f"{mark} {subject:13}{first}",
            *(textwrap.indent(each, " " * 15) for each in rest),
        ]
    blocked = any(finding.mark == BLOCKS for finding in findings)
    where = f"the simulator and on the {gpu.name}" if gpu else "the simulator, which needs no GPU"
    ending = f"Ready: steps are graded on {where}. Next: ./course"
    lines += ["", f"Mend what is marked {BLOCKS}, and run this again." if blocked else ending]
    sys.stdout.buffer.write(os.fsencode("\n".join(lines).replace("./course", COMMAND) + "\n"))
    return CourseError.status if blocked else 0
