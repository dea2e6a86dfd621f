"""A folder that the last release made, and that a student has worked in, goes through `update`."""

import hashlib
import json
import shutil
import subprocess
import sys
import tarfile
from io import BytesIO

import pytest

from tests.package.releases import files_in, write
from tests.tools.conftest import build_folder  # noqa: F401
from tests.tools.copies import TOPIC, borrowing
from tools.base.paths import ROOT
from tools.package import folders
from tools.package.contents import Contents
from tools.package.gather import gather

LAST_RELEASE = "3f8bb9d"
# With that release's own code: packing it, and `warpwise init`. Its modules get compiled too.
INIT = """
import compileall, sys
from pathlib import Path
from tools.package import folders
from tools.package.contents import Contents
from tools.package.gather import gather
package, folder = map(Path, sys.argv[1:])
gather(Path.cwd(), package, "0.2.0")
folders.init(Contents.read(package), folder)
compileall.compile_dir(folder / "tools", quiet=1)
"""
STAGE = TOPIC.split("/")[0]
SOLVED = [f"{TOPIC}/1_naive.cu", f"{TOPIC}/2_tiled.cu", "stage4_projects/cnn/1_conv2d.cu"]
NOTES = "Tiles cut the loads. 分块减少了访存。"


def work_in(old):
    """Solved steps, notes, a helper beside files that move, and measurements on their own GPU."""
    work = {step: old[f"solutions/{step}"] + b"// Mine.\n" for step in SOLVED}
    work[f"results/notes/{STAGE}.md"] = NOTES.encode()
    work[f"{TOPIC}/1_naive.cu.1.bak"] = b"first try"
    work["stage4_projects/cnn/data/my digit.png"] = b"\x89PNG\0"
    hashes = {step[:-3]: hashlib.sha256(work[step]).hexdigest()[:16] for step in SOLVED[:2]}
    check, bench, stage = (
        json.loads(old[f"results/reference/{STAGE}/data/{name}.json"])
        for name in ("matmul.check", "matmul.bench", "stage")
    )
    check |= {"solutions": False}
    for step in check["steps"]:
        step["source"] = hashes[step["id"]]
    bench |= {"solutions": False, "sources": hashes}
    bench["device"]["name"] = "Student GPU"
    for name, record in {"matmul.check": check, "matmul.bench": bench, "stage": stage}.items():
        work[f"results/{STAGE}/data/{name}.json"] = json.dumps(record).encode()
    return work


@pytest.fixture(scope="module")
def updated(tmp_path_factory):
    command = ["git", "-C", ROOT, "archive", LAST_RELEASE]
    archive = shutil.which("git") and subprocess.run(command, capture_output=True)
    if not archive or archive.returncode != 0:
        pytest.skip(f"needs the repository's history, for commit {LAST_RELEASE}")
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as tar:
        old = {each.name: tar.extractfile(each).read() for each in tar if each.isfile()}
    top = tmp_path_factory.mktemp("update")
    folder = top / "my course"
    write(top / "checkout", old)
    init = [sys.executable, "-c", INIT, top / "old/warpwise/course", folder]
    subprocess.run(init, cwd=top / "checkout", check=True)
    work = work_in(old)
    write(folder, work)

    gather(ROOT, top / "new/warpwise/course", "1000.0.0")
    new = Contents.read(top / "new/warpwise/course")
    folders.update(new, folder, allow_older=False)
    return folder, new, work


def test_it_holds_the_new_release_and_all_of_the_work_and_nothing_else(updated):
    folder, new, work = updated
    found = {path: data for path, data in files_in(folder).items() if "__pycache__" not in path}
    assert found == {path: (new.root / path).read_bytes() for path in new.files} | work
    assert not (folder / "tools/report").exists()


def test_the_steps_still_pass_and_the_report_has_the_notes_and_timings(updated, build_folder):  # noqa: F811
    folder = updated[0]
    course = borrowing(folder)
    ran = course("report", TOPIC)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    page = (folder / "results" / STAGE / "README.md").read_text()
    assert "2 of 2 steps pass" in page
    assert "**Measured:** your code on Student GPU" in page
    assert NOTES in page
    assert course().stderr == ""  # No file of ours counts as missing.
