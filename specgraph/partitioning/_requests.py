"""Validate the arguments of a partitioning call, and turn them into a request."""

from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from specgraph._arrays.requirements import MoveLimit, SeparatedSets, ValueLimits
from specgraph._inputs import (
    Graph,
    Labelling,
    check_choice,
    check_limit,
    read_fraction,
    read_groups,
    read_integer,
    read_number,
    read_partition,
    read_representation,
    read_slacks,
)
from specgraph._partitioner import Request, Slacks
from specgraph._types import (
    GraphLike,
    Ints,
    LabelsLike,
    Missing,
    PartitionObjective,
    Slack,
)
from specgraph.constraints import Constraint
from specgraph.constraints.reading import read_constraint
from specgraph.errors import InvalidInput

type Size = int | Sequence[int]

_MAX_EFFORT = 1000
# The search keeps a few numbers for each of these entries, about 2 GB in all.
_MAX_GROUP_ENTRIES = 2**24
_MAX_REPRESENTATION_ENTRIES = 2**27
_MAX_CONFLICT_PAIRS = 2**25


class Call(NamedTuple):
    """A request, with the names that its results need."""

    request: Request
    labellings: list[Labelling]
    # None if the clusters are to be numbered by size.
    cluster_names: Sequence[Hashable] | None


def read_call(
    G: GraphLike,
    graph: Graph,
    *,
    objective: PartitionObjective,
    min_size: Size | str,
    max_size: Size | None,
    constraints: list[Constraint],
    effort: float,
    k: Any = None,
    groups: LabelsLike | None = None,
    slack: Slack = 1,
    representation: GraphLike | None = None,
    representation_slack: float = 1,
    missing: Missing = "error",
    **refinement: Any,
) -> Call:
    """Validate the arguments. `refinement` has those of `refine_partition` alone."""
    initial = None
    if refinement:
        allow_partial = refinement["allow_partial"]
        initial = _read_initial_partition(
            G, graph, refinement["partition"], allow_partial
        )
        k = len(initial.names)
    k = read_integer("k", k, 1, graph.n)
    check_choice("objective", objective, PartitionObjective)
    labellings = read_groups(G, graph.nodes, groups, missing, optional=True)
    group_count = sum(len(x.names) for x in labellings)
    check_limit(
        f"k={k} * group_count={group_count}",
        k * group_count,
        _MAX_GROUP_ENTRIES,
        "Reduce either.",
    )
    if representation is not None:
        quantity = f"With a representation graph, k={k} * n={graph.n}"
        check_limit(quantity, k * graph.n, _MAX_REPRESENTATION_ENTRIES, "Reduce k.")
    names = range(k) if initial is None else initial.names
    requirements = [read_constraint(G, graph, x, names) for x in constraints]
    for separated in (x for x in requirements if isinstance(x, SeparatedSets)):
        sizes = np.diff(separated.sets.indptr).astype(np.int64)
        if sizes.max(initial=0) <= k:  # A larger set is reported as infeasible.
            quantity, count = (
                "The number of pairs in CannotLink",
                int(sizes @ (sizes - 1)) // 2,
            )
            check_limit(quantity, count, _MAX_CONFLICT_PAIRS, "Use smaller sets.")
    max_moves = refinement.get("max_moves")
    minimizes_moves = isinstance(max_moves, str) and max_moves == "min"
    if initial is not None and max_moves is not None and not minimizes_moves:
        limit = read_integer('max_moves (or "min")', max_moves, 0)
        requirements.append(MoveLimit("max_moves", initial.codes, min(limit, graph.n)))
    is_auto = isinstance(min_size, str) and min_size == "auto"
    has_upper_bound = max_size is not None or any(
        isinstance(x, ValueLimits) and not x.is_mean and np.isfinite(x.upper).any()
        for x in requirements
    )
    request = Request(
        graph.adjacency,
        graph.nodes,
        k,
        objective,
        _read_sizes('min_size (or "auto")', 1 if is_auto else min_size, k, 2**40),
        _read_sizes("max_size", graph.n if max_size is None else max_size, k, graph.n),
        read_number("effort", effort, 0, _MAX_EFFORT, above=True),
        [x.codes for x in labellings],
        [
            Slacks(
                read_slacks(slack, labellings),
                read_fraction("representation_slack", representation_slack),
            )
        ],
        has_auto_min_size=is_auto and objective != "edge",
        has_auto_max_size=objective == "edge" and not has_upper_bound,
        representation=None
        if representation is None
        else read_representation(representation, graph.nodes),
        requirements=requirements,
        initial_labels=None if initial is None else initial.codes,
        minimizes_moves=minimizes_moves,
    )
    keeps_numbers = (
        initial is not None
        or request.has_distinct_clusters
        or any(map(_is_sequence, (min_size, max_size)))
        or any(
            _is_sequence(getattr(x, side, None))
            for x in constraints
            for side in ("min", "max")
        )
    )
    return Call(request, labellings, names if keeps_numbers else None)


def _read_initial_partition(
    G: GraphLike, graph: Graph, partition: LabelsLike, allow_partial: bool
) -> Labelling:
    read = partial(read_partition, G, graph.nodes, partition, sort_integers=False)
    try:
        initial = read(allow_partial=allow_partial)
    except InvalidInput as error:
        with suppress(InvalidInput):
            if read(allow_partial=True).names:
                error.args = (
                    f"{error} If nodes have joined or left, pass allow_partial=True.",
                )
        raise
    if graph.n and not initial.names:
        raise InvalidInput(
            "partition assigns no node of G to a cluster. Use G's own nodes."
        )
    return initial


def _is_sequence(value: object) -> bool:
    is_ordered = isinstance(value, Iterable) and not isinstance(
        value, str | Mapping | Set
    )
    return is_ordered and getattr(value, "ndim", 1) > 0


def _read_sizes(name: str, sizes: Any, k: int, cap: int) -> Ints:
    """Return a size for each cluster, lowered to `cap`."""
    if not _is_sequence(sizes):
        return np.full(k, min(read_integer(name, sizes, 1), cap))
    numbers = [min(read_integer(f"Each of {name}", x, 1), cap) for x in sizes]
    if len(numbers) != k:
        raise InvalidInput(f"{name} has {len(numbers)} numbers, but k={k}.")
    return np.array(numbers)


def require_fairness(groups: object, representation: object, function: str) -> None:
    """Refuse a call that has neither `groups` nor `representation`."""
    if groups is None and representation is None:
        raise InvalidInput(
            f"{function} needs groups, representation or both. For a partition with "
            "neither, use spectral_partition."
        )
