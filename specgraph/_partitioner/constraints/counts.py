"""The constraints that depend only on node counts, and their exact test."""

from dataclasses import dataclass

import numpy as np

from specgraph._arrays.group_bounds import STRICT, GroupBounds, Groups
from specgraph._types import Bools, Floats, Ints


@dataclass(frozen=True)
class CountBounds:
    """Bounds on the sizes and the groups of the clusters.

    Each cluster has at least `auto_min_size` nodes that are in major components, and
    `min_labeled` nodes that have a group, for each attribute.
    """

    min_sizes: Ints
    max_sizes: Ints
    is_major: Bools
    auto_min_size: int
    shares: GroupBounds
    min_labeled: Ints

    @property
    def k(self) -> int:
        """The number of clusters."""
        return len(self.min_sizes)

    @property
    def n(self) -> int:
        """The number of nodes."""
        return len(self.is_major)

    @property
    def groups(self) -> Groups:
        """The groups that `shares` bounds."""
        return self.shares.groups

    @property
    def smallest_size(self) -> int:
        """The fewest nodes that any cluster may have."""
        return max(int(self.min_sizes.min()), self.auto_min_size)

    @property
    def is_uniform(self) -> bool:
        """Whether all clusters have the same size bounds."""
        return all((x == x[0]).all() for x in (self.min_sizes, self.max_sizes))

    @property
    def size_range(self) -> int:
        """By how many nodes a cluster's size can vary, given those of the others."""
        surplus, room = self.n - self.min_sizes.sum(), self.max_sizes.sum() - self.n
        return int(min((self.max_sizes - self.min_sizes).max(), surplus, room))

    def compute_labeled_range(self) -> tuple[Floats, Floats]:
        """Return by attribute the fewest and most labeled nodes of a cluster.

        A cluster with any needs a member of every strict group. That implies limits
        which the search would otherwise meet only as violations of many shares.
        """
        groups, lower = self.groups, 1.0 * self.min_labeled
        upper = np.full(len(lower), np.inf)
        has_labeled = (self.min_labeled > 0) | (groups.labeled_counts == self.n)
        is_present = (self.shares.modes == STRICT) & has_labeled[groups.attributes]
        sizes, attributes = groups.sizes[is_present], groups.attributes[is_present]
        balances = np.divide(*self.shares.strict_balance)[is_present].astype(np.float64)
        per_member = groups.totals[is_present] / sizes
        np.maximum.at(lower, attributes, np.ceil(per_member * balances - 1e-6))
        largest = per_member * (sizes - self.k + 1) / balances
        np.minimum.at(upper, attributes, np.floor(largest + 1e-6))
        return lower, upper

    def count_major_nodes(self, labels: Ints) -> Ints:
        """Count each cluster's nodes that are in major components."""
        return np.bincount(labels[self.is_major], minlength=self.k)

    def is_satisfied_by(self, labels: Ints) -> bool:
        """Test `labels` in exact arithmetic."""
        sizes = np.bincount(labels, minlength=self.k)
        if (sizes < self.min_sizes).any() or (sizes > self.max_sizes).any():
            return False
        if self.auto_min_size and (
            self.count_major_nodes(labels).min() < self.auto_min_size
        ):
            return False
        if not self.groups.codes:
            return True
        counts, labeled = self.groups.count_members(labels, self.k)
        violations = self.shares.mark_violations(counts, labeled)
        return not (violations.any() or (labeled < self.min_labeled).any())
