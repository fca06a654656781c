"""The mapping between the caller's nodes and row indices."""

import struct
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from operator import itemgetter
from typing import Any

import numpy as np

from specgraph._types import Ints
from specgraph.errors import InvalidInput


class Nodes:
    """Nodes in row order. A node may be any hashable, so none goes into an array.

    `items` is a range exactly when the nodes are the row indices of a matrix.
    """

    def __init__(self, items: tuple[Hashable, ...] | range) -> None:
        self.items = items

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.items)

    def __getitem__(self, row: int | np.integer[Any]) -> Any:
        return self.items[row]

    def __reduce__(self) -> tuple[Any, ...]:
        return Nodes, (self.items,)

    @cached_property
    def row_by_node(self) -> dict[Hashable, int]:
        """The row of each node."""
        return dict(zip(self.items, range(len(self)), strict=True))

    def get_nodes(self, rows: Ints) -> list[Any]:
        """Return the node of each row."""
        indices: list[int] = rows.tolist()
        if isinstance(self.items, range):
            return indices
        return list(map(self.items.__getitem__, indices))

    def find_rows(self, nodes: Iterable[Any], argument: str) -> Ints:
        """Return the rows of the nodes that the caller passed as `argument`."""
        try:
            keys = nodes if isinstance(nodes, list | tuple) else list(nodes)
            if isinstance(self.items, range):
                with suppress(struct.error, TypeError):  # A key is not an integer.
                    rows = _pack_integers(keys)
                    if not keys or 0 <= rows.min() <= rows.max() < len(self):
                        return rows
            if len(keys) > 1:  # Twice as fast as map().
                return _pack_integers(itemgetter(*keys)(self.row_by_node))
            return _pack_integers([self.row_by_node[key] for key in keys])
        except KeyError as error:
            raise create_unknown_node_error(error.args[0], argument) from None
        except TypeError as error:
            raise InvalidInput(f"{argument} must hold nodes of G: {error}.") from None

    def find_distinct_rows(self, nodes: Iterable[Any], argument: str) -> Ints:
        """Return what `find_rows` does, and reject a repeated node."""
        rows = self.find_rows(nodes, argument)
        repeated = np.flatnonzero(np.bincount(rows) > 1)
        if repeated.size:
            raise InvalidInput(
                f"Node {self[repeated[0]]!r} appears more than once in {argument}; "
                "list each node once."
            )
        return rows


def _pack_integers(values: Sequence[Any]) -> Ints:
    return np.frombuffer(struct.pack(f"{len(values)}i", *values), np.int32)


def create_unknown_node_error(node: Any, argument: str) -> InvalidInput:
    """Return the error for a node that is not in the graph."""
    return InvalidInput(
        f"{argument} has the node {node!r}, which is not in G. Use G's own nodes: 1 is "
        "not '1', a Series must be indexed by node, and a matrix's nodes are 0..n-1."
    )
