"""Node-link figures of one partition, or of one number for each node."""

from typing import Any, Literal, NamedTuple

import numpy as np
lazy from matplotlib import colormaps
lazy from matplotlib.axes import Axes
lazy from matplotlib.colors import Colormap, Normalize

from specgraph._inputs import (
    Labelling,
    check_choice,
    read_graph,
    read_groups,
    read_node_numbers,
    read_number,
    read_positions,
    read_representation,
    read_seed,
)
from specgraph._types import Floats, GraphLike, Ints, LabelsLike, Missing, Seed, Weight
from specgraph.drawing import _clusters, _style, _summary
from specgraph.drawing._categories import (
    Categories,
    categorize_clusters,
    categorize_groups,
    read_clusters,
)
from specgraph.drawing._discs import arrange_discs, arrange_nodes
from specgraph.drawing._legend import Entry
from specgraph.drawing._scene import MAX_EDGES, Scene, build_scene, read_node_style
from specgraph.drawing.layout import normalize_points
from specgraph.errors import InvalidInput
lazy from specgraph.drawing._maps import shade_map
lazy from specgraph.drawing._view import MARKERS, SceneView

type Layout = Literal["force", "clusters"]
type ColorBy = Literal["cluster", "group"]

# Readers cannot match more colours than this to a legend.
_MAX_UNLABELED_CLUSTERS = 12
_MAX_SHAPED_GROUPS = 10
_MAX_COLORED_GROUPS = 50
_MAX_UNSUMMARIZED_NODES = 20_000
# The colour scale ignores this fraction of the values at each end, if they are extreme.
_OUTLIER_FRACTION = 0.02


class _Encoding(NamedTuple):
    """The categories, and which of them are shown by colour and which by shape."""

    clusters: Categories
    groups: Categories | None
    colored: Categories
    shaped: Categories | None
    cluster_colors: Floats | None  # None if the groups have the colours.


