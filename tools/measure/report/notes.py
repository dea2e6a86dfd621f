"""The student's own words. A command creates these files once, and after that only reads them."""

import re
from pathlib import Path, PurePath

from tools.base.files import read_text, write_if_absent
from tools.base.paths import REFERENCE
from tools.measure.data.store import StageData, TopicData

COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
HEADING = re.compile(r"^(?=##?\s)", re.MULTILINE)
ENTRY = re.compile(
    r"[-*+\s]*[`*]*(?:step\s*)?(\d+)(?:[ _]\w[\w ]*)?[`*]*\s*[:\uff1a][`*]*(.*)", re.I
)
# Without a colon, as in `4. …`, `4) …`, `Step 3 - …` or a heading. Not a figure such as 2.5 or
# 3 - 4, and not indented, as a list inside an entry is.
LOOSE_ENTRY = re.compile(
    r"(?:[-*+#]+ *)?[`*]*(?:step *)?(\d+)(?:_\w+)?[`*]*"
    r"(?:[.)](?!\d)|[\u3001\uff09\uff0e]| +[-\u2013\u2014](?! *\d)| *$)[`*]*(.*)",
    re.I,
)
NAMED_ENTRY = re.compile(
    r"[-*+#\s]*[`*]*(?:step *|(?=\d+_))(\d+)(?:_\w+)?[`*]* +[-\u2013\u2014](.*)", re.I
)

NOTES_TEMPLATE = """\
<!--
Your notes on {title}, in Markdown. `./course report` puts them after the findings of the
stage's report, and never changes this file. What did you expect, what did you find, and why?
-->
"""
PROJECT_TEMPLATE = """\
<!--
Your notes on the project {name}, in Markdown. `./course report` puts them on the project's page,
and never changes this file.
-->

## Design

<!-- What does a thread do, and a block? Where does the data live? Why? -->

## Conclusion

<!-- What did you expect, and what did you find? What limits it now? What did not help? -->
"""
BOTTLENECKS_TEMPLATE = """\
<!--
After each colon, name your kernel's bottleneck and the evidence for it, from its row in the
report: memory bound (and at which level), compute bound, latency bound or balanced.
`./course report` puts your words in that row, and never changes this file.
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
    for topic in stage.begun:
        if topic.is_project:
            template = PROJECT_TEMPLATE.format(name=topic.name)
            write_if_absent(project_file(root, topic), template.encode())
        if topic.description.bottlenecks:
            lines = "".join(f"- {PurePath(step.id).name}:\n" for step in topic.steps)
            write_if_absent(bottlenecks_file(root, topic), (BOTTLENECKS_TEMPLATE + lines).encode())


def words_in(path: Path) -> str:
    return COMMENT.sub("", read_text(path)).strip() if path.exists() else ""


def preface(root: Path, of_student: bool) -> str:
    """For our words in a report on another machine, whose figures may not bear them out."""
    is_elsewhere = not of_student and root != REFERENCE
    return "*We wrote these about our measurements on an H100.*\n\n" if is_elsewhere else ""


def project_words(path: Path) -> tuple[str, str, str]:
    """What stands under the heading Design, under Conclusion, and anywhere else."""
    kept: dict[str, list[str]] = {"design": [], "conclusion": [], "": []}
    for section in HEADING.split(words_in(path)):
        heading, _, body = section.partition("\n")
        name = heading.strip("#: \t").lower().removesuffix("s") if HEADING.match(section) else ""
        if name and name in kept:
            kept[name].append(body)
        else:
            kept[""].append(section)
    design, conclusion, others = ("".join(parts).strip() for parts in kept.values())
    return design, conclusion, others


def parse_bottlenecks(text: str, step_ids: list[str]) -> dict[str, str]:
    """An entry starts with its step's number or name, and runs to the next entry."""
    by_number = {PurePath(each).name.split("_")[0]: each for each in step_ids}
    entries: dict[str, list[str]] = {}
    words: list[str] = []
    for line in text.splitlines():
        entry = ENTRY.fullmatch(line) or NAMED_ENTRY.fullmatch(line) or LOOSE_ENTRY.fullmatch(line)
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


def unanswered(root: Path, topic: TopicData) -> set[str]:
    """The steps whose bottlenecks the student has yet to name."""
    answers = bottlenecks_of(root, topic)
    return set() if answers is None else {s.id for s in topic.steps if not answers.get(s.id)}
