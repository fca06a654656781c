"""Search a small graph: many initial partitions, and a tabu search from the best."""

import itertools
import math

import numpy as np

from specgraph._arrays.components import MIN_COMMUNITY_SIZE
from specgraph._partitioner.coarsening.levels import Level, coarsen_levels
from specgraph._partitioner.dense.batch import Batch
from specgraph._partitioner.dense.initial_partitioning import make_initial_partitions
from specgraph._partitioner.dense.swaps import search_swaps
from specgraph._partitioner.dense.tables import Tables
from specgraph._partitioner.dense.tabu import search_moves
from specgraph._partitioner.initial.peeling import rank_coarse_nodes
from specgraph._partitioner.parameters import DENSE
from specgraph._partitioner.problem import CandidateSets, Problem, Task
from specgraph._partitioner.refinement.annealing import Candidate
from specgraph._types import Ints


def search_tasks(
    tasks: list[Task], effort: float, rng: np.random.Generator
) -> list[tuple[list[Candidate], list[CandidateSets]]]:
    """Return each task's candidate, and sets that the minimum size may be hiding."""
    each_labels, sets = [], []
    for batch in itertools.batched(tasks, DENSE.max_batch_size, strict=False):
        each_labels += _search_batch(batch, effort, rng)
    min_size = max((task.problem.counts.auto_min_size for task in tasks), default=0)
    if min_size > MIN_COMMUNITY_SIZE and not tasks[0].initial_labels:
        problem = tasks[0].problem
        levels = coarsen_levels(
            [problem.search_level], 2 * problem.k, rng, compiled=False
        )
        sets.append(rank_coarse_nodes(problem, levels).sets)
    return [([Candidate(labels)], sets) for labels in each_labels]


def polish_labels(
    problem: Problem, level: Level, labels: Ints, rng: np.random.Generator
) -> Ints:
    """Improve labels of `level` locally."""
    result: Ints = search_moves(Tables([problem], level), labels[None], rng)[0]
    return result


def _search_batch(
    tasks: tuple[Task, ...], effort: float, rng: np.random.Generator
) -> list[Ints]:
    """Search for all `tasks` at once, with one round for each unit of `effort`."""
    problem, is_local = tasks[0].problem, tasks[0].is_local
    level = problem.search_level
    tables = Tables([task.problem for task in tasks], level)
    single_count, count = _count_partitions(tables)
    kept = [[level.restrict_labels(x) for x in task.initial_labels] for task in tasks]
    # Copies soon diverge, since their tenures differ.
    copy_count = max(count // (1 if is_local else DENSE.initial_copy_divisor), 1)
    for _ in range(math.ceil(effort)):
        labels = np.array([each * copy_count for each in kept], np.intp)
        labels = labels.reshape(len(tasks), -1, level.graph.n)
        if not is_local:
            new_count = max(count - labels.shape[1], 1)
            labels = np.hstack(
                [
                    labels,
                    _select_initial_labels(tables, 2 * single_count, new_count, rng),
                ]
            )
        best = list(search_moves(tables, np.concatenate(labels), rng))
        is_tight = (
            problem.has_small_tight_clusters
            and problem.mean_size <= DENSE.max_swap_cluster_size
        )
        if is_tight and problem.representation is None:
            best = [search_swaps(tables, each, rng) for each in best]
        kept = [[each] for each in best]
    return best


def _count_partitions(tables: Tables) -> tuple[int, int]:
    """Count the partitions for a single problem, and for each one in the batch."""
    n, problem_count = tables.level.graph.n, len(tables.problems)
    entry_count = tables.problem.k * (n + tables.class_terms[..., 0].size // 4)
    # A few are needed for variety, unless many groups make even one expensive.
    min_count = min(1 + 10 * DENSE.step_entries // entry_count, DENSE.min_population)
    single_count = max(min(DENSE.step_entries // entry_count, n // 2), min_count)
    # Problems gain from each other's results, so they can do with fewer when steps are
    # expensive. The gap doubles their cost.
    entry_count *= problem_count * (1 if tables.level.represented is None else 2)
    min_count = math.ceil(single_count / math.sqrt(problem_count))
    return single_count, min(
        max(DENSE.step_entries // entry_count, min_count), single_count
    )


def _select_initial_labels(
    tables: Tables, made_count: int, max_count: int, rng: np.random.Generator
) -> Ints:
    """Make many initial partitions; return each problem's best distinct ones."""
    problem = tables.problem
    # Those for the tightest and the loosest bounds serve the bounds between them too.
    indices = sorted({0, (len(tables.problems) - 1) * problem.has_groups})
    labels = np.vstack(
        [make_initial_partitions(tables, x, made_count, rng) for x in indices]
    )
    batch = Batch(tables, labels)
    # Roughly the fraction of the nodes that must still move.
    remaining = DENSE.violation_cost * batch.total_violations / problem.counts.n
    remaining += DENSE.gap_cost * np.maximum(batch.excess_gap, 0)
    values = batch.objectives / problem.cut_unit + problem.k * remaining
    rankings = [np.unique(each, return_index=True)[1] for each in values.round(9)]
    count = min(max_count, max(map(len, rankings)))
    # A problem with fewer distinct partitions repeats them.
    return labels[[order.take(range(count), mode="wrap") for order in rankings]]
