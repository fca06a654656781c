"""The multilevel cycles: deep multilevel partitioning, V-cycles and recombination."""

from typing import NamedTuple

import numpy as np

from specgraph._partitioner.coarsening.contraction import MassGraph
from specgraph._partitioner.edge_cut import parameters
from specgraph._partitioner.edge_cut.bounds import WeightBounds
from specgraph._partitioner.edge_cut.coarsening import (
    Level,
    coarsen_graph,
    estimate_pass_cost,
)
from specgraph._partitioner.edge_cut.initial_partitioning import (
    fill_empty_clusters,
    split_blocks,
)
from specgraph._partitioner.edge_cut.refinement import (
    Candidate,
    refine_level,
    select_best,
)
from specgraph._types import Ints


class Task(NamedTuple):
    """A graph to partition, its bounds, and the length of its annealing runs."""

    graph: MassGraph
    bounds: WeightBounds
    sweeps: float
    is_coarse: bool = False  # If so, finer levels can still repair the balance.

    def restrict(self, coarse: MassGraph) -> Task:
        """Return the task of partitioning a `coarse` level of the graph."""
        speedup = estimate_pass_cost(self.graph) / estimate_pass_cost(coarse)
        factor = min(speedup**parameters.COARSE_EXPONENT, parameters.MAX_COARSE_FACTOR)
        bounds = self.bounds.relax(parameters.TOLERANCE / coarse.n)
        return Task(coarse, bounds, self.sweeps * factor, is_coarse=True)


def partition_multilevel(
    task: Task, restart_count: int, rng: np.random.Generator
) -> Candidate:
    """Partition from scratch, with `restart_count` runs on a level that is cheap."""
    graph, levels = task.graph, []
    if restart_count > 1:
        max_nodes = max(
            graph.n // parameters.RESTART_SHRINKAGE,
            parameters.RESTART_NODES * task.bounds.k,
        )
        levels = coarsen_graph(graph, max_nodes, rng)
        graph = levels[-1].graph if levels else graph
        cost_share = estimate_pass_cost(graph) / estimate_pass_cost(task.graph)
        if cost_share < parameters.MAX_RESTART_COST:
            sweeps = task.sweeps * parameters.RESTART_SWEEP_FACTOR
            coarse_task = task.restrict(graph)._replace(sweeps=sweeps)
            best = _restart_search(coarse_task, restart_count, rng)
            return uncoarsen(task, levels, best, rng, is_refined=True)
    levels += coarsen_graph(graph, parameters.COARSEST_NODES, rng)
    graph = levels[-1].graph if levels else graph
    one_block = Candidate(np.zeros(graph.n, np.int32))
    return uncoarsen(task, levels, one_block, rng, np.array([0, task.bounds.k]))


def _restart_search(task: Task, count: int, rng: np.random.Generator) -> Candidate:
    """Partition `count` times, and recombine the best results."""
    results = [partition_multilevel(task, 1, rng) for _ in range(count)]
    results.sort(key=lambda result: result.score)
    best = results[0]
    for other in results[1 : parameters.SURVIVORS]:
        best = run_v_cycle(task, [best, other], rng)
    return best


def run_v_cycle(
    task: Task, parents: list[Candidate], rng: np.random.Generator
) -> Candidate:
    """Return a candidate at least as good as the best of one or two `parents`.

    No edge that a parent cuts is contracted, so the coarse levels can exchange whole
    regions on which the parents differ.
    """
    best, k = select_best(parents), task.bounds.k
    cells = labels = best.labels
    for other in parents:
        if other is not best:
            cells = cells + k * (other.labels % ((2**31 - 1) // k))  # Fits in int32.
    max_nodes = max(parameters.COARSEST_NODES, parameters.V_CYCLE_NODES * k)
    levels = coarsen_graph(task.graph, max_nodes, rng, cells)
    for level in levels:
        labels = level.restrict_labels(labels)
    return select_best(
        [uncoarsen(task, levels, best._replace(labels=labels), rng), best]
    )


def uncoarsen(
    task: Task,
    levels: list[Level],
    candidate: Candidate,
    rng: np.random.Generator,
    offsets: Ints | None = None,
    *,
    is_refined: bool = False,
) -> Candidate:
    """Refine a `candidate` of the last level on every level, and free the `levels`.

    Given `offsets`, label i is a block of the clusters ``offsets[i]:offsets[i + 1]``,
    and is split as soon as it has enough nodes. If `is_refined`, the last level is
    skipped.
    """
    while levels:
        graph, parents = levels.pop()
        if not is_refined:
            level_task = task
            if offsets is not None and len(offsets) <= task.bounds.k:
                labels, offsets = split_blocks(
                    graph, candidate.labels, offsets, task.bounds, rng
                )
                candidate = Candidate(labels)
                level_task = task._replace(bounds=task.bounds.merge(offsets))
            _, bounds, sweeps, _ = level_task.restrict(graph)
            candidate = refine_level(graph, candidate, bounds, sweeps, rng, True)
        candidate = candidate._replace(labels=candidate.labels[parents])
        is_refined = False
    graph, bounds, sweeps, is_coarse = task
    if offsets is not None and len(offsets) <= bounds.k:
        labels, _ = split_blocks(graph, candidate.labels, offsets, bounds, rng, 0)
        candidate = Candidate(labels)
    fill_empty_clusters(graph, candidate.labels, bounds.k)
    return refine_level(graph, candidate, bounds, sweeps, rng, is_coarse)
