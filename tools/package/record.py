"""What was put into a course folder, which is how an update tells our files from the student's."""

from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from tools.base import records
from tools.base.errors import CourseError
from tools.package.contents import Contents, Release

STATE = Path(".warpwise")
RECORD = STATE / "installed.json"
FORMAT = 1


@dataclass(frozen=True)
class Format:
    version: int


@dataclass(frozen=True)
class Record(records.Record):
    release: Release
    finished: bool
    files: dict[str, str]  # As of the last update that finished.
    others: dict[str, list[str]]  # Every other version of ours that may be in the folder.
    version: int = FORMAT

    def versions(self, path: str) -> set[str]:
        return {*self.others.get(path, []), *([self.files[path]] if path in self.files else [])}

    @property
    def paths(self) -> set[str]:
        return {*self.files, *self.others}

    def towards(self, contents: Contents, finished: bool) -> "Record":
        """Written before the first file too, so that what a killed update wrote is known."""
        files = contents.files if finished else self.files
        others = {}
        for path in sorted({*self.paths, *contents.files}):
            shipped = {contents.files[path]} if path in contents.files else set()
            if versions := (self.versions(path) | shipped) - {files.get(path)}:
                others[path] = sorted(versions)
        return replace(
            self, release=contents.release, finished=finished, files=files, others=others
        )

    def write(self, folder: Path) -> None:
        records.write(folder / RECORD, self)


def is_inside(path: str) -> bool:
    return not PurePath(path).is_absolute() and ".." not in PurePath(path).parts


def read(folder: Path) -> Record:
    file = folder / RECORD
    if not file.exists():
        return Record(Release("0", 0), False, {}, {})
    try:
        if records.read(Format, file).version <= FORMAT:
            record = records.read(Record, file)
            if not all(map(is_inside, record.paths)):
                raise CourseError(f"{file} names a path outside its folder.")
            return record
    except CourseError as error:
        raise CourseError(
            f"{error} It is damaged. Delete it and run `warpwise update`, which then keeps every "
            "file that it does not know for ours."
        ) from None
    raise CourseError(f"A newer warpwise wrote {file}. Install that one, and try again.")
