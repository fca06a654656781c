"""Legends that fit their figure, and show text as typed."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.legend import Legend
lazy from matplotlib.lines import Line2D
lazy from matplotlib.transforms import Bbox, offset_copy

from specgraph._types import Floats
from specgraph.drawing._style import (
    MIN_FONT_SIZE,
    get_font_size,
    get_neutral_color,
    measure_axes,
)
from specgraph.drawing._text import CHARACTER_WIDTH, LITERAL

# The most of the axes' width or height that a legend takes.
_MAX_FRACTION = 0.36
_MAX_CATEGORIES = 50
# In font sizes: a row's height, and the width of a symbol with its padding.
_ROW_HEIGHT = 1.35
_SYMBOL_WIDTH = 2.4


class Entry(NamedTuple):
    """A label and its symbol's Line2D properties. A note has no symbol."""

    label: str
    symbol: Mapping[str, Any] = frozendict(linestyle="")
    is_category: bool = False  # Only these are omitted for lack of space.

    @property
    def is_note(self) -> bool:
        """Whether this says what the figure omits, and so is shown without a legend."""
        return "color" not in self.symbol


class LegendPlan(NamedTuple):
    """A legend's contents and shape, with its estimated size in points."""

    entries: list[Entry]
    is_below: bool
    column_count: int
    font_size: float
    size: Floats


def build_swatch(color: Any, marker: Any = "o") -> dict[str, Any]:
    """Return the properties of a symbol that is a marker without a line."""
    return {"marker": marker, "color": color, "linestyle": "", "markeredgewidth": 0}


def plan_legend(
    entries: list[Entry], space: Floats, font_size: float, content_ratio: float
) -> LegendPlan:
    """Return the legend, right or below, that leaves the content the most `space`.

    The content's height is `content_ratio` times its width. If neither legend fits,
    the font shrinks, and then the last categories are omitted.
    """
    category_count = sum(entry.is_category for entry in entries)
    counts = range(min(category_count, _MAX_CATEGORIES), min(category_count, 2) - 1, -1)
    attempts = [(size, counts[0]) for size in np.arange(font_size, MIN_FONT_SIZE, -1)]
    for size, count in attempts + [(MIN_FONT_SIZE, count) for count in counts]:
        shown = omit_categories(entries, count)
        plans = [plan_right(shown, space[1], size), plan_below(shown, space[0], size)]
        fitting = [
            plan
            for plan in plans
            if (plan.size / space)[int(plan.is_below)] <= _MAX_FRACTION
        ]
        if fitting:
            break

    def compute_content_width(plan: LegendPlan) -> float:
        remainder = space - plan.size * (not plan.is_below, plan.is_below)
        return float((remainder / (1, content_ratio)).min())

    return max(fitting or plans, key=compute_content_width)


def plan_right(entries: list[Entry], height: float, font_size: float) -> LegendPlan:
    """Return the legend with the fewest columns that fits in `height`."""
    row_count = max(int(height / (_ROW_HEIGHT * font_size)), 1)
    return _measure_plan(entries, False, -(-len(entries) // row_count), font_size)


def plan_below(entries: list[Entry], width: float, font_size: float) -> LegendPlan:
    """Return the legend with the fewest rows that fits in `width`."""
    for row_count in range(1, len(entries) + 1):
        plan = _measure_plan(entries, True, -(-len(entries) // row_count), font_size)
        if plan.size[0] <= width:
            break
    return plan


def _measure_plan(
    entries: list[Entry], is_below: bool, column_count: int, font_size: float
) -> LegendPlan:
    columns = np.array_split([len(entry.label) for entry in entries], column_count)
    width = sum(CHARACTER_WIDTH * column.max() + _SYMBOL_WIDTH for column in columns)
    size = np.array([width, _ROW_HEIGHT * len(columns[0]) + 0.5]) * font_size
    return LegendPlan(entries, is_below, column_count, font_size, size)


def omit_categories(entries: list[Entry], count: int) -> list[Entry]:
    """Keep the first `count` categories, and say how many others there are."""
    indices = [index for index, entry in enumerate(entries) if entry.is_category]
    if len(indices) <= count:
        return entries
    first = indices[count]
    note = Entry(f"and {len(indices) - count:,} more")
    return [*entries[:first], note, *(x for x in entries[first:] if not x.is_category)]


def create_legend(parent: Any, plan: LegendPlan, **placement: Any) -> Legend:
    """Add the planned legend to an Axes or a Figure."""
    symbols = [
        Line2D([], [], **{"markersize": 0.85 * plan.font_size, **entry.symbol})
        for entry in plan.entries
    ]
    # The labels are set afterwards, since matplotlib drops those that start with "_".
    legend: Legend = parent.legend(
        symbols,
        ["x"] * len(symbols),
        ncols=plan.column_count,
        fontsize=plan.font_size,
        columnspacing=0.8,
        handlelength=1.2,
        handletextpad=0.4,
        labelspacing=0.3,
        borderpad=0.2,
        **{"borderaxespad": 0, "frameon": False, **placement},
    )
    for text, entry in zip(legend.get_texts(), plan.entries, strict=True):
        text.set(text=entry.label, **LITERAL)
    return legend


def add_inner_legend(ax: Axes, entries: list[Entry]) -> None:
    """Add a one-column legend where it covers the least of a chart."""
    create_legend(
        ax,
        plan_right(entries, np.float64(1e9), get_font_size(ax)),
        loc="best",
        borderaxespad=0.5,
        frameon=True,
        facecolor=get_neutral_color(ax, 0),
        edgecolor="none",
    )


def add_outer_legend(
    ax: Axes, entries: list[Entry], content_ratio: float
) -> Legend | None:
    """Add a legend to the right of a chart or below it, within the figure."""
    if not entries:
        return None
    space = measure_axes(ax)
    plan = plan_legend(entries, space, get_font_size(ax), content_ratio)
    # The tick labels and the axis label lie between the chart and a legend below it.
    clearance = 13 + 2.3 * float(ax.xaxis.label.get_fontsize())
    shift = (0, -clearance) if plan.is_below else (6, 0)
    figure: Any = ax.get_figure(root=True)
    legend = create_legend(
        ax,
        plan,
        loc="upper center" if plan.is_below else "center left",
        bbox_to_anchor=(0.5, 0) if plan.is_below else (1, 0.5),
        bbox_transform=offset_copy(
            ax.transAxes, figure, shift[0], shift[1], units="points"
        ),
    )
    if figure.get_layout_engine() is None:
        reserved = np.minimum(plan.size + np.abs(shift), 0.6 * space)
        _shrink_axes(ax, *reserved * (not plan.is_below, plan.is_below))
    return legend


def _shrink_axes(ax: Axes, right: float, bottom: float) -> None:
    """Free these margins in points, as colorbar does, and one for clipped labels."""
    labels = ax.yaxis.get_tightbbox()
    overflow = (ax.figure.bbox.x0 - labels.x0) * 72 / ax.figure.dpi if labels else 0
    left = np.clip(overflow + 3, 0, 0.35 * measure_axes(ax)[0])
    box = ax.get_position(original=True)
    x_scale, y_scale = np.array(box.size) / measure_axes(ax)
    margins = np.array([(left * x_scale, bottom * y_scale), (-right * x_scale, 0)])
    ax.set_position(Bbox(box.get_points() + margins))
    ax.set_in_layout(True)
