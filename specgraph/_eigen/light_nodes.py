"""Recompute the eigenvector entries of nodes whose mass is negligible.

The solvers bound errors in the norm of M, so the entry of a node of mass m may be wrong
by that error over √m. The node's own row of ``L x = λ M x`` determines it accurately.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from specgraph._eigen.contraction import build_maximum_spanning_forest
from specgraph._eigen.pencil import Pencil
from specgraph._types import Csr, Floats, Ints

# A node is light if its mass is below this fraction of the mean.
_LIGHT_MASS = 1e-4
# A sweep is exact for a node with no light neighbor, and converges for the others.
_SWEEP_COUNT = 20


def correct_light_nodes(
    pencil: Pencil, values: Floats, vectors: Floats, tolerance: float
) -> None:
    """Update the light nodes' entries of `vectors`, for a pencil (L, D).

    No entry changes by more than `tolerance` in the norm of M, so an eigenvector that
    is concentrated on light nodes keeps its values there.
    """
    light = np.flatnonzero(pencil.mass < _LIGHT_MASS * pencil.mass.mean())
    if not len(light):
        return
    rows = pencil.adjacency[light]
    sources = _find_source_nodes(rows, light)
    transitions = sparse.csr_array(rows / pencil.mass[light, None])
    max_change = tolerance / np.sqrt(pencil.mass[light, None])
    original = vectors[light]

    def update(entries: Floats) -> None:
        is_valid = np.abs(entries - original) <= max_change
        vectors[light] = np.where(is_valid, entries, original)

    update(vectors[sources])
    with np.errstate(all="ignore"):  # The row of an eigenvalue 1 determines nothing.
        for _ in range(_SWEEP_COUNT):
            update(transitions @ vectors / (1 - values))


def _find_source_nodes(rows: Csr, light: Ints) -> Ints:
    """Return for each light node the other node that its widest path leads to.

    Sweeps alone would not converge on light nodes that are joined mostly to each
    other. A node whose whole component is light is its own source.
    """
    count, n = rows.shape
    is_heavy = np.ones(n)
    is_heavy[light] = 0
    exits: Any = sparse.csr_array(rows * is_heavy)
    # All other nodes are merged into one root, the last node.
    graph: Any = sparse.hstack(
        [rows[:, light], exits.max(axis=1).reshape(-1, 1)]
    ).tocsr()
    graph.resize(count + 1, count + 1)
    graph.eliminate_zeros()
    forest = build_maximum_spanning_forest(sparse.csr_array(graph)).tocsr()
    subtrees = csgraph.connected_components(forest[:count, :count], directed=False)[1]
    attached = forest[:, [count]].nonzero()[0]
    sources = np.full(count, -1)
    sources[subtrees[attached]] = exits.argmax(axis=1)[attached]
    return np.where(sources[subtrees] >= 0, sources[subtrees], light)
