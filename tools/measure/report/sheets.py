"""Writing a report's CSV files, which a student may since have edited in a spreadsheet."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from tools.base import records
from tools.base.console import warn
from tools.base.errors import CourseError
from tools.base.files import keep_copy, write_text
from tools.base.paths import REFERENCE, shown
from tools.package.contents import fingerprint


def write_sheets(folder: Path, sheets: Mapping[str, str]) -> None:
    """data/.sheets has the fingerprint of each as it was written. One that differs is kept."""
    if not folder.is_relative_to(REFERENCE):  # git keeps those.
        keep_edited(folder, sheets)
    for name, text in sheets.items():
        if text:
            write_text(folder / name, text)
        else:  # What an earlier run wrote is of other code.
            (folder / name).unlink(missing_ok=True)


def keep_edited(folder: Path, sheets: Mapping[str, str]) -> None:
    record = folder / "data" / ".sheets"
    before: dict[str, str] = {}
    with suppress(OSError, CourseError):
        before = records.read(dict[str, str], record)
    now = {name: fingerprint(text.encode()) for name, text in sheets.items()}
    for name in sheets:
        path = folder / name
        if path.is_file() and fingerprint(found := path.read_bytes()) not in (
            before.get(name),
            now[name],
        ):
            copy = keep_copy(path, found)
            warn(f"{shown(path)} may hold edits of yours, so it is kept as {copy.name}.")
    records.write(record, before | now)
