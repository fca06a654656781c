"""Refinement of one level: annealing, rebalancing and a greedy descent."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from specgraph._partitioner.coarsening.contraction import MassGraph
from specgraph._partitioner.edge_cut import parameters
from specgraph._partitioner.edge_cut.annealing import create_state, run_schedule
from specgraph._partitioner.edge_cut.annealing_kernel import (
    ACTIVE_COUNT,
    CUT,
    EDGE_WEIGHT,
    RANDOM,
    SCAN_CREDIT,
    SHIFT,
    STIFFNESS,
    VIOLATION,
    Schedule,
    State,
)
from specgraph._partitioner.edge_cut.bounds import WeightBounds
from specgraph._partitioner.edge_cut.rebalancing import rebalance_clusters
from specgraph._types import Floats, Ints

# A stiffness at which no float32 edge weight can pay for a violation.
_HARD_STIFFNESS = 1e100


class Candidate(NamedTuple):
    """Labels with their total violation of the bounds and their cut."""

    labels: Ints
    violation: float = np.inf
    cut: float = np.inf
    boundary_count: int = 0
    prices: Floats | None = None  # The Lagrange multipliers, which suit every level.

    @property
    def score(self) -> tuple[float, float]:
        """The sort key; lower is better."""
        return self.violation, self.cut


def select_best(candidates: Iterable[Candidate]) -> Candidate:
    """Return the first candidate with the lowest score."""
    return min(candidates, key=lambda candidate: candidate.score)


def evaluate_labels(graph: MassGraph, labels: Ints, bounds: WeightBounds) -> Candidate:
    """Return `labels` with their score."""
    return _read_candidate(create_state(graph, labels, bounds))


def _read_candidate(state: State) -> Candidate:
    scalars = state.scalars.tolist()
    boundary_count = int(scalars[ACTIVE_COUNT])
    return Candidate(state.labels, scalars[VIOLATION], scalars[CUT], boundary_count)


def refine_level(
    graph: MassGraph,
    candidate: Candidate,
    bounds: WeightBounds,
    sweeps: float,
    rng: np.random.Generator,
    is_coarse: bool = False,
) -> Candidate:
    """Return a candidate at least as good as `candidate`, whose score may be stale.

    `sweeps` is the length of the annealing if every node is on the boundary.
    """
    state = create_state(graph, candidate.labels.copy(), bounds)
    initial = _read_candidate(state)._replace(
        labels=candidate.labels, prices=candidate.prices
    )
    boundary_count, scalars = initial.boundary_count, state.scalars
    if not boundary_count and not initial.violation:
        return initial
    mean_mass = float(bounds.target.sum()) / graph.n
    move_cost = scalars.item(EDGE_WEIGHT) * (1 + len(graph.indices) / graph.n) ** 0.5
    overload = (1 + boundary_count / bounds.k) ** parameters.OVERLOAD_EXPONENT
    scalars[STIFFNESS] = parameters.STIFFNESS * move_cost / (overload * mean_mass**2)
    scalars[RANDOM] = rng.random() * 2**31
    if candidate.prices is not None:
        state.clusters[:, SHIFT] = candidate.prices / scalars[STIFFNESS]

    sweeps *= (graph.n / (boundary_count + 1)) ** parameters.BOUNDARY_EXPONENT
    sweep_count = int(min(parameters.MIN_SWEEPS + sweeps, parameters.MAX_SWEEPS))
    schedule = Schedule(
        temperature=parameters.START_TEMPERATURE,
        cooling=(parameters.START_TEMPERATURE - parameters.END_TEMPERATURE)
        / sweep_count,
        growth=parameters.STIFFNESS_RAMP ** (1 / sweep_count),
        shift_rate=parameters.SHIFT_RATE,
        stops_if_feasible=False,
    )
    run_schedule(graph, state, schedule, sweep_count)
    prices = state.clusters[:, SHIFT] * scalars[STIFFNESS]
    rebalance_clusters(graph, state, mean_mass, is_coarse)
    if not is_coarse:
        scalars[STIFFNESS], scalars[SCAN_CREDIT] = _HARD_STIFFNESS, -np.inf
        state.clusters[:, SHIFT] = 0
        greedy = Schedule(0.0, 0.0, 1.0, 0.0, False)
        run_schedule(graph, state, greedy, parameters.GREEDY_SWEEPS)
    result = _read_candidate(state)
    if result.cut < 1e-6 * initial.cut:  # Cancellation has left too few digits.
        result = evaluate_labels(graph, result.labels, bounds)
    result = result._replace(boundary_count=boundary_count, prices=prices)
    return select_best([result, initial])
