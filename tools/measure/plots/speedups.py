"""A stage's speed-ups over the CPU: each kernel alone, and with its allocation and copies."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from tools.measure.data.store import StageData
from tools.measure.plots import style
from tools.measure.plots.bars import credit, name_rows
from tools.measure.tables.figures import figure, roughly
from tools.measure.tables.timing_tables import overview_rows, with_copies

ALONE = Patch(color=style.BLUE, label="The kernel alone")
WITH_COPIES = Patch(color=style.PALE_BLUE, label="With allocation and copies")


def draw_speedup(axes: Axes, place: float, speedup: float, text: str, kind: Patch) -> None:
    """From 1, so that a loss points the other way."""
    axes.barh(place, speedup - 1, left=1, height=0.38, color=kind.get_facecolor())
    where = (max(speedup, 1), place)
    axes.annotate(text, where, xytext=(5, 0), textcoords="offset points", va="center", size=9.5)


def speedup_plot(stage: StageData) -> Figure | None:
    bars = [(t, case, row) for t, case, row in overview_rows(stage) if case and case.cpu]
    if not bars:
        return None
    credits = {credit(topic) for topic, _, _ in bars}
    is_mixed = len(credits) > 1
    subtitle = "Each topic's section names its GPU" if is_mixed else credits.pop()
    plot = style.titled_figure("Speed-up over the CPU", subtitle, 0.7 + 0.58 * len(bars))
    axes = plot.add_subplot(xscale="log")
    for place, (topic, case, row) in enumerate(bars):
        alone = (row, row.speedup_over(case.cpu))
        for shift, kind, (timed, speedup) in (
            (-0.2, ALONE, alone),
            (0.2, WITH_COPIES, with_copies(topic, case, row)),
        ):
            if timed and speedup:
                basis = f", {timed.basis}" if is_mixed else ""
                text = f"{roughly(speedup)}  ({figure(timed.ms)} ms{basis})"
                draw_speedup(axes, place + shift, speedup, text, kind)
    name_rows(axes, [f"{topic.name}: {row.label}" for topic, _, row in bars])
    left, right = axes.get_xlim()
    axes.set_xlim(min(0.5, left / 1.3), right * (right / left) ** (0.4 if is_mixed else 0.25))
    axes.set_xlabel("CPU time ÷ GPU time (logarithmic)")
    style.plain_numbers(axes.xaxis)
    level = axes.axvline(1, color=style.ORANGE, dashes=(4, 2), lw=1.8, label="One CPU core")
    style.add_legend(plot, [ALONE, WITH_COPIES, level])
    return plot
