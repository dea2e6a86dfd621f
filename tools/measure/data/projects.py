"""What a project's report shows of its own results: the grading/report.py in its folder."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Protocol, cast

from tools.base.errors import CourseError
from tools.base.paths import ROOT
from tools.measure.data.store import TopicData

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Project(Protocol):
    def pictures(self, topic: TopicData) -> Mapping[str, "Figure | bytes"]:
        """By file name."""

    def findings(self, topic: TopicData) -> Iterator[str]:
        """Blocks of Markdown, with their own headings."""


def of(topic: TopicData) -> Project:
    if not (ROOT / topic.id / "grading" / "report.py").exists():
        raise CourseError(
            f"{topic.id} keeps details, and has no grading/report.py to show them. If it was "
            "written for an earlier release, CHANGELOG.md says what to move."
        )
    return cast(Project, import_module(f"{topic.id}/grading/report".replace("/", ".")))
