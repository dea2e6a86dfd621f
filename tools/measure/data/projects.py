"""What a project's report shows of its own results: the grading/report.py in its folder."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, cast

from tools.base.errors import CourseError
from tools.base.paths import ROOT
from tools.measure.data.store import StageData, TopicData

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Project(Protocol):
    PICTURES: tuple[str, ...]  # All that pictures() may give.

    def pictures(self, topic: TopicData) -> Mapping[str, "Figure | bytes"]:
        """By file name."""

    def findings(self, topic: TopicData) -> Iterator[str]:
        """Blocks of Markdown, the first of them a heading."""


def has_pictures(topic: TopicData) -> bool:
    return (ROOT / topic.id / "grading" / "report.py").exists()


def paged(root: Path, stage: StageData) -> list[TopicData]:
    """The projects that are begun, and those whose page from an earlier run would go stale."""
    projects = [topic for topic in stage.topics if topic.is_project]
    return [each for each in projects if each.is_begun or (root / each.id / "README.md").exists()]


def of(topic: TopicData) -> Project:
    if not has_pictures(topic):
        raise CourseError(
            f"{topic.id} keeps details, and has no grading/report.py to show them. If it was "
            "written for an earlier release, CHANGELOG.md says what to move."
        )
    return cast(Project, import_module(f"{topic.id}/grading/report".replace("/", ".")))
