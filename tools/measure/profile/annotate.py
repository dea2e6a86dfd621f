"""The source, with what each line cost in its margin."""

import textwrap
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from rich.text import Text

from tools.base.console import out, wrapped
from tools.measure.profile.recording import SECTOR_BYTES, Line

WARP_SIZE = 32
CONTEXT_LINES = 3
TOLERATED_WASTE = 1.5  # Edges and misalignment cost a little, and are not worth a remark.
COLUMNS = {
    "instructions": "warp instructions run",
    "lanes": "active lanes in each, of 32",
    "sectors": "32-byte sectors of global memory moved",
    "wavefronts": "passes through shared memory",
}


def both(counters: Counter[str], pattern: str) -> int:
    return counters[pattern.format("load")] + counters[pattern.format("store")]


def margin(counters: Counter[str]) -> dict[str, float]:
    instructions = counters["warp_instructions"]
    return {
        "instructions": instructions,
        "lanes": counters["active_lanes"] / instructions if instructions else 0,
        "sectors": both(counters, "global_{}_sectors"),
        "wavefronts": both(counters, "shared_{}_wavefronts"),
    }


def remarks(counters: Counter[str]) -> Iterator[str]:
    """The costs of a line that a better design would not pay."""
    for kind in ("load", "store"):
        requests, sectors = counters[f"global_{kind}_requests"], counters[f"global_{kind}_sectors"]
        fewest = max(requests, counters[f"global_{kind}_bytes"] / SECTOR_BYTES)
        if requests and sectors > TOLERATED_WASTE * fewest:
            yield (
                f"uncoalesced {kind}: {sectors / requests:.3g} sectors a request, "
                f"where {fewest / requests:.3g} would do"
            )
        if conflicts := counters[f"shared_{kind}_conflicts"]:
            total = counters[f"shared_{kind}_wavefronts"]
            yield f"bank conflicts: {conflicts:,} of this line's {total:,} {kind} wavefronts"
    if split := counters["divergent_branches"]:
        yield f"divergence: the warp splits at {split:,} of {counters['branches']:,} branches"
    for space in ("global", "shared"):
        if collisions := counters[f"{space}_atomic_collisions"]:
            total = counters[f"{space}_atomics"]
            yield f"{collisions:,} of {total:,} {space} atomics meet another lane's address"
    if local := both(counters, "local_{}_requests"):
        yield f"local memory: {local:,} requests for an array that is not in registers"
    if counters["constant_load_addresses"] > counters["constant_load_requests"]:
        addresses = counters["constant_load_addresses"] / counters["constant_load_requests"]
        yield f"constant memory: {addresses:.3g} addresses a request, read one after another"


def source_lines(file: Path) -> list[str]:
    return file.read_text("utf-8-sig", "replace").split("\n") if file.is_file() else []


def folded(text: str, columns: int) -> list[str]:
    """A terminal would carry a long line on under the figures. A pipe gets it whole."""
    if not out.is_terminal or len(text) <= columns:
        return [text]
    indent = " " * (len(text) - len(text.lstrip()) + 2)
    return textwrap.wrap(text, max(columns, len(indent) + 20), subsequent_indent=indent) or [""]


def annotated(file: Path, lines: dict[int, Line]) -> Iterator[Text]:
    """The lines that ran, with a few around them."""
    margins = {number: margin(line.counters) for number, line in lines.items()}
    columns = [name for name in COLUMNS if any(each[name] for each in margins.values())]
    most = {name: max(each[name] for each in margins.values()) for name in columns}
    widths = {name: max(len(name), len(f"{most[name]:,.0f}")) + 1 for name in columns}
    gutter = " " * (sum(widths.values()) + 6)
    margin_alone, room = (f"{gutter}│ ", "dim"), out.width - len(gutter) - 2

    def cell(name: str, value: float) -> tuple[str, str]:
        is_costly = value < WARP_SIZE / 2 if name == "lanes" else value > most[name] / 2
        text = f"{value:,.0f}" if value else ""
        return text.rjust(widths[name]), "bold yellow" if is_costly else ""

    yield Text(
        "".join(name.rjust(widths[name]) for name in columns) + f"        {file.name}", "bold"
    )
    near = {n + i for n in lines for i in range(-CONTEXT_LINES, CONTEXT_LINES + 1)}
    for number, code in enumerate(source_lines(file), 1):
        if number not in near:
            continue
        if number - 1 not in near and number > min(near):
            yield Text(f"{gutter}┊", "dim")
        cells = [cell(name, margins[number][name] if number in lines else 0) for name in columns]
        style = "" if number in lines else "dim"
        first, *rest = folded(code, room if number in lines else room - 2)
        if rest and number not in lines:  # It is only there to show the place.
            first, rest = f"{first} …", []
        yield Text.assemble(*cells, (f"{number:5} │ ", "dim"), (first, style))
        yield from (Text.assemble(margin_alone, (part, style)) for part in rest)
        indent = code[: len(code) - len(code.lstrip())]
        for remark in remarks(lines[number].counters) if number in lines else ():
            for part in folded(f"{indent}^ {remark}", room):
                yield Text.assemble(margin_alone, (part, "red"))
    yield Text()
    yield from wrapped(Text("; ".join(f"{name}: {COLUMNS[name]}" for name in columns), "dim"))
