"""Summarize a large partitioned graph as discs of markers joined by bands."""

import numpy as np
from scipy import sparse
lazy from matplotlib.axes import Axes
lazy from matplotlib.collections import PatchCollection
lazy from matplotlib.patches import Circle

from specgraph._arrays.quotient import build_quotient_graph
from specgraph._types import Csr, Floats, Ints
from specgraph.drawing._clusters import REPRESENTATION_STYLE
from specgraph.drawing._discs import Discs, build_spirals
from specgraph.drawing._legend import Entry
from specgraph.drawing._scene import Edges, NodeStyle, Scene
from specgraph.drawing._style import get_neutral_color
lazy from specgraph.drawing._view import SceneView

_MARKER_COUNT = 1200
_BANDS_PER_CLUSTER = 4
# A band that held all edges would be this many times as wide as a disc of all nodes.
_FULL_BAND_WIDTH = 1.5


def build_summary_scene(discs: Discs, codes: Ints, groups: Ints) -> tuple[Scene, Ints]:
    """Return a scene with each group in a sector, and the node of each marker."""
    sizes = np.bincount(codes)
    counts = np.maximum(sizes // -(-len(codes) // _MARKER_COUNT), 1)
    labels = np.arange(len(sizes)).repeat(counts)
    points = build_spirals(counts)
    points = points[np.lexsort((np.arctan2(*points.T), labels))]
    points *= (discs.radii / np.sqrt(counts + 2))[labels, None]
    # Nodes at even strides through each cluster, sorted by group, represent it.
    ranks = np.arange(len(labels)) - (counts.cumsum() - counts)[labels] + 0.5
    strides = (ranks * (sizes / counts)[labels]).astype(np.intp)
    rows = np.lexsort((groups, codes))[(sizes.cumsum() - sizes)[labels] + strides]
    no_rows = np.arange(0)
    no_edges = Edges(no_rows, no_rows, np.zeros(0), 0)
    points += discs.centers[labels]
    padding = float((discs.radii / np.sqrt(counts + 2)).max()) * 2
    return Scene(points, no_edges, NodeStyle({}, no_rows), padding=padding), rows


def draw_discs(ax: Axes, discs: Discs, colors: Floats | None) -> None:
    """Draw the outline and the tint of each disc, by default in grey."""
    colors = np.full((1, 3), 0.5) if colors is None else colors
    circles = [Circle((x, y), radius) for (x, y), radius in zip(*discs, strict=True)]
    tints = 0.12 * colors + 0.88 * np.array(get_neutral_color(ax, 0))
    outlines = PatchCollection(
        circles, facecolor=tints, edgecolor=colors, linewidth=0.8, zorder=2
    )
    ax.add_collection(outlines, autolim=False)


def draw_bands(
    ax: Axes,
    view: SceneView,
    discs: Discs,
    codes: Ints,
    adjacency: Csr,
    representation: Csr | None,
) -> list[Entry]:
    """Join the discs by bands, as wide as their share of the graph's total weight."""
    k, entries = len(discs.radii), []
    full_width = _FULL_BAND_WIDTH * 2 * np.sqrt(len(codes))
    layers = [
        (adjacency, "cut edges", {"color": get_neutral_color(ax, 0.6)}, full_width)
    ]
    if representation is not None:
        symmetric = representation + representation.T
        layers.append(
            (symmetric, "representation", REPRESENTATION_STYLE, full_width / 20)
        )
    for matrix, label, style, width in layers:
        pairs = sparse.triu(build_quotient_graph(matrix, codes, k), 1).tocoo()
        if not pairs.nnz:
            continue
        heaviest = np.argsort(-pairs.data, kind="stable")[
            : max(_BANDS_PER_CLUSTER * k, 300)
        ]
        ends = np.column_stack([pairs.row[heaviest], pairs.col[heaviest]])
        widths = width * 2 * pairs.data[heaviest] / matrix.sum()
        widths = np.minimum(widths, 2 * discs.radii[ends].min(axis=1))
        view.add_bands(discs.centers[ends], widths, gid=label, **style)
        entries.append(Entry(label, {**style, "alpha": 0.6, "linewidth": 2}))
        if len(heaviest) < pairs.nnz:
            entries.append(Entry(f"({len(heaviest):,} of {pairs.nnz:,} bands shown)"))
    return entries
