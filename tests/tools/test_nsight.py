"""Nsight Compute's side, with a stand-in for ncu. The log is a part of one that an H100 gave."""

from dataclasses import replace
from pathlib import Path

import pytest

from tools.base.catalog import Benchmark, Step, Topic
from tools.measure.data.formats import NO_TIMINGS, Evidence, Result
from tools.measure.data.limits import measured
from tools.measure.data.store import data_file, read_stored
from tools.measure.timing import bench, measure, nsight

LOG = Path(__file__).parent / "data" / "ncu_reduction.csv"
TOPIC_ID = "stage3_optimization/reduction"
STEPS = tuple(
    Step(f"{TOPIC_ID}/{name}", "", True, Path(), Path(), "", "")
    for name in ("1_interleaved", "8_one_pass")
)
TOPIC = Topic(TOPIC_ID, "", Path(), Benchmark("", "bench", "", Path()), STEPS)
RESULT = Result(id="", name="", case="2^28", ms=1, bytes=1, flops=1, peers=[])
TIMINGS = replace(NO_TIMINGS, results=[replace(RESULT, id=step.id) for step in STEPS])


@pytest.fixture
def ncu(tmp_path, monkeypatch):
    """Installs an ncu that writes the given log, and exits with the given status."""

    def install(log, status=0):
        (tmp_path / "log").write_text(log)
        script = tmp_path / "ncu"
        script.write_text(
            '#!/bin/sh\nwhile [ "$1" != --log-file ]; do shift; done\n'
            f'cp "$(dirname "$0")/log" "$2"\nexit {status}\n'
        )
        script.chmod(0o755)

    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setattr(bench, "BUILD", tmp_path)
    return install


def test_each_kernel_goes_to_the_step_whose_range_holds_it(ncu, tmp_path):
    ncu(LOG.read_text())
    measure.profile_topics(tmp_path, {TOPIC: TIMINGS})
    first, last = read_stored(Evidence, data_file(tmp_path, TOPIC_ID, "nsight")).results
    assert [(each.id, len(each.kernels)) for each in (first, last)] == [
        (STEPS[0].id, 2),
        (STEPS[1].id, 1),
    ]
    limits = measured(first, "A GPU")
    assert [limits.ms, limits.dram, limits.compute] == pytest.approx([2.53, 13, 79], rel=0.04)
    assert (limits.stall, round(limits.stall_share), limits.verdict) == (
        "wait",
        22,
        "compute bound",
    )


def test_forbidden_counters_are_explained_and_the_report_goes_on(ncu, tmp_path, capsys):
    ncu("==ERROR== ERR_NVGPUCTRPERM - The user does not have permission", status=1)
    measure.profile_topics(tmp_path, {TOPIC: TIMINGS})
    said = capsys.readouterr().err
    assert "NVreg_RestrictProfilingToAdminUsers=0" in said
    assert "goes on without it" in said
    assert not data_file(tmp_path, TOPIC_ID, "nsight").exists()


def test_another_failure_is_passed_on_in_ncus_words(ncu):
    ncu("==ERROR== Failed to initialize the profiler", status=9)
    with pytest.raises(nsight.UnavailableError, match="Failed to initialize the profiler"):
        nsight.run_profiler(["bench"])
