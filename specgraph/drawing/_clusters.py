"""Draw a partition on a scene: its edges, its cut, and marks on its clusters."""

from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.patches import Circle, Wedge
lazy from matplotlib.transforms import Affine2D, ScaledTranslation
lazy from scipy.spatial import distance

from specgraph._arrays.alignment import count_contingency
from specgraph._arrays.cuts import compute_cluster_cuts
from specgraph._inputs import Graph, Labelling
from specgraph._types import Csr, Floats, Ints
from specgraph.drawing._categories import Categories
from specgraph.drawing._legend import Entry
from specgraph.drawing._scene import Scene, sample_edges
from specgraph.drawing._style import get_neutral_color, measure_axes
from specgraph.drawing._text import choose_offsets, format_name, format_percentage
lazy from specgraph.drawing._view import SceneView

# Marker shapes are legible up to this many nodes.
MAX_SHAPED_NODES = 300
# Only this many of the largest clusters get a label or a pie.
MAX_MARKED_CLUSTERS = 60
REPRESENTATION_STYLE: dict[str, Any] = {"color": "#B0447A", "linestyle": "dashed"}
_MAX_REPRESENTATION_EDGES = 400
_ANCHOR_SAMPLE = 300


def measure_cut(graph: Graph, clusters: Labelling) -> tuple[float, str]:
    """Return the weight of the cut, and its share in words, among assigned nodes."""
    adjacency, codes = graph.adjacency, clusters.codes
    if (is_assigned := codes >= 0).sum() < graph.n:
        adjacency, codes = adjacency[is_assigned][:, is_assigned], codes[is_assigned]
    if not adjacency.nnz:
        return 0.0, "no edges"
    cut = float(compute_cluster_cuts(adjacency, codes, len(clusters.names)).sum())
    share = format_percentage(min(cut / adjacency.data.sum(), 1))
    return cut / 2, f"{share} of {'weight' if np.ptp(adjacency.data) else 'edges'} cut"


def draw_partition_edges(
    ax: Axes, view: SceneView, scene: Scene, codes: Ints, colors: Floats | None
) -> list[Entry]:
    """Draw cut edges in grey, and inner edges in their cluster's `colors`, if any."""
    tail_codes, head_codes = codes[scene.edges.tails], codes[scene.edges.heads]
    is_assigned = (tail_codes >= 0) & (head_codes >= 0)
    is_cut = is_assigned & (tail_codes != head_codes)
    is_inner = is_assigned & ~is_cut
    cut_color = get_neutral_color(ax, 0.6 if colors is not None else 0.9)
    light = [get_neutral_color(ax, 0.4)]
    view.add_edges(~is_assigned, light, 0.4, "unassigned edges")
    inner_colors = light if colors is None else colors[tail_codes[is_inner]]
    view.add_edges(is_inner, inner_colors, 0.65, "inner edges")
    view.add_edges(is_cut, [cut_color], 0.65, "cut edges")
    return [Entry("cut edge", {"color": cut_color, "linewidth": 1})] * bool(
        is_cut.any()
    )


def draw_representation(
    view: SceneView, scene: Scene, representation: Csr, rng: np.random.Generator
) -> list[Entry]:
    """Draw the representation graph in curved dashes, which no edge can hide."""
    edges = sample_edges(
        (representation + representation.T).sign(), _MAX_REPRESENTATION_EDGES, rng
    )
    tails, heads = scene.points[edges.tails], scene.points[edges.heads]
    steps = np.linspace(0, 1, 12)[:, None]
    normals = (heads - tails)[:, ::-1] * (-scene.aspect, 1 / scene.aspect)
    paths = tails[:, None] + steps * (heads - tails)[:, None]
    paths += 0.5 * steps * (1 - steps) * normals[:, None]
    view.add_lines(
        paths, np.ones(len(paths)), 0.9, "representation", **REPRESENTATION_STYLE
    )
    entries = [Entry("representation", {**REPRESENTATION_STYLE, "linewidth": 1})]
    if len(paths) < edges.total_count:
        entries.append(Entry(f"({len(paths)} of {edges.total_count:,} shown)"))
    return entries if len(paths) else []


