"""Fairness constraints ``B.T @ x == 0``."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from specgraph._types import Csr, Floats, Ints


@dataclass(frozen=True)
class Constraint:
    """The matrix ``B = columns @ mixing``, n by r.

    Centering would fill in a sparse matrix, so it is stored separately, in `mixing`.
    With `group_codes`, B starts with `build_group_constraint` of those codes.
    """

    columns: Csr | Floats
    mixing: Csr
    group_codes: Ints | None = None

    @property
    def count(self) -> int:
        """The number of constraints, which need not be independent."""
        return self.mixing.shape[1]

    @property
    def disjoint_count(self) -> int:
        """The number of leading constraints that `group_codes` describes."""
        return 0 if self.group_codes is None else int(self.group_codes.max(initial=0))

    def toarray(self) -> Floats:
        """Return B."""
        return densify(self.columns @ self.mixing)

    def contract(self, membership: Csr) -> Constraint:
        """Return the constraint on vectors that are constant on each row's nodes."""
        return Constraint(membership @ self.columns, self.mixing)

    def permute(self, order: Ints) -> Constraint:
        """Return the same constraint with its nodes in `order`."""
        codes = None if self.group_codes is None else self.group_codes[order]
        return Constraint(self.columns[order], self.mixing, codes)

    def drop_disjoint_groups(self) -> Constraint:
        """Return the constraints that `group_codes` does not describe."""
        mixing = self.mixing[:, self.disjoint_count :]
        used = np.flatnonzero(np.diff(mixing.indptr))
        return Constraint(self.columns[:, used], mixing[used])

    def __and__(self, other: Constraint) -> Constraint:
        if other.disjoint_count > self.disjoint_count:
            return other & self
        columns = [sparse.csr_array(part.columns) for part in (self, other)]
        return Constraint(
            sparse.csr_array(sparse.hstack(columns)),
            sparse.csr_array(sparse.block_diag([self.mixing, other.mixing])),
            self.group_codes,
        )


def build_group_indicators(codes: Ints) -> Csr:
    """Return a 0/1 column for each group. A node of code -1 has a row of zeros."""
    labeled = np.flatnonzero(codes >= 0)
    shape = (len(codes), codes.max(initial=0) + 1)
    return sparse.csr_array((np.ones(len(labeled)), (labeled, codes[labeled])), shape)


def build_group_constraint(codes: Ints) -> Constraint:
    """Return F: each group's indicator minus its share, without the last group's."""
    centered = build_centered_constraint(
        build_group_indicators(codes)[:, :-1], (codes >= 0).astype(np.float64)
    )
    return Constraint(centered.columns, centered.mixing, codes)


def build_centered_constraint(columns: Any, node_mask: Floats) -> Constraint:
    """Return the `columns`, each minus its mean over the nodes of 0/1 `node_mask`."""
    means = (node_mask @ columns) / max(node_mask.sum(), 1)
    count = len(means)
    indices = np.arange(count)
    coordinates = (np.r_[indices, np.full(count, count)], np.r_[indices, indices])
    mixing = sparse.csr_array(
        (np.r_[np.ones(count), -means], coordinates), (count + 1, count)
    )
    if not isinstance(columns, np.ndarray):
        stacked = sparse.hstack([columns, sparse.csr_array(node_mask[:, None])])
        return Constraint(sparse.csr_array(stacked), mixing)
    return Constraint(np.column_stack([columns, node_mask]), mixing)


def densify(matrix: Any) -> Floats:
    """Return a sparse or dense matrix as an array."""
    return matrix if isinstance(matrix, np.ndarray) else np.asarray(matrix.toarray())
