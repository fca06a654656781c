"""The phases of a partitioning call, from the request to the outcomes.

Each phase is run for all the slacks before the next, so that they share its work.
"""

from functools import cache

import numpy as np

from specgraph._arrays.alignment import align_labels
from specgraph._arrays.cluster_components import count_cluster_components
from specgraph._arrays.group_bounds import ROUNDED
from specgraph._partitioner.auto_size import mark_padded_clusters
from specgraph._partitioner.constraints.contradictions import find_contradiction
from specgraph._partitioner.defaults import Defaults, apply_max_size, list_defaults
from specgraph._partitioner.phases import Phases
from specgraph._partitioner.preprocessing import analyze_structure
from specgraph._partitioner.problem import Solution
from specgraph._partitioner.request import Outcome, Request


def solve(request: Request, rng: np.random.Generator) -> list[Outcome]:
    """Return the best labels at each slack, or raise Infeasible on a contradiction.

    The defaults are relaxed until the explicit constraints can be satisfied.
    """
    seeds = rng.integers(2**63, size=(2, 3))
    structure = analyze_structure(request)
    if error := find_contradiction(request, structure.components, structure.link_sets):
        raise error
    *tighter_defaults, loosest = list_defaults(request)

    @cache
    def get_phases(defaults: Defaults) -> Phases:
        return Phases(apply_max_size(request, defaults), structure, defaults, seeds)

    @cache
    def solve_under(defaults: Defaults) -> list[Outcome]:
        return [
            _build_outcome(request, x, defaults) for x in get_phases(defaults).run()
        ]

    for defaults in tighter_defaults:
        if defaults.auto_max_size:
            bounded = apply_max_size(request, defaults)
            if find_contradiction(bounded, structure.components, structure.link_sets):
                continue
            count = get_phases(defaults).count_groups(ROUNDED)
            if count and count > get_phases(Defaults()).count_groups(ROUNDED):
                continue
        if all(x.is_feasible for x in solve_under(defaults)):
            return solve_under(defaults)
        if not all(x.is_feasible for x in solve_under(loosest)):
            break
    return solve_under(loosest)


def _build_outcome(request: Request, solution: Solution, defaults: Defaults) -> Outcome:
    problem, counts = solution.problem, solution.problem.counts
    labels = solution.labels[problem.base_level.parents]
    if request.initial_labels is not None and not (
        request.has_distinct_clusters or problem.has_distinct_clusters
    ):
        labels = align_labels(request.initial_labels, labels)
    is_own = counts.groups.attributes < len(request.group_codes)
    is_binding = (
        counts.auto_min_size > 1
        and mark_padded_clusters(problem, solution.labels).any()
    )
    return Outcome(
        labels,
        np.flatnonzero(counts.shares.is_rounded & is_own),
        solution.is_feasible,
        solution.is_proven
        and defaults == Defaults(rounds_undecided=defaults.rounds_undecided),
        counts.auto_min_size * int(is_binding),
        defaults.auto_max_size,
        _count_disconnected_clusters(request, solution),
    )


def _count_disconnected_clusters(request: Request, solution: Solution) -> int:
    problem, labels = solution.problem, solution.labels
    level = problem.base_level
    adjacency = level.graph.adjacency()  # Its numbering may have better locality.
    if level.graph.n < request.n:
        adjacency, labels = request.adjacency, labels[level.parents]
    counts = count_cluster_components(
        adjacency, labels, problem.k, compiled=problem.compiled
    )
    return int(np.count_nonzero(counts > 1))
