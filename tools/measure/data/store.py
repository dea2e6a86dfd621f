"""The versioned JSON files of a stage's folder under results/, and loading them for a report."""

from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from tools.base.errors import CourseError
from tools.base.files import read_json
from tools.base.paths import REFERENCE
from tools.measure.data.description import StageDescription, TopicDescription, describe

VERSION = 1
MEASURE_AFRESH = "Undo the edit, or move it away and run `./course report` to measure afresh."
Record = dict[str, Any]


def data_file(root: Path, topic_id: str, kind: str) -> Path:
    """`kind` is check, bench or nsight."""
    topic = PurePath(topic_id)
    return root / topic.parent / "data" / f"{topic.name}.{kind}.json"


def stage_file(root: Path, stage_id: str) -> Path:
    return root / stage_id / "data" / "stage.json"


def read_record(path: Path) -> Record:
    """Empty when nothing was recorded."""
    if not path.exists():
        return {}
    try:
        record = read_json(path)
    except CourseError as error:
        raise CourseError(f"{error} {MEASURE_AFRESH}") from None
    if not isinstance(record, dict) or record.get("version") != VERSION:
        raise CourseError(f"{path} is not a result of version {VERSION}. {MEASURE_AFRESH}")
    return record


@dataclass(frozen=True)
class TopicData:
    id: str
    description: TopicDescription
    check: Record
    bench: Record
    nsight: Record
    # True for a file that stands in from results/reference/, as none was measured here.
    bench_borrowed: bool = False
    nsight_borrowed: bool = False

    @property
    def name(self) -> str:
        return PurePath(self.id).name

    @property
    def title(self) -> str:
        return str(self.check["title"])

    @property
    def steps(self) -> list[Record]:
        return list(self.check["steps"])

    @property
    def of_student(self) -> bool:
        return not self.check["solutions"]

    @property
    def is_project(self) -> bool:
        return bool(self.description.design)

    @property
    def details(self) -> dict[str, list[float]]:
        """What the benchmark kept of a step's output, for a project's pictures."""
        kept = (result.get("details", {}) for result in self.bench.get("results", []))
        return {name: values for details in kept for name, values in details.items()}


@dataclass(frozen=True)
class StageData:
    id: str
    title: str
    description: StageDescription
    topics: list[TopicData]

    @property
    def of_student(self) -> bool:
        return any(topic.of_student for topic in self.topics)


def was_measured(step: Record, record: Record) -> bool:
    """As it is now. A record names a step by the hash of its code, or by that of its whole file."""
    return record.get("sources", {}).get(step["id"]) in (step["source"], step.get("code", ""))


def measured_or_ours(root: Path, check: Record, kind: str) -> tuple[Record, bool]:
    """A measurement counts only while its step's source is the one that was last checked."""
    record = read_record(data_file(root, check["topic"], kind))
    current = {step["id"] for step in check["steps"] if was_measured(step, record)}
    results = [result for result in record.get("results", []) if result["id"] in current]
    if results:
        return {**record, "results": results}, False
    ours = {} if root == REFERENCE else read_record(data_file(REFERENCE, check["topic"], kind))
    return ours, bool(ours)


def load_topic(root: Path, topic_id: str) -> TopicData | None:
    check = read_record(data_file(root, topic_id, "check"))
    if not check:
        return None
    bench, bench_borrowed = measured_or_ours(root, check, "bench")
    nsight, nsight_borrowed = measured_or_ours(root, check, "nsight")
    description = describe(topic_id, TopicDescription)
    return TopicData(topic_id, description, check, bench, nsight, bench_borrowed, nsight_borrowed)


def load_stage(root: Path, stage_id: str) -> StageData:
    stage = read_record(stage_file(root, stage_id))
    if not stage:
        raise CourseError(f"{root / stage_id} holds no results. `./course report` measures them.")
    topics = [topic for topic in (load_topic(root, each) for each in stage["topics"]) if topic]
    topics.sort(key=lambda topic: not topic.description.headline)
    return StageData(stage_id, stage["title"], describe(stage_id, StageDescription), topics)


def recorded_stages(root: Path) -> list[str]:
    return sorted(path.parts[-3] for path in root.glob("*/data/stage.json"))
