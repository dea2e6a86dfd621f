"""Choosing nvcc and its C++ compiler, and what is said when none serves."""

import pytest

from tools.base.errors import CourseError
from tools.setup import driver, system, toolchain, toolkits
from tools.setup.driver import Driver, Gpu
from tools.setup.toolchain import Toolchain


@pytest.fixture
def fetched(programs, monkeypatch):
    """The versions that set-up goes to fetch."""
    versions = []

    def fetch(release, part):
        versions.append(release.version)
        release.nvcc.parent.mkdir(parents=True, exist_ok=True)
        release.nvcc.write_text(f"#!/bin/sh\necho V{release.version}.1\n")
        release.nvcc.chmod(0o755)

    monkeypatch.setattr(toolkits, "fetch", fetch)
    monkeypatch.setattr(driver, "query", lambda: None)
    return versions


def test_an_installed_toolkit_is_used_and_nothing_is_fetched(programs, fetched, tmp_path):
    nvcc = programs.nvcc()
    assert toolchain.provide(tmp_path) == Toolchain(nvcc, "12.0.140", "")
    assert fetched == []


def test_a_compiler_that_is_too_new_gives_way_to_the_newest_that_fits(programs, fetched, tmp_path):
    programs.nvcc(accepts="g++-1[12]")
    _, twelve, _ = (programs.add(f"g++-{major}") for major in (11, 12, 13))
    assert toolchain.provide(tmp_path).host_compiler == str(twelve)


@pytest.mark.parametrize(
    ("nvcc", "reason"),
    [
        ({"version": "11.5.119"}, "is CUDA 11.5.119, and the course needs 12 or 13"),
        ({"accepts": "nothing"}, "g++ 14 is too new for CUDA 12.0.140, which takes 12 at most"),
        ({"accepts": "nothing"}, "apt install g++-12"),
        ({"accepts": "nothing", "complaint": "bits/mathcalls.h: error"}, "C library is too new"),
    ],
)
def test_an_unfit_toolkit_is_replaced_unless_it_was_named(
    programs, fetched, tmp_path, monkeypatch, capsys, nvcc, reason
):
    path = programs.nvcc(**nvcc)
    assert toolchain.provide(tmp_path).version == "13.0.1"
    assert reason in capsys.readouterr().err
    monkeypatch.setenv("CUDACXX", str(path))
    with pytest.raises(CourseError) as refused:
        toolchain.provide(tmp_path)
    assert reason in str(refused.value)


@pytest.mark.parametrize(
    ("cuda", "capability", "version"),
    [
        ((13, 0), 86, "13.0"),
        ((12, 4), 86, "12.9"),
        ((13, 0), 61, "12.9"),
        ((11, 4), 86, "13.0"),
        ((12, 0), 35, "13.0"),
    ],
)
def test_cuda_12_is_fetched_where_it_alone_can_use_the_gpu(
    fetched, tmp_path, monkeypatch, cuda, capability, version
):
    monkeypatch.setattr(driver, "query", lambda: Driver(cuda, 0, Gpu("GPU", capability)))
    toolchain.provide(tmp_path)
    assert fetched == [version]


def test_a_choice_of_version_is_remembered(programs, fetched, tmp_path, monkeypatch):
    programs.nvcc("13.0.88")
    monkeypatch.setenv("WARPWISE_CUDA", "12")
    assert toolchain.provide(tmp_path).version == "12.9.1"
    monkeypatch.delenv("WARPWISE_CUDA")
    assert toolchain.provide(tmp_path).version == "12.9.1"


@pytest.mark.parametrize(("name", "value"), [("WARPWISE_CUDA", "11"), ("CUDACXX", "/no/nvcc")])
def test_a_wrong_setting_is_named(fetched, tmp_path, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(CourseError, match=f"{name} is '{value}'.* unset it"):
        toolchain.provide(tmp_path)


def test_all_that_needs_root_is_one_command(programs, fetched, tmp_path, monkeypatch):
    (programs.folder / "g++").unlink()
    monkeypatch.setattr(system, "find_spec", lambda name: None)
    monkeypatch.setattr("os.geteuid", lambda: 1000)
    with pytest.raises(CourseError) as refused:
        toolchain.provide(tmp_path)
    assert "\n  sudo apt update && sudo apt install g++ python3-venv\n" in str(refused.value)
    assert fetched == []
