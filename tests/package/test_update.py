"""`warpwise init` and `warpwise update` never lose a student's work."""

import itertools
import json
import os
import random
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from tests.package.releases import FIRST, OTHER_STEP, SECOND, STEP, files_in, release, write
from tools.base.errors import CourseError
from tools.package import folders
from tools.package.cli import cached_course
from tools.package.record import RECORD
from tools.package.sync import OURS, STAND_IN, Changes, sync

OWN_FILES = {
    "results/notes/stage1.md": "我的笔记".encode("gbk"),
    f"{STEP}.1.bak": b"first try\n",
    "docs/old/mine.md": b"mine\n",
}
WORK = {**OWN_FILES, OTHER_STEP: b"solved\n", "common/common.cuh": b"// tuned\n"}


def test_an_untouched_folder_becomes_the_new_release(folder, second):
    changes = sync(second, folder)
    assert files_in(folder) == SECOND
    assert not (folder / "docs/old").exists()
    assert changes.removed == ["docs/old/page.md", "docs/turns-into-a-folder"]
    assert subprocess.check_output([folder / "course"]) == b"two\n"
    assert sync(second, folder) == Changes()


def test_work_stays_and_only_what_we_changed_too_is_named(folder, second, capsys):
    write(folder, WORK)
    folders.update(second, folder / "stage1", allow_older=False)
    assert files_in(folder) == SECOND | WORK
    assert files_in(folder / OURS) == {"common/common.cuh": b"// two\n"}
    said = capsys.readouterr().out
    assert "we changed them too (1):\n  common/common.cuh\n" in said
    assert OTHER_STEP not in said


@pytest.mark.parametrize("path", ["docs/old/page.md", "stage1/new/1_new.cu", "course", STEP])
def test_a_file_of_theirs_under_a_name_of_ours_stays(folder, second, path):
    write(folder, {path: b"mine\n"})
    changes = sync(second, folder)
    assert files_in(folder) == SECOND | {path: b"mine\n"}
    assert changes.kept + changes.kept_dropped == [path]


def test_a_link_or_a_file_in_the_way_stays(folder, second, tmp_path):
    elsewhere = (folder / STEP).rename(tmp_path / "elsewhere.cu")
    (folder / STEP).symlink_to(elsewhere)
    write(folder, {"stage1/new": b"a file\n"})
    assert sync(second, folder).kept == [STEP, "stage1/new/1_new.cu"]
    assert (folder / STEP).readlink().read_bytes() == FIRST[STEP]
    assert (folder / "stage1/new").read_bytes() == b"a file\n"


@pytest.mark.parametrize("bom", [b"", b"\xef\xbb\xbf"])
def test_a_skeleton_that_was_only_saved_on_windows_gets_its_fix(folder, second, bom):
    write(folder, {STEP: bom + FIRST[STEP].replace(b"\n", b"\r\n")})
    sync(second, folder)
    assert files_in(folder) == SECOND


def test_a_deleted_file_comes_back(folder, first):
    shutil.rmtree(folder / "stage1")
    assert sync(first, folder).added == [STEP, OTHER_STEP]
    assert files_in(folder) == FIRST


def test_only_replaced_files_look_new_to_a_build(folder, second):
    for file in [*folder.rglob("*"), *second.root.rglob("*")]:
        os.utime(file, (1000, 1000))
    sync(second, folder)
    assert (folder / STEP).stat().st_mtime > 1000
    assert (folder / OTHER_STEP).stat().st_mtime == 1000


@pytest.mark.parametrize(("number", "committed"), [("1.9.0", 3000), ("1.10.0", 1000)])
def test_going_back_must_be_asked_for(folder, tmp_path, number, committed):
    sync(release(tmp_path / "newer", "1.10.0", SECOND, 2000), folder)
    older = release(tmp_path / "older", number, FIRST, committed)
    with pytest.raises(CourseError, match="--allow-older"):
        sync(older, folder)
    assert files_in(folder) == SECOND
    sync(older, folder, allow_older=True)
    assert files_in(folder) == FIRST


def was_killed(action, at):
    """Runs it in a child, which gets SIGKILL before its file operation of that number."""
    if (child := os.fork()) == 0:
        count = itertools.count()

        def hook(event, _):
            if event in ("open", "os.rename", "os.remove", "os.chmod") and next(count) == at:
                os.kill(os.getpid(), signal.SIGKILL)

        try:
            sys.addaudithook(hook)
            action()
            os._exit(0)
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return status != 0


