"""Match the ids of an edge table with a list of nodes and a table of attributes."""

from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from itertools import chain, filterfalse
from operator import eq
from typing import Any, NamedTuple, cast

import numpy as np

from specgraph._inputs.columns import (
    Column,
    convert_column,
    count_dimensions,
    factorize,
    find_first_indices,
    is_missing,
)
from specgraph._inputs.nodes import Nodes
from specgraph._inputs.values import align_values, check_series_index, split_mapping
from specgraph._types import Ints
from specgraph.errors import InvalidInput

_MAX_EXACT_FLOAT = 2**53


class Attribute(NamedTuple):
    """The values of one node attribute."""

    keys: tuple[Any, ...] | None  # None if the values are in node order.
    values: Column
    is_series: bool = False
    has_default_index: bool = False


type AttributeTable = dict[Hashable, Attribute]


def check_column(argument: str, values: Any) -> Any:
    """Return a one-dimensional column that supports slicing."""
    if not isinstance(values, Iterable) or isinstance(values, str | bytes | Mapping):
        description = repr(values) if isinstance(values, str) else type(values).__name__
    elif isinstance(values, Set) and argument != "nodes":
        description = "a set, which has no order"
    elif count_dimensions(values) != 1:
        description = f"an array of shape {cast('Any', values).shape}"
    else:
        is_array = hasattr(values, "__array__") or isinstance(values, list | tuple)
        return values if is_array else list(values)
    raise InvalidInput(
        f"{argument} must be a column of values, such as a list or table[name], not "
        f"{description}."
    )


def read_node_ids(node_ids: Any) -> Nodes:
    """Read the `nodes` argument."""
    codes, ids = _factorize_ids("nodes", check_column("nodes", node_ids))
    if len(ids) < len(codes):
        node = ids[np.argmax(np.bincount(codes) > 1)]
        raise InvalidInput(f"Node {node!r} appears more than once in nodes.")
    return Nodes(tuple(ids))


def read_attribute_table(attributes: Any, node_ids: Any = None) -> AttributeTable:
    """Read the `attributes` argument: a mapping, a DataFrame or an Arrow table."""
    if attributes is None:
        return {}
    if isinstance(attributes, Mapping):
        names = list(attributes)
    elif count_dimensions(attributes) == 2 and hasattr(attributes, "columns"):
        names = list(getattr(attributes, "column_names", attributes.columns))
    else:
        raise InvalidInput(
            "attributes must be a mapping from name to values, or a DataFrame indexed "
            f"by node, not {type(attributes).__name__}."
        )
    return {name: _read_attribute(name, attributes[name], node_ids) for name in names}


def _read_attribute(name: Hashable, values: Any, node_ids: Any) -> Attribute:
    if isinstance(values, Mapping):
        return Attribute(*split_mapping(values))
    values = check_column(f"attributes[{name!r}]", values)
    if not hasattr(values, "keys"):
        return Attribute(None, convert_column(values))
    # A Series with the index of the Series `nodes` is a column of the same table.
    if hasattr(node_ids, "iloc") and values.index.equals(node_ids.index):
        return Attribute(None, convert_column(values))
    is_default = type(values.index).__name__ == "RangeIndex" and not values.index.name
    return Attribute(*split_mapping(values), True, is_default)


def read_endpoints(
    source: Any, target: Any, nodes: Nodes | None, table: AttributeTable
) -> tuple[Nodes, Ints, Ints]:
    """Return the nodes, and the row of each id in `source` and in `target`.

    Without `nodes`, the keys of `table` come first, and then the other ids in order of
    first appearance, as in ``nx.from_pandas_edgelist``.
    """
    # In sequence: two hash tables at once would be the peak of the memory use.
    tails, source_ids = _factorize_ids("source", source)
    heads, target_ids = _factorize_ids("target", target)
    if nodes is not None:
        source_rows = _find_declared_rows(nodes, source_ids, "source")
        target_rows = _find_declared_rows(nodes, target_ids, "target")
        return nodes, source_rows[tails], target_rows[heads]
    source_positions = 2 * find_first_indices(tails, len(source_ids))
    target_positions = 2 * find_first_indices(heads, len(target_ids)) + 1
    order = np.concatenate([source_positions, target_positions]).argsort(kind="stable")
    edge_ids = np.fromiter(chain(source_ids, target_ids), object, len(order))[order]
    table_ids = _list_table_ids(table)
    codes, ids = factorize([*table_ids, *edge_ids.tolist()])
    rows = np.empty(len(order), np.int32)
    rows[order] = codes[len(table_ids) :]
    _check_table_ids(table, table_ids, ids[len(table_ids) :], rows)
    _check_spellings(ids, [source_ids, target_ids, table_ids])
    return Nodes(tuple(ids)), rows[tails], rows[len(source_ids) :][heads]


