"""Charts of a fairness report."""

import textwrap
from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.ticker import PercentFormatter

from specgraph._inputs import Labelling, read_integer
from specgraph.drawing import _composition, _style
from specgraph.drawing._categories import Categories, categorize_clusters
from specgraph.drawing._legend import Entry, add_outer_legend, build_swatch
from specgraph.drawing._text import (
    CHARACTER_WIDTH,
    LITERAL,
    format_name,
    get_sort_key,
    shorten_text,
)
from specgraph.errors import InvalidInput
from specgraph.metrics.report import (
    AttributeFairness,
    FairnessReport,
    GroupShare,
    IndividualFairness,
)

_MAX_GROUP_ROWS = 45
# The most of the axes' width that the groups' names take.
_LABEL_FRACTION = 0.3


def draw_composition(
    report: FairnessReport,
    *,
    colors: Any = None,
    max_groups: int = 10,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw the groups in each cluster as a stacked bar, below the graph's own.

    Several attributes are drawn side by side. Past 60 clusters, the largest are drawn.

    Parameters
    ----------
    report : FairnessReport
        From `fairness_report`, with groups.
    colors : mapping, sequence or colormap, optional
        The colours of the groups.
    max_groups : int
        The most segments in a bar. The smallest groups share the last.
    legend, ax
        As in `draw_partition`.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> G = nx.karate_club_graph()
    >>> report = sg.fairness_report(G, sg.spectral_partition(G, 2), groups="club")
    >>> [text.get_text() for text in sg.draw_composition(report).get_legend().texts]
    ['Mr. Hi', 'Officer']
    """
    _style.require_result(report, FairnessReport, "fairness_report")
    max_groups = read_integer("max_groups", max_groups, 2)
    tables = []
    for attribute in report.attributes:
        if cells := _arrange_cells(attribute):
            counts = np.transpose([[cell.count for cell in row] for row in cells])
            name = "group" if attribute.name == "groups" else attribute.name
            tables.append(
                (name, [row[0].group for row in cells], counts, counts.sum(axis=0))
            )
    if not tables:
        raise InvalidInput("report has no groups. Pass groups to sg.fairness_report.")
    compositions = _composition.build_compositions(tables, max_groups, colors)
    height = 1.3 * _composition.estimate_height(len(report.sizes)) + 1
    ax = _style.resolve_axes(ax, 0, float(height))
    _composition.draw_bars(
        ax, compositions, _categorize(report), np.array(report.sizes)
    )
    entries = [
        entry
        for each in compositions
        for entry in each.groups.build_entries("s" * max_groups * legend)
        if legend
    ]
    for name, _, _, totals in tables:
        entries += _composition.describe_unlabeled(
            sum(report.sizes) - totals.sum(), name
        )
    add_outer_legend(ax, entries, content_ratio=0.01)
    return ax


def draw_fairness(report: FairnessReport, *, ax: Axes | None = None) -> Axes:
    """Plot each group's share of each cluster against its bounds.

    A report with no groups shows its representation gap instead. Past 45 groups, the
    least balanced are drawn.

    Parameters
    ----------
    report : FairnessReport
        From `fairness_report`.
    ax
        As in `draw_partition`.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> G = nx.karate_club_graph()
    >>> report = sg.fairness_report(G, sg.spectral_partition(G, 2), groups="club")
    >>> [label.get_text() for label in sg.draw_fairness(report).get_yticklabels()]
    ['club: Mr. Hi', 'club: Officer']
    """
    _style.require_result(report, FairnessReport, "fairness_report")
    rows = [
        (each.name, row) for each in report.attributes for row in _arrange_cells(each)
    ]
    if not rows:
        if report.representation is None:
            raise InvalidInput("report has no groups or representation to draw.")
        return _draw_gap(report.representation, ax)
    notes = []
    if len(rows) > _MAX_GROUP_ROWS:
        notes.append(Entry(f"worst {_MAX_GROUP_ROWS} of {len(rows):,} groups shown"))
        balances = [min(cell.balance for cell in row) for _, row in rows]
        rows = [
            rows[i]
            for i in np.sort(np.argsort(balances, kind="stable")[:_MAX_GROUP_ROWS])
        ]
    k = len(report.clusters)
    height = np.clip(1.2 + 0.45 * len(rows), 2.2 + 0.1 * min(k, 24), 8.5)
    ax = _style.resolve_axes(ax, 0, float(height))
    _style.label_chart(ax, "share of the cluster", "")
    band_color, line_color = (_style.get_neutral_color(ax, x) for x in (0.16, 0.6))
    low, exact, high = np.transpose(
        [(x[0].low, x[0].proportional, x[0].high) for _, x in rows]
    )
    y = np.arange(len(rows))
    ax.barh(y, high - low, 0.8, low, color=band_color)
    ax.vlines(exact, y - 0.4, y + 0.4, colors=[line_color], linewidth=1)

    cells = [cell for _, row in rows for cell in row]
    is_within = np.array([cell.within for cell in cells])
    clusters = _categorize(report)
    width, height = _style.measure_axes(ax)
    diameter = np.clip(0.9 * height / len(rows) / np.sqrt(k), 3.5, 7)
    ring_color = _style.get_neutral_color(ax, 1)
    ax.scatter(
        [cell.share for cell in cells],
        (y[:, None] + 0.7 * ((np.arange(k) + 0.5) / k - 0.5)).ravel(),
        s=diameter**2,
        c=np.tile(clusters.colors, (len(rows), 1)),
        edgecolors=[ring_color],
        linewidths=np.where(is_within, 0, 0.16 * diameter).tolist(),
        zorder=3,
        clip_on=False,
        rasterized=len(cells) > 2500,
    )
    font_size = _style.get_font_size(ax)
    line_length = max(int(_LABEL_FRACTION * width / (CHARACTER_WIDTH * font_size)), 14)
    line_count = 2 if height / len(rows) > 2.4 * font_size else 1
    labels = [
        _wrap_label(
            f"{format_name(name, 16)}: {format_name(row[0].group, 200)}",
            line_length,
            line_count,
        )
        for name, row in rows
    ]
    ax.set_yticks(y, labels, fontsize=font_size, **LITERAL)
    ax.set(xlim=(0, min(ax.get_xlim()[1], 1)), ylim=(len(rows) - 0.5, -0.5))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.locator_params(axis="x", nbins=5 if width > 250 else 4)
    entries = clusters.append_sizes(report.sizes).build_entries()
    slacks = dict.fromkeys(f"{each.slack:g}" for each in report.attributes)
    entries.append(
        Entry(f"bounds at slack {', '.join(slacks)}", build_swatch(band_color, "s"))
    )
    entries.append(Entry("share of the graph", {"color": line_color, "linewidth": 1}))
    if not is_within.all():
        ring = {"markeredgecolor": ring_color, "markeredgewidth": 1.1}
        entries.append(Entry("outside the bounds", build_swatch("none") | ring))
    add_outer_legend(ax, entries + notes, content_ratio=0.01 if width < 300 else 100)
    return ax


def _categorize(report: FairnessReport) -> Categories:
    return categorize_clusters(Labelling(np.arange(0), report.clusters))


def _arrange_cells(attribute: AttributeFairness) -> list[list[GroupShare]]:
    """Return a row for each group, sorted by name, that lists its cells by cluster."""
    rows: dict[Any, list[GroupShare]] = {}
    for cell in attribute.shares:
        rows.setdefault(cell.group, []).append(cell)
    return [rows[group] for group in sorted(rows, key=get_sort_key)]


def _wrap_label(text: str, line_length: int, line_count: int) -> str:
    first, *others = textwrap.wrap(text, line_length, break_long_words=False)
    if line_count == 1 or not others:
        return shorten_text(text, line_length)
    lines = first, text.removeprefix(first).lstrip()
    return "\n".join(shorten_text(line, line_length) for line in lines)


def _draw_gap(fairness: IndividualFairness, ax: Axes | None) -> Axes:
    ax = _style.resolve_axes(ax, 0, 1.8)
    _style.label_chart(ax, "representation gap (0 is fair)", "")
    bars = ax.barh(
        ["shuffled labels", "this partition"],
        [fairness.shuffled_gap, fairness.gap],
        color=[_style.get_neutral_color(ax, contrast) for contrast in (0.25, 0.65)],
    )
    ax.bar_label(bars, fmt="%.3f", padding=3, fontsize=_style.get_font_size(ax))
    ax.margins(x=0.15)
    return ax
