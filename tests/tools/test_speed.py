"""What follows a pass: which times are shown, and which are compared."""

from dataclasses import replace

import pytest

from tools.base import records
from tools.base.catalog import Step
from tools.base.paths import REFERENCE, ROOT
from tools.learn.grading import Answer
from tools.measure import speed
from tools.measure.data.formats import Timings
from tools.measure.data.store import data_file
from tools.run.step_estimates import CaseEstimate

TILED = "stage2_memory/matmul/2_tiled"


@pytest.fixture
def step(tmp_path, monkeypatch):
    """Its file holds the time that is estimated for it. Our solution's is 2 ms."""
    step = Step(TILED, "", True, tmp_path / "mine.cu", ROOT / f"solutions/{TILED}.cu", "", "")

    def at_full_size(_step, source, _profile):
        return CaseEstimate("4096", 2 if source == step.solution else int(source.read_text()[0]))

    monkeypatch.setattr(speed.step_estimates, "at_full_size", at_full_size)
    monkeypatch.setattr(speed, "BUILD", tmp_path)
    monkeypatch.setattr(speed, "RESULTS", tmp_path)
    return step


def after_passing(step, code):
    step.file.write_text(code)
    return " ".join(" ".join(line.plain for line in speed.lines(step, Answer())).split())


def test_the_last_time_is_that_of_other_code(step):
    first = after_passing(step, "8")
    assert f"estimated for the {speed.gpus.default().name}" in first
    assert "yours 8.00 ms our solution 2.00 ms yours is 4.00× slower" in first
    for code in ("4", "4 // A comment is no change."):
        assert "yours 4.00 ms last time 8.00 ms yours is 2.00× faster" in after_passing(step, code)


def test_a_measurement_of_the_same_code_wins_and_is_not_compared_with_an_estimate(step, tmp_path):
    after_passing(step, "8")
    step.file.write_text("4")
    ours = records.read(Timings, data_file(REFERENCE, step.topic, "bench"))
    result = next(each for each in ours.results if each.id == TILED)
    mine = replace(
        ours,
        device=replace(ours.device, name="Test GPU"),
        sources={TILED: speed.code_fingerprint(step.file)},
        results=[replace(result, ms=7)],
    )
    records.write(data_file(tmp_path, step.topic, "bench"), mine)
    assert "measured on the Test GPU yours 7.00 ms Where" in after_passing(step, "4")
    assert "estimated for" in after_passing(step, "5")
