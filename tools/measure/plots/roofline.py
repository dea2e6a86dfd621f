"""Every kernel against the two limits of its GPU: memory bandwidth and arithmetic."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from tools.measure.data.formats import NO_EVIDENCE
from tools.measure.data.store import TopicData
from tools.measure.data.timings import device_peak, last_timings
from tools.measure.plots import style
from tools.measure.plots.bars import credit, peak_label

MARKER_POINTS = 13


@dataclass(frozen=True)
class Kernel:
    topic: str
    number: str
    ms: float
    flops: float
    bytes: float

    @property
    def intensity(self) -> float:
        return self.flops / self.bytes

    @property
    def gflops(self) -> float:
        return self.flops / self.ms / 1e6

    @property
    def bandwidth(self) -> float:
        return self.bytes / self.ms / 1e6


def times_kernels(topic: TopicData) -> bool:
    """False where the time is that of copies and the host too."""
    return topic.description.peak or bool(topic.description.nsight)


def kernels_of(topic: TopicData) -> list[Kernel]:
    """Bytes are DRAM traffic where Nsight Compute counted it for the same code and case."""
    evidence = topic.nsight if topic.nsight_borrowed == topic.bench_borrowed else NO_EVIDENCE
    counted = {
        (result.id, result.case): sum(each.dram_bytes or 0 for each in result.kernels)
        for result in evidence.results
    }
    return [
        Kernel(topic.id, row.label.split()[0], row.ms, row.flops, moved)
        for case, row in last_timings(topic)
        if row.ms and (moved := counted.get((row.id, case.name)) or row.bytes)
    ]


def place_markers(axes: Axes, markers: Sequence[tuple[float, float, str, str]]) -> None:
    """A dot at the true place. Its number stands aside, on a line, clear of all the others."""
    points = 72 / axes.figure.dpi
    spots = [axes.transData.transform((x, y)) * points for x, y, _, _ in markers]
    taken = [(spot[0], spot[1], 0.75 * MARKER_POINTS) for spot in spots]
    left, bottom, right, top = (edge * points for edge in axes.bbox.extents)
    offsets = [
        (reach * math.cos(angle), reach * math.sin(angle))
        for reach in range(15, 150, 7)
        for angle in (0, math.pi, -0.45, math.pi + 0.45, -0.9, math.pi + 0.9, -math.pi / 2)
    ]
    for (x, y, text, colour), spot in zip(markers, spots, strict=True):
        free = (
            (dx, dy)
            for dx, dy in offsets
            if left + 8 < spot[0] + dx < right - 8
            and bottom + 8 < spot[1] + dy < top
            and all(math.dist(spot + (dx, dy), (a, b)) > room for a, b, room in taken)  # noqa: RUF005
        )
        offset = next(free, offsets[0])
        taken.append((spot[0] + offset[0], spot[1] + offset[1], MARKER_POINTS + 1))
        axes.plot(
            x, y, "o", color=colour, markersize=5.5, markeredgecolor="white", mew=0.6, zorder=6
        )
        axes.annotate(
            text,
            (x, y),
            xytext=offset,
            textcoords="offset points",
            ha="center",
            va="center",
            size=7.5,
            weight="bold",
            color=colour,
            bbox={"boxstyle": "circle,pad=0.2", "fc": "white", "ec": colour, "lw": 0.9},
            arrowprops={"arrowstyle": "-", "color": colour, "lw": 0.6, "shrinkA": 0},
            zorder=5,
        ).set_in_layout(False)


def draw_roof(axes: Axes, kernels: Sequence[Kernel], bandwidth: float, gflops: float) -> None:
    ridge = gflops / bandwidth
    left = min([0.1, *(kernel.intensity for kernel in kernels)]) / 2.5
    right = max([10 * ridge, *(kernel.intensity for kernel in kernels)]) * 2.5
    bottom = min([left * bandwidth, *(kernel.gflops for kernel in kernels)]) / 1.6
    roof = [left, ridge, right], [left * bandwidth, gflops, gflops]
    axes.plot(*roof, color=style.INK, lw=1.8)
    axes.fill_between(*roof, bottom, color=style.BLUE, alpha=0.05, lw=0)
    axes.set(xscale="log", yscale="log", xlim=(left, right), ylim=(bottom, gflops * 2))
    axes.set(xlabel="Arithmetic intensity (FLOP per byte)", ylabel="Arithmetic rate (GFLOPS)")
    axes.text(ridge * 1.1, gflops * 1.12, peak_label(gflops, "GFLOPS"), size=9.5)
    axes.set_title("Kernels with floating-point work")
    axes.grid()
    style.plain_numbers(axes.xaxis)
    style.plain_numbers(axes.yaxis)


def label_slope(axes: Axes, bandwidth: float, gflops: float) -> None:
    low, high = ((gflops / bandwidth / part, gflops / part * 1.3) for part in (25, 1))
    run, rise = axes.transData.transform(high) - axes.transData.transform(low)
    angle = math.degrees(math.atan2(rise, run))
    axes.text(*low, peak_label(bandwidth, "GB/s"), size=9.5, rotation=angle, rotation_mode="anchor")


def draw_memory_roof(axes: Axes, names: Sequence[str], bandwidth: float) -> None:
    axes.axhline(bandwidth, color=style.INK, lw=1.8)
    axes.axhspan(0, bandwidth, color=style.BLUE, alpha=0.05, lw=0)
    axes.text(-0.5, bandwidth * 1.015, f" {peak_label(bandwidth, 'GB/s')}", size=9.5)
    axes.set(xlim=(-0.6, len(names) - 0.2), ylim=(-0.04 * bandwidth, 1.1 * bandwidth))
    axes.set(ylabel="Bandwidth (GB/s)", title="Kernels with none")
    axes.set_xticks(range(len(names)), [name.split("/")[1] for name in names], rotation=20)
    axes.grid(axis="y")
    style.plain_numbers(axes.yaxis)


def roofline_plot(candidates: Sequence[TopicData]) -> Figure | None:
    """One GPU has one roof, so what was measured here is never mixed with what was recorded."""
    timed = [topic for topic in candidates if topic.bench and times_kernels(topic)]
    if not timed:
        return None
    lead = min(reversed(timed), key=lambda topic: topic.bench_borrowed)
    bandwidth, gflops = (device_peak(lead.bench.device, unit) for unit in ("GB/s", "GFLOPS"))
    kernels = [each for t in timed if credit(t) == credit(lead) for each in kernels_of(t)]
    if not (bandwidth and gflops and kernels):
        return None
    topics = list(dict.fromkeys(kernel.topic for kernel in kernels))
    colours = {each: style.SERIES[i % len(style.SERIES)] for i, each in enumerate(topics)}
    computing = [kernel for kernel in kernels if kernel.flops]
    moving = [kernel for kernel in kernels if not kernel.flops]
    columns = list(dict.fromkeys(kernel.topic for kernel in moving))

    subtitle = f"{credit(lead)}. Numbers are steps, each at its largest size."
    plot = style.titled_figure("Roofline", subtitle, 5.4, legend_rows=-(-len(topics) // 6))
    grid = plot.add_gridspec(1, 3)
    roof = plot.add_subplot(grid[: 2 if moving else 3])
    draw_roof(roof, computing, bandwidth, gflops)
    panels = {roof: [(k.intensity, k.gflops, k.number, colours[k.topic]) for k in computing]}
    if moving:
        side = plot.add_subplot(grid[2])
        draw_memory_roof(side, columns, bandwidth)
        panels[side] = [
            (columns.index(k.topic), k.bandwidth, k.number, colours[k.topic]) for k in moving
        ]
    legend = [Patch(color=colour, label=each.split("/")[1]) for each, colour in colours.items()]
    style.add_legend(plot, legend, columns=6)
    plot.draw_without_rendering()  # Settles the layout, which the labels' places depend on.
    label_slope(roof, bandwidth, gflops)
    for axes, markers in panels.items():
        place_markers(axes, markers)
    return plot
