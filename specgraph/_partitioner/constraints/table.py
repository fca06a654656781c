"""The one table of linear bounds, which every search and repair reads.

A bound limits the load of one resource in a cluster from both sides. Each limit is
``slope * reference + offset``, where the reference is the load of another resource.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from specgraph._arrays.group_bounds import IGNORED, ROUNDED
from specgraph._arrays.requirements import ValueLimits
from specgraph._partitioner.constraints.counts import CountBounds
from specgraph._partitioner.constraints.resources import (
    SIZE,
    Resources,
    normalize_values,
)
from specgraph._partitioner.parameters import BALANCE, MAX_EXACT_BOUND_COUNT
from specgraph._types import Bools, Floats, Ints

# The forms of a bound. A load satisfies the strict one, or else both of the others.
STRICT_FORM, ONE_NODE_FORM, MIN_BALANCE_FORM = range(3)
LOWER, UPPER = range(2)
SLOPE, OFFSET = range(2)
# Stands for no limit. Unlike infinity, it can be multiplied by 0.
UNBOUNDED = 1e30
# A smaller violation is a rounding error.
EPSILON = 1e-9


class BoundTable(NamedTuple):
    """The bounds, sorted by the resource whose change requires their evaluation.

    That is the reference, which changes whenever the load does. But where very many
    bounds share a reference, they read a snapshot of it, which is an extra resource
    that is updated between sweeps, and are sorted by their own resource.
    """

    first_bounds: Ints  # For each resource, as in CSR.
    resources: Ints
    references: Ints
    snapshot_references: Ints
    snapshot_sources: Ints
    rows: Ints  # The row of `coefficients` for cluster 0.
    strides: Ints  # 1 where each cluster has its own row, and otherwise 0.
    is_share: Bools  # Whether a bound is on a group's share.
    is_rounded: Bools
    coefficients: Floats  # By row, form, side and SLOPE or OFFSET.

    @property
    def is_uniform(self) -> bool:
        """Whether all clusters have the same bounds."""
        return not self.strides.any()

    def get_coefficients(self, k: int) -> Floats:
        """Return the coefficients by cluster and bound; one cluster's if uniform."""
        clusters = np.arange(1 if self.is_uniform else k)[:, None]
        form_count = 3 if self.is_rounded.any() else 1
        return self.coefficients[self.rows + clusters * self.strides, :form_count]

    def compute_limits(self, loads: Floats) -> Floats:
        """Return the limits by form and side, for `loads` by cluster and resource."""
        coefficients = self.get_coefficients(loads.shape[-2])
        references = loads[..., self.references, None, None]
        limits: Floats = coefficients[..., SLOPE] * references
        return limits + coefficients[..., OFFSET]

    def compute_violations(self, loads: Floats) -> Floats:
        """Return by cluster and bound the nodes by which `loads` violate it."""
        excess = loads[..., self.resources, None, None] - self.compute_limits(loads)
        excess[..., LOWER] *= -1
        violations: Floats = combine_forms(np.moveaxis(excess, -2, 0)).sum(axis=-1)
        return violations * (violations > EPSILON)


def combine_forms(excess: Floats) -> Floats:
    """Return the violation of limits, given the `excess` of each form on axis 0."""
    strict = excess[STRICT_FORM]
    if len(excess) > 1:
        rounded = np.maximum(excess[ONE_NODE_FORM], excess[MIN_BALANCE_FORM])
        strict = np.minimum(strict, rounded)
    violations: Floats = np.maximum(strict, 0)
    return violations


class _Block(NamedTuple):
    """Bounds with `coefficients` by bound, cluster (or all), form, side and term."""

    resources: Ints
    references: Ints
    coefficients: Floats


def build_bound_table(
    counts: CountBounds, limits: Sequence[ValueLimits], resources: Resources
) -> BoundTable:
    """Translate the count bounds and the limits on values."""
    ranges: dict[int, Any] = {SIZE: (counts.min_sizes, counts.max_sizes)}
    extra_ranges: list[tuple[int, Any, Any]] = [
        (resources.major, counts.auto_min_size, UNBOUNDED)
    ]
    extra_ranges += zip(resources.labeled, *counts.compute_labeled_range(), strict=True)
    for resource, lower, upper in extra_ranges:
        previous = ranges.get(resource, ([0], [UNBOUNDED]))
        ranges[resource] = (
            np.maximum(previous[0], lower),
            np.minimum(previous[1], upper),
        )
    blocks = [_build_block(key, *x) for key, x in ranges.items() if x[0].any()]
    for resource, each in zip(resources.values, limits, strict=True):
        sides = (normalize_values(each, x) for x in (each.lower, each.upper))
        blocks.append(_build_block(resource, *sides, is_mean=each.is_mean))
    if counts.groups.codes:
        blocks.append(_build_group_block(counts, resources))
    return _join_blocks(blocks, resources)


