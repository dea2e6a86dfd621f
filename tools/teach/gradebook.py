"""The marks as CSV and as JUnit XML, and writing them over nothing but our own earlier output."""

import csv
import hashlib
import io
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from tools.base.catalog import Step
from tools.base.errors import CourseError
from tools.base.files import locked, write_bytes
from tools.teach.judge import KEPT, Mark
from tools.teach.text import printable, spreadsheet_text

# Each total of the CSV file, with the statuses that it counts and its element in JUnit XML.
TOTALS = {
    "passed": (("passed",), None),
    "failed": (("failed", "compile-error", "refused"), "failure"),
    "not done": (("not-started", "missing"), "failure"),
    "skipped": (("skipped",), "skipped"),
    "not graded": (("ambiguous", "error"), "error"),
}
TOTAL_OF = {status: total for total, (statuses, _) in TOTALS.items() for status in statuses}
JUNIT_COUNTS = {"failures": "failure", "errors": "error", "skipped": "skipped"}


@dataclass
class Row:
    student: str
    notes: list[str]
    marks: dict[str, Mark] = field(default_factory=dict)

    def totals(self) -> dict[str, int]:
        counts = Counter(TOTAL_OF[mark.status] for mark in self.marks.values())
        return {total: counts[total] for total in TOTALS}


def as_csv(rows: Sequence[Row], steps: Sequence[Step]) -> bytes:
    """Excel needs the byte order mark to read UTF-8, and quotes keep a semicolon in its cell."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["student", *TOTALS, "steps", *(step.id for step in steps), "notes"])
    for row in rows:
        statuses = [row.marks[step.id].status for step in steps]
        name = spreadsheet_text(row.student)
        writer.writerow([name, *row.totals().values(), len(steps), *statuses, "; ".join(row.notes)])
    return text.getvalue().encode("utf-8-sig")


def add_case(suite: ElementTree.Element, student: str, step: Step, mark: Mark) -> None:
    case = ElementTree.SubElement(suite, "testcase", classname=student, name=step.id)
    if tag := TOTALS[TOTAL_OF[mark.status]][1]:
        result = ElementTree.SubElement(case, tag, message=printable(mark.summary))
        result.text = printable(f"{mark.summary}\n{mark.message}".strip(), keep_lines=True)
        if tag != "skipped":
            result.set("type", mark.status)


def as_junit(rows: Sequence[Row], steps: Sequence[Step]) -> bytes:
    suites = ElementTree.Element("testsuites", name="warpwise")
    for row in rows:
        suite = ElementTree.SubElement(suites, "testsuite", name=row.student)
        for step in steps:
            add_case(suite, row.student, step, row.marks[step.id])
        if row.notes:
            ElementTree.SubElement(suite, "system-out").text = "\n".join(row.notes)
    for element in (suites, *suites):
        for count, tag in {"tests": "testcase", **JUNIT_COUNTS}.items():
            element.set(count, str(len(element.findall(f".//{tag}"))))
    ElementTree.indent(suites)
    document: bytes = ElementTree.tostring(suites, "utf-8", xml_declaration=True)
    return document + b"\n"


def receipt(content: bytes) -> Path:
    """Exists once this command has written that content, to any file."""
    return KEPT / "written" / hashlib.sha256(content).hexdigest()


def refuse_to_replace(path: Path, option: str) -> None:
    if path.is_file() and (content := path.read_bytes()) and not receipt(content).exists():
        raise CourseError(
            f"{path} is not as grade-class left it: it was edited, or is another file. "
            f"It stays as it is. Move it away, or name another with {option}."
        )


def check_outputs(outputs: dict[str, Path], copies: Iterable[Path]) -> None:
    """Before the long part, so that a slip costs no wait."""
    targets = {option: path.resolve() for option, path in outputs.items()}
    if len(set(targets.values())) < len(targets):
        raise CourseError(f"{' and '.join(outputs)} name the same file. Give each its own.")
    roots = [Path(os.path.realpath(copy)) for copy in copies]
    for option, target in targets.items():
        path = outputs[option]
        if any(map(target.is_relative_to, roots)):
            raise CourseError(f"{path} is in a student's copy. Name another place with {option}.")
        refuse_to_replace(path, option)
        folder = next(parent for parent in target.parents if parent.exists())
        is_device = path.exists() and not path.is_file()
        if not is_device and not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise CourseError(f"Cannot write in {folder}. Name another place with {option}.")


def save(outputs: dict[str, Path], contents: Sequence[bytes]) -> None:
    with locked(KEPT / "written.lock"):
        for option, path in outputs.items():
            refuse_to_replace(path, option)  # It may have been edited while we graded.
        for path, content in zip(outputs.values(), contents, strict=True):
            write_bytes(receipt(content), b"")
            write_bytes(path, content)
