"""Stacked bars of the groups in each cluster."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.lines import Line2D
lazy from matplotlib.transforms import offset_copy

from specgraph._arrays.cuts import build_membership_matrix
from specgraph._types import Floats, Ints
from specgraph.drawing import _style
from specgraph.drawing._categories import Categories, sort_groups
from specgraph.drawing._legend import Entry
from specgraph.drawing._text import (
    CHARACTER_WIDTH,
    LITERAL,
    format_name,
    format_percentage,
    shorten_text,
)

_MAX_ROWS = 60
# The space between the bars of two attributes, and above the first cluster's bar.
_ATTRIBUTE_GAP = 0.08
_GRAPH_ROW = -1.4
# Axes narrower than this many points get shorter labels.
_NARROW_WIDTH = 140


class Composition(NamedTuple):
    """One attribute's cluster × category counts, and the graph's own."""

    attribute: str
    groups: Categories
    counts: Ints
    totals: Ints


def build_compositions(
    tables: Sequence[tuple[str, Sequence[Hashable], Ints, Ints]],
    max_groups: int,
    colors: Any = None,
) -> list[Composition]:
    """Sort and merge the groups of each attribute's name, groups, counts and totals."""
    compositions: list[Composition] = []
    all_names = [name for _, names, *_ in tables for name in names]
    for attribute, names, counts, totals in tables:
        used_count = sum(len(each.groups.labels) for each in compositions)
        groups = sort_groups(
            [(name,) for name in names], totals, [attribute], max_groups, colors,
            first_color=used_count, other_names=all_names,
        )  # fmt: skip
        merge = build_membership_matrix(groups.codes, len(groups.labels))
        compositions.append(
            Composition(attribute, groups, counts @ merge.T, merge @ totals)
        )
    return compositions


def estimate_height(cluster_count: int) -> float:
    """Return the height in inches that the bars of so many clusters need."""
    row_count = min(cluster_count, _MAX_ROWS) + 1.4
    return row_count * float(np.clip(2.4 / row_count, 0.1, 0.19))


def draw_bars(
    ax: Axes, compositions: list[Composition], clusters: Categories, sizes: Ints
) -> None:
    """Draw the graph's bar, and below it one for each cluster, keyed by its colour."""
    largest = set(np.argsort(-sizes, kind="stable")[:_MAX_ROWS].tolist())
    rows = np.array([row for row in clusters.order if row in largest], np.intp)
    y = np.append(_GRAPH_ROW, np.arange(len(rows)))
    width, height = _style.measure_axes(ax)
    row_height = height / (len(y) + 0.4)
    font_size = float(
        np.clip(0.9 * row_height, _style.MIN_FONT_SIZE, _style.get_font_size(ax))
    )
    starts = np.arange(len(compositions)) * (1 + _ATTRIBUTE_GAP)
    for start, composition in zip(starts, compositions, strict=True):
        counts = np.vstack([composition.totals, composition.counts[rows]])
        bar_width = 0.7 * width / len(compositions) * (row_height > 1.25 * font_size)
        _draw_attribute(
            ax, start, y, counts, composition.groups.colors, bar_width, font_size
        )

    max_length = max(int(0.33 * width / (CHARACTER_WIDTH * font_size)), 8)
    labels = [clusters.labels[row] for row in rows]
    if is_narrow := width < _NARROW_WIDTH:
        labels = [label.removeprefix("cluster ") for label in labels]
    labels = [
        f"{shorten_text(label, max_length)} ({size:,})"
        for label, size in zip(labels, sizes[rows], strict=True)
    ]
    stride = int(np.ceil(0.8 * font_size / row_height))
    ax.set_yticks(
        [y[0], *y[1::stride]],
        ["all" if is_narrow else "whole graph", *labels[::stride]],
        fontsize=font_size,
        **LITERAL,
    )
    key_size = min(0.75 * row_height, 0.85 * font_size)
    ax.tick_params(axis="y", length=0, pad=key_size + 5)
    figure: Any = ax.get_figure(root=True)
    beside = offset_copy(
        ax.get_yaxis_transform(), figure, -key_size / 2 - 2.5, units="points"
    )
    for row, color in zip(y[1:], clusters.colors[rows], strict=True):
        key = Line2D([0], [row], marker="o", markersize=key_size, color=tuple(color))
        key.set(markeredgewidth=0, transform=beside, clip_on=False, in_layout=False)
        ax.add_artist(key)

    xlabel = "share of the cluster"
    if len(compositions) == 1:
        ticks = np.linspace(0, 1, 3 if is_narrow else 5)
        ax.set_xticks(ticks, [f"{tick:.0%}" for tick in ticks])
    else:
        ax.set_xticks(
            starts + 0.5,
            [format_name(x.attribute, 14) for x in compositions],
            **LITERAL,
        )
    if len(rows) < len(sizes):
        xlabel += f" (largest {len(rows)} of {len(sizes):,})"
    ax.set_xlabel(xlabel, fontsize=_style.get_font_size(ax))
    ax.tick_params(axis="x", labelsize=_style.get_font_size(ax))
    ax.set(xlim=(0, starts[-1] + 1), ylim=(len(rows) - 0.4, _GRAPH_ROW - 0.5))
    ax.spines[["top", "right", "left"]].set_visible(False)
    ax.grid(False)


def _draw_attribute(
    ax: Axes,
    start: float,
    y: Floats,
    counts: Ints,
    colors: Floats,
    bar_width: float,
    font_size: float,
) -> None:
    """Draw one attribute's bars, with percentages where `bar_width` points allow."""
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    lefts = start + shares.cumsum(axis=1) - shares
    background = _style.get_neutral_color(ax, 0)
    centered: dict[str, Any] = {
        "ha": "center",
        "va": "center_baseline",
        "fontsize": font_size,
        "in_layout": False,
    }
    for group, color in enumerate(map(tuple, colors)):
        ax.barh(
            y, shares[:, group], 0.82, lefts[:, group],
            color=color, edgecolor=background, linewidth=0.3, in_layout=False,
        )  # fmt: skip
        for row in np.flatnonzero(shares[:, group] * bar_width > 2.4 * font_size):
            x, text = (
                lefts[row, group] + shares[row, group] / 2,
                format_percentage(shares[row, group], 1),
            )
            ax.text(x, y[row], text, color=_style.choose_text_color(color), **centered)
    for row in np.flatnonzero(~counts.any(axis=1)):
        ax.text(start + 0.5, y[row], "no labelled node", style="italic", **centered)
    # A fair partition's segments end near the graph's own boundaries.
    color = _style.get_neutral_color(ax, 0.9)
    ax.vlines(
        lefts[0, 1:],
        y[0] + 0.41,
        y[-1] + 0.6,
        colors=[color],
        linewidths=0.5,
        linestyles="dotted",
        zorder=0.5,
    )


def describe_unlabeled(count: int, attribute: str) -> list[Entry]:
    """Return the note, if any is needed, that `count` nodes are in no bar."""
    return [Entry(f"{count:,} without {format_name(attribute, 14)} omitted")] * bool(
        count
    )
