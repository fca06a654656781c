"""Relax the count bounds as far as whole nodes require, before any search."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from specgraph._arrays.group_bounds import FREELY_ROUNDED, IGNORED, ROUNDED
from specgraph._partitioner.constraints.cluster_sizes import apportion
from specgraph._partitioner.constraints.count_solver import CountSolver
from specgraph._partitioner.constraints.counts import CountBounds
from specgraph._partitioner.constraints.dealing import assign_counts, deal_nodes
from specgraph._partitioner.constraints.rounding import (
    Rounding,
    round_groups,
    set_modes,
)
from specgraph._types import Bools, Ints


class FeasibleBounds(NamedTuple):
    """Bounds, and labels that satisfy them if counting found any."""

    counts: CountBounds
    labels: Ints | None


def find_feasible_bounds(
    bounds: CountBounds, attribute_count: int, initial_labels: Ints | None
) -> FeasibleBounds:
    """Return the tightest relaxation of `bounds` that was found feasible.

    The first `attribute_count` attributes are the caller's. The other attributes and
    the automatic minimums are defaults, which never cause a group to be rounded.
    """
    dealt_labels = deal_nodes(bounds)
    for labels in (dealt_labels, initial_labels):
        if labels is not None and bounds.is_satisfied_by(labels):
            return FeasibleBounds(bounds, labels)
    is_default = bounds.groups.attributes >= attribute_count
    is_required = np.arange(len(bounds.min_labeled)) < attribute_count
    is_required &= bounds.groups.labeled_counts >= bounds.k
    required = replace(
        set_modes(bounds, is_default, IGNORED),
        auto_min_size=0,
        min_labeled=np.minimum(bounds.min_labeled, is_required),
    )
    solver = CountSolver(bounds, dealt_labels)
    attributes = [x for x in range(attribute_count) if bounds.shares.slacks[x] < 1]
    min_fraction = bounds.auto_min_size / bounds.is_major.sum()
    result: Rounding | None
    if attributes:
        result = round_groups(solver, required, attributes, min_fraction)
    else:
        result = Rounding(required, _assign_even_sizes(bounds))
    if result is None:  # The search must decide.
        return FeasibleBounds(
            set_modes(bounds, bounds.groups.sizes < bounds.k, FREELY_ROUNDED), None
        )
    if initial_labels is not None:
        result = _prefer_initial_labels(required, result, initial_labels)
    if result.labels is not initial_labels:
        modes = np.where(is_default, bounds.shares.modes, result.bounds.shares.modes)
        shares = replace(result.bounds.shares, modes=modes)
        result = _add_default_groups(
            solver, replace(required, shares=shares), result.labels, is_default
        )
    labeled = bounds.groups.count_members(result.labels, bounds.k)[1]
    relaxed = replace(
        result.bounds,
        auto_min_size=min(
            bounds.auto_min_size, int(bounds.count_major_nodes(result.labels).min())
        ),
        min_labeled=np.minimum(bounds.min_labeled, labeled.min(axis=0)),
    )
    return FeasibleBounds(relaxed, result.labels)


def _assign_even_sizes(bounds: CountBounds) -> Ints:
    even = np.full(bounds.k, bounds.n / bounds.k)
    sizes = apportion(even, bounds.n, bounds.min_sizes, bounds.max_sizes)
    return assign_counts(sizes[:, None], np.zeros(bounds.n, np.intp), bounds.is_major)


def _prefer_initial_labels(
    strict: CountBounds, best: Rounding, labels: Ints
) -> Rounding:
    """Return the rounding that `labels` need, if it is as small as `best`."""
    bounds = set_modes(strict, strict.groups.sizes < strict.k, FREELY_ROUNDED)
    bounds = set_modes(
        bounds, bounds.shares.mark_violated_groups(labels, bounds.k), ROUNDED
    )
    shares = replace(bounds.shares, min_balance=best.bounds.shares.min_balance)
    own = Rounding(replace(bounds, shares=shares), labels)
    is_as_good = own.rounded_count <= best.rounded_count
    return own if is_as_good and own.bounds.is_satisfied_by(labels) else best


def _add_default_groups(
    solver: CountSolver, bounds: CountBounds, labels: Ints, is_default: Bools
) -> Rounding:
    """Enforce the default groups as far as counting allows. `labels` meet the rest."""
    k = bounds.k
    bounds = set_modes(bounds, is_default & (bounds.groups.sizes < k), FREELY_ROUNDED)
    is_violated = is_default & bounds.shares.mark_violated_groups(labels, k)
    if not is_violated.any():
        return Rounding(bounds, labels)
    labeled = bounds.groups.count_members(labels, k)[1]
    rounded = set_modes(bounds, is_violated, FREELY_ROUNDED)
    for trial, held in ((bounds, labeled), (bounds, None), (rounded, labeled)):
        if (result := solver.solve_program(trial, labels, held)) is not None:
            return Rounding(trial, result)
    modes = np.where(is_violated, IGNORED, bounds.shares.modes)
    return Rounding(replace(bounds, shares=replace(bounds.shares, modes=modes)), labels)
