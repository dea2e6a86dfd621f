"""The commands in the pages are real, and the real ones are in the pages."""

import re

import pytest

from tests.docs import pages
from tests.docs.command_lines import COURSE, WARPWISE, lines_of, mistakes
from tools.base.manifest import Manifest
from tools.base.paths import ROOT
from tools.base.records import from_json

COMMANDS = ROOT / "docs/commands.md"
# They compile nothing, and change no file of the student's.
CHEAP = {(), ("--help",), ("list",), ("hint",), ("solution",), ("env",), ("doctor",)}


def undocumented(page):
    """An option belongs in its command's row of the table, or in its command's section."""
    sections = [part.split("\n", 1) for part in page.text.split("\n## ")]
    missing = []
    for name, command in COURSE.commands.items():
        row = re.findall(rf"^\| `{name}[ `].*", page.text, re.M)
        about = [text for heading, text in sections if name in heading.split()]
        named = re.findall(r"--[\w-]+", "\n".join(row + about))
        options = [word for each in command.params for word in each.opts if word.startswith("--")]
        missing += [f"{name} {option}" for option in options if option not in named]
        missing += [] if row else [name]
    own = WARPWISE._subparsers._group_actions[0].choices
    helps = "".join(parser.format_help() for parser in [WARPWISE, *own.values()])
    words = [*re.findall(r"--[\w-]+", helps), *(f"warpwise {name}" for name in own)]
    return missing + [word for word in words if word not in page.text]


@pytest.mark.parametrize("path", pages.paths(), ids=pages.name)
def test_commands_parse_and_name_what_exists(path, manifest):
    assert mistakes(pages.read(path), from_json(Manifest, manifest, "").course()) == []


def test_the_cheap_commands_run(course):
    lines = [line for path in pages.paths() for line in lines_of(pages.read(path))]
    typed = {
        line.words[1:]
        for line in lines
        if line.is_whole and line.program == "course" and line.is_concrete
    }
    cheap = sorted(words for words in typed if words[:1] in CHEAP)
    assert cheap
    for words in cheap:
        ran = course(*words)
        if "Every step is done" not in ran.stderr:  # Then `hint` has no step of its own.
            assert (ran.returncode, bool(ran.stdout)) == (0, True), (words, ran.stderr)


def test_every_command_and_option_is_documented():
    assert undocumented(pages.read(COMMANDS)) == []


def test_every_option_of_the_grader_is_documented():
    usage = re.findall(r"^  (--[\w-]+)", (ROOT / "common/grader/main.cpp").read_text(), re.M)
    named = " ".join(pages.read(ROOT / "docs/grading.md").spans).split()
    assert usage
    assert set(usage) - set(named) == set()


@pytest.mark.parametrize(
    ("cut", "missed"),
    [("--seed", "run --seed"), ("| `reset", "reset"), ("--allow-older", "--allow-older")],
)
def test_what_is_cut_from_the_page_is_missed(cut, missed):
    assert missed in undocumented(pages.parse(pages.read(COMMANDS).text.replace(cut, "")))


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("./course check hello/1 stage2 --file idea.cu  # it's a comment", 0),
        ("./course run a.cu --args '-n 64' < in.txt -- -G", 0),
        ("./course app --sim cnn --first 500", 0),
        ("./course profile STEP && warpwise init 'my course'", 0),
        ("./course chek", 1),
        ("./course check --quick", 1),
        ("./course check hello/9", 1),
        ("./course check 2_tiled", 1),  # Two topics have one.
        ("./course profile reduction", 1),
        ("./course report stage9", 1),
        ("./course profile", 1),
        ("./course reset hello/1 hello/2", 1),
        ("./course run hello/9", 1),
        ("./course run simulator/gone.cu", 1),
        ("cd x && NO_COLOR=1 ./course check \\\n  --quick | less", 1),
        ('eval "$(./course environment)"', 1),
        ("warpwise init", 1),
        ("warpwise update --force; ~/env/bin/warpwise check hello/9", 2),
        ("nvcc -I. stage1_basics/hello/9_gone.cu && ./a.out", 1),
    ],
)
def test_a_wrong_command_is_told_from_a_right_one(text, count, manifest):
    page = pages.parse(f"```sh\n{text}\n```")
    assert lines_of(page)
    assert len(mistakes(page, from_json(Manifest, manifest, "").course())) == count


def test_commands_are_found_in_prose_and_after_a_prompt(manifest):
    page = pages.parse(
        "`./course profile` or `./course hint\nhello/9`\n\n```\n$ ./course chek\n```"
    )
    assert len(mistakes(page, from_json(Manifest, manifest, "").course())) == 2
