"""Set up and run the local search on one level."""

from typing import NamedTuple

import numpy as np

from specgraph._partitioner import parameters
from specgraph._partitioner.coarsening.levels import Level
from specgraph._partitioner.constraints.table import EPSILON
from specgraph._partitioner.problem import Problem
from specgraph._partitioner.refinement.annealing_kernel import run_sweeps
from specgraph._partitioner.refinement.connectivity import allocate_connectivity
from specgraph._partitioner.refinement.gap import GAP_WEIGHT, allocate_gap
from specgraph._partitioner.refinement.move_limit import allocate_move_count
from specgraph._partitioner.refinement.neighbors import allocate_neighbors
from specgraph._partitioner.refinement.penalties import allocate_penalties
from specgraph._partitioner.refinement.state import (
    BEST_OBJECTIVE,
    BEST_VIOLATION,
    CLOSING_SWEEP,
    WORK,
    Schedule,
    allocate_state,
)
from specgraph._partitioner.refinement.terms import Terms
from specgraph._runtime import checkpoint
from specgraph._types import Floats, Ints


class AnnealingParameters(NamedTuple):
    """The initial temperature of a run, and the most sweeps and work for cooling."""

    temperature: float
    sweep_count: int
    max_work: int
    is_strict: bool = False  # If so, no objective makes up for a violation.
    has_swaps: bool = False
    keeps_feasibility: bool = False  # If so, no move is worth a violation.


class Candidate(NamedTuple):
    """Labels of one level, whose `violation` is included in the objective."""

    labels: Ints
    penalized_objective: float = np.inf
    violation: float = np.inf
    penalty_weights: Floats | None = None
    gap_weight: float = 0.0
    is_peeled: bool = False  # Whether it descends from `peel_sets`.

    def project_labels(self, level: Level) -> Candidate:
        """Carry this candidate of `level` to the next finer level."""
        return self._replace(labels=self.labels[level.parents])


def anneal(
    problem: Problem,
    level: Level,
    candidate: Candidate,
    run: AnnealingParameters,
    rng: np.random.Generator,
) -> Candidate:
    """Return the best labels that one run visits, those of `candidate` included."""
    labels, k = candidate.labels, problem.k
    if level.fixed_labels is not None:
        labels = np.where(level.fixed_labels < 0, labels, level.fixed_labels)
    schedule = _build_schedule(problem, level, run)
    weights = np.zeros((k, len(problem.table.rows)))
    if candidate.penalty_weights is not None:
        weights[:] = candidate.penalty_weights
    tolerance = _compute_tolerance(problem, level)
    penalties = allocate_penalties(
        level, problem.table, problem.major_resource, weights, tolerance
    )
    terms = _allocate_terms(problem, level, labels, candidate.gap_weight)
    state = allocate_state(labels, k, schedule.swap_partner_count > 0, rng)
    pass_count, extra_work = parameters.MAX_CLOSING_WORK
    max_work = run.max_work + pass_count * level.pass_cost + extra_work
    for _ in range(schedule.sweep_count + schedule.closing_sweep_count + 1):
        checkpoint()
        work = int(state.int_state[WORK])
        pause_work = min(work + parameters.WORK_PER_KERNEL_CALL, max_work)
        arguments = level.graph, state, penalties, terms, schedule, pause_work
        if work >= max_work or run_sweeps(problem.compiled)(*arguments):
            break
    # The closing sweeps inflate the weights of the bounds that they enforce.
    inflated_count = max(int(state.int_state[CLOSING_SWEEP]) - 2, 0)
    deflation = parameters.CLOSING_WEIGHT_FACTORS[0] ** -inflated_count
    violation = state.float_state.item(BEST_VIOLATION)
    return Candidate(
        state.best_labels,
        state.float_state.item(BEST_OBJECTIVE),
        violation if violation > 0.5 * EPSILON else 0.0,
        None if run.keeps_feasibility else weights * deflation,
        terms.gap.scalars.item(GAP_WEIGHT) * deflation if terms else 0.0,
        candidate.is_peeled,
    )


