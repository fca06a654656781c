"""Find the best labels for tasks, with the search that suits each."""

import numpy as np

from specgraph._partitioner.dense import search as dense
from specgraph._partitioner.exhaustive import search_exhaustively
from specgraph._partitioner.multilevel.balancing import (
    has_only_size_bounds,
    minimize_edge_cut,
    partition_within_capacities,
)
from specgraph._partitioner.multilevel.search import MultilevelSearch
from specgraph._partitioner.postprocessing import select_solution
from specgraph._partitioner.problem import CandidateSets, Solution, Task
from specgraph._partitioner.refinement.annealing import Candidate


def solve_tasks[Key](
    tasks: dict[Key, Task], effort: float, seed: int
) -> dict[Key, Solution]:
    """Solve tasks that differ only in their bounds, gap limit and initial labels."""
    solutions = {
        key: solution
        for key, task in tasks.items()
        if (solution := search_exhaustively(task.problem)) is not None
    }
    remaining = {key: task for key, task in tasks.items() if key not in solutions}
    batch = {key: task for key, task in remaining.items() if task.problem.is_dense}
    results = dict(
        zip(
            batch,
            dense.search_tasks([*batch.values()], effort, np.random.default_rng(seed)),
            strict=True,
        )
    )
    for key, task in remaining.items():
        rng = np.random.default_rng(seed)
        population, sets = results.get(key) or _search_sparse(task, effort, rng)
        solution = select_solution(task, population, effort, rng)
        solutions[key] = solution._replace(candidate_sets=tuple(sets))
    return {key: solutions[key] for key in tasks}


def _search_sparse(
    task: Task, effort: float, rng: np.random.Generator
) -> tuple[list[Candidate], list[CandidateSets]]:
    """Return candidates for the search level, and the node sets seen on the way."""
    problem, level = task.problem, task.problem.search_level
    initial_labels = [level.restrict_labels(x) for x in task.initial_labels]
    if not problem.compiled:  # The iterated search makes its own initial partitions.
        return [Candidate(x) for x in initial_labels], []
    search = MultilevelSearch(problem, effort)
    if problem.objective == "edge" and has_only_size_bounds(problem):
        labels = minimize_edge_cut(problem, initial_labels, effort, rng)
        population = [Candidate(labels)]
    elif initial_labels:
        population = search.improve(initial_labels, rng, is_local=task.is_local)
    else:
        population = partition_within_capacities(search, rng)
    return population, search.candidate_sets
