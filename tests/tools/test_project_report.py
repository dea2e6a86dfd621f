"""A project's page, from invented results whose right figures can be worked out by hand."""

import re

import pytest
from made_up import write_check, write_estimated, write_measured

from tools.base.files import read_json, write_json
from tools.measure.data import store
from tools.measure.report import notes
from tools.measure.report.project_page import project_page
from tools.measure.report.render import render_stage

STAGE, CNN = "stage4_projects", "stage4_projects/cnn"
PASSING = {"1_a": "passed", "4_b": "passed", "5_c": "passed"}
CPU = {"cpu": 2000.0, "cpu_all_cores": 250.0}
CASES = {
    **dict.fromkeys(["conv1", "pool1", "conv2", "pool2", "dense"], (1, 4e9, {"1_a": 1.0}, CPU)),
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
    monkeypatch.setattr(notes, "REFERENCE", root)
    write_check(root, CNN, PASSING, solutions=True)
    write_project(root, "Our GPU")
    return root


def page_of(root):
    """With the links' text alone."""
    return re.sub(r"\[(.*?)\]\(.*?\)", r"\1", project_page(root, store.load_topic(root, CNN)))


def test_the_page_has_the_race_the_ladder_the_parts_and_the_findings(ours):
    page = page_of(ours)
    assert "| CPU, all 8 cores | 250 | 40,000 | 8.0× | 1.0× |" in page
    assert "| GPU, step 5 c | 0.500 | 20.0 million | 4,000× | 500× |" in page
    assert "| 5 c | 0.500 | 16,000 | 40% | 4.00× | 4,000× | 3.00× |" in page
    assert "| Convolution 1 | 1 a | 1.00 | 4,000 GFLOPS | 10% | 2,000× | 250× |" in page
    assert "**99.50%** of 201 of MNIST's test images" in page


def test_without_a_gpu_the_pictures_are_of_your_step_and_go_when_it_fails(ours, tmp_path):
    write_check(tmp_path, CNN, PASSING)
    write_estimated(tmp_path, CNN, CASES, details=SEVEN_READ_AS_ONE)
    render_stage(tmp_path, STAGE)
    page = page_of(tmp_path)
    assert "the output of step 5 c on the simulator" in page
    assert "./course report cnn --estimate model" in page
    assert "(cnn/README.md)" in (tmp_path / STAGE / "README.md").read_text()
    shown = set(re.findall(r"!\[.*\]\((.+)\)", (tmp_path / CNN / "README.md").read_text()))
    assert shown == {"network.svg", "cpu.png", "ladder.png", "mistakes.png", "layers.png"}
    assert shown <= {path.name for path in (tmp_path / CNN).iterdir()}

    write_check(tmp_path, CNN, dict.fromkeys(PASSING, "failed"))
    render_stage(tmp_path, STAGE)
    assert not list((tmp_path / CNN).glob("*.png"))
    assert "## Accuracy" not in page_of(tmp_path)


def test_your_words_go_to_their_sections_and_none_is_lost(ours, tmp_path):
    write_check(tmp_path, CNN, PASSING)
    words = "\ufeffFusing helped.\n# conclusions:\nFast.\n### More\nYes.\n"
    words += "## Design\nA warp.\n## Next\nRest."
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/cnn.md").write_bytes(words.replace("\n", "\r\n").encode())
    page = page_of(tmp_path)
    assert page.index("## Design") < page.index("A warp.") < page.index("## The ladder")
    assert "## Conclusion\n\nFast.\n### More\nYes.\n" in page
    assert "## Notes\n\nFusing helped.\n## Next\nRest.\n" in page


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
