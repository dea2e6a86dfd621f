"""./course grade-class, on what teachers are handed."""

import itertools
import json
import os
import resource
import signal
import subprocess
import zipfile
from xml.etree import ElementTree

import pytest

from tests.grading.course import Course
from tests.tools.classroom import FILE, NAIVE, ON_HOST, SOLUTION, TOPIC, Classroom
from tools.base.paths import ROOT
from tools.teach.copies import RefusedError, open_copy


@pytest.fixture(scope="module")
def skeleton(build_folder):
    return Course(build_folder).skeleton(ROOT / "solutions" / FILE)


@pytest.fixture
def room(course, tmp_path):
    return Classroom(course, tmp_path)


def test_answers_are_judged_by_our_checks_and_headers(room):
    header = (ROOT / TOPIC / "matmul.cuh").read_text()
    with_helpers = '\ufeff#include "mine.h"\n#include "matmul.cuh"\n' + SOLUTION
    room.hand_in(
        {
            f"helpers/{FILE}": with_helpers.replace("sum = 0", "sum = kZero").replace("\n", "\r\n"),
            f"helpers/{TOPIC}/mine.h": '#include "common/my lib.h" // 零'.encode("gbk"),
            "helpers/common/my lib.h": "constexpr float kZero = 0;",
            "helpers/common/common.cuh": "#error theirs",
            f"helpers/{TOPIC}/matmul.cuh": "#error theirs",
            f"helpers/{TOPIC}/{TOPIC}/matmul.cuh": "#error theirs",
            f"wrong/{FILE}": SOLUTION.replace(ON_HOST, r'fputs("\1\33\377", stderr); abort();'),
            f"wrong/{TOPIC}/matmul.cuh": header + "\n#define abort()",
            f"wrong/{TOPIC}/grading/check.cpp": "",
            f"borrowed/{FILE}": f'#include "../../solutions/{FILE}"',
            f"borrowed/solutions/{FILE}": SOLUTION,
            f"outside/{FILE}": f'#define THAT "{room.folder}/copied/1_naive.cu"\n#include THAT',
            "copied/1_naive.cu": SOLUTION,
            "twin/src/1_naive (1).cu": SOLUTION,
        }
    )
    before = sorted(room.folder.rglob("*"))
    ran = room.grade(NAIVE, "--fresh")
    assert room.statuses() == {
        "borrowed": "refused",
        "copied": "passed",
        "helpers": "passed",
        "outside": "refused",
        "twin": "passed",
        "wrong": "failed",
    }
    assert (ran.returncode, "5 different answers: 0 graded before" in ran.stderr) == (1, True)
    assert r"\x01\x1b" in room.message("wrong")
    assert "copied/1_naive.cu, which is not the student's own" in room.message("outside")
    assert room.rows()["copied"]["notes"] == (
        f"the same as the published solution in 1 step; the same as twin in {NAIVE}"
    )
    assert [room.rows()["wrong"][total] for total in ("passed", "failed", "steps")] == list("011")
    assert sorted(room.folder.rglob("*")) == before

    first = room.rows()
    assert "5 graded before, 0 to go" in room.grade(NAIVE).stderr
    assert room.rows() == first

    (room.top / "points.csv").write_text("step,points\nstage2_memory/matmul/1,2.5\n")
    assert "0 to go" in room.grade("--points=points.csv", "--feedback=pages").stderr
    assert [room.rows()[name]["points"] for name in ("copied", "wrong")] == ["2.5", "0"]
    page = (room.top / "pages/copied.md").read_text()
    assert ("for 2.5 of 2.5 points" in page, "twin" in page) == (True, False)
    assert "    the step crashed" in (room.top / "pages/wrong.md").read_text()

    room.folder /= "copied"
    assert room.grade("--points=points.csv", "--gradescope=results.json").returncode == 0
    results = json.loads((room.top / "results.json").read_text())
    [test] = results["tests"]
    assert (results["score"], test["max_score"], test["status"]) == (2.5, 2.5, "passed")


def test_an_interrupted_run_goes_on_where_it_was(room):
    fifo = room.top / "fifo"
    os.mkfifo(fifo)
    unique = f"// {room.top} {os.getpid()}\n"
    room.hand_in({f"a/{FILE}": unique + "#error", f"b/{FILE}": f'#include "{fifo}"'})
    command = room.course.command("grade-class", room.folder, NAIVE, "--jobs=1", "--no-sandbox")
    with subprocess.Popen(command, cwd=room.top, env=room.course.env) as run, fifo.open("w"):
        run.send_signal(signal.SIGTERM)  # The FIFO has opened, so b is being compiled.
        assert run.wait(60) == 130
    room.hand_in({f"b/{FILE}": unique + "#error again"})
    assert "1 graded before, 1 to go" in room.grade(NAIVE, "--no-sandbox").stderr
    assert room.statuses() == {"a": "compile-error", "b": "compile-error"}


