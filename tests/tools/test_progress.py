"""A stage that is complete with its core and one topic of each choice."""

from pathlib import Path

import pytest

from tools.base import records
from tools.base.catalog import Course, Stage, Step, Topic
from tools.base.manifest import Manifest
from tools.learn import progress

CHOICES = {
    "early/1": "",  # an elective that is no choice
    "base/1": "",
    "wide/1": "advanced topic",
    "deep/1": "advanced topic",
    "cats/1": "project",
    "dogs/1": "project",
    "dogs/2": "project",
    "dogs/3": "",
}
STEPS = [
    Step(f"stage/{name}", "", name == "base/1", Path(), Path(), "", "", choice=choice)
    for name, choice in CHOICES.items()
]
STAGE = Stage("stage", "", (Topic("stage/all", "", Path(), None, tuple(STEPS)),))


def statuses(passed):
    names = {f"stage/{name}" for name in passed.split()}
    return {step: "passed" if step.id in names else "not-started" for step in STEPS}


@pytest.mark.parametrize(
    ("passed", "goal"),
    [
        ("", "Complete it with the core, one advanced topic and one project"),
        ("base/1 dogs/1", "Complete it with the core ✓, one advanced topic and one project"),
        ("wide/1 deep/1", "Complete it with the core, one advanced topic ✓ and one project"),
        (
            "base/1 deep/1 dogs/1 dogs/2",
            "Complete: the core ✓, one advanced topic ✓ and one project ✓",
        ),
    ],
)
def test_the_goal_marks_what_is_done(passed, goal):
    assert progress.stage_goal(STAGE, statuses(passed)) == goal


@pytest.mark.parametrize(
    ("passed", "following"),
    [
        ("", "base/1"),
        ("base/1", "wide/1"),
        ("base/1 deep/1", "cats/1"),
        ("base/1 deep/1 dogs/1", "dogs/2"),
        ("base/1 deep/1 dogs/1 dogs/2", "early/1"),
    ],
)
def test_open_choices_come_after_the_core_and_before_electives(monkeypatch, passed, following):
    monkeypatch.setattr(progress, "known_status", statuses(passed).get)
    assert progress.next_step(STEPS).id == f"stage/{following}"


@pytest.mark.parametrize(
    ("passed", "last", "words"),
    [
        ("base/1 deep/1", "deep/1", ""),
        ("base/1 deep/1 cats/1", "cats/1", "stage is complete. `./course report stage` writes"),
        ("base/1 deep/1 cats/1 early/1", "early/1", ""),
        ("base/1 deep/1 cats/1 later", "cats/1", "Every stage is complete; electives remain."),
        (" ".join([*CHOICES, "later"]), "early/1", "Every step is done. `./course report` writes"),
    ],
)
def test_the_end_of_a_stage_or_the_course_names_the_report(monkeypatch, passed, last, words):
    later = Step("later/topic/1", "", True, Path(), Path(), "", "")
    course = Course(
        (STAGE, Stage("later", "", (Topic("later/topic", "", Path(), None, (later,)),)))
    )
    known = statuses(passed) | {later: "passed" if "later" in passed else "failed"}
    monkeypatch.setattr(progress, "known_status", known.get)
    said = progress.milestone(course, course.step(last))
    assert said.startswith(words) and bool(said) == bool(words)


def test_the_build_declares_stage_4s_choices(build_folder):
    course = records.read(Manifest, build_folder / "steps.json").course()
    choices = {topic.name: topic.steps[0].choice for topic in course.topics}
    assert (choices["libraries"], choices["multi_gpu"]) == ("", "advanced topic")
    assert {step.stage for step in course.steps if step.choice} == {"stage4_projects"}


def test_a_step_that_could_not_be_judged_is_not_done(monkeypatch):
    known = {step: "skipped" if step.core else "passed" for step in STEPS}
    monkeypatch.setattr(progress, "known_status", known.get)
    assert progress.stage_parts(STAGE, known)["the core"] is False
    assert progress.next_step(STEPS).id == "stage/base/1"
