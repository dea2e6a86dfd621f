"""clangd, with the flags that CMake writes for it."""

import re
import shutil
import subprocess

import pytest

from tools.base.paths import ROOT

OLDEST_TRIED = 14
PROGRAM = """\
#include "stage2_memory/matmul/matmul.cuh"
__global__ void copy(float* to, const float* from) {
  __shared__ alignas(16) float tile[32];
  tile[threadIdx.x] = __ldcs(from);
  __syncthreads();
  atomicAdd(to, __shfl_down_sync(~0u, tile[0], 1));
  to[threadIdx.w] = 0;
}
void launch(int n) { copy<<<min(n, ceil_div(n, 32)), 32>>>(nullptr, nullptr); }
"""


def test_clangd_finds_the_one_mistake_in_a_step_and_nothing_else(build_folder, tmp_path):
    clangd = shutil.which("clangd")
    version = subprocess.check_output([clangd, "--version"], text=True) if clangd else "0"
    if int(re.search(r"\d+", version)[0]) < OLDEST_TRIED:
        pytest.skip(f"needs clangd {OLDEST_TRIED} or newer")
    shutil.copy(ROOT / ".clangd", tmp_path)
    (tmp_path / "build").symlink_to(build_folder)
    (tmp_path / "step.cu").write_text(PROGRAM)
    command = [clangd, "--check=step.cu", "--check-lines=1", "--log=error"]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert re.findall(r"\[(\w+)\] Line (\d+)", ran.stderr) == [("no_member", "7")], ran.stderr
