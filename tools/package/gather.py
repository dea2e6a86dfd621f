"""Copies the project's files, and nothing of a student's, out of a checkout that may be in use."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from tools.base import records
from tools.package import record
from tools.package.contents import LISTING, Contents, Listing, Release, fingerprint

FOLDERS = (
    *(".ci", ".devcontainer", ".github", "cmake", "common", "docs", "results/reference"),
    *("simulator", "solutions", "stage[0-9]*", "tests", "tools"),
)
FILES = (
    *(".clang*", ".gitattributes", ".gitignore", "CHANGELOG.md", "CMakeLists.txt"),
    *("CONTRIBUTING.md", "LICENSE"),
    *("README*.md", "course", "pyproject.toml", "results/.gitignore", "results/README.md"),
)
LITTER = re.compile(r"(__pycache__|\.\w+_cache)/|(\.(bak|tmp|sw.|o|out|orig|DS_Store)|~)$")
STEP = re.compile(r"stage[^/]+/[^/]+/\d[^/]*\.cu")


def git(root: Path, *arguments: str) -> str:
    return os.fsdecode(subprocess.check_output(["git", "-C", root, *arguments]))


def origin(root: Path) -> tuple[set[str] | None, int]:
    """Which files came with the course, where that is known, and the time of their commit."""
    if (root / LISTING).exists():  # An sdist
        listing = Contents.read(root)
        return set(listing.files), listing.release.committed
    if (root / record.RECORD).exists():
        installed = record.read(root)
        return set(installed.files), installed.release.committed
    if (root / ".git").exists():
        tracked = git(root, "ls-files", "-z").split("\0")
        return set(tracked), int(git(root, "log", "-1", "--no-show-signature", "--format=%ct"))
    return None, 0


def candidates(root: Path) -> Iterator[str]:
    for pattern in (*FILES, *(f"{folder}/**/*" for folder in FOLDERS)):
        for file in root.glob(pattern):
            path = file.relative_to(root).as_posix()
            if file.is_file() and not LITTER.search(path) and not STEP.fullmatch(path):
                yield path


def gather(root: Path, target: Path, number: str) -> None:
    """A step is never copied: it is derived from its solution, and so is always unsolved."""
    known, committed = origin(root)
    paths = [path for path in candidates(root) if known is None or path in known]
    steps = [
        step
        for path in paths
        if path.startswith("solutions/") and STEP.fullmatch(step := path.removeprefix("solutions/"))
    ]
    for path in paths:
        (target / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(root / path, target / path)
    for step in steps:
        script = root / "cmake" / "skeleton.cmake"
        subprocess.run(
            ["cmake", "-P", script, root / "solutions" / step, target / step], check=True
        )
    files = {path: fingerprint((target / path).read_bytes()) for path in sorted([*paths, *steps])}
    records.write(target / LISTING, Listing(Release(number, committed), files))
