"""Stand-ins for what set-up looks at: programs on the PATH, and NVIDIA's driver."""

import os
import subprocess

import pytest

from tools.setup import toolkits

DRIVER = r"""
#include <stdlib.h>
#include <string.h>
static int setting(const char* name) { return atoi(getenv(name)); }
int cuDriverGetVersion(int* version) { return *version = setting("FAKE_CUDA"), 0; }
int cuInit(int flags) { return getenv("CUDA_VISIBLE_DEVICES") ? 100 : setting("FAKE_ERROR"); }
int cuDeviceGet(int* device, int ordinal) { return *device = ordinal; }
int cuDeviceGetName(char* name, int size, int device) { return strcpy(name, "Test GPU"), 0; }
int cuDeviceComputeCapability(int* major, int* minor, int device) {
  return *major = setting("FAKE_SM") / 10, *minor = setting("FAKE_SM") % 10, 0;
}
"""
NVCC = """
case "$*" in
  --version) echo "Cuda compilation tools, V{version}" ;;
  *{accepts}*) ;;
  *) echo "{complaint}" >&2; exit 1 ;;
esac
"""
TOO_NEW = "unsupported GNU version! gcc versions later than 12 are not supported!"


class Programs:
    def __init__(self, folder):
        self.folder = folder
        self.add("g++", "echo 14")
        self.add("apt")

    def add(self, name, script=""):
        (self.folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.folder / name).chmod(0o755)
        return self.folder / name

    def nvcc(self, version="12.0.140", accepts="empty.cu", complaint=TOO_NEW):
        return self.add("nvcc", NVCC.format(version=version, accepts=accepts, complaint=complaint))


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """A machine that has only what a test adds."""
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    for name in ("CUDACXX", "CUDAHOSTCXX", "CUDA_HOME", "CUDA_PATH", "WARPWISE_CUDA"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("tools.base.machine.USUAL_HOME", str(tmp_path / "nowhere"))
    monkeypatch.setattr(toolkits, "TOOLKITS", tmp_path / "toolkits")
    monkeypatch.setattr(toolkits, "CHOSEN", tmp_path / "toolkits" / "chosen")
    return Programs(tmp_path / "bin")


@pytest.fixture(scope="session")
def driver_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("driver")
    command = [os.environ.get("CXX") or "g++", "-shared", "-fPIC", "-x", "c", "-", "-o"]
    subprocess.run([*command, folder / "libcuda.so.1"], input=DRIVER, text=True, check=True)
    return folder
