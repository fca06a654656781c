"""Connected components and depth-first search."""

from dataclasses import dataclass
from typing import Any

from specgraph._arrays.traversal import label_components, search_depth_first
from specgraph._inputs import check_store_as, read_graph, store_node_values
from specgraph._types import GraphLike, Weight
from specgraph.results import Partition


def connected_components(
    G: GraphLike, *, store_as: str | None = None, weight: Weight = "weight"
) -> list[set[Any]]:
    """Return the connected components, the largest first.

    Parameters
    ----------
    G, weight
        As in `spectral_partition`. An edge of weight 0 connects nothing.
    store_as : str, optional
        Also write each node's index in the returned list to this node attribute.

    Returns
    -------
    list of set

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> sg.connected_components(nx.Graph([(0, 1), (2, 3), (3, 4)]))
    [{2, 3, 4}, {0, 1}]
    """
    check_store_as(G, store_as)
    graph = read_graph(G, weight)
    partition = Partition(graph.nodes, label_components(graph.adjacency), 0, "cut")
    components = partition.communities
    store_node_values(G, graph.nodes, store_as, partition.labels)
    return components


@dataclass(frozen=True)
class DepthFirstSearch:
    """The result of `depth_first_search`, as dicts by node.

    Attributes
    ----------
    component : dict
        The number of the node's tree, counted from 1 in order of discovery.
    parent : dict
        The node that it was reached from, or None for a root.
    discovery, finish : dict
        When the search entered and left it, as steps from 1 to 2n.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> sg.depth_first_search(nx.path_graph(3)).parent
    {0: None, 1: 0, 2: 1}
    """

    component: dict[Any, int]
    parent: dict[Any, Any]
    discovery: dict[Any, int]
    finish: dict[Any, int]


def depth_first_search(G: GraphLike, *, weight: Weight = "weight") -> DepthFirstSearch:
    """Search the whole graph depth first, with no limit on the depth.

    Roots and neighbors are both taken in the order of ``list(G)``.

    Parameters
    ----------
    G, weight
        As in `spectral_partition`. An edge of weight 0 is not followed.

    Returns
    -------
    DepthFirstSearch

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> search = sg.depth_first_search(nx.path_graph(3))
    >>> search.discovery, search.finish
    ({0: 1, 1: 2, 2: 3}, {0: 6, 1: 5, 2: 4})
    """
    graph = read_graph(G, weight)
    tree, parent_rows, discovery, finish = search_depth_first(graph.adjacency).tolist()
    parents = map([*graph.nodes, None].__getitem__, parent_rows)
    columns = (tree, parents, discovery, finish)
    return DepthFirstSearch(*(dict(zip(graph.nodes, x, strict=True)) for x in columns))
