"""Describe a partition as a whole, by cluster and by node."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from specgraph._arrays.cluster_components import count_cluster_components
from specgraph._arrays.cuts import (
    build_membership_matrix,
    compute_cluster_cuts,
    compute_conductances,
    sum_by_label,
    sum_cut_ratios,
    sum_sides,
)
from specgraph._arrays.modularity import compute_modularity
from specgraph._arrays.traversal import get_entry_rows
from specgraph._inputs import (
    Graph,
    Labelling,
    Nodes,
    read_graph,
    read_groups,
    read_node_numbers,
    read_partition,
)
from specgraph._inputs.labels import get_attribute_names
from specgraph._types import Floats, GraphLike, Ints, LabelsLike, Missing, Weight
from specgraph.metrics._tables import Table, Tabulated, build_table


class _NodeArrays(NamedTuple):
    """The columns of the node table, before they are converted to lists."""

    nodes: Nodes
    labels: Ints
    degrees: Floats
    internal_weights: Floats
    second_labels: Ints  # k where a node has no edge to another cluster.
    second_weights: Floats


@dataclass(frozen=True, repr=False, eq=False)
class PartitionSummary(Tabulated):
    """The scores and tables that `describe_partition` returns.

    A table is a dict of equal-length lists, which ``pandas.DataFrame`` accepts.

    Attributes
    ----------
    edge_cut, cut_fraction : float
        The weight of the edges between clusters, and its fraction of all edge weight.
    normalized_cut, ratio_cut, modularity : float
        The partition's scores. Modularity is at resolution 1, and 0 without edges.
    clusters : dict
        One row per ``cluster``, with its ``size``, ``volume``, ``cut`` and
        ``conductance``; the ``component_count`` and ``isolate_count`` of the subgraph
        that it induces; a column such as ``"gender=F"`` that counts each group; and the
        sum of each of the `values`. A column name that is taken gains an underscore.
    nodes : dict
        One row per ``node``, with its ``cluster``, its weighted ``degree``, the
        ``internal_fraction`` of that degree, the other cluster to which it has the most
        weight (``second_cluster``, or None) and that cluster's ``second_fraction``.
        Both fractions are 0 for a node without edges.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> summary = sg.describe_partition(nx.path_graph(4), [0, 0, 1, 1])
    >>> summary.edge_cut, summary.clusters["volume"], summary.nodes["second_cluster"]
    (1.0, [3.0, 3.0], [None, 1, 0, None])
    """

    edge_cut: float
    cut_fraction: float
    normalized_cut: float
    ratio_cut: float
    modularity: float
    clusters: dict[str, list[Any]]
    _node_arrays: _NodeArrays

    @cached_property
    def nodes(self) -> dict[str, list[Any]]:
        """The table with one row per node."""
        arrays = self._node_arrays
        names = np.fromiter([*self.clusters["cluster"], None], object)
        divisors = np.where(arrays.degrees > 0, arrays.degrees, 1)
        return {
            "node": list(arrays.nodes),
            "cluster": names[arrays.labels].tolist(),
            "degree": arrays.degrees.tolist(),
            "internal_fraction": (arrays.internal_weights / divisors).tolist(),
            "second_cluster": names[arrays.second_labels].tolist(),
            "second_fraction": (arrays.second_weights / divisors).tolist(),
        }

    def _build_tables(self) -> list[Table]:
        sizes = self.clusters["size"]
        names = "edge_cut", "cut_fraction", "normalized_cut", "ratio_cut", "modularity"
        scores = {name: [getattr(self, name)] for name in names}
        return [
            build_table(f"k={len(sizes)}, {sum(sizes)} nodes", scores),
            build_table("Clusters", self.clusters),
        ]


def describe_partition(
    G: GraphLike,
    partition: LabelsLike,
    *,
    groups: LabelsLike | None = None,
    values: LabelsLike | None = None,
    missing: Missing = "error",
    weight: Weight = "weight",
) -> PartitionSummary:
    """Return a partition's scores, a table of its clusters and a table of its nodes.

    Parameters
    ----------
    G, partition, weight
        As in `ratio_cut`.
    groups, missing
        As in `fair_partition`. Each group is counted in each cluster.
    values : str, list of str, mapping or array, optional
        A finite number per node, or the node attributes that hold such numbers. Each is
        summed in each cluster.

    Returns
    -------
    PartitionSummary

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> G = nx.karate_club_graph()
    >>> summary = sg.describe_partition(G, "club", groups="club", weight=None)
    >>> summary.edge_cut, round(summary.modularity, 4)
    (11.0, 0.3582)
    >>> summary.clusters["cluster"], summary.clusters["club=Officer"]
    (['Mr. Hi', 'Officer'], [0, 17])
    """
    graph = read_graph(G, weight)
    clusters = read_partition(G, graph.nodes, partition)
    labels, k, sizes = clusters.codes, len(clusters.names), clusters.sizes
    extra_columns = [
        *_count_groups(G, graph, clusters, groups, missing),
        *_sum_values(G, graph, clusters, values),
    ]
    node_arrays = _compute_node_arrays(graph, labels, k)
    cuts = compute_cluster_cuts(graph.adjacency, labels, k)
    volumes = sum_by_label(labels, graph.degrees, k)
    columns = {
        "size": sizes,
        "volume": volumes,
        "cut": cuts,
        "conductance": compute_conductances(cuts, volumes, _sum_others(volumes)),
        "component_count": count_cluster_components(graph.adjacency, labels, k),
        "isolate_count": np.bincount(
            labels[node_arrays.internal_weights == 0], None, k
        ),
    }
    table = {"cluster": clusters.names}
    for name, column in [*columns.items(), *extra_columns]:
        while name in table:
            name += "_"
        table[name] = column.tolist()
    return PartitionSummary(
        edge_cut=float(cuts.sum() / 2),
        cut_fraction=float(cuts.sum() / (volumes.sum() or 1)),
        normalized_cut=float(sum_cut_ratios(cuts, volumes)),
        ratio_cut=float(sum_cut_ratios(cuts, sizes.astype(np.float64))),
        modularity=compute_modularity(cuts, volumes),
        clusters=table,
        _node_arrays=node_arrays,
    )


def _count_groups(
    G: GraphLike,
    graph: Graph,
    clusters: Labelling,
    groups: LabelsLike | None,
    missing: Missing,
) -> Iterator[tuple[str, Ints]]:
    """Yield a column name and the count in each cluster, for each group."""
    for labelling in read_groups(G, graph.nodes, groups, missing, optional=True):
        attribute = labelling.attribute or "group"
        names = [f"{attribute}={group}" for group in labelling.names]
        yield from zip(names, clusters.cross_tabulate(labelling).T, strict=True)


def _sum_values(
    G: GraphLike, graph: Graph, clusters: Labelling, values: LabelsLike | None
) -> Iterator[tuple[str, Floats]]:
    """Yield a column name and the sum in each cluster, for each set of values."""
    if values is None:
        return
    sources: dict[str, Any] = {name: name for name in get_attribute_names(values)}
    for name, source in (sources or {"values": values}).items():
        numbers = read_node_numbers(G, graph.nodes, source, "values")
        yield name, sum_by_label(clusters.codes, numbers, len(clusters.names))


def _sum_others(values: Floats) -> Floats:
    """Return the sum of all values but each one, without a lossy subtraction."""
    before, after = sum_sides(np.pad(values, 1))
    others: Floats = before[:-1] + after[1:]
    return others


def _compute_node_arrays(graph: Graph, labels: Ints, k: int) -> _NodeArrays:
    # One entry for each node and each cluster that it is adjacent to.
    connections = graph.adjacency @ build_membership_matrix(labels, k).T.tocsr()
    rows, columns = get_entry_rows(connections.indptr), connections.indices
    is_internal = columns == labels[rows]
    internal_weights = np.zeros(graph.n)
    internal_weights[rows[is_internal]] = connections.data[is_internal]
    external = np.flatnonzero(~is_internal)
    rows, columns, weights = (
        rows[external],
        columns[external],
        connections.data[external],
    )
    second_weights = np.zeros(graph.n)
    np.maximum.at(second_weights, rows, weights)
    is_heaviest = weights == second_weights[rows]
    second_labels = np.full(graph.n, k, columns.dtype)
    np.minimum.at(second_labels, rows[is_heaviest], columns[is_heaviest])
    return _NodeArrays(
        graph.nodes,
        labels,
        graph.degrees,
        internal_weights,
        second_labels,
        second_weights,
    )
