"""The entry points, and the division of `effort` among the multilevel cycles."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np

from specgraph._partitioner.coarsening.contraction import MassGraph
from specgraph._partitioner.edge_cut import parameters
from specgraph._partitioner.edge_cut.bounds import build_bounds
from specgraph._partitioner.edge_cut.coarsening import (
    Level,
    coarsen_graph,
    estimate_pass_cost,
)
from specgraph._partitioner.edge_cut.initial_partitioning import (
    fill_empty_clusters,
    order_breadth_first,
    partition_in_order,
)
from specgraph._partitioner.edge_cut.multilevel import (
    Task,
    partition_multilevel,
    run_v_cycle,
    uncoarsen,
)
from specgraph._partitioner.edge_cut.refinement import (
    Candidate,
    evaluate_labels,
    refine_level,
    select_best,
)
from specgraph._runtime import parallel_map
from specgraph._types import Floats, Ints

type _Job = Callable[[np.random.Generator], Candidate]


def partition_edge_cut(
    graph: MassGraph,
    max_weights: Floats | Ints,
    effort: float,
    seed: int | np.random.Generator,
    *,
    min_weights: Floats | Ints | None = None,
) -> Ints:
    """Return labels with a low edge cut and no empty cluster.

    The weight of a cluster is the sum of its `graph.size`, and has one entry each in
    `max_weights` and `min_weights`. With unit node weights, feasible bounds are always
    satisfied; otherwise the violation is as low as the search can make it. Edge weights
    must be positive, and the graph must have no self-loops.
    """
    task = _build_task(graph, max_weights, min_weights, effort)
    if task.bounds.k == 1:
        return np.zeros(graph.n, np.int32)
    return _partition(task, effort, np.random.default_rng(seed)).labels


def refine_edge_cut(
    graph: MassGraph,
    labels: Ints,
    max_weights: Floats | Ints,
    effort: float,
    seed: int | np.random.Generator,
    *,
    min_weights: Floats | Ints | None = None,
) -> Ints:
    """Return improved `labels`, under the contract of `partition_edge_cut`.

    Clusters keep their numbers. The cut of feasible `labels` never increases.
    """
    task = _build_task(graph, max_weights, min_weights, effort)
    rng = np.random.default_rng(seed)
    labels = fill_empty_clusters(task.graph, labels.astype(np.int32), task.bounds.k)
    initial = evaluate_labels(task.graph, labels, task.bounds)
    job = partial(run_v_cycle, task, [initial])
    if estimate_pass_cost(graph) > parameters.MAX_POPULATION_COST:
        return job(rng).labels
    population = _run_jobs([job, job], rng)
    generation_count = _count_generations(task, population, effort)
    return _recombine(task, population, generation_count - 1, rng).labels


def _build_task(
    graph: MassGraph,
    max_weights: Floats | Ints,
    min_weights: Floats | Ints | None,
    effort: float,
) -> Task:
    """Return a task whose graph has the node weights in `mass` and counts in `size`."""
    graph = graph._replace(
        mass=graph.size.astype(np.float64), size=np.ones(graph.n, np.int32)
    )
    sweeps = parameters.SWEEPS * min(effort, effort**parameters.SWEEP_EXPONENT)
    extra_sweeps = (parameters.SMALL_COST / estimate_pass_cost(graph)) ** 2
    sweeps *= 1 + min(extra_sweeps, parameters.MAX_SMALL_FACTOR) * min(effort, 1)
    return Task(graph, build_bounds(graph.mass, max_weights, min_weights), sweeps)


def _partition(task: Task, effort: float, rng: np.random.Generator) -> Candidate:
    """Create a population of partitions, and recombine it."""
    graph, k = task.graph, task.bounds.k
    if levels := _coarsen_shared_levels(task, effort, rng):
        coarse = _partition(task.restrict(levels[-1].graph), effort, rng)
        if effort >= parameters.LOW_EFFORT:
            task = task._replace(sweeps=task.sweeps * parameters.SHARED_SWEEP_FACTOR)
        return uncoarsen(task, levels, coarse, rng, is_refined=True)
    restart_count = (
        parameters.RESTARTS * effort**0.5 * (2 / k) ** parameters.RESTART_EXPONENT
    )
    job: _Job = partial(partition_multilevel, task, round(restart_count))
    population = _run_jobs([job, job], rng)
    generation_count = _count_generations(task, population, effort)
    # Half of the generations create candidates, and the other half merge them in pairs.
    jobs = [job] * (2 * ((generation_count - 1) // 2))
    if k == 2 and jobs:
        try_count = math.ceil(parameters.GROWING_TRIES * effort**0.5)
        jobs[1::2] = [partial(_partition_by_growing, task, try_count)] * (
            len(jobs) // 2
        )
    if jobs and _has_hubs(graph):
        jobs[0] = partial(_partition_core_periphery, task)
    population += _run_jobs(jobs, rng)
    return _recombine(task, population, generation_count // 2, rng)


def _coarsen_shared_levels(
    task: Task, effort: float, rng: np.random.Generator
) -> list[Level]:
    """Return the levels that are processed once, above that of the population."""
    graph, cost = task.graph, estimate_pass_cost(task.graph)
    min_nodes = parameters.RESTART_NODES * task.bounds.k
    max_cost = parameters.MAX_POPULATION_COST
    if effort < parameters.LOW_EFFORT and not task.is_coarse:
        max_cost = min(max_cost, cost // parameters.LOW_EFFORT_SHRINKAGE)
    if cost > max_cost:
        return coarsen_graph(graph, min_nodes, rng, max_cost=max_cost)
    min_cost = parameters.SHARED_COST
    if task.is_coarse or task.bounds.k == 2:
        min_cost = parameters.SHARED_COARSE_COST
    is_sparse = len(graph.indices) < parameters.SPARSE_DEGREE * graph.n
    if cost < min_cost * effort or not is_sparse or _has_hubs(graph):
        return []
    levels = coarsen_graph(graph, min_nodes, rng, max_cost=cost - 1)
    if (
        levels
        and estimate_pass_cost(levels[-1].graph) < parameters.SHARED_COST_SHARE * cost
    ):
        return levels
    return []


def _has_hubs(graph: MassGraph) -> bool:
    max_degree = int(np.diff(graph.indptr).max())
    return max_degree * graph.n > parameters.HUB_DEGREE * len(graph.indices)


def _partition_core_periphery(task: Task, rng: np.random.Generator) -> Candidate:
    """Start with the hubs in one cluster.

    Coarsening merges each hub with its neighbors of low degree, and so hides that cut.
    """
    return _refine_orders(task, [task.graph.degree.argsort(kind="stable")], rng)


def _partition_by_growing(
    task: Task, try_count: int, rng: np.random.Generator
) -> Candidate:
    """Start from breadth-first searches, which do not share the coarsening's bias."""
    roots = range(try_count)
    return _refine_orders(
        task, (order_breadth_first(task.graph, rng) for _ in roots), rng
    )


