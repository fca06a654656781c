"""Positions for the nodes of a graph."""

from typing import Any

import numpy as np

from specgraph._inputs import (
    check_store_as,
    read_graph,
    read_partition,
    read_seed,
    store_node_values,
)
from specgraph._runtime import limit_blas_threads, report_progress
from specgraph._types import Floats, GraphLike, LabelsLike, Seed, Weight
from specgraph.drawing._discs import arrange_discs, arrange_nodes
from specgraph.drawing._force import compute_positions
from specgraph.errors import InvalidInput


def compute_layout(
    G: GraphLike,
    *,
    store_as: tuple[str, str] | None = None,
    weight: Weight = "weight",
    seed: Seed = 0,
    progress: bool | None = None,
) -> dict[Any, tuple[float, float]]:
    """Compute a force-directed layout, which depends on the graph alone.

    Communities are drawn apart, meshes are unfolded, and heavier edges are shorter.
    Components are packed side by side. The time is nearly linear in the size of the
    graph, and a graph of up to 300 nodes needs no compilation.

    Parameters
    ----------
    G, weight, seed, progress
        As in `spectral_partition`.
    store_as : pair of str, optional
        Two node attributes to write x and y to, as plain floats.

    Returns
    -------
    dict
        Each node's ``(x, y)``, from -1 to 1, as `draw_partition` and ``networkx.draw``
        take them.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> G = nx.karate_club_graph()
    >>> pos = sg.compute_layout(G, store_as=("x", "y"))
    >>> pos[0] == (G.nodes[0]["x"], G.nodes[0]["y"])
    True
    """
    names = _read_attribute_pair(G, store_as)
    rng = read_seed(seed)
    with report_progress("Laying out", progress), limit_blas_threads():
        graph = read_graph(G, weight)
        x, y = normalize_points(compute_positions(graph.adjacency, rng)).T
    for name, values in zip(names, (x, y), strict=False):
        store_node_values(G, graph.nodes, name, values)
    points = zip(x.tolist(), y.tolist(), strict=True)
    return dict(zip(graph.nodes, points, strict=True))


def partition_layout(
    G: GraphLike, partition: LabelsLike, *, weight: Weight = "weight", seed: Seed = 0
) -> dict[Any, Floats]:
    """Lay the clusters out as separate discs, near those they share edges with.

    Within a disc the nodes are evenly spaced, neighbours are close, and isolates are at
    the rim. Any partition looks well separated in this layout; use `compute_layout` to
    judge one.

    Parameters
    ----------
    G, weight, seed
        As in `spectral_partition`.
    partition : Partition, str, mapping, list of sets or array
        Each node's cluster, or the node attribute that holds it.

    Returns
    -------
    dict
        Each node's x and y, from -1 to 1, as ``networkx.draw`` takes them.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> pos = sg.partition_layout(nx.karate_club_graph(), "club")
    >>> pos[0].shape
    (2,)
    """
    rng = read_seed(seed)
    graph = read_graph(G, weight)
    labels = read_partition(G, graph.nodes, partition).codes
    if not graph.n:
        return {}
    discs = arrange_discs(graph.adjacency, labels, rng)
    points = arrange_nodes(graph.adjacency, labels, discs, rng)
    return dict(zip(graph.nodes, normalize_points(points), strict=True))


def normalize_points(points: Floats) -> Floats:
    """Center the points' bounding box at 0, and scale its longer side to 2."""
    if not len(points):
        return points
    centered: Floats = points - [(z.min() + z.max()) / 2 for z in points.T]
    return centered / (np.abs(centered).max() or 1.0)


def _read_attribute_pair(G: GraphLike, store_as: Any) -> tuple[str, ...]:
    if store_as is None:
        return ()
    names = tuple(store_as) if isinstance(store_as, list | tuple) else ()
    are_strings = all(isinstance(name, str) for name in names)
    if len(names) != 2 or not are_strings or names[0] == names[1]:
        raise InvalidInput(
            "store_as must be two different attribute names, such as ('x', 'y'), not "
            f"{store_as!r}."
        )
    check_store_as(G, names[0])
    return names
