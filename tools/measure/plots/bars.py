"""Bar charts: a topic's versions at each case, and a stage's speed-ups over the CPU."""

from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from tools.measure.data.store import StageData, TopicData
from tools.measure.data.timings import Case, Row, cases_of, device_peak, is_unsolved, peak_of, whose
from tools.measure.plots import style
from tools.measure.tables.figures import figure, times
from tools.measure.tables.timing_tables import overview_rows

BAR_INCHES = 0.36
AXIS_LABELS = {
    "GB/s": "Bandwidth (GB/s), more is better",
    "GFLOPS": "Arithmetic rate (GFLOPS), more is better",
    "": "Time (ms), less is better",
}
UNSOLVED = Patch(color=style.PALE_BLUE, label="Ours, for a step that you have not solved")


def credit(topic: TopicData) -> str:
    """Whose code was timed, and on what."""
    gpu = topic.bench.device.name
    if topic.bench_borrowed:
        return f"Our solutions{', not yours' if topic.of_student else ''}, recorded on {gpu}"
    return f"{whose(topic, False).capitalize()}, measured on {gpu}"


def peak_label(peak: float, unit: str) -> str:
    return f"{'Memory' if unit == 'GB/s' else 'fp32'} peak, {figure(peak)} {unit}"


def height_of(row: Row, unit: str) -> float | None:
    return row.rate(unit) if unit else row.ms


def draw_bar(axes: Axes, place: int, value: float, text: str, inside: bool, colour: str) -> None:
    """The label has a ground of its own, so that no line strikes it through."""
    axes.barh(place, value, height=0.7, color=colour)
    axes.annotate(
        text,
        (value, place),
        xytext=(-7 if inside else 5, 0),
        textcoords="offset points",
        ha="right" if inside else "left",
        va="center",
        size=9.5,
        color="white" if inside and colour == style.BLUE else style.INK,
        bbox={"facecolor": colour if inside else "white", "linewidth": 0, "pad": 0.5},
        zorder=5,
    ).set_in_layout(False)


def name_rows(axes: Axes, labels: Sequence[str]) -> None:
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


def mark_absent(axes: Axes, place: float, words: str) -> None:
    where = axes.get_yaxis_transform()
    axes.text(0.01, place, words, transform=where, va="center", color=style.MUTED, style="italic")


def draw_case(axes: Axes, topic: TopicData, case: Case, peer_label: str) -> list[Artist]:
    unit, peak = topic.description.rate_of(case.name), peak_of(topic, case.name)
    rows = ([case.cpu] if case.cpu and unit else []) + case.steps + case.peers
    values = [height_of(row, unit) or 0 for row in rows]
    if peak and max(values) < 0.02 * peak:  # Beside the limit, no bar could be seen.
        peak = None
    right = max([*values, peak or 0]) * 1.04 or 1
    handles: list[Artist] = []
    for place, (row, value) in enumerate(zip(rows, values, strict=True)):
        if row.ms is None:
            mark_absent(axes, place, row.status)
            continue
        pale = is_unsolved(row.status)
        step_colour = style.PALE_BLUE if pale else style.BLUE
        other_colour = style.GREY if row is case.cpu else style.PALE_ORANGE
        colour = step_colour if row in case.steps else other_colour
        text = (
            f"{figure(value)}  ({figure(row.ms)} ms)" if unit and value else f"{figure(row.ms)} ms"
        )
        draw_bar(axes, place, value, text, value > 0.5 * right, colour)
        handles += [UNSOLVED] if pale else []
    if peer := case.best_peer:
        value = values[rows.index(peer)]
        handles.append(axes.axvline(value, color=style.ORANGE, dashes=(4, 2), label=peer_label))
    if peak:
        handles.append(axes.axvline(peak, color=style.INK, lw=1.6, label=peak_label(peak, unit)))
    name_rows(axes, [row.label for row in rows])
    axes.set(xlim=(0, right), xlabel=AXIS_LABELS[unit], title=case.caption)
    axes.locator_params(axis="x", nbins=5)
    style.plain_numbers(axes.xaxis)
    return handles


def ladder_plot(topic: TopicData, cases: Sequence[Case] = ()) -> Figure:
    cases = cases or cases_of(topic)
    columns = min(2, len(cases))
    lines = -(-len(cases) // columns)
    panel = 0.85 + BAR_INCHES * max(len(case.rows) for case in cases)
    plot = style.titled_figure(topic.title, credit(topic), lines * panel)
    fastest = {case.best_peer.label for case in cases if case.best_peer}
    peer_label = min(fastest) if len(fastest) == 1 else "The fastest of the orange bars"
    same_steps = len({tuple(row.id for row in case.rows) for case in cases}) == 1
    handles = []
    for index, case in enumerate(cases):
        axes = plot.add_subplot(lines, columns, index + 1)
        handles += draw_case(axes, topic, case, peer_label)
        axes.tick_params(labelleft=not (same_steps and index % columns))
    style.add_legend(plot, handles)
    return plot


def best_speedup(topic: TopicData, case: Case, row: Row) -> float | None:
    """Over the CPU, for a kernel that ran at the limit of memory or of arithmetic."""
    peaks = {"GB/s": row.bytes, "GFLOPS": row.flops}
    least_ms = max(
        work / 1e6 / (device_peak(topic.bench.device, unit) or float("inf"))
        for unit, work in peaks.items()
    )
    cpu_ms = case.cpu.ms if case.cpu else None
    return cpu_ms / least_ms if cpu_ms and least_ms else None


def speedup_plot(stage: StageData) -> Figure | None:
    bars = [(t, case, row) for t, case, row in overview_rows(stage) if case and case.cpu]
    if not bars:
        return None
    credits = "; ".join(dict.fromkeys(credit(topic) for topic, _, _ in bars))
    if len(credits) > 110:
        credits = "Your code where you solved a topic, else ours: the table names each GPU"
    plot = style.titled_figure("Speed-up over the CPU", credits, 0.7 + 0.5 * len(bars))
    axes = plot.add_subplot(xscale="log")
    handles: list[Artist] = [
        axes.axvline(1, color=style.ORANGE, dashes=(4, 2), lw=1.8, label="One CPU core"),
        Line2D([], [], color=style.INK, lw=0, marker="|", ms=13, mew=2, label="The GPU's limit"),
    ]
    for place, (topic, case, row) in enumerate(bars):
        speedup, pale = row.speedup_over(case.cpu), is_unsolved(row.status)
        if speedup is None:
            mark_absent(axes, place, row.status)
            continue
        text = f"{times(speedup)}  ({figure(row.ms)} ms)"
        draw_bar(axes, place, speedup, text, speedup > 30, style.PALE_BLUE if pale else style.BLUE)
        if best := best_speedup(topic, case, row):
            axes.vlines(best, place - 0.38, place + 0.38, color=style.INK, lw=2)
        handles += [UNSOLVED] if pale else []
    name_rows(axes, [f"{t.name}: {row.label}\n{case.caption}" for t, case, row in bars])
    axes.tick_params(axis="y", labelsize=9.5)
    axes.set_xlim(left=min(0.5, axes.get_xlim()[0]))
    axes.set_xlabel("CPU time ÷ GPU time (logarithmic)")
    style.plain_numbers(axes.xaxis)
    style.add_legend(plot, handles)
    return plot
