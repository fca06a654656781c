"""Rebalancing: raise the penalties until the bounds hold.

The stiffness grows geometrically, so moves are made in order of their cost per unit of
weight. Every node may move to the cheapest cluster, adjacent or not. Once the penalties
exceed all gains, each sweep therefore reduces any violation by unit weights.
"""

from specgraph._partitioner.coarsening.contraction import MassGraph
from specgraph._partitioner.edge_cut import parameters
from specgraph._partitioner.edge_cut.annealing import run_schedule
from specgraph._partitioner.edge_cut.annealing_kernel import (
    SCAN_CREDIT,
    SHIFT,
    STIFFNESS,
    VIOLATION,
    Schedule,
    State,
)


def rebalance_clusters(
    graph: MassGraph, state: State, mean_mass: float, is_coarse: bool
) -> None:
    """Reduce the violation of `state` to zero, or as far as single moves can.

    If `is_coarse`, stop early and leave the expensive moves to the finer levels.
    """
    scalars = state.scalars
    round_count = parameters.MAX_REBALANCING_ROUNDS
    if is_coarse:
        round_count = parameters.COARSE_REBALANCING_ROUNDS
    for round_index in range(round_count):
        violation = scalars[VIOLATION]
        if not violation:
            return
        growth = parameters.REBALANCING_GROWTH ** (1 + round_index // 2)
        shift_rate, is_hard = parameters.SHIFT_RATE, False
        if round_index:  # The first round moves boundary nodes only.
            scalars[SCAN_CREDIT] = graph.n
            min_penalty = scalars[STIFFNESS] * mean_mass**2
            is_hard = min_penalty > parameters.HARD_PENALTY * graph.degree.max()
        if is_hard:
            growth, shift_rate = 1.0, 0.0
            state.clusters[:, SHIFT] = 0
        schedule = Schedule(parameters.END_TEMPERATURE, 0.0, growth, shift_rate, True)
        run_schedule(graph, state, schedule, parameters.REBALANCING_SWEEPS)
        if is_hard and scalars[VIOLATION] >= violation:
            return
