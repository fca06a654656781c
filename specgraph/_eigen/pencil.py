"""The eigenproblem ``L x = λ M x`` as the solvers see it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
from scipy import linalg, sparse

from specgraph._arrays.cuts import (
    build_membership_matrix,
    compute_node_masses,
    sum_by_label,
)
from specgraph._arrays.traversal import (
    BreadthFirstSearch,
    label_components,
    search_breadth_first,
)
from specgraph._eigen.constraints import Constraint
from specgraph._eigen.products import (
    allocate_block,
    apply_laplacian,
    subtract_combination,
    sum_row_chunks,
)
from specgraph._eigen.projection import Projector
from specgraph._runtime import run_interruptibly
from specgraph._types import Csr, Floats, Ints

# Up to this many nodes LAPACK is the fastest, and no kernel is needed.
DENSE_NODES = 300
# Rounding a vector adds about 1e-32 of the largest eigenvalue to its Rayleigh quotient,
# so smaller fractions than this have fewer than ten correct digits.
_RESOLUTION = 1e-21
# The smallest weight, over the largest, that float32 iterations are accurate for.
FLOAT32_RANGE = 1e-9


@dataclass(frozen=True)
class Penalty:
    """A matrix added to ``M⁻¹ L``, by its product and a bound on its norm."""

    matmat: Callable[[Floats], Floats]
    norm: float


@dataclass
class Pencil:
    """The Laplacian of `adjacency` and the positive diagonal `mass`, M.

    Vectors are the columns of C-ordered blocks, and are orthonormal under M.
    """

    adjacency: Csr
    mass: Floats
    constraint: Constraint | None = None
    penalty: Penalty | None = None
    # Eigenvectors known in advance, to which the iterates stay orthogonal.
    deflated: Floats | None = None
    _arrays_by_dtype: dict[np.dtype[np.floating], tuple[Floats, Floats, Floats]] = (
        field(default_factory=dict, init=False)
    )

    @property
    def n(self) -> int:
        """The number of nodes."""
        return len(self.mass)

    @cached_property
    def degrees(self) -> Floats:
        """The diagonal of L."""
        ones = np.ones(self.n, self.adjacency.dtype)
        return (self.adjacency @ ones).astype(np.float64, copy=False)

    @cached_property
    def upper_bound(self) -> float:
        """A number that no eigenvalue exceeds, by Gershgorin's theorem."""
        bound = 2 * float((self.degrees / self.mass).max())
        return bound + (self.penalty.norm if self.penalty else 0)

    @property
    def resolution(self) -> float:
        """The smallest eigenvalue that an iteration can find to relative accuracy."""
        return _RESOLUTION * self.upper_bound

    @cached_property
    def has_graded_weights(self) -> bool:
        """Whether the weights span more than `FLOAT32_RANGE`."""
        weights = self.adjacency.data
        return bool(weights.min() <= FLOAT32_RANGE * weights.max())

    @cached_property
    def components(self) -> Ints:
        """The component of each node."""
        return label_components(self.adjacency, self.search)

    @cached_property
    def search(self) -> BreadthFirstSearch:
        """A breadth-first search, for the diameter and a cache-friendly order."""
        return search_breadth_first(self.adjacency)

    @cached_property
    def mean_eigenvalue(self) -> float:
        """The scale for residuals."""
        return float(np.mean(self.degrees / self.mass))

    @cached_property
    def _has_unit_mass(self) -> bool:
        return bool((self.mass == 1).all())

    def permute(self, order: Ints) -> Pencil:
        """Return the same problem, without any penalty, with its nodes in `order`."""
        inverse = np.empty_like(order)
        inverse[order] = np.arange(self.n, dtype=order.dtype)
        rows = self.adjacency[order]
        arrays = (rows.data, inverse[rows.indices], rows.indptr)
        permuted = Pencil(sparse.csr_array(arrays, shape=rows.shape), self.mass[order])
        permuted.constraint = self.constraint and self.constraint.permute(order)
        permuted.deflated = None if self.deflated is None else self.deflated[order]
        permuted.components = self.components[order]
        return permuted

    @cached_property
    def projector(self) -> Projector | None:
        """The projector onto the constraint, if there is one."""
        if self.constraint is None:
            return None
        return run_interruptibly(partial(Projector, self.constraint, self.mass))

    @property
    def dimension(self) -> int:
        """The number of dimensions that the constraint leaves."""
        return self.n - (self.projector.rank if self.projector else 0)

    def _get_arrays(self, like: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the weights, masses and inverse masses in the dtype of `like`."""
        if like.dtype not in self._arrays_by_dtype:
            self._arrays_by_dtype[like.dtype] = (
                self.adjacency.data.astype(like.dtype, copy=False),
                self.mass.astype(like.dtype, copy=False),
                (1 / self.mass).astype(like.dtype, copy=False),
            )
        return self._arrays_by_dtype[like.dtype]

    def apply_recurrence(
        self, x: Floats, out: Floats, a: float, b: float, c: float
    ) -> None:
        """Set ``out = a * M⁻¹ L x + b * x + c * out``."""
        weights, _, scale = self._get_arrays(x)
        indptr, indices = self.adjacency.indptr, self.adjacency.indices
        apply_laplacian(indptr, indices, weights, scale, x, out, (a, b, c))
        if self.penalty:
            out += a * self.penalty.matmat(x)

    def matmat(self, x: Floats) -> Floats:
        """Return ``M⁻¹ L x``."""
        if self.n <= DENSE_NODES and not self.penalty:
            product: Floats = self.degrees[:, None] * x - self.adjacency @ x
            return (product / self.mass[:, None]).astype(x.dtype)
        out = allocate_block(x.shape, x.dtype)
        self.apply_recurrence(x, out, 1, 0, 0)
        return out

    def multiply_by_mass(self, chunk: Floats, rows: slice) -> Floats:
        """Return the product of M and `chunk`, which is those `rows` of a block."""
        if self._has_unit_mass:
            return chunk
        return chunk * self._get_arrays(chunk)[1][rows, None]

    def compute_gram(self, x: Floats, y: Floats) -> Floats:
        """Return ``x.T @ M @ y``. It is fastest if `x` has fewer columns than `y`."""
        return sum_row_chunks(
            lambda rows: self.multiply_by_mass(x[rows], rows).T @ y[rows], self.n
        )

    def vecdot(self, x: Floats, y: Floats) -> Floats:
        """Return the diagonal of ``x.T @ M @ y``."""
        mass = self._get_arrays(x)[1]
        return sum_row_chunks(lambda rows: mass[rows] @ (x[rows] * y[rows]), self.n)

    def constrain(self, x: Floats) -> None:
        """Project `x` onto the constraint, in place."""
        if self.projector:
            self.projector.project(x)

    def constrain_and_deflate(self, x: Floats) -> None:
        """Project `x` onto the constraint and off the deflated vectors, in place."""
        self.constrain(x)
        if self.deflated is not None:
            deflated = self.deflated.astype(x.dtype, copy=False)
            subtract_combination(x, deflated, self.compute_gram(deflated, x))

    def compute_null_vectors(self, max_count: int) -> Floats:
        """Return up to `max_count` exact eigenvectors of eigenvalue 0.

        They are constant on each component. The largest components come first.
        """
        labels = self.components
        sizes = np.bincount(labels)
        constraint_count = self.constraint.count if self.constraint else 0
        selected = np.argsort(-sizes, kind="stable")[: max_count + constraint_count]
        root = np.sqrt(sum_by_label(labels, self.mass, len(sizes))[selected])[:, None]
        if self.constraint and len(sizes) > 1:
            membership = build_membership_matrix(labels, len(sizes))[selected]
            sums = self.constraint.contract(membership).toarray()
            basis, singular_values, _ = linalg.svd(sums, len(sums) > sums.shape[1])
            rank = np.count_nonzero(singular_values > 1e-13 * self.n)
            values = np.linalg.qr(basis[:, rank : rank + max_count] * root)[0] / root
        else:
            values = np.diag(1 / root[:, 0])
        rows = np.full(len(sizes), len(selected))
        rows[selected] = np.arange(len(selected))
        padded = np.vstack([values, np.zeros(values.shape[1])])
        vectors: Floats = padded[rows[labels]]
        return vectors


def build_laplacian_pencil(adjacency: Csr, normalized: bool) -> tuple[Pencil, float]:
    """Return the pencil (L, D) or (L, I) of ``adjacency / unit``, and `unit`.

    The unit keeps the squares and the reciprocals of the weights finite.
    """
    unit = largest = float(adjacency.data.max(initial=0)) or 1.0
    is_subnormal = adjacency.data.min(initial=largest) < largest * 2.0**-900
    if is_subnormal:
        unit *= 2.0**-100
    if unit != 1:
        arrays = (adjacency.data / unit, adjacency.indices, adjacency.indptr)
        adjacency = sparse.csr_array(arrays, shape=adjacency.shape, copy=is_subnormal)
    if is_subnormal:  # Only weights below 1e-330 of the largest are lost.
        adjacency.data[adjacency.data < 2.0**-1000] = 0
        adjacency.eliminate_zeros()
    mass = compute_node_masses(adjacency, "normalized" if normalized else "ratio")
    # An isolate's row of L is zero, so any positive mass is valid.
    pencil = Pencil(adjacency, np.where(mass > 0, mass, largest / unit))
    if normalized:
        pencil.degrees = mass
    return pencil, unit