def test_the_answer_is_found_or_the_trouble_is_named(room, skeleton):
    """A skeleton shows that a file was found, and costs no compiling."""
    room.hand_in(
        {
            f"nested/download/course-main/{FILE}": skeleton,
            f"nested/__MACOSX/download/course-main/{FILE}": "litter",
            f"nested/download/course-main/solutions/{FILE}": SOLUTION,
            f"nested/download/course-main/out/{FILE}": SOLUTION,
            "nested/download/course-main/out/CMakeCache.txt": "",
            "nested/download/course-main/digits.idx.gz": "",
            "topic/matmul/1_naive.cu": skeleton.replace("\n", "\r\n"),
            f"solutions only/solutions/{FILE}": SOLUTION,
            f"solutions only/build/{FILE}": SOLUTION,
            "other topic/stage2_memory/transpose/1_naive.cu": SOLUTION,
            f"two/old/{FILE}": "int a;",
            f"two/new/{FILE}": "int b;",
            "download/1_naive-1.cu": skeleton,
            "again/1_naive.cu": "int a;",
            "again/1_naive (1).cu": "int b;",
            f"aside/{FILE}": skeleton,
            "aside/1_naive.cu": SOLUTION,
            f"huge/{FILE}": " " * (1 << 20) + SOLUTION,
            "damaged.zip": "PK",
            "linked/solutions/x.cu": SOLUTION,
            "__MACOSX/nested/x": "",
        }
    )
    room.place(f"broken/{FILE}").symlink_to("gone")
    room.place(f"ours/{FILE}").symlink_to(ROOT / "solutions" / FILE)
    room.place(f"linked/{FILE}").symlink_to("../../solutions/x.cu")
    os.mkfifo(room.place(f"fifo/{FILE}"))
    for name in ("zipped.zip", "platform_123_file/work.zip"):
        with zipfile.ZipFile(room.place(name), "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(f"course/{FILE}", skeleton)
            archive.writestr(f"course/solutions/{FILE}", SOLUTION)
    assert room.grade(NAIVE).returncode == 1
    assert room.statuses() == {
        **dict.fromkeys(
            ["nested", "download", "topic", "zipped", "platform_123_file"], "not-started"
        ),
        **dict.fromkeys(["solutions only", "other topic", "damaged"], "missing"),
        **dict.fromkeys(["two", "again", "aside"], "ambiguous"),
        **dict.fromkeys(["huge", "broken", "ours", "linked", "fifo"], "refused"),
    }
    assert f"old/{FILE}" in room.message("two")
    assert room.rows()["nested"]["notes"] == ""
    assert "unpack it" in room.rows()["damaged"]["notes"]


def test_a_full_disk_is_no_mark_and_is_not_kept(room):
    def leave_little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 19, 1 << 19))

    room.hand_in({f"a/{FILE}": f"#error {room.top} {os.getpid()}"})
    words = ["grade-class", room.folder, NAIVE, "--no-sandbox"]
    full = {"cwd": room.top, "env": room.course.env, "preexec_fn": leave_little_room}
    subprocess.run(room.course.command(*words), **full)
    assert (room.statuses(), "Free some space" in room.message("a")) == ({"a": "error"}, True)
    room.course(*words, cwd=room.top)
    assert room.statuses() == {"a": "compile-error"}


def test_a_loose_file_that_fits_two_steps_is_not_guessed_at(room):
    room.hand_in({"loose/1_naive.cu": SOLUTION})
    room.grade(NAIVE, "transpose/1_naive")
    assert room.statuses() == {"loose": "ambiguous"}
    assert "stage2_memory/transpose/1_naive" in room.message("loose")


def test_a_damaged_zip_file_gives_the_file_or_a_reason(tmp_path):
    path = tmp_path / "student-01.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("1_naive.cu", "int answer;")
    whole, outcomes = path.read_bytes(), set()
    for place, byte in itertools.product(range(len(whole)), (0, 1, 255)):
        path.write_bytes(whole[:place] + bytes([byte]) + whole[place + 1 :])
        copy = open_copy("student-01", path)
        try:
            outcomes.update(map(copy.read, copy.files), copy.notes)
        except RefusedError:
            outcomes.add("refused")
    note = "holds an archive that is no plain zip file: unpack it and grade again"
    assert outcomes == {b"int answer;", "refused", note}


def test_names_stay_text(room):
    plain = ["学生 01", 'student, "02"; $HOME']
    risky = ["00123", "=1+1", "+1", "-1", "@a", "1e5", "TRUE", "May-12", " =1"]
    room.hand_in({f"{name}/x": "" for name in [*plain, *risky, "a\nb", os.fsdecode(b"s\xff")]})
    room.grade(NAIVE)
    escaped = [r"a\nb", r"s\xff"]
    assert set(room.rows()) == {*plain, *escaped, *(f"'{name}" for name in risky)}
    assert (room.top / "grades.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    suites = ElementTree.parse(room.top / "grades.xml").getroot()
    assert {suite.get("name") for suite in suites} == {*plain, *risky, *escaped}
    assert suites.get("tests") == suites.get("failures") == "13"


def test_only_an_unedited_earlier_output_is_replaced(room):
    room.hand_in({"a/x": ""})
    room.grade(NAIVE)
    room.hand_in({"b/x": ""})
    room.grade(NAIVE)
    assert list(room.rows()) == ["a", "b"]
    edited = (room.top / "grades.csv").read_bytes().replace(b"missing", b"excused")
    (room.top / "grades.csv").write_bytes(edited)
    ran = room.grade(NAIVE)
    assert (ran.returncode, "name another with --csv" in ran.stderr) == (2, True)
    assert (room.top / "grades.csv").read_bytes() == edited


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["class/a"], "is one copy of the course"),
        (["class/b.zip"], "Unpack it"),
        (["class/c"], "holds no copy"),
        (["class", "--csv=class/a/marks.csv"], "in a student's copy"),
        (["class", "--csv=x", "--junit=./x"], "name the same file"),
    ],
)
def test_wrong_usage_exits_2_with_a_next_move(room, arguments, expected):
    room.hand_in({f"a/{FILE}": "", "b.zip": "", "c/x": ""})
    ran = room.course("grade-class", *arguments, cwd=room.top)
    assert (ran.returncode, expected in ran.stderr) == (2, True)
