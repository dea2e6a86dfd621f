"""`./course watch` from end to end, in a pseudo-terminal and in a pipe."""

import json
import os
import pty
import re
import select
import signal
import subprocess
import termios
import time

import pytest

TOPIC = "stage2_memory/matmul"
NAIVE, TILED = f"{TOPIC}/1_naive", f"{TOPIC}/2_tiled"
PATIENCE = 600


class Watch:
    def __init__(self, student, in_terminal, **env):
        self.root = student.root
        self.ours, self.theirs = pty.openpty() if in_terminal else os.pipe()
        self.settings = termios.tcgetattr(self.theirs) if in_terminal else None
        self.process = subprocess.Popen(
            student.command("watch", "--sim"),
            cwd=student.root,
            env=student.env | {"TERM": "xterm", "LINES": "24", "NO_COLOR": ""} | env,
            stdin=self.theirs if in_terminal else subprocess.DEVNULL,
            stdout=self.theirs,
            stderr=self.theirs,
            preexec_fn=os.setpgrp,  # A group with its parent outside, as a shell's job has.
        )
        self.output = b""
        self.position = 0

    def expect(self, words):
        """All that was printed since the words expected before, up to these."""
        deadline = time.monotonic() + PATIENCE
        while (found := self.output.find(words.encode(), self.position)) < 0:
            assert time.monotonic() < deadline, self.output.decode()
            if select.select([self.ours], [], [], 0.2)[0]:
                self.output += os.read(self.ours, 65536)
            else:
                assert self.process.poll() is None, self.output.decode()
        start, self.position = self.position, found + len(words.encode())
        return self.output[start : self.position].decode()

    def press(self, keys):
        os.write(self.ours, keys.encode())

    def save(self, step, content):
        """As vim does: the file is renamed away, and another takes its place."""
        file = self.root / f"{step}.cu"
        file.rename(file.with_suffix(".cu~"))
        time.sleep(0.3)
        file.write_bytes(content)

    def solution(self, step):
        return (self.root / f"solutions/{step}.cu").read_bytes()

    def is_restored(self):
        return termios.tcgetattr(self.theirs) == self.settings


@pytest.fixture
def watch(student):
    files = {file: file.read_bytes() for file in (student.root / TOPIC).glob("[0-9]*.cu")}
    started = []

    def start(in_terminal=True, **env):
        started.append(Watch(student, in_terminal, **env))
        return started[-1]

    yield start
    for each in started:
        each.process.kill()
        each.process.wait()
    for file, content in files.items():
        file.write_bytes(content)


def test_a_student_works_through_a_step_in_a_terminal(watch):
    session = watch()
    assert f"{NAIVE}.cu" in session.expect("quit")
    session.save(NAIVE, b"int a = first;\nint b = second;\n")
    session.expect("does not compile")
    page = session.expect("quit")
    assert ('"first" is undefined' in page, "second" in page) == (True, False)
    session.press("\x1b[Bh")  # The arrow key ends in B, and is no "back".
    assert "does not compile" in session.expect("Hint 1")
    session.save(NAIVE, session.solution(NAIVE))
    assert "file is missing" not in session.expect(f"✓ {NAIVE}: passed")
    page = session.expect("quit")
    assert (f"{TILED}.cu" in page, "Estimating its time" in page) == (True, True)
    session.press("b")
    assert f"{NAIVE}.cu" in session.expect("passed")
    session.press("q")
    assert (session.process.wait(PATIENCE), session.is_restored()) == (0, True)


def test_in_a_pipe_it_follows_saves_and_credits_none_with_an_older_verdict(watch, student):
    session = watch(in_terminal=False)
    session.expect("not started")
    session.save(TILED, session.solution(TILED))
    assert f"{TILED}.cu" in session.expect("Checking")
    (student.root / f"{TILED}.cu").write_bytes(b"int a = later;\n")
    assert "passed" not in session.expect('"later" is undefined')
    assert f"✗ {TILED}" in student("list").stdout
    assert b"\x1b" not in session.output


def test_a_pass_lasts_only_while_its_headers_and_its_check_do(watch, student):
    header, check = (student.root / TOPIC / name for name in ("my own.h", "grading/check.cpp"))
    header.write_text("constexpr float kZero = 0;")
    answer = (student.root / f"solutions/{NAIVE}.cu").read_text().replace("sum = 0", "sum = kZero")
    (student.root / f"{NAIVE}.cu").write_text(f'#include "my own.h"\n{answer}')
    assert student("check", NAIVE).returncode == 0
    for file in (check, check.with_name("check_product.h"), student.root / "common/check/run.cpp"):
        file.write_bytes((before := file.read_bytes()) + b"// Stricter.\n")
        assert f"? {NAIVE}" in student("list").stdout
        file.write_bytes(before)
    assert f"✓ {NAIVE}" in student("list").stdout

    header.write_text("#error first")
    assert "grades them again" in student().stdout
    session = watch(in_terminal=False)
    session.expect("#error first")
    header.write_text("#error second")
    session.expect("#error second")


def test_a_file_that_changes_under_the_grader_gets_a_verdict_on_no_content(watch, student):
    file = student.root / f"{NAIVE}.cu"
    file.write_bytes(b"int a = b;\n")
    grader = subprocess.Popen([student.root / "build/grade", NAIVE], stdout=subprocess.DEVNULL)
    while grader.poll() is None:
        with file.open("ab") as growing:
            growing.write(b"\n")
        time.sleep(0.02)
    verdict = json.loads((student.root / f"build/verdicts/{NAIVE}.json").read_text())
    assert (verdict["status"], verdict["source_sha256"]) == ("compile-error", "")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_the_terminal_is_restored_while_stopped_and_at_the_end(watch, ending):
    session = watch(NO_COLOR="1")
    session.expect("quit")
    assert not session.is_restored()
    session.process.send_signal(signal.SIGTSTP)
    os.waitpid(session.process.pid, os.WUNTRACED)
    assert session.is_restored()
    session.process.send_signal(signal.SIGCONT)
    session.expect("quit")
    assert not session.is_restored()
    session.process.send_signal(ending)
    session.process.wait(PATIENCE)
    assert session.is_restored()
    assert not re.search(rb"\x1b\[[\d;]*3\dm", session.output)


def test_a_dumb_terminal_gets_plain_text_and_keys(watch):
    session = watch(TERM="dumb")
    session.expect("quit")
    session.press("n")
    session.expect(f"{TILED}.cu")
    assert b"\x1b" not in session.output
