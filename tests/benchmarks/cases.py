"""The graphs that the sections run on, and how their results are printed."""

import functools
import re
import statistics
from typing import NamedTuple

import networkx as nx
import numpy as np
from scipy import sparse

import specgraph as sg
from tests import datasets
from tests.benchmarks import graphs

REAL = (
    "power_grid",
    "mesh_4elt",
    "lastfm_asia",
    "ca_condmat",
    "deezer_europe",
    "credit_education",
    "pokec_region",
)
selection = {"pattern": "", "seed": 0}


class Case(NamedTuple):
    name: str
    matrix: sparse.csr_array
    k: int

    @property
    def n(self):
        return self.matrix.shape[0]

    @property
    def kind(self):
        return self.name.split()[0]

    def graph(self):
        """Build the graph with string names, and weights only if it has any."""
        upper = sparse.triu(self.matrix).tocoo()
        names = [f"node {row}" for row in range(self.n)]
        ends = [[names[row] for row in rows.tolist()] for rows in upper.coords]
        G = nx.empty_graph(names)
        if (upper.data == 1).all():
            G.add_edges_from(zip(*ends, strict=True))
        else:
            G.add_weighted_edges_from(zip(*ends, upper.data.tolist(), strict=True))
        return G

    def groups(self):
        """Make three groups that lean towards the first eigenvectors' clusters."""
        rng = np.random.default_rng(selection["seed"])
        leaning = sg.spectral_partition(self.matrix, 3).labels
        return np.where(rng.random(self.n) < 0.3, leaning, rng.integers(3, size=self.n))


def is_selected(name):
    return re.search(selection["pattern"], name)


@functools.cache
def load_real_graph(name):
    return datasets.load(name, largest=True)


def is_available(name):
    return (datasets.DATA_DIRECTORY / name).exists()


def generate_matrix(kind, edges, weighted=False):
    rng = np.random.default_rng(selection["seed"])
    A = graphs.KINDS[kind](edges, rng)
    A = graphs.with_weights(A, rng) if weighted else A
    A.sort_indices()
    return A


def cases(ks=(2, 10, 100), sizes=(100, 10_000, 1_000_000), min_nodes=0, real=True):
    """Yield every kind at every size, weighted and not, and then the real graphs."""
    makers = {
        f"{kind} {edges:,}{' weighted' * weighted}": functools.partial(
            generate_matrix, kind, edges, weighted
        )
        for edges in sizes
        for kind in graphs.KINDS
        for weighted in (False, True)
    }
    for name in filter(is_available, REAL if real else ()):
        makers[name] = lambda name=name: sg.adjacency_matrix(load_real_graph(name))
    for name, make in makers.items():
        selected_ks = [k for k in ks if is_selected(f"{name} k={k}")]
        A = make() if selected_ks else None
        for k in selected_ks:
            if A.shape[0] >= max(min_nodes, 3 * k):
                yield Case(f"{name} k={k}", A, k)


def print_row(name, *cells):
    print(
        f"{name:38}",
        *(f"{c:9.4g}" if isinstance(c, float) else c for c in cells),
        flush=True,
    )


def summarize_ratios(name, ratios):
    if ratios:
        print(
            f"=> {name}: geometric mean {statistics.geometric_mean(ratios):.3g}, "
            f"from {min(ratios):.3g} to {max(ratios):.3g}, {len(ratios)} cases",
            flush=True,
        )
