"""A project's own tables: the whole program against the CPU, and its parts."""

from dataclasses import replace

from tools.measure.data.store import TopicData
from tools.measure.data.timings import Case, Row, cases_of, peak_of
from tools.measure.tables.figures import figure, percent, share, times
from tools.measure.tables.table import Table
from tools.measure.tables.timing_tables import milliseconds, time_heading

SCALES = ((1e12, "trillion"), (1e9, "billion"), (1e6, "million"))


def in_words(value: float | None) -> str:
    """7.5e7 reads as 75.0 million."""
    for scale, word in SCALES:
        if value and value >= scale:
            return f"{figure(value / scale)} {word}"
    return figure(value and float(f"{value:.3g}"))


def main_case(topic: TopicData) -> Case:
    return cases_of(topic)[-1]


def fastest_step(case: Case) -> Row:
    return min((row for row in case.steps if row.ms), key=lambda row: row.ms or 0)


def ladder_cases(topic: TopicData) -> list[Case]:
    """Those with versions to compare, and the main one."""
    *others, main = cases_of(topic)
    return [case for case in others if sum(bool(row.ms) for row in case.steps) > 1] + [main]


def contestants(case: Case) -> list[Row]:
    best = fastest_step(case)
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
            time_heading(topic): milliseconds(row),
            f"{topic.description.items.capitalize()} a second": in_words(row.items_per_second),
            "Over one core": times(row.speedup_over(case.cpu)),
            "Over all cores": times(row.speedup_over(case.all_cores)),
        }
        for row in contestants(case)
    ]
    return Table(case.caption, rows)


def parts_table(topic: TopicData) -> Table:
    """A row for each case that has no ladder."""

    def cells(case: Case) -> dict[str, str]:
        row, unit = fastest_step(case), topic.description.rate_of(case.name)
        return {
            "Part": case.caption,
            "Step": row.label,
            time_heading(topic): milliseconds(row),
            "Rate": figure(row.rate(unit), f" {unit}"),
            "Of peak": percent(share(row.rate(unit), peak_of(topic, case.name))),
            "Over one core": times(row.speedup_over(case.cpu)),
            "Over all cores": times(row.speedup_over(case.all_cores)),
        }

    ladders = ladder_cases(topic)
    return Table("", [cells(case) for case in cases_of(topic) if case not in ladders])
