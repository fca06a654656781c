"""Round as few groups as whole nodes allow, and then as little as possible."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from specgraph._arrays.group_bounds import FREELY_ROUNDED, ROUNDED, STRICT
from specgraph._partitioner import parameters
from specgraph._partitioner.constraints.cluster_sizes import (
    BALANCE_DENOMINATOR,
    GroupSet,
    apportion,
    enumerate_sizes,
    search_sizes,
)
from specgraph._partitioner.constraints.count_solver import CountSolver
from specgraph._partitioner.constraints.counts import CountBounds
from specgraph._types import Bools, Ints


class Rounding(NamedTuple):
    """Bounds, and labels that satisfy them."""

    bounds: CountBounds
    labels: Ints

    @property
    def rounded_count(self) -> int:
        """The number of rounded groups."""
        return int(self.bounds.shares.is_rounded.sum())


class _Trial(NamedTuple):
    """Each cluster's labeled nodes by attribute, and the groups to round there."""

    labeled: Ints
    is_rounded: Bools
    max_balance: int


def set_modes(
    bounds: CountBounds, mask: Bools, mode: int, balance: int = 0
) -> CountBounds:
    """Return `bounds` with the strict groups of `mask` in another mode."""
    shares = bounds.shares
    modes = np.where(mask & (shares.modes == STRICT), mode, shares.modes)
    min_balance = Fraction(balance, BALANCE_DENOMINATOR) or shares.min_balance
    return replace(bounds, shares=replace(shares, modes=modes, min_balance=min_balance))


def round_groups(
    solver: CountSolver, bounds: CountBounds, attributes: list[int], min_fraction: float
) -> Rounding | None:
    """Return the least rounding of the groups of `attributes` that was found feasible.

    Clusters keep `min_fraction` of the nodes, unless that takes more rounded groups.
    """
    bounds = set_modes(bounds, bounds.groups.sizes < bounds.k, FREELY_ROUNDED)
    if bounds.is_satisfied_by(solver.dealt_labels):
        return Rounding(bounds, solver.dealt_labels)
    rare_count = bounds.shares.is_rounded.sum()
    best, search = None, _RoundingSearch(solver, bounds, attributes)
    for fraction in dict.fromkeys([min_fraction, 0.0]):
        result = search.find_rounding(fraction, best)
        if result and (not best or result.rounded_count < best.rounded_count):
            best = result
        if best and best.rounded_count == rare_count:
            return best
    labels = None
    # At a slack of 0 only the multiples of one unit can do, and they were tried.
    is_decided = search.is_exhaustive or not any(
        bounds.shares.slacks[x] for x in attributes
    )
    if not is_decided:
        labels = solver.solve_program(bounds, solver.dealt_labels, None)
    return best if labels is None else Rounding(bounds, labels)


