"""Choose cluster sizes at which the fewest groups must be rounded, and the least.

All of this is about necessary conditions, which each group must meet by itself.
"""

import itertools
from typing import NamedTuple

import numpy as np

from specgraph._arrays.group_bounds import compute_count_limits
from specgraph._partitioner import parameters
from specgraph._types import Bools, Floats, Ints

# Balances are compared as multiples of its reciprocal.
BALANCE_DENOMINATOR = 1000


class GroupSet(NamedTuple):
    """Groups that are shares of the same `total` nodes."""

    sizes: Ints
    total: int
    strict_balance: Ints  # The numerators and the denominators.

    def compute_limits(self, cluster_sizes: Ints) -> tuple[Ints, Ints]:
        """Return the strict limits, with a new last axis for the groups."""
        return compute_count_limits(
            self.sizes, self.total, cluster_sizes[..., None], *self.strict_balance
        )

    def compute_shortfall(
        self, lower_sums: Ints, upper_sums: Ints, overlaps: Ints
    ) -> Ints:
        """Return the nodes by which each group misses limits summed over clusters."""
        excess = np.maximum(lower_sums - self.sizes, self.sizes - upper_sums)
        shortfall: Ints = excess.clip(0) + overlaps
        return shortfall

    def mark_unattainable(self, lower: Ints, upper: Ints) -> Bools:
        """Mark the groups that cannot meet limits by cluster and group."""
        overlaps = (lower > upper).sum(axis=-2)
        return (
            self.compute_shortfall(lower.sum(axis=-2), upper.sum(axis=-2), overlaps) > 0
        )

    def compute_max_balance(self, cluster_sizes: Ints, is_rounded: Bools) -> Ints:
        """Return for each row an upper bound on the rounded groups' lowest balance."""
        balances = np.zeros(len(cluster_sizes), np.int64)
        for bit in reversed(range(BALANCE_DENOMINATOR.bit_length())):
            trial = np.minimum(balances + 2**bit, BALANCE_DENOMINATOR)
            limits = compute_count_limits(
                self.sizes, self.total, cluster_sizes[..., None],
                trial[:, None, None], BALANCE_DENOMINATOR,
            )  # fmt: skip
            fails = (self.mark_unattainable(*limits) & is_rounded).any(axis=1)
            balances = np.where(fails, balances, trial)
        return balances


def apportion(
    targets: Floats, total: int, lower: Ints | int, upper: Ints | int
) -> Ints:
    """Round `targets` to integers from `lower` to `upper` that add up to `total`."""
    parts = np.clip(np.rint(targets), lower, upper).astype(np.int64)
    for _ in range(abs(total - parts.sum())):
        remainder = total - parts.sum()
        step = np.sign(remainder)
        room = np.abs((upper if step > 0 else lower) - parts)
        free = np.flatnonzero(room)
        if not (step and len(free)):
            break
        nearest = free[np.argsort(step * (parts - targets)[free], kind="stable")]
        nearest = nearest[: abs(remainder)]
        parts[nearest] += step * np.minimum(
            room[nearest], abs(remainder) // len(nearest)
        )
    return parts


def enumerate_sizes(
    total: int, lower: Ints, upper: Ints, max_count: int
) -> Ints | None:
    """Return all size vectors as rows, or None if there are over `max_count`.

    If all clusters have the same bounds, only the sorted vectors are listed.
    """
    k, is_uniform = len(lower), not (np.ptp(lower) or np.ptp(upper))
    rows = np.zeros((1, 0), np.int64)
    for cluster in range(k):
        remaining = total - rows.sum(axis=1)
        first = np.maximum(lower[cluster], remaining - upper[cluster + 1 :].sum())
        last = np.minimum(upper[cluster], remaining - lower[cluster + 1 :].sum())
        if is_uniform:
            first = np.maximum(first, rows[:, -1] if cluster else 0)
            last = np.minimum(last, remaining // (k - cluster))
        counts = (last - first + 1).clip(0)
        if counts.sum() > max_count:
            return None
        offsets = np.arange(counts.sum()) - (counts.cumsum() - counts).repeat(counts)
        rows = np.column_stack(
            [rows.repeat(counts, axis=0), first.repeat(counts) + offsets]
        )
    return rows


def search_sizes(groups: GroupSet, sizes: Ints, lower: Ints, upper: Ints) -> Ints:
    """Return the size vectors that a descent from `sizes` visits.

    Each step moves any number of nodes between two clusters, so that fewer groups miss
    their limits, or else miss them by less.
    """
    k, sizes, path = len(sizes), sizes.copy(), [sizes]
    radius = max(parameters.SIZE_SEARCH.cells_per_step // (2 * len(groups.sizes)), 1)

    def summarize(cluster_sizes: Ints) -> Ints:
        low, high = groups.compute_limits(cluster_sizes)
        return np.array([low, high, (low - high).clip(0)]).sum(axis=-2)

    sums, stalled_count = summarize(sizes), 0
    pairs = (
        (i, (i + d) % k)
        for d in itertools.cycle(range(1, k // 2 + 1))
        for i in range(k)
    )
    for pair in map(list, itertools.islice(pairs, parameters.SIZE_SEARCH.step_count)):
        decrease, increase = (sizes - lower)[pair], (upper - sizes)[pair]
        amounts = np.arange(
            -min(decrease[0], increase[1], radius),
            min(increase[0], decrease[1], radius) + 1,
        )
        trials = sizes[pair] + amounts[:, None] * [1, -1]
        trial_sums = (sums - summarize(sizes[pair]))[:, None] + summarize(trials)
        shortfall = groups.compute_shortfall(*trial_sums)
        missed_counts = np.count_nonzero(shortfall, axis=1)
        best = np.lexsort((np.abs(amounts), shortfall.sum(axis=1), missed_counts))[0]
        stalled_count = 0 if amounts[best] else stalled_count + 1
        if amounts[best]:
            sizes[pair], sums = trials[best], trial_sums[:, best]
            path.append(sizes.copy())
        if not missed_counts[best] or stalled_count >= k * (k // 2):
            break
    return np.array(path)
