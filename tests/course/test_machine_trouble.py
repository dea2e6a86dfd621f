"""The machine's trouble ends with status 2, and is never a verdict on the answer."""

import json
import resource
import shutil
import subprocess

import pytest


@pytest.fixture
def grade(course, naive, tmp_path):
    """The solution, with this build's grader, under a manifest that describes another machine."""
    subprocess.run([course.build / "grade"], capture_output=True)  # Builds it.
    shutil.copy(course.build / "grader", tmp_path)

    def run(prepare=None, **settings):
        (tmp_path / "steps.json").write_text(json.dumps(course.manifest | settings))
        command = [tmp_path / "grader", naive.id, "--solution", "--sim", "--prebuilt", "--force"]
        ran = subprocess.run(command, capture_output=True, text=True, preexec_fn=prepare)
        assert (ran.returncode, ran.stdout) == (2, "")
        assert not (tmp_path / "verdicts").exists()
        return ran.stderr

    return run


def test_a_disk_with_too_little_room(grade):
    def leave_little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    assert "Free some space" in grade(leave_little_room)


@pytest.mark.parametrize("script", [None, "kill -9 $$", "echo 'nvcc fatal : no gcc'; exit 1"])
def test_a_compiler_that_is_gone_killed_or_broken(grade, tmp_path, script):
    if script:
        (tmp_path / "nvcc").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "nvcc").chmod(0o755)
    assert "there is no verdict" in grade(nvcc=str(tmp_path / "nvcc"))
