"""The tables of times, rates and speed-ups."""

from collections.abc import Iterator

from tools.measure.data.store import StageData, TopicData
from tools.measure.data.timings import (
    WORDS,
    Case,
    Row,
    cases_of,
    is_unsolved,
    last_timings,
    peak_of,
    step_label,
    whose,
)
from tools.measure.tables.figures import figure, percent, share, times
from tools.measure.tables.table import Table


def milliseconds(row: Row | None) -> str:
    if row and row.ms is None and is_unsolved(row.status):
        return "unsolved"
    return ("≈" if row and row.estimated else "") + figure(row.ms if row else None)


def time_heading(topic: TopicData) -> str:
    return "ms (ours)" if topic.of_student and topic.bench_borrowed else "ms"


def verdict_cell(topic: TopicData, row: Row) -> dict[str, str]:
    if topic.of_student:
        return {"Your step": row.status}
    return {"Verdict": "" if row.status == "passed" else row.status}


def speedups(topic: TopicData, case: Case, row: Row) -> dict[str, float | None]:
    on_ladder = topic.description.view != "separate" and row in case.steps[1:]
    return {
        "step": row.speedup_over(case.before(row)) if on_ladder else None,
        "total": row.speedup_over(case.steps[0]) if on_ladder else None,
        "cpu": row.speedup_over(case.cpu),
        "peer": row.speedup_over(case.best_peer),
    }


def case_table(topic: TopicData, case: Case) -> Table:
    unit, peer = topic.description.rate_of(case.name), case.best_peer
    peak = peak_of(topic, case.name)

    def cells(row: Row) -> dict[str, str]:
        speedup, on_gpu = speedups(topic, case, row), row is not case.cpu
        return {
            "Version": row.label,
            **verdict_cell(topic, row),
            time_heading(topic): milliseconds(row),
            unit: figure(row.rate(unit)),
            "Of peak": percent(share(row.rate(unit), peak) if on_gpu else None),
            "Speed-up, this step": times(speedup["step"]),
            "Speed-up, in all": times(speedup["total"] if len(case.steps) > 2 else None),
            "Over the CPU": times(speedup["cpu"] if on_gpu else None),
            f"Against {peer.label if peer else ''}": times(speedup["peer"] if on_gpu else None),
        }

    return Table(case.caption, [cells(row) for row in case.rows])


def sizes_table(topic: TopicData, cases: list[Case]) -> Table:
    unit = topic.description.rate

    def cells(case: Case) -> Iterator[tuple[str, str]]:
        yield topic.description.size_label, case.caption
        yield "CPU ms", milliseconds(case.cpu)
        names = [row.short_label.capitalize() for row in case.steps]
        for name, row in zip(names, case.steps, strict=True):
            yield f"{name} {time_heading(topic)}", milliseconds(row)
            yield f"{name} {unit}", figure(row.rate(unit))
        if len(case.steps) > 1:
            speedup = times(case.steps[-1].speedup_over(case.steps[0]))
            yield f"Speed-up over {names[0].lower()}", speedup
        yield "Over the CPU", times(case.steps[-1].speedup_over(case.cpu))
        for peer in case.peers:
            yield (
                f"{peer.label} {unit}" if unit else f"{peer.label} ms",
                figure(peer.rate(unit) or peer.ms),
            )

    return Table("", [dict(cells(case)) for case in cases])


def timing_tables(topic: TopicData, only_case: str = "") -> list[Table]:
    cases = [case for case in cases_of(topic) if only_case in ("", case.name)]
    if cases and topic.description.view == "sizes" and not only_case:
        return [sizes_table(topic, cases)]
    return [case_table(topic, case) for case in cases]


def overview_rows(stage: StageData) -> Iterator[tuple[TopicData, Case | None, Row]]:
    """Every step of the stage, at its largest case if it has one."""
    for topic in stage.topics:
        timings = {row.id: (case, row) for case, row in last_timings(topic)}
        for step in topic.steps:
            untimed = Row(step.id, step_label(step.id), WORDS[step.status])
            case, row = timings.get(step.id, (None, untimed))
            yield topic, case, row


def overview_table(stage: StageData) -> Table:
    def cells(topic: TopicData, case: Case | None, row: Row) -> dict[str, str]:
        cpu = case.cpu if case else None
        ours = topic.of_student and topic.bench_borrowed and row.ms
        return {
            "Topic": topic.name,
            "Step": row.label,
            "Your step" if topic.of_student else "Verdict": row.status,
            "Size": case.caption if case else "",
            "CPU ms": milliseconds(cpu),
            "GPU ms": figure(row.ms),
            "Speed-up": times(row.speedup_over(cpu)),
            "Timed code": "ours" if ours else "",
        }

    return Table("", [cells(*each) for each in overview_rows(stage)])


def timing_record(topic: TopicData, case: Case | None, row: Row) -> dict[str, object]:
    """A line of CSV: plain numbers, and where they come from."""
    record: dict[str, object] = {"topic": topic.name, "version": row.label, "status": row.status}
    if case is None:
        return record
    speedup, unit = speedups(topic, case, row), topic.description.rate_of(case.name)
    peak = peak_of(topic, case.name)
    return record | {
        "case": case.name,
        "ms": row.ms,
        "ms_low": row.ms_low,
        "ms_high": row.ms_high,
        "gb_per_s": row.rate("GB/s"),
        "gflops": row.rate("GFLOPS"),
        "percent_of_peak": share(row.rate(unit), peak) if row in case.steps + case.peers else None,
        **{f"speedup_{over}": ratio for over, ratio in speedup.items()},
        "estimated": row.estimated,
        "gpu": topic.bench.device.name,
        "timed_code": whose(topic, topic.bench_borrowed),
    }


def timing_records(topic: TopicData) -> list[dict[str, object]]:
    return [
        timing_record(topic, case, row)
        for case in cases_of(topic)
        for row in [*case.rows, case.all_cores]
        if row
    ]
