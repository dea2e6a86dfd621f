"""The commands that a page tells its reader to type, held against the real command lines."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePath
from typing import Any

import typer.main

from tests.docs.pages import Page
from tools import cli
from tools.base.catalog import Course
from tools.base.errors import CourseError
from tools.base.paths import ROOT
from tools.package import cli as package_cli
from tools.package.contents import Contents, Release

PLACEHOLDER = re.compile(r"(?<![\w-])[A-Z]{3,}\b(?<!README)|^[A-Z]$|…|\.\.\.")
PROGRAM = re.compile(r"\./course|(\S*/bin/)?warpwise|nvcc")
IN_REPOSITORY = re.compile(r"(stage\d_\w+|solutions|common|simulator|tests|tools|docs)/")
COURSE: Any = typer.main.get_command(cli.app)
WARPWISE = package_cli.parser(Contents(ROOT, Release("0", 0), {}))


@dataclass(frozen=True)
class Line:
    words: tuple[str, ...]
    is_whole: bool  # In a block. Between backticks, a command may be only named.

    @property
    def program(self) -> str:
        return PurePath(self.words[0]).name

    @property
    def is_concrete(self) -> bool:
        return not any(map(PLACEHOLDER.search, self.words))


def commands_in(text: str) -> Iterator[tuple[str, ...]]:
    """A shell line's commands of ours, without their comments, settings and redirections."""
    if not PROGRAM.search(text.split("#")[0]):
        return
    text = re.sub(r'"?\$\((.*?)\)"?', r"; \1 ;", text)
    lexer = shlex.shlex(text, posix=True, punctuation_chars=";&|<>")
    lexer.whitespace_split = True
    for _, group in groupby(lexer, key=lambda word: set(word) <= set(";&|<>")):
        words = list(group)
        while words and re.fullmatch(r"\$|\w+=.*|python[\d.]*", words[0]):
            del words[0]
        if words and PROGRAM.fullmatch(words[0]):
            yield tuple(words)


def lines_of(page: Page) -> list[Line]:
    typed = "".join(page.blocks("sh", "bash")).replace("\\\n", " ").splitlines()
    # Other blocks show output, where a command follows a prompt.
    typed += re.findall(r"^\$ .*", "".join(page.blocks("", "console", "text")), re.M)
    spans = [re.sub(r"[][]", "", span) for span in page.spans]  # A synopsis brackets its options.
    return [
        *(Line(words, True) for text in typed for words in commands_in(text)),
        *(Line(words, False) for text in spans for words in commands_in(text)),
    ]


def parsed(name: str, words: list[str], is_whole: bool) -> dict[str, list[str]]:
    """The words that each parameter gets. Users' files need not exist, so none is converted."""
    if name not in COURSE.commands:
        raise CourseError(f"there is no command {name}")
    command = COURSE.commands[name]
    if name in ("run", "profile", "selftest") and "--" in words:
        words = words[: words.index("--")]
    context = command.context_class(
        command, COURSE.context_class(COURSE, **COURSE.context_settings)
    )
    context.allow_interspersed_args = command.context_settings.get("allow_interspersed_args", True)
    try:
        values, extra, _ = command.make_parser(context).parse_args(words)
    except Exception as error:  # Its class is click's or typer's own, by typer's version.
        raise CourseError(str(error)) from None
    given = {
        key: [value] if isinstance(value, str) else list(value)
        for key, value in values.items()
        if isinstance(value, str | tuple)
    }
    missing = [each.name for each in command.params if each.required and each.name not in given]
    if extra or (missing and is_whole and "help" not in values):
        raise CourseError(f"too much: {extra}; missing: {missing}")
    return given


def look_up(course: Course, command: str, text: str) -> None:
    """Finds the step or topic as that command does."""
    if command in ("bench", "report", "record"):
        course.select_topics([text])
    elif command in ("hint", "solution", "reset", "profile", "run"):
        course.step(text)
    else:
        course.select_steps([text])


def check_course(course: Course, line: Line) -> None:
    name, *words = line.words[1:] or ("--help",)
    if name in ("-h", "--help") or PLACEHOLDER.search(name):
        return
    given = parsed(name, words, line.is_whole)
    texts = [text for key in ("name", "names", "steps") for text in given.get(key, [])]
    if name == "run":
        texts += [text for text in given.get("file", []) if not text.endswith(".cu")]
    if name == "profile":
        texts = [text for text in texts if not text.endswith(".cu")]
    for text in texts:
        if not PLACEHOLDER.search(text):
            look_up(course, name, text)


def check_warpwise(line: Line) -> None:
    words = list(line.words[1:])
    if words == ["init"] and not line.is_whole:
        return
    try:
        WARPWISE.parse_args(words)
    except SystemExit as ending:
        if ending.code:
            raise CourseError("warpwise refuses it") from None


def check_paths(line: Line) -> None:
    for word in line.words:
        if (
            IN_REPOSITORY.match(word)
            and not PLACEHOLDER.search(word)
            and not (ROOT / word).exists()
        ):
            raise CourseError(f"there is no {word}")


def mistakes(page: Page, course: Course) -> list[str]:
    found = []
    for line in lines_of(page):
        try:
            if line.program == "warpwise" and package_cli.OWN.intersection(line.words[1:2]):
                check_warpwise(line)
            elif line.program != "nvcc":
                check_course(course, line)
            if line.program == "nvcc" or line.words[1:2] in (("run",), ("app",)):
                check_paths(line)
        except CourseError as error:
            found.append(f"{shlex.join(line.words)}: {error}")
    return found
