"""Reports, rendered from invented results whose right figures can be worked out by hand."""

import csv
import re
import runpy
import subprocess
import sys
from dataclasses import replace
from urllib.parse import unquote

import pytest
from made_up import MATMUL, REDUCTION, estimate, write_check, write_estimated, write_measured

from tools.base.catalog import Benchmark, Step, Topic
from tools.base.errors import CourseError
from tools.base.files import read_json, write_json
from tools.base.paths import ROOT
from tools.learn.verdicts import Outcome, Verdict
from tools.measure.data import store
from tools.measure.data.limits import bound_by
from tools.measure.plots import bars, roofline
from tools.measure.report import lessons, notes
from tools.measure.report.page import stage_page
from tools.measure.report.render import render_stage
from tools.measure.tables.timing_tables import timing_tables
from tools.measure.timing.measure import is_worth_timing, steps_to_estimate

STAGE = "stage3_optimization"
PASSING = {"1_a": "passed", "2_b": "passed", "3_c": "passed"}
LADDER = {"2^20": (1e9, 2.5e8, {"1_a": 8.0, "2_b": 2.0, "3_c": 1.0}, {"CUB": 1.25, "cpu": 400.0})}


@pytest.fixture
def ours(tmp_path, monkeypatch):
    root = tmp_path / "reference"
    monkeypatch.setattr(notes, "REFERENCE", root)
    write_check(root, REDUCTION, PASSING, solutions=True)
    write_measured(root, REDUCTION, LADDER, gpu="Our GPU")
    return root


@pytest.fixture
def yours(ours, tmp_path):
    write_check(tmp_path, REDUCTION, {**PASSING, "2_b": "not-started"})
    return tmp_path


@pytest.fixture
def no_plots(monkeypatch):
    """For tests of the text, as drawing takes most of the time."""
    monkeypatch.setattr("tools.measure.plots.stage.draw_stage", lambda root, stage: [])


def page_of(root):
    """With the links' text alone."""
    return re.sub(r"\[(.*?)\]\(.*?\)", r"\1", stage_page(root, store.load_stage(root, STAGE)))


def rows_of(root, topic=REDUCTION):
    (table,) = timing_tables(store.load_topic(root, topic))
    return table.rows


def test_a_ladder_gives_rate_share_of_peak_and_each_speedup(ours):
    assert "| 3 c | 1.00 | 1,000 | 50% | 2.00× | 8.00× | 400× | 1.25× |" in page_of(ours)


def test_a_case_can_have_a_unit_of_its_own(ours):
    topic = store.load_topic(ours, REDUCTION)
    topic = replace(topic, description=replace(topic.description, rates={"2^20": "GFLOPS"}))
    (table,) = timing_tables(topic)
    assert table.rows[3]["GFLOPS"] == "250"
    assert "GB/s" not in table.rows[3]


def test_naive_against_tiled_has_a_row_for_each_size(ours):
    write_check(ours, MATMUL, {"1_naive": "passed", "2_tiled": "passed"}, solutions=True)
    write_measured(ours, MATMUL, {"1000": (1, 2e9, {"1_naive": 4.0, "2_tiled": 1.0}, {})})
    (row,) = rows_of(ours, MATMUL)
    assert (row["Naive GFLOPS"], row["Tiled GFLOPS"]) == ("500", "2,000")
    assert row["Speed-up over naive"] == "4.00×"


def sheet_of(root, name):
    with (root / STAGE / name).open() as sheet:
        return list(csv.DictReader(sheet))


def test_with_no_time_of_yours_none_is_shown(yours):
    page = page_of(yours)
    assert "No step has a time yet" in page
    assert "Our GPU" not in page


