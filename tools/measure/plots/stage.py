"""Which plots a stage's report has."""

from pathlib import Path

from matplotlib.figure import Figure

from tools.base.files import write_bytes
from tools.measure.data import projects
from tools.measure.data.store import StageData, TopicData, load_stage, recorded_stages
from tools.measure.plots import style
from tools.measure.plots.bars import ladder_plot
from tools.measure.plots.project import project_pictures
from tools.measure.plots.roofline import roofline_plot
from tools.measure.plots.sizes import sizes_plot
from tools.measure.plots.speedups import speedup_plot


def topic_plot(topic: TopicData) -> Figure | None:
    if not topic.bench:
        return None
    return sizes_plot(topic) if topic.description.view == "sizes" else ladder_plot(topic)


def roofline_topics(root: Path, stage: StageData) -> list[TopicData]:
    """This stage's, and those of the stage before it."""
    before = [each for each in recorded_stages(root) if each < stage.id][-1:]
    return [topic for each in before for topic in load_stage(root, each).topics] + stage.topics


def stage_pictures(root: Path, stage: StageData) -> dict[str, Figure | bytes | None]:
    pictures: dict[str, Figure | bytes | None] = {
        f"{topic.name}.png": topic_plot(topic) for topic in stage.topics if not topic.is_project
    }
    if stage.description.overview:
        pictures["speedup.png"] = speedup_plot(stage)
    if stage.description.roofline:
        pictures["roofline.png"] = roofline_plot(roofline_topics(root, stage))
    for topic in projects.paged(root, stage):
        pictures |= {f"{topic.name}/{name}": each for name, each in project_pictures(topic).items()}
    return pictures


def draw_stage(root: Path, stage: StageData) -> list[Path]:
    """A picture that cannot be drawn now is removed, since it shows other code."""
    pictures = {root / stage.id / name: each for name, each in stage_pictures(root, stage).items()}
    for path, picture in pictures.items():
        if picture is None:
            path.unlink(missing_ok=True)
        elif isinstance(picture, bytes):
            write_bytes(path, picture)
        else:
            style.save(picture, path)
    return [path for path, picture in pictures.items() if picture]
