"""Keep the representation gap exact while nodes move.

With n nodes, the gap's numerator is a sum over clusters of
``F(N) = Σ_i |n * count_i - degree_i * N|``, where N is the cluster's size and count_i
the representatives of node i in it. A move changes a few counts, but its change of N
touches every term. F is piecewise linear in N, so it is enough to keep its value, its
slope and its second differences, all of them integers.
"""

from typing import NamedTuple

import numpy as np

from specgraph._partitioner.coarsening.rows import Rows
from specgraph._runtime import jit_inline
from specgraph._types import Csr, Floats, Ints

# The indices of `Gap.scalars`: the sum of F, of the squared sizes, and the weight.
NUMERATOR, SQUARED_SIZES, GAP_WEIGHT = range(3)
# A smaller excess of the gap is a rounding error.
_GAP_EPSILON = 1e-13


class Gap(NamedTuple):
    """The state of the gap. `degrees` is empty if there is no representation graph."""

    represented: Rows
    degrees: Ints
    scale: float
    limit: float
    counts: Ints  # By input node and cluster.
    sizes: Ints
    totals: Floats
    slopes: Floats  # F(N + 1) - F(N).
    second_differences: Floats  # By cluster and N.
    scalars: Floats


def allocate_gap(represented: Csr | None, k: int, limit: float, weight: float) -> Gap:
    """Allocate the state for `initialize_gap`."""
    rows = Rows.from_matrix(represented)
    n = 0 if represented is None else represented.shape[1]
    degrees = np.bincount(rows.indices, rows.data, n).astype(np.int64)
    return Gap(
        rows,
        degrees,
        scale=n / (2 * max(int(degrees.sum()), 1)),
        limit=float(limit),
        counts=np.zeros((n, k), np.int32),
        sizes=np.zeros(k, np.int64),
        totals=np.zeros(k),
        slopes=np.zeros(k),
        second_differences=np.zeros((k, n + 2)),
        scalars=np.array([0.0, 0.0, weight]),
    )


@jit_inline
def _add_term(gap: Gap, row: int, cluster: int, sign: int) -> None:
    degree, size = gap.degrees[row], gap.sizes[cluster]
    scaled_count = gap.counts[row, cluster] * len(gap.degrees)
    term = abs(scaled_count - degree * size)
    gap.totals[cluster] += sign * term
    gap.slopes[cluster] += sign * (abs(scaled_count - degree * (size + 1)) - term)
    kink = int(scaled_count / degree)
    remainder = scaled_count - kink * degree
    gap.second_differences[cluster, kink] += sign * 2 * (degree - remainder)
    gap.second_differences[cluster, kink + 1] += sign * 2 * remainder


@jit_inline
def initialize_gap(gap: Gap, labels: Ints, node_sizes: Ints) -> None:
    """Compute the state of a partition."""
    indptr, indices, counts = gap.represented
    for node in range(len(labels)):
        gap.sizes[labels[node]] += node_sizes[node]
        for entry in range(indptr[node], indptr[node + 1]):
            gap.counts[indices[entry], labels[node]] += counts[entry]
    for row in range(len(gap.degrees)):
        for cluster in range(len(gap.sizes) if gap.degrees[row] else 0):
            _add_term(gap, row, cluster, 1)
    for cluster in range(len(gap.sizes)):
        gap.scalars[NUMERATOR] += gap.totals[cluster]
        gap.scalars[SQUARED_SIZES] += gap.sizes[cluster] * gap.sizes[cluster]


@jit_inline
def compute_excess_gap(
    gap: Gap, numerator_change: float, square_change: float
) -> float:
    """Return how far the gap would be above its limit after these changes."""
    n = len(gap.degrees)
    pair_count: float = max(n * n - gap.scalars[SQUARED_SIZES] - square_change, 1.0)
    numerator: float = gap.scalars[NUMERATOR] + numerator_change
    excess = numerator * gap.scale / pair_count - gap.limit
    return excess if excess > _GAP_EPSILON else 0.0


@jit_inline
def _extrapolate_total(gap: Gap, cluster: int, size_change: int) -> tuple[float, float]:
    """Return F and its slope after `size_change`, for the present counts."""
    total, slope, size = gap.totals[cluster], gap.slopes[cluster], gap.sizes[cluster]
    for step in range(size, size + size_change):
        total += slope
        slope += gap.second_differences[cluster, step + 1]
    for step in range(size, size + size_change, -1):
        slope -= gap.second_differences[cluster, step]
        total -= slope
    return total, slope


@jit_inline
def evaluate_gap_change(gap: Gap, node: int, cluster: int, size_change: int) -> float:
    """Return the change in F if `node` joined `cluster` or, if negative, left it."""
    indptr, indices, counts = gap.represented
    n, size = len(gap.degrees), gap.sizes[cluster] + size_change
    step = n if size_change > 0 else -n
    change = 0
    for entry in range(indptr[node], indptr[node + 1]):
        row = indices[entry]
        surplus = gap.counts[row, cluster] * n - gap.degrees[row] * size
        change += abs(surplus + counts[entry] * step) - abs(surplus)
    total: float = gap.totals[cluster]
    return _extrapolate_total(gap, cluster, size_change)[0] + change - total


@jit_inline
def apply_gap_change(gap: Gap, node: int, cluster: int, size_change: int) -> None:
    """Make the change that `evaluate_gap_change` evaluates."""
    indptr, indices, counts = gap.represented
    gap.scalars[NUMERATOR] -= gap.totals[cluster]
    for entry in range(indptr[node], indptr[node + 1]):
        row = indices[entry]
        _add_term(gap, row, cluster, -1)
        gap.counts[row, cluster] += counts[entry] if size_change > 0 else -counts[entry]
        _add_term(gap, row, cluster, 1)
    gap.totals[cluster], gap.slopes[cluster] = _extrapolate_total(
        gap, cluster, size_change
    )
    gap.scalars[NUMERATOR] += gap.totals[cluster]
    gap.scalars[SQUARED_SIZES] += size_change * (2 * gap.sizes[cluster] + size_change)
    gap.sizes[cluster] += size_change
