"""The input and the output of the partitioner."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from specgraph._arrays.cuts import compute_cluster_cuts, compute_cut_score
from specgraph._arrays.requirements import FixedLabels, Requirement, ValueLimits
from specgraph._inputs import Nodes
from specgraph._partitioner.objective import SearchObjective
from specgraph._types import Csr, Ints


class Slacks(NamedTuple):
    """The slack of the group bounds, and that of the representation gap."""

    groups: tuple[Fraction, ...]  # For each attribute.
    representation: Fraction


@dataclass(frozen=True)
class Request:
    """A validated call, to be solved at each of its `slacks`, which increase.

    `initial_labels` are to be refined; -1 is a node that has no cluster yet.
    """

    adjacency: Csr
    nodes: Nodes  # For messages.
    k: int
    objective: SearchObjective
    min_sizes: Ints
    max_sizes: Ints
    effort: float
    group_codes: Sequence[Ints]
    slacks: Sequence[Slacks]
    has_auto_min_size: bool = False
    has_auto_max_size: bool = False
    representation: Csr | None = None
    requirements: Sequence[Requirement] = ()
    initial_labels: Ints | None = None
    minimizes_moves: bool = False
    allows_rounding: bool = True
    resolution: float = 1.0

    @property
    def n(self) -> int:
        """The number of nodes."""
        return self.adjacency.shape[0]

    @property
    def has_distinct_clusters(self) -> bool:
        """Whether a bound or a fixed node refers to a cluster by its number."""
        return (
            any((x != x[0]).any() for x in (self.min_sizes, self.max_sizes))
            or any((x.labels >= 0).any() for x in self.select(FixedLabels))
            or not all(x.is_uniform for x in self.select(ValueLimits))
        )

    @property
    def size_limits(self) -> tuple[ValueLimits, ValueLimits]:
        """The size bounds, as limits on the sum of a value of 1."""
        ones, unbounded = np.broadcast_to(1.0, self.n), np.full(self.k, np.inf)
        return (
            ValueLimits("min_size", ones, 1.0 * self.min_sizes, unbounded),
            ValueLimits("max_size", ones, -unbounded, 1.0 * self.max_sizes),
        )

    def select[T: Requirement](self, requirement_type: type[T]) -> list[T]:
        """Return the requirements of one type."""
        return [x for x in self.requirements if isinstance(x, requirement_type)]

    def limits_gap(self, slacks: Slacks) -> bool:
        """Return whether the representation gap is constrained at `slacks`."""
        return self.representation is not None and slacks.representation < 1

    def compute_score(self, labels: Ints) -> float:
        """Return the objective on the caller's weights; for modularity, the cut."""
        if self.objective == "normalized" or self.objective == "ratio":
            return compute_cut_score(self.adjacency, labels, self.k, self.objective)
        cuts = compute_cluster_cuts(self.adjacency, labels, self.k)
        cuts.sort()  # So that the rounding does not depend on the clusters' numbers.
        return float(cuts.sum() / 2)


class Outcome(NamedTuple):
    """The best labels found, and what the caller should know about them."""

    labels: Ints
    rounded_groups: Ints  # Those that may be outside their strict bounds.
    is_feasible: bool = True
    is_proven: bool = False  # If infeasible: whether all labels are.
    binding_min_size: int = 0  # The automatic minimum size, if a cluster is at it.
    auto_max_size: int = 0  # The automatic maximum size, if there is one.
    disconnected_count: int = 0
