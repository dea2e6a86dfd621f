"""The model against the times that real GPUs took for the programs in ../timing."""

import os
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[1] / "timing"))
import accuracy

GPUS = sorted(path.stem for path in accuracy.HERE.glob("*.csv"))
# A little looser than what docs/estimates.md reports. Tighten them when the model gets better.
MEDIAN, ORDERED = 0.08, 0.97
FAR_OFF = {"chunks of 64", "count known keys", "bfs push by warp", "runs by atomics"}


@pytest.mark.parametrize("gpu", GPUS if os.environ.get("WARPWISE_TRIALS") == "all" else GPUS[:1])
def test_estimates_are_near_the_recorded_times(gpu):
    times = accuracy.read_times(accuracy.HERE / f"{gpu}.csv")
    programs = sorted({Path("timing", name).with_suffix("").resolve() for name, _ in times})
    points = accuracy.compare(programs, times, gpu, Path(os.environ["SIMULATOR"]))
    errors = accuracy.errors_of(points)
    assert errors.launches == len(times)
    assert errors.median <= MEDIAN and errors.ordered >= ORDERED, errors
    far = [each for each in points if accuracy.errors_of([each]).near == 0]
    assert [each for each in far if each.label not in FAR_OFF] == []
