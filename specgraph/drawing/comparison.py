"""Several partitions of one graph, side by side."""

from collections.abc import Hashable, Iterable, Mapping, Set
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
lazy from matplotlib.axes import Axes

from specgraph._arrays.alignment import count_contingency, match_clusters
from specgraph._arrays.balance import compute_min_balance
from specgraph._inputs import (
    Labelling,
    read_graph,
    read_groups,
    read_number,
    read_positions,
    read_seed,
)
from specgraph._types import Floats, GraphLike, Ints, LabelsLike, Missing, Seed, Weight
from specgraph.drawing import _clusters, _composition, _style
from specgraph.drawing._categories import (
    UNASSIGNED_COLOR,
    Categories,
    categorize_clusters,
    read_clusters,
    read_colors,
)
from specgraph.drawing._legend import (
    Entry,
    build_swatch,
    create_legend,
    omit_categories,
    plan_below,
)
from specgraph.drawing._palette import get_cluster_colors
from specgraph.drawing._scene import build_scene, read_node_style
from specgraph.drawing._text import (
    CHARACTER_WIDTH,
    LITERAL,
    format_category,
    format_name,
)
from specgraph.errors import InvalidInput
lazy from specgraph.drawing._maps import shade_map
lazy from specgraph.drawing._view import MARKERS, SceneView

# In inches: two columns of a journal's page, and the narrowest legible panel.
_FIGURE_WIDTH = 7.2
_MIN_PANEL_WIDTH = 1.8
_MAX_GROUPS = 10
_MAX_LISTED_CLUSTERS = 12


