"""The convergence criteria of the iterative solvers."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from specgraph._eigen.filtering import RitzPairs
from specgraph._eigen.pencil import Pencil
from specgraph._types import Floats


@dataclass(frozen=True)
class Accuracy:
    """The relative error of each value, and each residual over the mean eigenvalue.

    `advice` ends the message of `NotConverged`, for a caller that has a tolerance.
    """

    dtype: ClassVar[type[np.floating[Any]]] = np.float64

    values: float
    residuals: float = np.inf
    advice: str = ""

    def compute_tolerances(self, pencil: Pencil, count: int, values: Floats) -> Floats:
        """Return the residual norms at which the first `count` pairs have converged.

        A value's error is about its squared residual over the gap to the next values.
        """
        leading = np.maximum(values[:count], 0)
        gaps = np.maximum(0.1 * (values[-1] - leading), self.values * leading)
        tolerances: Floats = np.minimum(
            np.sqrt(self.values * leading * gaps),
            self.residuals * pencil.mean_eigenvalue,
        )
        return tolerances

    def has_small_residuals(self, pencil: Pencil, count: int, ritz: RitzPairs) -> bool:
        """Return whether the first `count` pairs converged, by residuals alone."""
        tolerances = self.compute_tolerances(pencil, count, ritz.values)
        return bool((ritz.residuals[:count] <= tolerances).all())

    def has_converged(
        self, pencil: Pencil, count: int, ritz: RitzPairs, energies: Floats
    ) -> bool:
        """Test pairs by the `energies` of their corrections under an inverse of L.

        An energy over the relative gap estimates a value's error, however small the
        value is. Values below the pencil's resolution cannot be improved, and pass.
        """
        values = ritz.values[:count]
        gaps = 1 - values / max(ritz.values[-1], pencil.resolution)
        is_converged = energies[:count] <= self._bound_energies(values, gaps)
        is_converged &= (
            ritz.residuals[:count] <= self.residuals * pencil.mean_eigenvalue
        )
        return bool((is_converged | (values < pencil.resolution)).all())

    def _bound_energies(self, values: Floats, relative_gaps: Floats) -> Floats:
        return self.values * np.clip(relative_gaps, 1e-3, 1) * values


class _ClusteringAccuracy(Accuracy):
    """k-means needs only the span of the vectors, to within a few degrees."""

    dtype = np.float32

    def compute_tolerances(self, pencil: Pencil, count: int, values: Floats) -> Floats:
        gaps = values[-1] - values[:count]
        # With no gap after the first `count` values, nearby vectors are as good.
        floor = min(0.05 * values[count - 1], 0.004 * pencil.mean_eigenvalue)
        tolerances: Floats = np.maximum(0.05 * gaps, floor)
        return tolerances

    def _bound_energies(self, values: Floats, relative_gaps: Floats) -> Floats:
        bounds: Floats = self.values * np.clip(relative_gaps, 0.1, 1) * values[-1]
        return bounds


CLUSTERING_ACCURACY = _ClusteringAccuracy(0.02)
