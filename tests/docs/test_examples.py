"""The cheat sheet's program runs, and the messages that the manual quotes are the real ones."""

import ctypes
import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.docs import pages
from tools.base.files import read_json
from tools.base.paths import ROOT

CHEAT_SHEET = pages.read(ROOT / "docs/cheat-sheet.md")
TROUBLES = pages.read(ROOT / "docs/troubleshooting.md")
FAILING_CALLS = TROUBLES.rows("A CUDA call fails")

# nvcc stops after the first of its phases that fails, so each of these is a run of its own.
UNCOMPILABLE = {
    "syntax.cu": """
        #include <algorithm>
        __global__ int value() { throw 1; }
        __global__ void kernel(long* p, int n) {
          __shared__ float sized[n];
          __shared__ float cleared = 0;
          atomicAdd(p, 1L);
          *p = std::min(p[1], p[2]) + __shfl_down(n, 1);
        }
        void host() { kernel(nullptr, 1); [] __device__ {}; }""",
    "host_call.cu": "__device__ void helper() {} void host() { helper(); }",
    "call.cu": "int n; void helper() {} __global__ void k(int* p) { helper(); *p = n; }",
    "nested.cu": "__global__ void child() {} __global__ void parent() { child<<<1, 1>>>(); }",
    "shared.cu": "__global__ void k(int* p) { __shared__ int t[16384]; t[*p] = 1; *p = t[p[1]]; }",
    "extern.cu": "__device__ void elsewhere(); __global__ void k() { elsewhere(); }",
    "hopper.cu": '__global__ void k() { asm volatile("wgmma.fence.sync.aligned;"); }',
    "header.cu": '#include "common/common.cuh"',
    "host_launch.cpp": "void k(); int main() { k<<<1, 1>>>(); }",
    "host_library.cpp": "void cublasCreate(); int main() { cublasCreate(); }",
}


def code_in(cell):
    return re.findall(r"`([^`]+)`", cell)


def is_printed(quotation, output):
    return bool(re.search(".*".join(map(re.escape, quotation.split("…"))), output))


def simulate(course, source, tmp_path, *arguments):
    ran = course("run", source, *arguments, "--sim", "--json", tmp_path / "found.json")
    return ran, [fault["kind"] for fault in read_json(tmp_path / "found.json")["faults"]]


def test_the_cheat_sheets_program_is_right_and_clean(course, tmp_path):
    [program] = CHEAT_SHEET.blocks("cuda")
    (tmp_path / "sum.cu").write_text(program)
    ran, faults = simulate(course, tmp_path / "sum.cu", tmp_path)
    assert (ran.returncode, faults) == (0, []), ran.stderr
    assert ran.stdout.startswith("10007 in ")
    assert "warning" not in ran.stderr


def test_the_calls_that_the_manual_names_are_in_the_toolkits_headers(manifest):
    toolkit = Path(manifest["cudart"]).resolve().parent.parent / "include"
    if not (toolkit / "cuda_runtime_api.h").exists():
        pytest.skip("this toolkit keeps its headers apart from its libraries")
    headers = [*toolkit.glob("*.h"), *toolkit.glob("crt/*.h")]
    wanted = (
        path for path in headers if re.search("runtime|_types|intrinsics|device_f", path.name)
    )
    declared = set(re.findall(r"\w+", "".join(path.read_text("latin-1") for path in wanted)))
    for name in ("cheat-sheet", "porting", "misconceptions", "troubleshooting"):
        text = " ".join(pages.read(ROOT / f"docs/{name}.md").spans)
        assert set(re.findall(r"\bcuda[A-Z]\w+|\b__\w+_sync\b", text)) - declared == set()


def test_nvcc_prints_the_messages_that_are_quoted(manifest, tmp_path):
    def nvcc(*words):
        command = [manifest["nvcc"], *words]
        env = {**os.environ, "LC_ALL": "C"}
        ran = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        return ran.stdout + ran.stderr

    [release] = re.findall(r"CUDA ([\d.]+)'s words", TROUBLES.text)
    if f"release {release}," not in nvcc("--version"):
        pytest.skip(f"the page quotes the nvcc of CUDA {release}")
    host = ["-ccbin", manifest["host_compiler"]] if manifest["host_compiler"] else []
    output = ""
    for name, source in UNCOMPILABLE.items():
        (tmp_path / name).write_text(source)
        # The device's pass is enough, but for mistakes in the host's code.
        phase = "-cudart=none" if name.startswith("host_") else "-cubin"
        output += nvcc(name, "-arch=sm_90", *host, phase)
    quoted = [code_in(row[0])[0] for row in TROUBLES.rows("It does not compile")]
    assert quoted
    assert [message for message in quoted if not is_printed(message, output)] == []


def test_a_quotation_must_match_word_for_word():
    assert is_printed('calling "…" is not allowed', 'a.cu(3): calling "f(int)" is not allowed')
    assert not is_printed('calling "…" is forbidden', 'a.cu(3): calling "f(int)" is not allowed')
    assert not is_printed("calling … allowed", "calling\nallowed")


def test_the_runtime_gives_each_code_the_words_that_are_quoted(manifest):
    runtime = ctypes.CDLL(manifest["cudart"])
    runtime.cudaGetErrorName.restype = runtime.cudaGetErrorString.restype = ctypes.c_char_p
    real = {(runtime.cudaGetErrorString(n), runtime.cudaGetErrorName(n)) for n in range(1000)}
    quoted = {tuple(code_in(cell)[0].encode() for cell in row[:2]) for row in FAILING_CALLS}
    assert quoted
    assert quoted - real == set()


@pytest.mark.parametrize("crash", "012")
def test_each_mistake_gives_the_code_and_the_fault_of_its_row(course, tmp_path, crash):
    ran, faults = simulate(course, Path(__file__).with_name("failing_calls.cu"), tmp_path, crash)
    codes = re.findall(r"^cuda\w+", ran.stdout, re.M)
    listed = {(code_in(row[1])[0], kind) for row in FAILING_CALLS for kind in code_in(row[4])}
    assert codes
    assert set(zip(codes, faults, strict=True)) - listed == set()


def test_the_faults_that_are_named_exist():
    rows = [*FAILING_CALLS, *TROUBLES.rows("The result is wrong")]
    named = {kind for row in rows for kind in code_in(row[-1])}
    kinds = {row[0] for row in pages.read(ROOT / "docs/simulator.md").rows("Faults")}
    assert named
    assert named - set(code_in(" ".join(kinds))) == set()
