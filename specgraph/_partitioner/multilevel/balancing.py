"""Start from balanced partitions where the bounds on a sum call for them.

Under upper bounds alone, some clusters shrink until no sequence of moves leads to a low
cut, although every balanced partition is feasible. And near balance, every objective
is close to the edge cut, whose specialized search does better on meshes and at large k.
"""

from dataclasses import replace

import numpy as np

from specgraph._partitioner.constraints.resources import SIZE
from specgraph._partitioner.constraints.table import OFFSET, STRICT_FORM, balance_table
from specgraph._partitioner.edge_cut import partition_edge_cut, refine_edge_cut
from specgraph._partitioner.multilevel.search import MultilevelSearch
from specgraph._partitioner.parameters import BALANCE, LOW_TEMPERATURE
from specgraph._partitioner.problem import Problem
from specgraph._partitioner.refinement.annealing import Candidate, anneal
from specgraph._types import Ints


def has_only_size_bounds(problem: Problem) -> bool:
    """Return whether the search level has no constraint but on the clusters' sizes."""
    return problem.has_only_linear_bounds and len(problem.table.rows) == 1


def minimize_edge_cut(
    problem: Problem,
    initial_labels: list[Ints],
    effort: float,
    rng: np.random.Generator,
) -> Ints:
    """Run the edge-cut search under the tightest bound on a sum."""
    level, table, k = problem.search_level, problem.table, problem.k
    bound = np.ptp(problem.capacity_ratios, axis=1).argmin()
    coefficients = table.coefficients[
        table.rows[bound] + np.arange(k) * table.strides[bound]
    ]
    min_weights, max_weights = coefficients[:, STRICT_FORM, :, OFFSET].T.clip(0).copy()
    graph = level.graph
    if (resource := table.resources[bound]) != SIZE:
        amounts = level.resources[:, [resource]].toarray()[:, 0]
        graph = graph._replace(size=amounts.clip(1e-9))  # Weights must be positive.
    if initial_labels:
        return refine_edge_cut(
            graph, initial_labels[0], max_weights, effort, rng, min_weights=min_weights
        )
    return partition_edge_cut(graph, max_weights, effort, rng, min_weights=min_weights)


def partition_within_capacities(
    search: MultilevelSearch, rng: np.random.Generator
) -> list[Candidate]:
    """Return candidates for the search level, the best first."""
    problem, level = search.problem, search.problem.search_level
    lower_ratios, upper_ratios = problem.capacity_ratios.T
    has_tight_lower = lower_ratios.max() > BALANCE.min_lower_ratio
    is_tight = has_tight_lower or upper_ratios.min() < BALANCE.tight_capacity_ratio
    is_capped = upper_ratios.min() < BALANCE.max_capacity_ratio and problem.k > 2
    if not (is_tight or is_capped):
        return search.partition(level, rng)
    balanced = problem
    if not has_tight_lower:
        table = balance_table(problem.table, problem.total_loads, problem.k)
        balanced = replace(problem, table=table)
    best = _partition_balanced(search, balanced, rng)
    candidates = [best] if is_tight else [best, search.partition(level, rng)[0]]
    return sorted(candidates, key=lambda x: x.penalized_objective)


def _partition_balanced(
    search: MultilevelSearch, balanced: Problem, rng: np.random.Generator
) -> Candidate:
    """Return the better result of two searches of `balanced`, refined for `search`."""
    problem, level, effort = search.problem, balanced.search_level, search.budget.effort
    table, k, candidates = problem.table, problem.k, []

    def refine_strictly(labels: Ints) -> Candidate:
        run = search.budget.plan_run(level, LOW_TEMPERATURE)._replace(is_strict=True)
        return anneal(problem, level, Candidate(labels), run, rng)

    # Under group bounds the edge-cut search is seldom of use to the other objectives.
    if (
        problem.has_only_linear_bounds
        and (problem.objective == "edge" or not problem.has_groups)
        and k * len(table.rows) <= BALANCE.max_cell_count
    ):
        labels = minimize_edge_cut(balanced, [], effort, rng)
        violation = table.compute_violations(level.compute_loads(labels, k)).sum()
        is_final = problem.objective == "edge" and search.budget.is_large(level)
        if is_final and not violation and balanced is problem:
            return Candidate(labels)
        if violation <= BALANCE.max_violation_fraction * problem.counts.n:
            candidates.append(refine_strictly(labels))
            if is_final and not candidates[0].violation:
                return candidates[0]
            effort *= BALANCE.remaining_effort
    best = MultilevelSearch(balanced, effort).partition(level, rng)[0]
    is_refined = balanced is problem and not best.violation
    candidates.append(best if is_refined else refine_strictly(best.labels))
    return min(candidates, key=lambda x: (x.violation > 0, x.penalized_objective))
