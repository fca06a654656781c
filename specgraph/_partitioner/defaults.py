"""The constraints that apply by default, and the order in which they are relaxed."""

import math
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from specgraph._arrays.components import mark_major_nodes
from specgraph._arrays.group_bounds import FREELY_ROUNDED, GroupBounds, Groups
from specgraph._arrays.requirements import Connectivity
from specgraph._partitioner import parameters
from specgraph._partitioner.constraints.counts import CountBounds
from specgraph._partitioner.constraints.feasibility import (
    FeasibleBounds,
    find_feasible_bounds,
)
from specgraph._partitioner.constraints.rounding import set_modes
from specgraph._partitioner.request import Request
from specgraph._types import Bools, Ints

type GroupSlacks = tuple[Fraction, ...]


class Defaults(NamedTuple):
    """Which defaults apply."""

    auto_max_size: int = 0  # 0 for none.
    # Whether small components are set aside, and the automatic minimum size applies.
    has_minimums: bool = False
    # Whether to round all groups if counting finds no labels.
    rounds_undecided: bool = False


def list_defaults(request: Request) -> list[Defaults]:
    """Return the defaults from the tightest to none at all."""
    max_sizes = [0]
    if request.has_auto_max_size:
        share = math.ceil(request.n / request.k)
        sizes = (
            share * percent // 100 for percent in parameters.AUTO_MAX_SIZE_PERCENTS
        )
        max_sizes = [*dict.fromkeys(x for x in sizes if x < request.n), 0]
    stages = [Defaults(max_sizes[0], has_minimums=True)]
    if request.requirements or len(request.group_codes) > 1:
        stages.append(Defaults(max_sizes[0]))
    stages += map(Defaults, max_sizes[1:])
    if len(request.group_codes) > 1 and request.allows_rounding:
        stages.append(Defaults(rounds_undecided=True))
    return stages


def apply_max_size(request: Request, defaults: Defaults) -> Request:
    """Return `request` with the automatic maximum size."""
    if not defaults.auto_max_size:
        return request
    return replace(
        request, max_sizes=np.maximum(defaults.auto_max_size, request.min_sizes)
    )


def build_count_bounds(
    request: Request,
    components: Ints,
    defaults: Defaults,
    each_slacks: list[GroupSlacks],
    lowered_min_size: int | None = None,
) -> list[FeasibleBounds]:
    """Return the count bounds at each of the slacks, relaxed to be feasible."""
    k, n, attribute_count = request.k, request.n, len(request.group_codes)
    divisor = k * parameters.AUTO_MIN_SIZE_DIVISORS[request.representation is not None]
    is_major = _mark_major_nodes(request, components, defaults, divisor)
    min_size = 0
    if defaults.has_minimums and request.has_auto_min_size:
        min_size = lowered_min_size or math.ceil(is_major.sum() / divisor)
        if lowered_min_size:
            is_major |= (np.bincount(components) >= min_size)[components]
        if request.select(Connectivity):
            min_size = min(min_size, int(np.bincount(components).min()))
    codes = list(request.group_codes)
    if codes and not is_major.all():  # The bounds also hold without small components.
        codes += [_restrict_codes(x, is_major) for x in codes]
    groups = Groups(codes)
    # The automatic minimum size also holds for the labeled nodes.
    totals, major_count = groups.labeled_counts, is_major.sum()
    is_last = np.arange(len(codes)) >= len(codes) - attribute_count
    auto_labeled = -(-totals * min_size // major_count) * (
        is_last & (totals < major_count)
    )
    complete_labels = request.initial_labels
    if complete_labels is not None:
        # Refinement must not pad the smallest initial cluster.
        has_label, shifted = complete_labels >= 0, complete_labels + 1
        min_size = min(
            min_size, int(np.bincount(shifted[is_major], minlength=k + 1)[1:].min())
        )
        labeled = groups.count_members(shifted, k + 1)[1][1:]
        auto_labeled = np.minimum(auto_labeled, labeled.min(axis=0))
        complete_labels = complete_labels if has_label.all() else None
    needs_labeled = (
        (np.arange(len(codes)) < attribute_count) & (k <= totals) & (totals < n)
    )
    results = []
    for slacks in each_slacks:
        shares = GroupBounds.make_strict(groups, (2 * slacks)[: len(codes)])
        is_used = np.array([slack < 1 for slack in shares.slacks], bool)
        bounds = CountBounds(
            request.min_sizes,
            request.max_sizes,
            is_major if request.has_auto_min_size else np.ones(n, bool),
            min_size,
            shares,
            np.maximum(auto_labeled, needs_labeled) * is_used,
        )
        result = find_feasible_bounds(bounds, attribute_count, complete_labels)
        if result.labels is None and defaults.rounds_undecided:
            is_any = np.ones(len(groups.sizes), bool)
            result = result._replace(counts=set_modes(bounds, is_any, FREELY_ROUNDED))
        results.append(result)
    return results


def _mark_major_nodes(
    request: Request, components: Ints, defaults: Defaults, share_count: int
) -> Bools:
    is_major = np.ones(request.n, bool)
    is_relevant = request.has_auto_min_size or bool(request.group_codes)
    if defaults.has_minimums and is_relevant and not request.select(Connectivity):
        is_major = mark_major_nodes(components, share_count)
    if not (request.has_auto_min_size or is_major.all()):
        # With an explicit minimum size, only much smaller components are set aside.
        sizes = np.bincount(components)
        is_major |= (parameters.SMALL_COMPONENT_RATIO * sizes > sizes.max())[components]
    return is_major if is_major.sum() >= request.k else np.ones(request.n, bool)


def _restrict_codes(codes: Ints, mask: Bools) -> Ints:
    """Return the groups of the nodes in `mask`, numbered without gaps."""
    codes = np.where(mask, codes, -1) + 1
    is_present = np.bincount(codes) > 0
    is_present[0] = True
    return (is_present.cumsum(dtype=np.int32) - 2)[codes]