def _refine_orders(
    task: Task, orders: Iterable[Ints], rng: np.random.Generator
) -> Candidate:
    """Cut each order into clusters and anneal; run a V-cycle on the best result."""
    graph, bounds, sweeps, is_coarse = task
    initial = (Candidate(partition_in_order(graph, order, bounds)) for order in orders)
    best = select_best(
        refine_level(graph, candidate, bounds, sweeps, rng, is_coarse)
        for candidate in initial
    )
    return run_v_cycle(task, [best], rng)


def _count_generations(task: Task, population: list[Candidate], effort: float) -> int:
    """Return the number of pairs of cycles on the input graph, the first included."""
    boundary_share = select_best(population).boundary_count / task.graph.n
    count = parameters.GENERATIONS + parameters.BOUNDARY_GENERATIONS * boundary_share
    count += parameters.HUB_GENERATIONS * _has_hubs(task.graph)
    count *= effort
    count *= min(1.0, (parameters.MANY_CLUSTERS / task.bounds.k) ** 0.5)
    return max(1, int(count))


def _recombine(
    task: Task, queue: list[Candidate], generation_count: int, rng: np.random.Generator
) -> Candidate:
    """Replace the oldest candidates by two offspring in each generation."""
    for _ in range(generation_count):
        pairs = queue[:2], queue[2:4] or queue[:2]
        jobs = [partial(run_v_cycle, task, pair) for pair in pairs]
        queue = queue[4:] + _run_jobs(jobs, rng)
    return select_best(queue)


def _run_jobs(jobs: Sequence[_Job], rng: np.random.Generator) -> list[Candidate]:
    """Run the jobs in parallel, each with its own generator."""
    seeds = rng.integers(2**63, size=len(jobs))
    return parallel_map(
        lambda index: jobs[index](np.random.default_rng(seeds[index])), range(len(jobs))
    )
