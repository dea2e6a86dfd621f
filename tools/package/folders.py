"""`warpwise init` and `warpwise update`, and finding the course folder that the user is in."""

import os
import shlex
import stat
from pathlib import Path

from tools.base.errors import CourseError
from tools.base.paths import MISREAD_IN_PATHS
from tools.package import record
from tools.package.contents import Contents
from tools.package.record import STATE
from tools.package.sync import OURS, Changes, sync

HARMLESS = {".git", ".DS_Store", "lost+found"}  # A new repository or disk is still empty.
MOST_LISTED = 10


def is_course(folder: Path) -> bool:
    """Never /tmp and its like, where anybody could leave a program for us to run."""
    marks = (STATE, "cmake/skeleton.cmake", "tools/bootstrap.py")
    made, *cloned = (os.path.exists(folder / mark) for mark in marks)  # noqa: PTH110 (never raises)
    return (made or all(cloned)) and not folder.stat().st_mode & stat.S_ISVTX


def course_around(start: Path) -> Path | None:
    return next(filter(is_course, (start, *start.parents)), None)


def refuse_unbuildable(folder: Path) -> None:
    if unsafe := MISREAD_IN_PATHS.search(str(folder)):
        raise CourseError(
            f"nvcc or CMake would misread the {unsafe[0]!r} in {folder}. "
            "Choose a path without it. Spaces and any alphabet are fine."
        )


def init(contents: Contents, given: Path) -> None:
    folder, typed = given.resolve(), shlex.quote(str(given))
    refuse_unbuildable(folder)
    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{given} is a file. Name a new folder: warpwise init cuda-course")
    names = {each.name for each in folder.iterdir()} - HARMLESS if folder.exists() else set()
    if names and STATE.name not in names:
        advice = (
            f"It is a course already. For new steps and fixes: warpwise update {typed}"
            if is_course(folder)
            else f"Name a new folder: warpwise init {shlex.quote(str(given / 'cuda-course'))}"
        )
        raise CourseError(f"{given} is not empty: it holds {min(names)}. {advice}")
    if record.read(folder).finished:
        print(f"{given} holds the course already. For new steps and fixes: warpwise update {typed}")
        return
    sync(contents, folder)
    print(f"The course is in {folder}. To start:\n\n  cd {typed}\n  ./course")


def show(paths: list[str], heading: str, most: int | None = None) -> None:
    if paths:
        print(f"{heading} ({len(paths)}):")
        print("".join(f"  {path}\n" for path in paths[:most]), end="")
        if most and len(paths) > most:
            print(f"  and {len(paths) - most} more")


def report(changes: Changes, folder: Path) -> None:
    show(changes.added, "Added", MOST_LISTED)
    show(changes.updated, "Updated", MOST_LISTED)
    show(changes.removed, "Removed", MOST_LISTED)
    show(changes.kept_dropped, "Kept as you changed them, though no longer in the course")
    show(changes.kept, "Kept as you changed them, though we changed them too")
    if changes.kept:
        pair = [str(folder / base / changes.kept[0]) for base in (Path(), OURS)]
        print(f"Ours are under {OURS}. To compare:\n  diff -u {shlex.join(pair)}")


def update(contents: Contents, given: Path, allow_older: bool) -> None:
    folder = course_around(given.resolve()) if given.is_dir() else None
    if folder is None:
        raise CourseError(
            f"{given.resolve()} is not a course folder. Name yours, as in `warpwise update DIR`, "
            "or make one with `warpwise init DIR`."
        )
    if (folder / ".git").exists() and not (folder / STATE).exists():
        raise CourseError(
            f"{folder} is a git clone, and git knows best which changes in it are yours. "
            "Nothing was changed. To update it:\n"
            "  git commit -am 'My work'\n  git pull --no-rebase"
        )
    changes = sync(contents, folder, allow_older)
    report(changes, folder)
    print(f"{folder} is up to date with release {contents.release}.")
