"""The pictures of a project's page."""

from matplotlib.figure import Figure

from tools.base.paths import ROOT
from tools.measure.data import projects
from tools.measure.data.store import TopicData
from tools.measure.plots import style
from tools.measure.plots.bars import credit, draw_bar, ladder_plot, name_rows, row_name
from tools.measure.tables.figures import roughly
from tools.measure.tables.project_tables import contestants, ladder_cases, main_case
from tools.measure.tables.timing_tables import milliseconds


def race_plot(topic: TopicData) -> Figure:
    case = main_case(topic)
    rows = contestants(case)
    plot = style.titled_figure("Against the CPU", credit(topic), 0.9 + 0.45 * len(rows), 0)
    axes = plot.add_subplot(xscale="log")
    speedups = [row.speedup_over(rows[0]) or 1 for row in rows]
    for place, (row, speedup) in enumerate(zip(rows, speedups, strict=True)):
        other = style.GREY if row.id.startswith("cpu") else style.PALE_ORANGE
        text = f"{roughly(speedup)}  ({milliseconds(row)} ms)"
        inside = speedup > max(2, max(speedups) ** 0.5)
        draw_bar(axes, place, speedup, text, inside, style.BLUE if row is rows[-1] else other)
    name_rows(axes, [row_name(topic, row) for row in rows])
    axes.set(title=case.caption, xlabel="Speed-up over the first row (logarithmic)")
    axes.set_xlim(left=min(speedups) / 2)
    style.plain_numbers(axes.xaxis)
    return plot


def project_pictures(topic: TopicData) -> dict[str, Figure | bytes | None]:
    """By file name. None for one that cannot be drawn yet."""
    own = projects.of(topic).PICTURES if projects.has_pictures(topic) else ()
    pictures: dict[str, Figure | bytes | None] = dict.fromkeys(["cpu.png", "ladder.png", *own])
    if name := topic.description.figure:
        pictures[name] = (ROOT / topic.id / "figures" / name).read_bytes()
    if topic.bench:
        pictures["cpu.png"] = race_plot(topic)
        pictures["ladder.png"] = ladder_plot(topic, ladder_cases(topic))
    if topic.details:
        pictures |= projects.of(topic).pictures(topic)
    return pictures
