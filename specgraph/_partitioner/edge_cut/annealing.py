"""Allocate the annealing kernel's state, and run it between checkpoints."""

import numpy as np

from specgraph._partitioner.coarsening.contraction import MassGraph
from specgraph._partitioner.edge_cut import parameters
from specgraph._partitioner.edge_cut.annealing_kernel import (
    LOWER,
    UPPER,
    Schedule,
    State,
    initialize_state,
    run_sweeps,
)
from specgraph._partitioner.edge_cut.bounds import WeightBounds
from specgraph._partitioner.edge_cut.coarsening import estimate_pass_cost
from specgraph._runtime import checkpoint
from specgraph._types import Ints

# Quantiles of the exponential distribution, which give the Metropolis criterion.
_NOISE = -np.log((np.arange(1024) + 0.5) / 1024)


def create_state(graph: MassGraph, labels: Ints, bounds: WeightBounds) -> State:
    """Return the state of `labels`, which annealing changes in place."""
    n, clusters = graph.n, np.zeros((bounds.k, 8))
    clusters[:, LOWER], clusters[:, UPPER] = bounds.lower, bounds.upper
    state = State(
        labels,
        margin=np.empty(n),
        scale=np.empty(n, np.float32),
        is_active=np.empty(n, bool),
        active=np.empty(2 * n + 1, np.int32),
        clusters=clusters,
        adjacent=np.empty(n + 2, np.int32),
        noise=_NOISE,
        scalars=np.zeros(8),
    )
    initialize_state(True)(graph, state)
    return state


def run_schedule(
    graph: MassGraph, state: State, schedule: Schedule, sweep_count: int
) -> None:
    """Run `sweep_count` sweeps of `schedule`."""
    step = 1 + parameters.CHECKPOINT_WORK // estimate_pass_cost(graph)
    for first in range(0, sweep_count, step):
        checkpoint()
        run_sweeps(True)(graph, state, schedule, first, min(first + step, sweep_count))
