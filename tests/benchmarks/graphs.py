"""Seeded graphs of each kind, as CSR matrices of about a given number of edges."""

import numpy as np
from scipy import sparse, spatial
from scipy.sparse import csgraph


def _matrix(n, tails, heads):
    """Build the simple graph's largest component."""
    ends = np.array([tails, heads], np.int32)[:, tails != heads]
    A = sparse.csr_array((np.ones(ends.shape[1], bool), tuple(ends)), shape=(n, n))
    A = A + A.T
    _, labels = csgraph.connected_components(A, connection="strong")
    if labels.any():
        kept = np.flatnonzero(labels == np.bincount(labels).argmax())
        A = A[kept][:, kept]
    return A.astype(float)


def _planted(edges, weights, rng, blocks=10, mixing=0.25):
    """Draw ends by weight, and keep most edges within a block (node % blocks)."""
    n = len(weights) // blocks * blocks
    counts = rng.multinomial(2 * edges, weights[:n] / weights[:n].sum())
    tails, heads = rng.permutation(np.arange(n, dtype=np.int32).repeat(counts)).reshape(
        2, -1
    )
    inside = rng.random(edges) > mixing
    heads = np.where(inside, heads // blocks * blocks + tails % blocks, heads)
    shuffle = rng.permutation(n).astype(np.int32)
    return _matrix(n, shuffle[tails], shuffle[heads])


def block_model(edges, rng):
    return _planted(edges, np.ones(max(edges // 10, 40)), rng)


def regular_blocks(edges, rng):
    """Ten permutations, of which seven stay within 16 blocks; in little memory."""
    n = edges // 10
    heads, order = np.empty((20, n), np.int32), rng.permutation(n).astype(np.int32)
    for index in range(10):
        images = rng.permuted(order.reshape(16 if index < 7 else 1, -1), axis=1).ravel()
        heads[2 * index, order], heads[2 * index + 1, images] = images, order
    heads = heads.T.ravel()
    indptr = np.arange(0, len(heads) + 1, 20, dtype=np.int32)
    A = sparse.csr_array((np.ones(len(heads)), heads, indptr))
    A.sum_duplicates()
    loops = np.flatnonzero(A.diagonal())
    A[loops, loops] = 0
    A.eliminate_zeros()
    return A


def power_law(edges, rng):
    ranks = np.arange(max(edges // 5, 40)) // 10 + 1.0
    return _planted(edges, ranks ** (-2 / 3), rng)


def _delaunay(n, rng):
    points = rng.random((n, 2))
    indptr, heads = spatial.Delaunay(points).vertex_neighbor_vertices
    tails = np.repeat(np.arange(n), np.diff(indptr))
    return points, tails[tails < heads], heads[tails < heads]


def mesh(edges, rng):
    return _matrix(edges // 3, *_delaunay(edges // 3, rng)[1:])


def road(edges, rng):
    """A planar spanning tree, and a fifth of the other short edges."""
    n = int(edges / 1.3)
    points, tails, heads = _delaunay(n, rng)
    lengths = np.linalg.norm(points[tails] - points[heads], axis=1)
    ends = (tails.astype(np.int32), heads.astype(np.int32))
    tree = csgraph.minimum_spanning_tree(sparse.csr_array((lengths, ends), (n, n)))
    tree = tree.tocoo()
    extra = (rng.random(len(tails)) < 0.2) & (lengths < np.quantile(lengths, 0.9))
    return _matrix(n, np.r_[tree.row, tails[extra]], np.r_[tree.col, heads[extra]])


def neighbours(edges, rng):
    """The ten nearest neighbours among overlapping clouds in six dimensions."""
    n = max(edges // 7, 20)
    points = rng.normal(size=(n, 6)) + 1.5 * rng.normal(size=(10, 6))[np.arange(n) % 10]
    nearest = spatial.KDTree(points).query(points, 11, workers=-1)[1]
    return _matrix(n, np.repeat(np.arange(n), 11), nearest.ravel())


KINDS = {f.__name__: f for f in (block_model, power_law, mesh, road, neighbours)}


def with_weights(A, rng):
    upper = sparse.triu(A, format="csr")
    upper.data = rng.lognormal(size=upper.nnz)
    return sparse.csr_array(upper + upper.T)
