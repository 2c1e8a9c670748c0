"""The paper's charts for a 2018 domain: each aspect's count, and each system's F1 on it."""

import io
import re

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from khenche.campaigns.reproduction.scores import OWN, Json
from khenche.campaigns.reproduction.tables import PHASES, aspect_f1

# Told apart by colour-blind readers, and by shape in grey print.
POLARITY_COLOURS = {"positive": "#3d8fb8", "neutral": "#c3c8cf", "negative": "#d9772b"}
SYSTEM_STYLES = {
    "2018-sa1": ("o", "#0072b2"),
    "2018-sa2": ("s", "#e69f00"),
    "2018-sa3": ("^", "#009e73"),
    OWN: ("D", "#1d2430"),
}


def draw_charts(results: Json, domain: str) -> dict[str, str]:
    """Each chart's name, with its SVG."""
    counts = results["data"][domain]["test"]["aspects"]
    name = f"{domain}-aspect-counts", f"{domain}-aspect-f1"
    with rc_context({"font.size": 9, "svg.fonttype": "none", "text.parse_math": False}):
        figures = _counts_chart(counts), _scores_chart(results, domain, list(counts))
        return dict(zip(name, map(_svg, figures, name), strict=True))


def _counts_chart(counts: Json) -> Figure:
    figure, (axes,) = _frame(list(counts), panels=1, row_height=0.2)
    ends = np.zeros(len(counts))
    for polarity, colour in POLARITY_COLOURS.items():
        widths = [each[polarity] for each in counts.values()]
        bars = axes.barh(range(len(counts)), widths, 0.72, ends, color=colour, label=polarity)
        ends = ends + widths
    axes.bar_label(bars, [f"{end:,.0f}" for end in ends], padding=4)
    axes.set(xlabel="Reviews in the test set", xlim=(0, 1.08 * ends.max(initial=1)))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(loc="outside upper right", ncols=len(POLARITY_COLOURS), frameon=False)
    return figure


def _scores_chart(results: Json, domain: str, aspects: list[str]) -> Figure:
    figure, panels = _frame(aspects, panels=len(PHASES), row_height=0.27)
    # Staggered within a row, so that equal scores stay visible.
    offsets = np.linspace(-0.24, 0.24, len(SYSTEM_STYLES))
    for axes, (phase, title) in zip(panels, PHASES.items(), strict=True):
        for row in range(0, len(aspects), 2):
            axes.axhspan(row - 0.5, row + 0.5, color="#f3f5f7", linewidth=0, zorder=0)
        for offset, (name, (marker, colour)) in zip(offsets, SYSTEM_STYLES.items(), strict=True):
            scores = aspect_f1(results, name, domain, phase)
            points = [scores[aspect] for aspect in aspects], np.arange(len(aspects)) + offset
            axes.scatter(*points, s=22, marker=marker, color=colour, linewidths=0, label=name)
        axes.set(xlabel=f"{title} F1", xlim=(-3, 103))
    labelled = panels[0].get_legend_handles_labels()
    figure.legend(*labelled, loc="outside upper right", ncols=len(SYSTEM_STYLES), frameon=False)
    return figure


def _frame(aspects: list[str], *, panels: int, row_height: float) -> tuple[Figure, list[Axes]]:
    figure = Figure((10, 0.9 + row_height * max(len(aspects), 2)), layout="constrained")
    row = list(figure.subplots(1, panels, sharey=True, squeeze=False)[0])
    row[0].set_yticks(range(len(aspects)), aspects)
    row[0].set_ylim(max(len(aspects), 1) - 0.5, -0.5)
    for axes in row:
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0)
        axes.grid(axis="x", color="#dde1e6")
        axes.set_axisbelow(True)
    return figure, row


def _svg(figure: Figure, name: str) -> str:
    """The same bytes for the same results: no date, and ids that are fixed but each chart's own."""
    svg = io.StringIO()
    with rc_context({"svg.hashsalt": name}):
        figure.savefig(
            svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
    # The prologue has no place inside a page, and the groups' ids would repeat from chart to chart.
    return re.sub(r'\A.*?(?=<svg)|(?<=<g) id="[^"]*"', "", svg.getvalue(), flags=re.DOTALL)