def align_attributes(
    table: AttributeTable, nodes: Nodes, *, has_order: bool = True
) -> dict[Hashable, Column]:
    """Return a copy of each attribute's values in row order."""
    columns: dict[Hashable, Column] = {}
    for name, (keys, values, is_series, _) in table.items():
        argument = f"attributes[{name!r}]"
        if keys is not None:
            if is_series and isinstance(nodes.items, range):
                check_series_index(keys, len(nodes), argument)
            values = align_values(nodes, keys, values, argument)
        elif not has_order and not _is_sorted(nodes):
            raise InvalidInput(
                f"{argument} has no index, so the node of each value is unknown. Pass "
                "nodes= in the same order, or a mapping from node to value."
            )
        elif len(values) != len(nodes):
            raise InvalidInput(
                f"{argument} has {len(values):,} values for {len(nodes):,} nodes."
            )
        columns[name] = values.copy()
    return columns


def _is_sorted(nodes: Nodes) -> bool:
    """Return whether first appearance and sorting give the same order."""
    try:
        return sorted(nodes) == list(nodes)
    except TypeError:
        return False


def _factorize_ids(argument: str, column: Any) -> tuple[Ints, list[Any]]:
    try:
        codes, ids = factorize(column)
    except TypeError as error:
        raise InvalidInput(
            f"Each id in {argument} must be hashable: {error}."
        ) from None
    types = set(map(type, ids))
    if types <= {int} or (types == {str} and all(map(str.strip, cast("Any", ids)))):
        return codes, ids
    for code, node in enumerate(ids):
        if is_missing(node) or (isinstance(node, str) and not node.strip()):
            problem = "is blank. Drop that row, or fill in the id"
        elif isinstance(node, float) and abs(node) >= _MAX_EXACT_FLOAT:
            problem = "is a float too large to be exact. Read the ids as text"
        else:
            continue
        row = np.argmax(codes == code)
        raise InvalidInput(f"The id {node!r} in row {row} of {argument} {problem}.")
    if types == {float} and all(map(float.is_integer, cast("Any", ids))):
        # pandas converts a column of integers that has had a blank cell to floats.
        return codes, list(map(int, cast("Any", ids)))
    return codes, [x.item() if isinstance(x, np.number | np.str_) else x for x in ids]


def _find_declared_rows(nodes: Nodes, ids: list[Any], argument: str) -> Ints:
    try:
        return nodes.find_rows(ids, argument)
    except InvalidInput:
        node = next(filterfalse(nodes.row_by_node.__contains__, ids))
    spelling = _normalize_id(node)
    for other in (other for other in nodes if _normalize_id(other) == spelling):
        raise _create_spelling_error(node, other)
    raise InvalidInput(
        f"{argument} has the id {node!r}, which is not in nodes. Add it, or drop its "
        "edges."
    )


def _list_table_ids(table: AttributeTable) -> list[Any]:
    keys = chain.from_iterable(attribute.keys or () for attribute in table.values())
    return _factorize_ids("the index of attributes", list(keys))[1]


def _check_table_ids(
    table: AttributeTable, table_ids: list[Any], other_ids: list[Any], rows: Ints
) -> None:
    """Reject a table that is evidently not indexed by the ids of the edges."""
    if not table_ids or not other_ids:
        return
    has_default_index = any(attribute.has_default_index for attribute in table.values())
    if has_default_index or rows.min() >= len(table_ids):
        raise InvalidInput(
            f"The edges have the id {other_ids[0]!r}, but the index of attributes has "
            f"ids like {table_ids[0]!r} and lacks it. Index the table by node with "
            "set_index, and give the ids of both tables one type, as with astype(str)."
        )


def _check_spellings(ids: list[Any], columns: Sequence[list[Any]]) -> None:
    """Reject two ids that differ only by padding, or by the types of their columns."""
    column_types = {frozenset(map(type, column)) for column in columns if column}
    if len(column_types) > 1:
        suspects: Iterable[Any] = ids
    elif any(str in types for types in column_types):
        texts = [node for node in ids if type(node) is str]
        if all(map(eq, texts, map(str.strip, texts), strict=True)):
            return
        suspects = texts
    else:
        return
    id_by_spelling: dict[Hashable, Any] = {}
    for node in suspects:
        other = id_by_spelling.setdefault(_normalize_id(node), node)
        if other is not node and not _share_column(node, other, column_types):
            raise _create_spelling_error(node, other)


def _share_column(node: Any, other: Any, column_types: set[frozenset[type]]) -> bool:
    """Return whether one column mixes the two ids' types, which is then deliberate."""
    pair = {type(node), type(other)}
    return len(pair) == 2 and any(pair <= types for types in column_types)


def _normalize_id(node: Any) -> Hashable:
    """Return the same value for 7, 7.0, "7" and " 7"."""
    if isinstance(node, bytes):
        node = node.decode(errors="replace")
    if isinstance(node, str):
        return node.strip()
    if isinstance(node, int | float):
        return str(int(node) if node % 1 == 0 else node)
    return cast("Hashable", node)


def _create_spelling_error(node: Any, other: Any) -> InvalidInput:
    return InvalidInput(
        f"The ids {node!r} ({type(node).__name__}) and {other!r} "
        f"({type(other).__name__}) differ only in type or white space. Convert all id "
        "columns alike, as with astype(str).str.strip(), or list both in nodes=."
    )