class _RoundingSearch:
    """Tries cluster sizes and sets of rounded groups, the most promising first."""

    def __init__(
        self, solver: CountSolver, bounds: CountBounds, attributes: list[int]
    ) -> None:
        self.solver, self.bounds, self.attributes = solver, bounds, attributes
        self.is_strict: Bools = bounds.shares.modes == STRICT
        self.is_exhaustive = False
        # A balance this near to the strict one is not worth pinning the sizes for.
        slack = max((bounds.shares.slacks[x] for x in attributes), default=0)
        sufficient = 1 - slack - parameters.SUFFICIENT_BALANCE_MARGIN
        self.sufficient_balance = max(int(sufficient * BALANCE_DENOMINATOR), 0)

    def find_rounding(
        self, min_fraction: float, incumbent: Rounding | None
    ) -> Rounding | None:
        """Return the best rounding with fewer groups than that of `incumbent`."""
        best, best_balance = None, -1
        limit = (
            np.inf
            if incumbent is None
            else (incumbent.bounds.shares.modes == ROUNDED).sum() - 1
        )
        trials = self._rank_trials(min_fraction)
        for trial in self._extend_trials(trials):
            if trial.is_rounded.sum() > limit:
                break
            lowest, highest = best_balance + 1, trial.max_balance
            balance = highest  # The bound is usually attained; otherwise bisect.
            while lowest <= highest:
                bounds = set_modes(self.bounds, trial.is_rounded, ROUNDED, balance)
                attribute = self.attributes[0] if len(self.attributes) == 1 else None
                labels = self.solver.solve_at_sizes(bounds, trial.labeled, attribute)
                if labels is None:
                    highest = balance - 1 if trial.is_rounded.any() else -1
                else:
                    best, best_balance = Rounding(bounds, labels), balance
                    lowest, limit = balance + 1, trial.is_rounded.sum()
                is_first_failure = labels is None and balance == trial.max_balance
                balance = lowest if is_first_failure else (lowest + highest) // 2
        return best

    def _extend_trials(self, trials: list[_Trial]) -> Iterator[_Trial]:
        """Yield `trials`, and then those with more rounded groups, the fewest first.

        More are needed where groups that can each be strict cannot be so together.
        """

        def add_groups(count: int) -> Iterator[_Trial]:
            for trial in trials:
                others = np.flatnonzero(self.is_strict & ~trial.is_rounded)
                extra_count = count - int(trial.is_rounded.sum())
                for extra in (
                    itertools.combinations(others, extra_count)
                    if extra_count >= 0
                    else ()
                ):
                    is_rounded = trial.is_rounded.copy()
                    is_rounded[list(extra)] = True
                    yield trial._replace(is_rounded=is_rounded)

        counts = range(
            min((x.is_rounded.sum() for x in trials), default=0),
            self.is_strict.sum() + 1,
        )
        cell_count = self.bounds.k * len(self.is_strict)
        max_count = parameters.count_rounding_trials(cell_count, len(self.attributes))
        yield from itertools.islice(
            itertools.chain.from_iterable(map(add_groups, counts)), max_count
        )
        # The most even sizes have a solution once enough groups are rounded.
        for trial in sorted(trials, key=lambda x: int(np.ptp(x.labeled, axis=0).sum()))[
            :1
        ]:
            lower, upper = self.bounds.shares.compute_limits(trial.labeled)
            is_narrow = (upper - lower < 2).any(axis=0)
            for mask in (is_narrow | trial.is_rounded, self.is_strict):
                yield trial._replace(is_rounded=mask & self.is_strict)

    def _rank_trials(self, min_fraction: float) -> list[_Trial]:
        """Return size vectors, with the groups that each forces to be rounded."""
        groups = self.bounds.groups
        # Attributes that the same nodes have share their sizes.
        batches: dict[bytes, list[int]] = {}
        for attribute in self.attributes:
            batches.setdefault((groups.codes[attribute] < 0).tobytes(), []).append(
                attribute
            )
        if not batches:
            return []
        rankings = [self._rank_sizes(batch, min_fraction) for batch in batches.values()]
        self.is_exhaustive &= len(batches) == 1
        return [
            _Trial(
                np.sum([x.labeled for x in parts], axis=0),
                np.any([x.is_rounded for x in parts], axis=0),
                min(x.max_balance for x in parts),
            )
            for parts in zip(*rankings, strict=False)
        ]

    def _rank_sizes(self, batch: list[int], min_fraction: float) -> list[_Trial]:
        bounds, groups, k = self.bounds, self.bounds.groups, self.bounds.k
        is_own = np.isin(groups.attributes, batch) & self.is_strict
        total = int(groups.labeled_counts[batch[0]])
        group_set = GroupSet(
            groups.sizes[is_own], total, bounds.shares.strict_balance[:, is_own]
        )
        lower = np.full(
            k, max(bounds.min_labeled[batch].max(), int(min_fraction * total))
        )
        lower = np.maximum(lower, bounds.min_sizes - (bounds.n - total))
        upper = np.minimum(bounds.max_sizes, total)
        if lower.sum() > total or (lower > upper).any():
            return []
        # Unlabeled nodes can make up the sizes that these leave short.
        even_sizes = apportion(
            np.full(k, bounds.n / k), bounds.n, bounds.min_sizes, bounds.max_sizes
        )
        even = apportion(even_sizes * (total / bounds.n), total, lower, upper)
        cell_count = k * max(len(group_set.sizes), 1)
        max_count = parameters.SIZE_SEARCH.enumerated_cells // cell_count
        sizes = enumerate_sizes(total, lower, upper, max_count)
        self.is_exhaustive = sizes is not None
        if sizes is None:
            sizes = even[None]
            if group_set.mark_unattainable(*group_set.compute_limits(even)).any():
                # Exact proportion is possible only in multiples of `unit` nodes.
                unit = total // math.gcd(total, *group_set.sizes.tolist())
                multiples = unit * apportion(
                    even / unit, total // unit, -(-lower // unit), upper // unit
                )
                sizes = search_sizes(group_set, even, lower, upper)
                if multiples.sum() == total and (multiples >= lower).all():
                    sizes = np.vstack([sizes, multiples])
        sizes = sizes[np.maximum(sizes, bounds.min_sizes).sum(axis=1) <= bounds.n]
        is_forced = group_set.mark_unattainable(*group_set.compute_limits(sizes))
        forced_counts, spreads = is_forced.sum(axis=1), (1.0 * sizes**2).sum(axis=1)
        kept = np.lexsort((spreads, forced_counts))
        kept = kept[: parameters.SIZE_SEARCH.ranked_cells // cell_count + 1]
        kept = np.union1d(kept, np.argsort(spreads)[:1])
        balances = np.full(len(kept), self.sufficient_balance)
        if forced_counts.all():
            balances = np.minimum(
                balances, group_set.compute_max_balance(sizes[kept], is_forced[kept])
            )
        order = np.lexsort((spreads[kept], -balances, forced_counts[kept]))
        indices = dict.fromkeys(
            [
                *order[: parameters.SIZE_SEARCH.trial_count],
                *np.argsort(spreads[kept])[:1],
            ]
        )
        trials = []
        for index in indices:
            labeled = np.zeros((k, len(groups.codes)), np.int64)
            labeled[:, batch] = sizes[kept[index], :, None]
            is_rounded = np.zeros(len(is_own), bool)
            is_rounded[is_own] = is_forced[kept[index]]
            trials.append(_Trial(labeled, is_rounded, int(balances[index])))
        return trials
