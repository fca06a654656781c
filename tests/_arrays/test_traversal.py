import numpy as np
import pytest
from scipy import sparse
from scipy.sparse import csgraph

from specgraph._arrays.traversal import search_breadth_first
from tests.benchmarks import graphs


@pytest.mark.parametrize(
    ("kind", "has_high_diameter"), [("road", True), ("power_law", False)]
)
@pytest.mark.parametrize("isolate_count", [0, 3])
def test_breadth_first_search(kind, has_high_diameter, isolate_count):
    A = graphs.KINDS[kind](5000, np.random.default_rng(0))
    isolates = sparse.csr_array((isolate_count, isolate_count))
    A = sparse.block_diag([isolates, A], format="csr")
    search = search_breadth_first(A)
    distances = csgraph.shortest_path(A, indices=search.order[0])[search.order]
    assert sorted(search.order) == list(range(A.shape[0]))
    assert distances.tolist() == sorted(distances)
    assert search[1:] == (A.shape[0] - isolate_count, has_high_diameter)
