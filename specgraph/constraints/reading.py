"""Read constraints against a graph, into requirements on arrays."""

import itertools
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from specgraph._arrays.cuts import build_membership_matrix
from specgraph._arrays.requirements import (
    Connectivity,
    FixedLabels,
    LinkedSets,
    NeighborCounts,
    Requirement,
    SeparatedSets,
    ValueLimits,
)
from specgraph._arrays.traversal import get_entry_rows
from specgraph._inputs import (
    Graph,
    read_node_numbers,
    read_partition,
    read_representation,
)
from specgraph._types import Csr, Floats, GraphLike
from specgraph.constraints.values import (
    CannotLink,
    Connected,
    Constraint,
    FixedNodes,
    Limit,
    MeanBounds,
    MinNeighbors,
    MustLink,
    SumBounds,
)
from specgraph.errors import InvalidInput


def list_constraints(constraints: Any) -> list[Constraint]:
    """Return the argument ``constraints``, which may be a single one, as a list."""
    is_collection = isinstance(constraints, Iterable) and not isinstance(
        constraints, str
    )
    listed = (
        list(constraints)
        if is_collection
        else [constraints] * (constraints is not None)
    )
    for each in listed:
        if not isinstance(each, Constraint):
            raise InvalidInput(
                "constraints must list objects such as sg.Connected() or "
                f'sg.SumBounds("revenue", tolerance=0.05), not {each!r}.'
            )
    return listed


def list_attribute_names(constraints: Iterable[Constraint]) -> list[str]:
    """Return the node attributes that `constraints` read."""
    return [
        x for each in constraints for x in vars(each).values() if isinstance(x, str)
    ]


def read_constraint(
    G: GraphLike,
    graph: Graph,
    constraint: Constraint,
    cluster_names: Sequence[Hashable],
) -> Requirement:
    """Return the requirement that `constraint` makes of the named clusters."""
    match constraint:
        case SumBounds() | MeanBounds():
            return _read_value_bounds(G, graph, constraint, len(cluster_names))
        case FixedNodes():
            return _read_fixed_nodes(graph, constraint, cluster_names)
        case MustLink():
            return LinkedSets(constraint, _read_sets(G, graph, constraint))
        case CannotLink():
            return SeparatedSets(constraint, _read_sets(G, graph, constraint))
        case MinNeighbors():
            return _read_min_neighbors(graph, constraint)
        case Connected():
            return Connectivity(constraint, graph.adjacency)
    raise InvalidInput(f"{constraint!r} is not one of specgraph's constraints.")


def _read_value_bounds(
    G: GraphLike, graph: Graph, bounds: SumBounds | MeanBounds, k: int
) -> ValueLimits:
    name, is_mean = type(bounds).__name__, isinstance(bounds, MeanBounds)
    values = read_node_numbers(
        G, graph.nodes, bounds.values, f"{name}.values", signed=is_mean
    )
    with np.errstate(over="ignore"):
        if not np.isfinite(np.abs(values).sum()):
            raise InvalidInput(
                f"The values of {bounds!r} overflow when added. Scale them down."
            )

    def read_limits(argument: str, limit: Limit, default: float) -> Floats:
        limits = limit if isinstance(limit, Sequence) else [limit] * k
        if len(limits) != k:
            raise InvalidInput(
                f"The {argument} of {bounds!r} has {len(limits)} numbers, but k={k}."
            )
        return np.array([default if x is None else x for x in limits], np.float64)

    lower, upper = (
        read_limits("min", bounds.min, -np.inf),
        read_limits("max", bounds.max, np.inf),
    )
    if isinstance(bounds, SumBounds) and bounds.tolerance is not None and k:
        share = values.sum() / k
        lower[:], upper[:] = (
            share * (1 - bounds.tolerance),
            share * (1 + bounds.tolerance),
        )
    return ValueLimits(bounds, values, lower, upper, is_mean)


def _read_fixed_nodes(
    graph: Graph, fixed: FixedNodes, names: Sequence[Hashable]
) -> FixedLabels:
    numbers = index_clusters(names)
    for node, cluster in fixed.assignments.items():
        if not isinstance(cluster, Hashable) or cluster not in numbers:
            raise InvalidInput(
                f"FixedNodes puts node {node!r} in cluster {cluster!r}, which is "
                f"neither a number from 0 to {len(names) - 1} nor a label of the "
                "partition."
            )
    labels = np.full(graph.n, -1, np.int32)
    rows = graph.nodes.find_rows(fixed.assignments, "FixedNodes")
    labels[rows] = [numbers[cluster] for cluster in fixed.assignments.values()]
    return FixedLabels(fixed, labels)


def index_clusters(names: Sequence[Hashable]) -> dict[Hashable, int]:
    """Return the number of each cluster, keyed by its name or else by that number."""
    numbers = range(len(names))
    return dict(zip([*numbers, *names], [*numbers, *numbers], strict=True))


def _read_sets(G: GraphLike, graph: Graph, constraint: MustLink | CannotLink) -> Csr:
    """Return the 0/1 matrix of sets by nodes."""
    sets, name = constraint.sets, type(constraint).__name__
    if not isinstance(sets, tuple):
        labelling = read_partition(
            G, graph.nodes, sets, allow_partial=True, argument=name
        )
        if not isinstance(sets, str):
            graph.nodes.find_rows(sets.keys(), name)  # type: ignore[union-attr]
            are_nodes = all(x in graph.nodes.row_by_node for x in labelling.names)
            if are_nodes and labelling.sizes.max(initial=0) == 1:
                raise InvalidInput(
                    f"No two nodes of {constraint!r} share a value, so it has no "
                    "effect. To pair each node with its value, pass the items()."
                )
        set_count = len(labelling.names)
        return build_membership_matrix(labelling.codes + 1, set_count + 1)[1:]
    rows = graph.nodes.find_rows(itertools.chain.from_iterable(sets), name)
    indptr = np.cumsum([0, *map(len, sets)])
    matrix = sparse.csr_array(
        (np.ones(len(rows), np.int32), rows.copy(), indptr), shape=(len(sets), graph.n)
    )
    matrix.sum_duplicates()
    matrix.data[:] = 1
    return matrix


def _read_min_neighbors(graph: Graph, minimum: MinNeighbors) -> NeighborCounts:
    matrix = graph.adjacency
    if minimum.graph is not None:
        matrix = read_representation(
            minimum.graph, graph.nodes, argument="MinNeighbors.graph"
        )
    is_arc = matrix.indices != get_entry_rows(matrix.indptr)
    arrays = is_arc.astype(np.int32), matrix.indices.copy(), matrix.indptr.copy()
    arcs = sparse.csr_array(arrays, shape=matrix.shape)
    arcs.eliminate_zeros()
    return NeighborCounts(
        minimum, arcs, np.minimum(np.diff(arcs.indptr), min(minimum.count, graph.n))
    )
