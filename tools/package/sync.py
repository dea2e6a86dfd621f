"""Bringing a folder to the package's release. A file is replaced only if it is provably ours."""

import glob
import os
import sys
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path

from tools.base.errors import CourseError
from tools.base.files import locked
from tools.package import record
from tools.package.contents import Contents, fingerprint
from tools.package.record import STATE, Record

OURS = STATE / "ours"
ENTRY = "course"
STAND_IN = Path(__file__).with_name("stand_in.py")
NOT_A_FILE = "not a file"


@dataclass
class Changes:
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # Changed by the student, and by us.
    kept_dropped: list[str] = field(default_factory=list)  # Changed by them, dropped by us.


def found_at(file: Path) -> str | None:
    """The fingerprint of what is there. A link or a folder is always the student's."""
    if file.is_symlink():
        return NOT_A_FILE
    if file.is_file():
        return fingerprint(file.read_bytes())
    nearest = next(each for each in (file, *file.parents) if os.path.lexists(each))
    return None if nearest != file and nearest.is_dir() else NOT_A_FILE


def place(file: Path, data: bytes) -> None:
    """In one move, with its mode, and dated now, so that whatever was built from it is stale."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(".warpwise-draft")  # One name, so the next run uses up a killed one's.
    draft.unlink(missing_ok=True)
    draft.write_bytes(data)
    if data.startswith(b"#!"):
        mode = draft.stat().st_mode
        draft.chmod(mode | (mode & 0o444) >> 2)
    draft.replace(file)


def remove(file: Path, folder: Path) -> None:
    file.unlink(missing_ok=True)
    if file.suffix == ".py":  # What Python made of it would keep its folder alive.
        for compiled in file.parent.glob(f"__pycache__/{glob.escape(file.stem)}.*.pyc"):
            remove(compiled, folder)
    for parent in file.relative_to(folder).parents[:-1]:
        with suppress(OSError):  # It holds something else.
            (folder / parent).rmdir()


def lend_packages(folder: Path, contents: Contents) -> None:
    """So that ./course finds the installation's Python packages, and downloads none again."""
    python = f"python{sys.version_info.major}.{sys.version_info.minor}"
    line = f"import sys; sys.path.append({str(contents.root.parents[1])!a})\n"
    notes = {
        Path(".venv", "lib", python, "site-packages", "warpwise.pth"): line.encode(),
        STATE / "python": os.fsencode(sys.executable),
        STATE / ".gitignore": f"*\n!{record.RECORD.name}\n".encode(),
    }
    for path, data in notes.items():
        if found_at(folder / path) != fingerprint(data):
            place(folder / path, data)


@dataclass(frozen=True)
class Update:
    contents: Contents
    folder: Path
    before: Record

    def is_ours(self, path: str, found: str | None) -> bool:
        if path == ENTRY and found == fingerprint(STAND_IN.read_bytes()):
            return True
        return found in {None, self.contents.files.get(path), *self.before.versions(path)}

    def is_due(self, path: str) -> bool:
        found = found_at(self.folder / path)
        return found != self.contents.files.get(path) and self.is_ours(path, found)

    def ours(self, path: str) -> bytes:
        return (self.contents.root / path).read_bytes()

    def carry_out(self, path: str, changes: Changes) -> None:
        file = self.folder / path
        data = self.ours(path) if path in self.contents.files else None
        if not self.is_due(path):  # Again, as an editor may have saved it meanwhile.
            return
        if data is None:
            remove(file, self.folder)
            changes.removed.append(path)
        else:
            (changes.updated if file.exists() else changes.added).append(path)
            place(file, data)

    def replace_files(self, due: list[str], changes: Changes) -> None:
        """./course is a stand-in from first to last, so that no command runs a mix of releases."""
        entry = self.folder / ENTRY
        had_entry = entry.exists()
        guarded = self.is_ours(ENTRY, found_at(entry))
        if guarded:
            place(entry, STAND_IN.read_bytes())
        dropped = [path for path in due if path not in self.contents.files]
        for path in dropped:  # First, as a folder of ours may take a file's name, or the reverse.
            self.carry_out(path, changes)
        for path in self.contents.files:
            if path != ENTRY:
                self.carry_out(path, changes)
        if guarded:
            place(entry, self.ours(ENTRY))
            if ENTRY in due:
                (changes.updated if had_entry else changes.added).append(ENTRY)

    def set_ours_aside(self, changes: Changes) -> None:
        """Our version of each file that the student changed, if it is not the one they had."""
        for path in sorted({*self.contents.files, *self.before.files}):
            new, aside = self.contents.files.get(path), self.folder / OURS / path
            if new == self.before.files.get(path) or found_at(self.folder / path) in (new, None):
                continue
            if new is not None:
                place(aside, self.ours(path))
                changes.kept.append(path)
            elif (self.folder / path).is_file():
                changes.kept_dropped.append(path)


def refuse_downgrade(contents: Contents, folder: Path, before: Record) -> None:
    if contents.release.is_older_than(before.release):
        raise CourseError(
            f"{folder} holds release {before.release}, and this warpwise is older: "
            f"{contents.release}. Install the newer one, or go back with: "
            "warpwise update --allow-older"
        )


def sync(contents: Contents, folder: Path, allow_older: bool = False) -> Changes:
    changes = Changes()
    with locked(folder / STATE / "lock"):
        before = record.read(folder)
        if not allow_older:
            refuse_downgrade(contents, folder, before)
        lend_packages(folder, contents)
        update = Update(contents, folder, before)
        if due := list(filter(update.is_due, {*contents.files, *before.paths})):
            before.towards(contents, finished=False).write(folder)
            # A file that changed under a running compiler would look older than its object.
            build = folder / "build"
            with locked(build / "build.lock") if build.is_dir() else nullcontext():
                update.replace_files(sorted(due), changes)
        update.set_ours_aside(changes)
        after = before.towards(contents, finished=True)
        if due or after != before:
            after.write(folder)
    return changes
