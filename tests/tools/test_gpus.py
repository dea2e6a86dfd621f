"""Finding a GPU's profile, and storing a new one."""

import json

import pytest

from tools.base import records
from tools.base.errors import CourseError
from tools.measure import calibrate
from tools.run import gpus

H200 = json.loads((gpus.SHIPPED / "h200.json").read_text())


@pytest.fixture(autouse=True)
def own(tmp_path, monkeypatch):
    monkeypatch.setattr(gpus, "CALIBRATED", tmp_path)
    return tmp_path


def test_a_profile_is_found_by_its_id_or_its_file_as_windows_saves_it(own):
    file = own / "Mine.json"
    file.write_text(json.dumps(H200 | {"name": "我的"}, indent=1), "utf-8-sig", newline="\r\n")
    assert gpus.named("H200") == gpus.Profile(
        "h200", "NVIDIA H200", 90, 132, gpus.SHIPPED / "h200.json"
    )
    assert gpus.named(str(file)).name == gpus.named("Mine").name == "我的"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "one of: .*h200. "),
        ("{", "not valid JSON"),
        (json.dumps(H200 | {"timing": {}}), "gives no estimates"),
        (json.dumps(H200 | {"attributes": {}}), "lacks the key 'ComputeCapabilityMajor'"),
    ],
)
def test_what_is_no_profile_is_refused_with_the_cause(own, content, words):
    if content:
        (own / "x.json").write_text(content)
    with pytest.raises(CourseError, match=words):
        gpus.named(str(own / "x.json"))


def test_a_new_profile_hides_none_of_ours_and_loses_no_earlier_one(own):
    for name in ("first", "second"):
        calibrate.store(records.from_json(gpus.ProfileFile, H200 | {"name": name}, ""))
    assert (gpus.named("h200").name, gpus.named("my-h200").name) == ("NVIDIA H200", "second")
    kept = json.loads((own / "my-h200.json.1.bak").read_text())
    assert kept == H200 | {"id": "my-h200", "name": "first"}


def test_calibrate_says_that_it_needs_a_gpu(course):
    ran = course("calibrate")
    assert (ran.returncode, "there is none to use" in ran.stderr) == (2, True)