def draw_comparison(
    G: GraphLike,
    partitions: Mapping[Hashable, LabelsLike] | Iterable[LabelsLike],
    *,
    groups: LabelsLike | None = None,
    pos: Any = None,
    geographic: bool = False,
    colors: Any = None,
    node_size: Any = None,
    with_labels: Any = False,
    highlight: Any = None,
    cluster_labels: bool | None = None,
    legend: bool = True,
    width: float | None = None,
    missing: Missing = "error",
    weight: Weight = "weight",
    seed: Seed = 0,
) -> NDArray[Any]:
    """Draw partitions side by side, with one layout, matched colours and one legend.

    Each cluster has the colour of the first partition's cluster that it is matched to,
    and each title gives the cut. With `groups`, a second row shows each cluster's
    composition, as `draw_composition` does, and the group balance.

    Parameters
    ----------
    G, groups, pos, geographic, node_size, with_labels, highlight
        As in `draw_partition`.
    partitions : mapping or list
        The partitions, keyed by the titles of their panels.
    colors : mapping, sequence or colormap, optional
        The colours of the first partition's clusters.
    width : float, optional
        The figure's width in inches. By default 7.2, or more for over four panels.
    cluster_labels, legend, missing, weight, seed
        As in `draw_partition`.

    Returns
    -------
    numpy.ndarray of matplotlib.axes.Axes
        One for each partition; with `groups`, two such rows.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> G = nx.karate_club_graph()
    >>> plain = sg.spectral_partition(G, 2)
    >>> fair = sg.fair_partition(G, 2, groups="club")
    >>> sg.draw_comparison(G, {"plain": plain, "fair": fair}, groups="club").shape
    (2, 2)
    """
    rng = read_seed(seed)
    graph = read_graph(G, weight)
    if not graph.n:
        raise InvalidInput("G is empty, so it has no partitions to compare.")
    attributes = read_groups(G, graph.nodes, groups, missing, optional=True)
    titles, sources = zip(*_list_partitions(partitions), strict=True)
    labellings = [
        read_clusters(
            G,
            graph.nodes,
            source,
            allow_partial=missing == "ignore",
            argument=f"partition {title!r}",
        )
        for title, source in zip(titles, sources, strict=True)
    ]
    if width is None:
        width = max(_FIGURE_WIDTH, _MIN_PANEL_WIDTH * len(titles))
    width = read_number("width", width, 1, 100)
    style = read_node_style(G, graph, node_size, with_labels, highlight)
    labellings, color_indices = _align_clusters(labellings)
    k = max(len(each.names) for each in labellings)
    palette = get_cluster_colors(k)
    names = labellings[0].names
    palette[: len(names)] = read_colors(colors, names, palette[: len(names)])
    scene = build_scene(
        graph, read_positions(G, graph.nodes, pos), style, geographic, rng
    )

    axes = _create_grid(width, len(titles), scene.height_ratio, k if attributes else 0)
    shapes = None
    entries: list[Entry] = []
    notes: dict[str, Entry] = {}
    for column, labelling in enumerate(labellings):
        ax = axes[0, column]
        clusters = categorize_clusters(labelling, palette[color_indices[column]])
        if attributes:
            entries, shapes = _draw_compositions(
                axes[1, column], labelling, clusters, attributes
            )
        view = SceneView(ax, scene)
        edge_entries = _clusters.draw_partition_edges(
            ax, view, scene, labelling.codes, clusters.colors
        )
        view.add_nodes(clusters.colors[clusters.codes], shapes)
        if geographic:
            shade_map(ax, scene, clusters.colors[clusters.codes])
        if cluster_labels or (
            cluster_labels is None
            and k > _MAX_LISTED_CLUSTERS
            and width > 2.5 * len(titles)
        ):
            anchors = _clusters.locate_clusters(scene.points, labelling.codes)
            edge_entries += _clusters.label_clusters(
                view, anchors, labelling, clusters.colors
            )
        notes |= {entry.label: entry for entry in edge_entries + view.finish()}
        cut, share = _clusters.measure_cut(graph, labelling)
        _set_title(
            ax,
            titles[column],
            f"{share} ({cut:,.0f})" if 1000 <= cut < 1e12 else f"{share} ({cut:.4g})",
        )

    if legend and not attributes:
        entries = _list_matched_clusters(titles, labellings, color_indices, palette)
    if any((each.codes < 0).any() for each in labellings):
        entries.append(Entry("unassigned", build_swatch(UNASSIGNED_COLOR)))
    entries += notes.values()
    entries = entries if legend else [entry for entry in entries if entry.is_note]
    if entries:
        figure = axes[0, 0].figure
        plan = plan_below(entries, 70 * width, _style.get_font_size(axes[0, 0]))
        create_legend(figure, plan, loc="outside lower center", borderaxespad=0.3)
        figure.set_figheight(figure.get_figheight() + plan.size[1] / 72)
    return axes if attributes else axes[0]


def _list_partitions(partitions: Any) -> list[tuple[Hashable, LabelsLike]]:
    """Return each partition with its title."""
    items = []
    if hasattr(partitions, "items"):
        items = list(partitions.items())
    elif isinstance(partitions, Iterable) and not isinstance(partitions, str):
        items = [
            (each if isinstance(each, str) else f"partition {index}", each)
            for index, each in enumerate(partitions)
        ]
    if not items or not all(
        isinstance(each, Iterable) and not isinstance(each, Set) for _, each in items
    ):
        raise InvalidInput(
            "partitions must be a list of partitions, or a mapping from title to "
            "partition. Draw a single one with sg.draw_partition."
        )
    return items


def _align_clusters(labellings: list[Labelling]) -> tuple[list[Labelling], list[Ints]]:
    """Return each labelling sorted by its clusters' matches, and those matches."""
    aligned, color_indices, reference = [], [], labellings[0]
    for each in labellings:
        shape = len(each.names), len(reference.names)
        matches = match_clusters(count_contingency(each.codes, reference.codes, shape))
        order = np.argsort(matches)
        codes = np.append(np.argsort(order), -1)[each.codes]
        aligned.append(Labelling(codes, [each.names[i] for i in order], each.attribute))
        color_indices.append(matches[order])
    return aligned, color_indices


