"""The bounds of the group guarantee, in exact integer arithmetic."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from specgraph._types import Bools, Ints

# The modes of a group. A ROUNDED group's count may also be less than one node from
# exact proportion if its balance is at least `min_balance`, and a FREELY_ROUNDED
# group's whatever its balance.
STRICT, ROUNDED, FREELY_ROUNDED, IGNORED = range(4)


class Groups:
    """The groups of several attributes, numbered in one sequence.

    `codes` has an array for each attribute, in which -1 is a node with no group.
    """

    def __init__(self, codes: Sequence[Ints]) -> None:
        self.codes = list(codes)
        sizes = [np.bincount(row + 1)[1:] for row in codes]
        self.sizes: Ints = np.concatenate([np.zeros(0, np.intp), *sizes])
        self.attributes: Ints = np.arange(len(sizes)).repeat([*map(len, sizes)])
        self.labeled_counts: Ints = np.array([x.sum() for x in sizes], np.intp)
        # For each group, the number of nodes that have a group of its attribute.
        self.totals: Ints = self.labeled_counts[self.attributes]

    def count_members(self, labels: Ints, k: int) -> tuple[Ints, Ints]:
        """Count each cluster's nodes by group, and its labeled nodes by attribute."""
        tables = [np.zeros((k, 0), np.intp)]
        labeled = np.zeros((k, len(self.codes)), np.intp)
        for attribute, row in enumerate(self.codes):
            width = np.count_nonzero(self.attributes == attribute) + 1
            # Column 0 takes the nodes that have no group.
            cells = np.bincount(labels * np.intp(width) + row + 1, minlength=k * width)
            tables.append(cells.reshape(k, width)[:, 1:])
            labeled[:, attribute] = tables[-1].sum(axis=1)
        return np.hstack(tables), labeled


def compute_count_limits(
    group_sizes: Ints, totals: Any, labeled: Ints, numerator: Any, denominator: Any
) -> tuple[Ints, Ints]:
    """Return the counts between which the balance is ``numerator / denominator``.

    A group has `group_sizes` of `totals` nodes, and a cluster has `labeled` of those
    nodes. The arguments broadcast.
    """
    products: Any = labeled.astype(np.int64) * group_sizes
    if (
        int(np.max(totals, initial=0)) ** 2 * int(np.max(denominator, initial=1))
        >= 2**63
    ):
        products, totals = products.astype(object), np.asarray(totals, object)
    lower = -(-products * numerator // (totals * denominator))
    upper = products * denominator // (totals * (numerator + (numerator == 0)))
    upper = np.where(numerator == 0, totals, np.minimum(upper, totals))
    return lower.astype(np.int64), upper.astype(np.int64)


@dataclass(frozen=True)
class GroupBounds:
    """Bounds on each group's share of a cluster's labeled nodes."""

    groups: Groups
    slacks: tuple[Fraction, ...]  # For each attribute.
    modes: Ints
    min_balance: Fraction = Fraction(0)

    @classmethod
    def make_strict(cls, groups: Groups, slacks: tuple[Fraction, ...]) -> GroupBounds:
        """Return the bounds in which no group is rounded."""
        modes = np.array([STRICT if x < 1 else IGNORED for x in slacks], np.intp)
        return cls(groups, slacks, modes[groups.attributes])

    @property
    def strict_balance(self) -> Ints:
        """The numerator and the denominator of ``1 - slack``, for each group."""
        ratios = [(1 - slack).as_integer_ratio() for slack in self.slacks]
        dtype = object if max((x[1] for x in ratios), default=1) >= 2**63 else np.int64
        return np.array(ratios, dtype).reshape(-1, 2)[self.groups.attributes].T

    @property
    def is_rounded(self) -> Bools:
        """The mask of the groups that are rounded in either mode."""
        is_rounded: Bools = (self.modes == ROUNDED) | (self.modes == FREELY_ROUNDED)
        return is_rounded

    def compute_limits(self, labeled: Ints) -> tuple[Ints, Ints]:
        """Return the lowest and highest count of each group in each cluster.

        `labeled` counts each cluster's labeled nodes by attribute.
        """
        groups, modes = self.groups, self.modes
        arguments = groups.sizes, groups.totals, labeled[..., groups.attributes]
        lower, upper = compute_count_limits(*arguments, *self.strict_balance)
        if not modes.any():
            return lower, upper
        ceiling, floor = compute_count_limits(*arguments, 1, 1)
        numerator, denominator = self.min_balance.as_integer_ratio()
        relaxed = compute_count_limits(
            *arguments, numerator * (modes == ROUNDED), denominator
        )
        floor, ceiling = np.maximum(floor, relaxed[0]), np.minimum(ceiling, relaxed[1])
        np.minimum(lower, floor, out=lower, where=self.is_rounded)
        np.maximum(upper, ceiling, out=upper, where=self.is_rounded)
        is_ignored = modes == IGNORED
        return lower * ~is_ignored, np.where(is_ignored, groups.totals, upper)

    def mark_violations(self, counts: Ints, labeled: Ints) -> Bools:
        """Mark the `counts` that are outside their limits."""
        if not counts.size:
            return np.zeros(counts.shape, bool)
        lower, upper = self.compute_limits(labeled)
        return (counts < lower) | (counts > upper)

    def mark_violated_groups(self, labels: Ints, k: int) -> Bools:
        """Mark the groups that are outside their limits in some cluster."""
        violations = self.mark_violations(*self.groups.count_members(labels, k))
        return np.asarray(violations.any(axis=0))
