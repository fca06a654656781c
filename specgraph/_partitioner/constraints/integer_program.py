"""Decide how many nodes of each class the clusters hold, ignoring the edges.

Nodes are of one class if no linear bound distinguishes them. The solver is limited by
a number of branches, never by a clock, so its answer is the same on every machine.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
lazy from scipy import optimize

from specgraph._partitioner import parameters
from specgraph._partitioner.constraints.table import (
    LOWER,
    OFFSET,
    SLOPE,
    STRICT_FORM,
    UNBOUNDED,
    UPPER,
    BoundTable,
)
from specgraph._runtime import checkpoint, run_interruptibly
from specgraph._types import Csr, Floats, Ints

_INFEASIBLE_STATUS = 2
# The coefficients of some constraints, with their lower and upper limits.
type _Rows = tuple[Any, Any, Any]


class NodeClasses:
    """The class of each node, and the resources of each class.

    `move_costs` are by node, and infinite for a node that cannot move.
    """

    def __init__(self, resources: Csr, move_costs: Floats | None = None) -> None:
        # Distinct rows have distinct random projections, but for a negligible chance.
        direction = np.random.default_rng(0).random(resources.shape[1] + 1)
        keys = resources @ direction[1:]
        if move_costs is not None:
            keys += direction[0] * np.where(np.isinf(move_costs), -1, move_costs)
        _, examples, self.by_node = np.unique(
            keys, return_index=True, return_inverse=True
        )
        self.resources: Csr = resources[examples]
        self.count = len(examples)
        self.move_costs = (
            np.ones(self.count) if move_costs is None else move_costs[examples]
        )

    def count_nodes(self, labels: Ints, k: int) -> Ints:
        """Count the nodes by cluster and class."""
        cells = labels.astype(np.intp) * self.count + self.by_node
        return np.bincount(cells, None, k * self.count).reshape(k, self.count)


class CountSolution(NamedTuple):
    """Counts by cluster and class, or None and whether there can be none."""

    counts: Ints | None
    is_proven_infeasible: bool = False


def find_nearest_counts(
    table: BoundTable,
    classes: NodeClasses,
    counts: Ints,
    reference_loads: Floats | None = None,
    *,
    is_exact: bool = False,
) -> CountSolution:
    """Find counts that satisfy `table` and are few moves from `counts`.

    With `reference_loads`, the group bounds' references are held at those loads, which
    makes the problem much easier. With `is_exact`, the moves are the fewest possible.
    """
    k, totals = len(counts), counts.sum(axis=0)
    is_held = reference_loads is not None
    if counts.size > parameters.MAX_RELAXATION_VARIABLES:
        return CountSolution(None)
    loads = counts @ classes.resources if reference_loads is None else reference_loads
    rows = _build_rows(table, classes, loads, is_held)
    rows.append((sparse.hstack([sparse.eye_array(classes.count)] * k), totals, totals))
    cells, costs = counts.ravel(), np.tile(classes.move_costs, 2 * k)
    # The variables are the nodes that enter each cell, and those that leave it.
    steps, is_infeasible = _solve_program(
        np.where(np.isinf(costs), 0, costs),
        [
            (sparse.hstack([a, -a]), low - a @ cells, high - a @ cells)
            for a, low, high in rows
        ],
        np.r_[np.tile(totals, k) - cells, cells] * np.isfinite(costs),
        is_exact,
        may_branch=counts.size <= parameters.MAX_PROGRAM_VARIABLES[is_held],
    )
    if steps is None:
        return CountSolution(
            None, is_infeasible and not (is_held or table.is_rounded.any())
        )
    entering, leaving = steps.reshape(2, *counts.shape)
    result: Ints = counts + entering - leaving
    # The solver works to a tolerance.
    is_valid = not table.compute_violations(result @ classes.resources).any()
    return CountSolution(
        result if is_valid and (result.sum(axis=0) == totals).all() else None
    )


def _build_rows(
    table: BoundTable, classes: NodeClasses, loads: Floats, is_held: bool
) -> list[_Rows]:
    """Return the bounds as rows. A rounded one takes its looser form at `loads`."""
    k = len(loads)

    def select_loads(resources: Ints) -> Any:
        return sparse.kron(sparse.eye_array(k), classes.resources.T[resources], "csr")

    limits = table.compute_limits(loads) * [-1, 1]
    is_strict = limits[:, :, STRICT_FORM] >= limits[:, :, 1:].min(
        axis=2, initial=np.inf
    )
    is_strict |= limits.shape[2] == 1
    coefficients = table.get_coefficients(k)
    coefficients = np.where(
        is_strict[:, :, None, :, None], coefficients[:, :, :1], coefficients
    )
    own, references = select_loads(table.resources), select_loads(table.references)
    rows: list[_Rows] = []
    is_constant = np.tile(table.is_share & is_held, k)
    if is_constant.any():
        held = np.unique(table.references[table.is_share])
        rows.append(
            (select_loads(held), loads[:, held].ravel(), loads[:, held].ravel())
        )
    for form in range(limits.shape[2] > 1, limits.shape[2]):
        for side, sign in ((LOWER, -1), (UPPER, 1)):
            terms = sign * coefficients[:, :, form, side].reshape(-1, 2)
            slopes, offsets = terms[:, SLOPE], terms[:, OFFSET]
            # Integer limits on counts make the linear relaxation nearly integral.
            constants = np.floor(
                slopes * loads[:, table.references].ravel() + offsets + 1e-9
            )
            offsets = np.where(is_constant, constants, offsets)
            matrix = sign * own - sparse.diags_array(slopes * ~is_constant) @ references
            is_bounded = offsets < UNBOUNDED
            rows.append((matrix[is_bounded], -np.inf, offsets[is_bounded]))
    return rows


def _solve_program(
    costs: Floats, rows: list[_Rows], max_values: Ints, is_exact: bool, may_branch: bool
) -> tuple[Ints | None, bool]:
    """Return cheap integers from 0 to `max_values`, or None and whether none exist.

    The linear relaxation is tried first, since it is often integral or nearly so. Then
    come the integers next to it, and only then those further around it.
    """
    options: Any = {
        "node_limit": parameters.MAX_PROGRAM_BRANCHES,
        "mip_rel_gap": 0 if is_exact else parameters.PROGRAM_OPTIMALITY_GAP,
    }
    constraints = [optimize.LinearConstraint(*row) for row in rows]

    def solve_within(lower: Any, upper: Any, is_integral: bool) -> Any:
        checkpoint()
        run = partial(
            optimize.milp,
            costs,
            integrality=np.full(len(costs), int(is_integral)),
            bounds=optimize.Bounds(lower, upper),
            constraints=constraints,
            options=options.copy(),
        )
        return run_interruptibly(run)

    result = solve_within(0, max_values, False)
    is_complete = True
    if (x := result.x) is not None and np.abs(x - np.rint(x)).max() > 1e-6:
        if not may_branch:
            return None, False
        # The limit on branches does not bound the propagation of wide domains.
        for radius in (0, parameters.MAX_PROGRAM_RADIUS)[is_exact:]:
            lower = (np.floor(x + 1e-6) - radius).clip(0)
            upper = np.minimum(np.ceil(x - 1e-6) + radius, max_values)
            is_complete = not lower.any() and np.array_equal(upper, max_values)
            if (result := solve_within(lower, upper, True)).x is not None:
                break
    if result.x is None:
        return None, is_complete and result.status == _INFEASIBLE_STATUS
    return np.rint(result.x).astype(np.int64), False
