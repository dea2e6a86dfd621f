"""A newcomer's slips, each of which must get a next move."""

import errno
import subprocess
from pathlib import Path

import pytest

from tests.package.releases import release
from tools import bootstrap
from tools.base.catalog import Step
from tools.base.paths import BUILD, ROOT
from tools.package.sync import sync
from tools.setup import originals

TILED = "stage2_memory/matmul/2_tiled"
HEADER, OTHER_HEADER = "stage2_memory/matmul/matmul.cuh", "stage1_basics/hello/hello.cuh"
LESSON = "stage2_memory/matmul/README.md"
FILES = dict.fromkeys(["course", HEADER, OTHER_HEADER, LESSON, f"{TILED}.cu"], b"ours\n")
STEP = Step(TILED, "", True, ROOT, ROOT, "", "")


@pytest.fixture(params=["clone", "package"])
def folder(request, tmp_path, monkeypatch):
    root = tmp_path / "my 课程"
    if request.param == "package":
        sync(release(tmp_path / "site", "1.0.0", FILES), root)
    else:
        release(root, "1.0.0", FILES)
        commit = "git init && git add . && git -c user.name=t -c user.email=t@t commit -m t"
        subprocess.run(commit, shell=True, cwd=root, check=True, capture_output=True)
    monkeypatch.setattr(originals, "ROOT", root)
    return root


def test_an_edited_header_is_named_for_its_own_topic_alone(folder):
    for path in (f"{TILED}.cu", LESSON, OTHER_HEADER):
        (folder / path).write_text("mine")
    assert originals.of_edited([STEP]) == ""
    assert f"steps: {OTHER_HEADER}." in originals.of_edited()
    (folder / HEADER).write_text("mine")
    assert f"steps: {HEADER}." in originals.of_edited([STEP])


@pytest.mark.parametrize("folder", ["clone"], indirect=True)
def test_the_command_for_a_deleted_file_restores_it_and_leaves_the_students_work(folder):
    (folder / f"{TILED}.cu").write_text("mine")
    (folder / HEADER).unlink()
    warning, command = originals.of_missing().splitlines()
    assert HEADER in warning
    subprocess.run(command, shell=True, cwd=folder, check=True)
    assert originals.of_missing() == ""
    assert (folder / f"{TILED}.cu").read_text() == "mine"


def test_help_as_a_command_and_through_sh(course):
    command = ["sh", ROOT / "course", "help", "check"]
    ran = subprocess.run(command, env=course.env, capture_output=True)
    assert b"--solutions" in ran.stdout


@pytest.mark.parametrize("name", ["-", "matmul/2"])
def test_json_without_a_file_name(course, tmp_path, name):
    ran = course("check", TILED, "--json", name, cwd=tmp_path)
    assert (ran.returncode, "--json out.json" in ran.stderr) == (2, True)
    assert not list(tmp_path.iterdir())


def test_json_on_standard_output_is_added_to_a_log(course, tmp_path):
    (tmp_path / "mine.cu").write_text("\n")
    (tmp_path / "log").write_text("earlier\n")
    words = [TILED, "--file", tmp_path / "mine.cu", "--json", "/dev/stdout"]
    grade = Path(course.env["WARPWISE_BUILD_DIR"], "grade")
    with (tmp_path / "log").open("a") as log:
        for command in (course.command("check", *words), [grade, *words]):
            subprocess.run(command, env=course.env, stdout=log)
    said = (tmp_path / "log").read_text()
    assert said.startswith("earlier\n")
    assert (said.count('"status": "compile-error"'), said.count(f"✗ {TILED}")) == (2, 2)


def test_an_empty_answer(course, tmp_path):
    (tmp_path / "mine.cu").write_text("\n")
    assert f"reset {TILED}" in course("check", TILED, "--file", tmp_path / "mine.cu").stdout


@pytest.mark.parametrize(("code", "words"), [(errno.ENOSPC, "space"), (errno.EROFS, "a copy")])
def test_a_full_or_read_only_disk(code, words):
    assert words in bootstrap.remedy(OSError(code, "", f"{BUILD}/steps.json"))