def _build_block(
    resource: int, lower: Any, upper: Any, *, is_mean: bool = False
) -> _Block:
    """Bound the sum or the mean of one resource."""
    limits = np.array([lower, upper], np.float64).T.clip(-UNBOUNDED, UNBOUNDED)
    if (limits == limits[0]).all():
        limits = limits[:1]
    is_slope = is_mean & (np.abs(limits) < UNBOUNDED)
    terms = np.stack([limits * is_slope, limits * ~is_slope], axis=-1)
    reference = SIZE if is_mean else resource
    coefficients = terms[None, :, None].repeat(3, axis=2)
    return _Block(np.array([resource]), np.array([reference]), coefficients)


def _build_group_block(counts: CountBounds, resources: Resources) -> _Block:
    """Bound each group's share of the labeled nodes."""
    groups, bounds = counts.groups, counts.shares
    shares = groups.sizes / groups.totals
    balances = np.ones((len(shares), 3))
    balances[:, STRICT_FORM] = np.divide(*bounds.strict_balance)
    balances[:, MIN_BALANCE_FORM] = float(bounds.min_balance) * (
        bounds.modes == ROUNDED
    )
    coefficients = np.zeros((len(shares), 3, 2, 2))
    coefficients[..., LOWER, SLOPE] = shares[:, None] * balances
    upper_slopes = shares[:, None] / np.maximum(balances, 1e-300)
    coefficients[..., UPPER, SLOPE] = np.minimum(upper_slopes, 1)
    # A count differs from exact proportion by a multiple of 1 / total.
    margins = 1 - 0.5 / groups.totals
    coefficients[:, ONE_NODE_FORM, :, OFFSET] = margins[:, None] * [-1, 1]
    is_strict, is_used = ~bounds.is_rounded, bounds.modes != IGNORED
    coefficients[is_strict] = coefficients[is_strict, STRICT_FORM, None]
    references = resources.labeled[groups.attributes]
    return _Block(
        resources.groups[is_used], references[is_used], coefficients[is_used, None]
    )


def _join_blocks(blocks: list[_Block], layout: Resources) -> BoundTable:
    resource_count = layout.amounts.shape[1]
    resources = np.concatenate([x.resources for x in blocks])
    references = np.concatenate([x.references for x in blocks])
    shapes = np.array([x.coefficients.shape[:2] for x in blocks])
    row_counts = shapes[:, 1].repeat(shapes[:, 0])
    rows = row_counts.cumsum() - row_counts
    coefficients = np.concatenate([x.coefficients.reshape(-1, 3, 2, 2) for x in blocks])
    is_shared = np.bincount(references) > MAX_EXACT_BOUND_COUNT
    is_lagged = is_shared[references] & (resources != references)
    snapshots = resource_count + is_shared.cumsum() - 1
    triggers = np.where(is_lagged, resources, references)
    order = np.argsort(triggers, kind="stable")
    is_rounded = (coefficients != coefficients[:, :1]).any(axis=(1, 2, 3))[rows]
    indices = (
        np.searchsorted(triggers[order], np.arange(resource_count + 1)),
        resources[order],
        references[order],
        np.where(is_lagged, snapshots[references], references)[order],
        np.flatnonzero(is_shared),
        rows[order],
        row_counts[order] > 1,
    )
    is_group = np.zeros(resource_count, bool)
    is_group[layout.groups] = True
    masks = is_group[resources[order]], is_rounded[order]
    return BoundTable._make(
        [*(x.astype(np.int32) for x in indices), *masks, coefficients]
    )


def balance_table(table: BoundTable, totals: Floats, k: int) -> BoundTable:
    """Narrow each binding upper bound on a sum to a balanced share of `totals`."""
    coefficients = table.coefficients.copy()
    for bound in np.flatnonzero(table.resources == table.references):
        rows = table.rows[bound] + np.arange(k) * table.strides[bound]
        limits, total = coefficients[rows, :, :, OFFSET], totals[table.resources[bound]]
        lower, upper = limits[..., LOWER], limits[..., UPPER]
        if 0 < upper[:, 0].sum() < BALANCE.max_capacity_ratio * total:
            shares = upper * total / upper[:, 0].sum()
            upper[:] = np.ceil(shares * (1 + BALANCE.imbalance)).clip(lower, upper)
            lower[:] = np.floor(shares * (1 - BALANCE.imbalance)).clip(lower, upper)
            coefficients[rows, :, :, OFFSET] = limits
    return table._replace(coefficients=coefficients)
