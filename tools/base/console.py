"""The terminal. Results go to stdout, and what the command is doing to stderr.

rich honours NO_COLOR and drops colour in a pipe. Markup is off, so that `a[i]` in a student's
code or a compiler's message stays text.
"""

import io
import sys

from rich.console import Console, RenderableType
from rich.text import Text

for stream in (sys.stdout, sys.stderr):
    if isinstance(stream, io.TextIOWrapper):  # As the grader and the simulator write.
        stream.reconfigure(encoding="utf-8", errors="replace")

out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def note(message: str) -> None:
    err.print(message, style="dim")


def warn(message: str) -> None:
    if message:
        err.print(message, style="yellow")


def wrapped(content: RenderableType) -> list[Text]:
    """The lines that it takes at the terminal's width, without the spaces that rich pads with."""
    lines = [
        Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        for segments in out.render_lines(content, pad=False)
    ]
    for line in lines:
        line.rstrip()
    return lines


def plural(count: int, noun: str, ending: str = "s") -> str:
    return f"{count:,} {noun}{'' if count == 1 else ending}"
