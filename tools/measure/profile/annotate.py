"""The source, with what each line cost in its margin."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from rich.text import Text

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


def annotated(file: Path, lines: dict[int, Line]) -> Iterator[Text]:
    """The lines that ran, with a few around them."""
    source = file.read_text("utf-8-sig", "replace").split("\n") if file.is_file() else []
    margins = {number: margin(line.counters) for number, line in lines.items()}
    columns = [name for name in COLUMNS if any(each[name] for each in margins.values())]
    most = {name: max(each[name] for each in margins.values()) for name in columns}
    widths = {name: max(len(name), len(f"{most[name]:,.0f}")) + 1 for name in columns}
    gutter = " " * (sum(widths.values()) + 6)

    def cell(name: str, value: float) -> tuple[str, str]:
        is_costly = value < WARP_SIZE / 2 if name == "lanes" else value > most[name] / 2
        text = f"{value:,.0f}" if value else ""
        return text.rjust(widths[name]), "bold yellow" if is_costly else ""

    yield Text(
        "".join(name.rjust(widths[name]) for name in columns) + f"        {file.name}", "bold"
    )
    near = {n + i for n in lines for i in range(-CONTEXT_LINES, CONTEXT_LINES + 1)}
    for number, code in enumerate(source, 1):
        if number not in near:
            continue
        if number - 1 not in near and number > min(near):
            yield Text(f"{gutter}┊", "dim")
        cells = [cell(name, margins[number][name] if number in lines else 0) for name in columns]
        yield Text.assemble(
            *cells, (f"{number:5} │ ", "dim"), (code, "" if number in lines else "dim")
        )
        indent = code[: len(code) - len(code.lstrip())]
        for remark in remarks(lines[number].counters) if number in lines else ():
            yield Text.assemble((f"{gutter}│ ", "dim"), (f"{indent}^ {remark}", "red"))
    yield Text("\n" + "; ".join(f"{name}: {COLUMNS[name]}" for name in columns), "dim")
