"""common/compile/, through `grade compile --plan`, which runs no compiler."""

import json
import re
import shutil
import subprocess

import pytest

WGMMA = "stage4_projects/tensor_cores/4_wgmma"
NEWEST_PTX_ALONE = "-gencode arch=compute_90,code=compute_90 -gencode arch=compute_80,code=sm_80"
DEFAULT = "80:[compute_80,sm_80]"


@pytest.fixture(scope="module")
def grader(course, tmp_path_factory):
    """A copy, which reads the manifest beside it."""
    subprocess.run([course.build / "grade"], capture_output=True)  # Builds it.
    folder = tmp_path_factory.mktemp("build")
    shutil.copy(course.build / "grader", folder)
    return folder / "grader"


@pytest.fixture
def plan(course, grader, tmp_path):
    def run(words, gpu="80", name="a.cu", content=b"int main() {}"):
        manifest = course.manifest | {"gpu_architecture": gpu}
        grader.with_name("steps.json").write_text(json.dumps(manifest))
        (tmp_path / name).write_bytes(content)
        command = [grader, "compile", "--plan", f"--source={name}", "--output=a", *words.split()]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return run


@pytest.mark.parametrize(
    ("words", "gpu", "added", "simulated"),
    [
        ("--for=simulator", "90", [DEFAULT], 80),
        ("--for=simulator -- -arch native -O3", "90", [DEFAULT], 80),
        ("--for=simulator -- -arch=native", "90", [DEFAULT], 80),
        ("--for=simulator -- -arch=sm_75", "90", [], 80),
        ("--for=simulator -- -arch sm_89", "90", [], 89),
        ("--for=simulator -- -arch=compute_86 -code=sm_86", "90", ["86:compute_86"], 86),
        ("--for=simulator -- -gencode arch=compute_90a,code=sm_90a", "80", ["90a:compute_90a"], 90),
        ("--for=simulator -- -gencode=arch=compute_86,code=[sm_86,compute_86]", "80", [], 86),
        ("--for=simulator -- -arch=sm_80 -arch=sm_90", "80", [], 90),
        ("--for=simulator -- -arch all-major", "80", [DEFAULT], 80),
        (f"--for=simulator -- {NEWEST_PTX_ALONE}", "80", ["80:compute_80"], 80),
        ("--for=simulator --profile=90:p", "80", ["90:[compute_90,sm_90]"], 90),
        ("--for=simulator --profile=75:p -- -arch=native", "80", ["75:[compute_75,sm_75]"], 75),
        ("--for=simulator --profile=90:p -- -arch=sm_80", "80", [], 90),
        ("--for=simulator --profile=90:p -- -arch=sm_120", "80", [], 120),
        (f"--for=simulator --profile=90:p --step={WGMMA}", "80", ["90a:[compute_90a,sm_90a]"], 90),
        (f"--for=simulator --profile=120:p --step={WGMMA}", "80", ["90a:[compute_90a,sm_90a]"], 90),
        ("--for=both", "80", [DEFAULT], 80),
        ("--for=both", "90", [DEFAULT, "80:sm_90"], 80),
        ("--for=both", "75", [DEFAULT, "75:sm_75"], 80),
        (f"--for=both --step={WGMMA}", "120", ["90a:[compute_90a,sm_90a]"], 90),
        (f"--for=gpu --step={WGMMA}", "120", ["90a:[compute_90a,sm_90a]"], None),
        ("--for=gpu", "86", ["86:[compute_86,sm_86]"], None),
        ("--for=gpu -- -arch=sm_80", "86", [], None),
    ],
)
def test_the_users_architecture_wins_and_the_simulator_always_gets_ptx(
    plan, words, gpu, added, simulated
):
    environment, command = (part.split("\0") for part in plan(words, gpu).stdout.split("\0\0"))
    generated = (re.fullmatch("--generate-code=arch=compute_(.*),code=(.*)", w) for w in command)
    assert [f"{each[1]}:{each[2]}" for each in generated if each] == added
    own = words.partition(" -- ")[2].split()
    assert {word for word in own if word not in command} == {
        word for word in own if re.search("native|all-major", words) and word != "-O3"
    }
    settings = dict(setting.split("=", 1) for setting in environment)
    assert settings.get("WARPSIM_ARCH") == (simulated and str(simulated))
    assert bool(settings.get("WARPSIM_GPU")) == (f"--profile={simulated}:" in words)
    assert settings.get("LD_PRELOAD") == (simulated and "libwarpsim.so")


@pytest.mark.parametrize("flags", ["-c", "-o x", "-cudart=static", "--cudart none"])
def test_flags_that_would_bypass_the_simulator_are_refused(plan, flags):
    ran = plan(f"-- {flags}")
    assert (ran.returncode, "Leave" in ran.stderr) == (2, True)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a$b.cu", b"int main() {}", "Rename"),
        ("notes.md", b"int main() {}", "should end in .cu"),
        ("wide.cu", "int main() {}".encode("utf-16"), "Save the file as UTF-8"),
        ("unsaved.cu", b"\n", "is empty"),
    ],
)
def test_a_file_that_nvcc_would_misread_is_refused(plan, name, content, words):
    ran = plan("", name=name, content=content)
    assert (ran.returncode, words in ran.stderr) == (2, True)
