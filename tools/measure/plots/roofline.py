"""The ladders' kernels against the two limits of its GPU: memory bandwidth and arithmetic."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from tools.measure.data.limits import limits_at
from tools.measure.data.store import TopicData
from tools.measure.data.timings import device_peak, last_timings
from tools.measure.plots import style
from tools.measure.plots.bars import credit, peak_label

LINE_POINTS, NAME_GAP_POINTS = 13, 34


@dataclass(frozen=True)
class Kernel:
    topic: str
    name: str
    ms: float
    flops: float
    bytes: float

    @property
    def intensity(self) -> float:
        return self.flops / self.bytes

    @property
    def gflops(self) -> float:
        return self.flops / self.ms / 1e6


def kernels_of(topic: TopicData) -> list[Kernel]:
    """Bytes are DRAM traffic where that is known for the same code and case."""
    return [
        Kernel(
            topic.title, row.label, row.ms, row.flops, (limits and limits.dram_bytes) or row.bytes
        )
        for case, row in last_timings(topic)
        for limits in [limits_at(topic, row.id, case.name)]
        if row.ms and row.flops
    ]


def spread(heights: Sequence[float], top: float) -> list[float]:
    """Falling heights, moved down from `top` until a line of text fits between each two."""
    placed = []
    for height in heights:
        top = min(height, top - LINE_POINTS)
        placed.append(top)
    return placed


def name_points(axes: Axes, kernels: Sequence[Kernel], colour: str, roof: float) -> None:
    """In one column to the right of them all, each name on a line to its point."""
    kernels = sorted(kernels, key=lambda kernel: -kernel.gflops)
    points = 72 / axes.figure.dpi
    spots = [axes.transData.transform((k.intensity, k.gflops)) * points for k in kernels]
    column = max(x for x, _ in spots) + NAME_GAP_POINTS
    heights = spread([y for _, y in spots], axes.transData.transform((1, roof))[1] * points + 4)
    for kernel, (x, y), height in zip(kernels, spots, heights, strict=True):
        place = (kernel.intensity, kernel.gflops)
        axes.plot(*place, "o", color=colour, markersize=6.5, markeredgecolor="white", zorder=6)
        axes.annotate(
            kernel.name,
            place,
            xytext=(column - x, height - y),
            textcoords="offset points",
            va="center",
            size=9.5,
            color=colour,
            arrowprops={"arrowstyle": "-", "color": colour, "lw": 0.6, "relpos": (0, 0.5)},
        ).set_in_layout(False)


def draw_roof(axes: Axes, kernels: Sequence[Kernel], bandwidth: float, gflops: float) -> None:
    ridge = gflops / bandwidth
    left = min([0.1, *(kernel.intensity for kernel in kernels)]) / 2.5
    right = max([10 * ridge, *(kernel.intensity for kernel in kernels)]) * 12
    bottom = min([left * bandwidth, *(kernel.gflops for kernel in kernels)]) / 2
    roof = [left, ridge, right], [left * bandwidth, gflops, gflops]
    axes.plot(*roof, color=style.INK, lw=1.8)
    axes.fill_between(*roof, bottom, color=style.BLUE, alpha=0.05, lw=0)
    axes.set(xscale="log", yscale="log", xlim=(left, right), ylim=(bottom, gflops * 2))
    axes.set(xlabel="Arithmetic intensity (FLOP per byte)", ylabel="Arithmetic rate (GFLOPS)")
    axes.text(ridge * 1.1, gflops * 1.12, peak_label(gflops, "GFLOPS"), size=9.5)
    axes.grid()
    style.plain_numbers(axes.xaxis)
    style.plain_numbers(axes.yaxis)


def label_slope(axes: Axes, bandwidth: float, gflops: float) -> None:
    low, high = ((gflops / bandwidth / part, gflops / part * 1.3) for part in (25, 1))
    run, rise = axes.transData.transform(high) - axes.transData.transform(low)
    angle = math.degrees(math.atan2(rise, run))
    axes.text(*low, peak_label(bandwidth, "GB/s"), size=9.5, rotation=angle, rotation_mode="anchor")


def roofline_plot(candidates: Sequence[TopicData]) -> Figure | None:
    """One GPU has one roof, so measurements and estimates are never mixed."""
    timed = [topic for topic in candidates if topic.bench and topic.description.roofline]
    if not timed:
        return None
    lead = min(reversed(timed), key=lambda topic: bool(topic.bench.estimated))
    bandwidth, gflops = (device_peak(lead.bench.device, unit) for unit in ("GB/s", "GFLOPS"))
    kernels = [each for t in timed if credit(t) == credit(lead) for each in kernels_of(t)]
    if not (bandwidth and gflops and kernels):
        return None
    colours = dict(zip(dict.fromkeys(k.topic for k in kernels), cycle(style.SERIES)))
    plot = style.titled_figure("Roofline", f"{credit(lead)}. Each step at its largest size.", 5.6)
    axes = plot.add_subplot()
    draw_roof(axes, kernels, bandwidth, gflops)
    style.add_legend(plot, [Patch(color=colour, label=title) for title, colour in colours.items()])
    plot.draw_without_rendering()  # Settles the layout, which the names' places depend on.
    label_slope(axes, bandwidth, gflops)
    for topic, colour in colours.items():
        name_points(axes, [kernel for kernel in kernels if kernel.topic == topic], colour, gflops)
    return plot
