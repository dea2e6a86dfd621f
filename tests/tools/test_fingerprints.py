"""Which edits of a step outdate its measurement."""

import hashlib
from dataclasses import replace

import pytest

from tools.measure.data.formats import NO_TIMINGS, CheckedStep
from tools.measure.data.store import was_measured
from tools.measure.timing.bench import code_fingerprint, fingerprint

ID = "stage/topic/1_a"
CODE = b'// Adds.\nint f(int a) {\n  puts("http://a");\n  return a + 1;  // one more\n}\n'


def counts_after(tmp_path, edited, measured_as=code_fingerprint):
    file = tmp_path / "1_a.cu"
    file.write_bytes(CODE)
    record = replace(NO_TIMINGS, sources={ID: measured_as(file)})
    file.write_bytes(edited)
    checked = CheckedStep(ID, "", "passed", fingerprint(file), None, code_fingerprint(file))
    return was_measured(checked, record)


@pytest.mark.parametrize(
    "edited",
    [
        CODE.replace(b"one more", b"the next"),
        b"/* New,\n   and long. */\n\n" + CODE,
        CODE.replace(b"Adds", "加一".encode("gbk")),
        b"\xef\xbb\xbf" + CODE.replace(b"\n", b"\r\n"),
    ],
)
def test_a_measurement_outlives_an_edit_that_leaves_the_code_alone(tmp_path, edited):
    assert counts_after(tmp_path, edited)


@pytest.mark.parametrize(("old", "new"), [(b"+ 1", b"+ 2"), (b"//a", b"//b"), (b"puts", b"//puts")])
def test_an_edit_of_the_code_outdates_it(tmp_path, old, new):
    assert not counts_after(tmp_path, CODE.replace(old, new))


def test_a_measurement_stored_with_the_hash_of_the_whole_file_counts(tmp_path):
    def as_in_0_2_0(file):
        return hashlib.sha256(file.read_bytes()).hexdigest()[:16]

    assert counts_after(tmp_path, CODE, as_in_0_2_0)
    assert not counts_after(tmp_path, CODE.replace(b"+ 1", b"+ 2"), as_in_0_2_0)
