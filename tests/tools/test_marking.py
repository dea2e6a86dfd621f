"""Weights, answers that are alike, and whose header an answer gets. Nothing is compiled."""

import re
from decimal import Decimal
from pathlib import PurePosixPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.package.releases import write
from tests.tools.classroom import FILE, NAIVE, SOLUTION, TOPIC
from tools.base import records
from tools.base.errors import CourseError
from tools.base.manifest import Manifest
from tools.teach import answers, likeness
from tools.teach.copies import open_copy
from tools.teach.points import read_weights


@pytest.fixture(scope="module")
def catalog(build_folder):
    return records.read(Manifest, build_folder / "steps.json").course()


@pytest.fixture(scope="module")
def weigh(catalog, tmp_path_factory):
    file = tmp_path_factory.mktemp("weights") / "points.csv"

    def read(text):
        file.write_bytes(text.encode())
        return {step.name: points for step, points in read_weights(file, catalog).items()}

    return read


@pytest.mark.parametrize(
    "text",
    [
        "hello/2, 0.5\nhello, 2",
        '\ufeff"Step";"Points"\r\n"hello";"2"\r\n;\r\n"hello/2";"0.5";\r\n',
        "# Week 1\nhello\t2  # each\n\nhello/2_device_query: 0.5\n",
    ],
)
def test_weights_as_people_save_them_and_the_narrowest_line_wins(weigh, text):
    assert weigh(text) == {"1_launch": 2, "2_device_query": Decimal("0.5")}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("hello, 1\nhello/1, two", ":2: A line is"),
        ("hello;1,5", ":1: A line is"),
        ("hello, -1", ":1: A line is"),
        ("helo, 1", "Did you mean"),
        ("hello/1, 1\n1_launch, 2", ":2: An earlier line"),
        ("", "gives no step any points"),
    ],
)
def test_a_weight_that_is_unclear_is_refused_with_its_line(weigh, text, words):
    with pytest.raises(CourseError, match=words):
        weigh(text)


@given(st.lists(st.sampled_from(["hello", "/1", "2", ".", ",", ";", '"', " ", "\n", "#", "\0"])))
def test_any_file_gives_weights_or_a_message(weigh, pieces):
    try:
        assert min(weigh("".join(pieces)).values()) >= 0
    except CourseError as error:
        assert "points.csv" in str(error)


def notes_on(step, **handed_in):
    return list(likeness.notes({step: {name: {"": t.encode()} for name, t in handed_in.items()}}))


def test_comments_names_and_spacing_hide_no_copy(catalog):
    own = SOLUTION.replace("float sum = 0;", "double sum = 0.0;")
    disguised = re.sub(r"\bsum\b", "total", own).replace(";\n", " ; /* mine */\r\n")
    renamed = re.sub(r"\brow\b", "r", SOLUTION)
    other = own.replace("0.0", "0.")
    assert notes_on(catalog.step(NAIVE), a=own, b=disguised, c=renamed, d=other) == [
        ("c", "the same as the published solution in 1 step"),
        ("a", f"the same as b in {NAIVE}"),
        ("b", f"the same as a in {NAIVE}"),
    ]


def test_a_step_so_short_that_honest_answers_agree_gets_no_note(catalog):
    step = catalog.step("transpose/3_padded")
    assert notes_on(step, a=step.solution.read_text(), b=step.solution.read_text()) == []


def test_a_file_of_the_teachers_does_not_replace_a_students_header(catalog, tmp_path, monkeypatch):
    ours = {f"solutions/{FILE}": b'#include "common/common.cuh"', "common/common.cuh": b"ours"}
    write(tmp_path / "course", ours | {f"{TOPIC}/helpers.h": b"the teacher's"})
    answer = b'#include "helpers.h"\n#include "common/common.cuh"'
    write(tmp_path / "a", {FILE: answer, f"{TOPIC}/helpers.h": b"own", "common/common.cuh": b""})
    monkeypatch.setattr(answers, "ROOT", tmp_path / "course")
    monkeypatch.setattr(answers, "course_headers", answers.course_headers.__wrapped__)
    copy = open_copy("a", tmp_path / "a")
    sources = answers.with_helpers(copy, catalog.step(NAIVE), PurePosixPath(FILE))
    assert sources == {FILE: answer, f"{TOPIC}/helpers.h": b"own"}
    assert answers.course_headers() == {"common/common.cuh": b"ours"}
