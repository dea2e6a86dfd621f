"""The simulator answers the questions in answers/ as a GPU did."""

import subprocess
from pathlib import Path

import pytest

RECORDED = sorted(Path(__file__).with_name("answers").glob("*.txt"))


@pytest.mark.parametrize("recorded", RECORDED, ids=lambda path: path.stem)
def test_answers(recorded):
    ran = subprocess.run(["./answers", recorded.stem], capture_output=True, text=True, timeout=120)
    assert (ran.returncode, ran.stdout) == (0, recorded.read_text())
