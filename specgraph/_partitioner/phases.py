"""Solve a request under one set of defaults: the cut, then the gap, then the moves."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from specgraph._arrays.requirements import count_moves
from specgraph._partitioner.auto_size import find_lower_min_size, is_better_separated
from specgraph._partitioner.constraints.feasibility import FeasibleBounds
from specgraph._partitioner.defaults import Defaults, GroupSlacks, build_count_bounds
from specgraph._partitioner.diagnosis import compute_cluster_ratios
from specgraph._partitioner.initial.growing import draw_random_labels, extend_labels
from specgraph._partitioner.initial.packing import pack_components
from specgraph._partitioner.postprocessing import is_feasible
from specgraph._partitioner.preprocessing import (
    Structure,
    add_move_limit,
    add_representation,
    build_problems,
)
from specgraph._partitioner.problem import CandidateSets, Problem, Solution, Task
from specgraph._partitioner.refinement.repair import repair_labels
from specgraph._partitioner.request import Request, Slacks
from specgraph._partitioner.search import solve_tasks
from specgraph._types import Ints
from specgraph.errors import Infeasible

# Solutions of problems on the same levels, by the slacks of their group bounds.
type _Family = dict[GroupSlacks, Solution]


class Phases:
    """Each phase has its own seed, so that every slack sees the same two extremes."""

    def __init__(
        self, request: Request, structure: Structure, defaults: Defaults, seeds: Ints
    ) -> None:
        self.request, self.structure, self.defaults, self.seeds = (
            request,
            structure,
            defaults,
            seeds,
        )
        self.bounds = self._build_bounds(
            [*dict.fromkeys(x.groups for x in request.slacks)]
        )

    def count_groups(self, mode: int) -> int:
        """Count the groups in `mode`, over all slacks."""
        return sum(
            int((x.counts.shares.modes == mode).sum()) for x in self.bounds.values()
        )

    def run(self) -> list[Solution]:
        """Return a solution for each of the request's slacks."""
        request = self.request
        attribute_count = len(request.group_codes)
        if not request.allows_rounding and any(
            (
                x.counts.shares.is_rounded
                & (x.counts.groups.attributes < attribute_count)
            ).any()
            for x in self.bounds.values()
        ):
            raise Infeasible("No strict partition was found.", is_proven=False)
        family = self._minimize_cut(self.bounds, self.seeds[0, 0])
        best = self._limit_gap(family, self.seeds[0, 1:])
        for lowered_family in self._lower_min_size(family):
            for slacks, lowered in self._limit_gap(
                lowered_family, self.seeds[1, 1:]
            ).items():
                is_compared = (
                    lowered is lowered_family[slacks.groups]
                    and best[slacks] is family[slacks.groups]
                )
                if is_compared or _is_better(lowered, best[slacks]):
                    best[slacks] = lowered
        solutions = [self._prefer_initial_labels(best[x]) for x in request.slacks]
        return (
            [*map(self._minimize_moves, solutions)]
            if request.minimizes_moves
            else solutions
        )

    def _build_bounds(
        self, each_slacks: list[GroupSlacks], min_size: int | None = None
    ) -> dict[GroupSlacks, FeasibleBounds]:
        bounds = build_count_bounds(
            self.request,
            self.structure.components,
            self.defaults,
            each_slacks,
            min_size,
        )
        return dict(zip(each_slacks, bounds, strict=True))

    def _complete_initial_labels(self, problem: Problem) -> list[Ints]:
        """Return the caller's labels, if any, with new nodes in the nearest cluster."""
        if (initial_labels := self.request.initial_labels) is None:
            return []
        level = problem.base_level
        labels = np.full(level.graph.n, -1, np.int32)
        np.maximum.at(labels, level.parents, initial_labels.astype(np.int32))
        fallback = draw_random_labels(
            len(labels), problem.k, np.random.default_rng(self.seeds[0, 0])
        )
        return [extend_labels(level.graph, labels, fallback)]

    def _minimize_cut(
        self, bounds: dict[GroupSlacks, FeasibleBounds], seed: int
    ) -> _Family:
        """Find the lowest cut within each of the bounds, ignoring the gap."""
        request, solutions, tasks = self.request, {}, {}
        problems = build_problems(request, self.structure, [*bounds.values()])
        for slacks, problem in zip(bounds, problems, strict=True):
            # The free extreme of the gap does not depend on the caller's labels.
            is_free = (
                request.limits_gap(request.slacks[0])
                and problem.base_level.origins is None
            )
            initial = [] if is_free else self._complete_initial_labels(problem)
            feasible = [x for x in initial if is_feasible(problem, x)]
            labels = problem.feasible_labels if request.k in (1, request.n) else None
            if labels is None and not initial:
                labels = pack_components(problem, self.structure.components)
            if labels is not None and is_feasible(problem, labels):
                solutions[slacks] = Solution(problem, labels)
            else:
                tasks[slacks] = Task(problem, initial, feasible, is_local=bool(initial))
        solutions |= solve_tasks(tasks, request.effort, seed)
        return {slacks: solutions[slacks] for slacks in bounds}

    def _lower_min_size(self, family: _Family) -> list[_Family]:
        """Solve again at each lower automatic minimum size that is plainly better."""
        by_min_size: dict[int, list[GroupSlacks]] = defaultdict(list)
        for slacks, solution in family.items():
            problem, sets = solution.problem, solution.candidate_sets
            if self.request.initial_labels is not None:
                [labels] = self._complete_initial_labels(problem)
                sizes = np.bincount(
                    labels[problem.base_level.parents], minlength=problem.k
                )
                sets = (CandidateSets(sizes, compute_cluster_ratios(problem, labels)),)
            min_size = find_lower_min_size(
                problem, solution.labels, self.structure.components, sets
            )
            if min_size and solution.is_feasible:
                by_min_size[min_size].append(slacks)
        families = []
        for min_size, each_slacks in by_min_size.items():
            lowered = self._minimize_cut(
                self._build_bounds(each_slacks, min_size), self.seeds[1, 0]
            )
            families.append(
                {x: lowered[x] for x in lowered if _is_better(lowered[x], family[x])}
            )
        return families

    def _limit_gap(self, family: _Family, seeds: Ints) -> dict[Slacks, Solution]:
        """Find the lowest gap, then the lowest cut at each slack's limit on it."""
        request = self.request
        best = {x: family[x.groups] for x in request.slacks if x.groups in family}
        limited = [x for x in best if request.limits_gap(x) and best[x].is_feasible]
        if request.representation is None or not limited or request.k in (1, request.n):
            return best
        free = {x.groups: best[x] for x in limited}
        problems = add_representation(
            [x.problem for x in free.values()], request.representation
        )
        lowering = {
            slacks: Task(problem, [solution.labels], [solution.labels])
            for (slacks, solution), problem in zip(free.items(), problems, strict=True)
        }
        fairest, tasks = solve_tasks(lowering, request.effort, seeds[0]), {}
        extremes = {
            slacks: [x.problem.compute_gap(y.labels) for y in (x, free[slacks])]
            for slacks, x in fairest.items()
        }
        for slacks in limited:
            problem, labels = fairest[slacks.groups][:2]
            lowest, highest = extremes[slacks.groups]
            margin = float(slacks.representation) * (highest - lowest)
            problem = replace(problem, max_gap=lowest + margin)
            initial = self._complete_initial_labels(problem) or [
                best[slacks].labels,
                labels,
            ]
            best[slacks] = Solution(problem, labels)
            if margin > 0 or request.initial_labels is not None:
                tasks[slacks] = Task(problem, initial, [labels])
        return best | solve_tasks(tasks, request.effort, seeds[1])

    def _prefer_initial_labels(self, solution: Solution) -> Solution:
        """Keep the caller's labels if feasible, and their exact cut is no higher."""
        request, problem = self.request, solution.problem
        if request.objective == "modularity":
            return solution
        for labels in self._complete_initial_labels(problem):
            if is_feasible(problem, labels) and not problem.compute_excess_gap(labels):
                own, other = (
                    request.compute_score(x[problem.base_level.parents])
                    for x in (labels, solution.labels)
                )
                if own <= other * (1 + 1e-9):
                    return Solution(problem, labels)
        return solution

    def _minimize_moves(self, solution: Solution) -> Solution:
        """Find the fewest moves that satisfy the constraints, then the lowest cut."""
        request, origins = self.request, self.request.initial_labels
        assert origins is not None
        if not solution.is_feasible:
            return solution
        problem = replace(
            add_move_limit(solution.problem, origins, 0), minimizes_moves=True
        )
        initial = self._complete_initial_labels(problem)
        repaired = repair_labels(problem, initial[0], is_exact=True)[0]
        initial += [] if repaired is None else [repaired]
        feasible = [
            x
            for x in initial
            if is_feasible(problem, x) and not problem.compute_excess_gap(x)
        ]
        labels = feasible[0] if feasible else solution.labels
        # The integer program's moves are the fewest, if they also satisfy the rest.
        if (
            not feasible
            or self.structure.link_sets is not None
            or problem.table.is_rounded.any()
        ):
            task = Task(problem, initial, [labels], is_local=True)
            labels = solve_tasks({0: task}, request.effort, self.seeds[1, 1])[0].labels
        limit = count_moves(origins, labels[problem.base_level.parents])
        task = Task(
            replace(problem, max_moves=limit, minimizes_moves=False),
            [labels],
            [labels],
            is_local=True,
        )
        return solve_tasks({0: task}, request.effort, self.seeds[1, 2])[0]


def _is_better(lowered: Solution, other: Solution) -> bool:
    """Return whether a solution at a lower minimum size is plainly better."""
    base = lowered.problem.base_level
    other_labels = base.restrict_labels(other.labels[other.problem.base_level.parents])
    return lowered.is_feasible and is_better_separated(
        lowered.problem, lowered.labels, other_labels
    )
