"""How a stage or a topic wants to be reported: the optional report.json in its grading/."""

import re
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from tools.base.errors import CourseError
from tools.base.files import read_json
from tools.base.paths import ROOT

SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
CHOICES = {"view": ("ladder", "separate", "sizes"), "rate": ("GB/s", "GFLOPS", "")}


@dataclass(frozen=True)
class StageDescription:
    about: str = ""
    overview: bool = False  # Open with every step's time and speed-up over the CPU.
    roofline: bool = False


@dataclass(frozen=True)
class TopicDescription:
    about: str = ""
    view: str = "ladder"
    rate: str = "GB/s"
    rates: dict[str, str] = field(default_factory=dict)  # For cases with another unit.
    peak: bool = True  # The GPU's memory or fp32 peak is what limits this problem.
    cases: dict[str, str] = field(default_factory=dict)
    size_label: str = "Size"
    counters: list[str] = field(default_factory=list)
    nsight: bool | str = True
    headline: bool = False  # First in its stage's report.
    bottlenecks: bool = False  # The student names each step's bottleneck.
    design: list[str] = field(default_factory=list)  # With it, a project: a page of its own.
    figure: str = ""  # A picture of the design, in the topic's figures/.
    items: str = "items"  # What the benchmark's items() counts.
    summary: list[dict[str, str]] = field(default_factory=list)  # Its rows in our summary.

    def rate_of(self, case: str) -> str:
        return self.rates.get(case, self.rate)

    def caption(self, case: str) -> str:
        """By default the case's name, with `2^20` as a power."""
        powers = re.sub(r"\^(\d+)", lambda power: power[1].translate(SUPERSCRIPTS), case)
        return self.cases.get(case, powers)


Description = TypeVar("Description", StageDescription, TopicDescription)


def describe(folder: str, kind: type[Description]) -> Description:
    path = ROOT / folder / "grading" / "report.json"
    given: dict[str, Any] = read_json(path) if path.exists() else {}
    known = [each.name for each in fields(kind)]
    for key, value in given.items():
        if key not in known:
            raise CourseError(f"{path}: unknown key '{key}'. The keys are {', '.join(known)}.")
        if key in CHOICES and value not in CHOICES[key]:
            raise CourseError(f"{path}: '{key}' must be one of {CHOICES[key]}.")
    if not set(given.get("rates", {}).values()) <= set(CHOICES["rate"]):
        raise CourseError(f"{path}: each of 'rates' must be one of {CHOICES['rate']}.")
    return kind(**given)
