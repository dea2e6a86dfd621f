"""check, profile and report from end to end, on the simulator."""

import json
import re

from tools.base.paths import ROOT

TILED = "stage2_memory/matmul/2_tiled"


def test_check_passes_the_solution(course, tmp_path):
    ran = course("check", TILED, "--solutions", "--json", tmp_path / "out.json")
    (verdict,) = json.loads((tmp_path / "out.json").read_text())["steps"]
    assert (ran.returncode, verdict["id"], verdict["status"]) == (0, TILED, "passed"), ran.stdout


def test_check_grades_another_file_in_the_steps_place(course, tmp_path):
    before = (ROOT / f"{TILED}.cu").read_bytes()
    (tmp_path / "mine.cu").write_text("int main() { return a[i]; }")
    ran = course("check", TILED, "--file", "mine.cu", "--json", "out.json", cwd=tmp_path)
    (verdict,) = json.loads((tmp_path / "out.json").read_text())["steps"]
    assert (ran.returncode, verdict["status"]) == (1, "compile-error")
    assert ran.stdout.count('"a" is undefined') == 1
    assert (ROOT / f"{TILED}.cu").read_bytes() == before


def test_profile_annotates_the_source_and_draws_banks(course, tmp_path):
    ran = course("profile", TILED, "--solutions")
    assert ran.returncode == 0, ran.stderr
    assert "__syncthreads();" in ran.stdout
    assert "shared load" in ran.stdout
    assert re.search(r"at 4096, estimated for.*Time +[\d.]+ ms", ran.stdout, re.DOTALL)
    picture = tmp_path / "results/solutions/profiles" / TILED / "access.png"
    assert picture.read_bytes().startswith(b"\x89PNG")


def test_profile_compares_two_kernels_of_any_file(course, tmp_path):
    (tmp_path / "copies.cu").write_text("""
        __global__ void dense(float* x) { x[blockIdx.x * 256 + threadIdx.x] += 1; }
        __global__ void lonely(float* x) { for (int i = 0; i < N; i += 32) x[i + threadIdx.x]++; }
        int main() {
          float* x;
          cudaMalloc(&x, N * 4), cudaMemset(x, 0, N * 4);
          dense<<<N / 256, 256>>>(x), lonely<<<1, 32>>>(x);
          cudaFree(x);
        }""")
    kernels = ["--kernel", "dense", "--kernel", "lone"]
    ran = course("profile", "copies.cu", *kernels, "--sass", "--", "-DN=65536", cwd=tmp_path)
    assert re.search(r"<<<256, 256>>> +<<<1, 32>>>", ran.stdout), ran.stdout + ran.stderr
    assert re.search(r"Sectors +16,384 +16,384", ran.stdout)
    assert re.search(r"STG\.E .* st\.global\.f32", ran.stdout)
    assert "A grid of 1 block uses only 1 of the" in ran.stdout
    assert re.search(r"lonely takes [\d.]+× the time of dense", ran.stdout)


def test_profile_of_a_step_that_crashes_says_so(course, tmp_path):
    solution = (ROOT / f"solutions/{TILED}.cu").read_text()
    (tmp_path / "mine.cu").write_text(solution.replace("const dim3 grid", "abort(); dim3 grid"))
    ran = course("profile", TILED, "--file", tmp_path / "mine.cu")
    assert (ran.returncode, "the step crashed" in ran.stderr) == (1, True), ran.stdout


def test_a_report_of_solutions_leaves_the_students_and_the_reference_alone(course, tmp_path):
    def reference():
        return {path: path.stat().st_mtime_ns for path in (ROOT / "results").rglob("*")}

    before = reference()
    ran = course("report", "stage2_memory/matmul", "--solutions")
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert [each.name for each in (tmp_path / "results").iterdir()] == ["solutions"]
    page = (tmp_path / "results/solutions/stage2_memory/README.md").read_text()
    assert "2 of 2 reference solutions pass" in page
    assert "Estimated, not measured" in page
    assert (tmp_path / "results/solutions/stage2_memory/matmul.png").exists()
    assert reference() == before
