"""A project's own tables: the whole program against the CPU, and its parts."""

from dataclasses import replace

from tools.measure.data.store import TopicData
from tools.measure.data.timings import Case, Row, cases_of, peak_of, share
from tools.measure.tables.counter_tables import step_cell
from tools.measure.tables.figures import figure, percent, roughly
from tools.measure.tables.table import Table
from tools.measure.tables.timing_tables import basis_of, milliseconds

SCALES = ((1e12, "trillion"), (1e9, "billion"), (1e6, "million"))


def in_words(value: float | None) -> str:
    """7.5e7 reads as 75.0 million."""
    for scale, word in SCALES:
        if value and value >= scale:
            return f"{figure(value / scale)} {word}"
    return figure(value and float(f"{value:.3g}"))


def main_case(topic: TopicData) -> Case:
    return cases_of(topic)[-1]


def ladder_cases(topic: TopicData) -> list[Case]:
    """Those with versions to compare, and the main one."""
    *others, main = cases_of(topic)
    return [case for case in others if case.timed_steps[1:]] + [main]


def contestants(case: Case) -> list[Row]:
    best = case.fastest_step
    rows = [
        case.cpu and replace(case.cpu, label="CPU, one core"),
        case.all_cores,
        *(replace(peer, label=f"GPU, {peer.label}") for peer in case.peers),
        replace(best, label=f"GPU, step {best.label}"),
    ]
    return [row for row in rows if row]


def race_table(topic: TopicData) -> Table:
    case = main_case(topic)
    rows = [
        {
            "Version": row.label,
            "ms": milliseconds(row),
            "Basis": basis_of(topic, row),
            f"{topic.description.items.capitalize()} a second": in_words(row.items_per_second),
            "Over one core": roughly(row.speedup_over(case.cpu)),
            "Over all cores": roughly(row.speedup_over(case.all_cores)),
        }
        for row in contestants(case)
    ]
    return Table(case.caption, rows)


def parts_table(topic: TopicData) -> Table:
    """A row for each case that has no ladder."""

    def cells(case: Case) -> dict[str, str]:
        row, unit = case.fastest_step, topic.description.rate_of(case.name)
        return {
            "Part": case.caption,
            "Step": step_cell(topic, row.id),
            "ms": milliseconds(row),
            "Basis": basis_of(topic, row),
            "Rate": figure(row.rate(unit), f" {unit}"),
            "Of peak": percent(share(row.rate(unit), peak_of(topic, case.name))),
            "Over one core": roughly(row.speedup_over(case.cpu)),
            "Over all cores": roughly(row.speedup_over(case.all_cores)),
        }

    ladders = ladder_cases(topic)
    return Table("", [cells(case) for case in cases_of(topic) if case not in ladders])
