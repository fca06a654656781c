"""Sparse rows in the form that kernels take, which spares SciPy's constructors."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from specgraph._arrays.cuts import build_membership_matrix, sum_by_label
from specgraph._partitioner import parameters
from specgraph._types import Csr, Floats, Ints


class Rows(NamedTuple):
    """A CSR matrix, in the form that kernels take."""

    indptr: Ints
    indices: Ints
    data: Any

    @classmethod
    def from_matrix(cls, matrix: Csr | None, dtype: type = np.int32) -> Rows:
        """Take the arrays of `matrix`. None gives empty arrays."""
        if matrix is None:
            return cls(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0, dtype))
        return cls(
            matrix.indptr.astype(np.int32, copy=False),
            matrix.indices.astype(np.int32, copy=False),
            matrix.data.astype(dtype, copy=False),
        )

    @classmethod
    def from_dense(cls, data: Floats, width: int) -> Rows:
        """Take rows of `width` entries of `data`, zeros included."""
        indices = np.arange(len(data), dtype=np.int32) % np.int32(width)
        return cls(np.arange(0, len(data) + 1, width, dtype=np.int32), indices, data)

    def to_matrix(self, width: int) -> Csr:
        """Return the SciPy matrix, which shares the arrays."""
        shape = len(self.indptr) - 1, width
        return sparse.csr_array((self.data, self.indices, self.indptr), shape=shape)

    def sum_rows(self, parents: Ints, count: int, width: int) -> Rows:
        """Add up the rows that have the same parent."""
        if width > parameters.MAX_DENSE_ROW_WIDTH:
            product = build_membership_matrix(parents, count) @ self.to_matrix(width)
            return Rows.from_matrix(product, np.float64)
        cells = (parents * np.intp(width)).repeat(np.diff(self.indptr)) + self.indices
        return Rows.from_dense(sum_by_label(cells, self.data, count * width), width)


def sum_rows(matrix: Csr, parents: Ints, count: int) -> Csr:
    """Add up the rows of `matrix` that have the same parent."""
    return build_membership_matrix(parents, count) @ matrix
