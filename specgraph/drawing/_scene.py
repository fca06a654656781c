"""Read what all node-link figures share: positions, sizes, labels and highlights."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from specgraph._arrays.traversal import get_entry_rows
from specgraph._inputs import (
    Graph,
    expand_mask,
    read_node_numbers,
    read_node_values,
    read_number,
)
from specgraph._inputs.columns import is_missing
from specgraph._runtime import limit_blas_threads
from specgraph._types import Csr, Floats, GraphLike, Ints
from specgraph.drawing._force import compute_positions
from specgraph.drawing._text import format_name
from specgraph.drawing.layout import normalize_points
from specgraph.errors import InvalidInput

# More edges add rendering time, and nothing that a reader could see.
MAX_EDGES = 60_000
_MAX_LABELED_NODES = 60
_MAX_LABEL_LENGTH = 40
# Marker areas stay within these multiples of the default.
_AREA_RANGE = (0.12, 40)


class Edges(NamedTuple):
    """The edges to draw, of `total_count` in the graph."""

    tails: Ints
    heads: Ints
    weights: Floats
    total_count: int


@dataclass(frozen=True)
class NodeStyle:
    """The caller's choices for the nodes."""

    texts: dict[int, str]  # The label of each row that has one.
    highlighted_rows: Ints
    relative_areas: Floats | None = None
    fixed_area: float | None = None  # In square points.
    area_name: str | None = None


@dataclass(frozen=True)
class Scene:
    """Points and edges. A unit of y is drawn `aspect` times as long as one of x."""

    points: Floats
    edges: Edges
    style: NodeStyle
    aspect: float = 1.0
    padding: float = 0.0  # Around the points, in units of x.

    @property
    def height_ratio(self) -> float:
        """The drawn height over the drawn width, limited to a usable range."""
        width, height = np.ptp(self.points, axis=0) if len(self.points) else (0, 0)
        return float(np.clip(self.aspect * height / width, 0.2, 2)) if width else 1.0


def build_scene(
    graph: Graph,
    points: Floats | None,
    style: NodeStyle,
    geographic: bool,
    rng: np.random.Generator,
) -> Scene:
    """Return the scene at `points`, or else at those of `compute_layout`."""
    aspect, padding = 1.0, 0.0
    if geographic:
        points, aspect = _project_map(points)
        # Half the mean distance between nodes, for the shading around the outer ones.
        padding = 0.5 * np.sqrt(aspect * np.ptp(points, axis=0).prod() / graph.n)
    elif points is None:
        with limit_blas_threads():
            points = normalize_points(compute_positions(graph.adjacency, rng))
    return Scene(
        points, sample_edges(graph.adjacency, MAX_EDGES, rng), style, aspect, padding
    )


def _project_map(points: Floats | None) -> tuple[Floats, float]:
    """Return longitudes and latitudes, and the aspect that is true at their middle."""
    if points is None:
        raise InvalidInput("geographic=True needs pos, such as pos=('lon', 'lat').")
    longitudes, latitudes = points.T
    if np.abs(latitudes).max() > 90 or np.abs(longitudes).max() > 360:
        raise InvalidInput(
            "geographic=True needs pos as (longitude, latitude) in degrees, but the "
            f"coordinates reach ({np.abs(longitudes).max():g}, "
            f"{np.abs(latitudes).max():g})."
        )
    if np.ptp(longitudes % 360) < np.ptp(longitudes) - 180:  # Across the antimeridian.
        points = np.column_stack([longitudes % 360, latitudes])
    middle = np.radians(latitudes.min() + latitudes.max()) / 2
    return points, float(1 / max(np.cos(middle), 0.01))


def sample_edges(adjacency: Csr, max_count: int, rng: np.random.Generator) -> Edges:
    """Return each edge once, or a sample in which heavier edges are likelier."""
    tails = get_entry_rows(adjacency.indptr)
    entries = np.flatnonzero(tails < adjacency.indices)
    total_count = len(entries)
    if total_count > max_count:
        keys = np.log(adjacency.data[entries]) + rng.gumbel(size=total_count)
        entries = np.sort(entries[np.argpartition(-keys, max_count)[:max_count]])
    weights = adjacency.data[entries].astype(np.float64)
    return Edges(tails[entries], adjacency.indices[entries], weights, total_count)


def read_node_style(
    G: GraphLike, graph: Graph, node_size: Any, with_labels: Any, highlight: Any
) -> NodeStyle:
    """Read the arguments of these names, as `draw_partition` documents them."""
    texts = _read_texts(G, graph, with_labels)
    rows = _read_highlight(G, graph, highlight)
    if node_size is None:
        return NodeStyle(texts, rows)
    if isinstance(node_size, Real):
        area = read_number("node_size", node_size, 0)
        return NodeStyle(texts, rows, fixed_area=area)
    name = format_name(node_size) if isinstance(node_size, str) else None
    if name == "degree":
        values = graph.degrees
    else:
        values = read_node_numbers(G, graph.nodes, node_size, "node_size", signed=False)
    if not values.any():
        return NodeStyle(texts, rows)
    values = values / values.max()
    areas = values / max(values.mean(), 1 / _AREA_RANGE[1])
    return NodeStyle(texts, rows, np.maximum(areas, _AREA_RANGE[0]), area_name=name)


def _read_texts(G: GraphLike, graph: Graph, with_labels: Any) -> dict[int, str]:
    if with_labels is None:
        with_labels = graph.n <= _MAX_LABELED_NODES
    if isinstance(with_labels, int | np.bool_):
        values = list(graph.nodes) if with_labels else []
    else:
        values = read_node_values(G, graph.nodes, with_labels, "with_labels")
    return {
        row: format_name(value, _MAX_LABEL_LENGTH)
        for row, value in enumerate(values)
        if not is_missing(value) and str(value)
    }


def _read_highlight(G: GraphLike, graph: Graph, highlight: Any) -> Ints:
    if highlight is None:
        return np.arange(0)
    if isinstance(highlight, str) or not isinstance(highlight, Iterable):
        raise InvalidInput(
            f"highlight must be a collection of nodes, such as [{highlight!r}]."
        )
    members = expand_mask(G, highlight, "highlight")
    return np.unique(graph.nodes.find_rows(members, "highlight"))
