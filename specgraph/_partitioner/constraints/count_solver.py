"""Find labels that satisfy given count bounds, ignoring the edges."""

from functools import cached_property

import numpy as np

from specgraph._partitioner import parameters
from specgraph._partitioner.constraints.cluster_sizes import (
    apportion,
)
from specgraph._partitioner.constraints.counts import CountBounds
from specgraph._partitioner.constraints.dealing import (
    assign_counts,
    solve_transportation,
)
from specgraph._partitioner.constraints.integer_program import (
    NodeClasses,
    find_nearest_counts,
)
from specgraph._partitioner.constraints.resources import Resources, build_resources
from specgraph._partitioner.constraints.table import build_bound_table
from specgraph._types import Ints


class CountSolver:
    """Finds labels for bounds that differ only in their modes and minimums."""

    def __init__(self, bounds: CountBounds, dealt_labels: Ints) -> None:
        self.bounds, self.dealt_labels = bounds, dealt_labels

    @cached_property
    def _resources(self) -> Resources:
        return build_resources(self.bounds, [])

    @cached_property
    def classes(self) -> NodeClasses:
        """The classes of nodes that have the same groups."""
        return NodeClasses(self._resources.amounts)

    def solve_program(
        self, bounds: CountBounds, labels: Ints, labeled: Ints | None
    ) -> Ints | None:
        """Find labels with counts near those of `labels`, perhaps at `labeled`."""
        cell_count = bounds.k * len(bounds.groups.sizes)
        max_count = parameters.MAX_FREE_SIZE_CELLS[bool(bounds.shares.modes.any())]
        if labeled is None and cell_count > max_count:
            return None
        resources, classes, loads = self._resources, self.classes, None
        counts = classes.count_nodes(labels, bounds.k)
        if labeled is not None:
            loads = counts @ classes.resources
            loads[:, resources.labeled] = labeled
        table = build_bound_table(bounds, [], resources)
        if (
            result := find_nearest_counts(table, classes, counts, loads).counts
        ) is None:
            return None
        labels = assign_counts(result, classes.by_node, bounds.is_major)
        return labels if bounds.is_satisfied_by(labels) else None

    def solve_at_sizes(
        self, bounds: CountBounds, labeled: Ints, attribute: int | None
    ) -> Ints | None:
        """Find labels with `labeled` nodes. One `attribute` alone is a flow problem."""
        if attribute is None:
            return self.solve_program(bounds, self.dealt_labels, labeled)
        groups, sizes = bounds.groups, labeled[:, attribute]
        is_own = groups.attributes == attribute
        lower, upper = (x[:, is_own] for x in bounds.shares.compute_limits(labeled))
        counts = solve_transportation(lower, upper, sizes, groups.sizes[is_own])
        min_sizes = np.maximum(bounds.min_sizes, sizes)
        if counts is None or min_sizes.sum() > bounds.n:
            return None
        even = np.full(bounds.k, bounds.n / bounds.k)
        unlabeled = apportion(even, bounds.n, min_sizes, bounds.max_sizes) - sizes
        counts = np.column_stack([unlabeled, counts])
        labels = assign_counts(counts, groups.codes[attribute] + 1, bounds.is_major)
        return labels if bounds.is_satisfied_by(labels) else None
