"""A step is timed only on a GPU that can run it."""

from pathlib import Path

import pytest

from tools.base.catalog import Step
from tools.measure.timing import bench
from tools.setup.driver import Gpu


@pytest.mark.parametrize(
    ("needs", "gpu", "runs"),
    [
        ("", 75, True),
        ("90", 86, False),
        ("90", 90, True),
        ("90", 120, True),
        ("90a", 90, True),
        ("90a", 120, False),
    ],
)
def test_step_is_left_out_with_the_reason(monkeypatch, needs, gpu, runs):
    notes = []
    monkeypatch.setattr(bench.gpu, "usable", lambda: Gpu("A GPU", gpu))
    monkeypatch.setattr(bench, "note", notes.append)
    step = Step("a/b/1_c", "", False, Path(), Path(), "", "", architecture=needs)
    assert bench.runs_on_this_gpu(step) == runs
    reason = f"a/b/1_c is not timed: it needs sm_{needs}, and this GPU is sm_{gpu}."
    assert notes == ([] if runs else [reason])
