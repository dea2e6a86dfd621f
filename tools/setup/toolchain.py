"""Which nvcc builds the course, and with which C++ compiler."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tools.base import machine
from tools.base.errors import CourseError
from tools.setup import driver, system, toolkits
from tools.setup.programs import announce, complaint_of, numbers_in, output_of

OLDEST_CUDA = [12, 0]
VERSIONED_COMPILERS = [f"g++-{major}" for major in range(20, 8, -1)]


@dataclass(frozen=True)
class Toolchain:
    nvcc: Path
    version: str  # 13.0.88
    host_compiler: str = ""  # Empty for nvcc's default.

    def command(self) -> list[str]:
        return [str(self.nvcc), *(["-ccbin", self.host_compiler] if self.host_compiler else [])]

    def environment(self) -> dict[str, str]:
        """For CMake, and for any other copy of the course."""
        host = self.host_compiler
        return {"CUDACXX": str(self.nvcc), **({"CUDAHOSTCXX": host, "CXX": host} if host else {})}


class UnfitError(CourseError):
    """This nvcc cannot build the course on this machine."""


def version_of(nvcc: Path) -> str:
    found = re.search(r"\bV(\d+\.\d+\.\d+)", output_of(nvcc, "--version"))
    if not found:
        raise UnfitError(f"{nvcc} does not run, or is not nvcc.")
    if numbers_in(found[1]) < OLDEST_CUDA:
        raise UnfitError(f"{nvcc} is CUDA {found[1]}, and the course needs 12 or 13.")
    return found[1]


def refusal(tools: Toolchain) -> str:
    """What nvcc says against an empty file, which already includes its own headers."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "empty.cu").touch()
        return complaint_of(*tools.command(), "-arch=sm_80", "-c", "empty.cu", cwd=folder)


def explain(nvcc: Path, version: str, complaint: str) -> str:
    if newest := re.search(r"gcc versions later than (\d+)", complaint):
        found = output_of(system.host_compiler() or "g++", "-dumpversion").strip()
        install = system.install_command([f"g++-{newest[1]}"])
        return (
            f"g++ {found} is too new for CUDA {version}, which takes {newest[1]} at most. Install "
            f"that one beside it, and it will be found: {install}"
        )
    if "mathcalls.h" in complaint:
        return f"This system's C library is too new for the math headers of CUDA {version}."
    return f"{nvcc} cannot compile an empty file:\n" + "\n".join(complaint.splitlines()[:8])


def host_compilers() -> Iterator[str]:
    if asked := os.environ.get("CUDAHOSTCXX"):
        yield shutil.which(asked) or asked
    else:
        yield ""
        yield from filter(None, map(shutil.which, VERSIONED_COMPILERS))


def fit(nvcc: Path) -> Toolchain:
    """With the default C++ compiler, or else the newest that this nvcc accepts."""
    version = version_of(nvcc)
    complaints = []
    for host in host_compilers():
        complaints.append(refusal(Toolchain(nvcc, version, host)))
        if not complaints[-1]:
            return Toolchain(nvcc, version, host)
    # An older compiler that is installed, and no help, shows that the trouble lies elsewhere.
    raise UnfitError(explain(nvcc, version, complaints[-1]))


def configured_in(folder: Path) -> Toolchain | None:
    """What CMake found when it first configured the build folder, and will not look for again."""
    for record in folder.glob("CMakeFiles/*/CMakeCUDACompiler.cmake"):
        found = dict(
            re.findall(
                r'^set\(CMAKE_CUDA_(\w+) "(.*)"\)$', record.read_text(errors="replace"), re.M
            )
        )
        if found.get("COMPILER"):
            return Toolchain(
                Path(found["COMPILER"]), found["COMPILER_VERSION"], found["HOST_COMPILER"]
            )
    return None


def named_nvcc() -> Path | None:
    name = os.environ.get("CUDACXX")
    found = machine.toolkit_program(name) if name else None
    if name and not found:
        raise CourseError(f"CUDACXX is '{name}', which is no program. Correct it, or unset it.")
    return found


def named_release() -> toolkits.Release | None:
    """The toolkit of ours that was asked for, now or before."""
    major = os.environ.get("WARPWISE_CUDA", "").strip()
    if major and major not in toolkits.RELEASES:
        raise CourseError(f"WARPWISE_CUDA is '{major}'. Set it to 12 or 13, or unset it.")
    return toolkits.RELEASES[major] if major else toolkits.chosen()


def release_for_this_gpu() -> toolkits.Release:
    """CUDA 13, unless the GPU would then lie idle where CUDA 12 could use it."""
    found = driver.query()
    usable = [major for major in ("13", "12") if not driver.obstacle(found, int(major))]
    return toolkits.RELEASES[usable[0] if usable else "13"]


def installed_nvcc(folder: Path) -> Path | None:
    before = configured_in(folder)
    return before.nvcc if before and before.nvcc.exists() else machine.toolkit_program("nvcc")


def provide(folder: Path) -> Toolchain:
    """For a build folder. An installed toolkit that cannot serve gives way to one of ours."""
    system.require("g++")
    if nvcc := named_nvcc():
        return fit(nvcc)
    release = named_release()
    if not release and (nvcc := installed_nvcc(folder)):
        try:
            return fit(nvcc)
        except UnfitError as error:
            announce(f"the installed toolkit cannot be used. {error}")
    release = release or release_for_this_gpu()
    toolkits.provide_compiler(release)
    return fit(release.nvcc)
