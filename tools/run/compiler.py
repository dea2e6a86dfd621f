"""The nvcc command line: what the simulator needs, around the user's own flags, which win."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from tools.base.catalog import Step
from tools.base.console import err
from tools.base.errors import CourseError
from tools.base.files import write_bytes
from tools.base.paths import ROOT
from tools.learn.skeleton import BOM
from tools.setup import build

OLDEST_SIMULATED = 80
DEFAULT_ARCHITECTURE = ["-gencode", "arch=compute_80,code=[compute_80,sm_80]"]
ARCH = ("-arch", "--gpu-architecture")
CODE = ("-code", "--gpu-code")
GENCODE = ("-gencode", "--generate-code")
SOURCE_SUFFIXES = {".cu", ".cpp", ".cc", ".cxx", ".c"}
NO_PROGRAM = {"-c", "--compile", "-dc", "--device-c", "-ptx", "--ptx", "-cubin", "--cubin", "-E"}
GBK_BACKSLASH = re.compile(rb"(//.*[\x80-\xff])\\(?=[ \t\r]*$)", re.MULTILINE)
COMPILERS_NO_COLOR = {"NOCOLOR": "1", "GCC_COLORS": ""}
LIBRARY_HEADERS = {"cublas_v2.h": "cublas", "cublasLt.h": "cublasLt", "curand.h": "curand"}


def values(flags: Sequence[str], names: Sequence[str]) -> list[str]:
    """The values of an option, which nvcc takes as `-name=value` or as `-name value`."""
    found = []
    for flag, following in zip(flags, [*flags[1:], ""], strict=False):
        name, equals, value = flag.partition("=")
        if name in names:
            found.append(value if equals else following)
    return found


def refuse_unusable(sources: Sequence[Path], flags: Sequence[str]) -> None:
    for source in sources:
        if not source.is_file():
            raise CourseError(f"There is no file {source}.")
        if unsafe := re.search(r'[$`"\\]', str(source.resolve())):
            raise CourseError(
                f"nvcc hands paths to a shell, which would misread the {unsafe[0]} in "
                f"{source.resolve()}. Rename or move the file."
            )
        if source.suffix.lower() not in SOURCE_SUFFIXES and not values(flags, ("-x", "--x")):
            raise CourseError(f"{source} is not a program's source. Its name should end in .cu.")
        content = source.read_bytes()
        if b"\0" in content:
            raise CourseError(f"nvcc cannot read {source}, as it is not UTF-8. Save it as UTF-8.")
        if not content.strip():
            raise CourseError(f"{source} is empty. Has your editor saved it?")
    if stops := NO_PROGRAM.intersection(flags):
        raise CourseError(f"With {min(stops)}, nvcc makes no program to run. Leave it out.")
    if values(flags, ("-o", "--output-file")):
        raise CourseError("`run` builds the program in a temporary folder. Leave -o out.")
    runtimes = set(values(flags, ("-cudart", "--cudart"))) - {"shared"}
    if runtimes or "-lcudart_static" in flags:
        raise CourseError(
            "The simulator stands in for the shared CUDA runtime, so the program must link that "
            "one. Leave out -cudart and -lcudart_static."
        )


def chooses_architecture(flags: Sequence[str]) -> bool:
    return bool(values(flags, ARCH + GENCODE))


def step_flags(step: Step, flags: Sequence[str]) -> list[str]:
    """What the step declares, and then the user's flags."""
    declared = [*step.flags, *(f"-l{library}" for library in step.libraries)]
    if step.architecture and not chooses_architecture(flags):
        declared += ["-gencode", f"arch=compute_{step.architecture},code=sm_{step.architecture}"]
    return [*declared, *flags]


