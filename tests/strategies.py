"""Random graphs: joins, products, weights, small components and any names."""

import networkx as nx
import numpy as np
from hypothesis import strategies as st

seeds = st.integers(0, 2**31 - 1)
_NAMES = (
    int,
    str,
    lambda i: (i, "x"),
    lambda i: frozenset([i]),
    lambda i: str(i) if i % 2 else i,
)


def _create_component(rng, max_size):
    n, seed = int(rng.integers(1, max_size + 1)), int(rng.integers(2**31))
    generators = (
        lambda: nx.path_graph(n),
        lambda: nx.cycle_graph(n),
        lambda: nx.star_graph(n - 1),
        lambda: nx.complete_graph(min(n, 25)),
        lambda: nx.empty_graph(n),
        lambda: nx.fast_gnp_random_graph(n, min(4 / n, 0.5), seed),
        lambda: nx.barabasi_albert_graph(max(n, 3), 2, seed),
    )
    return generators[rng.integers(len(generators))]()


def create_composite_graph(seed, max_size, spread=3):
    """Build a graph of 2 to `max_size` nodes, with weights up to 10**±spread."""
    rng = np.random.default_rng(seed)
    G = _create_component(rng, max_size // 2)
    for _ in range(rng.integers(4)):
        action, n = rng.integers(3), len(G)
        if action == 0 and 4 * n <= max_size:
            G = nx.convert_node_labels_to_integers(
                nx.cartesian_product(G, _create_component(rng, 4))
            )
        else:
            G = nx.disjoint_union(
                G, _create_component(rng, max_size // 2 if action == 1 else 3)
            )
            for _ in range(rng.integers(4) * (action == 1)):
                G.add_edge(int(rng.integers(n)), int(rng.integers(n, len(G))))
    G.add_nodes_from([0, 1])
    G.remove_nodes_from(range(max_size, len(G)))
    if rng.random() < 0.5:
        width = rng.choice([0.5, spread])
        for _, _, data in G.edges(data=True):
            data["weight"] = 10 ** rng.uniform(-width, width)
    name = _NAMES[rng.integers(len(_NAMES))]
    return nx.relabel_nodes(G, {node: name(node) for node in G})


def graphs(max_size, spread=3):
    return seeds.map(lambda seed: create_composite_graph(seed, max_size, spread))


def groups_for(n, seed, max_count=5):
    """Draw groups of uneven sizes, which half of the time follow the node order."""
    rng = np.random.default_rng(seed)
    h = rng.integers(1 + max_count // 2 * (max_count > 64), max_count + 1)
    groups = rng.choice(h, n, p=rng.dirichlet(np.ones(h)))
    return (np.sort(groups) if rng.random() < 0.5 else groups).tolist()
