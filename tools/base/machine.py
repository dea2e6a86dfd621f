"""What this machine has: the programs of a CUDA toolkit, and cores."""

import os
import shutil
from pathlib import Path

USUAL_HOME = "/usr/local/cuda"


def toolkit_program(name: str) -> Path | None:
    """The installer leaves the toolkit off the PATH, so its usual homes are searched too."""
    homes = [os.environ.get("CUDA_HOME"), os.environ.get("CUDA_PATH"), USUAL_HOME]
    folders = [*os.get_exec_path(), *(f"{home}/bin" for home in homes if home)]
    found = shutil.which(name, path=os.pathsep.join(folders))
    return Path(found) if found else None


def cores() -> int:
    return len(os.sched_getaffinity(0))
