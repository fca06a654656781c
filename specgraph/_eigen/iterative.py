"""Choose an iterative solver for a large graph, and switch when it stalls."""

import math
from functools import partial

import numpy as np

from specgraph._eigen import filtering, lobpcg
from specgraph._eigen.accuracy import CLUSTERING_ACCURACY, Accuracy
from specgraph._eigen.filtering import RitzPairs
from specgraph._eigen.pencil import FLOAT32_RANGE, Pencil
from specgraph._eigen.preconditioners import (
    build_diagonal_preconditioner,
    build_factor_preconditioner,
)
from specgraph._eigen.products import draw_random_block
from specgraph._eigen.shift_invert import (
    SHIFT_MARGIN,
    ShiftedSystem,
    build_hub_preconditioner,
    compute_hub_shift,
    mark_hubs,
)
from specgraph._types import Floats
from specgraph.errors import NotConverged

_MAX_ITERATIONS = 1000
# A good preconditioner converges in this many iterations unless the values cluster.
_STALL_ITERATIONS = 40
# Each constraint costs the Cholesky factor one solve. From this many, an LU factor of
# the bordered matrix is cheaper, if it is sparse.
_MIN_BORDERED_CONSTRAINTS = 100
# From this many, the constraints usually exclude the slow modes of a mesh.
_MIXING_CONSTRAINTS = 800
_MAX_SHIFTS = 16
# A factorization costs about as much as this many iterations.
_ITERATIONS_PER_SHIFT = 6


