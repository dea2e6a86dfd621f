"""The k-means report's picture: the clusters of one run, and how it converged."""

from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tools.measure.data.store import TopicData
from tools.measure.plots import style
from tools.measure.tables.figures import count

PICTURES = ("clusters.png",)


def pictures(topic: TopicData) -> dict[str, Figure | bytes]:
    details = topic.details
    points = np.reshape(details["sample"], (-1, 2))
    changed = details["changed"]
    trail = np.reshape(details["trail"], (len(changed) + 1, -1, 2))
    subtitle = (
        f"{count(details['points'][0])} points in two dimensions, of which "
        f"{count(len(points))} are shown, and k = {trail.shape[1]}"
    )
    figure = style.titled_figure("k-means, from a seeded start", subtitle, height=5)
    plane, progress = figure.subplots(1, 2, width_ratios=(3, 2))

    colours = [style.SERIES[int(label) % len(style.SERIES)] for label in details["labels"]]
    plane.scatter(points[:, 0], points[:, 1], s=7, c=colours, alpha=0.5, linewidths=0)
    paths = plane.plot(trail[:, :, 0], trail[:, :, 1], color=style.INK, linewidth=1.2)
    paths[0].set_label("its path")
    start = plane.scatter(*trail[0].T, c="white", edgecolors=style.INK, zorder=3)
    end = plane.scatter(*trail[-1].T, s=70, c=style.INK, marker="X", zorder=3)
    start.set_label("a centre at the start")
    end.set_label("at the end")
    plane.set(title="The clusters", aspect="equal", xticks=[], yticks=[])
    plane.spines[:].set_visible(False)
    style.add_legend(figure, [start, paths[0], end])

    progress.plot(range(1, len(changed) + 1), changed, color=style.BLUE, marker=".", clip_on=False)
    progress.set_yscale("symlog", linthresh=1)
    progress.set(title="Labels that changed", xlabel="Iteration", ylim=(0, None))
    progress.xaxis.set_major_locator(MaxNLocator(integer=True))
    progress.grid(axis="y")
    style.plain_numbers(progress.yaxis)
    return {"clusters.png": figure}


def findings(topic: TopicData) -> Iterator[str]:
    changed = topic.details["changed"]
    yield "## The clusters"
    yield "![The clusters, the paths of their centres, and the labels that changed](clusters.png)"
    ending = "no label changed" if changed[-1] == 0 else f"{count(changed[-1])} still changed"
    yield (
        "A smaller problem than the timed one, so that it can be drawn: overlapping clouds of "
        "random points, and centres that start by k-means++. "
        f"In iteration {len(changed)}, {ending}."
    )