def draw_partition(
    G: GraphLike,
    partition: LabelsLike,
    *,
    groups: LabelsLike | None = None,
    representation: GraphLike | None = None,
    layout: Layout = "force",
    pos: Any = None,
    geographic: bool = False,
    color_by: ColorBy = "cluster",
    colors: Any = None,
    node_size: Any = None,
    with_labels: Any = None,
    highlight: Any = None,
    cluster_labels: bool | None = None,
    legend: bool = True,
    ax: Axes | None = None,
    missing: Missing = "error",
    weight: Weight = "weight",
    seed: Seed = 0,
) -> Axes:
    """Draw a graph with its clusters as colours and its groups as marker shapes.

    Inner edges have their cluster's colour, cut edges are grey, and the legend gives
    the fraction cut. Past 300 nodes, where shapes are too small to read, a pie on each
    cluster shows its groups. Past 60,000 edges a sample is drawn, and the figure says
    so.

    Parameters
    ----------
    G, partition, weight, seed
        As in `partition_layout`.
    groups
        As in `fair_partition`. Several attributes give a shape to each combination.
    representation : networkx.Graph or matrix, optional
        Drawn over the graph in curved dashes, without directions. Past 400 edges, a
        sample is drawn.
    layout : {"force", "clusters"}
        `compute_layout`, which ignores the partition, or the discs of
        `partition_layout`. Past 20,000 nodes or 60,000 edges the discs are a summary:
        a marker stands for many nodes, and a band for the edges between two clusters.
    pos : mapping, DataFrame, array, str or pair of str, optional
        Each node's x and y, or the node attributes that hold them, in place of
        `layout`. The attribute ``"pos"`` replaces ``"force"`` if all nodes have one.
    geographic : bool
        Whether `pos` is longitude and latitude, to be drawn as a map.
    color_by : {"cluster", "group"}
        With ``"group"``, the clusters are the shapes.
    colors : mapping, sequence or colormap, optional
        The colours of the clusters, or of the groups under ``color_by="group"``. A
        mapping is keyed by name, and may omit some.
    node_size : float, "degree", str or mapping, optional
        One marker area in square points, or values to make the areas proportional to:
        the weighted degree, a node attribute or a mapping.
    with_labels : bool, str or mapping, optional
        Whether to name the nodes; by default, if there are at most 60. A node
        attribute or a mapping gives the text, for all nodes or some.
    highlight : collection of nodes, optional
        Nodes to circle, such as a partition's ``moved_nodes``. The others fade.
    cluster_labels : bool, optional
        Whether to write each cluster's name on it. By default they are written only
        where the legend cannot identify the clusters, as when there are more than 12.
    legend : bool
        Whether to draw the legend. Notes on what is omitted are drawn regardless.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, in a new figure.
    missing : {"error", "ignore"}
        With ``"ignore"``, a node may have no group, and one with no cluster is grey.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> ax = sg.draw_partition(nx.karate_club_graph(), "club", node_size="degree")
    >>> [text.get_text() for text in ax.get_legend().get_texts()][:4]
    ['Mr. Hi (17)', 'Officer (17)', 'cut edge', '11% of weight cut']
    """
    check_choice("layout", layout, Layout)
    check_choice("color_by", color_by, ColorBy)
    if color_by == "group" and groups is None:
        raise InvalidInput('color_by="group" needs groups.')
    _style.check_axes(ax)
    is_new_figure = ax is None
    rng = read_seed(seed)
    graph = read_graph(G, weight)
    labellings = read_groups(G, graph.nodes, groups, missing, optional=True)
    labelling = read_clusters(
        G, graph.nodes, partition, allow_partial=missing == "ignore"
    )
    overlay = None
    if representation is not None:
        overlay = read_representation(representation, graph.nodes)
    style = read_node_style(G, graph, node_size, with_labels, highlight)
    if not graph.n:
        return _style.resolve_blank_axes(ax)
    encoding = _encode_categories(labelling, labellings, color_by, colors)
    codes, colored, shaped = encoding.clusters.codes, encoding.colored, encoding.shaped

    discs = None
    if layout == "clusters" and pos is None and not geographic:
        discs = arrange_discs(graph.adjacency, codes, rng)
    is_large = graph.n > _MAX_UNSUMMARIZED_NODES or graph.adjacency.nnz > 2 * MAX_EDGES
    # A summary has no individual nodes to size, label or highlight.
    if discs and is_large and node_size is highlight is None and not style.texts:
        sectors = (encoding.groups or colored).codes
        scene, rows = _summary.build_summary_scene(discs, codes, sectors)
        view = SceneView(ax := _style.resolve_blank_axes(ax), scene)
        _summary.draw_discs(ax, discs, encoding.cluster_colors)
        notes = _summary.draw_bands(ax, view, discs, codes, graph.adjacency, overlay)
        notes.append(Entry(f"a marker is about {graph.n / len(rows):,.0f} nodes"))
    else:
        if discs:
            points: Floats | None = normalize_points(
                arrange_nodes(graph.adjacency, codes, discs, rng)
            )
        else:
            points = read_positions(G, graph.nodes, pos)
        scene, rows = (
            build_scene(graph, points, style, geographic, rng),
            np.arange(graph.n),
        )
        view = SceneView(ax := _style.resolve_blank_axes(ax), scene)
        notes = _clusters.draw_partition_edges(
            ax, view, scene, labelling.codes, encoding.cluster_colors
        )
        if overlay is not None:
            notes += _clusters.draw_representation(view, scene, overlay, rng)
    node_colors = colored.colors[colored.codes[rows]]
    view.add_nodes(node_colors, shaped.codes[rows] if shaped else None)
    if geographic:
        shade_map(ax, scene, node_colors)

    entries = _mark_clusters(ax, view, scene, rows, labelling, encoding, cluster_labels)
    if legend:
        notes.insert(1, Entry(_clusters.measure_cut(graph, labelling)[1]))
    view.add_legend(entries + notes + view.finish(), legend)
    if is_new_figure:
        view.trim_figure()
    return ax


def _encode_categories(
    labelling: Labelling, attributes: list[Labelling], color_by: ColorBy, colors: Any
) -> _Encoding:
    if color_by == "cluster":
        clusters = categorize_clusters(labelling, colors)
        groups = (
            categorize_groups(attributes, _MAX_SHAPED_GROUPS) if attributes else None
        )
        return _Encoding(clusters, groups, clusters, groups, clusters.colors)
    clusters = categorize_clusters(labelling)
    groups = categorize_groups(attributes, _MAX_COLORED_GROUPS, colors)
    shaped = clusters if len(clusters.labels) <= _MAX_UNLABELED_CLUSTERS else None
    return _Encoding(clusters, groups, groups, shaped, None)


