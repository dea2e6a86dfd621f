"""A kernel's estimate: what limits it, where its time goes, and its machine code."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from tools.base.console import out, wrapped
from tools.measure.profile.annotate import margin, source_lines
from tools.measure.profile.kernels import Kernel, shape
from tools.measure.tables.figures import count, figure, percent
from tools.measure.tables.limit_tables import STALLS
from tools.run.findings import Instruction

BAR_CELLS = 10
LABEL_WIDTH, NARROWEST_COLUMN = 14, 30
LEAST_SHARE = 1  # Per cent of the time, for a line to be listed,
HOT_SHARE = 10  # and to stand out.
MEMORY_UNITS = ("DRAM", "L2", "L1")
COMPUTE_UNITS = ("issue", "LSU", "FMA", "ALU", "FP64", "XU", "tensor")
UNIT_WORDS = {
    "L1": "L1 and shared",
    "LSU": "load/store unit",
    "FMA": "multiply-add",
    "ALU": "integer, logic",
    "XU": "special functions",
    "tensor": "tensor cores",
}
BOUND_WORDS = {"balanced": "memory and compute alike", "launch": "the launch's own cost"}

Cells = Mapping[str, str | Text]


def grid(*headings: str) -> Table:
    return Table(*headings, box=None, pad_edge=False, header_style="bold")


def side_by_side(columns: Sequence[tuple[str, Cells]]) -> Iterator[Text]:
    """A column for each heading, as many abreast as fit."""
    abreast = max(1, (out.width - LABEL_WIDTH) // NARROWEST_COLUMN)
    for first in range(0, len(columns), abreast):
        some = columns[first : first + abreast]
        table = grid()
        table.add_column(no_wrap=True)
        for heading, _ in some:
            table.add_column(heading, overflow="fold")
        for label in dict.fromkeys(label for _, cells in some for label in cells):
            if any(row := [cells.get(label, "") for _, cells in some]):
                table.add_row(label, *row)
        yield from [Text()] if first else []
        yield from wrapped(table)


def gauge(share: float, remark: str) -> Text:
    full = min(BAR_CELLS, round(share * BAR_CELLS / 100))
    bar = ("█" * full, "blue"), ("·" * (BAR_CELLS - full), "dim")
    return Text.assemble(*bar, f"{share:4.0f}% {remark}")


def stall_words(stall: str) -> str:
    return stall.replace("_", " ")


def limit_words(kernel: Kernel) -> str:
    return BOUND_WORDS.get(kernel.estimate.bound, kernel.estimate.bound)


def estimate_cells(kernel: Kernel) -> Cells:
    estimate = kernel.estimate

    def busiest(side: Sequence[str]) -> str:
        unit = max(side, key=lambda each: estimate.units[each])
        return UNIT_WORDS.get(unit, unit)

    is_other = estimate.unit not in MEMORY_UNITS + COMPUTE_UNITS
    meaning = f": {STALLS[estimate.stall]}" if estimate.stall in STALLS else ""
    return {
        "Launch": shape(kernel.launch),
        "Time": Text(f"{figure(estimate.ms)} ms", "bold"),
        "Bound by": limit_words(kernel),
        "Memory": gauge(estimate.memory, busiest(MEMORY_UNITS)),
        "Compute": gauge(estimate.compute, busiest(COMPUTE_UNITS)),
        "Busiest": gauge(estimate.units[estimate.unit], estimate.unit) if is_other else "",
        "Occupancy": gauge(estimate.occupancy, f"({estimate.theoretical_occupancy:.0f}% possible)"),
        "Main stall": f"{stall_words(estimate.stall)} ({percent(estimate.stall_share)}){meaning}",
        "Take care": Text(estimate.caveat, "yellow"),
    }


def counter_cells(kernel: Kernel) -> Cells:
    """For a comparison, which leaves out the counters of each line."""
    totals = margin(kernel.totals()) if kernel.counters else {}
    return {"Registers": str(kernel.estimate.registers)} | {
        name.capitalize(): count(round(value)) for name, value in totals.items() if value
    }


def overview(kernels: Sequence[Kernel]) -> RenderableType:
    table = grid()
    table.add_column("Kernel", overflow="fold")
    for heading in ("Launches", "ms in all"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("Bound by")
    for kernel in kernels:
        figures = f"{kernel.launches:,}", figure(kernel.total_ms), kernel.estimate.bound
        table.add_row(kernel.name + shape(kernel.launch), *figures)
    return table


@cache
def source_of(file: str) -> list[str]:
    return source_lines(Path(file))


def quoted(file: str, line: int) -> str:
    return "".join(source_of(file)[line - 1 : line]).strip() if line else "(no line of the source)"


def share_cell(share: float, least: float) -> Text:
    return Text(percent(share) if share >= least else "", "bold yellow" * (share >= HOT_SHARE))


def time_by_line(kernel: Kernel) -> RenderableType:
    lines = [line for line in kernel.estimate.lines if line.share >= LEAST_SHARE]
    files = {Path(line.file).name for line in lines if line.line}
    table = grid()
    table.add_column("time", justify="right", no_wrap=True)
    table.add_column("main stall", no_wrap=True)
    table.add_column("line", justify="right", no_wrap=True, style="dim")
    table.add_column(min(files) if len(files) == 1 else "", overflow="fold")
    for line in sorted(lines, key=lambda each: (each.file, each.line)):
        place = f"{Path(line.file).name}:{line.line}" if len(files) > 1 else str(line.line)
        share, code = share_cell(line.share, 0), quoted(line.file, line.line)
        table.add_row(share, stall_words(line.stall), place if line.line else "", code)
    return table


def machine_code(kernel: Kernel) -> Iterator[Text]:
    """Under the source lines that it comes from. The compiler's own order is in the numbers."""
    code = list(enumerate(kernel.estimate.code or [], 1))
    longest = max((len(each.sass) for _, each in code), default=0)

    def rows(cells: Iterable[tuple[Text, str, str, str]]) -> list[Text]:
        table = Table.grid(padding=(0, 2, 0, 0))
        table.add_column(justify="right", min_width=4)
        table.add_column(justify="right", min_width=len(str(len(code))), style="dim")
        table.add_column(width=min(longest, out.width // 2 - 4), overflow="fold")
        table.add_column(style="dim", no_wrap=True, max_width=out.width // 2 - 12)
        for row in cells:
            table.add_row(*row)
        return wrapped(table)

    def place(numbered: tuple[int, Instruction]) -> tuple[str, int]:
        return numbered[1].file, numbered[1].line

    yield from (Text(row.plain, "bold") for row in rows([(Text("time"), "#", "SASS", "PTX")]))
    for (file, line), group in groupby(sorted(code, key=place), place):
        where = f"{Path(file).name}:{line}  " if line else ""
        yield from wrapped(Text(where + quoted(file, line), "cyan"))
        yield from rows(
            (share_cell(each.share, 0.1), str(number), each.sass, "" if is_repeat else ptx)
            for ptx, made in groupby(group, lambda numbered: numbered[1].ptx)
            for is_repeat, (number, each) in enumerate(made)
        )
