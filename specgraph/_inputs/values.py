"""Read one value per node, from an attribute, a mapping, a Series or an array."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Set
from itertools import chain, compress, repeat
from operator import contains, methodcaller
from typing import Any, cast

import networkx as nx
import numpy as np

from specgraph._inputs.columns import (
    Column,
    convert_column,
    convert_to_floats,
    convert_to_list,
    count_dimensions,
    get_element,
)
from specgraph._inputs.containers import get_graph_arrays, read_nodes
from specgraph._inputs.nodes import Nodes
from specgraph._types import Floats, GraphLike
from specgraph.errors import InvalidInput

_BOOLEAN_TYPES = frozenset({bool, np.bool_})


def read_node_column(
    G: GraphLike,
    nodes: Nodes,
    source: Any,
    argument: str,
    *,
    ignore_unknown: bool = False,
) -> Column:
    """Return one value per node in row order, with None where `source` has none.

    A list of node sets gives each node the index of its set. The result may be the
    caller's own array: never write to it.
    """
    if isinstance(source, str):
        return _read_attribute(G, nodes, source, argument)
    if getattr(source, "_nodes", None) is not None and hasattr(source, "labels"):
        # A Partition, which this layer cannot import.
        keys, labels = source._nodes.items, source.labels
        return align_values(nodes, keys, labels, argument, ignore_unknown)
    if not isinstance(source, Iterable) or count_dimensions(source) != 1:
        shape = f" of shape {source.shape}" if hasattr(source, "shape") else ""
        raise _create_form_error(argument, f"{type(source).__name__}{shape}")
    if hasattr(source, "keys"):
        keys, values = split_mapping(source)
        if isinstance(nodes.items, range) and not isinstance(source, Mapping):
            check_series_index(keys, len(nodes), argument)
        return align_values(nodes, keys, values, argument, ignore_unknown)
    values = convert_column(source)
    if isinstance(values, list) and values:
        if all(isinstance(x, Set | list | range | np.ndarray) for x in values):
            return _read_node_sets(nodes, values, argument, ignore_unknown)
        if all(hasattr(x, "keys") for x in values) and len(values) != len(nodes):
            raise _create_form_error(argument, f"a list of {type(values[0]).__name__}")
    if len(values) != len(nodes):
        raise InvalidInput(
            f"{argument} has {len(values)} labels for {len(nodes)} nodes. Give one "
            "label per node, or the members of each as a set."
        )
    return values


def read_node_values(
    G: GraphLike,
    nodes: Nodes,
    source: Any,
    argument: str,
    *,
    ignore_unknown: bool = False,
) -> list[Any]:
    """Return the result of `read_node_column` as a list."""
    return convert_to_list(
        read_node_column(G, nodes, source, argument, ignore_unknown=ignore_unknown)
    )


def read_node_numbers(
    G: GraphLike, nodes: Nodes, source: Any, argument: str, *, signed: bool = True
) -> Floats:
    """Read one finite number per node, which may be negative only if `signed`."""
    values = read_node_column(G, nodes, source, argument)
    numbers = convert_to_floats(values).copy()
    is_valid = np.isfinite(numbers) & (signed | (numbers >= 0))
    if not is_valid.all():
        row = int(np.argmin(is_valid))
        name = f"{argument}={source!r}" if isinstance(source, str) else argument
        raise InvalidInput(
            f"{name} has {get_element(values, row)!r} for node {nodes[row]!r}, but "
            f"needs a finite{'' if signed else ', non-negative'} number for every node."
        )
    return numbers


def get_node_attribute(G: GraphLike, nodes: Nodes, name: str) -> list[Any] | None:
    """Return an attribute's values in row order, or None if no node has it."""
    values = _find_attribute(G, nodes, name)
    return None if values is None else convert_to_list(values)


def read_node_attributes(G: GraphLike, nodes: Nodes) -> dict[Hashable, Column]:
    """Return the values of every node attribute, in row order."""
    columns = {name: _find_attribute(G, nodes, name) for name in _list_attributes(G)}
    return {name: values for name, values in columns.items() if values is not None}


def expand_mask(G: GraphLike, selection: Any, argument: str) -> Any:
    """Return the nodes that a boolean mask selects, or else `selection`'s elements."""
    if not isinstance(selection, Iterable) or isinstance(selection, str | Set):
        return selection
    if count_dimensions(selection) != 1:
        raise InvalidInput(
            f"{argument} must be a collection of nodes or a boolean mask, not an array "
            f"of shape {cast('Any', selection).shape}."
        )
    if isinstance(selection, Iterator):
        selection = list(selection)
    is_mapping = isinstance(selection, Mapping)
    values = convert_to_list(selection.values() if is_mapping else selection)
    types = set(map(type, values))
    if not types & _BOOLEAN_TYPES or (is_mapping and types - _BOOLEAN_TYPES):
        return selection if is_mapping else values
    nodes = read_nodes(G, directed=True)
    if not _BOOLEAN_TYPES.isdisjoint(map(type, nodes)):
        return selection
    if not hasattr(selection, "keys") and len(values) != len(nodes):
        raise InvalidInput(
            f"{argument} is a boolean mask of length {len(values)}, but G has "
            f"{len(nodes)} nodes."
        )
    if types - _BOOLEAN_TYPES:
        raise InvalidInput(
            f"{argument} mixes booleans with other values. Pass either nodes, or a "
            "mask with no missing entry."
        )
    return list(compress(nodes, read_node_column(G, nodes, selection, argument)))