def locate_clusters(points: Floats, codes: Ints) -> dict[int, Floats]:
    """Return a point in the densest part of each of the largest clusters.

    The centroid of a curved or disconnected cluster may lie in another cluster.
    """
    sizes = np.bincount(codes[codes >= 0])
    anchors = {}
    for cluster in np.sort(np.argsort(-sizes, kind="stable")[:MAX_MARKED_CLUSTERS]):
        members = points[codes == cluster]
        members = members[:: 1 + len(members) // _ANCHOR_SAMPLE]
        spreads = np.sqrt(distance.cdist(members, members)).sum(axis=1)
        anchors[int(cluster)] = members[spreads.argmin()]
    return anchors


def label_clusters(
    view: SceneView,
    anchors: dict[int, Floats],
    clusters: Labelling,
    colors: Floats | None,
    clearance: float = 0,
) -> list[Entry]:
    """Write the clusters' names, `clearance` points from their anchors."""
    for cluster, point in anchors.items():
        color = "grey" if colors is None else tuple(colors[cluster])
        view.add_cluster_label(
            format_name(clusters.names[cluster]), point, color, clearance
        )
    is_partial = len(anchors) < len(clusters.names)
    return [Entry(f"largest {len(anchors)} labelled")] * is_partial


def _separate_anchors(
    ax: Axes, scene: Scene, anchors: dict[int, Floats], diameter: float
) -> None:
    extent = np.ptp(scene.points, axis=0) * (1, scene.aspect)
    if not extent.any():
        return
    # Points per data unit, if the legend takes a quarter of the axes.
    scales = 0.75 / (extent / measure_axes(ax)).max() * np.array([1, scene.aspect])
    centers = np.array(list(anchors.values())) * scales
    offsets = choose_offsets(
        centers,
        np.full_like(centers, diameter),
        radii=np.zeros(len(centers)),
        obstacles=np.zeros((0, 2, 2)),
        frame=np.array([scene.points.min(axis=0), scene.points.max(axis=0)]) * scales,
    )
    for cluster, offset in zip(anchors, offsets / scales, strict=True):
        anchors[cluster] = anchors[cluster] + offset


def draw_pies(
    ax: Axes,
    scene: Scene,
    anchors: dict[int, Floats],
    clusters: Categories,
    groups: Categories,
) -> float:
    """Draw each cluster's groups as a pie, and return the pies' radius in points.

    The `anchors` of pies that would overlap are moved apart, in place.
    """
    shape = len(clusters.labels), len(groups.labels)
    counts = count_contingency(clusters.codes, groups.codes, shape)
    radius = float(
        np.clip(0.095 * measure_axes(ax).min() / len(anchors) ** 0.4, 3.5, 16)
    )
    _separate_anchors(ax, scene, anchors, 2.44 * radius)
    to_pixels = Affine2D().scale(1 / 72) + ax.figure.dpi_scale_trans
    to_data: Any = ax.transData
    for cluster, (x, y) in anchors.items():
        common: dict[str, Any] = {
            "transform": to_pixels + ScaledTranslation(x, y, to_data),
            "zorder": 5,
            "in_layout": False,
        }
        rim = Circle(
            (0, 0), 1.22 * radius, facecolor=tuple(clusters.colors[cluster]), **common
        )
        rim.set(edgecolor=get_neutral_color(ax, 0), linewidth=1)
        ax.add_artist(rim)
        sizes = counts[[cluster]].toarray()[0]
        angles = 90 - 360 * np.append(0, sizes.cumsum()) / sizes.sum()
        for group in np.flatnonzero(sizes):
            wedge = Wedge((0, 0), radius, angles[group + 1], angles[group], **common)
            wedge.set(
                facecolor=tuple(groups.colors[group]),
                edgecolor=get_neutral_color(ax, 0),
                linewidth=0.4,
            )
            ax.add_artist(wedge)
    return 1.22 * radius
