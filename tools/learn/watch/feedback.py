"""A verdict, cut down to the one thing to fix."""

import re
import textwrap

from rich.text import Text

from tools.base.paths import COMMAND
from tools.learn import grading
from tools.learn.verdicts import LOOKS, Verdict

# As nvcc, the host compiler, the assembler and the linker begin a message.
DIAGNOSTIC = re.compile(
    r"^\S.*?\b(?:(?P<error>error|fatal|undefined reference|multiple definition)|warning|remark)"
    r"(?: #[\w-]+)?(?: *:| to | of )|^\d+ errors? detected|^Remark:|^collect2:",
    re.MULTILINE,
)


def first_error(output: str) -> str:
    """With its excerpt and notes. Later errors often follow from the first."""
    starts = list(DIAGNOSTIC.finditer(output))
    ends = [start.start() for start in starts[1:]] + [len(output)]
    errors = (output[s.start() : end] for s, end in zip(starts, ends, strict=False) if s["error"])
    return next(errors, output).strip()


def paragraph(text: str, style: str = "") -> list[Text]:
    lines = textwrap.indent(text.rstrip(), "  ").splitlines()
    return [Text(line, style) for line in ["", *lines]] if text.strip() else []


def of_verdict(verdict: Verdict) -> list[Text]:
    lines = [grading.verdict_line(verdict)]
    if verdict.status == "compile-error" and verdict.compiler_output:
        error = first_error(verdict.compiler_output)
        return lines + paragraph(verdict.advice, "yellow") + paragraph(error)
    if verdict.status == "passed":
        if verdict.compiler_output.strip():
            lines.append(Text(f"  It has warnings: {COMMAND} check {verdict.id}", "yellow"))
        return [*lines, Text(f"  Compare with ours: {COMMAND} solution {verdict.id}", "dim")]
    return lines + paragraph(verdict.message)


def of_untouched() -> list[Text]:
    look = LOOKS["not-started"]
    return [Text(f"{look.mark} {look.words}. Fill in the file's TODOs, and save it.")]
