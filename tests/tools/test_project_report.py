"""A project's page, from invented results whose right figures can be worked out by hand."""

import re

import pytest
from made_up import write_check, write_measured

from tools.base.files import read_json, write_json
from tools.measure.data import store
from tools.measure.report import notes
from tools.measure.report.project_page import project_page
from tools.measure.report.render import render_stage

STAGE, CNN = "stage4_projects", "stage4_projects/cnn"
PASSING = {"1_a": "passed", "4_b": "passed", "5_c": "passed"}
CPU = {"cpu": 2000.0, "cpu_all_cores": 250.0}
CASES = {
    "conv1": (1, 4e9, {"1_a": 1.0}, CPU),
    "network": (1, 8e9, {"4_b": 2.0, "5_c": 0.5}, {**CPU, "PyTorch": 1.5}),
}
SEVEN_READ_AS_ONE = {
    "confusion": [20 * (i % 11 == 0) + (i == 71) for i in range(100)],
    "wrong_labels": [7],
    "wrong_digits": [1],
    "wrong_pixels": [i % 256 for i in range(784)],
}


def write_project(root, gpu):
    write_measured(root, CNN, CASES, gpu)
    path = store.data_file(root, CNN, "bench")
    bench = read_json(path)
    bench["device"]["cpu_cores"] = 8
    bench["results"][-1] |= {"items": 10000, "details": SEVEN_READ_AS_ONE}
    write_json(path, bench)


@pytest.fixture
def ours(tmp_path, monkeypatch):
    root = tmp_path / "reference"
    monkeypatch.setattr(store, "REFERENCE", root)
    monkeypatch.setattr(notes, "REFERENCE", root)
    write_check(root, CNN, PASSING, solutions=True)
    write_project(root, "Our GPU")
    return root


def page_of(root):
    return project_page(root, store.load_topic(root, CNN))


def test_the_page_has_the_race_the_ladder_the_parts_and_the_findings(ours):
    page = page_of(ours)
    assert "| CPU, all 8 cores | 250 | 40,000 | 8.00× | 1.00× |" in page
    assert "| GPU, step 5 c | 0.500 | 20.0 million | 4,000× | 500× |" in page
    assert "| 5 c | 0.500 | 16,000 | 40% | 4.00× | 4,000× | 3.00× |" in page
    assert "| Convolution 1 | 1 a | 1.00 | 4,000 GFLOPS | 10% | 2,000× | 250× |" in page
    assert "**99.50%** of MNIST's 201 test images" in page


def test_without_a_gpu_the_page_is_whole_says_whose_it_is_and_keeps_your_notes(ours, tmp_path):
    write_check(tmp_path, CNN, {**PASSING, "5_c": "not-started"})
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/cnn.md").write_bytes(b"\xef\xbb\xbfFusing helped.\r\n")
    render_stage(tmp_path, STAGE)
    page = (tmp_path / CNN / "README.md").read_text()
    assert "are ours, not yours" in page
    assert "## Notes\n\nFusing helped.\n" in page
    assert (tmp_path / "notes/cnn.md").read_bytes().endswith(b"helped.\r\n")
    assert "(cnn/README.md)" in (tmp_path / STAGE / "README.md").read_text()
    linked = set(re.findall(r"\]\(([^)]+)\)", page))
    assert {"network.svg", "cpu.png", "ladder.png", "mistakes.png", "layers.png"} < linked
    assert linked <= {path.name for path in (tmp_path / CNN).iterdir()}


def test_findings_leave_with_the_step_that_gave_them(ours, tmp_path):
    write_check(tmp_path, CNN, PASSING)
    write_project(tmp_path, "Your GPU")
    assert "## Accuracy" in page_of(tmp_path)
    path = store.data_file(tmp_path, CNN, "check")
    check = read_json(path)
    check["steps"][-1]["source"] = "edited"
    write_json(path, check)
    page = page_of(tmp_path)
    assert "## Accuracy" not in page
    assert "| GPU, step 4 b | 2.00 |" in page


def test_a_project_with_no_timings_anywhere_still_has_its_design_and_verdicts(ours, tmp_path):
    for kind in ("bench", "nsight"):
        store.data_file(ours, CNN, kind).unlink()
    write_check(tmp_path, CNN, PASSING)
    page = page_of(tmp_path)
    assert "## Design" in page
    assert "| 5 c | The idea of c | passed |" in page
    assert "cpu.png" not in page
