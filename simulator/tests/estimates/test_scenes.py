"""What a program sees of estimates: its results, its events, the closing lines and the JSON."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from pytest import approx

PROFILE = Path(__file__).parents[2] / "device" / "profiles" / "h200.json"
TIMING = {key: each["value"] for key, each in json.loads(PROFILE.read_text())["timing"].items()}


class Scene:
    def __init__(self, folder, name, **variables):
        findings = folder / "findings.json"
        env = os.environ | {"WARPSIM_GPU": "h200", "WARPSIM_JSON": str(findings), **variables}
        run = subprocess.run(
            ["./scenes", name], env=env, capture_output=True, text=True, check=True
        )
        self.said = {key: float(value) for key, value in map(str.split, run.stdout.splitlines())}
        self.err = run.stderr
        self.kernels = json.loads(findings.read_text())["kernels"]


@pytest.fixture(scope="module")
def streams(tmp_path_factory):
    return Scene(tmp_path_factory.mktemp("streams"), "streams", WARPSIM_ESTIMATE_ONLY="1").said


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    return Scene(tmp_path_factory.mktemp("large"), "large_launches", WARPSIM_ESTIMATE_ONLY="1")


def test_samples_leave_no_trace_and_events_give_the_estimate(tmp_path):
    scene = Scene(tmp_path, "exact_results")
    assert (scene.said["total"], scene.said["own"]) == (2 * 300 * 64, 2)
    assert scene.said["launch"] == approx(scene.kernels[1]["estimate"]["ms"], rel=1e-4)
    assert "estimated for the H200, not measured" in scene.err
    assert "times from CUDA events are estimates" in scene.err
    assert "mean nothing" not in scene.err
    assert sum(line["share"] for line in scene.kernels[1]["estimate"]["lines"]) == approx(100)


def test_with_no_checks_only_what_events_may_time_is_estimated(tmp_path):
    kernels = Scene(tmp_path, "exact_results", WARPSIM_CHECKS="0").kernels
    assert [kernel["estimate"] is not None for kernel in kernels] == [False, True]


def test_a_missing_tool_is_named_and_the_program_runs(tmp_path):
    scene = Scene(tmp_path, "exact_results", PATH=str(tmp_path))
    assert scene.said["own"] == 2
    assert scene.kernels[0]["estimate"] is None
    assert scene.kernels[0]["no_estimate"] == "ptxas is not on the PATH"
    assert "leave that work out" in scene.err


def test_work_overlaps_as_far_as_the_engines_allow(streams):
    assert streams["small_beside_small"] == approx(streams["small"], rel=0.1)
    assert streams["large_beside_large"] == approx(2 * streams["large"], rel=0.1)
    assert streams["upload"] == approx(2**26 / TIMING["h2d_pinned_gbs"] / 1e6, rel=0.02)
    assert streams["upload_beside_upload"] == approx(2 * streams["upload"], rel=0.02)
    assert streams["upload_beside_large"] == approx(streams["upload"], rel=0.01)


def test_a_graph_spares_the_host_its_launches(streams):
    assert streams["tiny"] == approx(50 * TIMING["launch_host_us"] / 1e3, rel=0.1)
    assert streams["tiny_in_graph"] < 0.6 * streams["tiny"]


def test_a_loop_too_long_to_run_is_timed_from_its_counter(large):
    assert large.said["long_loop"] == approx(1e6 * large.said["short_loop"], rel=0.05)
    assert "too long to run" in large.kernels[1]["estimate"]["caveat"]
    assert large.err.startswith("warpsim: estimates only") and large.kernels[1]["skipped"]


def test_a_skipped_launch_is_run_when_it_decides_what_follows(large):
    assert large.said["told_by_skipped"] == approx(large.said["short_loop"], rel=0.25)
    assert large.said["flag"] == 7
    assert large.said["told_again"] < large.said["told_by_skipped"] / 20


def test_blocks_that_wait_for_each_other_are_estimated(large):
    relay, meet = (kernel["estimate"]["ms"] for kernel in large.kernels[-2:])
    assert "wait for each other" in large.kernels[-2]["estimate"]["caveat"]
    assert relay > 100_000 * TIMING["block_start_ns"] / 1e6
    assert 1 / 1.5 < (meet * 1e3 - TIMING["launch_us"]) / (20 * TIMING["grid_sync_us"]) < 1.5


def test_what_has_no_basis_gets_a_reason(tmp_path):
    scene = Scene(tmp_path, "libraries", WARPSIM_ESTIMATE_ONLY="1")
    flops = 2 * 4096**3
    assert scene.said["sgemm"] == approx(flops / TIMING["cublas_sgemm_tflops"] / 1e9, rel=0.01)
    assert "no estimate for cublasSaxpy: the profile has no rate" in scene.err
    assert "malloc" in scene.kernels[0]["no_estimate"]
