"""Answers as editors on Windows and Chinese input methods save them."""

import hashlib
import json
import re
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools.base.paths import ROOT
from tools.learn.difference import changes

TILED = "stage2_memory/matmul/2_tiled"
SOLUTION = (ROOT / f"solutions/{TILED}.cu").read_text()
SECOND_BARRIER = "__syncthreads();  // everyone"
COMMENT = "  // 矩阵\uff0c運"  # In GBK, its last byte is a backslash.


def saved(source, encoding):
    """With a byte-order mark, CRLF, the TODOs left in, and a Chinese comment on every line."""
    lines = source.replace("\n", f"{COMMENT}\r\n")
    return b"\xef\xbb\xbf" + lines.encode(encoding)


def line_of(text):
    return SOLUTION[: SOLUTION.index(text)].count("\n") + 1


@pytest.fixture
def file(tmp_path):
    return tmp_path / "我的 answer.cu"


@pytest.fixture
def check(course, file):
    def check(content):
        file.write_bytes(content)
        course("check", TILED, "--file", file, "--json", file.with_suffix(".json"))
        return json.loads(file.with_suffix(".json").read_bytes())["steps"][0]

    return check


@pytest.mark.parametrize(("encoding", "warns"), [("utf-8", False), ("gbk", True)])
def test_a_right_answer_passes(check, file, encoding, warns):
    file.with_name("beside.h").write_text("")
    verdict = check(saved('#include "beside.h"\n' + SOLUTION, encoding))
    assert verdict["status"] == "passed", verdict["message"]
    assert ("answer.cu:1: warning: in GBK" in verdict["compiler_output"]) == warns
    assert verdict["source_sha256"] == hashlib.sha256(file.read_bytes()).hexdigest()


def test_profile_finds_a_fault_in_gbk_on_its_own_line(course, file):
    file.write_bytes(saved(SOLUTION.replace(SECOND_BARRIER, "//"), "gbk"))
    place = rf"我的 answer.cu:{line_of('tile_a[ty][tx] =')} +tile_a\[ty\]\[tx\] ="
    profile = course("profile", TILED, "--file", file)
    assert re.search(place, profile.stdout), profile.stdout + profile.stderr
    assert re.search(rf"{line_of('sum += tile_a')} │ +for \(int i", profile.stdout)


def test_run_keeps_the_line_after_a_gbk_comment(course, file):
    program = "__global__ void k(int* p) {\n*p = 1;\n}\nint main() {\nk<<<1, 1>>>(nullptr);\n"
    file.write_bytes(saved(program + "cudaDeviceSynchronize();\n}\n", "gbk"))
    course("run", file, "--json", file.with_suffix(".json"))
    fault = json.loads(file.with_suffix(".json").read_bytes())["faults"][0]
    assert (fault["file"].endswith(file.name), fault["line"]) == (True, 2)


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
def test_a_quoted_line_is_utf_8_wherever_it_is_cut(course, file, encoding):
    program = "__global__ void k(int* p) { *p = 1; }  // " + "注" * 60
    main = "\nint main() { k<<<1, 1>>>(nullptr); cudaDeviceSynchronize(); }\n"
    file.write_bytes((program + main).encode(encoding))
    ran = subprocess.run(course.command("run", file), env=course.env, capture_output=True)
    assert "*p = 1; }  // " in ran.stderr.decode("utf-8")


@pytest.mark.parametrize(
    ("encoding", "typed", "words"),
    [("gbk", "\uff1b", "has `\uff1b` where C++ needs `;`"), ("utf-8", "\u3000;", "has a wide")],
)
def test_a_look_alike_is_named_in_code_and_not_in_comments_or_text(check, encoding, typed, words):
    source = f'/* \uff1b\n*/ auto text = "\\"\uff0c";\nchar quote = \'"\'{typed}\n'
    verdict = check(saved(source, encoding))
    assert verdict["status"] == "compile-error"
    assert verdict["message"].startswith(f"我的 answer.cu:3 {words}")


def test_only_code_is_a_difference_from_the_solution():
    yours = saved(SOLUTION.replace("  ", "\t"), "gbk").decode("utf-8-sig", "replace")
    assert list(changes(yours, SOLUTION)) == []
    shown = list(changes(yours.replace("kTile = 32", "kTile = 16"), SOLUTION))
    assert [line for line in shown if line[0] != " "] == [
        f"@@ your line {line_of('#include')} @@",
        "-constexpr int kTile = 16;",
        "+constexpr int kTile = 32;",
    ]


@given(st.text("/*\"'\\\n a;", max_size=40))
def test_any_text_differs_from_the_solution_and_not_from_itself(text):
    assert "+constexpr int kTile = 32;" in changes(text, SOLUTION)
    assert list(changes(text, text)) == []
