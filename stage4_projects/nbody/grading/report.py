"""The N-body report's pictures: two galaxies passing each other, and the drift in their energy."""

import io
from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.figure import Figure
from PIL import Image, ImageDraw

from tools.measure.data.store import TopicData
from tools.measure.plots import style
from tools.measure.tables.figures import count, figure

PICTURES = ("galaxies.gif", "energy.png")
GRID = 1000  # bench.cu stores a place as x * GRID + y, or as -1 when it is out of view.
SIZE = 560
NIGHT, LARGER, SMALLER, CORE = "#0b1020", "#9cc3ff", "#ffb866", "#ffffff"
FRAME_MS, PAUSE_MS = 110, 1200


def frame(places: Sequence[float], time: float) -> Image.Image:
    """Drawn large and scaled down, for smooth stars."""
    image = Image.new("RGB", (GRID, GRID), NIGHT)
    draw = ImageDraw.Draw(image)
    for body, place in reversed(list(enumerate(places))):  # The cores, 0 and 1, go on top.
        if place >= 0:
            x, y = divmod(int(place), GRID)
            radius, colour = (5, CORE) if body < 2 else (1, SMALLER if body % 4 == 1 else LARGER)
            draw.ellipse((x - radius, GRID - y - radius, x + radius, GRID - y + radius), colour)
    image = image.resize((SIZE, SIZE), Image.Resampling.BOX)
    ImageDraw.Draw(image).text((12, SIZE - 24), f"time {time:.1f}", style.GREY)
    return image.quantize(16)


def frame_times(topic: TopicData) -> list[float]:
    details = topic.details
    interval = details["steps_per_frame"][0] * details["dt"][0]
    return [index * interval for index in range(len(details["drift"]))]


def animation(topic: TopicData) -> bytes:
    times = frame_times(topic)
    places = np.reshape(topic.details["places"], (len(times), -1)).tolist()
    first, *rest = map(frame, places, times)
    durations = [FRAME_MS] * len(rest) + [PAUSE_MS]
    file = io.BytesIO()
    first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return file.getvalue()


def drift_plot(topic: TopicData) -> Figure:
    subtitle = "The change in total energy since the start, in millionths of it"
    plot = style.titled_figure("Drift in energy", subtitle, height=2.8, legend_rows=0)
    axes = plot.subplots()
    axes.axhline(0, color=style.GREY, linewidth=1)
    millionths = [1e6 * drift for drift in topic.details["drift"]]
    axes.plot(frame_times(topic), millionths, color=style.BLUE, marker=".")
    axes.set_xlabel("Time")
    axes.grid(axis="y")
    return plot


def pictures(topic: TopicData) -> dict[str, Figure | bytes]:
    return {"galaxies.gif": animation(topic), "energy.png": drift_plot(topic)}


def findings(topic: TopicData) -> Iterator[str]:
    details = topic.details
    frames = len(details["drift"])
    yield "## Two galaxies"
    yield "![A small galaxy swings past a large one, and pulls out tails of stars](galaxies.gif)"
    bodies, shown = details["bodies"][0], len(details["places"]) / frames
    sample = f", of which {count(shown)} are shown," if shown < bodies else ""
    steps = count((frames - 1) * details["steps_per_frame"][0])
    yield f"{count(bodies)} bodies{sample} over {steps} leapfrog steps."
    yield "![The drift in energy over time](energy.png)"
    yield (
        "Gravity keeps the total energy, so any change is the simulation's error. Over all "
        f"the frames, it is at most {figure(1e6 * max(map(abs, details['drift'])))} millionths."
    )
