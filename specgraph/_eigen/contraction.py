"""Eigenvalues too small for floating-point vectors, from a contracted graph.

The eigenvector of a tiny eigenvalue is constant, to working precision, across each edge
that is heavy enough. Contracting those edges leaves a small graph with the same tiny
eigenvalues.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from specgraph._arrays.cuts import sum_by_label
from specgraph._arrays.quotient import build_quotient_graph
from specgraph._eigen.pencil import Pencil
from specgraph._types import Csr, Floats, Ints

# Contracting a path of p edges of weight w changes an eigenvalue λ by at most the
# fraction p × λ × total mass / w. This ratio keeps nine digits up to p = 1,000.
_MIN_WEIGHT_RATIO = 1e12


def build_maximum_spanning_forest(adjacency: Csr) -> sparse.coo_array:
    """Return the edges of a maximum spanning forest, each once, the lightest first."""
    forest = csgraph.minimum_spanning_tree(-sparse.triu(adjacency)).tocoo()
    order = np.argsort(-forest.data, kind="stable")
    coordinates = (forest.row[order], forest.col[order])
    return sparse.coo_array((-forest.data[order], coordinates), shape=forest.shape)


def solve_by_contraction(
    pencil: Pencil,
    count: int,
    upper_bound: float,
    solve: Callable[[Pencil], tuple[Floats, Floats]],
) -> tuple[Floats, Floats] | None:
    """Return the first `count` nonzero eigenpairs, which are below `upper_bound`.

    `solve` returns those pairs of a contracted pencil. Its values are upper bounds,
    which show how many edges must stay. Return None if all of them must.
    """
    forest = build_maximum_spanning_forest(pencil.adjacency)
    weight_per_value = _MIN_WEIGHT_RATIO * pencil.mass.sum()
    kept_count = count
    while kept_count < forest.nnz:  # kept_count increases.
        labels = _label_subtrees(forest, kept_count)
        values, vectors = solve(_contract_pencil(pencil, labels))
        upper_bound = min(upper_bound, values[-1])
        required_count = int(
            np.searchsorted(forest.data, upper_bound * weight_per_value, "right")
        )
        if required_count <= kept_count:
            return values, vectors[labels]
        # A larger graph may lower the bound, so the size grows geometrically.
        kept_count = min(required_count, 4 * kept_count + 64)
    return None


def _label_subtrees(forest: sparse.coo_array, removed_count: int) -> Ints:
    """Return the components of `forest` without its `removed_count` lightest edges."""
    heavy = slice(removed_count, None)
    edges = (forest.data[heavy], (forest.row[heavy], forest.col[heavy]))
    subforest = sparse.csr_array(edges, shape=forest.shape)
    labels: Ints = csgraph.connected_components(subforest, directed=False)[1]
    return labels


def _contract_pencil(pencil: Pencil, labels: Ints) -> Pencil:
    node_count = int(labels.max()) + 1
    quotient = build_quotient_graph(pencil.adjacency, labels, node_count)
    upper = sparse.triu(quotient, 1, format="csr")
    mass = sum_by_label(labels, pencil.mass, node_count)
    return Pencil(sparse.csr_array(upper + upper.T), mass)
