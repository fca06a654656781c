"""Merge communities towards their bounds, at the least loss of modularity."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from specgraph._arrays.cuts import build_membership_matrix
from specgraph._arrays.group_bounds import GroupBounds
from specgraph._arrays.quotient import build_quotient_graph
from specgraph._runtime import checkpoint
from specgraph._types import Csr, Floats, Ints

# The cut, in mean degrees, that each node of violation will cost. It is low because
# refinement moves the cheapest nodes, and can merge communities but never split one.
_VIOLATION_COST = 0.05
# A round merges at most this fraction of the communities, so that it stays near greedy.
# After one that merges less than the minimum, the rest is left to refinement.
_ROUND_FRACTION = 0.2
_MIN_ROUND_FRACTION = 0.01
_MAX_ROUNDS = 300
# The candidates are adjacent pairs, and about this many random ones.
_RANDOM_PAIR_COUNT = 10_000
_MIN_RANDOM_PARTNERS = 4
# The most group counts in one array.
_MAX_COUNT_ENTRIES = 2**22


@dataclass(frozen=True)
class CommunityBounds:
    """The bounds that every community must meet."""

    shares: GroupBounds
    min_size: int
    max_size: int

    def compute_loads(self, labels: Ints, k: int) -> Ints:
        """Return a row per community: its size, labeled counts and group counts."""
        counts, labeled_counts = self.shares.groups.count_members(labels, k)
        return np.column_stack(
            [np.bincount(labels, minlength=k), labeled_counts, counts]
        )

    def compute_violations(self, loads: Ints) -> Ints:
        """Return the number of nodes by which each row of `loads` misses the bounds."""
        attribute_count = len(self.shares.slacks)
        sizes, labeled_counts, counts = np.split(
            loads, [1, 1 + attribute_count], axis=1
        )
        violations: Ints = abs(sizes - sizes.clip(self.min_size, self.max_size))[:, 0]
        if counts.size:
            # A community without labeled nodes lacks one of each group.
            lower, upper = self.shares.compute_limits(np.maximum(labeled_counts, 1))
            violations += np.maximum(lower - counts, 0).sum(axis=1)
            violations += np.maximum(counts - upper, 0).sum(axis=1)
        return violations

    def are_met(self, labels: Ints) -> bool:
        """Return whether every community meets the bounds."""
        loads = self.compute_loads(labels, int(labels.max()) + 1)
        return not self.compute_violations(loads).any()


def merge_communities(
    adjacency: Csr,
    labels: Ints,
    bounds: CommunityBounds,
    resolution: float,
    k_range: range,
    rng: np.random.Generator,
) -> Ints:
    """Merge while that pays or the count is above `k_range`, but not below `k_range`.

    A merge pays if it removes more violation than it loses modularity.
    """
    k = int(labels.max()) + 1
    quotient = build_quotient_graph(adjacency, labels, k)
    total_volume = quotient.sum() or 1.0
    quotient.data /= total_volume
    loads = bounds.compute_loads(labels, k)
    parents: Ints = np.arange(k)
    for _ in range(_MAX_ROUNDS):
        if k <= k_range.start:
            break
        checkpoint()
        first, second, weights = _list_pairs(quotient, rng)
        volumes = quotient.sum(axis=1)
        gains = weights - resolution * volumes[first] * volumes[second]
        reductions = _compute_reductions(bounds, loads, first, second)
        gains += _VIOLATION_COST / len(labels) * reductions
        # No gain reaches 1, so max_size is exceeded only if `k_range` requires it.
        gains -= loads[first, 0] + loads[second, 0] > bounds.max_size
        required_count = k - k_range[-1]
        order = np.argsort(-gains, kind="stable")
        order = order if required_count > 0 else order[gains[order] > 0]
        if not len(order):
            break
        limit = min(max(int(_ROUND_FRACTION * k), 1), k - k_range.start)
        limit = min(limit, required_count) if required_count > 0 else limit
        round_parents = _match_pairs(first[order], second[order], k, limit)
        previous_k, k = k, int(round_parents.max()) + 1
        parents = round_parents[parents]
        if k in k_range and previous_k - k < _MIN_ROUND_FRACTION * k:
            break
        quotient = build_quotient_graph(quotient, round_parents, k)
        loads = build_membership_matrix(round_parents, k) @ loads
    return parents[labels]


def _list_pairs(quotient: Csr, rng: np.random.Generator) -> tuple[Ints, Ints, Floats]:
    """Return the two communities of each candidate merge, and the weight between."""
    k = quotient.shape[0]
    cycle, edges = rng.permutation(k), quotient.tocoo()
    partner_count = max(_RANDOM_PAIR_COUNT // k, _MIN_RANDOM_PARTNERS)
    offsets = np.arange(1, min(partner_count, k // 2) + 1)
    partners = cycle[(np.arange(k)[:, None] + offsets) % k].ravel()
    owners = cycle.repeat(len(offsets))
    ends = np.array([np.minimum(owners, partners), np.maximum(owners, partners)])
    is_upper = edges.row < edges.col
    rows, columns = np.hstack([ends, np.array(edges.coords)[:, is_upper]])
    weights = np.append(np.zeros(len(partners)), edges.data[is_upper])
    pairs = sparse.csr_array((weights, (rows, columns)), (k, k)).tocoo()
    return pairs.row, pairs.col, pairs.data


def _compute_reductions(
    bounds: CommunityBounds, loads: Ints, first: Ints, second: Ints
) -> Ints:
    """Return the violation that merging each pair would remove."""
    violations = bounds.compute_violations(loads)
    reductions = violations[first] + violations[second]
    batch_size = 1 + _MAX_COUNT_ENTRIES // loads.shape[1]
    for start in range(0, len(first), batch_size):
        batch = slice(start, start + batch_size)
        merged_loads = loads[first[batch]] + loads[second[batch]]
        reductions[batch] -= bounds.compute_violations(merged_loads)
    return reductions


def _match_pairs(first: Ints, second: Ints, k: int, limit: int) -> Ints:
    """Merge the first `limit` disjoint pairs, and return consecutive labels."""
    partners: dict[int, int] = {}
    for a, b in zip(memoryview(first), memoryview(second), strict=True):
        if a not in partners and b not in partners:
            partners[a] = partners[b] = a
            if len(partners) == 2 * limit:
                break
    roots = np.arange(k)
    roots[list(partners)] = list(partners.values())
    return np.unique_inverse(roots).inverse_indices
