"""The multilevel search: several initial partitions, each refined, then recombined."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter

import numpy as np

from specgraph._partitioner import diagnosis, parameters
from specgraph._partitioner.coarsening.levels import Level, coarsen_levels, coarsen_once
from specgraph._partitioner.initial.growing import grow_regions
from specgraph._partitioner.initial.matching import match_labels
from specgraph._partitioner.initial.peeling import peel_sets, rank_coarse_nodes
from specgraph._partitioner.initial.spectral import cluster_eigenvectors
from specgraph._partitioner.multilevel.budget import Budget
from specgraph._partitioner.parameters import (
    BUDGET,
    CLARITY,
    HIGH_TEMPERATURE,
    LOW_TEMPERATURE,
    MEDIUM_TEMPERATURE,
)
from specgraph._partitioner.problem import CandidateSets, Problem
from specgraph._partitioner.refinement.annealing import Candidate, anneal
from specgraph._runtime import parallel_map
from specgraph._types import Ints

type Job = Callable[[np.random.Generator], list[Candidate]]
_get_objective = attrgetter("penalized_objective")


def run_jobs(jobs: Sequence[Job], rng: np.random.Generator) -> list[Candidate]:
    """Return the candidates of all `jobs`, the best first.

    Each job has its own random stream, so the number of threads does not matter.
    """
    seeded_jobs = list(zip(jobs, rng.integers(2**63, size=len(jobs)), strict=True))
    results = parallel_map(lambda x: x[0](np.random.default_rng(x[1])), seeded_jobs)
    return sorted((x for result in results for x in result), key=_get_objective)


class MultilevelSearch:
    """Makes populations of candidates, the best first."""

    def __init__(self, problem: Problem, effort: float) -> None:
        self.problem, self.budget = problem, Budget(problem, effort)
        # Node sets seen on the way, which the automatic minimum size may be hiding.
        self.candidate_sets: list[CandidateSets] = []

    def partition(self, level: Level, rng: np.random.Generator) -> list[Candidate]:
        """Partition the search level, or a coarser substitute for it."""
        problem, budget, levels = self.problem, self.budget, [level]
        if level.pass_cost > parameters.SUBSTITUTE_LEVEL.min_cost:
            coarser, is_substitute = coarsen_once(level, problem.k, rng)
            if is_substitute:
                jobs = [
                    partial(
                        self.refine,
                        [level],
                        x.project_labels(coarser),
                        MEDIUM_TEMPERATURE,
                    )
                    for x in self.partition(coarser, rng)[:2]
                ]
                population = run_jobs(jobs, rng)
                return self._recombine_population(
                    level, population, budget.count_late_rounds(level), rng
                )
            levels.append(coarser)
        jobs = [partial(self.run_cycle, levels, records_sets=True)]
        jobs += [partial(self.run_cycle, [level])] * (budget.count_runs(level) - 1)
        population = run_jobs(jobs, rng)
        round_count = budget.count_rounds(level) + population[0].is_peeled
        population += self._restart_search(level, population[0], len(jobs) == 1, rng)
        population.sort(key=_get_objective)
        return self._recombine_population(level, population, round_count, rng)

    def improve(
        self, each_labels: Sequence[Ints], rng: np.random.Generator, *, is_local: bool
    ) -> list[Candidate]:
        """Refine labels of the search level and, unless `is_local`, try others too."""
        level, budget = self.problem.search_level, self.budget
        candidates = [Candidate(labels) for labels in each_labels]
        is_expensive = budget.is_large(level) and level.represented is not None
        has_enough = is_local or (is_expensive and len(candidates) > 1)
        if not has_enough and budget.affords_eigenvectors(level):
            # Made before the jobs start, so that its products have all the threads.
            candidates.append(self._cluster_eigenvectors(level, rng))
        jobs = [
            partial(self.refine, [level], x, MEDIUM_TEMPERATURE) for x in candidates
        ]
        if not (is_local or is_expensive):
            jobs.append(partial(self.run_cycle, [level]))
        round_count = max(budget.count_rounds(level), not is_expensive)
        return self._recombine_population(level, run_jobs(jobs, rng), round_count, rng)

    def run_cycle(
        self,
        levels: list[Level],
        rng: np.random.Generator,
        *,
        records_sets: bool = False,
    ) -> list[Candidate]:
        """Coarsen further, partition the coarsest level, and refine level by level."""
        problem, budget = self.problem, self.budget
        levels = coarsen_levels(
            levels,
            budget.coarsest_node_count,
            rng,
            skip_cost=budget.huge_cost,
            compiled=problem.compiled,
        )
        population = [self._partition_coarsest(levels[-1], rng)]
        if len(levels) > 1:
            projected = population[0].project_labels(levels[-1])
            population = self.refine(levels[:-1], projected, MEDIUM_TEMPERATURE, rng)
        ranked = rank_coarse_nodes(problem, levels)
        if records_sets:
            self.candidate_sets.append(ranked.sets)
        estimate, labels = peel_sets(problem, levels[0], ranked)
        if estimate < parameters.PEELING_MARGIN * population[0].penalized_objective:
            peeled = Candidate(match_labels(problem, levels[0], labels), is_peeled=True)
            population += self.refine(levels[:1], peeled, LOW_TEMPERATURE, rng)
        return population

    def refine(
        self,
        levels: list[Level],
        candidate: Candidate,
        temperature: float,
        rng: np.random.Generator,
    ) -> list[Candidate]:
        """Anneal a candidate of the last level on each level down to the first."""
        for level in reversed(levels):
            run = self.budget.plan_run(level, temperature)
            candidate = anneal(self.problem, level, candidate, run, rng)
            if level is not levels[0]:
                candidate = candidate.project_labels(level)
        return [candidate]

    def recombine_pair(
        self,
        level: Level,
        candidate: Candidate,
        partner: Candidate,
        rng: np.random.Generator,
    ) -> Candidate:
        """Refine `candidate` on levels that keep the clusters of both partitions apart.

        Where the two differ, a whole region can then change cluster in one move.
        """
        k, labels = self.problem.k, candidate.labels
        overlay_labels = (
            (labels.astype(np.int64) * k + partner.labels) % 2**31
        ).astype(np.int32)
        levels = coarsen_levels(
            [level], BUDGET.recombination_nodes_per_cluster * k, rng, overlay_labels,
            compiled=self.problem.compiled,
        )  # fmt: skip
        for coarser in levels[1:]:
            labels = coarser.restrict_labels(labels)
        return self.refine(
            levels, candidate._replace(labels=labels), MEDIUM_TEMPERATURE, rng
        )[0]

    def _partition_coarsest(self, level: Level, rng: np.random.Generator) -> Candidate:
        problem, budget = self.problem, self.budget
        grown = Candidate(
            match_labels(problem, level, grow_regions(level, problem.k, rng))
        )
        initial = [(grown, HIGH_TEMPERATURE)]
        if budget.affords_coarse_eigenvectors(level):
            initial.append((self._cluster_eigenvectors(level, rng), MEDIUM_TEMPERATURE))
        candidates = [
            anneal(
                problem,
                level,
                candidate,
                budget.plan_initial_run(level, temperature),
                rng,
            )
            for candidate, temperature in initial
        ]
        return min(candidates, key=_get_objective)

    def _cluster_eigenvectors(
        self,
        level: Level,
        rng: np.random.Generator,
        product_count: int = 0,
        **options: bool,
    ) -> Candidate:
        product_count = product_count or self.budget.count_products(level)
        labels = cluster_eigenvectors(
            self.problem, level, product_count, rng, **options
        )
        return Candidate(match_labels(self.problem, level, labels))

    def _restart_search(
        self, level: Level, best: Candidate, is_only_run: bool, rng: np.random.Generator
    ) -> list[Candidate]:
        """Make more candidates, if `best` shows signs of having missed something.

        Coarsening erases faint structure, and then the cut is little better than
        chance. It can also hide sets of low conductance, or merge two clusters.
        """
        problem, budget, candidates = self.problem, self.budget, []
        is_erasable = level.graph.n > parameters.DIAGNOSIS.erasable_size * problem.k
        clarity = np.inf
        if problem.is_fine(level) and (is_erasable or is_only_run):
            clarity = diagnosis.compute_clarity(
                problem, level, best.labels, best.penalized_objective
            )
        if (
            clarity < CLARITY.near_chance
            and is_erasable
            and budget.affords_eigenvectors(level)
        ):
            product_count = parameters.SPECTRAL.faint_product_count
            initial = self._cluster_eigenvectors(
                level, rng, product_count, is_regularized=True
            )
            return self._refine_restart(level, initial, MEDIUM_TEMPERATURE, rng)
        if clarity < CLARITY.clear and is_only_run:
            best = self._extend_annealing(level, best, rng)
            candidates.append(best)
        if budget.affords_fine_eigenvectors(level) and (
            (is_only_run and best.is_peeled)
            or diagnosis.cuts_community(problem, level, best.labels)
        ):
            initial = self._cluster_eigenvectors(
                level, rng, allows_outliers=best.is_peeled
            )
            temperature = LOW_TEMPERATURE if best.is_peeled else MEDIUM_TEMPERATURE
            candidates += self._refine_restart(level, initial, temperature, rng)
        return candidates

    def _refine_restart(
        self,
        level: Level,
        initial: Candidate,
        temperature: float,
        rng: np.random.Generator,
    ) -> list[Candidate]:
        self.candidate_sets.append(
            diagnosis.describe_clusters(level, initial.labels, self.problem.k)
        )
        return self.refine([level], initial, temperature, rng)

    def _extend_annealing(
        self, level: Level, candidate: Candidate, rng: np.random.Generator
    ) -> Candidate:
        """Anneal for ever longer, while that pays.

        What is left of a faint community then grows, at a cost that k does not raise.
        """
        for run in self.budget.plan_extensions(level):
            goal = (1 - BUDGET.min_extension_gain) * candidate.penalized_objective
            candidate = anneal(self.problem, level, candidate, run, rng)
            if candidate.penalized_objective > goal:
                break
        return candidate

    def _recombine_population(
        self,
        level: Level,
        population: list[Candidate],
        round_count: int,
        rng: np.random.Generator,
    ) -> list[Candidate]:
        """Recombine the best with each of the others in turn, while that pays."""

        def recombine(
            parent: Candidate, partner: Candidate, rng: np.random.Generator
        ) -> list[Candidate]:
            child = self.recombine_pair(level, parent, partner, rng)
            return [min(parent, child, key=_get_objective)]

        stalled_count = 0
        for round_index in range(round_count):
            # The best meets each of the rest, and each of the top half meets the best.
            best, last = population[0], len(population) - 1
            partner = min(1 + round_index % max(last, 1), last)
            second = min(1 + round_index % max(len(population) // 2, 1), last)
            pairs = [(best, population[partner]), (population[second], best)]
            children = run_jobs([partial(recombine, *pair) for pair in pairs], rng)
            goal = (1 - BUDGET.min_round_gain) * best.penalized_objective
            stalled_count = (
                0 if children[0].penalized_objective < goal else stalled_count + 1
            )
            others = [
                x for index, x in enumerate(population) if index not in (0, second)
            ]
            population = sorted(children + others, key=_get_objective)
            if stalled_count >= self.budget.max_stalled_rounds:
                break
        return population
