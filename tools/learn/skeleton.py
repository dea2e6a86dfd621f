"""A step as the student first gets it. cmake/skeleton.cmake derives it, and compares with it."""

import hashlib
import subprocess
import tempfile

from tools.base.catalog import Step
from tools.base.errors import CourseError
from tools.base.files import write_bytes
from tools.base.paths import BUILD, ROOT, shown

SCRIPT = ROOT / "cmake" / "skeleton.cmake"
# In a handout, this and the skeleton stand in a solution's place. The script knows the line too.
WITHHELD = b"#error Your teacher has withheld this solution.\n"


def has_solution(step: Step) -> bool:
    return step.solution.exists() and not step.solution.read_bytes().startswith(WITHHELD.strip())


def run_script(step: Step, *settings: str) -> bytes:
    ran = subprocess.run(["cmake", *settings, "-P", SCRIPT, step.solution], capture_output=True)
    if ran.returncode != 0:
        raise CourseError(f"Could not derive the skeleton of {step.id}:\n{ran.stderr.decode()}")
    return ran.stdout


def derive(step: Step) -> bytes:
    if not step.solution.exists():
        raise CourseError(
            f"The skeleton of {step.id} comes from {shown(step.solution)}, which is missing. "
            "Ask whoever gave you the course for a handout, which keeps the skeletons."
        )
    return run_script(step)


def is_untouched(step: Step, source: bytes) -> bool:
    """The reply is kept in the build folder, since showing progress asks about every step."""
    if not step.solution.exists():
        return False
    origin = hashlib.sha256(SCRIPT.read_bytes() + step.solution.read_bytes() + b"\0" + source)
    kept = BUILD / "skeletons" / origin.hexdigest()
    if not kept.exists():
        with tempfile.NamedTemporaryFile() as answer:
            answer.write(source)
            answer.flush()
            write_bytes(kept, run_script(step, f"-DANSWER={answer.name}"))
    return kept.read_bytes() == b"-- untouched\n"


def is_started(step: Step) -> bool:
    try:
        source = step.file.read_bytes()
    except FileNotFoundError:
        return False
    return not is_untouched(step, source)