@pytest.mark.usefixtures("no_plots")
def test_estimates_say_so_in_the_finding_the_table_the_plot_and_the_csv(yours):
    write_check(yours, REDUCTION, PASSING)
    write_estimated(yours, REDUCTION, LADDER)
    render_stage(yours, STAGE)
    page = page_of(yours)
    assert page.index("Step 3 takes an estimated **1.00 ms**") < page.index("## Reduction")
    assert "8.00× that of step 1 and 1.25× that of CUB as we recorded it" in page
    bases = ["measured", "estimated", "estimated", "estimated", "recorded"]
    assert [row["Basis"] for row in rows_of(yours)] == bases
    assert [row["basis"] for row in sheet_of(yours, "reduction.csv")] == bases
    assert [row["estimated"] for row in sheet_of(yours, "reduction_limits.csv")] == ["True"] * 3
    figure = bars.ladder_plot(store.load_topic(yours, REDUCTION))
    assert "Your code, estimated for Model GPU" in [text.get_text() for text in figure.texts]
    assert figure.axes[0].get_yticklabels()[-1].get_text() == "CUB (recorded)"


@pytest.mark.usefixtures("no_plots")
def test_a_measurement_wins_and_no_ratio_joins_it_to_an_estimate(yours):
    write_check(yours, REDUCTION, PASSING)
    write_estimated(yours, REDUCTION, LADDER)
    write_measured(yours, REDUCTION, {"2^20": (1e9, 0, {"1_a": 6.0, "2_b": 3.0}, {})})
    render_stage(yours, STAGE)
    steps = [row for row in sheet_of(yours, "reduction.csv") if row["status"]]
    assert [(row["ms"], row["basis"], row["speedup_step"]) for row in steps] == [
        ("6", "measured", ""),
        ("3", "measured", "2"),
        ("1", "estimated", ""),
    ]
    declared = tuple(Step(f"{REDUCTION}/{name}", "", True, ROOT, ROOT, "", "") for name in PASSING)
    topic = Topic(REDUCTION, "", ROOT, Benchmark("", "", "", ROOT), declared)
    assert [step.name for step in steps_to_estimate(yours, topic)] == ["3_c"]


def test_an_estimate_that_is_less_sure_or_missing_gives_its_reason(yours):
    kernels = [{"name": "sum", "launches": 1, "estimate": estimate(1.0, caveat="Pages <move>.")}]
    write_estimated(yours, REDUCTION, {"2^20": (1e9, 0, {"1_a": 1.0}, {})}, kernels=kernels)
    path = store.data_file(yours, REDUCTION, "estimate")
    stored, missing = read_json(path), {"id": f"{REDUCTION}/3_c", "case": "2^20", "message": "why"}
    write_json(path, stored | {"unestimated": [missing]})
    page = page_of(yours)
    assert "\n- 1 a: Pages \\<move>.\n" in page
    assert "Not timed: 3 c, no estimate at 2^20: why. Not begun: 2 b." in page


def test_a_step_that_a_gpu_found_wrong_gets_no_estimate_in_its_place(yours):
    write_check(yours, REDUCTION, PASSING)
    write_estimated(yours, REDUCTION, LADDER)
    write_measured(yours, REDUCTION, LADDER)
    path = store.data_file(yours, REDUCTION, "bench")
    wrong = {"id": f"{REDUCTION}/3_c", "case": "2^20", "message": ""}
    write_json(path, read_json(path) | {"results": [], "failures": [wrong]})
    page = page_of(yours)
    assert r"Not timed: 3 c, wrong at 2^20 on the GPU." in page
    assert "| 2 b | 2.00 | estimated |" in page
    assert "| 3 c | 1.00 | estimated |" not in page


@pytest.mark.usefixtures("no_plots")
def test_a_step_that_fails_now_loses_its_estimate_and_the_files_that_showed_it(yours):
    write_estimated(yours, REDUCTION, LADDER)
    render_stage(yours, STAGE)
    assert (yours / STAGE / "reduction.csv").exists()
    write_check(yours, REDUCTION, dict.fromkeys(PASSING, "failed"))
    render_stage(yours, STAGE)
    assert not (yours / STAGE / "reduction.csv").exists()
    assert "1 a, unsolved (fails)" in page_of(yours)


def test_a_topic_that_is_not_begun_is_named_and_left_out(yours):
    write_check(yours, f"{STAGE}/scan", {"1_a": "not-started"})
    page = stage_page(yours, store.load_stage(yours, STAGE))
    assert "Not begun, and so left out: scan." in page
    assert "## Scan" not in page
    code = re.search(r"\[1 a\]\((.*?)\)", page)[1]
    assert (yours / STAGE / unquote(code)).resolve() == ROOT / REDUCTION / "1_a.cu"


