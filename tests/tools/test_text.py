"""Figures, table cells, counter expressions and the bottleneck notes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tools.base.errors import CourseError
from tools.measure.report.notes import parse_bottlenecks, words_in
from tools.measure.tables.counter_tables import counter_heading, evaluate
from tools.measure.tables.figures import figure
from tools.measure.tables.table import Table

STEPS = ["s/t/1_naive", "s/t/2_add_on_load"]


@pytest.mark.parametrize(
    ("value", "text"), [(0.012345, "0.0123"), (9.996, "10.0"), (3037.4, "3,037"), (0, "0")]
)
def test_figures_have_three_significant_digits(value, text):
    assert figure(value) == text


@given(st.text(r"ab_*`|<>[]()\&~!#;" + " \n", min_size=1).filter(str.strip))
def test_a_cell_shows_exactly_its_text(text):
    table = Table("", [{"Words": text, "Next": "x"}]).markdown()
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(table)
    cell, following = [token.children for token in tokens if token.type == "inline"][2:]
    assert [(part.type, part.content) for part in cell] == [("text", " ".join(text.split()))]
    assert following[0].content == "x"


@pytest.mark.parametrize(
    "line", ["2.5 times", "2 - 3 times", "  2. the second", "2 loads", "2-way"]
)
def test_a_figure_or_an_inner_list_stays_in_its_entry(line):
    assert parse_bottlenecks(f"1. slow\n{line}", STEPS) == {STEPS[0]: f"slow {line.strip()}"}


def test_counter_expressions():
    counters = {"a": 6, "b": 2, "none": 0}
    assert [evaluate(e, counters) for e in ("a + b", "(a + b) / b", "a / none")] == [8, 4, None]
    with pytest.raises(CourseError, match="'c', which is not a counter"):
        evaluate("a / c", counters)


@pytest.mark.parametrize(
    ("expression", "heading"),
    [
        ("global_load_sectors / global_load_requests", "Global load sectors per request"),
        ("divergent_branches / branches", "Divergent branches per branch"),
        ("shared_load_conflicts + shared_store_conflicts", "Shared load + store conflicts"),
    ],
)
def test_counter_headings(expression, heading):
    assert counter_heading(expression) == heading


@pytest.mark.parametrize(
    "start",
    [
        "- 2_add_on_load:",
        "2:",
        "* **2 add on load**:",
        "Step 2 :",
        "- `2_add_on_load`\uff1a",
        *("2.", "2)", "Step 2 -", "- 2_add_on_load \u2013", "**2.**", "2\u3001", "### Step 2\n"),
    ],
)
def test_a_bottleneck_is_read_however_its_step_is_written(start):
    text = f"My list\n- 1_naive:\n{start} memory: 90%\n  of the peak\n"
    assert parse_bottlenecks(text, STEPS) == {STEPS[0]: "", STEPS[1]: "memory: 90% of the peak"}


@given(st.lists(st.text("abc:-*_ ", max_size=20), max_size=5))
def test_no_word_of_a_bottleneck_is_lost(lines):
    text = "\n".join(["- 1_naive:", *lines])
    assert parse_bottlenecks(text, STEPS)[STEPS[0]].split() == " ".join(lines).split()


def test_notes_in_another_encoding_get_a_message(tmp_path):
    (tmp_path / "notes.md").write_text("Notes", encoding="utf-16")
    with pytest.raises(CourseError, match="Save it as UTF-8"):
        words_in(tmp_path / "notes.md")
