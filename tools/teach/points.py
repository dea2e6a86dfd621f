"""What each step is worth, from the teacher's file of weights."""

import re
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path

from tools.base.catalog import Course, Step
from tools.base.errors import CourseError
from tools.base.files import read_text

Weights = Mapping[Step, Decimal]

# As typed, or as a spreadsheet saves two columns.
ENTRY = re.compile(r'"?([^\s",;:=]+)"?[\s,;:=]+"?(\d{1,6}(?:\.\d{1,6})?)"?[\s,;]*')
HEADING = re.compile(r'"?(step|topic|name)s?"?[\s,;]+"?(point|weight)s?"?[\s,;]*', re.IGNORECASE)


def read_weights(path: Path, course: Course) -> Weights:
    """A stage or a topic gives that much to each of its steps. The narrowest line wins."""
    lines: dict[tuple[Step, ...], Decimal] = {}
    for number, line in enumerate(read_text(path).splitlines(), 1):
        text = line.partition("#")[0].strip()
        if not text.strip(",;") or HEADING.fullmatch(text):
            continue
        try:
            if not (entry := ENTRY.fullmatch(text)):
                raise CourseError("A line is a step, a topic or a stage, and points: hello/1, 2.5")
            steps = tuple(course.select_steps([entry[1]]))
            if steps in lines:
                raise CourseError(f"An earlier line gives points to '{entry[1]}' too.")
        except CourseError as error:
            raise CourseError(f"{path}:{number}: {error}") from None
        lines[steps] = Decimal(entry[2])
    if not lines:
        raise CourseError(f"{path} gives no step any points. Write lines such as: hello/1, 2.5")
    return {step: lines[steps] for steps in sorted(lines, key=len, reverse=True) for step in steps}


def plain(points: Decimal) -> float:
    """For a file, which should hold 3 and not 3.0."""
    return int(points) if points == int(points) else float(points)
