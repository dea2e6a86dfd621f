"""`./course run`, on the real simulator."""

import json

import pytest

from tools.run import command, compiler, gpus
from tools.run.findings import Fault, Findings

PROGRAM = r"""
#include <cstdio>
#include <cstdlib>
#include <string>
__global__ void fill(int* out) { out[threadIdx.x] = VALUE; }
int main(int argc, char** argv) {
  int threads = 0, first = 0, *out = nullptr;
  if (scanf("%d", &threads) != 1) return 9;
  cudaMalloc(&out, 32 * sizeof(int));
  fill<<<1, threads>>>(out);
  cudaMemcpy(&first, out, sizeof(int), cudaMemcpyDeviceToHost);
  printf("%d %s\n", first, argv[argc - 1]);
  fflush(stdout);
  if (argv[1] == std::string("crash")) abort();
  return atoi(argv[1]);  // `out` leaks
}
"""


@pytest.fixture
def run(course, tmp_path):
    def run(*arguments, threads=32, flags=("-DVALUE=7",)):
        (tmp_path / "my program.cu").write_text(PROGRAM)
        options = [*arguments, "--json", "out.json", "--", *flags]
        ran = course("run", "my program.cu", *options, cwd=tmp_path, stdin=f"{threads}\n")
        return ran, json.loads((tmp_path / "out.json").read_text())

    return run


def test_flags_arguments_input_output_and_status_pass_through_and_a_leak_does_not_fail(run):
    flags = ["-DVALUE=7", "-G", "-dlto", "-gencode", "arch=compute_80,code=sm_80"]
    ran, found = run("3", "--args", "-n 'a $b'", flags=flags)
    assert (ran.returncode, ran.stdout) == (3, "7 a $b\n"), ran.stderr
    assert [fault["kind"] for fault in found["faults"]] == ["leak"]
    assert "found only warnings: 1 leak" in ran.stderr
    assert found["kernels"][0]["name"] == "fill"
    assert found["kernels"][0]["estimate"]["gpu"] == gpus.default().id
    assert "not measured:\n  fill<<<1, 32>>>" in ran.stderr
    assert found["kernels"][0]["counters"]["global_store_sectors"] == 4


def test_estimates_alone_are_for_the_gpu_that_is_named(run):
    ran, found = run("0", "--estimate", "h200")
    [kernel] = found["kernels"]
    assert (kernel["estimate"]["gpu"], kernel["estimate"]["bound"]) == ("h200", "launch")
    assert (ran.returncode, "found no fault" in ran.stderr) == (0, False)


def test_a_program_for_a_later_gpu_runs_with_no_estimate(run):
    ran, found = run("0", flags=["-DVALUE=7", "-arch=sm_120"])
    assert (ran.stdout, found["kernels"][0]["estimate"]) == ("7 0\n", None), ran.stderr
    assert "No estimate of time" in ran.stderr


def test_a_fault_exits_1_whatever_the_program_returns(run):
    ran, found = run("0", threads=33)
    assert (ran.returncode, found["faults"][0]["kind"]) == (1, "out-of-bounds")
    assert found["faults"][0]["line"] == 5


def test_with_no_checks_a_short_overrun_goes_unseen(run):
    ran, found = run("0", "--no-checks", threads=33)
    assert (ran.returncode, ran.stdout) == (0, "7 0\n"), ran.stderr
    assert [fault["kind"] for fault in found["faults"]] == ["leak"]
    assert not found["kernels"][0]["checked"]
    assert "with no checks" in ran.stderr


def test_a_crash_is_said_in_words(run):
    ran, _ = run("crash")
    assert ran.returncode == 134
    assert "The program aborted" in ran.stderr


def test_a_compile_error_shows_nvccs_message(run):
    ran, found = run("0", flags=[])
    assert (ran.returncode, found["ended"]) == (1, "compile-error")
    assert '"VALUE" is undefined' in ran.stderr


def test_a_link_error_says_that_it_is_one(course, tmp_path):
    (tmp_path / "lacks.cpp").write_text("int elsewhere(); int main() { return elsewhere(); }")
    ran = course("run", "lacks.cpp", cwd=tmp_path)
    assert ran.returncode == 1
    assert "lacks.cpp does not link" in ran.stderr


def test_a_library_that_is_included_but_not_linked_is_named(tmp_path):
    source = tmp_path / "gemm.cu"
    source.write_text('#include <cublas_v2.h>\n#include "curand.h"\n#include <curand_kernel.h>\n')
    assert compiler.Program([source], ["-lcurand"]).missing_libraries() == ["-lcublas"]


def test_a_file_that_nvcc_would_misread_is_wrong_usage(course, tmp_path):
    (tmp_path / "wide.cu").write_text(PROGRAM, "utf-16")
    ran = course("run", "wide.cu", cwd=tmp_path)
    assert ran.returncode == 2
    assert "course: wide.cu: is not saved as UTF-8" in ran.stderr


@pytest.mark.parametrize(
    ("kind", "spared"),
    [("hang", True), ("divergent-barrier", True), ("limit", True), ("race", False)],
)
def test_what_can_deadlock_stays_off_the_gpu(kind, spared):
    findings = Findings("exit", [Fault(kind)])
    assert bool(command.reason_to_spare_gpu(0, findings)) == spared
