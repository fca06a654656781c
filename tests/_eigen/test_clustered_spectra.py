"""Eigenvalues whose relative gaps shrink as the graph grows: hubs and many groups."""

import networkx as nx
import numpy as np
import pytest
from scipy import linalg

import specgraph as sg
from specgraph._eigen import lobpcg
from tests.matrices import add_hubs, build_cycle, build_grid, build_path


@pytest.fixture
def iterations(monkeypatch):
    """Record one entry for each iteration of LOBPCG."""
    calls, original = [], lobpcg._compute_corrections

    def record_call(*arguments):
        calls.append(None)
        return original(*arguments)

    monkeypatch.setattr(lobpcg, "_compute_corrections", record_call)
    return calls


@pytest.mark.parametrize("hub_count", [1, 3])
def test_grid_with_hubs(hub_count, iterations):
    path_values = 4 * np.sin(np.arange(4) * np.pi / 300) ** 2
    expected = np.sort(np.add.outer(path_values, path_values), axis=None)[1:6]
    actual = sg.spectrum(add_hubs(build_grid(150), hub_count), 6).values[1:]
    assert actual - hub_count == pytest.approx(expected, rel=1e-5)
    assert len(iterations) < 60


def test_large_wheel(iterations):
    actual = sg.fiedler_value(add_hubs(build_cycle(30_000)))
    assert actual - 1 == pytest.approx(4 * np.sin(np.pi / 30_000) ** 2, abs=1e-9)
    assert len(iterations) < 20


@pytest.mark.parametrize("step", [1, 2])
def test_normalized_spectrum_with_a_hub(step):
    adjacency = add_hubs(build_cycle(800), step=step)
    laplacian = sg.laplacian_matrix(adjacency, laplacian="symmetric").toarray()
    actual = sg.spectrum(adjacency, 4, laplacian="symmetric").values
    assert actual == pytest.approx(np.linalg.eigvalsh(laplacian)[:4], rel=1e-8)


def test_path_with_many_contiguous_groups(iterations):
    result = sg.spectrum(build_path(20_000), 4, groups=np.arange(20_000) // 50)
    # The smallest vector of zero mean on each group is a cosine of period 100.
    assert result.values[1] == pytest.approx(4 * np.sin(np.pi / 100) ** 2, rel=1e-8)
    assert len(iterations) < 60


@pytest.mark.parametrize(
    "build_groups",
    [
        lambda rows: [rows // 6],
        lambda rows: [rows % 150],
        lambda rows: [rows % 50, rows // 6],
        lambda rows: [rows // 6, rows // 12, rows % 2],
    ],
)
def test_many_groups_against_the_null_space_construction(build_groups):
    G = nx.path_graph(660)
    names = []
    for index, codes in enumerate(build_groups(np.arange(660))):
        names.append(f"attribute {index}")
        nx.set_node_attributes(G, dict(enumerate(codes.tolist())), names[-1])
    basis = linalg.null_space(sg.group_matrix(G, names).T, rcond=1e-10)
    laplacian, degrees = sg.laplacian_matrix(G), sg.degree_matrix(G)
    expected = linalg.eigvalsh(basis.T @ laplacian @ basis, basis.T @ degrees @ basis)
    actual = sg.spectrum(G, 4, groups=names, laplacian="random_walk").values
    assert actual == pytest.approx(expected[:4], rel=1e-7, abs=1e-12)
    with pytest.raises(sg.Infeasible, match=f"leaves {basis.shape[1]} of"):
        sg.spectrum(G, 660, groups=names)


def test_low_rank_representation_with_clustered_singular_values():
    G = nx.random_partition_graph([1500, 1500], 0.01, 0.0005, seed=0)
    path = nx.path_graph(np.random.default_rng(0).permutation(3000).tolist())
    labels = sg.spectral_clustering(G, representation=path, rank=5).labels
    assert abs(labels[:1500].mean() - labels[1500:].mean()) > 0.98


def test_labels_do_not_depend_on_the_basis_that_lapack_returns(monkeypatch):
    G = nx.hypercube_graph(8)
    expected = sg.spectral_clustering(G, 4).labels
    solve = linalg.eigh
    monkeypatch.setattr(linalg, "eigh", lambda matrix, **_: solve(matrix, driver="ev"))
    assert sg.spectral_clustering(G, 4).labels.tolist() == expected.tolist()
