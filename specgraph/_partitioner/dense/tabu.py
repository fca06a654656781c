"""Tabu search on many partitions at once.

In each step every partition makes its best move, even uphill, and the node is then tabu
for some steps so that the move is not just undone. Violated bounds have adaptive
penalty weights, as in the annealer.
"""

import numpy as np

from specgraph._partitioner.constraints.table import EPSILON
from specgraph._partitioner.dense.batch import Batch
from specgraph._partitioner.dense.tables import Tables
from specgraph._partitioner.parameters import DENSE, GAP_COST
from specgraph._runtime import checkpoint
from specgraph._types import Floats, Ints

_BOUND_FACTORS = np.array(DENSE.bound_weight_factors)
_GAP_FACTORS = np.array(DENSE.gap_weight_factors)


def search_moves(
    tables: Tables, initial_labels: Ints, rng: np.random.Generator
) -> Ints:
    """Search from each row of `initial_labels`; return the best labels by problem."""
    problem, batch = tables.problem, Batch(tables, initial_labels)
    (count, n), weights = initial_labels.shape, _PenaltyWeights(tables, batch)
    tabu_until, columns = np.zeros_like(batch.labels), np.arange(count)
    each_tenures = rng.integers(DENSE.max_tenure, size=(2 * n, count)) + 2
    best_labels = np.zeros((len(tables.problems), n), np.int32)
    best_values, last_steps = np.full(len(best_labels), np.inf), [0] * len(best_labels)
    max_stalled_steps = int(
        n / DENSE.stalled_step_divisor / len(best_labels) ** DENSE.stalled_step_exponent
    )
    for step, tenures in enumerate(each_tenures):
        checkpoint()
        values = _penalize_objectives(batch, problem.cut_unit)
        for index in (values.min(axis=1) < best_values).nonzero()[0]:
            column = values[index].argmin()
            best_labels[index] = batch.labels[:, column]
            best_values[index] = values[index, column] * (1 - 1e-12)
            # Feasibility is worth more steps than a lower cut is.
            is_violated = batch.total_violations[index, column] > EPSILON
            last_steps[index] = step + (n if is_violated else max_stalled_steps)
        if step >= max(last_steps):
            break
        costs = weights.evaluate_moves(batch)
        costs += np.where(tabu_until > step, np.inf, 0)[:, None]
        if (
            problem.has_small_components
        ):  # Moves that change nothing would use up the steps.
            costs[costs == 0] = np.inf
        nodes, clusters = np.divmod(costs.reshape(-1, count).argmin(0), problem.k)
        tabu_until[nodes, columns] = step + tenures
        batch.move_nodes(nodes, clusters)
    return best_labels


def _penalize_objectives(batch: Batch, cut_unit: float) -> Floats:
    ratio = DENSE.priority_ratio
    excess = np.maximum(batch.excess_gap, 0) + ratio * batch.total_violations.round(9)
    values: Floats = batch.objectives + ratio * cut_unit * excess.round(12)
    return values


class _PenaltyWeights:
    """A weight for each limit of each cluster, and for each partition's excess gap."""

    def __init__(self, tables: Tables, batch: Batch) -> None:
        problem = self._problem = tables.problem
        count = batch.objectives.size
        self._owned_cells = batch.owners[:count], np.arange(count)
        # When the lowest gap is the objective, its weight has nothing to adapt to.
        gap_weight = problem.k * problem.cut_unit * (1 if problem.max_gap else GAP_COST)
        self._gap_weights: Floats = np.full(count, gap_weight)
        # A node's mean share of the objective is the first estimate of a weight.
        objectives = batch.objectives.reshape(len(tables.problems), -1).min(axis=1)
        objectives += DENSE.gap_objective_share * gap_weight * (not problem.max_gap)
        objectives += DENSE.min_objective * problem.cut_unit
        self._min_weights = objectives[batch.owners] / problem.counts.n
        self._bound_weights: Floats = np.full(
            batch.violations.shape, 2 * self._min_weights
        )

    def evaluate_moves(self, batch: Batch) -> Floats:
        """Adapt the weights to `batch`, and return the cost of each of its moves."""
        factors = _BOUND_FACTORS.take(batch.violations > EPSILON)
        self._bound_weights = np.maximum(
            self._bound_weights * factors, self._min_weights
        )
        costs = batch.evaluate_moves(self._bound_weights)
        if self._problem.representation is not None:
            excess = batch.excess_gap[self._owned_cells]
            if self._problem.max_gap:
                self._gap_weights *= _GAP_FACTORS.take(excess > EPSILON)
            new_excess = np.maximum(excess + batch.evaluate_gap_changes(), 0)
            costs += self._gap_weights * (new_excess - np.maximum(excess, 0))
        return costs
