import subprocess
import sys
from pathlib import Path

import pytest

from tools.base.errors import CourseError
from tools.base.files import locked, read_json, write_if_absent, write_text
from tools.base.paths import ROOT


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    file = tmp_path / "result.json"
    file.write_text("old")
    monkeypatch.setattr(Path, "replace", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_text(file, "new")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [(file.name, "old")]


def test_a_file_that_exists_is_not_created_again(tmp_path):
    assert write_if_absent(tmp_path / "notes.md", b"first")
    assert not write_if_absent(tmp_path / "notes.md", b"second")
    assert (tmp_path / "notes.md").read_text() == "first"


def test_broken_json_is_named_with_its_line(tmp_path):
    (tmp_path / "a.json").write_text('{\n"a": 1,\n}')
    with pytest.raises(CourseError, match=r"a\.json:\d is not valid JSON"):
        read_json(tmp_path / "a.json")


def test_a_second_command_waits_for_the_lock_and_says_so(tmp_path):
    script = (
        "import sys, pathlib, tools.base.files as f\nwith f.locked(pathlib.Path(sys.argv[1])): pass"
    )
    with locked(tmp_path / "lock"):
        command = [sys.executable, "-c", script, tmp_path / "lock"]
        second = subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True)
        assert "Waiting for another" in second.stderr.readline()
        assert second.poll() is None
    assert second.wait(timeout=60) == 0
