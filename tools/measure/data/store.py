"""The versioned JSON files of a stage's folder under results/, and loading them for a report."""

import math
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import TypeVar

from tools.base import records
from tools.base.errors import CourseError
from tools.base.files import read_json
from tools.base.paths import REFERENCE
from tools.measure.data.description import StageDescription, TopicDescription, describe
from tools.measure.data.formats import (
    NO_EVIDENCE,
    NO_TIMINGS,
    VERSION,
    Check,
    CheckedStep,
    Evidence,
    Measurement,
    StageListing,
    Stored,
    Timings,
)

MEASURE_AFRESH = "Undo the edit, or move it away and run `./course report` to measure afresh."

File = TypeVar("File", bound=Stored)
Measured = TypeVar("Measured", Timings, Evidence)


def data_file(root: Path, topic_id: str, kind: str) -> Path:
    """`kind` is check, bench or nsight."""
    topic = PurePath(topic_id)
    return root / topic.parent / "data" / f"{topic.name}.{kind}.json"


def stage_file(root: Path, stage_id: str) -> Path:
    return root / stage_id / "data" / "stage.json"


def read_stored(kind: type[File], path: Path) -> File | None:
    """None when nothing was recorded."""
    if not path.exists():
        return None
    try:
        stored = read_json(path)
        if not isinstance(stored, dict) or stored.get("version") != VERSION:
            raise CourseError(f"{path} is not a result of version {VERSION}.")
        return records.from_json(kind, stored, path)
    except CourseError as error:
        raise CourseError(f"{error} {MEASURE_AFRESH}") from None


@dataclass(frozen=True)
class TopicData:
    id: str
    description: TopicDescription
    check: Check
    bench: Timings
    nsight: Evidence
    # True for a file that stands in from results/reference/, as none was measured here.
    bench_borrowed: bool = False
    nsight_borrowed: bool = False

    @property
    def name(self) -> str:
        return PurePath(self.id).name

    @property
    def title(self) -> str:
        return self.check.title

    @property
    def steps(self) -> list[CheckedStep]:
        return self.check.steps

    @property
    def of_student(self) -> bool:
        return not self.check.solutions

    @property
    def is_project(self) -> bool:
        return bool(self.description.design)

    @property
    def details(self) -> dict[str, list[float]]:
        """What the benchmark kept of a step's output, for a project's pictures."""
        return {
            name: [math.nan if value is None else value for value in values]
            for result in self.bench.results
            for name, values in (result.details or {}).items()
        }


@dataclass(frozen=True)
class StageData:
    id: str
    title: str
    description: StageDescription
    topics: list[TopicData]

    @property
    def of_student(self) -> bool:
        return any(topic.of_student for topic in self.topics)


def was_measured(step: CheckedStep, record: Measurement) -> bool:
    """As it is now. A record names a step by the hash of its code, or by that of its whole file."""
    return record.sources.get(step.id) in (step.source, step.code or "")


def measured_or_ours(root: Path, check: Check, kind: str, empty: Measured) -> tuple[Measured, bool]:
    """A measurement counts only while its step's source is the one that was last checked."""

    def stored_in(folder: Path) -> Measured:
        return read_stored(type(empty), data_file(folder, check.topic, kind)) or empty

    own = stored_in(root)
    current = {step.id for step in check.steps if was_measured(step, own)}
    if results := [result for result in own.results if result.id in current]:
        return replace(own, results=results), False
    ours = empty if root == REFERENCE else stored_in(REFERENCE)
    return ours, bool(ours)


def load_topic(root: Path, topic_id: str) -> TopicData | None:
    check = read_stored(Check, data_file(root, topic_id, "check"))
    if not check:
        return None
    bench, bench_borrowed = measured_or_ours(root, check, "bench", NO_TIMINGS)
    nsight, nsight_borrowed = measured_or_ours(root, check, "nsight", NO_EVIDENCE)
    description = describe(topic_id, TopicDescription)
    return TopicData(topic_id, description, check, bench, nsight, bench_borrowed, nsight_borrowed)


def load_stage(root: Path, stage_id: str) -> StageData:
    stage = read_stored(StageListing, stage_file(root, stage_id))
    if not stage:
        raise CourseError(f"{root / stage_id} holds no results. `./course report` measures them.")
    topics = [topic for topic in (load_topic(root, each) for each in stage.topics) if topic]
    topics.sort(key=lambda topic: not topic.description.headline)
    return StageData(stage_id, stage.title, describe(stage_id, StageDescription), topics)


def recorded_stages(root: Path) -> list[str]:
    return sorted(path.parts[-3] for path in root.glob("*/data/stage.json"))