def test_an_update_killed_at_any_moment_can_go_on_to_a_later_release(folder, second, tmp_path):
    later = {path: data + b"// three\n" for path, data in SECOND.items()}
    third = release(tmp_path / "third", "1.2.0", later)
    write(folder, WORK)
    for moment in itertools.count():
        copy = shutil.copytree(folder, tmp_path / f"killed-{moment}")
        if not was_killed(lambda copy=copy: sync(second, copy), moment):
            break
        now = {path: data for path, data in files_in(copy).items() if "-draft" not in path}
        assert now.items() >= WORK.items()
        assert now in (FIRST | WORK, SECOND | WORK) or now["course"] == STAND_IN.read_bytes()
        sync(third, copy)
        assert files_in(copy) == later | WORK
    assert moment > 30


def test_an_init_killed_at_any_moment_can_be_run_again(first, tmp_path):
    for moment in itertools.count():
        new = tmp_path / f"killed-{moment}"
        if not was_killed(lambda new=new: folders.init(first, new), moment):
            break
        folders.init(first, new)
        assert files_in(new) == FIRST
        assert os.access(new / "course", os.X_OK)
    assert moment > 30


def test_updates_at_once_take_turns(folder, second):
    write(folder, WORK)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: sync(second, folder), range(4)))
    assert results.count(Changes()) == 3
    assert files_in(folder) == SECOND | WORK


@pytest.mark.parametrize("seed", range(10))
def test_no_series_of_releases_and_edits_loses_an_edit(tmp_path, seed):
    chance, folder, edits = random.Random(seed), tmp_path / "folder", {}
    paths = [f"{name}/{number}.cu" for name in "ab" for number in range(4)]
    for turn in range(6):
        files = {path: b"ours %d" % chance.randrange(3) for path in chance.sample(paths, 5)}
        files["course"] = b"#!"
        sync(release(tmp_path / str(turn), f"1.{turn}", files), folder)
        assert files_in(folder) == files | edits
        edits[chance.choice(paths)] = b"theirs %d" % turn
        write(folder, edits)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:50], "damaged"),
        (lambda text: "[]", "damaged"),
        (lambda text: text.replace("docs/old/page.md", "../page.md"), "damaged"),
        (lambda text: json.dumps({"version": 2}), "newer warpwise"),
    ],
)
def test_a_record_that_cannot_be_trusted_changes_nothing(folder, second, change, message):
    (folder / RECORD).write_text(change((folder / RECORD).read_text()))
    with pytest.raises(CourseError, match=message):
        sync(second, folder)
    assert files_in(folder) == FIRST


def test_with_no_record_an_unknown_file_is_the_students(folder, second):
    (folder / RECORD).unlink()
    assert STEP in sync(second, folder).kept
    assert files_in(folder).items() >= FIRST.items()


def test_a_clone_is_sent_to_git(tmp_path, second):
    names = [".git/HEAD", "cmake/skeleton.cmake", "tools/bootstrap.py", "tools/package/cli.py"]
    write(tmp_path / "clone", dict.fromkeys(names, b""))
    with pytest.raises(CourseError, match="git pull"):
        folders.update(second, tmp_path / "clone", allow_older=False)
    assert {each.name for each in (tmp_path / "clone").iterdir()} == {".git", "cmake", "tools"}


@pytest.mark.parametrize(
    ("name", "message"),
    [("full", "it holds essay.txt"), ("full/essay.txt", "is a file"), ("a$b", "would misread")],
)
def test_init_refuses_and_writes_nothing(tmp_path, first, name, message):
    home = tmp_path / "home"
    write(home, {"full/essay.txt": b"words"})
    with pytest.raises(CourseError, match=message):
        folders.init(first, home / name)
    assert sorted(home.rglob("*")) == [home / "full", home / "full/essay.txt"]


def test_init_leaves_a_finished_folder_alone(folder, second):
    folders.init(second, folder)
    assert files_in(folder) == FIRST


def test_a_folder_that_all_may_write_to_is_no_course(folder):
    assert folders.course_around(folder / "stage1") == folder
    folder.chmod(0o1777)
    assert folders.course_around(folder / "stage1") is None


def test_each_release_has_a_cache_of_its_own(first, second, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {"XDG_CACHE_HOME": str(tmp_path / "cache")})
    same_number = replace(second, release=first.release)
    one, two = cached_course(first), cached_course(same_number)
    assert (files_in(one), files_in(two)) == (FIRST, SECOND)
    assert cached_course(first) == one
    assert os.environ["WARPWISE_BUILD_DIR"] == str(one / "build")
    assert os.environ["WARPWISE_TOOLKIT_DIR"] == str(tmp_path / "cache/warpwise/toolkit")
