"""The nodes plotted by two eigenvectors."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes

from specgraph._arrays.components import mark_major_nodes
from specgraph._arrays.traversal import label_components
from specgraph._eigen import Accuracy
from specgraph._inputs import read_graph, read_integer, read_seed
from specgraph._runtime import limit_blas_threads
from specgraph._types import Floats, GraphLike, LabelsLike, Laplacian, Seed, Weight
from specgraph.drawing import _clusters, _style
from specgraph.drawing._categories import categorize_clusters, read_clusters
from specgraph.drawing._legend import Entry, add_outer_legend
from specgraph.drawing._palette import get_cluster_colors
from specgraph.drawing._scene import MAX_EDGES, Scene, read_node_style, sample_edges
from specgraph.errors import InvalidInput
from specgraph.spectral._requests import compute_eigenpairs, fix_signs
lazy from specgraph.drawing._view import SceneView

_ORDINALS = (
    "first",
    "second",
    "third",
    "fourth",
    "fifth",
    "sixth",
    "seventh",
    "eighth",
)
# The bulk of a coordinate lies between this quantile and its complement.
_OUTLIER_FRACTION = 0.02
# A node is an outlier if it is this many times the bulk's width beyond the bulk.
_OUTLIER_DISTANCE = 1
# Nodes are named by default only if most are this fraction of the plot apart.
_MIN_LABELED_GAP = 0.03
# The axes have equal scales unless one range is this many times the other.
_MAX_RANGE_RATIO = 3


def draw_embedding(
    G: GraphLike,
    partition: LabelsLike | None = None,
    *,
    dimensions: tuple[int, int] = (1, 2),
    laplacian: Laplacian = "random_walk",
    with_edges: bool = False,
    with_labels: Any = None,
    colors: Any = None,
    node_size: Any = None,
    highlight: Any = None,
    legend: bool = True,
    ax: Axes | None = None,
    weight: Weight = "weight",
    seed: Seed = 0,
) -> Axes:
    """Plot the nodes by two eigenvectors, coloured by cluster.

    Small components would take up those eigenvectors, so they are left out of the
    eigenproblem and drawn at the origin. The limits leave out distant outliers. The
    legend counts both. The axes have equal scales unless their ranges differ threefold.

    Parameters
    ----------
    G, colors, node_size, highlight, legend, ax, weight, seed
        As in `draw_partition`.
    partition : Partition, str, mapping, list of sets or array, optional
        Each node's cluster. By default all nodes have one colour.
    dimensions : pair of int
        The indices of the eigenvectors for x and y, from 0.
    laplacian : {"random_walk", "unnormalized", "symmetric"}
        Whose eigenvectors to use.
    with_edges : bool
        Whether to draw the edges.
    with_labels
        As in `draw_partition`, but by default crowded nodes are not named.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> sg.draw_embedding(nx.cycle_graph(12), with_edges=True).get_xlabel()
    'second eigenvector'
    """
    _style.check_axes(ax)
    rng = read_seed(seed)
    graph = read_graph(G, weight)
    graph.require_two_nodes()
    labelling = None if partition is None else read_clusters(G, graph.nodes, partition)
    clusters = labelling and categorize_clusters(labelling, colors)
    style = read_node_style(G, graph, node_size, with_labels, highlight)
    is_major = mark_major_nodes(label_components(graph.adjacency))
    major_count = int(is_major.sum())
    indices = _read_dimensions(dimensions, major_count)
    count = min(max(indices) + 1, major_count)
    adjacency = graph.adjacency
    if major_count < graph.n:
        adjacency = adjacency[is_major][:, is_major]
    with limit_blas_threads():
        pairs = compute_eigenpairs(adjacency, count, laplacian, Accuracy(1e-5), rng)
    vectors = np.pad(fix_signs(pairs.vectors_of(laplacian)), ((0, 0), (0, 1)))
    points = np.zeros((graph.n, 2))
    points[is_major] = vectors[:, indices]

    bounds = _find_bulk_bounds(points, points[is_major])
    width, height = bounds[1] - bounds[0]
    is_comparable = max(width, height) <= _MAX_RANGE_RATIO * min(width, height)
    is_flat = min(width, height) <= 1e-9 * max(width, height)
    aspect = 1.0 if is_comparable or is_flat else 0.75 * width / height
    if with_labels is None and style.texts and _is_crowded(points * (1, aspect)):
        style = replace(style, texts={})
    edges = sample_edges(
        graph.adjacency if with_edges else graph.adjacency[:0], MAX_EDGES, rng
    )
    scene = Scene(points, edges, style, aspect)
    ax = _style.resolve_axes(ax, 0.72, 3.3)
    _style.label_chart(ax, *map(_name_eigenvector, indices))
    ax.locator_params(nbins=5)
    view = SceneView(ax, scene, bounds, max_diameter=13 if style.texts else 7)
    entries = []
    if labelling and clusters:
        entries = clusters.append_sizes().build_entries()
        entries += _clusters.draw_partition_edges(
            ax, view, scene, labelling.codes, clusters.colors
        )
        view.add_nodes(clusters.colors[clusters.codes])
    else:
        view.add_plain_edges()
        view.add_nodes(get_cluster_colors(1).repeat(graph.n, axis=0))
    entries += view.finish()
    has_outliers = (points != points.clip(*bounds)).any()
    if major_count < graph.n:
        entries.append(Entry(f"{graph.n - major_count:,} disconnected, at 0"))
    entries = [entry for entry in entries if legend or entry.is_note]
    if has_outliers:
        entries.append(Entry(view.count_outliers()))
    box = add_outer_legend(ax, entries, 0.75)
    if box and has_outliers:
        view.count_outliers(box.get_texts()[-1])
    return ax


def _is_crowded(points: Floats) -> bool:
    gaps = np.sort(np.linalg.norm(points[:, None] - points, axis=2))[:, 1]
    return bool(
        np.quantile(gaps, 0.25) < _MIN_LABELED_GAP * np.ptp(points, axis=0).max()
    )


def _read_dimensions(dimensions: Any, n: int) -> list[int]:
    indices = list(dimensions) if isinstance(dimensions, Iterable) else []
    if len(indices) != 2:
        raise InvalidInput(
            f"dimensions must be two indices, such as (1, 2), not {dimensions!r}."
        )
    # Two nodes have no third eigenvector; the default draws them on a line.
    return [read_integer("Each of dimensions", x, 0, max(n - 1, 2)) for x in indices]


def _name_eigenvector(index: int) -> str:
    ordinal = _ORDINALS[index] if index < len(_ORDINALS) else f"no. {index + 1}"
    return f"{ordinal} eigenvector"


def _find_bulk_bounds(points: Floats, sample: Floats) -> Floats:
    """Return the bounding box of the points that are not outliers of `sample`."""
    low = np.quantile(sample, _OUTLIER_FRACTION, axis=0, method="lower")
    high = np.quantile(sample, 1 - _OUTLIER_FRACTION, axis=0, method="higher")
    margins = _OUTLIER_DISTANCE * (high - low)
    # A constant eigenvector has no outliers, only rounding errors.
    margins[margins <= 1e-9 * np.abs(sample).max(axis=0)] = np.inf
    inliers = points[
        ((points >= low - margins) & (points <= high + margins)).all(axis=1)
    ]
    return np.array([inliers.min(axis=0), inliers.max(axis=0)])
