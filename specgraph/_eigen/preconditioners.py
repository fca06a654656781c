"""Positive definite approximations to the inverse of L."""

from typing import Any

import numpy as np

from specgraph._eigen.cholesky import ApproximateInverse
from specgraph._eigen.constraints import Constraint
from specgraph._eigen.lobpcg import Preconditioner
from specgraph._eigen.orthonormalization import compute_orthonormalizer
from specgraph._eigen.pencil import Pencil
from specgraph._eigen.products import subtract_combination
from specgraph._types import Floats

# Constraints are solved for this many at a time, which bounds the memory.
_BATCH_WIDTH = 32


def build_diagonal_preconditioner(pencil: Pencil) -> Preconditioner:
    """Divide by the diagonal, which is enough on a graph that mixes quickly."""
    diagonal = np.where(pencil.degrees > 0, pencil.degrees / pencil.mass, np.inf)
    inverse = 1 / (diagonal + pencil.resolution)
    return lambda residuals: residuals * inverse[:, None]


def build_factor_preconditioner(
    pencil: Pencil, rng: np.random.Generator
) -> Preconditioner:
    """Solve with an approximate Cholesky factor of L."""
    shift = 0.0
    if pencil.has_graded_weights:
        # Unresolvable eigenvectors would otherwise dominate every correction.
        shift += pencil.resolution / 10
    if pencil.constraint and pencil.components.any():
        # The constraint may mix the components' null vectors into the solution.
        shift += 1e-3 * pencil.mean_eigenvalue / pencil.n**2
    diagonal = shift * pencil.mass if shift else None
    inverse = ApproximateInverse(pencil.adjacency, diagonal, rng)
    if pencil.constraint:
        return _enforce_constraint(pencil, pencil.constraint, inverse)
    return lambda residuals: inverse.solve(residuals, pencil.mass)


def _enforce_constraint(
    pencil: Pencil, constraint: Constraint, inverse: ApproximateInverse
) -> Preconditioner:
    """Solve under the constraint, which converges faster than projecting afterwards."""
    columns: Any = constraint.columns
    mixing, ones = constraint.mixing, np.ones(pencil.n)

    def solve_combinations(coefficients: Floats) -> Floats:
        return inverse.solve(np.ascontiguousarray(columns @ coefficients), ones)

    gram = np.empty((constraint.count, constraint.count))
    for start in range(0, constraint.count, _BATCH_WIDTH):
        batch = slice(start, start + _BATCH_WIDTH)
        solutions = solve_combinations(mixing[:, batch].toarray())
        gram[:, batch] = mixing.T @ (columns.T @ solutions)
    basis = compute_orthonormalizer((gram + gram.T) / 2, 1e-12)
    # A single batch is kept, which saves a second solve in each iteration.
    stored = solutions @ basis if constraint.count <= _BATCH_WIDTH else None
    mixed_basis = mixing @ basis

    def precondition(residuals: Floats) -> Floats:
        corrections = inverse.solve(residuals, pencil.mass)
        if stored is None:
            multipliers = mixed_basis.T @ (columns.T @ corrections)
            corrections -= solve_combinations(mixed_basis @ multipliers)
        else:
            block = stored.astype(residuals.dtype, copy=False)
            multipliers = pencil.compute_gram(block, residuals)
            subtract_combination(corrections, block, multipliers)
        return corrections

    return precondition
