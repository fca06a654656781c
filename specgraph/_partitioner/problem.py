"""One partitioning problem: the graph, its objective and its constraints."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from specgraph._arrays.cuts import compute_cluster_cuts, sum_by_label
from specgraph._arrays.gap import compute_representation_gap
from specgraph._arrays.group_bounds import IGNORED
from specgraph._partitioner import parameters
from specgraph._partitioner.coarsening.levels import Level
from specgraph._partitioner.constraints.counts import CountBounds
from specgraph._partitioner.constraints.table import (
    OFFSET,
    STRICT_FORM,
    BoundTable,
)
from specgraph._partitioner.objective import (
    ClusterCost,
    SearchObjective,
    compute_cluster_cost,
)
from specgraph._types import Csr, Floats, Ints


@dataclass(frozen=True)
class Problem:
    """What the search works on. Labels are those of `base_level`.

    `base_level` is the input graph with linked nodes contracted, and perhaps renumbered
    for locality. `preprocessed_level` also contracts what is only preferred together,
    such as small components, and does not require connectivity.
    """

    base_level: Level
    preprocessed_level: Level
    objective: SearchObjective
    cost: ClusterCost
    cut_unit: float  # The cost of a typical cluster that all of its edges leave.
    counts: CountBounds
    table: BoundTable
    major_resource: int
    has_requirements: bool  # Whether there are constraints other than `counts`.
    # Labels that satisfy every constraint, if counting alone can find them.
    feasible_labels: Ints | None
    compiled: bool
    representation: Csr | None = None
    max_gap: float = np.inf  # All gaps up to this are equally good.
    max_moves: int = 0  # Applies if the levels have `origins`.
    minimizes_moves: bool = False

    @property
    def k(self) -> int:
        """The number of clusters."""
        return self.counts.k

    @property
    def mean_size(self) -> float:
        """The mean number of input nodes in a cluster."""
        return self.counts.n / self.k

    @property
    def has_small_components(self) -> bool:
        """Whether some nodes are outside the major components."""
        return self.base_level.major_sizes is not self.base_level.graph.size

    @property
    def has_groups(self) -> bool:
        """Whether any group's share is bounded."""
        return bool((self.counts.shares.modes != IGNORED).any())

    @property
    def has_distinct_clusters(self) -> bool:
        """Whether renumbering the clusters can change the violation."""
        level = self.base_level
        has_labels = level.fixed_labels is not None or level.origins is not None
        return has_labels or not self.table.is_uniform

    @property
    def is_counting_problem(self) -> bool:
        """Whether only counts are bounded, feasibly and alike for all clusters."""
        return self.feasible_labels is not None and self.table.is_uniform

    @property
    def is_dense(self) -> bool:
        """Whether the search for small graphs applies."""
        return self.is_counting_problem and not self.compiled

    @property
    def has_only_linear_bounds(self) -> bool:
        """Whether the search level has no constraint outside the table."""
        level = self.search_level
        terms = (
            level.represented,
            level.origins,
            level.fixed_labels,
            level.neighbor_bounds,
        )
        return all(x is None for x in terms)

    @property
    def has_small_tight_clusters(self) -> bool:
        """Whether the size bounds forbid most single moves, so that swaps matter."""
        limits = parameters.TIGHT_CLUSTERS
        is_small = 1 < self.mean_size <= limits.max_mean_size
        return is_small and self.counts.size_range <= limits.max_size_range

    @cached_property
    def search_level(self) -> Level:
        """`preprocessed_level` without the mass of small components."""
        level = self.preprocessed_level
        if not self.has_small_components:
            return level
        mass = level.graph.mass * (level.major_sizes > 0)
        return level._replace(graph=level.graph._replace(mass=mass))

    @cached_property
    def total_loads(self) -> Floats:
        """The amount of each resource in the whole graph."""
        level = self.preprocessed_level
        _, resources, amounts = level.resource_rows
        return sum_by_label(resources, amounts, level.resource_count)

    @cached_property
    def capacity_ratios(self) -> Floats:
        """By bound, the limits on a sum over an equal share; 0 and infinity if none."""
        table = self.table
        is_sum = table.resources == table.references
        is_sum &= self.total_loads[table.resources] > 0
        limits = table.get_coefficients(self.k)[:, :, STRICT_FORM, :, OFFSET][:, is_sum]
        totals = self.total_loads[table.resources[is_sum], None]
        ratios = np.tile([0, np.inf], (len(is_sum), 1))
        ratios[is_sum] = self.k * limits.mean(axis=0) / totals
        return ratios

    @cached_property
    def tightness(self) -> float:
        """How near the tightest bound on a sum is to an equal share, from 0 to 1."""
        lower, upper = self.capacity_ratios.T
        return float(min(max(lower.max(), 1 / upper.clip(1).min()), 1))

    @cached_property
    def effective_degree(self) -> float:
        """The mean degree in major components. Uneven weights count as fewer edges."""
        graph, is_major = self.base_level.graph, self.base_level.major_sizes > 0
        squares = float(graph.weights @ graph.weights) or 1
        evenness = graph.degree.sum() ** 2 / (squares * max(len(graph.weights), 1))
        return max(float(np.diff(graph.indptr)[is_major].mean() * evenness), 1)

    def is_fine(self, level: Level) -> bool:
        """Return whether `level` is not a result of coarsening."""
        return level.graph.n >= self.preprocessed_level.graph.n

    def compute_imbalance(self, resources: Csr, max_count: int) -> Floats:
        """Return each node's members of the largest groups, less its share of them."""
        table, totals = self.table, self.total_loads
        bounds = np.flatnonzero(table.is_share)
        bounds = bounds[np.argsort(-totals[table.resources[bounds]], kind="stable")]
        columns = np.arange(resources.shape[1])[:, None]
        counts, labeled = (
            resources @ (1.0 * (columns == x[bounds[:max_count]]))
            for x in (table.resources, table.references)
        )
        shares = counts.sum(axis=0) / np.maximum(labeled.sum(axis=0), 1)
        imbalance: Floats = (counts - labeled * shares).round(9)  # Exactly 0 if even.
        return imbalance

    def compute_gap(self, labels: Ints) -> float:
        """Return the representation gap."""
        if self.representation is None:
            return 0.0
        input_labels = labels[self.base_level.parents]
        return compute_representation_gap(self.representation, input_labels, self.k)

    def compute_excess_gap(self, labels: Ints) -> float:
        """Return how far the gap is above `max_gap`, rounding errors aside."""
        return round(max(self.compute_gap(labels) - self.max_gap, 0), 12)

    def compute_objective(self, labels: Ints) -> float:
        """Return the sum of the clusters' costs."""
        graph = self.base_level.graph
        cuts = compute_cluster_cuts(graph.adjacency(), labels, self.k)
        masses = sum_by_label(labels, graph.mass, self.k)
        return float(np.sort(compute_cluster_cost(self.cost, cuts, masses)).sum())


class Task(NamedTuple):
    """A problem, with labels to start from and labels known to be feasible."""

    problem: Problem
    initial_labels: Sequence[Ints] = ()
    feasible_labels: Sequence[Ints] = ()
    is_local: bool = False  # If so, only `initial_labels` are refined.


class CandidateSets(NamedTuple):
    """Disjoint node sets, of which some may be small true clusters."""

    sizes: Ints
    ratios: Floats  # Cut over mass.


class Solution(NamedTuple):
    """The best labels found for a problem, and the node sets seen on the way."""

    problem: Problem
    labels: Ints
    is_feasible: bool = True
    is_proven: bool = False  # If infeasible: whether all labels are.
    candidate_sets: tuple[CandidateSets, ...] = ()
