"""`bench` with no GPU, on the student's own file; and the cache behind it."""

import os

import pytest

from tools.base import cache
from tools.base.files import read_json
from tools.run import gpus

TOPIC = "stage2_memory/transpose"


def test_bench_estimates_beside_a_measured_cpu_and_a_recorded_peer_and_only_once(
    course, build_folder, tmp_path
):
    def bench():
        ran = course("bench", TOPIC, "--solutions", "--json", tmp_path / "out.json")
        assert ran.returncode == 0, ran.stderr
        files = build_folder.glob(f"cache/*/{TOPIC}/**/*.*")
        made = {file: file.stat().st_mtime_ns for file in files}
        return ran.stdout, read_json(tmp_path / "out.json")["results"], made

    shown, results, made = bench()
    profile = gpus.default()
    assert f"our solutions, estimated for {profile.name}" in shown
    assert [(each["case"], each["estimated"]) for each in results] == [("8192", profile.id)] * 4
    assert results[-1]["ms"] < results[0]["ms"] / 2
    [kernel] = results[-1]["kernels"]
    assert results[-1]["ms"] == pytest.approx(kernel["estimate"]["ms"], rel=0.1)
    cpu, peer = results[-1]["peers"]
    assert (cpu["name"], cpu["measured_share"], "recorded" in cpu) == ("cpu", 0.25, False)
    assert (peer["name"], "recorded" in peer) == ("cuBLAS", True)
    assert made
    assert bench() == (shown, results, made)


def test_an_edit_of_any_header_that_a_file_reaches_changes_its_key(tmp_path):
    step, near, far = (tmp_path / name for name in ("step.cu", "near.cuh", "sub/far.cuh"))
    far.parent.mkdir()
    step.write_text('#include <vector>\n#include "near.cuh"\n')
    near.write_text('  #  include "sub/far.cuh"\n#include "common/common.cuh"\n')
    far.write_text('#include "../near.cuh"\n')
    reached = cache.with_headers(step)
    assert {file.name for file in reached} == {"step.cu", "near.cuh", "far.cuh", "common.cuh"}
    before = cache.key_of(*reached)
    far.write_text("constexpr int kBlock = 32;\n")
    assert cache.key_of(*reached) != before


def test_the_entries_that_were_used_least_lately_make_room(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "BUILD", tmp_path)
    folders = [cache.entry("name", str(number)) for number in range(cache.ENTRIES_KEPT)]
    for age, folder in enumerate(folders):
        os.utime(folder, (age, age))
    assert cache.entry("name", "0") == folders[0]
    cache.entry("name", "one more")
    assert [folder for folder in folders if not folder.exists()] == [folders[1]]
