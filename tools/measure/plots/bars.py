"""Bar charts: a topic's versions at each case."""

from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tools.measure.data.store import TopicData
from tools.measure.data.timings import Case, Row, cases_of, origin, peak_of
from tools.measure.plots import style
from tools.measure.tables.figures import figure
from tools.measure.tables.timing_tables import marked, milliseconds

BAR_INCHES = 0.36
AXIS_LABELS = {
    "GB/s": "Bandwidth (GB/s), more is better",
    "GFLOPS": "Arithmetic rate (GFLOPS), more is better",
    "": "Time (ms), less is better",
}


def credit(topic: TopicData) -> str:
    """Whose code was timed, how, and on what."""
    text = origin(topic)
    return text[0].upper() + text[1:]


def row_name(topic: TopicData, row: Row) -> str:
    """With how its time came about, where the subtitle does not say."""
    return row.label if row.basis == "estimated" else marked(row.label, topic, row)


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
    remark = ""
    if peak and max(values) < 0.02 * peak:  # Beside the limit, no bar could be seen.
        remark, peak = f"\n{peak_label(peak, unit)}, is far off the scale", None
    right = max([*values, peak or 0]) * 1.04 or 1
    handles: list[Artist] = []
    for place, (row, value) in enumerate(zip(rows, values, strict=True)):
        if row.ms is None:
            mark_absent(axes, place, row.status)
            continue
        other_colour = style.GREY if row is case.cpu else style.PALE_ORANGE
        colour = style.BLUE if row in case.steps else other_colour
        ms = f"{milliseconds(row)} ms"
        text = f"{figure(value)}  ({ms})" if unit and value else ms
        draw_bar(axes, place, value, text, value > 0.5 * right, colour)
    if peer := case.best_peer:
        value = values[rows.index(peer)]
        handles.append(axes.axvline(value, color=style.ORANGE, dashes=(4, 2), label=peer_label))
    if peak:
        handles.append(axes.axvline(peak, color=style.INK, lw=1.6, label=peak_label(peak, unit)))
    name_rows(axes, [row_name(topic, row) for row in rows])
    axes.set(xlim=(0, right), xlabel=AXIS_LABELS[unit] + remark, title=case.caption)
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
