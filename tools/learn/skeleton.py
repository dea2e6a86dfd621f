"""A step as the student first gets it, derived afresh from its solution."""

import hashlib
import subprocess

from tools.base.catalog import Step
from tools.base.errors import CourseError
from tools.base.files import write_bytes
from tools.base.paths import BUILD, ROOT

SCRIPT = ROOT / "cmake" / "skeleton.cmake"
BOM = b"\xef\xbb\xbf"


def derive(step: Step) -> bytes:
    """Kept in the build folder, since showing progress asks for every step's."""
    origin = hashlib.sha256(SCRIPT.read_bytes() + step.solution.read_bytes()).hexdigest()
    kept = BUILD / "skeletons" / f"{origin}.txt"
    if not kept.exists():
        ran = subprocess.run(["cmake", "-P", SCRIPT, step.solution], capture_output=True)
        if ran.returncode != 0:
            raise CourseError(f"Could not derive the skeleton of {step.id}:\n{ran.stderr.decode()}")
        write_bytes(kept, ran.stdout)
    return kept.read_bytes()


def without_spacing(source: bytes) -> bytes:
    return b"".join(source.removeprefix(BOM).split())


def is_started(step: Step) -> bool:
    try:
        source = step.file.read_bytes()
    except FileNotFoundError:
        return False
    return without_spacing(source) != without_spacing(derive(step))
