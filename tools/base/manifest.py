"""build/steps.json, in which CMake says what it found and what the stages declared."""

from dataclasses import dataclass, replace
from pathlib import Path

from tools.base.catalog import Benchmark, Course, Stage, Step, Topic
from tools.base.paths import ROOT


@dataclass(frozen=True)
class StageEntry:
    id: str
    title: str


@dataclass(frozen=True)
class TopicEntry:
    id: str
    stage: str
    title: str
    lesson: Path
    benchmark: Benchmark | None


@dataclass(frozen=True)
class Simulator:
    library: Path
    target: str  # Empty for one that was built elsewhere.


@dataclass(frozen=True)
class Manifest:
    cmake: Path
    cxx: Path
    nvcc: Path
    cuda_version: str
    cuda_library_dir: Path
    host_compiler: str
    gpu_architecture: str
    simulator: Simulator
    check_support: Path
    lacks: list[str]  # The libraries that the toolkit lacks,
    unbuildable: list[str]  # and the targets that need them.
    stages: list[StageEntry]
    topics: list[TopicEntry]
    steps: list[Step]  # With paths from the course's root.

    def course(self) -> Course:
        def topic(entry: TopicEntry) -> Topic:
            steps = tuple(
                replace(step, file=ROOT / step.file, solution=ROOT / step.solution)
                for step in self.steps
                if step.id.startswith(f"{entry.id}/")
            )
            return Topic(entry.id, entry.title, ROOT / entry.lesson, entry.benchmark, steps)

        def stage(entry: StageEntry) -> Stage:
            topics = (topic(each) for each in self.topics if each.stage == entry.id)
            return Stage(entry.id, entry.title, tuple(topics))

        return Course(tuple(each for each in map(stage, self.stages) if each.topics))
