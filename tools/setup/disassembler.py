"""nvdisasm, with which the simulator reads a kernel's machine code to estimate its time."""

import os
import shutil
from pathlib import Path

from tools.base.errors import CourseError
from tools.base.files import locked
from tools.base.paths import TOOLKITS
from tools.setup import python
from tools.setup.programs import announce, complaint_of, numbers_in, output_of
from tools.setup.toolchain import Toolchain

PACKAGE = "nvidia-cuda-nvdisasm==13.5.76"  # It reads the code of every older toolkit too.
MEGABYTES = 5
FOLDER = TOOLKITS / "disassembler"


def folders(tools: Toolchain) -> list[Path]:
    """Where the toolkit has ptxas and perhaps nvdisasm, and where we put the one that we fetch."""
    return [tools.nvcc.resolve().parent, FOLDER]


def search_path(tools: Toolchain) -> str:
    """The PATH of a program whose kernels are estimated."""
    return os.pathsep.join([*map(str, folders(tools)), *os.get_exec_path()])


def find(tools: Toolchain) -> Path | None:
    """The one that such a program gets, unless that is too old for this toolkit's code."""
    found = shutil.which("nvdisasm", path=search_path(tools))
    release = output_of(found, "--version").partition("release")[2] if found else ""
    is_fit = numbers_in(release)[:1] >= numbers_in(tools.version)[:1]
    return Path(found) if found and is_fit else None


def fetch() -> None:
    """Gives up at once with no network, since the command can go on without estimates."""
    with locked(python.LOCK):
        python.create_venv()
    with locked(TOOLKITS / "lock"):
        if (FOLDER / "nvdisasm").exists():
            return
        announce(f"fetching nvdisasm from NVIDIA's wheels ({MEGABYTES} MB, once) into {FOLDER}")
        draft = FOLDER / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        pip = ["-m", "pip", "install", "--no-deps", "--only-binary=:all:", "--retries=0"]
        if complaint_of(python.VENV_PYTHON, *pip, "--target", draft, PACKAGE):
            raise CourseError(f"pip could not fetch {PACKAGE}. It needs a network, once.")
        (draft / "nvidia" / "cu13" / "bin" / "nvdisasm").replace(FOLDER / "nvdisasm")
        shutil.rmtree(draft)


def provide(tools: Toolchain) -> str:
    """Why there is none, or else nothing."""
    try:
        if not find(tools):
            fetch()
    except (CourseError, OSError) as error:
        return f"nvdisasm is missing: {error}"
    return ""
