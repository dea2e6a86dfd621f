"""Which plots a stage's report has."""

from pathlib import Path

from matplotlib.figure import Figure

from tools.measure.data.store import StageData, TopicData, load_stage, recorded_stages
from tools.measure.plots import style
from tools.measure.plots.bars import ladder_plot, speedup_plot
from tools.measure.plots.project import draw_project
from tools.measure.plots.roofline import roofline_plot
from tools.measure.plots.sizes import sizes_plot


def topic_plot(topic: TopicData) -> Figure | None:
    if not topic.bench:
        return None
    return sizes_plot(topic) if topic.description.view == "sizes" else ladder_plot(topic)


def roofline_topics(root: Path, stage: StageData) -> list[TopicData]:
    """This stage's, and those of the stage before it."""
    before = [each for each in recorded_stages(root) if each < stage.id][-1:]
    return [topic for each in before for topic in load_stage(root, each).topics] + stage.topics


def draw_stage(root: Path, stage: StageData) -> list[Path]:
    plots = {topic.name: topic_plot(topic) for topic in stage.topics if not topic.is_project}
    if stage.description.overview:
        plots["speedup"] = speedup_plot(stage)
    if stage.description.roofline:
        plots["roofline"] = roofline_plot(roofline_topics(root, stage))
    drawn = {root / stage.id / f"{name}.png": plot for name, plot in plots.items() if plot}
    for path, plot in drawn.items():
        style.save(plot, path)
    projects = [topic for topic in stage.topics if topic.is_project]
    return [*drawn, *(path for topic in projects for path in draw_project(root / topic.id, topic))]
