"""The student's own words. A command creates these files once, and after that only reads them."""

import re
from pathlib import Path, PurePath

from tools.base.files import read_text, write_if_absent
from tools.base.paths import REFERENCE
from tools.measure.data.store import StageData, TopicData

COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
ENTRY = re.compile(
    r"[-*+\s]*[`*]*(?:step\s*)?(\d+)(?:[ _]\w[\w ]*)?[`*]*\s*[:\uff1a][`*]*(.*)", re.I
)

NOTES_TEMPLATE = """\
<!--
Your notes on {title}, in Markdown. `./course report` puts them at the end of the stage's
report, and never changes this file. What did you expect, what did you measure, and why?
-->
"""
PROJECT_TEMPLATE = """\
<!--
Your notes on the project {name}, in Markdown. `./course report` puts them on the project's page,
and never changes this file. How does your design differ from the lesson's? What did you expect,
what did you measure, and what did you try that did not help?
-->
"""
BOTTLENECKS_TEMPLATE = """\
<!--
After each colon, name the version's bottleneck (memory, compute or latency bound) and the
evidence for it, from the Nsight Compute table in the report. `./course report` puts your words
in that table, and never changes this file.
-->

"""


def notes_file(root: Path, stage: StageData) -> Path:
    return (root if stage.of_student else REFERENCE) / "notes" / f"{stage.id}.md"


def bottlenecks_file(root: Path, topic: TopicData) -> Path:
    return (root if topic.of_student else REFERENCE) / "notes" / f"{topic.name}_bottlenecks.md"


def project_file(root: Path, topic: TopicData) -> Path:
    return (root if topic.of_student else REFERENCE) / "notes" / f"{topic.name}.md"


def offer_templates(root: Path, stage: StageData) -> None:
    if not stage.of_student:
        return
    write_if_absent(notes_file(root, stage), NOTES_TEMPLATE.format(title=stage.id).encode())
    for topic in stage.topics:
        if topic.is_project:
            template = PROJECT_TEMPLATE.format(name=topic.name)
            write_if_absent(project_file(root, topic), template.encode())
        if topic.description.bottlenecks:
            lines = "".join(f"- {PurePath(step.id).name}:\n" for step in topic.steps)
            write_if_absent(bottlenecks_file(root, topic), (BOTTLENECKS_TEMPLATE + lines).encode())


def words_in(path: Path) -> str:
    return COMMENT.sub("", read_text(path)).strip() if path.exists() else ""


def parse_bottlenecks(text: str, step_ids: list[str]) -> dict[str, str]:
    """An entry starts with its step's number or name and a colon, and runs to the next entry."""
    by_number = {PurePath(each).name.split("_")[0]: each for each in step_ids}
    entries: dict[str, list[str]] = {}
    words: list[str] = []
    for line in text.splitlines():
        entry = ENTRY.fullmatch(line)
        if entry and entry[1] in by_number:
            words = entries.setdefault(by_number[entry[1]], [])
            words += entry[2].split()
        else:
            words += line.split()
    return {step_id: " ".join(words) for step_id, words in entries.items()}


def bottlenecks_of(root: Path, topic: TopicData) -> dict[str, str] | None:
    if not topic.description.bottlenecks:
        return None
    step_ids = [step.id for step in topic.steps]
    return parse_bottlenecks(words_in(bottlenecks_file(root, topic)), step_ids)