def _create_grid(
    width: float, column_count: int, height_ratio: float, bar_count: int
) -> NDArray[Any]:
    """Return a row of axes for the graphs, and one for `bar_count` bars if not 0."""
    # In inches, with each row's titles and tick labels.
    heights = [min(width / column_count * min(height_ratio, 1.15), 4.5) + 0.45]
    if bar_count:
        heights.append(_composition.estimate_height(bar_count) + 0.35)
    figure = _style.create_figure(width, sum(heights) + 0.4 * bool(bar_count))
    # The rows have separate grids, so that the bars' labels do not narrow the graphs.
    rows = figure.add_gridspec(len(heights), 1, height_ratios=heights, hspace=0)
    axes = np.array(
        [
            rows[row]
            .subgridspec(1, column_count, wspace=0.06)
            .subplots(squeeze=False)[0]
            for row in range(len(heights))
        ]
    )
    for ax in axes[0]:
        ax.set_axis_off()
    return axes


def _set_title(ax: Axes, name: Hashable, details: str) -> None:
    font_size = 1.1 * _style.get_font_size(ax)
    max_length = int(1.2 * _style.measure_axes(ax)[0] / (CHARACTER_WIDTH * font_size))
    title = f"{format_name(name, max(max_length, 12))}\n{details}"
    ax.set_title(title, fontsize=font_size, pad=3, **LITERAL)


def _draw_compositions(
    ax: Axes, labelling: Labelling, clusters: Categories, attributes: list[Labelling]
) -> tuple[list[Entry], Ints | None]:
    """Draw one partition's bars; return their legend, and each node's marker shape."""
    rows = np.flatnonzero(labelling.codes >= 0)
    assigned, *groups = (
        replace(each, codes=each.codes[rows]) for each in (labelling, *attributes)
    )
    tables = [assigned.cross_tabulate(each) for each in groups]
    compositions = _composition.build_compositions(
        [
            (each.attribute or "group", each.names, table, each.sizes)
            for each, table in zip(attributes, tables, strict=True)
        ],
        _MAX_GROUPS,
    )
    _composition.draw_bars(ax, compositions, clusters, labelling.sizes)
    balance = min(compute_min_balance(sparse.csr_array(table)) for table in tables)
    title = f"group balance {balance:.2f}"
    ax.set_title(title, fontsize=1.1 * _style.get_font_size(ax), pad=3)
    shapes, markers = None, "s" * _MAX_GROUPS
    if len(attributes) == 1 and len(labelling.codes) <= _clusters.MAX_SHAPED_NODES:
        markers = "".join(MARKERS)
        shapes = np.append(compositions[0].groups.codes, len(markers) - 1)[
            attributes[0].codes
        ]
    entries = [x for each in compositions for x in each.groups.build_entries(markers)]
    for attribute, each in zip(attributes, compositions, strict=True):
        entries += _composition.describe_unlabeled(
            int(np.sum(attribute.codes < 0)), each.attribute
        )
    return entries, shapes


def _list_matched_clusters(
    titles: Iterable[Hashable],
    labellings: list[Labelling],
    color_indices: list[Ints],
    palette: Floats,
) -> list[Entry]:
    """Return an entry for each colour, with its cluster's name in each partition."""
    names = np.full((len(palette), len(labellings)), "–", object)
    for column, labelling in enumerate(labellings):
        names[color_indices[column], column] = [
            format_name(x, 16) for x in labelling.names
        ]
    attributes = {each.attribute for each in labellings}
    prefix = (len(attributes) == 1 and attributes.pop()) or "cluster"
    notes = []
    if (names == names[:, :1]).all():
        names = names[:, :1]
    else:
        notes.append(Entry(f"in {' / '.join(format_name(x, 12) for x in titles)}"))
    labels = [
        " / ".join([format_category(first, prefix), *others])
        for first, *others in names
    ]
    entries = Categories(np.arange(0), labels, palette).build_entries()
    return omit_categories(entries, _MAX_LISTED_CLUSTERS) + notes
