"""The iterated search, for constraints under which feasible partitions are rare.

It keeps a small population on the base level, ranked by violation and then objective.
Each round restarts, reheats or recombines, and ends with a long strict run.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from specgraph._arrays.cluster_components import count_cluster_components
from specgraph._arrays.traversal import get_entry_rows
from specgraph._partitioner.initial.routing import connect_clusters
from specgraph._partitioner.multilevel.search import Job, MultilevelSearch, run_jobs
from specgraph._partitioner.parameters import ITERATION
from specgraph._partitioner.problem import Task
from specgraph._partitioner.refinement.annealing import (
    AnnealingParameters,
    Candidate,
    anneal,
)
from specgraph._partitioner.refinement.repair import repair_labels
from specgraph._types import Bools, Ints


def _get_rank(candidate: Candidate) -> tuple[float, float]:
    return round(candidate.violation, 9), round(candidate.penalized_objective, 11)


class IteratedSearch:
    """Improves labels of the base level under every constraint."""

    def __init__(self, task: Task, effort: float) -> None:
        self.task, self.problem, self.effort = task, task.problem, effort
        self.level = level = task.problem.base_level
        self.is_proven_infeasible = False
        problem, pass_cost = task.problem, level.pass_cost
        total_work = effort * (
            ITERATION.tight_total_work
            if problem.is_counting_problem
            else ITERATION.total_work
        )
        self.run_work = min(
            max(ITERATION.run_work, ITERATION.run_pass_count * pass_cost),
            ITERATION.max_run_pass_count * pass_cost,
        )
        self.round_count = int(total_work / (3 * self.run_work))
        if not self.round_count:
            self.run_work = int(
                max(total_work / 8, ITERATION.large_run_pass_count * pass_cost)
            )
        # The nodes that keep their cluster when clusters are made connected.
        self.is_terminal: Bools = np.zeros(level.graph.n, bool)
        if level.requires_connectivity:
            sets = problem.preprocessed_level.parents
            self.is_terminal = np.bincount(sets)[sets] > 1
            if level.fixed_labels is not None:
                self.is_terminal |= level.fixed_labels >= 0

    def run(
        self, each_labels: Sequence[Ints], rng: np.random.Generator
    ) -> list[Candidate]:
        """Return the final population, the best first."""
        work, population = self.run_work, []
        if not self.problem.compiled:
            self.run_work = ITERATION.interpreted_pass_count * self.level.pass_cost
            population = run_jobs([partial(self._polish, x) for x in each_labels], rng)
            population += run_jobs(
                [self._restart] * 2 * ITERATION.interpreted_round_count, rng
            )
            ranks = sorted(map(_get_rank, population))
            is_agreed = (
                not ranks[0][0] and ranks.count(ranks[0]) >= ITERATION.agreement_count
            )
            if is_agreed and self.effort <= 1:
                return _select(population)
            self.problem, self.run_work = replace(self.problem, compiled=True), work
            each_labels = [x.labels for x in _select(population)[:2]]
        population = _select(
            population + run_jobs([partial(self._polish, x) for x in each_labels], rng)
        )
        max_round_count = max(
            ITERATION.infeasible_work_factor * self.round_count,
            math.ceil(ITERATION.min_infeasible_round_count * self.effort),
        )
        stalled_count = 0
        for round_index in range(max_round_count):
            best = population[0]
            is_finished = round_index >= self.round_count or (
                stalled_count >= ITERATION.stalled_round_count * self.effort
            )
            if not best.violation and (is_finished or not best.penalized_objective):
                break
            jobs = self._plan_round(population, round_index, rng)
            if best.violation and round_index == min(
                self.round_count // 4, max_round_count - 1
            ):
                repaired, self.is_proven_infeasible = repair_labels(
                    self.problem, best.labels
                )
                if self.is_proven_infeasible:
                    break
                jobs += [] if repaired is None else [partial(self._polish, repaired)]
            population = _select(population + run_jobs(jobs, rng))
            stalled_count = (
                0 if _get_rank(population[0]) < _get_rank(best) else stalled_count + 1
            )
        return population

    def _plan_round(
        self, population: list[Candidate], round_index: int, rng: np.random.Generator
    ) -> list[Job]:
        jobs: list[Job] = []
        for index in range(2):
            first, second = np.sort(rng.integers(len(population), size=2))
            is_early = 2 * round_index < min(
                ITERATION.population_size, self.round_count
            )
            if is_early or (index and not round_index % 2):
                jobs.append(self._restart)
            else:
                parent = population[first if index else first // 2]
                jobs.append(partial(self._recombine, parent, population[second]))
        return jobs

    def _restart(self, rng: np.random.Generator) -> list[Candidate]:
        problem = self.problem
        if self.task.is_local:
            each_labels = self.task.initial_labels
            return self._polish(each_labels[int(rng.integers(len(each_labels)))], rng)
        search = MultilevelSearch(problem, self._get_cycle_effort())
        labels = search.run_cycle([problem.search_level], rng)[0].labels
        return self._polish(labels[problem.preprocessed_level.parents], rng)

    def _get_cycle_effort(self) -> float:
        """Return an effort at which a multilevel cycle takes less than a strict run."""
        return min((0.3 * self.run_work / ITERATION.run_work) ** 2, 1)

    def _recombine(
        self, parent: Candidate, partner: Candidate, rng: np.random.Generator
    ) -> list[Candidate]:
        search = MultilevelSearch(self.problem, 1)
        child = search.recombine_pair(
            self.level, Candidate(parent.labels), partner, rng
        )
        return self._polish(child.labels, rng)

    def _polish(self, labels: Ints, rng: np.random.Generator) -> list[Candidate]:
        """Connect the clusters if required, anneal, and descend."""
        problem, level = self.problem, self.level
        if level.requires_connectivity:
            labels = self._connect_clusters(labels, rng)
        lowest, highest = np.log(ITERATION.temperatures)
        temperature = math.exp(
            rng.uniform(lowest, highest if self.round_count else lowest)
        )
        # Interpreted runs are short, but their graphs are tiny.
        has_swaps = not problem.compiled or (
            self.run_work >= ITERATION.min_swap_pass_count * level.pass_cost
        )
        run = AnnealingParameters(
            MultilevelSearch(problem, 1).budget.scale_temperature(temperature),
            3 * self.run_work // level.pass_cost,
            self.run_work,
            is_strict=True,
            has_swaps=has_swaps,
            keeps_feasibility=has_swaps and problem.is_counting_problem,
        )
        candidate = anneal(problem, level, Candidate(labels), run, rng)
        descent = run._replace(
            temperature=0.0,
            sweep_count=1,
            has_swaps=True,
            max_work=self.run_work // 8,
            keeps_feasibility=not candidate.violation,
        )
        candidate = anneal(problem, level, candidate, descent, rng)
        violation = candidate.violation
        if level.requires_connectivity:
            adjacency, k = level.graph.adjacency(), problem.k
            counts = count_cluster_components(
                adjacency, candidate.labels, k, compiled=problem.compiled
            )
            violation += problem.mean_size * (counts - 1).clip(0).sum()
        return [Candidate(candidate.labels, candidate.penalized_objective, violation)]

    def _connect_clusters(self, labels: Ints, rng: np.random.Generator) -> Ints:
        """Connect the clusters, again with more terminals if neighbor bounds break."""
        problem, level, is_terminal = self.problem, self.level, self.is_terminal.copy()
        if level.fixed_labels is not None:
            labels = np.where(level.fixed_labels < 0, labels, level.fixed_labels)
        connect = partial(
            connect_clusters,
            level.graph,
            labels,
            problem.k,
            rng=rng,
            compiled=problem.compiled,
        )
        result = connect(is_terminal)
        if (bounds := level.neighbor_bounds) is not None and rng.random() < 0.5:
            is_broken = bounds.compute_violations(result) > bounds.compute_violations(
                labels
            )
            is_terminal[bounds.owners[is_broken]] = True
            is_terminal[
                bounds.members.indices[is_broken[get_entry_rows(bounds.members.indptr)]]
            ] = True
            result = connect(is_terminal) if is_broken.any() else result
        return result


def _select(candidates: list[Candidate]) -> list[Candidate]:
    """Return the best candidates of distinct ranks."""
    by_rank = {_get_rank(x): x for x in reversed(candidates)}
    return [by_rank[rank] for rank in sorted(by_rank)[: ITERATION.population_size]]
