"""The tables of what was counted: by the simulator, and by Nsight Compute on a GPU."""

import re
from collections.abc import Mapping

from tools.base import records
from tools.base.errors import CourseError
from tools.measure.data.formats import CheckedStep, KernelMetrics, ProfiledStep
from tools.measure.data.store import TopicData
from tools.measure.data.timings import WORDS, step_label
from tools.measure.tables.figures import count, figure, percent, share
from tools.measure.tables.table import Table

# What Nsight Compute's stall reasons mean, as "warps mostly wait for ...".
STALLS = {
    "long_scoreboard": "global memory",
    "short_scoreboard": "shared memory or a special function",
    "barrier": "other warps",
    "membar": "a fence",
    "wait": "the previous instruction",
    "not_selected": "a turn to issue",
    "math_pipe_throttle": "a busy arithmetic unit",
    "mio_throttle": "a full shared-memory queue",
    "lg_throttle": "a full global-memory queue",
    "tex_throttle": "a full texture queue",
    "imc_miss": "the constant cache",
    "no_instruction": "the instruction cache",
    "branch_resolving": "a branch's target",
    "dispatch_stall": "the dispatcher",
    "drain": "their last stores",
    "sleeping": "a sleep to end",
    "gmma": "the tensor cores",
}


def evaluate(expression: str, counters: Mapping[str, int]) -> float | None:
    """A sum of counters, or one sum divided by another."""

    def total(terms: str) -> int:
        names = [name.strip(" ()") for name in terms.split("+")]
        if unknown := [name for name in names if name not in counters]:
            raise CourseError(f"report.json names '{unknown[0]}', which is not a counter.")
        return sum(counters[name] for name in names)

    top, divided, bottom = expression.partition("/")
    if not divided:
        return total(top)
    return total(top) / total(bottom) if total(bottom) else None


def counter_heading(expression: str) -> str:
    """Words that terms share are said once: `a_x / a_y` reads as `A x per y`."""
    words = re.sub(r"(\w+)_load_(\w+) \+ \1_store_\2", r"\1_load + store_\2", expression)
    top, _, bottom = words.replace("_", " ").partition("/")
    first, second = top.split(), bottom.split()
    if len(first) > 1 and first[:-1] == second[:-1]:
        second = second[-1:]
    divisor = re.sub(r"(?<=ch)es$|s$", "", " ".join(second))
    return (" ".join(first) + (f" per {divisor}" if divisor else "")).capitalize()


def counter_values(topic: TopicData, step: CheckedStep) -> dict[str, float | None]:
    run = step.run
    expressions = topic.description.counters
    return {each: evaluate(each, run.counters) if run else None for each in expressions}


def counters_table(topic: TopicData) -> Table:
    labels = {step.run.label for step in topic.steps if step.run}
    if not topic.description.counters:
        labels = set()

    def cells(step: CheckedStep) -> dict[str, str]:
        values = counter_values(topic, step)
        return {
            "Step": step_label(step.id),
            "Idea": step.title,
            "Verdict": WORDS[step.status],
            "Input": step.run.label if step.run and len(labels) > 1 else "",
            **{counter_heading(key): count(value) for key, value in values.items()},
        }

    at = f", at {min(labels)}" if len(labels) == 1 else ""
    caption = f"Verdicts, and the simulator's counters{at}" if labels else "Verdicts"
    return Table(caption, [cells(step) for step in topic.steps])


def counter_records(topic: TopicData) -> list[dict[str, object]]:
    return [
        {"step": step_label(step.id), "status": WORDS[step.status]}
        | ({"input": step.run.label, **step.run.counters} if step.run else {})
        for step in topic.steps
    ]


def longest_kernel(result: ProfiledStep) -> KernelMetrics:
    return max(result.kernels, key=lambda each: each.ns or 0)


def main_stall(kernel: KernelMetrics) -> tuple[str, float | None]:
    """The commonest reason why a warp did not issue, and its percentage of all such cycles."""
    stalls = {reason: n for reason, n in kernel.stalls.items() if reason != "selected"}
    reason = max(stalls, key=lambda each: stalls[each], default="")
    return reason, share(stalls.get(reason), sum(stalls.values()))


def evidence_cells(kernel: KernelMetrics) -> dict[str, str]:
    reason, portion = main_stall(kernel)
    meaning = f": {STALLS[reason]}" if reason in STALLS else ""
    conflicts = share(kernel.bank_conflicts, kernel.shared_wavefronts)
    return {
        "ms": figure(kernel.ns and kernel.ns / 1e6),
        "DRAM": percent(kernel.dram_percent),
        "Memory": percent(kernel.memory_percent),
        "Compute": percent(kernel.compute_percent),
        "Occupancy": percent(kernel.occupancy_percent),
        "Bank conflicts": percent(conflicts),
        "Main stall": f"{reason.replace('_', ' ')} ({percent(portion)}){meaning}",
    }


def nsight_table(topic: TopicData, bottlenecks: Mapping[str, str] | None = None) -> Table:
    results = {result.id: result for result in topic.nsight.results}

    def cells(step_id: str) -> dict[str, str]:
        evidence = evidence_cells(longest_kernel(results[step_id]))
        named = {} if bottlenecks is None else {"Bottleneck": bottlenecks.get(step_id) or "?"}
        return {"Step": step_label(step_id), **evidence, **named}

    cases = dict.fromkeys(topic.description.caption(r.case) for r in results.values())
    rows = [cells(step.id) for step in topic.steps if step.id in results]
    return Table(f"Nsight Compute, at {'; '.join(cases)}", rows)


def nsight_records(topic: TopicData, bottlenecks: Mapping[str, str]) -> list[dict[str, object]]:
    return [
        {
            "step": step_label(result.id),
            "case": result.case,
            **{key: value for key, value in records.to_json(kernel).items() if key != "stalls"},
            "main_stall": main_stall(kernel)[0],
            "bottleneck": bottlenecks.get(result.id, ""),
            "gpu": topic.nsight.device.name,
        }
        for result in topic.nsight.results
        for kernel in result.kernels
    ]
