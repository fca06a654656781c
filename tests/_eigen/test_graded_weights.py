"""Weights that span hundreds of orders of magnitude, as in a narrow Gaussian kernel."""

import mpmath
import networkx as nx
import numpy as np
import pytest

import specgraph as sg
from tests.matrices import build_blob_kernel, build_weighted_path

BLOBS = [(60, 4, 0), (120, 5, 0), (120, 5, 1), (120, 5, 2), (120, 2, 0), (300, 5, 1)]


def compute_blob_values(kernel, is_normalized):
    """Return both tiny eigenvalues, from the Schur complement on one node per blob."""
    degrees = kernel.sum(axis=1).reshape(3, -1)
    centers = degrees.argmax(axis=1) + degrees.shape[1] * np.arange(3)
    order = np.r_[np.delete(np.arange(len(kernel)), centers), centers]
    weights = kernel[np.ix_(order, order)] * 1e100  # Avoids subnormal numbers.
    for node in range(len(kernel) - 3):
        row = weights[node, node + 1 :]
        weights[node + 1 :, node + 1 :] += np.outer(row, row / row.sum())
    masses = (degrees if is_normalized else np.ones_like(degrees)).sum(axis=1)
    with mpmath.workdps(400):
        laplacian = mpmath.zeros(3)
        for i, j in ((0, 1), (0, 2), (1, 2)):
            column = mpmath.zeros(3, 1)
            column[i], column[j] = masses[i] ** -0.5, -(masses[j] ** -0.5)
            laplacian += column * column.T * weights[i - 3, j - 3] / 1e100
        return [float(value) for value in mpmath.eigsy(laplacian)[0]][1:]


@pytest.mark.parametrize("laplacian", ["random_walk", "symmetric"])
@pytest.mark.parametrize(("blob_size", "scale", "seed"), BLOBS)
def test_clustering_assigns_nodes_of_tiny_degree(blob_size, scale, seed, laplacian):
    kernel = build_blob_kernel(blob_size, scale, seed)
    labels = sg.spectral_clustering(kernel, 3, laplacian=laplacian).labels
    assert labels.tolist() == np.repeat(range(3), blob_size).tolist()


@pytest.mark.parametrize("laplacian", ["unnormalized", "random_walk"])
@pytest.mark.parametrize(("blob_size", "scale", "seed"), BLOBS[:-1])
def test_tiny_eigenvalues_are_accurate(blob_size, scale, seed, laplacian):
    kernel = build_blob_kernel(blob_size, scale, seed)
    expected = compute_blob_values(kernel, laplacian == "random_walk")
    for k in (3, 6, 60):
        result = sg.spectrum(kernel, k, laplacian=laplacian)
        assert result.values[1:3] == pytest.approx(expected, rel=1e-7, abs=0)
        assert result.residuals.max() < 1e-7
    actual = sg.fiedler_value(kernel, laplacian=laplacian)
    assert actual == pytest.approx(expected[0], rel=1e-7, abs=0)


@pytest.mark.parametrize(("blob_size", "scale", "seed"), BLOBS[:3])
def test_fiedler_vector_is_constant_on_each_blob(blob_size, scale, seed):
    kernel = build_blob_kernel(blob_size, scale, seed)
    vector = sg.fiedler_vector(kernel, laplacian="random_walk")
    assert np.ptp(vector.reshape(3, -1), axis=1).max() < 1e-6
    cut = sg.sweep_cut(kernel, objective="normalized")
    assert list(cut.sizes) == [2 * blob_size, blob_size]


def test_light_pair_joins_the_cluster_that_it_is_attached_to():
    G = nx.barbell_graph(10, 0)
    G.add_weighted_edges_from([(9, 10, 1e-100), (20, 21, 1e-40), (21, 15, 1e-65)])
    assert sg.spectral_clustering(G).communities[0] == set(range(10, 22))


def test_constrained_clustering_accepts_nodes_of_tiny_degree():
    kernel = build_blob_kernel(120, 5, 1)
    partition = sg.spectral_clustering(kernel, 3, groups=np.arange(360) % 2)
    assert list(partition.sizes) == [120] * 3


@pytest.mark.parametrize("weight", [1e-9, 1e-14, 1e-40])
def test_many_weak_edges(weight):
    weights = np.where(np.arange(499) % 5 == 4, weight, 1)
    expected = 4 * weight / 5 * np.sin(np.arange(100) * np.pi / 200) ** 2
    actual = sg.spectrum(build_weighted_path(weights), 110).values
    assert actual[:100] == pytest.approx(expected, rel=1e-7, abs=0)
    assert actual[100:] == pytest.approx(4 * np.sin(np.pi / 10) ** 2)


@pytest.mark.parametrize("seed", range(6))
def test_iterative_and_dense_solvers_agree(seed):
    G, rng = nx.wheel_graph(320), np.random.default_rng(seed)
    for _, _, data in G.edges(data=True):
        data["weight"] = 10 ** (-60 * rng.random() ** (1, 4, 30)[seed % 3])
    iterative, dense = (sg.spectrum(G, k).values[:9] for k in (9, 100))
    assert iterative == pytest.approx(dense, rel=1e-6, abs=0)
