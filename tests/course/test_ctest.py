"""Plain cmake and ctest, in a copy of the course whose every path holds spaces.

Its files are dated in the future, as in an archive from another time zone.
"""

import json
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from tests.grading.course import ROOT

NAIVE = "stage2_memory/matmul/1_naive"
TILED = "stage2_memory/matmul/2_tiled"
TOPICS = ["stage1_basics/hello", "stage2_memory/matmul", "stage2_memory/transpose"]
TOMORROW = int(time.time()) + 24 * 3600


class Checkout:
    def __init__(self, course, folder):
        self.course = course
        self.root = folder / "my course"
        self.build = folder / "my build"
        self.simulator = folder / "my libraries" / "libwarpsim.so"
        self.root.mkdir()
        self.simulator.parent.mkdir()
        shutil.copy(course.manifest["simulator"]["library"], self.simulator)
        runtime = self.simulator.with_name("libcudart.so")
        runtime.symlink_to(course.manifest["cudart"])
        (runtime.parent / f"{runtime.name}.{course.manifest['cuda_version'][:2]}").symlink_to(
            runtime
        )
        shutil.copy(ROOT / "CMakeLists.txt", self.root)
        stages = [path.name for path in ROOT.glob("stage*")]
        for name in ["cmake", "common", "simulator/include", "solutions", *stages]:
            shutil.copytree(ROOT / name, self.root / name)
        for path in self.root.rglob("*"):
            os.utime(path, (TOMORROW, TOMORROW))
        self.skeletons = {
            step.id: course.skeleton(step.solution) for step in course.steps if step.topic in TOPICS
        }

        options = [
            f"-DWARPWISE_SIMULATOR={self.simulator}",
            f"-DWARPWISE_TOPICS={';'.join(TOPICS)}",
            f"-DCMAKE_CUDA_COMPILER={course.manifest['nvcc']}",
            f"-DCUDA_cudart_LIBRARY={runtime}",
            *course.header_options(),
        ]
        command = [course.manifest["cmake"], "-S", self.root, "-B", self.build, *options]
        subprocess.run(command, check=True)
        files = (path for path in self.root.rglob("*") if path.is_file())
        self.left_in_the_future = {path for path in files if path.stat().st_mtime == TOMORROW}

    def write(self, step_id, text):
        (self.root / f"{step_id}.cu").write_text(text)

    def solve(self, step_id):
        self.write(step_id, self.course.step(step_id).solution.read_text())

    def ctest(self, *arguments):
        """Returns each test's result by name, and the output."""
        ctest = Path(self.course.manifest["cmake"]).with_name("ctest")
        command = [ctest, "--test-dir", self.build, "-j2", "--output-on-failure", *arguments]
        output = subprocess.run(command, capture_output=True, text=True).stdout
        return dict(re.findall(r"Test +#\d+: (\S+)[ .*]*(\w*)", output)), output

    def verdict(self, step_id):
        return json.loads((self.build / "verdicts" / f"{step_id}.json").read_text())


@pytest.fixture(scope="module")
def configured(course, tmp_path_factory):
    return Checkout(course, tmp_path_factory.mktemp("checkout"))


@pytest.fixture
def checkout(configured):
    for step_id, skeleton in configured.skeletons.items():
        configured.write(step_id, skeleton)
    return configured


def test_with_nothing_solved_every_step_fails_and_nothing_else_is_graded(checkout):
    results, _ = checkout.ctest()
    assert results == dict.fromkeys(checkout.skeletons, "Failed")
    assert {checkout.verdict(step_id)["status"] for step_id in results} == {"not-started"}


def test_a_solved_step_passes_beside_one_that_does_not_compile_until_it_is_broken(checkout):
    checkout.solve(TILED)
    checkout.write(NAIVE, "this is not C++")
    results, output = checkout.ctest("-L", "stage2_memory")
    assert [name for name, result in results.items() if result == "Passed"] == [TILED]
    assert checkout.verdict(NAIVE)["status"] == "compile-error"
    assert "1_naive.cu(1): error" in output

    solution = checkout.course.step(TILED).solution.read_text()
    checkout.write(TILED, solution.replace("__syncthreads();", "", 1))
    results, output = checkout.ctest("-R", TILED)
    assert results == {TILED: "Failed"}
    assert f"✗ {TILED}: race" in output
    assert "doctest" not in output


def test_grading_again_links_nothing_that_another_grader_may_be_using(checkout):
    def libraries():
        return {path: path.stat().st_mtime_ns for path in checkout.build.rglob("*.so")}

    checkout.solve(TILED)
    checkout.ctest("-R", TILED)
    before = libraries()
    assert checkout.ctest("-R", TILED)[0] == {TILED: "Passed"}
    assert before
    assert libraries() == before


def test_dates_in_the_future_are_mended_in_our_files_and_left_in_the_students(configured):
    assert configured.left_in_the_future == set(configured.root.glob("stage*/*/[0-9]*.cu"))


def test_a_steps_own_target_keeps_the_line_after_a_gbk_comment_and_follows_its_headers(checkout):
    """What `bench` and `app` run is built by the same rule."""
    file, header = checkout.root / f"{NAIVE}.cu", checkout.root / "common/my own.h"
    header.write_text("constexpr int kStatus = 7;")
    source = '#include "common/my own.h"\nint main() {  // 運\nreturn kStatus;\n}\n'
    file.write_bytes(source.encode("gbk"))
    build = [checkout.course.manifest["cmake"], "--build", checkout.build, "--target"]
    subprocess.run([*build, NAIVE.replace("/", ".")], check=True)
    assert subprocess.run([checkout.build / "stage2_memory/matmul/steps/1_naive"]).returncode == 7
    header.write_text("#error edited")
    assert subprocess.run([*build, NAIVE.replace("/", ".")]).returncode != 0


def test_a_deleted_step_is_not_started_and_is_told_the_way_back(checkout):
    (checkout.root / f"{NAIVE}.cu").unlink()
    results, output = checkout.ctest("-R", NAIVE)
    assert results == {NAIVE: "Failed"}
    assert f"./course reset {NAIVE}" in output


def test_labels_select_a_stage_or_the_core(checkout):
    steps = [step for step in checkout.course.manifest["steps"] if step["topic"] in TOPICS]
    assert {step["core"] for step in steps} == {True, False}
    core, _ = checkout.ctest("-N", "-L", "core")
    stage, _ = checkout.ctest("-N", "-L", "stage2_memory")
    assert list(core) == [step["id"] for step in steps if step["core"]]
    assert list(stage) == [step["id"] for step in steps if step["stage"] == "stage2_memory"]


def test_without_the_simulator_a_solution_fails(checkout):
    checkout.solve(NAIVE)
    aside = checkout.simulator.rename(checkout.simulator.with_name("aside"))
    try:
        results, output = checkout.ctest("-R", NAIVE)
    finally:
        aside.rename(checkout.simulator)
    assert results == {NAIVE: "Failed"}
    assert "the simulator is absent" in output


def test_what_the_simulator_lacks_is_skipped_and_ctest_does_not_pass_it(checkout):
    solution = checkout.course.step(NAIVE).solution.read_text()
    lacking = "float sum = tex1Dfetch<float>(cudaTextureObject_t(m), 0);"
    checkout.write(NAIVE, solution.replace("float sum = 0;", lacking))
    results, _ = checkout.ctest("-R", NAIVE)
    assert results == {NAIVE: "Failed"}
    assert checkout.verdict(NAIVE)["status"] == "skipped"
    assert "tex" in checkout.verdict(NAIVE)["summary"]
