"""What `watch` is made of: noticing saves, tying verdicts to them, and fitting the screen."""

import hashlib
import json
import os
from pathlib import Path

import pytest
from rich.text import Text

from tools.base.catalog import Step
from tools.learn import verdicts
from tools.learn.watch import saves
from tools.learn.watch.feedback import first_error
from tools.learn.watch.screen import Page, Part, fitted


@pytest.fixture
def steps(tmp_path, monkeypatch):
    monkeypatch.setattr(verdicts, "BUILD", tmp_path)
    made = [Step(f"{n}", "", True, tmp_path / f"{n}.cu", Path(), "", "") for n in range(20)]
    for step in made:
        step.file.write_text("old")
    return made


def looks(watched, current, count=5):
    return [step for _ in range(count) for step in watched.look(current)]


@pytest.mark.parametrize("number", [0, 19])
def test_a_save_that_keeps_the_size_and_the_time_is_seen_once(steps, number):
    watched, file = saves.Saves(steps), steps[number].file
    before = file.stat()
    file.write_text("new")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert looks(watched, steps[0]) == [steps[number]]


def test_a_file_that_is_missing_empty_or_half_written_for_a_moment_is_not_saved_yet(steps):
    watched, step = saves.Saves(steps), steps[0]
    step.file.unlink()
    assert looks(watched, step) == []
    step.file.touch()
    assert looks(watched, step) == []
    step.file.write_text("ne")
    assert watched.look(step) == []
    step.file.write_text("new")
    assert looks(watched, step) == [step]


def test_a_file_that_stays_away_is_noticed(steps, monkeypatch):
    monkeypatch.setattr(saves, "SECONDS_UNTIL_GONE", 0)
    watched = saves.Saves(steps)
    steps[0].file.unlink()
    assert looks(watched, steps[0]) == [steps[0]]


OLD, NEW = (hashlib.sha256(content).hexdigest() for content in (b"old", b"new"))


def stored(digest, inputs=None):
    inputs = {__file__: verdicts.digest_now(Path(__file__))} if inputs is None else inputs
    verdict = {"id": "0", "status": "passed", "simulator": None, "gpu": None}
    return json.dumps({**verdict, "source_sha256": digest, "inputs": inputs})


@pytest.mark.parametrize(
    ("text", "seconds_later", "holds"),
    [
        (stored(OLD), -3600, True),
        (stored(NEW), 3600, False),
        (stored(""), 3600, False),
        (stored(OLD, {__file__: OLD}), 3600, False),
        (stored(OLD, {"gone.h": OLD}), 3600, False),
        (stored(OLD, {}), 3600, False),
        ('{"status": "pas', 3600, False),
    ],
)
def test_a_verdict_holds_by_its_digest_and_not_by_its_time(steps, text, seconds_later, holds):
    file = verdicts.verdict_file(steps[0])
    file.parent.mkdir()
    file.write_text(text)
    os.utime(file, (0, file.stat().st_mtime + seconds_later))
    assert (verdicts.known_verdict(steps[0]) is not None) == holds


WARNING = 'a.cu(1): warning #177-D: variable "error" was never used\n  int error: 1;\n\n'


@pytest.mark.parametrize(
    ("first", "rest"),
    [
        ('a.cu(4): error: expected a ";"\n  f()\n     ^', "\n\na.cu(5): error: another\n"),
        ("a.cu(4): error: no instance\n    detected during x", "\n\n1 error detected in a.cu.\n"),
        ("a.cu:3:10: fatal error: b.h: No such file\n    3 | #include", "\n" + WARNING),
        ("ptxas error   : Entry function uses too much shared data", "\nptxas fatal   : aborted"),
        ("ptxas /tmp/a.ptx, line 9; error   : Unknown symbol", "\nptxas fatal   : aborted"),
        ("a.cu:9: undefined reference to `f()'", "\ncollect2: error: ld returned 1 exit status"),
    ],
)
def test_the_first_error_stands_alone(first, rest):
    assert first_error(WARNING + first + rest) == first


@pytest.mark.parametrize("height", [12, 23, 60])
def test_a_page_fits_and_keeps_its_top_its_keys_and_the_way_to_the_rest(height):
    def part(name, count, whole=""):
        return Part([Text(f"{name} {number}") for number in range(count)], whole)

    page = Page(step=part("step", 4), verdict=part("fault", 80, "check"), keys=part("keys", 1))
    lines = [line.plain for line in fitted(page, height)]
    assert (len(lines), lines[0], lines[5]) == (height, "step 0", "fault 0")
    assert lines[-3:] == ["  … all of it: check", "", "keys 0"]
