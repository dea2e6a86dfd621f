"""Fetching Python packages and a toolkit, from wheels that the test makes. No network is used."""

import os
import subprocess
import sys
import zipfile

import pytest

from tools.base.errors import CourseError
from tools.base.files import locked
from tools.setup import disassembler, python, toolkits
from tools.setup.toolchain import Toolchain
from tools.setup.toolkits import Part, Release


def make_wheel(folder, name, files):
    info = f"{name}-1.dist-info"
    with zipfile.ZipFile(folder / f"{name}-1-py3-none-any.whl", "w") as wheel:
        for path, text in files.items():
            wheel.writestr(path, text)
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{info}/RECORD", "")


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    return tmp_path_factory.mktemp("set-up") / "my 环境"


@pytest.fixture
def index(venv, tmp_path, monkeypatch):
    """The only place where pip looks."""
    (tmp_path / "index").mkdir()
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "index"))
    for name in ("VENV_PYTHON", "LOCK", "WHEELS", "PENDING", "VENV"):
        monkeypatch.setattr(python, name, venv / vars(python)[name].relative_to(python.VENV))
    monkeypatch.setattr(toolkits, "TOOLKITS", tmp_path / "tool kits")
    return tmp_path / "index"


def test_an_interrupted_toolkit_goes_on_from_the_package_under_way(index):
    part = Part("it", 1, ("first==1", "second==1"))
    release = Release("13.0", toolkits.WHEELS, part, part)
    make_wheel(index, "first", {"nvidia/cu13/lib/libcudart.so.13": "runtime"})
    with pytest.raises(CourseError, match="Run your command again"):
        toolkits.fetch(release, part)
    assert not release.has(part)

    (index / "first-1-py3-none-any.whl").unlink()
    make_wheel(index, "second", {"nvidia/cu13/lib/libcurand.so.10": "random"})
    toolkits.fetch(release, part)
    assert release.has(part)
    assert (release.folder / "lib64" / "libcudart.so").read_text() == "runtime"
    assert (release.folder / "lib" / "libcurand.so").read_text() == "random"
    assert sorted(each.name for each in toolkits.TOOLKITS.iterdir()) == ["cuda-13.0", "lock"]


def test_the_disassembler_is_fetched_unless_a_fit_one_is_at_hand(index, programs, monkeypatch):
    monkeypatch.setattr(disassembler, "TOOLKITS", toolkits.TOOLKITS)
    monkeypatch.setattr(disassembler, "FOLDER", toolkits.TOOLKITS / "disassembler")
    monkeypatch.setattr(disassembler, "PACKAGE", "nvdisasm==1")
    old = programs.add("nvdisasm", "echo Cuda compilation tools, release 12.4")
    nvcc = index / "bin" / "nvcc"
    assert disassembler.provide(Toolchain(nvcc, "12.9.86")) == ""
    assert disassembler.find(Toolchain(nvcc, "12.9.86")) == old
    assert "needs a network" in disassembler.provide(Toolchain(nvcc, "13.0.88"))

    program = zipfile.ZipInfo("nvidia/cu13/bin/nvdisasm")
    program.external_attr = 0o100755 << 16
    make_wheel(index, "nvdisasm", {program: "#!/bin/sh\necho release 13.5"})
    assert disassembler.provide(Toolchain(nvcc, "13.0.88")) == ""
    assert [disassembler.find(Toolchain(nvcc, "13.0.88"))] == [*disassembler.FOLDER.iterdir()]


def test_a_half_installed_package_is_finished_without_the_network(index, venv):
    with locked(python.LOCK) as lock:
        python.create_venv()
        python.WHEELS.mkdir()
        make_wheel(python.WHEELS, "halved", {"halved.py": "print('whole')"})
        [site] = venv.glob("lib/python*/site-packages")
        with zipfile.ZipFile(python.WHEELS / "halved-1-py3-none-any.whl") as wheel:
            wheel.extractall(site)
        (site / "halved.py").write_text("print('wh")
        python.PENDING.write_text("halved>=1")
        python.finish_installing(lock)
    assert subprocess.check_output([python.VENV_PYTHON, "-m", "halved"]) == b"whole\n"
    assert not python.PENDING.exists()


def test_a_failed_download_leaves_the_other_commands_working(index):
    with locked(python.LOCK) as lock, pytest.raises(CourseError, match="needs a network"):
        python.create_venv()
        python.install(["absent>=1"], lock)
    assert python.provide("check")


@pytest.mark.parametrize(("glibc", "mended"), [("2.36", 0), ("2.41", 3), ("2.43", 4)])
def test_math_headers_are_made_to_agree_with_a_new_glibc(tmp_path, monkeypatch, glibc, mended):
    header = tmp_path / "include" / "crt" / "math_functions.h"
    header.parent.mkdir(parents=True)
    header.write_text(
        "extern A float sinpif(float x);\n__func__(double cospi(double a));\n"
        "__func__(double cospi(double a))\nextern A double rsqrt(double x);\n"
        "extern A void sincospi(double x, double *s);\n  return sinpi(a);\n"
        "extern A double sinpi(double x) ALREADY_SO;\n"
    )
    monkeypatch.setattr(os, "confstr", lambda name: f"glibc {glibc}")
    for _ in range(2):
        toolkits.agree_with_glibc(tmp_path)
        assert header.read_text().count(") noexcept") == mended
    assert ("__func__(double cospi(double a) noexcept);" in header.read_text()) == bool(mended)


def test_a_package_that_is_too_old_counts_as_missing():
    assert python.is_installed("pytest>=7.0")
    assert not python.is_installed("pytest>=100.0")
    assert not python.is_installed("no-such-package>=1")


def test_grading_does_not_wait_for_the_plotting_library(monkeypatch):
    monkeypatch.setattr(python, "is_installed", lambda name: "matplotlib" not in name)
    assert python.missing("check") == []
    assert python.missing("report")[0].startswith("matplotlib")


def test_a_cmake_that_is_too_old_is_replaced(programs):
    programs.add("cmake", "echo cmake version 3.18.4")
    assert python.missing("check") == ["cmake>=3.22", "ninja"]
    programs.add("cmake", "echo cmake version 4.0.1")
    programs.add("make")
    assert (python.missing("check"), python.cmake_defaults()) == ([], {})


def test_without_make_cmake_is_given_ninja(programs):
    programs.add("cmake", "echo cmake version 4.0.1")
    assert python.missing("check") == ["ninja"]
    assert python.cmake_defaults() == {"CMAKE_GENERATOR": "Ninja"}


def test_another_system_is_told_where_to_go():
    script = "import runpy, sys; sys.platform = 'darwin'; runpy.run_path('course')"
    ran = subprocess.run([sys.executable, "-c", script], cwd=python.ROOT, capture_output=True)
    assert (ran.returncode, b"dev container" in ran.stderr) == (2, True)
