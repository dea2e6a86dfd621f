"""Fixtures that run ./course as a user does."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from tests.grading.course import Course
from tools.base.paths import ROOT

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


class Checkout:
    def __init__(self, root, **env):
        self.root = root
        self.env = {**os.environ, "CUDA_VISIBLE_DEVICES": "", "COLUMNS": "120", **env}

    def command(self, *arguments):
        return [sys.executable, self.root / "course", *map(str, arguments)]

    def __call__(self, *arguments, cwd=None, stdin="", **env):
        return subprocess.run(
            self.command(*arguments),
            cwd=cwd or self.root,
            env={**self.env, **env},
            input=stdin,
            capture_output=True,
            errors="replace",
            timeout=900,
        )


@pytest.fixture(scope="session")
def build_folder():
    if "WARPWISE_BUILD" not in os.environ:
        pytest.skip("needs a built course in WARPWISE_BUILD, as ./course selftest gives")
    return Path(os.environ["WARPWISE_BUILD"])


@pytest.fixture
def course(build_folder, tmp_path):
    """This checkout and its build, for commands that change neither."""
    results = str(tmp_path / "results")
    return Checkout(ROOT, WARPWISE_BUILD_DIR=str(build_folder), WARPWISE_RESULTS_DIR=results)


@pytest.fixture(scope="session")
def student(build_folder, tmp_path_factory):
    """A copy to edit, with one topic, under a path with a space in it."""
    root = tmp_path_factory.mktemp("student") / "my course"
    left_out = shutil.ignore_patterns(".*", "build", "build-*", "results", "tests", "__pycache__")
    shutil.copytree(ROOT, root, ignore=left_out)
    built = Course(build_folder)
    options = [
        f"-DWARPWISE_SIMULATOR={built.manifest['simulator']['library']}",
        "-DWARPWISE_TOPICS=stage2_memory/matmul",
        *built.header_options(),
    ]
    checkout = Checkout(root, WARPWISE_BUILD_DIR="", WARPWISE_CMAKE_ARGS=shlex.join(options))
    for step in ("1_naive", "2_tiled"):  # The checkout under test may hold a student's answers.
        (root / f"stage2_memory/matmul/{step}.cu").unlink()
        assert checkout("reset", step).returncode == 0
    return checkout
