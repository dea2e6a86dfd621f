"""The look that all plots share."""

import io
from collections.abc import Sequence
from pathlib import Path

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from tools.base.files import write_bytes

INK, MUTED, FAINT = "#1f2933", "#66727f", "#e3e7ec"
BLUE, PALE_BLUE, GREY = "#2a6fdb", "#b9d0f5", "#aab3bd"
ORANGE, PALE_ORANGE, RED, GREEN = "#e07b00", "#f7cf9e", "#cf3a3a", "#1b9467"
SERIES = (
    BLUE,
    GREEN,
    "#8e4fc7",
    RED,
    "#0e9bb5",
    "#b8860b",
    "#d6569b",
    "#5b6b7c",
    ORANGE,
    "#6b8e23",
    "#7a4a2b",
)
PEER_COLOURS = (ORANGE, "#8e4fc7", GREEN)
WIDTH = 10.0  # Inches. At this resolution text stays readable in GitHub's column.
MARGIN = 0.2

matplotlib.rcParams.update(
    {
        "font.size": 10.5,
        "text.color": INK,
        "text.parse_math": False,
        "axes.axisbelow": True,
        "axes.edgecolor": GREY,
        "axes.labelcolor": MUTED,
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlelocation": "left",
        "axes.titlesize": 11,
        "axes.titleweight": "bold",
        "grid.color": FAINT,
        "legend.frameon": False,
        "xtick.color": GREY,
        "xtick.labelcolor": MUTED,
        "ytick.color": GREY,
        "ytick.labelcolor": INK,
        "savefig.dpi": 140,
    }
)


def titled_figure(title: str, subtitle: str, height: float, legend_rows: int = 1) -> Figure:
    """A figure with `height` inches for axes, between a heading and room for a legend."""
    top, bottom = 0.85, 0.1 + 0.27 * legend_rows
    total = height + top + bottom
    figure = Figure(figsize=(WIDTH, total), facecolor="white")
    area = (0.012, bottom / total, 0.976, height / total)
    figure.set_layout_engine("constrained", rect=area, wspace=0.04, hspace=0.08)
    left = MARGIN / WIDTH
    figure.text(left, 1 - 0.38 / total, title, size=15, weight="bold")
    figure.text(left, 1 - 0.64 / total, subtitle, color=MUTED)
    return figure


def add_legend(figure: Figure, handles: Sequence[Artist], columns: int = 5) -> None:
    distinct = {str(handle.get_label()): handle for handle in handles}
    figure.legend(handles=list(distinct.values()), loc="lower center", ncols=columns)


def plain_numbers(axis: Axis) -> None:
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axis.set_minor_formatter(NullFormatter())


def one_two_five(axis: Axis) -> None:
    """Ticks for a logarithmic axis that spans few decades."""
    axis.set_major_locator(LogLocator(subs=(1, 2, 5), numticks=20))
    plain_numbers(axis)


def save(figure: Figure, path: Path) -> None:
    image = io.BytesIO()
    figure.savefig(image, format="png", metadata={"Software": None})
    write_bytes(path, image.getvalue())
