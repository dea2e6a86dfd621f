"""Which of the course's own files were edited or deleted, as happens by a slip."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress

from tools.base.catalog import Step
from tools.base.errors import CourseError
from tools.base.paths import ROOT
from tools.package import record
from tools.package.contents import fingerprint

GRADING = ("cmake/", "common/")
EVERYTHING = (*GRADING, "simulator/", "solutions/", "stage", "results/reference/")
STUDENTS = re.compile(r"stage[^/]+/[^/]+/\d[^/]*\.cu|.*\.md")  # People make notes in lessons.
MOST_NAMED = 3


def is_from_package() -> bool:
    return (ROOT / record.RECORD).exists()


def differ_from_record(starts: tuple[str, ...]) -> list[str]:
    installed = record.read(ROOT)
    return [
        path
        for path in installed.files
        if path.startswith(starts)
        and not (
            (ROOT / path).is_file()
            and fingerprint((ROOT / path).read_bytes()) in installed.versions(path)
        )
    ]


def differ_from_commit(starts: tuple[str, ...]) -> list[str]:
    """git takes no lock here, so a kill leaves none behind."""
    if not (ROOT / ".git").exists() or not shutil.which("git"):
        return []
    status = ["status", "--porcelain", "-z", "--untracked-files=no", "--no-renames"]
    ran = subprocess.run(["git", "--no-optional-locks", *status], cwd=ROOT, capture_output=True)
    entries = os.fsdecode(ran.stdout).split("\0")
    return [each[3:] for each in entries if each[3:].startswith(starts) and each[0] != "A"]


def changed(starts: tuple[str, ...]) -> list[str]:
    with suppress(CourseError):  # `warpwise update` explains a damaged record.
        paths = differ_from_record(starts) if is_from_package() else differ_from_commit(starts)
        return [path for path in paths if not STUDENTS.fullmatch(path)]
    return []


def listed(paths: Sequence[str]) -> str:
    more = f" and {len(paths) - MOST_NAMED} more" if len(paths) > MOST_NAMED else ""
    return ", ".join(paths[:MOST_NAMED]) + more


def of_missing() -> str:
    """A warning, or nothing. Its command brings back only what is absent."""
    paths = [path for path in changed(EVERYTHING) if not (ROOT / path).exists()]
    restore = "git diff -z --name-only --diff-filter=D | xargs -0 git restore"
    command = "warpwise update" if is_from_package() else restore
    return f"The course lacks {listed(paths)}. In its folder, run:\n  {command}" if paths else ""


def of_edited(steps: Sequence[Step] | None = None) -> str:
    """A warning, or nothing, about the files that grade these steps, or about any."""
    own = [each for step in steps or () for each in (f"{step.topic}/", f"solutions/{step.id}.cu")]
    starts = (*GRADING, *own) if steps else EVERYTHING
    paths = [path for path in changed(starts) if (ROOT / path).exists()]
    if not paths:
        return ""
    undo = (
        "move yours away and run `warpwise update`"
        if is_from_package()
        else f"`git stash push {paths[0]}` puts yours aside"
    )
    return (
        f"Edited, though not one of your steps: {listed(paths)}.\n"
        f"Verdicts and skeletons rest on such files. If that was a slip, {undo}."
    )
