"""The only code that reads what users pass in, or writes to their graphs."""

from specgraph._inputs.containers import read_nodes
from specgraph._inputs.edges import read_arcs, read_edge_list
from specgraph._inputs.graph import Graph, read_graph
from specgraph._inputs.labels import (
    Labelling,
    read_groups,
    read_partition,
)
from specgraph._inputs.nodes import Nodes
from specgraph._inputs.options import (
    MAX_BUILT_EDGES,
    MAX_DENSE_ENTRIES,
    check_choice,
    check_edge_count,
    check_limit,
    read_fraction,
    read_integer,
    read_number,
    read_points,
    read_seed,
)
from specgraph._inputs.positions import read_positions
from specgraph._inputs.representation import read_representation
from specgraph._inputs.slacks import read_slacks
from specgraph._inputs.storing import check_store_as, store_node_values
from specgraph._inputs.subsets import SubsetReader
from specgraph._inputs.values import (
    expand_mask,
    get_node_attribute,
    read_node_numbers,
    read_node_values,
)

__all__ = [
    "MAX_BUILT_EDGES",
    "MAX_DENSE_ENTRIES",
    "Graph",
    "Labelling",
    "Nodes",
    "SubsetReader",
    "check_choice",
    "check_edge_count",
    "check_limit",
    "check_store_as",
    "expand_mask",
    "get_node_attribute",
    "read_arcs",
    "read_edge_list",
    "read_fraction",
    "read_graph",
    "read_groups",
    "read_integer",
    "read_node_numbers",
    "read_node_values",
    "read_nodes",
    "read_number",
    "read_partition",
    "read_points",
    "read_positions",
    "read_representation",
    "read_seed",
    "read_slacks",
    "store_node_values",
]
