"""cmake/skeleton.cmake, which derives a skeleton from a solution."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.grading.course import ROOT

SOLUTION = """before;
  // TODO: do it,
  // and do it well.
  // START WITH: if (slow) {
  // START WITH:   loop();
  // START WITH: }
  // A comment of the answer.
  fast();
  // END
  // TODO: one more.
  answer();
  // Another comment of the answer.
  // END
after;
"""
SKELETON = """before;
  // TODO: do it,
  // and do it well.
  if (slow) {
    loop();
  }
  // TODO: one more.
after;
"""


@pytest.fixture(scope="module")
def derive(course, tmp_path_factory):
    file = tmp_path_factory.mktemp("skeleton") / "solution.cu"

    def run(text):
        file.write_bytes(text.encode())
        return course.skeleton(file)

    return run


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_keeps_the_todo_and_the_starter_code_and_drops_the_answer(derive, newline):
    assert derive(SOLUTION.replace("\n", newline)) == SKELETON


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.text(';[]\\"${}<>@#() \t\nax³'))
def test_code_outside_a_region_is_copied_exactly(derive, code):
    assert derive(f"{code}\n{SOLUTION}{code}") == f"{code}\n{SKELETON}{code}"


@pytest.mark.parametrize(
    ("answer", "state"),
    [
        (
            b"\xef\xbb\xbf" + SKELETON.replace("\n", " \r\n").replace("  ", "\t").encode(),
            "untouched",
        ),
        (SKELETON.encode() + b";", "started"),
        (SKELETON.encode() + "// 運".encode("gbk"), "started"),
        (SKELETON.encode("utf-16"), "started"),
        (b"", "started"),
    ],
)
def test_only_white_space_and_a_byte_order_mark_leave_it_untouched(course, tmp_path, answer, state):
    (tmp_path / "solution.cu").write_text(SOLUTION)
    (tmp_path / "my [1]; answer.cu").write_bytes(answer)
    script = ["-DANSWER=my [1]; answer.cu", "-P", ROOT / "cmake/skeleton.cmake", "solution.cu"]
    said = subprocess.check_output([course.manifest["cmake"], *script], cwd=tmp_path, text=True)
    assert said == f"-- {state}\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("int a;\n", "has no // TODO:"),
        ("// TODO: a\nint a;\n", ":1: this TODO has no // END"),
        ("// TODO: a\n// TODO: b\n// END\n", ":2: the TODO of line 1 has no // END"),
        ("int a;\n// END\n", ":2: a marker with no // TODO:"),
    ],
)
def test_unbalanced_markers_are_refused_with_their_line(derive, text, expected):
    with pytest.raises(ValueError, match=expected):
        derive(text)
