"""The grader's verdicts: how each status is shown, and what was last said of a step."""

import hashlib
from pathlib import Path
from typing import Any, NamedTuple

from tools.base.catalog import Step
from tools.base.errors import CourseError
from tools.base.files import read_json
from tools.base.paths import BUILD
from tools.learn import skeleton

Verdict = dict[str, Any]


class Look(NamedTuple):
    mark: str
    words: str
    style: str


LOOKS = {
    "passed": Look("✓", "passed", "green"),
    "failed": Look("✗", "failed", "red"),
    "compile-error": Look("✗", "does not compile", "red"),
    "skipped": Look("–", "skipped", "yellow"),
    "not-started": Look("·", "not started", "dim"),
    "unchecked": Look("?", "edited, not checked", "cyan"),
}


def is_done(status: str) -> bool:
    """A step that this machine cannot grade holds nobody up."""
    return status in ("passed", "skipped")


def verdict_file(step: Step) -> Path:
    return BUILD / "verdicts" / f"{step.id}.json"


def known_verdict(step: Step) -> Verdict | None:
    """The last verdict, if it was given on what the step's file holds now."""
    try:
        verdict: Verdict = read_json(verdict_file(step))
        if "source_sha256" in verdict:
            holds = verdict["source_sha256"] == hashlib.sha256(step.file.read_bytes()).hexdigest()
        else:  # Version 0.1 wrote no digest.
            holds = verdict_file(step).stat().st_mtime > step.file.stat().st_ctime
    except (OSError, CourseError):  # Grading again mends a verdict that is cut short.
        return None
    return verdict if holds else None


def known_status(step: Step) -> str:
    """Without grading: the last verdict, unless the file has changed since."""
    if not skeleton.is_started(step):
        return "not-started"
    verdict = known_verdict(step)
    return str(verdict["status"]) if verdict else "unchecked"