@pytest.mark.parametrize(
    ("memory", "compute", "bound"),
    [
        (38, 79, "compute"),
        (88, 70, "memory"),
        (79, 73, "balanced"),
        (66, 60, "balanced"),
        (81, 78, "memory"),
        (70, 60, "memory"),
        (59, 5, "latency"),
    ],
)
def test_the_verdict_is_that_of_nsight_computes_rule(memory, compute, bound):
    assert bound_by(memory, compute) == bound


def test_on_a_gpu_an_unsolved_step_has_no_time_and_gives_no_speedup(yours):
    write_measured(yours, REDUCTION, {"2^20": (1e9, 0, {"1_a": 6.0, "3_c": 3.0}, {})})
    _, unsolved, last = rows_of(yours)
    assert unsolved["ms"] == "unsolved"
    assert (last["Speed-up, this step"], last["Speed-up, in all"]) == ("–", "2.00×")
    assert "Our GPU" not in page_of(yours)


def test_a_step_that_the_gpu_is_too_old_for_is_not_timed():
    assert is_worth_timing(Verdict("", "passed", None, Outcome("passed")))
    assert not is_worth_timing(Verdict("", "passed", None, Outcome("skipped")))


def test_a_timing_is_not_shown_for_code_that_has_changed_since(yours):
    write_measured(yours, REDUCTION, LADDER, gpu="Your GPU")
    write_check(yours, REDUCTION, PASSING, source="edited")
    assert "Your GPU" not in page_of(yours)


def test_nsight_evidence_names_the_main_stall_and_our_bottleneck_stays_ours(ours, yours):
    (ours / "notes").mkdir()
    (ours / "notes/reduction_bottlenecks.md").write_text("- 1_a: latency")
    evidence = "| 1 a | 2.00 | 25% | 60% | 80% | 90% | 25% | barrier (75%): other warps |"
    assert f"{evidence} compute bound | latency |" in page_of(ours)
    write_measured(yours, REDUCTION, LADDER)
    assert f"{evidence} ? |" in page_of(yours)


def test_the_rules_verdict_on_your_estimate_waits_for_your_answer(yours):
    write_estimated(yours, REDUCTION, LADDER)
    assert "memory bound (L2)" not in page_of(yours)
    (yours / "notes").mkdir()
    (yours / "notes/reduction_bottlenecks.md").write_text("- 1_a: DRAM")
    page = page_of(yours)
    assert "**Estimated for Model GPU, at 2²⁰**" in page
    assert "| 1 a | 8.00 | 40% | 85% | 10% | 50% |" in page
    assert "queue | memory bound (L2) | DRAM |" in page
    assert page.count("memory bound (L2)") == 1


def test_notes_are_taken_in_as_text_and_never_overwritten(yours, no_plots):
    write_measured(yours, REDUCTION, LADDER)
    written = {
        yours / f"notes/{STAGE}.md": "\ufeffI *learnt* this.\r\n".encode(),
        yours / "notes/reduction_bottlenecks.md": b"- 1_a: =A1 | <b>\r\n  more\r\n",
    }
    (yours / "notes").mkdir()
    for path, content in written.items():
        path.write_bytes(content)
    render_stage(yours, STAGE)
    page = (yours / STAGE / "README.md").read_text()
    assert "## Notes\n\nI *learnt* this.\n\n## Reduction" in page
    assert r"| =A1 \| \<b> more |" in page
    with (yours / STAGE / "reduction_nsight.csv").open() as sheet:
        assert next(csv.DictReader(sheet))["bottleneck"] == "'=A1 | <b> more"
    assert {path: path.read_bytes() for path in written} == written


def test_a_page_is_kept_only_if_someone_typed_in_it(yours, no_plots):
    page = yours / STAGE / "README.md"
    render_stage(yours, STAGE)
    write_check(yours, REDUCTION, PASSING)
    render_stage(yours, STAGE)
    assert not list(page.parent.glob("*.bak"))
    typed = b"My words\n" + page.read_bytes()
    page.write_bytes(typed)
    render_stage(yours, STAGE)
    assert [copy.read_bytes() for copy in page.parent.glob("*.bak")] == [typed]


