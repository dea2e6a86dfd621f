"""What each project's report shows of its own results: a module for each, named as its folder."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Protocol, cast

from tools.measure.data.store import TopicData

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Project(Protocol):
    def pictures(self, topic: TopicData) -> Mapping[str, "Figure | bytes"]:
        """By file name."""

    def findings(self, topic: TopicData) -> Iterator[str]:
        """Blocks of Markdown, with their own headings."""


def named(name: str) -> Project:
    return cast(Project, import_module(f"{__name__}.{name}"))