def choose_block_width(count: int, lane_count: int) -> int:
    """Add guard columns to `count`, up to a multiple of the SIMD `lane_count`."""
    return lane_count * math.ceil((count + 2 + count // 10) / lane_count)


def solve_iteratively(
    pencil: Pencil, count: int, accuracy: Accuracy, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Return the first `count` eigenpairs that are not deflated."""
    search = pencil.search
    if not search.improves_locality:
        ritz = _Solver(pencil, count, accuracy, rng).solve(search.has_high_diameter)
        return ritz.values[:count], ritz.vectors[:, :count]
    ritz = _Solver(pencil.permute(search.order), count, accuracy, rng).solve(True)
    vectors = np.empty((pencil.n, count), ritz.vectors.dtype)
    vectors[search.order] = ritz.vectors[:, :count]
    return ritz.values[:count], vectors


class _Solver:
    """Each `_run` method continues from `_ritz`, and returns whether it converged."""

    def __init__(
        self, pencil: Pencil, count: int, accuracy: Accuracy, rng: np.random.Generator
    ) -> None:
        self._pencil = pencil
        self._count = count
        self._accuracy = accuracy
        self._rng = rng
        self._ritz: RitzPairs | None = None

    def solve(self, has_high_diameter: bool) -> RitzPairs:
        """Run the methods that suit the graph, the cheapest first."""
        pencil = self._pencil
        constraint_count = pencil.constraint.count if pencil.constraint else 0
        mixes_quickly = not has_high_diameter or constraint_count > _MIXING_CONSTRAINTS
        if not (
            (constraint_count > _MIN_BORDERED_CONSTRAINTS and self._run_shifts())
            or (not has_high_diameter and self._run_hub_shift())
            or (mixes_quickly and self._run_unfactored())
            or self._run_factor()
        ):
            raise NotConverged(
                f"The eigenvalues did not converge in {_MAX_ITERATIONS:,} iterations. "
                f"{self._accuracy.advice or 'Narrow the range of the weights.'}"
            )
        assert self._ritz
        return self._ritz

    def _run_unfactored(self) -> bool:
        # A filter must cover the whole spectrum, and starts in float32.
        is_narrow = self._pencil.upper_bound < 12 * self._pencil.mean_eigenvalue
        if is_narrow and not self._pencil.has_graded_weights:
            return self._run_filter()
        return self._run_diagonal()

    def _run_filter(self) -> bool:
        pencil, count = self._pencil, self._count
        block = self._draw_block(np.float32)
        tolerances = partial(CLUSTERING_ACCURACY.compute_tolerances, pencil, count)
        self._ritz, is_converged = filtering.iterate(pencil, block, tolerances, 300)
        # The filter's error is absolute, so small values are left to the factor.
        relative_values = self._ritz.values / pencil.upper_bound
        if self._accuracy is CLUSTERING_ACCURACY:
            return is_converged and relative_values[count - 1] > 1e-5
        if relative_values[0] < 1e-3:
            return False
        block = self._ritz.vectors[:, : choose_block_width(count, 4)]
        tolerances = partial(self._accuracy.compute_tolerances, pencil, count)
        self._ritz, is_converged = filtering.iterate(
            pencil, block.astype(np.float64, order="C"), tolerances, 1500
        )
        return is_converged

    def _run_diagonal(self) -> bool:
        """Precondition by the degrees, while the graph appears to mix quickly."""
        pencil = self._pencil

        def should_stop(ritz: RitzPairs, energies: Floats) -> bool:
            diagonal_energy = pencil.degrees @ ritz.vectors[:, 0] ** 2
            mixes_slowly = ritz.values[0] < 0.15 * diagonal_energy
            return mixes_slowly or self._has_small_residuals(ritz, energies)

        precondition = build_diagonal_preconditioner(pencil)
        ritz, _ = lobpcg.iterate(
            pencil, self._draw_block(np.float64), precondition, should_stop, 150
        )
        self._ritz = ritz
        is_resolved = ritz.values[0] > 1e-12 * pencil.upper_bound
        return is_resolved and self._has_small_residuals(ritz)

    def _run_factor(self) -> bool:
        pencil = self._pencil
        precondition = build_factor_preconditioner(pencil, self._rng)
        should_stop = partial(self._accuracy.has_converged, pencil, self._count)

        def iterate(block: Floats, max_iterations: int) -> bool:
            self._ritz, is_converged = lobpcg.iterate(
                pencil, block, precondition, should_stop, max_iterations
            )
            return is_converged

        if self._accuracy is CLUSTERING_ACCURACY and not pencil.has_graded_weights:
            is_converged = iterate(self._draw_block(np.float32), 15)
            assert self._ritz
            if (
                is_converged
                and self._ritz.values[0] > FLOAT32_RANGE * pencil.upper_bound
            ):
                return True
        if iterate(self._draw_block(np.float64), _STALL_ITERATIONS):
            return True
        assert self._ritz
        # A shift helps only if the relative gaps between the values are small.
        is_clustered = self._ritz.values[-1] < 1.1 * self._ritz.values[0]
        if is_clustered and self._run_shifts():
            return True
        return iterate(self._ritz.vectors, _MAX_ITERATIONS)

    def _run_hub_shift(self) -> bool:
        pencil = self._pencil
        is_hub = mark_hubs(pencil.adjacency)
        shift = compute_hub_shift(pencil, is_hub)
        if pencil.constraint or shift <= FLOAT32_RANGE * pencil.upper_bound / pencil.n:
            return False
        self._ritz, is_converged = lobpcg.iterate(
            pencil,
            self._draw_block(np.float64),
            build_hub_preconditioner(pencil, is_hub, shift, self._rng),
            self._has_small_residuals,
            _MAX_ITERATIONS // 5,
        )
        return is_converged

    def _run_shifts(self) -> bool:
        """Factorize at shifts that approach the smallest eigenvalue from below."""
        pencil = self._pencil
        system = ShiftedSystem(pencil)
        if not system.has_sparse_factor():
            return False
        shift = -SHIFT_MARGIN * pencil.mean_eigenvalue
        for _ in range(_MAX_SHIFTS):
            if ritz := self._ritz:
                # An eigenvalue lies within a residual of each Ritz value.
                bound = ritz.values[0] * (1 - SHIFT_MARGIN) - 2 * ritz.residuals[0]
                shift = max(bound, -SHIFT_MARGIN * pencil.mean_eigenvalue)
            try:
                precondition = system.build_preconditioner(shift)
            except RuntimeError:  # SuperLU found a zero pivot.
                return False
            self._ritz, is_converged = lobpcg.iterate(
                pencil,
                ritz.vectors if ritz else self._draw_block(np.float64),
                precondition,
                self._has_small_residuals,
                _ITERATIONS_PER_SHIFT,
            )
            if is_converged:
                return True
        return False

    def _has_small_residuals(self, ritz: RitzPairs, _: Floats | None = None) -> bool:
        return self._accuracy.has_small_residuals(self._pencil, self._count, ritz)

    def _draw_block(self, dtype: type[np.floating]) -> Floats:
        """Return `_ritz` plus noise, which restores any eigenvector that it lacks."""
        width = choose_block_width(self._count, 32 // np.dtype(dtype).itemsize)
        block = draw_random_block(self._pencil.mass, width, self._rng, dtype)
        if self._ritz:
            block *= 1e-3 / math.sqrt(self._pencil.n)
            block[:, : self._ritz.vectors.shape[1]] += self._ritz.vectors[:, :width]
            self._ritz = None
        return block