def test_a_sheet_is_kept_only_if_someone_edited_it(yours, no_plots):
    sheet = yours / STAGE / "reduction_counters.csv"
    render_stage(yours, STAGE)
    write_check(yours, REDUCTION, PASSING)
    render_stage(yours, STAGE)
    assert not list(sheet.parent.glob("*.bak"))
    sheet.write_bytes(edited := sheet.read_bytes() + b"my total,3\n")
    for _ in range(2):
        render_stage(yours, STAGE)
    assert [copy.read_bytes() for copy in sheet.parent.glob("*.bak")] == [edited]


@pytest.mark.parametrize(("old", "new"), [('"passed"', '"done"'), ('"steps"', '"step"')])
def test_the_plots_of_an_edited_result_get_a_way_out(ours, monkeypatch, capsys, old, new):
    path = store.data_file(ours, REDUCTION, "check")
    path.write_text(path.read_text().replace(old, new))
    monkeypatch.setattr(sys, "argv", ["plots", str(ours)])
    with pytest.raises(SystemExit):
        runpy.run_module("tools.plots", run_name="__main__")
    assert "measure afresh" in capsys.readouterr().err


@pytest.mark.parametrize("text", ["{", '{"version": 1, "steps": 3}'])
def test_a_result_that_was_edited_by_hand_gets_a_way_out(yours, text):
    store.data_file(yours, REDUCTION, "check").write_text(text)
    with pytest.raises(CourseError, match="measure afresh"):
        render_stage(yours, STAGE)


def test_the_plot_has_its_gpu_units_peer_and_limit(ours):
    figure = bars.ladder_plot(store.load_topic(ours, REDUCTION))
    (axes,) = figure.axes
    assert [bar.get_width() for bar in axes.patches] == [2.5, 125, 500, 1000, 800]
    lines = {line.get_label(): line.get_xdata()[0] for line in axes.lines}
    assert lines == {"CUB": 800, "Memory peak, 2,000 GB/s": 2000}
    assert "GB/s" in axes.get_xlabel()
    assert any("Our GPU" in text.get_text() for text in figure.texts)


def test_the_roofline_prefers_the_traffic_that_was_counted(ours):
    topic = store.load_topic(ours, REDUCTION)
    kernels = topic.nsight.results[0].kernels
    kernels[0] = replace(kernels[0], dram_bytes=2e9)
    points = [(each.intensity, each.gflops) for each in roofline.kernels_of(topic)]
    assert points == [(0.125, 31.25), (0.25, 125), (0.25, 250)]


def test_the_plots_run_as_a_script_without_the_other_packages(ours):
    script = (
        "import runpy, sys; sys.modules.update(rich=None, typer=None);"
        "runpy.run_module('tools.plots', run_name='__main__')"
    )
    subprocess.run([sys.executable, "-c", script, ours], cwd=ROOT, check=True)
    assert {each.name for each in ours.glob("*/*.png")} == {"reduction.png", "roofline.png"}


def test_a_result_of_another_version_is_refused(ours):
    store.data_file(ours, REDUCTION, "bench").write_text('{"version": 2}')
    with pytest.raises(CourseError, match="not a result of version 1"):
        store.load_stage(ours, STAGE)


def test_a_marked_table_is_filled_and_the_prose_around_it_is_kept(ours):
    lesson = "Before.\n<!-- results: timings 2^20 -->\nstale\n<!-- end results -->\nAfter.\n"
    filled = lessons.refreshed(lesson, REDUCTION, ours)
    assert filled.startswith("Before.\n<!-- results: timings 2^20 -->\n\n**")
    assert filled.endswith("Our GPU.*\n\n<!-- end results -->\nAfter.\n")
    assert "stale" not in filled
    assert lessons.refreshed(filled, REDUCTION, ours) == filled


@pytest.mark.parametrize(
    "marker", ["timings -->\nProse.\n<!-- results: nsight", "speed", "timings 2^99", "a/b timings"]
)
def test_a_wrong_marker_is_refused_rather_than_eating_prose(ours, marker):
    with pytest.raises(CourseError):
        lessons.refreshed(f"<!-- results: {marker} -->\n<!-- end results -->\n", REDUCTION, ours)
