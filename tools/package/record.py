"""What was put into a course folder, which is how an update tells our files from the student's."""

from dataclasses import asdict, dataclass
from pathlib import Path, PurePath

from tools.base.errors import CourseError
from tools.base.files import read_json, write_json
from tools.package.contents import Contents, Release

STATE = Path(".warpwise")
RECORD = STATE / "installed.json"
FORMAT = 1
FIRST_RELEASE = Path(__file__).with_name("release-0.1.0.json")  # It kept no record of its own.


@dataclass(frozen=True)
class Record:
    release: Release
    finished: bool
    files: dict[str, str]  # As of the last update that finished.
    others: dict[str, list[str]]  # Every other version of ours that may be in the folder.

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
        return Record(contents.release, finished, files, others)

    def write(self, folder: Path) -> None:
        write_json(folder / RECORD, {"version": FORMAT, **asdict(self)})


def is_inside(path: str) -> bool:
    return not PurePath(path).is_absolute() and ".." not in PurePath(path).parts


def read(folder: Path) -> Record:
    file = folder / RECORD
    if not file.exists():
        files = read_json(FIRST_RELEASE) if (folder / "tools").exists() else {}
        return Record(Release("0.1.0", 0), False, files, {})
    try:
        stored = read_json(file)
        if stored["version"] <= FORMAT:
            release = Release(str(stored["release"]["number"]), int(stored["release"]["committed"]))
            files = {path: str(each) for path, each in stored["files"].items()}
            others = {path: list(map(str, each)) for path, each in stored["others"].items()}
            record = Record(release, bool(stored["finished"]), files, others)
            if not all(map(is_inside, record.paths)):
                raise ValueError(file)
            return record
    except (CourseError, KeyError, TypeError, ValueError, AttributeError):
        raise CourseError(
            f"{file} is damaged. Delete it and run `warpwise update`, which then keeps every "
            "file that it does not know for ours."
        ) from None
    raise CourseError(f"A newer warpwise wrote {file}. Install that one, and try again.")
