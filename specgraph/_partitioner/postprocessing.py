"""Turn the search's candidates, which may violate constraints, into a solution."""

import numpy as np

from specgraph._arrays.cluster_components import count_cluster_components
from specgraph._partitioner import parameters
from specgraph._partitioner.coarsening.levels import Level
from specgraph._partitioner.dense import search as dense
from specgraph._partitioner.multilevel.budget import Budget
from specgraph._partitioner.multilevel.iteration import IteratedSearch
from specgraph._partitioner.problem import Problem, Solution, Task
from specgraph._partitioner.refinement.annealing import Candidate, anneal, rebalance
from specgraph._partitioner.refinement.repair import (
    repair_labels,
    repair_to_feasible_sizes,
)
from specgraph._runtime import parallel_map
from specgraph._types import Ints


def select_solution(
    task: Task, population: list[Candidate], effort: float, rng: np.random.Generator
) -> Solution:
    """Return the best feasible labels, or else the least violating."""
    problem, each_labels, is_proven = task.problem, [], False
    level = problem.preprocessed_level
    for candidate in population:
        if problem.has_small_components:  # Now their mass counts.
            candidate = _polish(problem, level, candidate, effort, rng)
        each_labels.append(candidate.labels[level.parents])
        # Later candidates have higher cuts, but may have a lower gap.
        if problem.representation is None and (
            len(each_labels) > 1 or is_feasible(problem, each_labels[0])
        ):
            break
    needs_swaps = problem.compiled and problem.has_small_tight_clusters
    if (
        problem.feasible_labels is None
        or needs_swaps
        or not (problem.compiled or problem.is_dense)
    ):
        search = IteratedSearch(task, effort)
        is_worthwhile = search.round_count and (needs_swaps or problem.has_requirements)
        if is_worthwhile or not (each_labels and is_feasible(problem, each_labels[0])):
            population = search.run([*each_labels[:2], *task.feasible_labels[:1]], rng)
            each_labels = [*(x.labels for x in population[:2]), *each_labels]
            is_proven = search.is_proven_infeasible
    feasible = [x for x in each_labels if is_feasible(problem, x)]
    if problem.feasible_labels is not None and not (
        feasible and feasible[0] is each_labels[0]
    ):
        feasible.append(_enforce_counts(problem, each_labels[0], effort, rng))
    if feasible := [*task.feasible_labels, *feasible]:
        return Solution(problem, _select_best(problem, feasible))
    return Solution(problem, each_labels[0], is_feasible=False, is_proven=is_proven)


def is_feasible(problem: Problem, labels: Ints) -> bool:
    """Test labels of the base level against every constraint but the gap."""
    level, k = problem.base_level, problem.k
    if not problem.counts.is_satisfied_by(labels[level.parents]):
        return False
    if not problem.has_requirements:
        return True
    fixed, bounds = level.fixed_labels, level.neighbor_bounds
    return not (
        (fixed is not None and ((fixed >= 0) & (fixed != labels)).any())
        or (bounds is not None and bounds.compute_violations(labels).any())
        or (
            not problem.minimizes_moves
            and level.count_moves(labels) > problem.max_moves
        )
        or problem.table.compute_violations(level.compute_loads(labels, k)).any()
        or (
            level.requires_connectivity
            and count_cluster_components(level.graph.adjacency(), labels, k).max() > 1
        )
    )


def _select_best(problem: Problem, each_labels: list[Ints]) -> Ints:
    """Choose by the excess gap, then perhaps the moves, and then the objective."""
    moves = [problem.base_level.count_moves] * problem.minimizes_moves
    for measure in (problem.compute_excess_gap, *moves, problem.compute_objective):
        if len(each_labels) > 1:
            values = [
                *(parallel_map if problem.compiled else map)(measure, each_labels)
            ]
            pairs = zip(each_labels, values, strict=True)
            each_labels = [labels for labels, value in pairs if value == min(values)]
    return each_labels[0]


def _enforce_counts(
    problem: Problem, labels: Ints, effort: float, rng: np.random.Generator
) -> Ints:
    """Return feasible labels near `labels`: by rebalancing, or else by counting."""
    level, candidate = problem.base_level, Candidate(labels)
    if not problem.is_dense:
        labels = rebalance(problem, level, candidate, rng).labels
    elif problem.has_small_components:  # Splitting one of them may be enough.
        labels = _polish(problem, level, candidate, effort, rng).labels
    if not is_feasible(problem, labels):
        repaired = repair_labels(problem, labels)[0]
        if repaired is None or not is_feasible(problem, repaired):
            repaired = repair_to_feasible_sizes(problem, labels)
        labels = repaired
    polished = _polish(
        problem, level, Candidate(labels), effort, rng, is_strict=True
    ).labels
    return polished if is_feasible(problem, polished) else labels


def _polish(
    problem: Problem,
    level: Level,
    candidate: Candidate,
    effort: float,
    rng: np.random.Generator,
    *,
    is_strict: bool = False,
) -> Candidate:
    """Improve a candidate of `level` locally."""
    if problem.is_dense:  # This search is always strict.
        return Candidate(dense.polish_labels(problem, level, candidate.labels, rng))
    run = Budget(problem, effort).plan_run(
        level, parameters.LOW_TEMPERATURE * is_strict
    )
    candidate = anneal(
        problem, level, candidate, run._replace(is_strict=is_strict), rng
    )
    if is_strict and not candidate.violation:
        descent = run._replace(
            temperature=0.0, sweep_count=1, is_strict=True, keeps_feasibility=True
        )
        candidate = anneal(problem, level, candidate, descent, rng)
    return candidate
