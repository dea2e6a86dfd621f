"""`./course doctor` on machines with each of the usual troubles."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tools.base.paths import ROOT
from tools.setup import doctor, driver, system


@pytest.fixture
def examine(programs, driver_folder, tmp_path):
    """Runs it with none of our packages to hand, as on a machine that cannot be set up."""

    def run(cuda=13000, sm=86, error=0, built_for=None, **env):
        if built_for:
            manifest = {"gpu_architecture": str(built_for), "lacks": []}
            (tmp_path / "steps.json").write_text(json.dumps(manifest))
        env = {
            "PATH": os.environ["PATH"],
            "CUDACXX": "nvcc",
            "LD_LIBRARY_PATH": str(driver_folder),
            **{"FAKE_CUDA": str(cuda), "FAKE_SM": str(sm), "FAKE_ERROR": str(error)},
            **{f"WARPWISE_{name}_DIR": str(tmp_path) for name in ("BUILD", "VENV", "TOOLKIT")},
            **env,
        }
        command = [sys.executable, "-S", ROOT / "course", "doctor"]
        return subprocess.run(command, env=env, capture_output=True, encoding="utf-8")

    programs.nvcc("13.0.88")
    return run


def test_a_sound_machine(examine):
    ran = examine(built_for=86)
    assert ran.returncode == 0, ran.stderr
    assert "✓ GPU          Test GPU (sm_86), with a driver for CUDA 13.0" in ran.stdout
    assert "! estimates    They need nvdisasm. ./course will fetch it" in ran.stdout
    assert "Ready: steps are graded on the simulator and on the Test GPU." in ran.stdout


@pytest.mark.parametrize(
    ("machine", "words"),
    [
        ({"cuda": 12040}, "newer than the driver, which knows CUDA 12.4. Driver 580 or later"),
        ({"cuda": 12040}, "WARPWISE_CUDA=12 ./course"),
        ({"sm": 61}, "CUDA 13 no longer builds for the Test GPU (sm_61). To switch to CUDA 12"),
        ({"CUDA_VISIBLE_DEVICES": "-1"}, "CUDA_VISIBLE_DEVICES is '-1', which hides the GPU"),
        ({"built_for": 90}, "set to sm_90, which the Test GPU (sm_86) cannot run"),
        ({"built_for": 90}, "-DCMAKE_CUDA_ARCHITECTURES=86"),
        ({"error": 803}, "Reboot"),
    ],
)
def test_a_gpu_that_cannot_be_used_is_explained_and_blocks_nothing(examine, machine, words):
    ran = examine(**machine)
    assert words in ran.stdout
    assert "Ready: steps are graded on the simulator, which needs no GPU." in ran.stdout
    assert ran.returncode == 0


def test_cuda_12_is_not_offered_to_a_driver_that_is_too_old_for_it(examine):
    assert "WARPWISE_CUDA" not in examine(cuda=11040).stdout


def test_a_compiler_that_is_too_new_blocks(examine, programs):
    programs.nvcc(accepts="nothing")
    ran = examine()
    assert "✗ toolkit      g++ 14 is too new" in ran.stdout
    assert ran.returncode == 2


def test_a_missing_compiler_blocks(examine, programs):
    (programs.folder / "g++").unlink()
    ran = examine()
    assert "apt install g++" in ran.stdout
    assert ran.returncode == 2


def texts(findings):
    return "\n".join(finding.text for finding in findings)


@pytest.mark.parametrize(
    ("kernel", "fitted", "words"),
    [
        ("6.1.0-18-amd64", False, "has no NVIDIA GPU"),
        ("6.1.0-18-amd64", True, "its driver is not installed"),
        ("5.15.153.1-microsoft-standard-WSL2", False, "in Windows, never inside Linux"),
        ("4.4.0-19041-Microsoft", False, "wsl --set-version"),
    ],
)
def test_no_driver(monkeypatch, kernel, fitted, words):
    monkeypatch.setattr("platform.release", lambda: kernel)
    monkeypatch.setattr(system, "nvidia_card_is_fitted", lambda: fitted)
    assert words in driver.obstacle(None, 13)


@pytest.mark.parametrize(("root", "slow"), [("/mnt/c/course", True), ("/mnt/data/course", False)])
def test_a_windows_drive_under_wsl2(monkeypatch, root, slow):
    monkeypatch.setattr("platform.release", lambda: "6.6.87.2-microsoft-standard-WSL2")
    monkeypatch.setattr(doctor, "ROOT", Path(root))
    said = texts(doctor.examine_system())
    assert "under WSL2" in said
    assert ("Windows drive" in said) == slow


@pytest.mark.parametrize(
    ("restricted", "administrator", "forbidden"),
    [(1, False, True), (1, True, False), (0, False, False)],
)
def test_forbidden_counters(tmp_path, monkeypatch, restricted, administrator, forbidden):
    (tmp_path / "params").write_text(f"ModifyDeviceFiles: 1\nRmProfilingAdminOnly: {restricted}\n")
    monkeypatch.setattr(doctor, "DRIVER_SETTINGS", tmp_path / "params")
    monkeypatch.setattr(system, "is_administrator", lambda: administrator)
    assert ("RestrictProfilingToAdminUsers=0" in texts(doctor.examine_profiler())) == forbidden


def test_a_chinese_folder_under_an_ascii_locale(examine, tmp_path):
    (tmp_path / "课程").mkdir()
    (tmp_path / "bin" / "nvcc").rename(tmp_path / "课程" / "nvcc")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "课程/nvcc" in examine(CUDACXX=str(tmp_path / "课程" / "nvcc"), **ascii_only).stdout


def test_a_folder_whose_name_is_not_utf_8_is_refused(examine, tmp_path):
    ran = examine(WARPWISE_BUILD_DIR=str(tmp_path / os.fsdecode("课程".encode("gbk"))))
    assert (ran.returncode, "not UTF-8. Rename it" in ran.stderr) == (2, True)
