"""The digit reader's report: its accuracy, its mistakes, and where its time goes."""

from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from numpy.typing import NDArray

from tools.measure.data.store import TopicData
from tools.measure.data.timings import cases_of
from tools.measure.plots import style
from tools.measure.plots.bars import credit, name_rows
from tools.measure.tables.figures import figure
from tools.measure.tables.table import Table

PICTURES = ("mistakes.png", "layers.png")
DIGITS, SIDE, MISTAKES_IN_A_ROW = 10, 28, 15
LAYER_COLOURS = (style.BLUE, style.PALE_BLUE, style.GREEN, "#a9dcc6", style.ORANGE)


def confusion(topic: TopicData) -> NDArray[np.int64]:
    """By the right digit, and then by the digit read."""
    return np.array(topic.details["confusion"], dtype=np.int64).reshape(DIGITS, DIGITS)


def mistakes_plot(topic: TopicData) -> Figure:
    details = topic.details
    images = np.reshape(details["wrong_pixels"], (-1, SIDE, SIDE))
    mistakes = sorted(
        zip(details["wrong_labels"], details["wrong_digits"], range(len(images)), strict=True)
    )
    rows, (width, height) = -(-len(images) // MISTAKES_IN_A_ROW), (SIDE + 2, SIDE + 9)
    subtitle = "Under each image: its label → the digit that the network read"
    plot = style.titled_figure("The digits that it gets wrong", subtitle, 0.8 * rows, 0)
    axes = plot.add_subplot()
    sheet = np.zeros((rows * height, MISTAKES_IN_A_ROW * width))
    for place, (label, digit, index) in enumerate(mistakes):
        top, left = place // MISTAKES_IN_A_ROW * height, place % MISTAKES_IN_A_ROW * width
        sheet[top : top + SIDE, left : left + SIDE] = images[index]
        caption = f"{label:.0f} → {digit:.0f}"
        axes.text(left + SIDE / 2, top + SIDE, caption, ha="center", va="top", color=style.RED)
    axes.imshow(sheet, cmap="gray_r", vmin=0, vmax=255)
    axes.set_axis_off()
    return plot


def layers_plot(topic: TopicData) -> Figure:
    *layers, network = cases_of(topic)
    engines = network.timed_steps
    plot = style.titled_figure("Time by layer", credit(topic), 1.1 + 0.45 * len(engines), 2)
    axes = plot.add_subplot()
    handles, total = [], 0.0
    for layer, colour in zip(layers, LAYER_COLOURS, strict=False):
        ms = layer.fastest_step.ms or 0
        axes.barh(0, ms, left=total, height=0.7, color=colour)
        handles.append(Patch(color=colour, label=f"{layer.caption}: {figure(ms)} ms"))
        total += ms
    totals = [total, *(row.ms or 0 for row in engines)]
    axes.barh(range(1, len(totals)), totals[1:], height=0.7, color=style.GREY)
    for place, ms in enumerate(totals):
        axes.text(ms, place, f"  {figure(ms)} ms", va="center")
    name_rows(axes, ["Each layer by itself", *(row.label for row in engines)])
    axes.set(xlim=(0, 1.12 * max(totals)), xlabel="Time (ms), less is better")
    style.add_legend(plot, handles, columns=3)
    return plot


def has_layers(topic: TopicData) -> bool:
    """All five, and an engine."""
    return len(cases_of(topic)) > len(LAYER_COLOURS)


def pictures(topic: TopicData) -> dict[str, Figure | bytes]:
    drawn: dict[str, Figure | bytes] = {}
    if "wrong_pixels" in topic.details:
        drawn["mistakes.png"] = mistakes_plot(topic)
    if has_layers(topic):
        drawn["layers.png"] = layers_plot(topic)
    return drawn


def findings(topic: TopicData) -> Iterator[str]:
    counts = confusion(topic)
    right, total = counts.trace(), counts.sum()
    yield "## Accuracy"
    yield (
        f"It reads **{100 * right / total:.2f}%** of {total:,} of MNIST's test images rightly, and "
        f"{total - right:,} wrongly. The network saw none of them in training. MNIST is the work "
        "of Yann LeCun, Corinna Cortes and Christopher Burges."
    )
    rows = {"Images": counts.sum(axis=1), "Misread": counts.sum(axis=1) - counts.diagonal()}
    cells = [
        {"Digit": name, **{str(digit): f"{n:,}" for digit, n in enumerate(row)}}
        for name, row in rows.items()
    ]
    yield Table("", cells).markdown()
    if "wrong_pixels" in topic.details:
        yield "![The misread images, each with its label and the digit read](mistakes.png)"
    if has_layers(topic):
        yield "## Time by layer"
        yield "![The five layers' times end to end, beside each engine's](layers.png)"
