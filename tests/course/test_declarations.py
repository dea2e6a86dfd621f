"""What a teacher who writes a topic is told about a slip."""

import subprocess

import pytest

from tests.grading.course import ROOT

TOPIC = 'warpwise_topic("Mine")\n'


def configure(course, root, declarations, check):
    files = {
        "CMakeLists.txt": f"""
            cmake_minimum_required(VERSION 3.22)
            project(mine NONE)
            include("{ROOT}/cmake/manifest.cmake")
            include("{ROOT}/cmake/course.cmake")
            add_subdirectory(stage5)""",
        "stage5/CMakeLists.txt": 'warpwise_stage("Five" mine)',
        "stage5/mine/CMakeLists.txt": declarations,
        f"stage5/mine/{check}": "",
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    command = [course.manifest["cmake"], "-S", root, "-B", root / "build"]
    return " ".join(subprocess.run(command, capture_output=True, text=True).stderr.split())


def test_a_topic_with_its_check_among_the_steps_is_sent_to_the_changelog(course, tmp_path):
    heading = "Upgrading a topic of your own"
    assert f'"{heading}" in CHANGELOG.md' in configure(course, tmp_path, TOPIC, "check.cpp")
    assert f"# {heading}\n" in (ROOT / "CHANGELOG.md").read_text()


@pytest.mark.parametrize("second", ["1_other", "2_first"])
def test_two_steps_cannot_share_a_name_or_a_number(course, tmp_path, second):
    steps = f'warpwise_step(1_first "A")\nwarpwise_step({second} "B")'
    errors = configure(course, tmp_path, TOPIC + steps, "grading/check.cpp")
    assert f"{second} has the name or the number of another step" in errors


@pytest.mark.parametrize(
    ("other", "compiles"), [("Step::kTiled", True), ("Step::kPadded", False), ("2", False)]
)
def test_a_step_compares_only_with_those_that_its_topic_declares(course, naive, other, compiles):
    source = f"""#include "topic_steps.h"
        using namespace warpwise;
        static_assert(Step::kNaive < {other});"""
    folders = [f"-I{ROOT}", f"-I{course.build / naive.topic}"]
    command = [course.manifest["cxx"], "-std=c++17", "-fsyntax-only", *folders, "-xc++", "-"]
    done = subprocess.run(command, input=source, capture_output=True, text=True)
    assert (done.returncode == 0) == compiles, done.stderr
