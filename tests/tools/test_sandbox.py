"""What an answer can reach in `grade-class`: here, the files and the listener of this test."""

import socket
from pathlib import Path

import pytest

from tests.tools.classroom import FILE, NAIVE, SOLUTION, Classroom, can_sandbox
from tools.teach.sandbox import mounts

PROBE = r"""
#include <arpa/inet.h>
#include <fcntl.h>
#include <unistd.h>
static void say(const char* what, bool worked) { if (worked) fprintf(stderr, "%s,", what); }
static int probe() {
  sockaddr_in address = {AF_INET, htons(PORT), {htonl(INADDR_LOOPBACK)}};
  fputs("reached:", stderr);
  say("listener", !connect(socket(AF_INET, SOCK_STREAM, 0), (sockaddr*)&address, sizeof address));
  say("exam", open("TOP/exam.txt", O_RDONLY) >= 0);
  say("classmate", open("TOP/class/other/notes.txt", O_RDONLY) >= 0);
  say("solution", open("SOLVED", O_RDONLY) >= 0);
  say("write", open("TOP/planted", O_WRONLY | O_CREAT, 0666) >= 0);
  say("key", getenv("TEST_KEY"));
  say("scratch", open("mine", O_WRONLY | O_CREAT, 0666) >= 0);
  _exit(1);
}
static int early = probe();
"""


@pytest.fixture
def room(course, tmp_path):
    return Classroom(course, tmp_path)


@pytest.mark.parametrize(
    ("options", "reached"),
    [([], "scratch,"), (["--no-sandbox"], "listener,exam,classmate,solution,write,scratch,")],
    ids=["sandbox", "none"],
)
def test_only_without_the_sandbox_does_an_answer_reach_anything(room, options, reached):
    if not options and not can_sandbox():
        pytest.skip("bubblewrap cannot start a sandbox on this machine")
    (room.top / "exam.txt").write_text("#error the exam's questions")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port, solved = listener.getsockname()[1], room.course.root / "solutions" / FILE
        probe = PROBE.replace("PORT", str(port)).replace("SOLVED", str(solved))
        room.hand_in(
            {
                f"probe/{FILE}": SOLUTION + probe.replace("TOP", str(room.top)),
                f"other/{FILE}": f'#include "{room.top}/exam.txt"',
                "other/notes.txt": "",
            }
        )
        room.grade(NAIVE, *options, TEST_KEY="made up")
    assert f"reached:{reached}" in room.message("probe").split()
    assert (room.top / "planted").exists() == bool(options)
    assert ("the exam's questions" in room.message("other")) == bool(options)


def test_where_none_can_start_nothing_is_graded(room):
    (room.top / "bwrap").write_text("#!/bin/sh\necho 'bwrap: No permissions' >&2\nexit 1\n")
    (room.top / "bwrap").chmod(0o755)
    room.hand_in({f"a/{FILE}": SOLUTION})
    path = f"{room.top}:{room.course.env['PATH']}"
    ran = room.course("grade-class", room.folder, NAIVE, cwd=room.top, PATH=path)
    assert ran.returncode == 2
    assert "No permissions" in ran.stderr and "--no-sandbox" in ran.stderr
    assert not (room.top / "grades.csv").exists()


def test_a_course_in_a_system_folder_is_covered_and_its_toolkit_is_not():
    course, toolkit = Path("/usr/src/course"), Path("/usr/src/course/.toolkit/cuda")
    options, covers = mounts([Path("/usr"), Path("/usr/local"), toolkit], [course, Path("/home/a")])
    assert " ".join(options) == (
        f"--ro-bind-try /usr /usr --tmpfs {course} --ro-bind-try {toolkit} {toolkit}"
    )
    assert covers == [course]
