"""A wheel, built from a checkout that a student has used, and the command in it."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import zipfile

import pytest

from tests.grading.course import Course
from tests.package.releases import files_in, write
from tests.tools.copies import borrowing_options
from tools.base.paths import ROOT
from tools.package.gather import candidates
from tools.package.sync import STAND_IN

TOPIC = "stage1_basics/hello"
STEP = f"{TOPIC}/1_launch.cu"
PROFILES = "simulator/device/profiles/"
COMMITTED = {"results/notes/stage1_basics.md": b"mine", f"{STEP}.1.bak": b"mine", "diary.md": b"-"}
UNCOMMITTED = {"build/grader": b"", ".venv/bin/python": b"", f"{TOPIC}/idea.cuh": b"mine"}


def build(source, target):
    command = [sys.executable, "-m", "hatchling", "build", "-t", target]
    subprocess.run(command, cwd=source, check=True)
    [built] = (source / "dist").iterdir()
    return built


@pytest.fixture(scope="module")
def used(tmp_path_factory):
    """One topic of the course, with its first step solved and committed, and its files."""
    root = tmp_path_factory.mktemp("used") / "checkout"
    wanted = ("tools/", "cmake/", "common/", PROFILES, f"{TOPIC}/", f"solutions/{TOPIC}/")
    paths = [
        path
        for path in candidates(ROOT)
        if path.startswith(wanted) or path.count("/") <= path.endswith("/CMakeLists.txt")
    ]
    write(root, {path: (ROOT / path).read_bytes() for path in paths} | COMMITTED)
    shutil.copy(root / "solutions" / STEP, root / STEP)
    git = ["git", "-c", "user.name=student-01", "-c", "user.email=student-01@example.com"]
    env = {"PATH": os.environ["PATH"]}  # Without the user's hooks and signing.
    for words in (["init"], ["add", "--force", "."], ["commit", "-m", "Solve a step"]):
        subprocess.run([*git, *words], cwd=root, env=env, check=True, capture_output=True)
    write(root, UNCOMMITTED)
    return root, {*paths, STEP, f"{TOPIC}/2_device_query.cu"}


@pytest.fixture(scope="module")
def site(used, tmp_path_factory):
    """Installed from the sdist, as that covers both kinds of build."""
    folder = tmp_path_factory.mktemp("installed")
    with tarfile.open(build(used[0], "sdist")) as tar:
        write(folder, {each.name: tar.extractfile(each).read() for each in tar if each.isfile()})
    [source] = folder.iterdir()
    with zipfile.ZipFile(build(source, "wheel")) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


@pytest.fixture
def env(site, tmp_path):
    outer = {key: value for key, value in os.environ.items() if not key.endswith("_DIR")}
    paths = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))
    return {**outer, "PYTHONPATH": paths, "XDG_CACHE_HOME": str(tmp_path / "cache")}


@pytest.fixture
def warpwise(env, tmp_path):
    def run(*words, cwd=tmp_path):
        command = [sys.executable, "-m", "warpwise", *map(str, words)]
        return subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)

    return run


@pytest.fixture
def made(warpwise, tmp_path):
    assert warpwise("init", "我的 course").returncode == 0
    return tmp_path / "我的 course"


def test_the_wheel_installs_one_package_and_one_command(site, warpwise):
    package, info = sorted(site.iterdir())
    assert package.name == "warpwise"
    assert "warpwise = warpwise.__main__:main" in (info / "entry_points.txt").read_text()
    assert "Requires-Dist: typer" in (info / "METADATA").read_text()
    assert info.name == f"warpwise-{warpwise('--version').stdout.split()[1]}.dist-info"


def test_a_new_folder_holds_our_files_and_nothing_of_the_students(used, made):
    assert files_in(made).keys() == used[1]
    derive = ["cmake", "-P", ROOT / "cmake/skeleton.cmake", ROOT / "solutions" / STEP]
    assert (made / STEP).read_bytes() == subprocess.check_output(derive)
    assert os.access(made / "course", os.X_OK)


def test_commands_go_to_the_folder_that_the_user_is_in(warpwise, made):
    outside = warpwise("check")
    assert outside.returncode == 2
    assert "warpwise init" in outside.stderr
    assert "Usage: warpwise check" in warpwise("check", "--help", cwd=made / TOPIC).stdout


def test_course_finishes_an_update_that_was_killed(made, env):
    whole = files_in(made)
    shutil.copy(STAND_IN, made / "course")
    (made / "tools/cli.py").unlink()
    said = subprocess.check_output([sys.executable, made / "course", "--help"], env=env)
    assert said.startswith(b"Usage: ./course")
    assert files_in(made).items() >= whole.items()


def test_the_folders_python_borrows_the_installations_packages(made, site):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", made / ".venv"], check=True)
    command = [made / ".venv/bin/python", "-Ic", "import warpwise; print(warpwise.__file__)"]
    assert subprocess.check_output(command, text=True) == f"{site}/warpwise/__init__.py\n"


@pytest.mark.skipif("WARPWISE_BUILD" not in os.environ, reason="needs a built course")
def test_run_works_anywhere_and_writes_to_the_cache_alone(warpwise, env, site, tmp_path):
    env["WARPWISE_CMAKE_ARGS"] = borrowing_options()
    env["CUDACXX"] = Course().manifest["nvcc"]
    (tmp_path / "past end.cu").write_text(
        "__global__ void fill(int* p) { p[AT] = 1; }\n"
        "int main() { int* p; cudaMalloc(&p, 16); fill<<<1, 1>>>(p); cudaFree(p); }\n"
    )
    installed = {path for path in files_in(site) if "__pycache__" not in path}
    ran = warpwise("run", "past end.cu", "--sim", "--json", "out.json", "--", "-DAT=4")
    assert ran.returncode == 1, ran.stderr
    [fault] = json.loads((tmp_path / "out.json").read_text())["faults"]
    assert (fault["kind"], fault["line"]) == ("out-of-bounds", 1)
    assert len(list(tmp_path.glob("cache/warpwise/*/build/steps.json"))) == 1
    # Python itself compiles the launcher, which pip would have done.
    assert {path for path in files_in(site) if "warpwise/__pycache__" not in path} == installed