def rebalance(
    problem: Problem, level: Level, candidate: Candidate, rng: np.random.Generator
) -> Candidate:
    """Remove violations by moves and swaps, the cheapest per unit of violation first.

    The closing sweeps do that: they double the weights of the violated bounds, and
    accept whatever then pays.
    """
    work = parameters.REBALANCING_PASS_COUNT * level.pass_cost
    run = AnnealingParameters(0.0, 1, work, is_strict=True, has_swaps=True)
    return anneal(problem, level, candidate, run, rng)


def _build_schedule(
    problem: Problem, level: Level, run: AnnealingParameters
) -> Schedule:
    """Fill in what the level decides. The finest one must really satisfy the bounds."""
    is_finest, unit, cost = problem.is_fine(level), problem.cut_unit, problem.cost
    gap_cost = 0.0 if problem.representation is None else parameters.GAP_COST * unit
    if is_finest:
        repair_cost = parameters.FINEST_REPAIR_COST * (unit + gap_cost)
    elif len(problem.table.rows) > 1:
        repair_cost = unit + gap_cost
    else:
        repair_cost = parameters.COARSE_SIZE_REPAIR_COST * unit + gap_cost
    if problem.minimizes_moves:
        scale = 1 / parameters.CUT_WEIGHT_BESIDE_MOVES
        cost = cost._replace(
            mass_factor=cost.mass_factor * scale, offset=cost.offset * scale
        )
    has_swaps = (
        run.has_swaps and level.graph.n <= parameters.MAX_SWAP_CLUSTER_SIZE * problem.k
    )
    return Schedule(
        float(run.temperature),
        run.sweep_count,
        run.max_work,
        parameters.CLOSING_SWEEP_COUNTS[is_finest],
        parameters.SWAP_PARTNER_COUNT * has_swaps,
        parameters.MAX_SWAP_WORK_RATIO * run.max_work * has_swaps,
        cost,
        repair_cost,
        parameters.MIN_WEIGHT_RATIOS[run.keeps_feasibility],
        parameters.MAX_WEIGHT_RATIOS[run.is_strict],
        problem.mean_size,
        is_finest,
        run.is_strict,
    )


def _allocate_terms(
    problem: Problem, level: Level, labels: Ints, gap_weight: float
) -> Terms | None:
    arrays = level.represented, level.origins, level.fixed_labels, level.neighbor_bounds
    if all(x is None for x in arrays) and not level.requires_connectivity:
        return None
    n, k, fixed_labels = level.graph.n, problem.k, level.fixed_labels
    gap_cost = parameters.GAP_COST * problem.cut_unit * k
    node_cost = problem.cut_unit / problem.mean_size
    weight = parameters.TERM_WEIGHT * node_cost
    excess_moves = level.count_moves(labels) - problem.max_moves
    move_cost = node_cost * problem.minimizes_moves
    gap_weight = (gap_weight or problem.cut_unit) if problem.max_gap else gap_cost
    return Terms(
        allocate_gap(level.represented, k, problem.max_gap, gap_weight),
        allocate_neighbors(level.neighbor_bounds, n, k, weight),
        allocate_move_count(level.origins, excess_moves, move_cost or weight),
        allocate_connectivity(n * level.requires_connectivity),
        np.zeros(0, np.int32) if fixed_labels is None else fixed_labels,
        np.zeros(k),
        gap_cost,
        move_cost,
        parameters.MIN_NEIGHBOR_WEIGHT * node_cost,
        parameters.NEIGHBOR_WEIGHT_DECAY_EXPONENT,
    )


def _compute_tolerance(problem: Problem, level: Level) -> float:
    """Return a fraction of a coarse node, or tight bounds would forbid moves."""
    if problem.is_fine(level):
        return 0.0
    tightness = max(problem.tightness, parameters.MIN_TOLERANCE_TIGHTNESS)
    return parameters.COARSE_TOLERANCE * tightness * problem.counts.n / level.graph.n
