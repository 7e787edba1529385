"""One style for every figure, and the pieces that many figures share."""

import logging
from collections.abc import Sequence
from string import ascii_lowercase
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from replication.lab.intervals import wilson

if TYPE_CHECKING:  # matplotlib is slow to import, and the workers and the runner do without
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

PAGE_WIDTH, COLUMN_WIDTH = 7.2, 3.5  # of a two-column journal, in inches
# Okabe and Ito's colour-blind-safe palette: blue, vermilion, green, purple, orange, sky, black.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
THEORY = {"color": "0.25", "linestyle": "--", "linewidth": 1.1}  # ax.plot(x, bound, **THEORY)

_STYLE = {
    "axes.grid": True,
    "axes.labelsize": 9,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 9,
    "figure.constrained_layout.use": True,
    "figure.figsize": (PAGE_WIDTH, 3.2),
    "font.sans-serif": ["DejaVu Sans"],  # ships with matplotlib
    "grid.color": "0.92",
    "legend.fontsize": 8,
    "legend.frameon": False,
    "legend.title_fontsize": 8,
    "lines.linewidth": 1.4,
    "lines.markersize": 3.5,
    "pdf.fonttype": 42,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
}


def style() -> None:
    """Set the project's style, whatever the user's matplotlibrc says."""
    import matplotlib.style
    import seaborn as sns

    logging.getLogger("fontTools").setLevel(logging.ERROR)  # remarks on the fonts' own dates
    matplotlib.style.use("default")
    sns.set_theme(context="paper", style="ticks", palette=COLORS, rc=_STYLE)


def panels(*titles: str, height: float = 3.2, **options: Any) -> tuple["Figure", list["Axes"]]:
    """A page-wide row of axes, lettered if there are several. `options` go to `plt.subplots`."""
    import matplotlib.pyplot as plt

    size = PAGE_WIDTH, height
    figure, axes = plt.subplots(1, len(titles), figsize=size, squeeze=False, **options)
    for letter, title, ax in zip(ascii_lowercase, titles, axes[0], strict=False):
        ax.set_title(f"({letter}) {title}" if len(titles) > 1 else title)
    return figure, list(axes[0])


def look(series: int) -> dict[str, Any]:
    """The colour and marker of the series with this number: `ax.plot(x, y, **look(2))`."""
    return {"color": COLORS[series % len(COLORS)], "marker": MARKERS[series % len(MARKERS)]}


def success_curve(
    ax: "Axes", x: ArrayLike, outcomes: Sequence[ArrayLike], series: int = 0, **options: Any
) -> pd.DataFrame:
    """Draw success rates with their 95% Wilson intervals, and return the numbers drawn.

    `outcomes[i]` holds the trials at `x[i]`, each True or False. `options`, such as `label` or
    `linestyle="none"`, go to `ax.plot`. The result has the columns success, low and high.
    """
    success = np.array([np.mean(np.asarray(trials)) for trials in outcomes])
    low, high = wilson(success, [np.size(trials) for trials in outcomes])
    options = {"markersize": 4, "mec": "white", "mew": 0.4, **look(series), **options}
    ax.vlines(x, low, high, color=options["color"], linewidth=0.7)
    ax.plot(x, success, **options)
    return pd.DataFrame({"success": success, "low": low, "high": high})


def label(
    line: "Line2D", text: str, *, at: float, offset: tuple[float, float] = (4, 4), **options: Any
) -> None:
    """Write on a line in its colour, `offset` points from where it passes x = `at`.

    `options`, such as `ha="right"`, go to `ax.annotate`.
    """
    ax: Any = line.axes
    x, y = np.asarray(line.get_xydata()).T
    x_scale, y_scale, order = ax.xaxis.get_transform(), ax.yaxis.get_transform(), np.argsort(x)
    # A segment is straight on the page, so on a logarithmic axis it is not straight in the data.
    x, y = x_scale.transform(x[order]), y_scale.transform(y[order])
    height = np.interp(x_scale.transform([at]), x, y)
    place = at, y_scale.inverted().transform(height)[0]
    options = {"color": line.get_color(), "fontsize": 8, **options}
    ax.annotate(text, place, xytext=offset, textcoords="offset points", **options)


def legend(figure: "Figure", title: str | None = None) -> None:
    """One legend under all panels, with each label once, in as few rows as fit."""
    entries: dict[str, Any] = {}
    for ax in figure.axes:
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True):
            entries.setdefault(label, handle)
    for rows in range(1, len(entries) + 1):
        figure.legends.clear()
        made = figure.legend(
            entries.values(),
            entries.keys(),
            title=title,
            loc="outside lower center",
            ncols=-(-len(entries) // rows),
            columnspacing=1.4,
        )
        if made.get_window_extent().width < 0.98 * figure.bbox.width:
            break


def stack_in_one_column(figure: "Figure") -> None:
    """Rearrange the panels one above another, at a column's width and with the same type size."""
    axes = {ax: place for ax in figure.axes if (place := ax.get_subplotspec())}
    places = list(dict.fromkeys(axes.values()))  # twin axes share a place
    rows = max(1, len(places))
    grid = figure.add_gridspec(rows, 1)
    for ax, place in axes.items():
        ax.set_subplotspec(grid[places.index(place)])
        ax.set_title(ax.get_title("left"), wrap=True)
        sharing = ax.get_shared_y_axes().get_siblings(ax)
        if len(sharing) > 1:  # only the leftmost panel had these labels
            ax.tick_params(labelleft=True)
            ax.set_ylabel(max(other.get_ylabel() for other in sharing))
    figure.set_figwidth(COLUMN_WIDTH)
    height = 2.4 * rows
    if figure.legends:
        legend(figure, figure.legends[0].get_title().get_text() or None)
        height += figure.legends[0].get_window_extent().height / figure.dpi
    figure.set_figheight(height)
