"""Penalize the violation of the linear bounds while nodes move.

Each bound of each cluster has a penalty weight, which rises while the bound is violated
and falls while it holds. It thus stays near the bound's Lagrange multiplier, and moves
can cross a bound at one node to return at another.
"""

from typing import NamedTuple

import numpy as np

from specgraph._partitioner.coarsening.levels import Level
from specgraph._partitioner.coarsening.rows import Rows
from specgraph._partitioner.constraints.resources import SIZE
from specgraph._partitioner.constraints.table import (
    EPSILON,
    LOWER,
    MIN_BALANCE_FORM,
    OFFSET,
    ONE_NODE_FORM,
    SLOPE,
    STRICT_FORM,
    UPPER,
    BoundTable,
)
from specgraph._partitioner.objective import compute_cluster_cost
from specgraph._partitioner.parameters import (
    MAX_RELATIVE_TOLERANCE,
    MIN_WEIGHT_FRACTION,
    QUADRATIC_PENALTY_SCALE,
)
from specgraph._partitioner.refinement.state import (
    OBJECTIVE,
    VIOLATION,
    WORK,
    RefinementState,
    Schedule,
)
from specgraph._runtime import jit_inline
from specgraph._types import Floats


class Penalties(NamedTuple):
    """The bounds, and each cluster's loads and penalties."""

    table: BoundTable
    node_resources: Rows
    major_resource: int
    tolerance: float  # Finer levels can repair a violation of this many nodes cheaply.
    loads: Floats  # By cluster and resource. Row k holds the node that is being moved.
    weights: Floats  # By cluster and bound.
    curvatures: Floats
    totals: Floats  # Each cluster's penalty.
    violations: Floats  # The nodes by which each cluster violates its bounds.


def allocate_penalties(
    level: Level,
    table: BoundTable,
    major_resource: int,
    weights: Floats,
    tolerance: float,
) -> Penalties:
    """Allocate the state of empty clusters."""
    k = len(weights)
    resource_count = level.resource_count + len(table.snapshot_sources)
    return Penalties(
        table,
        level.resource_rows,
        major_resource,
        tolerance,
        loads=np.zeros((k + 1, resource_count)),
        weights=weights,
        curvatures=np.zeros(k),
        totals=np.zeros(k),
        violations=np.zeros(k),
    )


@jit_inline
def add_load(penalties: Penalties, node: int, row: int, sign: float) -> None:
    """Add `sign` times the resources of `node` to a row of the loads."""
    indptr, resources, amounts = penalties.node_resources
    for entry in range(indptr[node], indptr[node + 1]):
        penalties.loads[row, resources[entry]] += sign * amounts[entry]


@jit_inline
def _get_limit(
    table: BoundTable, row: int, form: int, side: int, reference: float
) -> float:
    slope: float = table.coefficients[row, form, side, SLOPE]
    offset: float = table.coefficients[row, form, side, OFFSET]
    return slope * reference + offset


@jit_inline
def _compute_violation(
    penalties: Penalties, cluster: int, bound: int, sign: float
) -> float:
    """Return the violation of a bound with `sign` times row k added to the cluster."""
    table, loads, k = penalties.table, penalties.loads, len(penalties.totals)
    resource, other = table.resources[bound], table.snapshot_references[bound]
    load: float = loads[cluster, resource] + sign * loads[k, resource]
    reference = loads[cluster, other] + sign * loads[k, other]
    row = table.rows[bound] + cluster * table.strides[bound]
    side, direction = LOWER, -1.0
    limit = _get_limit(table, row, STRICT_FORM, LOWER, reference)
    if load >= limit:
        side, direction = UPPER, 1.0
        limit = _get_limit(table, row, STRICT_FORM, UPPER, reference)
    violation = direction * (load - limit)
    if violation <= EPSILON:
        return 0.0
    if table.is_rounded[bound]:
        rounded = 0.0
        for form in range(ONE_NODE_FORM, MIN_BALANCE_FORM + 1):
            excess = direction * (load - _get_limit(table, row, form, side, reference))
            rounded = max(rounded, excess)
        violation = min(violation, rounded)
    violation -= min(penalties.tolerance, MAX_RELATIVE_TOLERANCE * abs(limit))
    return violation if violation > EPSILON else 0.0


@jit_inline
def _penalize(
    penalties: Penalties, cluster: int, bound: int, violation: float
) -> float:
    """Add a quadratic term, which limits `violation` while the weight is small."""
    factor: float = 1 + violation * penalties.curvatures[cluster]
    weight: float = penalties.weights[cluster, bound]
    return weight * violation * factor


