"""The students in a class's folder, and the files that each handed in. Nothing is written."""

import os
import zipfile
import zlib
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from tools.base.console import warn
from tools.base.errors import CourseError
from tools.base.paths import ROOT
from tools.teach.text import printable

MOST_ENTRIES = 20_000
MOST_BYTES = 1 << 20
NEVER_ANSWERS = {"solutions", "build", "__macosx"}
MADE_BY_TOOLS = ("CMakeCache.txt", "pyvenv.cfg")  # These mark a build or a venv of any name.
ARCHIVES = (".zip", ".7z", ".rar", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


class RefusedError(Exception):
    """Why an answer is not run, in words for the student."""


@dataclass(frozen=True)
class File:
    path: Path
    member: str | None = None  # If the path is a zip file.


@dataclass
class Copy:
    student: str
    root: Path
    files: dict[PurePosixPath, File] = field(default_factory=dict)
    notes: set[str] = field(default_factory=set)

    def read(self, name: PurePosixPath) -> bytes:
        file = self.files[name]
        try:
            self.refuse_unless_own(name, Path(os.path.realpath(file.path, strict=True)))
            data = start_of(file)
        except (OSError, *ZIP_ERRORS) as error:
            cause = error.strerror if isinstance(error, OSError) else "its zip file is unreadable"
            kind = "is a link that" if file.path.is_symlink() else ""
            raise RefusedError(f"{name} {kind}".strip() + f" cannot be read: {cause}") from None
        if len(data) > MOST_BYTES:
            raise RefusedError(f"{name} is larger than {MOST_BYTES >> 20} MB")
        return data

    def refuse_unless_own(self, name: PurePosixPath, target: Path) -> None:
        if not target.is_relative_to(self.root):
            raise RefusedError(f"{name} is a link to a file outside this copy")
        if any(map(is_left_out, target.relative_to(self.root).parts)):
            raise RefusedError(f"{name} is a link into solutions/, build/ or a hidden folder")
        if not target.is_file():
            raise RefusedError(f"{name} is not a plain file")


def start_of(file: File) -> bytes:
    if file.member is None:
        with file.path.open("rb") as plain:
            return plain.read(MOST_BYTES + 1)
    with zipfile.ZipFile(file.path) as archive, archive.open(file.member) as packed:
        return packed.read(MOST_BYTES + 1)


def is_left_out(name: str) -> bool:
    return name.startswith(".") or name.lower() in NEVER_ANSWERS


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(ARCHIVES) and path.is_file()


def add_archive(copy: Copy, path: Path, name: PurePosixPath) -> None:
    """A zip file counts as a folder. It is never unpacked, so its names and sizes do no harm."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
    except (OSError, *ZIP_ERRORS):
        members = None
    # Python cannot read just the start of what other methods have packed.
    methods = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    if members is None or any(each.compress_type not in methods for each in members):
        copy.notes.add("holds an archive that is no plain zip file: unpack it and grade again")
        return
    for member in members[: MOST_ENTRIES + 1]:
        inner = PurePosixPath(member.filename.replace("\\", "/").lstrip("/"))
        if member.filename.endswith("/") or any(map(is_left_out, inner.parts)):
            continue
        copy.files[name / inner] = File(path, member.filename)
        if inner.suffix.lower() == ".zip":
            copy.notes.add("holds a zip file in a zip file: unpack it and grade again")


def add_folder(copy: Copy) -> None:
    """Level by level, so that what a limit cuts off is the deepest. Follows no link to a folder."""
    folders, seen = deque([copy.root]), 0
    while folders and seen + len(copy.files) <= MOST_ENTRIES:
        try:
            for path in sorted(folders.popleft().iterdir()):
                name = PurePosixPath(path.relative_to(copy.root))
                if is_left_out(path.name):
                    continue
                if path.is_dir() and path.is_symlink():
                    copy.notes.add("holds a link to a folder, which was not followed")
                elif path.is_dir():
                    seen += 1
                    if not any(os.path.lexists(path / mark) for mark in MADE_BY_TOOLS):
                        folders.append(path)
                else:
                    copy.files[name] = File(path)
                    if is_archive(path):
                        add_archive(copy, path, name)
        except OSError as error:
            copy.notes.add(f"holds a folder that cannot be read: {error.strerror}")


def open_copy(student: str, path: Path) -> Copy:
    copy = Copy(student, Path(os.path.realpath(path)))
    if is_archive(path):
        add_archive(copy, copy.root, PurePosixPath())
    else:
        add_folder(copy)
    if len(copy.files) > MOST_ENTRIES:
        copy.notes.add(f"holds more than {MOST_ENTRIES:,} files, so some were not looked at")
    return copy


def is_submission(path: Path) -> bool:
    if path.name.startswith(".") or path.name == "__MACOSX":
        return False
    if path.suffix.lower() == ".cu" and path.is_file():
        warn(f"Left out {printable(path.name)}: put it in a folder named for its student.")
    if path.is_symlink() and not path.exists():
        return True
    return is_archive(path) or (path.is_dir() and not path.samefile(ROOT))


def one_submission(path: Path) -> dict[str, Path]:
    if not path.is_dir() and not is_archive(path):
        raise CourseError(f"{path} is neither a folder nor a zip file.")
    return {printable(path.stem if is_archive(path) else path.resolve().name): path}


def submissions(folder: Path) -> dict[str, Path]:
    """By the student's name, which is the folder's, or the zip file's without its ending."""
    if not folder.is_dir():
        advice = "Unpack it, and give the folder" if is_archive(folder) else "Give the one"
        raise CourseError(f"{folder} is not a folder. {advice} that holds the students' copies.")
    if any((folder / stage.name).is_dir() for stage in ROOT.glob("stage[0-9]*")):
        raise CourseError(
            f"{folder} is one copy of the course. Give the folder that holds it, or --one-student."
        )
    paths = [path for path in sorted(folder.iterdir()) if is_submission(path)]
    if not paths:
        raise CourseError(
            f"{folder} holds no copy. Put a folder or zip file in it for each student."
        )
    found: dict[str, Path] = {}
    for path in paths:
        name = printable(path.stem if is_archive(path) else path.name)
        while name in found:
            name += path.suffix or "+"
        found[name] = path
    return found
