"""A graph's adjacency or Laplacian matrix as an image."""

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.collections import PolyCollection
lazy from matplotlib.colors import LinearSegmentedColormap, TwoSlopeNorm

from specgraph._arrays.quotient import build_quotient_graph
from specgraph._inputs import read_graph
from specgraph._types import Floats, GraphLike, LabelsLike, Laplacian, Weight
from specgraph.drawing import _style
from specgraph.drawing._categories import categorize_clusters, read_clusters
from specgraph.drawing._legend import add_outer_legend
from specgraph.drawing._text import LITERAL, format_name
from specgraph.graphs.matrices import laplacian_matrix

_MAX_PIXELS = 300
_MAX_NAMED_NODES = 40
# The colour scale saturates at this quantile, so that outliers hide nothing.
_SATURATION_QUANTILE = 0.98
_MIN_OPACITY = 0.2
_NEGATIVE_COLOR, _POSITIVE_COLOR = "#2B7BBA", "#D6402B"


def draw_matrix(
    G: GraphLike,
    partition: LabelsLike | None = None,
    *,
    laplacian: Laplacian | None = None,
    colors: object = None,
    legend: bool = True,
    ax: Axes | None = None,
    weight: Weight = "weight",
) -> Axes:
    """Draw the adjacency matrix or a Laplacian, with a partition's clusters as blocks.

    In the adjacency matrix, inner edges have their cluster's colour, cut edges are
    grey, and more weight is stronger. Past 300 nodes, a pixel sums a block of entries.

    Parameters
    ----------
    G, colors, legend, ax, weight
        As in `draw_partition`.
    partition : Partition, str, mapping, list of sets or array, optional
        Sort the nodes by cluster and then by falling degree. By default they are in
        the graph's order.
    laplacian : {"unnormalized", "random_walk", "symmetric"}, optional
        Draw this Laplacian, with a colour bar.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> ax = sg.draw_matrix(nx.path_graph(3), laplacian="unnormalized")
    >>> ax.images[0].get_array()[1].tolist()
    [-1.0, 2.0, -1.0]
    """
    graph = read_graph(G, weight)
    n, matrix = graph.n, graph.adjacency
    if laplacian is not None:
        matrix = laplacian_matrix(matrix, laplacian=laplacian)
    clusters, order = None, np.arange(n)
    if partition is not None:
        clusters = categorize_clusters(read_clusters(G, graph.nodes, partition), colors)
        order = np.lexsort((-graph.degrees, clusters.codes))
    # Unlike "constrained", this layout leaves space for a legend beside square axes.
    ax = _style.resolve_axes(ax, 0.78, 3.3, "compressed")
    if not n:
        return ax
    block = -(-n // _MAX_PIXELS)
    pixel_count = -(-n // block)
    values = build_quotient_graph(
        matrix, np.argsort(order) // block, pixel_count
    ).toarray()
    background = np.array(_style.get_neutral_color(ax, 0))
    extent = (0, pixel_count * block, pixel_count * block, 0)
    image = ax.imshow(
        values, extent=extent, origin="upper", interpolation="none", aspect="equal"
    )
    font_size = _style.get_font_size(ax)
    if laplacian is None:
        ink = np.array(_style.get_neutral_color(ax, 0.9 if clusters is None else 0.7))
        if clusters is not None:
            middles = np.minimum(np.arange(pixel_count) * block + block // 2, n - 1)
            codes = clusters.codes[order[middles]]
            ink = np.where(
                (codes[:, None] == codes)[..., None], clusters.colors[codes], ink
            )
        strengths = np.sqrt(np.minimum(values / _find_saturation(values), 1))
        opacities = (values > 0) * (_MIN_OPACITY + (1 - _MIN_OPACITY) * strengths)
        image.set_data(
            (background + opacities[..., None] * (ink - background)).clip(0, 1)
        )
    else:
        anchors = [_NEGATIVE_COLOR, tuple(background), _POSITIVE_COLOR]
        low, high = -_find_saturation(-values), _find_saturation(values)
        image.set_cmap(LinearSegmentedColormap.from_list("signed", anchors, 255))
        image.set_norm(TwoSlopeNorm(0, low, high))
        bar = _style.add_colorbar(
            ax,
            image,
            f"{laplacian.replace('_', '-')} Laplacian",
            location="top" if clusters else "right",
        )
        bar.set_ticks([low, 0, high], labels=[f"{x:.3g}" for x in (low, 0, high)])

    label = "nodes" if clusters is None else "nodes, by cluster"
    ax.set(xlim=(0, n), ylim=(n, 0))
    note = f" (a pixel sums {block:,} × {block:,})" if block > 1 else ""
    _style.label_axes(ax, label + note, label)
    ax.grid(False)
    name_size = min(0.7 * float(_style.measure_axes(ax).min()) / n, font_size)
    names = [format_name(graph.nodes[row], 12) for row in order[:_MAX_NAMED_NODES]]
    if n <= _MAX_NAMED_NODES and name_size >= _style.MIN_FONT_SIZE - 1:
        ticks = np.arange(n) + 0.5
        rotation = 90 if max(map(len, names)) > 1 else 0
        ax.set_xticks(ticks, names, fontsize=name_size, rotation=rotation, **LITERAL)
        ax.set_yticks(ticks, names, fontsize=name_size, **LITERAL)
        ax.tick_params(length=0)
    else:
        ax.locator_params(integer=True, nbins=5)
    if clusters is not None:
        sizes = np.bincount(clusters.codes)
        spans = np.column_stack([sizes.cumsum() - sizes, sizes.cumsum()])
        squares = list(spans[:, [[0, 0], [0, 1], [1, 1], [1, 0]]])
        outlines = PolyCollection(
            squares, facecolors="none", edgecolors=clusters.colors, linewidths=0.8
        )
        ax.add_collection(outlines, autolim=False)
        add_outer_legend(ax, clusters.append_sizes().build_entries() * legend, 1)
    return ax


def _find_saturation(values: Floats) -> float:
    """Return the positive value at which the colour scale ends."""
    positive = values[values > 0]
    if not positive.size:
        return 1.0
    return float(np.quantile(positive, _SATURATION_QUANTILE, method="higher"))