def split_mapping(source: Any) -> tuple[tuple[Any, ...], Column]:
    """Return the keys and the values of a mapping or a pandas Series."""
    # The `values` of a Series is an array, not a method.
    values = source.values() if callable(source.values) else source
    return tuple(convert_to_list(source.keys())), convert_column(values)


def align_values(
    nodes: Nodes,
    keys: tuple[Any, ...] | range,
    values: Column,
    argument: str,
    ignore_unknown: bool = False,
) -> Column:
    """Put the value of each node in `keys` at its row, and None at the other rows."""
    if keys is nodes.items or keys == nodes.items:
        return values
    array = np.fromiter(values, object) if isinstance(values, list) else values
    if ignore_unknown:
        is_known = np.fromiter(map(nodes.row_by_node.__contains__, keys), bool)
        keys, array = tuple(compress(keys, is_known.tobytes())), array[is_known]
    rows = nodes.find_distinct_rows(keys, argument)
    is_complete = len(rows) == len(nodes)
    aligned = np.empty(len(nodes), array.dtype if is_complete else object)
    aligned[rows] = array
    return convert_to_list(aligned) if aligned.dtype == object else aligned


def _read_node_sets(
    nodes: Nodes, sets: list[Any], argument: str, ignore_unknown: bool
) -> Column:
    if any(count_dimensions(members) != 1 for members in sets) or (
        len(sets) > 1 and len(nodes) > 1 and all(len(x) == len(nodes) for x in sets)
    ):
        raise _create_form_error(argument, f"{len(sets)} sequences of labels")
    labels = np.arange(len(sets)).repeat(list(map(len, sets)))
    keys = tuple(chain.from_iterable(map(convert_to_list, sets)))
    return align_values(nodes, keys, labels, argument, ignore_unknown)


def _create_form_error(argument: str, description: str) -> InvalidInput:
    advice = (
        " For several attributes, pass their names: set each with "
        "nx.set_node_attributes, or with attributes= of sg.ArrayGraph."
    )
    return InvalidInput(
        f"{argument} must be an attribute name, a mapping from node to label, a list "
        f"of node sets or one label per node, not {description}."
        f"{advice if argument == 'groups' else ''}"
    )


def check_series_index(index: tuple[Any, ...], row_count: int, argument: str) -> None:
    """Reject an index that might hold either row indices or the original node ids."""
    if index != tuple(range(row_count)):
        raise InvalidInput(
            f"{argument} is a Series whose index is not 0..{row_count - 1} in order, "
            "and G is a matrix, which has no node names. Pass its .to_numpy() if its "
            "values are in row order, or its .sort_index() if its index holds rows."
        )


def _read_attribute(G: GraphLike, nodes: Nodes, name: str, argument: str) -> Column:
    if (values := _find_attribute(G, nodes, name)) is not None:
        return values
    advice = "To give the labels themselves, pass a NumPy array or a dict."
    if not isinstance(G, nx.Graph) and not get_graph_arrays(G):
        raise InvalidInput(
            f"{argument} names the attribute {name!r}, but a matrix has none. {advice}"
        )
    if not len(nodes):
        return []
    names = _list_attributes(G) or "no attributes"
    raise InvalidInput(
        f"No node has the attribute {name!r}; the nodes have {names}. {advice}"
    )


def _find_attribute(G: Any, nodes: Nodes, name: Hashable) -> Column | None:
    if isinstance(G, nx.Graph):
        data = list(map(cast("Any", G)._node.__getitem__, nodes))
        if any(map(contains, data, repeat(name), strict=False)):
            return list(map(methodcaller("get", name), data))
    elif (arrays := get_graph_arrays(G)) and name in arrays.attributes:
        keys, values = arrays.nodes.items, arrays.attributes[name]
        return align_values(nodes, keys, values, "G", ignore_unknown=True)
    return None


def _list_attributes(G: GraphLike) -> list[Hashable]:
    if isinstance(G, nx.Graph):
        return list(dict.fromkeys(chain.from_iterable(G.nodes.values())))
    arrays = get_graph_arrays(G)
    return list(arrays.attributes) if arrays else []
