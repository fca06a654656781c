"""Read the coordinates at which the caller wants the nodes drawn."""

from contextlib import suppress
from typing import Any

import numpy as np

from specgraph._inputs.labels import get_attribute_names
from specgraph._inputs.nodes import Nodes
from specgraph._inputs.options import read_points
from specgraph._inputs.values import (
    get_node_attribute,
    read_node_numbers,
    read_node_values,
)
from specgraph._types import Floats, GraphLike
from specgraph.errors import InvalidInput


def read_positions(G: GraphLike, nodes: Nodes, pos: Any) -> Floats | None:
    """Return two coordinates per node, from `pos` or else from the attribute "pos".

    That attribute is ignored unless it is a position for every node, since "pos" also
    abbreviates a part of speech or a position in a team.
    """
    if pos is None:
        with suppress(InvalidInput):
            if values := get_node_attribute(G, nodes, "pos"):
                return _stack_coordinates(nodes, values)
        return None
    if len(names := get_attribute_names(pos)) == 2:
        columns = [read_node_numbers(G, nodes, name, "pos") for name in names]
        return np.column_stack(columns)
    if hasattr(pos, "iloc") and pos.ndim == 2:  # A DataFrame is matched by its index.
        indices = pos.iloc[:, :0].assign(index=range(len(pos)))["index"]
        pos = pos.to_numpy()[_match_by_node(G, nodes, indices)]
    elif isinstance(pos, str) or hasattr(pos, "keys"):
        pos = _match_by_node(G, nodes, pos)
    return _stack_coordinates(nodes, pos)


def _match_by_node(G: GraphLike, nodes: Nodes, source: Any) -> list[Any]:
    """Return the values in node order. Those of nodes that `G` lacks are ignored."""
    values = read_node_values(G, nodes, source, "pos", ignore_unknown=True)
    for node, value in zip(nodes, values, strict=True):
        if value is None:
            raise InvalidInput(
                f"pos has no position for node {node!r}. It must have one for every "
                "node, and a DataFrame must be indexed by node."
            )
    return values


def _stack_coordinates(nodes: Nodes, rows: Any) -> Floats:
    if not len(nodes):
        return np.zeros((0, 2))
    points = read_points(rows, "pos")
    if len(points) != len(nodes) or points.shape[1] < 2:
        raise InvalidInput(
            f"pos must have at least two coordinates for each of {len(nodes)} nodes, "
            f"not the shape {points.shape}."
        )
    return np.ascontiguousarray(points[:, :2])
