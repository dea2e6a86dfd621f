"""Rate against problem size, and what the last step gains over the first."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from tools.measure.data.store import TopicData
from tools.measure.data.timings import Case, Row, cases_of, peak_of
from tools.measure.plots import style
from tools.measure.plots.bars import AXIS_LABELS, credit, height_of, mark_absent, peak_label
from tools.measure.tables.figures import figure, times


def draw_series(axes: Axes, cases: Sequence[Case], row: Row, unit: str, colour: str) -> Line2D:
    points = [
        (place, value)
        for place, case in enumerate(cases)
        for each in case.rows
        if each.id == row.id and (value := height_of(each, unit))
    ]
    remark = " (recorded)" if row.basis == "recorded" else "" if points else " (no time)"
    dashes = "-" if row.status else (0, (4, 2))
    (line,) = axes.plot(
        [place for place, _ in points],
        [value for _, value in points],
        color=colour,
        linestyle=dashes,
        linewidth=2.2,
        marker="o",
        markeredgecolor="white",
        markersize=7.5,
        label=row.short_label + remark,
    )
    return line


def name_ends(axes: Axes, lines: Sequence[Line2D]) -> None:
    """Each line's last value. Two that are close stand above and below their points."""
    ends = [
        (x, y, line.get_color()) for line in lines for x, y in np.asarray(line.get_xydata())[-1:]
    ]
    for place, value, colour in ends:
        close = [other for _, other, _ in ends if 0.8 < other / value < 1.25]
        side = "center" if len(close) == 1 else "bottom" if value == max(close) else "top"
        axes.annotate(
            figure(value), (place, value), (7, 0), textcoords="offset points", va=side, color=colour
        )


def draw_rates(axes: Axes, topic: TopicData, cases: Sequence[Case]) -> list[Artist]:
    unit, peak = topic.description.rate, peak_of(topic)
    steps = {row.id: row for case in cases for row in case.steps}
    peers = {row.id: row for case in cases for row in case.peers}
    series = [
        *zip(steps.values(), style.SERIES, strict=False),
        *zip(peers.values(), style.PEER_COLOURS, strict=False),
    ]
    lines = [draw_series(axes, cases, row, unit, colour) for row, colour in series]
    name_ends(axes, lines)
    handles: list[Artist] = [*lines]
    if peak:
        handles.append(axes.axhline(peak, color=style.INK, lw=1.6, label=peak_label(peak, unit)))
    axes.set(yscale="log", ylabel=AXIS_LABELS[unit], xlim=(-0.3, len(cases) - 0.35))
    axes.set_title(f"{unit or 'Time'} by size (logarithmic)")
    style.one_two_five(axes.yaxis)
    return handles


def draw_gain(axes: Axes, cases: Sequence[Case]) -> None:
    first, last = cases[-1].steps[0], cases[-1].steps[-1]
    axes.set_title(f"Speed-up of {last.short_label} over {first.short_label}")
    axes.set_ylabel("Ratio of times")
    gains = {
        place: gain
        for place, case in enumerate(cases)
        if (row := case.step(last.id)) and (gain := row.speedup_over(case.step(first.id)))
    }
    colour = style.SERIES[(len(cases[-1].steps) - 1) % len(style.SERIES)]
    bars = axes.bar(list(gains), list(gains.values()), width=0.68, color=colour)
    axes.bar_label(bars, [times(gain) for gain in gains.values()], padding=3, size=9.5)
    axes.axhline(1, color=style.BLUE, lw=1.6)
    axes.set(xlim=(-0.6, len(cases) - 0.4), ylim=(0, 1.15 * max([1, *gains.values()])))
    if not gains:
        mark_absent(axes, 0.5, "  needs both steps solved")


def sizes_plot(topic: TopicData) -> Figure:
    cases = cases_of(topic)
    plot = style.titled_figure(topic.title, credit(topic), 4.1)
    has_gain = len(cases[-1].steps) > 1
    grid = plot.add_gridspec(1, 5)
    handles = draw_rates(plot.add_subplot(grid[: 3 if has_gain else 5]), topic, cases)
    if has_gain:
        draw_gain(plot.add_subplot(grid[3:]), cases)
    for axes in plot.axes:
        axes.set_xticks(range(len(cases)), [case.caption for case in cases])
        axes.set_xlabel(topic.description.size_label)
        axes.grid(axis="y")
    style.add_legend(plot, handles)
    return plot