def with_ptx(flags: Sequence[str]) -> list[str]:
    """The user's flags, and PTX for their architecture where they ask for machine code alone."""
    if "native" in values(flags, ARCH):  # Machine code alone, for a GPU that may not be there.
        flags = [
            flag
            for flag, following in zip(flags, [*flags[1:], ""], strict=True)
            if flag != "native" and values([flag, following], ARCH)[:1] != ["native"]
        ]
    if not chooses_architecture(flags):
        return [*DEFAULT_ARCHITECTURE, *flags]
    pairs = [
        (match[1], match[2])
        for value in values(flags, GENCODE)
        if (match := re.search(r"arch=(\w+),code=(.*)", value))
    ]
    pairs += [(arch, code) for arch in values(flags, ARCH) for code in values(flags, CODE)]
    if not pairs or any("compute_" in code for _, code in pairs):
        return list(flags)
    return [*flags, "-gencode", f"arch={pairs[0][0]},code={pairs[0][0]}"]


def simulator_flags(flags: Sequence[str]) -> list[str]:
    has_lines = {"-G", "--device-debug", "-lineinfo", "--generate-line-info"}.intersection(flags)
    return [
        *([] if has_lines else ["-lineinfo"]),
        *([] if values(flags, ("-cudart", "--cudart")) else ["-cudart", "shared"]),
        *("-Xcompiler", "-gdwarf-4"),  # Host lines. addr2line misreads nvcc's DWARF 5.
        *("-Xfatbin", "-compress=false"),
        *with_ptx(flags),
    ]


def simulated_architecture(flags: Sequence[str]) -> int:
    """The oldest GPU, from 8.0 up, that can run the program."""
    named = re.findall(r"(?:compute|sm)_(\d+)", " ".join(values(flags, ARCH + GENCODE)))
    return max(OLDEST_SIMULATED, min(map(int, named), default=0))


def gpu_flags(flags: Sequence[str]) -> list[str]:
    detected = f"-arch=sm_{build.manifest().gpu_architecture}"
    return list(flags) if chooses_architecture(flags) else [detected, *flags]


def included_headers(sources: Sequence[Path]) -> set[str]:
    text = "".join(source.read_text(errors="replace") for source in sources)
    return set(re.findall(r'#\s*include\s*[<"](.+?)[>"]', text))


def uses_libraries(sources: Sequence[Path], flags: Sequence[str]) -> bool:
    words = [*flags, *included_headers(sources)]
    return any(re.search(r"^(-l)?cu(blas|rand)|/libraries/", word) for word in words)


def missing_libraries(sources: Sequence[Path], flags: Sequence[str]) -> list[str]:
    """The flags for the libraries whose headers the sources include, if they are not given."""
    included = included_headers(sources)
    needed = [f"-l{library}" for header, library in LIBRARY_HEADERS.items() if header in included]
    return [flag for flag in needed if flag not in flags]


def input_for(source: Path, folder: Path) -> list[str]:
    """A GBK comment that ends in a backslash byte swallows the next line, so nvcc gets a copy."""
    mended, count = GBK_BACKSLASH.subn(rb"\1?", source.read_bytes().removeprefix(BOM))
    if not count:
        return [f"./{source}" if str(source).startswith("-") else str(source)]
    origin = f"#line 1 {json.dumps(str(source.resolve()), ensure_ascii=False)}\n"
    write_bytes(folder / source.name, os.fsencode(origin) + mended)
    return [str(folder / source.name), "-I", str(source.resolve().parent)]


def compile_program(sources: Sequence[Path], flags: Sequence[str], program: Path) -> bool:
    """Passes on nvcc's messages. The course's own headers are on the include path, last."""
    inputs = [
        word
        for number, source in enumerate(sources)
        for word in input_for(source, program.with_name(f"source{number}"))
    ]
    if sources[0].suffix == ".CU":  # nvcc knows the lower case alone.
        inputs += ["-x", "cu"]
    command = [*build.compilers().command(), *inputs, *flags, "-I", str(ROOT), "-o", str(program)]
    env = {**os.environ, **(COMPILERS_NO_COLOR if err.no_color else {})}
    ran = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, stdout=sys.stderr)
    return ran.returncode == 0 and program.exists()
