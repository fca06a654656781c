"""Bring communities within their bounds, choosing their number by modularity."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from specgraph._arrays.cluster_components import find_component_roots
from specgraph._arrays.group_bounds import GroupBounds, Groups, compute_count_limits
from specgraph._arrays.modularity import compute_label_modularity
from specgraph._partitioner.communities.merging import (
    CommunityBounds,
    merge_communities,
)
from specgraph._types import Csr, Ints
from specgraph.errors import Infeasible
from specgraph.partitioning._modularity import refine_modularity

# The ratio of successive community counts. Modularity varies slowly with the count.
_K_FACTOR = 0.8
# Enough to reach one community from 2³¹.
_MAX_ATTEMPTS = 100
# Feasible communities are refined until a round gains less modularity than this.
_MIN_GAIN = 5e-4
_MAX_ROUNDS = 6
# More feasible communities are not forced together: that gains about 1% of modularity,
# and rebalancing them can take minutes.
_MAX_FORCED_K = 1500
# Where max_size excludes every merged count, this many higher ones are tried.
_MAX_HIGHER_COUNTS = 6
# Above this many communities times groups, the first merges ignore the groups.
_MAX_GROUP_ENTRIES = 2**24
# The search for the smallest feasible size tests this many counts at most.
_MAX_SCANNED_ENTRIES = 2**17


def find_k_range(bounds: CommunityBounds, n: int) -> range:
    """Return the numbers of communities that counting allows, or raise Infeasible."""
    min_k = -(-n // bounds.max_size)
    max_k = min(n // bounds.min_size, _bound_community_count(bounds.shares, n))
    if min_k > n // bounds.min_size:
        raise Infeasible(
            f"{n} nodes cannot be divided into communities of at least "
            f"min_size={bounds.min_size} and at most max_size={bounds.max_size} nodes.",
            violated_constraints=["min_size", "max_size"],
        )
    if min_k > max_k:
        raise Infeasible(
            f"max_size={bounds.max_size} needs at least {min_k} communities, but whole "
            f"nodes meet the bounds of groups in at most {max_k}. Raise max_size or "
            "slack, or use merge_rare_groups.",
            violated_constraints=["groups", "max_size"],
        )
    return range(min_k, max_k + 1)


def _bound_community_count(shares: GroupBounds, n: int) -> int:
    """Return an upper bound on the number of communities that meet `shares`."""
    groups, max_k = shares.groups, n
    for attribute, total in enumerate(groups.labeled_counts.tolist()):
        is_own = groups.attributes == attribute
        sizes, balances = groups.sizes[is_own], shares.strict_balance[:, is_own]
        # Find the fewest labeled nodes for which every group has a valid count.
        max_count = min(total, 1 + _MAX_SCANNED_ENTRIES // len(sizes))
        counts = np.arange(1, max_count + 1)[:, None]
        lower, upper = compute_count_limits(sizes, total, counts, *balances)
        min_count = 1 + int(np.append((lower <= upper).all(axis=1), True).argmax())
        max_k = min(max_k, total // min_count, int(sizes.min()))
        if not shares.slacks[attribute]:
            max_k = min(max_k, int(np.gcd.reduce(sizes)))
    return max_k


@dataclass(frozen=True)
class BoundedSearch:
    """The search for communities of high modularity that meet `bounds`."""

    adjacency: Csr
    bounds: CommunityBounds
    k_range: range
    resolution: float
    effort: float
    rng: np.random.Generator

    def run(self, labels: Ints) -> Ints:
        """Return feasible labels, starting from unconstrained ones."""
        if (int(labels.max()) + 1) * len(self.bounds.shares.modes) > _MAX_GROUP_ENTRIES:
            no_shares = GroupBounds.make_strict(Groups([]), ())
            sizes_only = replace(self, bounds=replace(self.bounds, shares=no_shares))
            labels = sizes_only._merge(labels, self.k_range[-1])
        elif self.bounds.are_met(labels):
            is_capped = np.bincount(labels).max() == self.bounds.max_size < len(labels)
            return self._repack(labels) if is_capped else labels
        for initial_labels in self._generate_initial_labels(labels):
            if (refined := self._refine(initial_labels)) is not None:
                return self._improve(refined)
        raise Infeasible(
            f"The search found no communities of min_size={self.bounds.min_size} to "
            f"max_size={self.bounds.max_size} nodes that meet the bounds of groups, "
            "although some may exist. Raise max_size, slack or effort.",
            is_proven=False,
            violated_constraints=["groups", "max_size"],
        )

    def _generate_initial_labels(self, labels: Ints) -> Iterator[Ints]:
        """Yield ever fewer merged communities, and then more by splitting them."""
        merged = self._merge(labels, self.k_range[-1])
        k = int(merged.max()) + 1
        for _ in range(_MAX_ATTEMPTS):
            yield merged
            if merged.max() + 1 == self.k_range.start:
                break
            merged = self._merge(merged, int(_K_FACTOR * (merged.max() + 1)))
        ranks = np.argsort(np.argsort(labels, kind="stable"))
        for _ in range(_MAX_HIGHER_COUNTS):
            if k == self.k_range[-1]:
                break
            k = min(math.ceil(k / _K_FACTOR), self.k_range[-1])
            yield ranks * k // len(ranks)

    def _improve(self, labels: Ints) -> Ints:
        """Alternate merging and refinement, which cannot itself empty a community."""
        score = self._compute_score(labels)
        for _ in range(_MAX_ROUNDS):
            k = int(labels.max()) + 1
            merged = self._merge(labels, k)
            if merged.max() + 1 == k <= _MAX_FORCED_K:
                merged = self._merge(labels, int(_K_FACTOR * k))
            if (refined := self._refine(merged)) is None:
                break
            gain = self._compute_score(refined) - score
            if gain > 0:
                labels, score = refined, score + gain
            if gain < _MIN_GAIN:
                break
        return labels

    def _repack(self, labels: Ints) -> Ints:
        """Improve feasible labels in which full communities have blocked the moves."""
        k = int(self.k_range.start / _K_FACTOR)
        if (
            k > _MAX_FORCED_K
            or (refined := self._refine(self._merge(labels, k))) is None
        ):
            return labels
        refined = self._improve(refined)
        roots = find_component_roots(self.adjacency, refined)
        components = np.unique_inverse(roots).inverse_indices
        refined = components if self.bounds.are_met(components) else refined
        return max(labels, refined, key=self._compute_score)

    def _merge(self, labels: Ints, max_k: int) -> Ints:
        k_range = range(self.k_range.start, max(max_k, self.k_range.start) + 1)
        return merge_communities(
            self.adjacency, labels, self.bounds, self.resolution, k_range, self.rng
        )

    def _refine(self, labels: Ints) -> Ints | None:
        """Return the better feasible one of `labels` and their refinement, if any."""
        bounds, refined = self.bounds, None
        if labels.any():
            refined = refine_modularity(
                self.adjacency,
                labels,
                bounds.shares.groups.codes,
                bounds.shares.slacks,
                (bounds.min_size, bounds.max_size),
                self.resolution,
                self.effort,
                self.rng,
            )
        candidates = [
            x for x in (labels, refined) if x is not None and bounds.are_met(x)
        ]
        return max(candidates, key=self._compute_score, default=None)

    def _compute_score(self, labels: Ints) -> float:
        # Rounded, so that ties do not depend on the scale of the weights.
        return round(
            compute_label_modularity(self.adjacency, labels, self.resolution), 12
        )
