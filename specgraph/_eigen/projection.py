"""The projection onto ``B.T @ x == 0`` that is orthogonal under the masses."""

from typing import Any

import numpy as np
from scipy import sparse

from specgraph._eigen.constraints import Constraint, build_group_indicators, densify
from specgraph._eigen.orthonormalization import compute_orthonormalizer
from specgraph._eigen.products import compute_inner_products, subtract_combination
from specgraph._types import Floats, Ints

# Up to this many constraints, dense products are faster than sparse ones.
_MAX_DENSE_RANK = 24
# A constraint whose independent part has a smaller squared norm is redundant.
_RANK_TOLERANCE = 1e-12


class _GroupProjector:
    """Equalizes the means of disjoint groups, in time linear in the node count."""

    def __init__(self, codes: Ints, mass: Floats) -> None:
        self._indicators = build_group_indicators(codes)
        self._sizes = self._indicators.sum(axis=0)
        self._diagonal = ((1 / mass) @ self._indicators)[:, None]
        self._inverse_mass = (1 / mass)[:, None]
        lifted = sparse.csr_array(self._indicators * self._inverse_mass)
        self._operators = {np.dtype(np.float64): [self._indicators.T, lifted]}

    def _solve_multipliers(self, sums: Floats) -> Floats:
        """Return the Lagrange multipliers that make `sums` proportional to sizes."""
        scaled_sizes = self._sizes / self._diagonal[:, 0]
        means = scaled_sizes @ sums / (scaled_sizes @ self._sizes)
        multipliers: Floats = (sums - np.outer(self._sizes, means)) / self._diagonal
        return multipliers

    def compute_gram_correction(self, columns: Any) -> Floats:
        """Return what projecting ``M⁻¹ columns`` subtracts from their Gram matrix."""
        sums = densify(self._indicators.T @ (columns * self._inverse_mass))
        return sums.T @ self._solve_multipliers(sums)

    def project(self, x: Floats) -> None:
        """Project the columns of `x` in place."""
        transposed, lifted = _get_operators(self._operators, x.dtype)
        x -= lifted @ self._solve_multipliers(transposed @ x).astype(x.dtype)


class Projector:
    """Enforces a constraint. Only what its disjoint groups leave is factorized."""

    def __init__(self, constraint: Constraint, mass: Floats) -> None:
        self.rank = 0
        self._groups = unit_mass_groups = None
        if constraint.group_codes is not None and constraint.count > _MAX_DENSE_RANK:
            self._groups = _GroupProjector(constraint.group_codes, mass)
            unit_mass_groups = _GroupProjector(
                constraint.group_codes, np.ones(len(mass))
            )
            self.rank = constraint.disjoint_count
            constraint = constraint.drop_disjoint_groups()
        columns: Any = constraint.columns
        mixing = constraint.mixing
        # The rank is determined without the masses, whose range would hide constraints.
        gram = densify(columns.T @ columns)
        squared_norms: Floats = gram.diagonal() @ mixing.power(2)
        if unit_mass_groups:
            gram -= unit_mass_groups.compute_gram_correction(columns)
        basis = mixing @ compute_orthonormalizer(
            mixing.T @ gram @ mixing, _RANK_TOLERANCE, squared_norms
        )
        self._factorized_rank = basis.shape[1]
        self.rank += self._factorized_rank
        self._inverse_gram: Floats | None = None
        if basis.shape[1] <= _MAX_DENSE_RANK or isinstance(columns, np.ndarray):
            lifted = self._orthonormalize(columns @ basis / mass[:, None], mass)
            columns = lifted * mass[:, None]
        else:
            lifted = sparse.diags_array(1 / mass) @ columns
            gram = densify(columns.T @ lifted)
            if self._groups:
                gram -= self._groups.compute_gram_correction(columns)
            basis = basis @ compute_orthonormalizer(basis.T @ gram @ basis, 1e-15)
            self._inverse_gram = basis @ basis.T
        # The products with `columns` give the multiples of `lifted` to subtract.
        self._operators = {np.dtype(np.float64): [columns, lifted]}

    def _orthonormalize(self, block: Floats, mass: Floats) -> Floats:
        if self._groups:
            self._groups.project(block)
        root = np.sqrt(mass)[:, None]
        # Householder QR is accurate in each row if the largest rows come first.
        is_graded = mass.min() < 1e-8 * mass.max()
        order = np.argsort(mass, kind="stable") if is_graded else slice(None)
        block[order] = np.linalg.qr((block * root)[order])[0]
        return block / root

    def project(self, x: Floats) -> None:
        """Project the columns of `x` in place."""
        if self._groups:
            self._groups.project(x)
        if not self._factorized_rank:
            return
        columns, lifted = _get_operators(self._operators, x.dtype)
        if self._inverse_gram is None:
            subtract_combination(x, lifted, compute_inner_products(columns, x))
            return
        x -= lifted @ (self._inverse_gram @ (columns.T @ x)).astype(x.dtype)
        if self._groups:
            self._groups.project(x)


def _get_operators(cache: dict[Any, list[Any]], dtype: np.dtype[Any]) -> list[Any]:
    """Return the float64 matrices of `cache` in `dtype`, converting them once."""
    if dtype not in cache:
        cache[dtype] = [matrix.astype(dtype) for matrix in cache[np.dtype(np.float64)]]
    return cache[dtype]
