"""Draws a plot. Colours are Okabe and Ito's, and never the only cue."""

import io
import textwrap
import warnings
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.rcsetup import cycler
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator

from tom_cmv.report.blocks import Dot, Plot

BLUE, VERMILION = "#0072B2", "#D55E00"
_ROW_INCHES = 0.23
_ROWS_WITH_ONE_SCALE = 40  # A longer plot has its scale at the top too.
_DATE_FIELDS = {"svg": "Date", "pdf": "CreationDate"}
_STYLE: Any = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e3e3e3",
    "axes.prop_cycle": cycler(color=[BLUE, VERMILION, "#009E73", "#CC79A7", "#E69F00"]),
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
    "svg.hashsalt": "tom-cmv",  # The same figures then give the same file.
    "text.parse_math": False,  # A model's name may hold a $.
}

Line = tuple[str, str, bool]  # A group, a label, and whether the label is the group's heading.


def drawn(plot: Plot, *formats: str) -> list[bytes]:
    """Draws the plot, and returns its file's bytes in each of `formats` ("svg" or "pdf")."""
    files = {name: io.BytesIO() for name in formats}
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The tables show such a name whole.
        figure = _curves(plot) if plot.is_curve else _figure(plot)
        for name, file in files.items():
            figure.savefig(file, format=name, metadata={_DATE_FIELDS[name]: None})
    return [file.getvalue() for file in files.values()]


def _curves(plot: Plot) -> Figure:
    """Draws a panel for each column, with a curve and error bars for each group."""
    groups = list(dict.fromkeys(dot.group for dot in plot.dots))
    figure = Figure(
        figsize=(max(3 * len(plot.columns), 5), 2.8 + 0.2 * len(groups)), layout="constrained"
    )
    panels = figure.subplots(1, len(plot.columns), squeeze=False)[0]
    handles = {}
    for panel, column in zip(panels, plot.columns, strict=True):
        for group, marker in zip(groups, cycle("osD^v")):
            dots = [dot for dot in plot.dots if (dot.group, dot.column) == (group, column)]
            margins = (
                [0 if dot.low is None else dot.value - dot.low for dot in dots],
                [0 if dot.high is None else dot.high - dot.value for dot in dots],
            )
            steps = [float(dot.name) for dot in dots]
            values = [dot.value for dot in dots]
            handles[group] = panel.errorbar(
                steps, values, margins, marker=marker, markersize=4, capsize=2
            )
    for panel, column in zip(panels, plot.columns, strict=True):
        panel.set_title(column)
        panel.grid(axis="y")
        if (line_at := plot.lines.get(column)) is not None:
            panel.axhline(line_at, color="black", linewidth=0.8)
    figure.legend(handles.values(), handles, loc="outside upper center", frameon=False)
    figure.supxlabel(plot.axis, fontsize=9, wrap=True)
    return figure


def _figure(plot: Plot) -> Figure:
    """Draws a dot plot with a panel for each column, in which the groups are stacked vertically."""
    lines: list[Line] = []
    for group in dict.fromkeys(dot.group for dot in plot.dots):
        lines += [(group, heading, True) for heading in textwrap.wrap(group, 40)]
        lines += dict.fromkeys((group, dot.name, False) for dot in plot.dots if dot.group == group)
    # Matplotlib's own layout and tick labels take seconds for a plot of many rows, so the margins
    # are computed here, in inches.
    labels = {(label, is_heading) for _, label, is_heading in lines}
    left = 0.2 + max((_inches(label, is_heading) for label, is_heading in labels), default=0)
    width = max(left + 1.75 * len(plot.columns), 4.5)
    is_long = len(lines) > _ROWS_WITH_ONE_SCALE
    caption = textwrap.wrap(plot.axis, int(14 * width))
    title_lines = max((len(textwrap.wrap(column, 20)) for column in plot.columns), default=1)
    top = 0.18 * title_lines + (0.37 if is_long else 0.17)
    bottom = 0.45 + 0.15 * len(caption)
    height = top + bottom + _ROW_INCHES * max(len(lines), 1)
    figure = Figure(figsize=(width, height))
    panels = figure.subplots(1, len(plot.columns), squeeze=False)[0]
    figure.subplots_adjust(left / width, bottom / height, 1 - 0.25 / width, 1 - top / height, 0.2)
    places = {line: place for place, line in enumerate(lines)}
    for panel, column in zip(panels, plot.columns, strict=True):
        panel.set(title=textwrap.fill(column, 20), yticks=[], ylim=(max(len(lines), 1) - 0.5, -0.5))
        panel.xaxis.set_major_locator(MaxNLocator(3))
        panel.grid(axis="x")
        panel.tick_params(labeltop=is_long)
        if (line_at := plot.lines.get(column)) is not None:
            panel.axvline(line_at, color="black", linewidth=0.8)
        _draw(panel, [dot for dot in plot.dots if dot.column == column], places)
    beside = panels[0].get_yaxis_transform()
    for place, (_, label, is_heading) in enumerate(lines):
        weight = "bold" if is_heading else "normal"
        figure.text(-0.04, place, label, transform=beside, ha="right", va="center", weight=weight)
    figure.text(0.5, 0.1 / height, "\n".join(caption), ha="center")
    return figure


def _draw(panel: Axes, dots: Sequence[Dot], places: Mapping[Line, int]) -> None:
    for (_, _, is_heading), place in places.items():
        if is_heading:
            panel.axhspan(place - 0.5, place + 0.5, color="#f3f3f3", linewidth=0, zorder=0)
    for is_square, colour, marker in ((False, BLUE, "o"), (True, VERMILION, "s")):
        alike = {places[d.group, d.name, False]: d for d in dots if d.is_square == is_square}
        if spans := [(place, d.low, d.high) for place, d in alike.items() if d.low is not None]:
            panel.hlines(*zip(*spans, strict=True), color=colour, linewidth=1.3)
        panel.plot(
            [d.value for d in alike.values()], [*alike], marker, color=colour, markersize=4.5
        )


def _inches(label: str, is_bold: bool) -> float:
    """Returns the width of a label as drawn, in inches."""
    font = FontProperties(weight="bold" if is_bold else "normal")
    return float(text_to_path.get_text_width_height_descent(label, font, False)[0]) / 72
