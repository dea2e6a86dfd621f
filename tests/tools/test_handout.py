"""A course without some of its solutions."""

import pytest

from tests.package.releases import files_in
from tests.tools.classroom import FILE, NAIVE, SOLUTION, TOPIC
from tests.tools.copies import Checkout, borrowing
from tools.base.paths import ROOT

TILED = f"{TOPIC}/2_tiled"


@pytest.fixture(scope="module")
def made(build_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("handout") / "week 5"
    teacher = Checkout(ROOT, WARPWISE_BUILD_DIR=str(build_folder))
    ran = teacher("handout", folder, NAIVE)
    assert ran.returncode == 0, ran.stderr
    files = files_in(folder)
    assert "is not empty" in teacher("handout", folder).stderr
    return borrowing(folder), files


def test_only_the_chosen_solution_is_withheld(made):
    _, files = made
    assert files[f"solutions/{FILE}"].endswith(files[FILE])
    assert b"// END" not in files[f"solutions/{FILE}"]
    assert b"// END" in files[f"solutions/{TILED}.cu"]
    assert not [path for path in files if path.startswith(("tests/", "build/", "results/notes"))]


def test_a_student_checks_and_resets_the_step_and_is_told_of_the_solution(made):
    student, files = made
    assert f"· {NAIVE}" in student("list").stdout
    (student.root / FILE).write_text(SOLUTION)
    assert student("check", NAIVE).returncode == 0
    assert "comes without the solution" in student("solution", NAIVE).stderr
    assert "has withheld this solution" in student("check", NAIVE, "--solutions").stdout
    assert student("reset", NAIVE).returncode == 0
    assert (student.root / FILE).read_bytes() == files[FILE]


def test_a_solution_that_was_deleted_stops_no_command(made):
    student, _ = made
    (student.root / f"solutions/{TILED}.cu").unlink()
    assert f"check {NAIVE}" in student().stdout
    assert f"? {TILED}" in student("list").stdout
    (student.root / f"{TILED}.cu").write_text("#error mine")
    assert "#error mine" in student("check", TILED).stdout
    assert "which is missing" in student("reset", TILED).stderr
    assert f"None for {TILED}.cu" in student("doctor").stdout