@jit_inline
def evaluate_load_change(
    state: RefinementState, penalties: Penalties, node: int, cluster: int, sign: float
) -> tuple[float, float]:
    """Return a cluster's penalty and violation with `sign` times `node` added to it.

    The resources of `node` must be in row k.
    """
    indptr, resources, _ = penalties.node_resources
    first_bounds = penalties.table.first_bounds
    penalty = violation = 0.0
    # Every node affects the bounds of SIZE, and usually those are all.
    evaluated_count = first_bounds[SIZE + 1]
    is_size_only = evaluated_count == len(penalties.table.rows)
    entry_count = 1 if is_size_only else indptr[node + 1] - indptr[node]
    if not is_size_only:
        evaluated_count = 0
        for entry in range(indptr[node], indptr[node + 1]):
            resource = resources[entry]
            evaluated_count += first_bounds[resource + 1] - first_bounds[resource]
    # Unless the node affects every bound, the other bounds' part must be carried over.
    is_partial = evaluated_count < len(penalties.table.rows)
    is_partial = is_partial and penalties.violations[cluster] > 0
    if is_partial:
        penalty, violation = penalties.totals[cluster], penalties.violations[cluster]
    for step in range(2 if is_partial else 1):
        factor, amount = (-1.0, 0.0) if step else (1.0, sign)
        for index in range(entry_count):
            resource = SIZE if is_size_only else resources[indptr[node] + index]
            for bound in range(first_bounds[resource], first_bounds[resource + 1]):
                excess = _compute_violation(penalties, cluster, bound, amount)
                if excess > 0:
                    penalty += factor * _penalize(penalties, cluster, bound, excess)
                    violation += factor * excess
    state.int_state[WORK] += 2 * evaluated_count + 2
    return (penalty, violation) if violation > 0.5 * EPSILON else (0.0, 0.0)


@jit_inline
def get_repair_cost(penalties: Penalties, schedule: Schedule, cluster: int) -> float:
    """Return about the most that moving one node adds to the cost of `cluster`."""
    size: float = max(penalties.loads[cluster, penalties.major_resource], 1.0)
    return schedule.repair_cost / (
        size if schedule.cost.mass_factor else schedule.mean_size
    )


@jit_inline
def update_cluster(
    state: RefinementState,
    penalties: Penalties,
    schedule: Schedule,
    cluster: int,
    penalty: float,
    violation: float,
) -> None:
    """Store the `penalty` and `violation` of a cluster, and update its objective."""
    objective = compute_cluster_cost(
        schedule.cost, state.cuts[cluster], state.masses[cluster]
    )
    if violation > 0:
        repair_cost = get_repair_cost(penalties, schedule, cluster)
        objective += repair_cost * (violation + schedule.is_finest)
    state.float_state[OBJECTIVE] += objective - state.objectives[cluster]
    state.float_state[VIOLATION] += violation - penalties.violations[cluster]
    state.objectives[cluster] = objective
    penalties.totals[cluster], penalties.violations[cluster] = penalty, violation


@jit_inline
def adapt_weights(
    state: RefinementState,
    penalties: Penalties,
    schedule: Schedule,
    cluster: int,
    factors: tuple[float, float],
    sets_weights: bool,
) -> None:
    """Evaluate every bound of `cluster`.

    If `sets_weights`, also multiply the weights of the violated and of the satisfied
    bounds by the two `factors`.
    """
    loads, sources = penalties.loads, penalties.table.snapshot_sources
    for index in range(len(sources)):
        snapshot = loads.shape[1] - len(sources) + index
        loads[cluster, snapshot] = loads[cluster, sources[index]]
    penalties.curvatures[cluster] = 1 / (
        1 + QUADRATIC_PENALTY_SCALE * loads[cluster, SIZE]
    )
    repair_cost = get_repair_cost(penalties, schedule, cluster)
    # A node's mean share of the objective is the first estimate of a weight.
    share = max(
        state.objectives[cluster], state.float_state[OBJECTIVE] / len(state.cuts)
    )
    estimate = repair_cost * min(share / schedule.repair_cost, 1.0)
    lowest = MIN_WEIGHT_FRACTION * estimate + schedule.min_weight_ratio * repair_cost
    highest = schedule.max_weight_ratio * repair_cost
    penalty = violation = 0.0
    for bound in range(len(penalties.table.rows)):
        excess = _compute_violation(penalties, cluster, bound, 0.0)
        if sets_weights:
            weight = penalties.weights[cluster, bound] or estimate
            factor = factors[0] if excess else factors[1]
            penalties.weights[cluster, bound] = factor * min(
                max(weight, lowest), highest
            )
        penalty += _penalize(penalties, cluster, bound, excess)
        violation += excess
    update_cluster(state, penalties, schedule, cluster, penalty, violation)
