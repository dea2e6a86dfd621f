"""Every entry of the glossary is whole, and leads to a section that uses its term."""

import re

import pytest

from tests.docs import pages
from tools.base.paths import ROOT

GLOSSARY = pages.read(ROOT / "docs/glossary.md")
TABLES = [GLOSSARY.rows(heading) for heading in ("CUDA and the GPU", "The problems")]
ENTRIES = [entry for table in TABLES for entry in table]
LESSONS = set(ROOT.glob("stage*/**/README.md"))


def plain(text):
    return " ".join(re.findall(r"[a-z0-9]+", text.lower().replace("'", "")))


def section_of(lesson, anchor):
    """With no anchor, what comes before the first section."""
    opening, *sections = re.split(r"^(?=## )", lesson, flags=re.M)
    if not anchor:
        return opening
    [section] = [each for each in sections if anchor in pages.parse(each.split("\n")[0]).anchors]
    return section


def uses(section, term):
    """Whether the section has every name in `a, b (a gloss)`, if only as a plural or a verb."""
    words = plain(re.sub(r"\]\([^)]*\)", "", section))
    names = re.sub(r"\(.*\)", "", term).split(",")
    return all(re.search(rf"\b{plain(name)}(s|es|d|ed|ing)?\b", words) for name in names)


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: plain(entry[0]))
def test_the_entry_is_whole_and_its_section_uses_the_term(entry):
    term, chinese, meaning, link = entry
    assert plain(term)
    assert re.search(r"[\u4e00-\u9fff]", chinese)
    assert plain(meaning)
    [(_, lesson, anchor)] = pages.parse(link, GLOSSARY.path).targets()
    assert lesson in LESSONS
    assert uses(section_of(pages.read(lesson).text, anchor), term)


def test_the_tables_hold_every_row_in_order_and_no_term_twice():
    assert len(ENTRIES) == GLOSSARY.text.count("| [") > 0
    assert len({entry[0] for entry in ENTRIES}) == len(ENTRIES)
    for table in TABLES:
        terms = [plain(entry[0]) for entry in table]
        assert terms == sorted(terms)


@pytest.mark.parametrize(
    ("anchor", "term", "is_used"),
    [
        ("", "warp", True),
        ("step-1-banks", "bank conflict (of a warp)", True),
        ("step-1-banks", "warp", False),
        ("", "bank conflict", False),
        ("", "warp, lane", False),
        ("", "wave", False),
        ("", "stream", False),
    ],
)
def test_a_term_counts_only_in_the_words_of_its_own_section(anchor, term, is_used):
    lesson = "# A\nWarps, a wavefront, [b](stream.md)\n## Step 1: banks\n**Bank\nconflicts**"
    assert uses(section_of(lesson, anchor), term) == is_used
