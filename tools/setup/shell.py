"""`./course env`: the course's tools, for commands typed by hand."""

import shlex
import shutil
from pathlib import Path

from tools.setup import build, disassembler
from tools.setup.python import cmake_defaults


def prepend(variable: str, folders: list[Path]) -> str:
    value = shlex.quote(":".join(dict.fromkeys(map(str, folders))))
    return f'export {variable}={value}"${{{variable}:+:${variable}}}"'


def exports() -> str:
    tools, manifest = build.compilers(), build.manifest()
    programs = filter(None, [tools.nvcc, manifest.cmake, shutil.which("ninja")])
    # The system's own folder must not jump ahead of the user's.
    folders = [Path(each).parent for each in programs if Path(each).parent != Path("/usr/bin")]
    folders += [disassembler.FOLDER] if disassembler.FOLDER.exists() else []
    settings = {**tools.environment(), **cmake_defaults()}
    if tools.host_compiler:
        settings["NVCC_PREPEND_FLAGS"] = f"-ccbin {tools.host_compiler}"
    lines = [f"export {name}={shlex.quote(value)}" for name, value in settings.items()]
    lines += [prepend("PATH", folders)] if folders else []
    return "\n".join([*lines, prepend("LD_LIBRARY_PATH", [manifest.cuda_library_dir])])
