"""From a graph and the user's constraints to its eigenpairs."""

import math
from dataclasses import dataclass
from functools import reduce
from operator import and_
from typing import NamedTuple

import numpy as np

from specgraph._eigen import (
    Accuracy,
    Constraint,
    Pencil,
    build_group_constraint,
    build_laplacian_pencil,
    check_problem_size,
    find_smallest_eigenpairs,
)
from specgraph._eigen.representation import (
    build_exact_constraint,
    build_low_rank_constraint,
    check_representation_size,
    merge_equal_rows,
)
from specgraph._inputs import (
    Graph,
    check_choice,
    check_limit,
    read_groups,
    read_integer,
    read_representation,
)
from specgraph._types import Csr, Floats, GraphLike, LabelsLike, Laplacian, Missing
from specgraph.errors import Infeasible, InvalidInput

_MAX_GROUPS = 4000
VALUE_ACCURACY = Accuracy(values=1e-9)
VECTOR_ACCURACY = Accuracy(values=1e-9, residuals=1e-9)


class Eigenpairs(NamedTuple):
    """The solutions of a `pencil` whose weights were divided by `unit`."""

    values: Floats  # In the user's units.
    vectors: Floats  # Orthonormal under the pencil's masses.
    pencil: Pencil
    unit: float

    def vectors_of(self, laplacian: Laplacian) -> Floats:
        """Return the vectors as those of the user's own matrix."""
        if laplacian == "symmetric":
            return self.vectors * np.sqrt(self.pencil.mass)[:, None]
        return self.vectors / (
            math.sqrt(self.unit) if laplacian == "random_walk" else 1
        )


@dataclass(frozen=True)
class ConstraintRequest:
    """Checked constraints, of which a low-rank one is built only within the limits."""

    exact: list[Constraint]
    low_rank: tuple[Csr, int] | None

    @property
    def count(self) -> int:
        """An upper bound on the number of independent constraints."""
        rank = self.low_rank[1] if self.low_rank else 0
        return rank + sum(part.count for part in self.exact)

    def build(self, rng: np.random.Generator) -> Constraint | None:
        """Return the conjunction of the constraints, or None if there are none."""
        parts = list(self.exact)
        if self.low_rank:
            parts.append(build_low_rank_constraint(*self.low_rank, rng))
        parts = [part for part in parts if part.count]
        return reduce(and_, parts) if parts else None


def compute_eigenpairs(
    adjacency: Csr,
    k: int,
    laplacian: Laplacian,
    accuracy: Accuracy,
    rng: np.random.Generator,
    constraints: ConstraintRequest | None = None,
) -> Eigenpairs:
    """Return the `k` smallest eigenpairs; for a normalized Laplacian, of (L, D)."""
    check_choice("laplacian", laplacian, Laplacian)
    n = adjacency.shape[0]
    normalized = laplacian != "unnormalized"
    pencil, unit = build_laplacian_pencil(adjacency, normalized)
    check_problem_size(pencil, k, accuracy, constraints.count if constraints else 0)
    pencil.constraint = constraints.build(rng) if constraints else None
    if pencil.dimension < k:
        raise Infeasible(
            f"The constraint leaves {pencil.dimension} of {n} dimensions, fewer than "
            f"k={k}. Use fair_partition, which needs no exact solution, or lower k. "
            "For a representation graph you can also pass a small rank; and if it is "
            "meant to be a clique on each group, add a self-loop at every node."
        )
    values, vectors = find_smallest_eigenpairs(pencil, k, accuracy, rng)
    return Eigenpairs(values if normalized else values * unit, vectors, pencil, unit)


def compute_fiedler_pair(
    graph: Graph, laplacian: Laplacian, accuracy: Accuracy, rng: np.random.Generator
) -> tuple[float, Floats]:
    """Return the second eigenvalue and its unit vector, with a fixed sign."""
    graph.require_two_nodes()
    values, vectors, pencil, _ = compute_eigenpairs(
        graph.adjacency, 2, laplacian, accuracy, rng
    )
    vector = vectors[:, 1]
    if pencil.components.any():
        is_in_largest = vectors[:, 0] != 0
        vector = np.where(
            is_in_largest,
            pencil.mass[~is_in_largest].sum(),
            -pencil.mass[is_in_largest].sum(),
        )
    if laplacian == "symmetric":
        vector = vector * np.sqrt(pencil.mass)
    vector = vector / np.abs(vector).max()
    return float(values[1]), fix_signs(vector[:, None] / np.linalg.norm(vector))[:, 0]


def fix_signs(vectors: Floats, mass: Floats | None = None) -> Floats:
    """Make each column's first nonzero entry positive. Rounding errors count as 0.

    If the columns are orthonormal under `mass`, an entry must be negligible in that
    norm too.
    """
    magnitudes = np.abs(vectors)
    is_nonzero = magnitudes > 1e-10 * magnitudes.max(axis=0)
    if mass is not None:
        is_nonzero |= magnitudes > 1e-10 / np.sqrt(mass)[:, None]
    first_rows = np.argmax(is_nonzero, axis=0)
    signed: Floats = vectors * np.sign(vectors[first_rows, np.arange(len(first_rows))])
    signed[np.arange(len(vectors))[:, None] < first_rows] = 0
    return signed


def read_constraints(
    G: GraphLike,
    graph: Graph,
    groups: LabelsLike | None,
    missing: Missing,
    representation: GraphLike | None,
    rank: int | None,
) -> ConstraintRequest:
    """Return all the linear fairness constraints that the arguments ask for."""
    labellings = read_groups(G, graph.nodes, groups, missing, optional=True)
    check_limit(
        "The number of groups",
        sum(len(labelling.names) for labelling in labellings),
        _MAX_GROUPS,
        "Merge some, or use fair_partition, which needs no exact constraint.",
    )
    exact = [build_group_constraint(labelling.codes) for labelling in labellings]
    if representation is None:
        if rank is not None:
            raise InvalidInput("rank applies to a representation graph. Pass one too.")
        return ConstraintRequest(exact, None)
    rank = None if rank is None else read_integer("rank", rank, 1, graph.n)
    rows = merge_equal_rows(read_representation(representation, graph.nodes))
    check_representation_size(rows, rank)
    if rank is not None and rank < rows.shape[0]:
        return ConstraintRequest(exact, (rows, rank))
    return ConstraintRequest([*exact, build_exact_constraint(rows)], None)
