"""Approximate inverses of ``L - shift * M``, for eigenvalues clustered above `shift`.

A hub adjacent to every node raises all eigenvalues by the same amount, and so do many
small groups. Their relative gaps then shrink as the graph grows, and only a shift
restores them. Dense rows, such as a hub's, are kept out of the sparse factor and solved
through their Schur complement.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import spilu

from specgraph._arrays.traversal import search_breadth_first
from specgraph._eigen.cholesky import ApproximateInverse
from specgraph._eigen.lobpcg import Preconditioner
from specgraph._eigen.pencil import Pencil
from specgraph._types import Bools, Csr, Floats

# Each dense row costs one solve and one dense column.
_MAX_DENSE_ROWS = 64
# The shift stays below an eigenvalue by this fraction, so that the inverse exists.
SHIFT_MARGIN = 1e-10


def mark_hubs(adjacency: Csr) -> Bools:
    """Return a mask of the few nodes that are adjacent to 2% of the graph or more."""
    counts, n = np.diff(adjacency.indptr), adjacency.shape[0]
    is_hub: Bools = counts > max(n / 50, 5 * adjacency.nnz / n)
    if np.count_nonzero(is_hub) > _MAX_DENSE_ROWS:
        is_hub[:] = False
    return is_hub


def compute_hub_shift(pencil: Pencil, is_hub: Bools) -> float:
    """Return the largest shift at which the other nodes' rows stay diagonally dominant.

    It is positive only if every other node is adjacent to a hub.
    """
    if not is_hub.any():
        return 0.0
    hub_weights = pencil.adjacency[np.flatnonzero(is_hub)].sum(axis=0)
    return float((hub_weights / pencil.mass)[~is_hub].min()) * (1 - SHIFT_MARGIN)


def build_hub_preconditioner(
    pencil: Pencil, is_hub: Bools, shift: float, rng: np.random.Generator
) -> Preconditioner:
    """Solve in linear time, for a `shift` from `compute_hub_shift`."""
    rows = pencil.adjacency[~is_hub]
    excess = rows @ is_hub.astype(np.float64) - shift * pencil.mass[~is_hub]
    inverse = ApproximateInverse(rows[:, ~is_hub], excess, rng)
    ones = np.ones(rows.shape[0])
    return _solve_bordered(
        pencil,
        _build_shifted_matrix(pencil, shift),
        is_hub,
        lambda block: inverse.solve(block, ones),
    )


class ShiftedSystem:
    """The matrix ``L - shift * M``, bordered by the constraint if there is one."""

    def __init__(self, pencil: Pencil) -> None:
        self._pencil = pencil
        self._matrix = _build_shifted_matrix(pencil, 0)
        self._is_dense = mark_hubs(pencil.adjacency)
        if pencil.constraint:
            self._append_constraint(pencil.constraint.columns, pencil.constraint.mixing)

    def _append_constraint(self, columns: Any, mixing: Csr) -> None:
        """Append a multiplier for each constraint, and two for each dense column."""
        columns = sparse.csc_array(columns)
        is_dense = np.diff(columns.indptr) > self._pencil.n / 10
        local = columns[:, ~is_dense] @ mixing[~is_dense]
        dense, dense_mixing = columns[:, is_dense], mixing[is_dense]
        count, dense_count = mixing.shape[1], dense.shape[1]
        identity = sparse.eye_array(dense_count)
        # The regularization keeps redundant constraints from making it singular.
        regularization = -1e-8 / self._pencil.degrees.mean() * sparse.eye_array(count)
        self._matrix = sparse.block_array(
            [
                [self._matrix, local, dense, None],
                [local.T, regularization, None, dense_mixing.T],
                [dense.T, None, None, -identity],
                [None, dense_mixing, -identity, None],
            ],
            format="csr",
        )
        self._is_dense = np.r_[
            self._is_dense, np.zeros(count, bool), np.ones(2 * dense_count, bool)
        ]

    def has_sparse_factor(self) -> bool:
        """Return whether the pattern has the high diameter of a path or a mesh."""
        if np.count_nonzero(self._is_dense) > 2 * _MAX_DENSE_ROWS:
            return False
        pattern = self._matrix[~self._is_dense][:, ~self._is_dense]
        return search_breadth_first(pattern).has_high_diameter

    def build_preconditioner(self, shift: float) -> Preconditioner:
        """Solve by an LU factor, which is exact unless it reaches its size cap."""
        mass = np.zeros(len(self._is_dense))
        mass[: self._pencil.n] = self._pencil.mass
        matrix = sparse.csr_array(self._matrix - sparse.diags_array(shift * mass))
        factor = spilu(
            matrix[~self._is_dense][:, ~self._is_dense].tocsc(),
            drop_tol=0,
            fill_factor=30,
            permc_spec="MMD_AT_PLUS_A",
            diag_pivot_thresh=0,
            options={"SymmetricMode": True},
        )
        return _solve_bordered(self._pencil, matrix, self._is_dense, factor.solve)


def _build_shifted_matrix(pencil: Pencil, shift: float) -> Csr:
    diagonal = sparse.diags_array(pencil.degrees - shift * pencil.mass)
    return sparse.csr_array(diagonal - pencil.adjacency)


def _solve_bordered(
    pencil: Pencil,
    matrix: Csr,
    is_border: Bools,
    solve_interior: Callable[[Floats], Floats],
) -> Preconditioner:
    """Extend a solver for `matrix` without its `is_border` rows to the whole matrix."""
    interior, border = np.flatnonzero(~is_border), np.flatnonzero(is_border)
    border_rows = matrix[border].toarray()
    coupling = np.ascontiguousarray(border_rows[:, interior].T)
    extensions = solve_interior(coupling) if len(border) else coupling
    schur_inverse = linalg.pinv(
        border_rows[:, border] - coupling.T @ extensions, rtol=0
    )

    def precondition(residuals: Floats) -> Floats:
        x = np.zeros((len(is_border), residuals.shape[1]))
        np.multiply(residuals, pencil.mass[:, None], out=x[: pencil.n])
        solution = solve_interior(x.take(interior, axis=0))
        x[border] = schur_inverse @ (x[border] - coupling.T @ solution)
        x[interior] = solution - extensions @ x[border]
        return x[: pencil.n]

    return precondition