def _mark_clusters(
    ax: Axes,
    view: SceneView,
    scene: Scene,
    rows: Ints,
    labelling: Labelling,
    encoding: _Encoding,
    cluster_labels: bool | None,
) -> list[Entry]:
    """Draw the clusters' pies and labels, and return the entries for the nodes."""
    k, shaped, cluster_colors = (
        len(labelling.names),
        encoding.shaped,
        encoding.cluster_colors,
    )
    are_shapes_small = len(labelling.codes) > _clusters.MAX_SHAPED_NODES
    has_pies = (
        are_shapes_small
        and cluster_colors is not None
        and 0 < k <= _clusters.MAX_MARKED_CLUSTERS
    )
    if cluster_labels is None:
        is_crowded = k > _MAX_UNLABELED_CLUSTERS and not scene.style.texts
        cluster_labels = is_crowded or (cluster_colors is None and are_shapes_small)
    anchors = _clusters.locate_clusters(scene.points, labelling.codes[rows])
    entries, pie_radius = encoding.colored.append_sizes().build_entries(), 0.0
    if shaped:
        if has_pies:
            pie_radius = _clusters.draw_pies(
                ax, scene, anchors, encoding.clusters, shaped
            )
        else:
            grey = _style.get_neutral_color(ax, 0.6)
            shaped = shaped._replace(colors=np.tile(grey, (len(shaped.labels), 1)))
        entries += [
            x._replace(is_category=False) for x in shaped.build_entries(MARKERS)
        ]
    if cluster_labels:
        entries += _clusters.label_clusters(
            view, anchors, labelling, cluster_colors, pie_radius
        )
    return entries


def draw_node_values(
    G: GraphLike,
    values: LabelsLike,
    *,
    pos: Any = None,
    geographic: bool = False,
    cmap: str | Colormap | None = None,
    vmin: float | None = None,
    vmax: float | None = None,
    label: str | None = None,
    node_size: Any = None,
    with_labels: Any = None,
    highlight: Any = None,
    colorbar: bool = True,
    ax: Axes | None = None,
    weight: Weight = "weight",
    seed: Seed = 0,
) -> Axes:
    """Draw a graph with a number for each node as its colour.

    Values of both signs get a diverging scale that is centred on 0. If a few extreme
    values would leave all others one colour, the scale stops short of them, and the
    colour bar ends in an arrow.

    Parameters
    ----------
    G, pos, geographic, node_size, with_labels, highlight, ax, weight, seed
        As in `draw_partition`.
    values : str, mapping or array
        A finite number for each node, such as a Fiedler vector, or the node attribute
        that holds it.
    cmap : str or matplotlib.colors.Colormap, optional
        The colormap.
    vmin, vmax : float, optional
        The ends of the colour scale.
    label : str, optional
        The colour bar's label. By default, the attribute's name.
    colorbar : bool
        Whether to draw the colour bar.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> G = nx.karate_club_graph()
    >>> ax = sg.draw_node_values(G, sg.fiedler_vector(G), label="Fiedler vector")
    >>> ax.figure.axes[1].get_ylabel()
    'Fiedler vector'
    """
    _style.check_axes(ax)
    is_new_figure = ax is None
    if not (cmap is None or isinstance(cmap, Colormap) or str(cmap) in colormaps):
        raise InvalidInput(
            f"cmap must be a matplotlib colormap or its name, not {cmap!r}."
        )
    rng = read_seed(seed)
    graph = read_graph(G, weight)
    numbers = read_node_numbers(G, graph.nodes, values, "values")
    style = read_node_style(G, graph, node_size, with_labels, highlight)
    if not graph.n:
        return _style.resolve_blank_axes(ax)
    low, high = _choose_value_range(numbers, vmin, vmax)
    scene = build_scene(
        graph, read_positions(G, graph.nodes, pos), style, geographic, rng
    )
    ax = _style.resolve_blank_axes(ax)
    view = SceneView(ax, scene)
    view.add_plain_edges()
    cmap = cmap or ("coolwarm" if low < 0 < high else "viridis")
    markers = view.add_valued_nodes(numbers, cmap=cmap, norm=Normalize(low, high))
    if geographic:
        shade_map(ax, scene, markers.to_rgba(numbers))
    if colorbar:
        default_label = values if isinstance(values, str) else ""
        _style.add_colorbar(ax, markers, default_label if label is None else label)
    view.add_legend(view.finish(), is_shown=False)
    if is_new_figure:
        view.trim_figure()
    return ax


def _choose_value_range(values: Floats, vmin: Any, vmax: Any) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    bulk_low = float(np.quantile(values, _OUTLIER_FRACTION, method="lower"))
    bulk_high = float(np.quantile(values, 1 - _OUTLIER_FRACTION, method="higher"))
    is_signed = low < 0 < high
    if 0 < 3 * (bulk_high - bulk_low) < high - low:
        low, high = bulk_low, bulk_high
    if is_signed:
        high = max(-low, high)
        low = -high
    elif low == high:
        low, high = (low / 2, 1.5 * low)[:: 1 if low > 0 else -1] if low else (0, 1)
    low = low if vmin is None else read_number("vmin", vmin, -np.finfo(float).max)
    high = high if vmax is None else read_number("vmax", vmax, -np.finfo(float).max)
    if low >= high:
        raise InvalidInput(f"vmin={low:g} must be less than vmax={high:g}.")
    return low, high
