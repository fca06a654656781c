"""Scores of node sets and partitions. Those of a set read only the edges at it."""

from collections.abc import Collection, Iterable
from typing import Any

from specgraph._arrays.cuts import compute_cut_score
from specgraph._inputs import SubsetReader, read_graph, read_partition
from specgraph._types import GraphLike, LabelsLike, Objective, Weight
from specgraph.errors import InvalidInput


def volume(G: GraphLike, S: Iterable[Any], *, weight: Weight = "weight") -> float:
    """Return the sum of the weighted degrees in a set of nodes.

    Parameters
    ----------
    G, weight
        As in `spectral_partition`.
    S : iterable of nodes, or boolean mask
        A repeated node counts once. A mask is an array in node order, or a mapping or
        Series by node.

    Returns
    -------
    float

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> sg.volume(nx.path_graph(4), {0, 1})
    3.0
    """
    reader = SubsetReader(G, weight)
    return reader.compute_volume(reader.read_node_set(S, "S"))


def links(
    G: GraphLike, S: Iterable[Any], T: Iterable[Any], *, weight: Weight = "weight"
) -> float:
    """Return the sum of ``W[i, j]`` over i in `S` and j in `T`.

    An edge with both endpoints in both sets counts twice.

    Parameters
    ----------
    G, weight
        As in `spectral_partition`.
    S, T : iterable of nodes, or boolean mask

    Returns
    -------
    float

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> sg.links(nx.cycle_graph(4), {0}, {1, 3})
    2.0
    """
    reader = SubsetReader(G, weight)
    sets = reader.read_node_set(S, "S"), reader.read_node_set(T, "T")
    return reader.split_volume(*sorted(sets, key=len))[0]


def cut_weight(G: GraphLike, S: Iterable[Any], *, weight: Weight = "weight") -> float:
    """Return the weight of the edges that leave a set of nodes.

    Parameters
    ----------
    G, S, weight
        As in `volume`.

    Returns
    -------
    float

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> sg.cut_weight(nx.cycle_graph(4), {0, 1})
    2.0
    """
    reader = SubsetReader(G, weight)
    members = reader.read_node_set(S, "S")
    return reader.split_volume(members, members)[1]


def cut_density(G: GraphLike, S: Iterable[Any], *, weight: Weight = "weight") -> float:
    """Return ``n * cut_weight / (|S| * (n - |S|))``, which is at least λ₂.

    Parameters
    ----------
    G, S, weight
        As in `volume`. `S` must have some of the nodes, but not all.

    Returns
    -------
    float

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> sg.cut_density(nx.path_graph(4), {0, 1})
    1.0
    """
    reader = SubsetReader(G, weight)
    members = _read_cut_side(reader, S)
    n, size = len(reader.nodes), len(members)
    return reader.split_volume(members, members)[1] * (n / (size * (n - size)))


def conductance(G: GraphLike, S: Iterable[Any], *, weight: Weight = "weight") -> float:
    """Return the cut weight over the smaller of the two sides' volumes.

    Parameters
    ----------
    G, S, weight
        As in `cut_density`.

    Returns
    -------
    float
        0 if nothing is cut, even where a side's volume is 0.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> sg.conductance(nx.path_graph(4), {0})
    1.0
    """
    reader = SubsetReader(G, weight)
    members = _read_cut_side(reader, S)
    inner, cut = reader.split_volume(members, members)
    total = inner + cut
    return cut and cut / min(total, reader.compute_complement_volume(members, total))


def _read_cut_side(reader: SubsetReader, S: Iterable[Any]) -> Collection[Any]:
    members = reader.read_node_set(S, "S")
    if not 0 < len(members) < len(reader.nodes):
        raise InvalidInput(
            "S is empty or holds every node, so it makes no cut. Leave some nodes on "
            "each side."
        )
    return members


def ratio_cut(
    G: GraphLike, partition: LabelsLike, *, weight: Weight = "weight"
) -> float:
    """Return the sum over clusters of the weight that leaves one, over its size.

    Parameters
    ----------
    G, weight
        As in `spectral_partition`.
    partition : Partition, str, mapping, list of sets or array
        Each node's cluster, or the node attribute that holds it.

    Returns
    -------
    float

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> sg.ratio_cut(nx.path_graph(4), [{0, 1}, {2, 3}])
    1.0
    """
    return _score_partition(G, partition, "ratio", weight)


def normalized_cut(
    G: GraphLike, partition: LabelsLike, *, weight: Weight = "weight"
) -> float:
    """Return the sum over clusters of the weight that leaves one, over its volume.

    A cluster of volume 0 adds 0.

    Parameters
    ----------
    G, partition, weight
        As in `ratio_cut`.

    Returns
    -------
    float

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> sg.normalized_cut(nx.cycle_graph(4), [0, 0, 1, 1])
    1.0
    """
    return _score_partition(G, partition, "normalized", weight)


def _score_partition(
    G: GraphLike, partition: LabelsLike, objective: Objective, weight: Weight
) -> float:
    graph = read_graph(G, weight)
    clusters = read_partition(G, graph.nodes, partition)
    return compute_cut_score(
        graph.adjacency, clusters.codes, len(clusters.names), objective
    )
