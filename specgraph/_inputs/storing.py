"""Write results to node attributes: the one change ever made to the caller's graph."""

from collections import deque
from itertools import repeat
from operator import setitem
from typing import Any, cast

import networkx as nx
from numpy.typing import NDArray

from specgraph._inputs.containers import list_viewed_graphs
from specgraph._inputs.labels import get_attribute_names
from specgraph._inputs.nodes import Nodes
from specgraph._types import GraphLike
from specgraph.errors import InvalidInput


def check_store_as(G: GraphLike, name: str | None, groups: object = None) -> None:
    """Reject, before any work is done, a name that cannot or must not be written."""
    if name is None:
        return
    if not isinstance(name, str):
        raise InvalidInput(f"store_as must be an attribute name, not {name!r}.")
    if not isinstance(G, nx.Graph):
        raise InvalidInput(
            "store_as needs a NetworkX graph: an ArrayGraph is read-only, and a matrix "
            "has no node attributes. Use the returned value."
        )
    if name in get_attribute_names(groups):
        raise InvalidInput(
            f"store_as={name!r} would overwrite the groups or clusters that it "
            "names. Choose another name."
        )


def store_node_values(
    G: GraphLike, nodes: Nodes, name: str | None, values: NDArray[Any]
) -> None:
    """Write one plain Python number per node, all or none."""
    if name is None or not isinstance(G, nx.Graph):
        return
    try:
        attributes = list(map(cast("Any", G)._node.__getitem__, nodes))
    except KeyError as error:
        raise InvalidInput(
            f"G has no node {error.args[0]!r}, so nothing was written. Pass the graph "
            "that the result came from."
        ) from None
    for graph in list_viewed_graphs(G):  # A view shares its graph's attribute dicts.
        cast("Any", nx)._clear_cache(graph)
    # No bytecode runs within this loop, so Ctrl-C cannot interrupt it.
    deque(map(setitem, attributes, repeat(name), values.tolist()), maxlen=0)
