"""Read the columns of an edge table into an adjacency matrix."""

from collections.abc import Hashable, Sequence
from typing import Any, Literal

import numpy as np
from scipy import sparse

from specgraph._inputs.columns import convert_column
from specgraph._inputs.containers import GraphArrays
from specgraph._inputs.matrix import MAX_ENTRIES
from specgraph._inputs.node_table import (
    align_attributes,
    check_column,
    read_attribute_table,
    read_endpoints,
    read_node_ids,
)
from specgraph._inputs.nodes import Nodes
from specgraph._inputs.options import check_choice, check_limit
from specgraph._inputs.weights import check_total_weight, convert_weights
from specgraph._types import Csr, Floats, Ints
from specgraph.errors import InvalidInput

type Duplicates = Literal["error", "sum", "max"]


def read_edge_table(
    source: Any,
    target: Any,
    weight: Any,
    node_ids: Any,
    attributes: Any,
    duplicates: Duplicates,
) -> GraphArrays:
    """Read the arguments of `ArrayGraph.from_edges`."""
    check_choice("duplicates", duplicates, Duplicates)
    source, target = check_column("source", source), check_column("target", target)
    weight = None if weight is None else check_column("weight", weight)
    for name, column in (("target", target), ("weight", weight)):
        if column is not None and len(column) != len(source):
            raise InvalidInput(
                f"{name} has {len(column):,} rows, but source has {len(source):,}."
            )
    check_limit("len(source)", len(source), MAX_ENTRIES // 2, "Use a subgraph.")
    table = read_attribute_table(attributes, node_ids)
    declared_nodes = None if node_ids is None else read_node_ids(node_ids)
    nodes, tails, heads = read_endpoints(source, target, declared_nodes, table)
    columns = align_attributes(table, nodes, has_order=node_ids is not None)
    weights = None
    if weight is not None:
        weights = _read_weight_column(weight, nodes.items, tails, heads)
    loop_rows = np.unique(tails[tails == heads])
    keys = _compute_keys(tails, heads)
    del tails, heads  # This and the later deletions lower the peak memory.
    keys, weights = _sort_edges(keys, weights)
    upper = _merge_duplicates(keys, weights, nodes, duplicates)
    del keys, weights
    adjacency = sparse.csr_array(upper + upper.T)
    del upper
    adjacency.data = adjacency.data.astype(np.float64, copy=False)
    return GraphArrays(nodes, adjacency, columns, loop_rows)


def _read_weight_column(
    column: Any, nodes: Sequence[Hashable], tails: Ints, heads: Ints
) -> Floats:
    weights = convert_weights(
        convert_column(column), lambda edge: (nodes[tails[edge]], nodes[heads[edge]])
    )
    check_total_weight(weights)
    return weights


def _compute_keys(tails: Ints, heads: Ints) -> Ints:
    """Pack each edge's lower row, higher row and direction bit. A loop's key is -1."""
    keys = np.minimum(tails, heads).astype(np.int64)
    keys <<= 31
    keys |= np.maximum(tails, heads)
    keys <<= 1
    keys |= tails > heads
    keys[tails == heads] = -1
    return keys


def _sort_edges(keys: Ints, weights: Floats | None) -> tuple[Ints, Floats | None]:
    """Sort `keys` in place, and return those that are not loops with their weights."""
    if weights is not None:
        weights = weights[keys.argsort()]
    keys.sort()
    loop_count = np.searchsorted(keys, 0)
    return keys[loop_count:], None if weights is None else weights[loop_count:]


def _merge_duplicates(
    keys: Ints, weights: Floats | None, nodes: Nodes, duplicates: Duplicates
) -> Csr:
    """Return the upper triangle of the adjacency matrix, from sorted edges."""
    # Counts take less memory than float weights, and cannot overflow.
    values: Any = np.ones(len(keys), np.int32) if weights is None else weights
    difference = keys[1:] ^ keys[:-1]
    is_repeat = np.zeros(len(keys) + 1, bool)
    is_repeat[1:-1] = difference <= 1
    is_reverse = (difference == 1) & (values[1:] == values[:-1])
    del difference
    # An edge that is listed exactly twice, once in each direction with one weight.
    is_reverse &= ~is_repeat[:-2] & ~is_repeat[2:]
    repeats = np.flatnonzero(is_repeat[1:-1] & ~is_reverse) + 1
    if len(repeats) and duplicates == "error":
        key = int(keys[repeats[0]])
        first, last = np.searchsorted(keys, [key & ~1, (key | 1) + 1])
        listed = "" if weights is None else f", with weights {weights[first:last][:6]}"
        raise InvalidInput(
            f"Edge {(nodes[key >> 32], nodes[key >> 1 & MAX_ENTRIES])!r} is listed "
            f'{last - first} times{listed}. Pass duplicates="sum" or duplicates="max" '
            "to merge repeated edges."
        )
    is_first = ~is_repeat[:-1]
    merged = values[is_first]
    if len(repeats):
        edges = is_first.cumsum(dtype=np.int32)[repeats] - 1
        merge = np.add if duplicates == "sum" else np.maximum
        merge.at(merged, edges, values[repeats])
    keys = keys[is_first]
    indptr = np.searchsorted(keys, np.arange(len(nodes) + 1) << 32).astype(np.int32)
    keys >>= 1
    keys &= MAX_ENTRIES
    if weights is None:
        merged = merged.astype(np.min_scalar_type(merged.max(initial=1)))
    arrays = (merged, keys.astype(np.int32), indptr)
    return sparse.csr_array(arrays, shape=(len(nodes),) * 2)
