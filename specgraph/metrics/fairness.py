"""Scores of how fair a partition is."""

from specgraph._arrays import gap
from specgraph._arrays.alignment import count_contingency
from specgraph._arrays.balance import (
    compute_mean_balance,
    compute_min_balance,
    compute_node_balances,
)
from specgraph._inputs import (
    check_store_as,
    read_groups,
    read_nodes,
    read_partition,
    read_representation,
    store_node_values,
)
from specgraph._types import Csr, GraphLike, LabelsLike, Missing


def group_balance(
    G: GraphLike,
    partition: LabelsLike,
    groups: LabelsLike,
    *,
    missing: Missing = "error",
) -> float:
    """Return how near the worst-served group is to its proportional share.

    With q a group's share of a cluster over its share of the graph, this is the least
    ``min(q, 1 / q)``. `fair_partition` guarantees at least ``1 - slack``.

    Parameters
    ----------
    G, groups, missing
        As in `fair_partition`. Of several attributes, the worst counts.
    partition : Partition, str, mapping, list of sets or array
        Each node's cluster, or the node attribute that holds it.

    Returns
    -------
    float
        From 0, where a cluster lacks a group or has no node with a group, to 1 for
        exact proportion.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> sg.group_balance(nx.path_graph(6), [0, 0, 0, 1, 1, 1], [0, 0, 1, 0, 1, 1])
    0.6666666666666666
    """
    return min(map(compute_min_balance, _count_groups(G, partition, groups, missing)))


def average_balance(
    G: GraphLike,
    partition: LabelsLike,
    groups: LabelsLike,
    *,
    missing: Missing = "error",
) -> float:
    """Return the mean over clusters of the smallest group count over the largest.

    This is the score of Kleindessner et al. It reaches 1 only if the groups are of
    equal size, however proportional the clusters are; `group_balance` has no such flaw.

    Parameters
    ----------
    G, partition, groups, missing
        As in `group_balance`.

    Returns
    -------
    float

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> sg.average_balance(nx.path_graph(6), [0, 0, 0, 1, 1, 1], [0, 0, 1, 0, 0, 1])
    0.5
    """
    return min(map(compute_mean_balance, _count_groups(G, partition, groups, missing)))


def _count_groups(
    G: GraphLike, partition: LabelsLike, groups: LabelsLike, missing: Missing
) -> list[Csr]:
    nodes = read_nodes(G)
    clusters = read_partition(G, nodes, partition)
    return [
        count_contingency(
            clusters.codes, each.codes, (len(clusters.names), len(each.names))
        )
        for each in read_groups(G, nodes, groups, missing)
    ]


def individual_balance(
    G: GraphLike,
    partition: LabelsLike,
    representation: GraphLike,
    *,
    store_as: str | None = None,
) -> float:
    """Return the mean over nodes of fewest representatives in a cluster over most.

    This is the score of Gupta and Dukkipati; a node with no representative scores 1.
    It reaches 1 only if the clusters are of equal size, however proportional they
    are; `representation_gap` has no such flaw.

    Parameters
    ----------
    G, representation
        As in `fair_partition`.
    partition
        As in `group_balance`.
    store_as : str, optional
        Also write each node's own score to this node attribute.

    Returns
    -------
    float

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> sg.individual_balance(nx.path_graph(4), [0, 0, 1, 1], nx.cycle_graph(4))
    1.0
    """
    check_store_as(G, store_as, partition if isinstance(partition, str) else None)
    nodes = read_nodes(G)
    clusters = read_partition(G, nodes, partition)
    matrix = read_representation(representation, nodes)
    balances = compute_node_balances(matrix, clusters.codes, len(clusters.names))
    store_node_values(G, nodes, store_as, balances)
    return float(balances.mean()) if len(nodes) else 1.0


def representation_gap(
    G: GraphLike, partition: LabelsLike, representation: GraphLike
) -> float:
    """Return how far nodes' representatives are from being spread in proportion.

    With N(i) the representatives of node i and p the clusters' shares of the nodes::

        Σ_i Σ_C | |N(i) ∩ C| - |N(i)| p_C |  /  (2 (1 - Σ_C p_C²) Σ_i |N(i)|)

    The divisor keeps one giant cluster from scoring well. Low degrees put a floor under
    the gap, so `fairness_report` shows that of shuffled labels beside it.

    Parameters
    ----------
    G, partition, representation
        As in `individual_balance`.

    Returns
    -------
    float
        0 exactly when individually fair, and about 1 when segregated.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> G, R = nx.path_graph(4), nx.Graph([(0, 1), (2, 3)])
    >>> sg.representation_gap(G, [0, 0, 1, 1], R)
    1.0
    """
    nodes = read_nodes(G)
    clusters = read_partition(G, nodes, partition)
    matrix = read_representation(representation, nodes)
    return gap.compute_representation_gap(matrix, clusters.codes, len(clusters.names))
