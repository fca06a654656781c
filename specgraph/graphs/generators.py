"""Random graphs with a planted fair partition, for testing methods."""

from collections.abc import Iterable

import numpy as np

from specgraph._inputs import check_edge_count, read_integer, read_number, read_seed
from specgraph._types import Ints, NxGraph, Seed
from specgraph.errors import InvalidInput
from specgraph.graphs._building import add_edges, numbered_graph

_MAX_NODES = 20_000_000


def fair_sbm(
    n: int, k: int, h: int, probabilities: Iterable[float], *, seed: Seed = None
) -> NxGraph:
    """Sample the fair block model of Kleindessner et al., in time linear in its edges.

    Every block has an equal share of every group. With a > b > c > d, plain spectral
    clustering finds the groups, and a fair method finds the blocks.

    Parameters
    ----------
    n, k, h : int
        The numbers of nodes, blocks and groups.
    probabilities : four floats
        The probability of an edge: (a) within a block and group, (b) within a group
        only, (c) within a block only, and (d) otherwise.
    seed : int, numpy.random.Generator, numpy.random.RandomState or None
        By default, fresh randomness.

    Returns
    -------
    networkx.Graph
        With the node attributes ``"block"`` and ``"group"``.

    Examples
    --------
    >>> import specgraph as sg
    >>> G = sg.fair_sbm(100, 2, 2, (0.4, 0.3, 0.2, 0.1), seed=0)
    >>> G.nodes[99]
    {'block': 1, 'group': 1}
    """
    n = read_integer("n", n, 1, _MAX_NODES)
    k = read_integer("k", k, 1, n)
    h = read_integer("h", h, 1, n // k)
    a, b, c, d = _read_probabilities(probabilities)
    mean = (a + b * (k - 1) + c * (h - 1) + d * (k - 1) * (h - 1)) / (k * h)
    check_edge_count(
        "The graph", mean * n * (n - 1) / 2, "Lower n or the probabilities."
    )
    rng = read_seed(seed)
    stratum = np.arange(n) * (k * h) // n
    block, group = divmod(stratum, h)
    # Each type of pair is sampled from a superset, less the pairs of other types.
    edge_lists = [
        _sample_pairs(stratum, a, rng),
        _keep_cross_pairs(_sample_pairs(group, b * (k > 1), rng), block),
        _keep_cross_pairs(_sample_pairs(block, c * (h > 1), rng), group),
        _keep_cross_pairs(
            _keep_cross_pairs(
                _sample_pairs(0 * stratum, d * (min(k, h) > 1), rng), block
            ),
            group,
        ),
    ]
    return _build_graph(np.hstack(edge_lists), block=block, group=group)


def representation_sbm(
    n: int, k: int, degree: int, probabilities: Iterable[float], *, seed: Seed = None
) -> tuple[NxGraph, NxGraph]:
    """Sample the representation block model of Gupta and Dukkipati.

    Every node has ``degree / k`` representatives in each block, itself among them, so
    the blocks are exactly fair. R is made of cliques, as far as `degree` divides `n`.

    Parameters
    ----------
    n, k : int
        The numbers of nodes and blocks. `k` must divide `n` and `degree`.
    degree : int
        The number of representatives of each node.
    probabilities : four floats
        The probability of an edge of G: (p) within a block and adjacent in R,
        (q) adjacent in R only, (r) within a block only, and (s) otherwise.
    seed
        As in `fair_sbm`.

    Returns
    -------
    G, R : networkx.Graph
        Both with the node attribute ``"block"``.

    Examples
    --------
    >>> import specgraph as sg
    >>> G, R = sg.representation_sbm(60, 3, 6, (0.4, 0.3, 0.2, 0.1), seed=0)
    >>> sg.representation_gap(G, "block", R)
    0.0
    """
    n = read_integer("n", n, 1, _MAX_NODES)
    k = read_integer("k", k, 1, n)
    degree = read_integer("degree", degree, k, n)
    p, q, r, s = _read_probabilities(probabilities)
    size, block_degree = n // k, degree // k
    if n % k or degree % k or (size % 2 and not block_degree % 2):
        raise InvalidInput(
            f"No such graph has n={n}, k={k} and degree={degree}. k must divide both, "
            "and if n / k is odd, degree / k must be odd too."
        )
    expected_edge_count = n * (degree + n * (r + s * (k - 1)) / k) / 2
    check_edge_count(
        "The two graphs", expected_edge_count, "Lower n, degree or the probabilities."
    )
    rng = read_seed(seed)
    block = np.arange(n) // size
    heads = (
        _build_regular_graph(size, block_degree)[np.arange(n) % size][:, None]
        + size * np.arange(k)[:, None]
    )
    r_edges = np.array([np.arange(n).repeat(degree), heads.ravel()])
    r_edges = r_edges[:, r_edges[0] <= r_edges[1]]
    probability = np.where(block[r_edges[0]] == block[r_edges[1]], p, q) * (
        r_edges[0] != r_edges[1]
    )
    candidates = np.hstack(
        [
            _sample_pairs(block, r, rng),
            _keep_cross_pairs(_sample_pairs(0 * block, s * (k > 1), rng), block),
        ]
    )
    non_r_edges = candidates[
        :, ~np.isin(candidates[0] * n + candidates[1], r_edges[0] * n + r_edges[1])
    ]
    edges = np.hstack(
        [r_edges[:, rng.random(len(probability)) < probability], non_r_edges]
    )
    return _build_graph(edges, block=block), _build_graph(r_edges, block=block)


def _build_regular_graph(size: int, degree: int) -> Ints:
    """Return each node's neighbors: cliques with loops, and one circulant graph."""
    nodes, steps = np.arange(size)[:, None], np.arange(degree)
    circulant_size = degree + size % degree
    first = size - circulant_size
    offsets = steps - (degree - 1) // 2
    if not degree % 2:  # The unpaired offset leads to the opposite node.
        offsets[-1] = circulant_size // 2
    circulant_neighbors = first + (nodes - first + offsets) % circulant_size
    return np.where(
        nodes < first, nodes // degree * degree + steps, circulant_neighbors
    )


def _read_probabilities(probabilities: Iterable[float]) -> list[float]:
    values = list(probabilities) if isinstance(probabilities, Iterable) else []
    if len(values) != 4:
        raise InvalidInput(
            f"probabilities must be four numbers, not {probabilities!r}."
        )
    return [read_number("Each of probabilities", value, 0, 1) for value in values]


def _sample_pairs(classes: Ints, probability: float, rng: np.random.Generator) -> Ints:
    """Sample the pairs of nodes within each class, as columns with the lower first."""
    order = np.argsort(classes, kind="stable")
    later_counts = (
        np.bincount(classes).cumsum()[classes[order]] - 1 - np.arange(len(order))
    )
    offsets = later_counts.cumsum()
    total = int(offsets[-1])
    samples = np.sort(
        rng.choice(
            total, rng.binomial(total, probability), replace=False, shuffle=False
        )
    )
    tails = np.searchsorted(offsets, samples, side="right")
    result: Ints = order[np.array([tails, tails + offsets[tails] - samples])]
    return result


def _keep_cross_pairs(pairs: Ints, classes: Ints) -> Ints:
    result: Ints = pairs[:, classes[pairs[0]] != classes[pairs[1]]]
    return result


def _build_graph(edges: Ints, **attributes: Ints) -> NxGraph:
    n = len(attributes["block"])
    G = numbered_graph(
        n, **{name: values.tolist() for name, values in attributes.items()}
    )
    # Adding the edges in sorted order has several times fewer cache misses.
    tails, heads = divmod(np.sort(edges[0] * n + edges[1]), n)
    add_edges(G, range(n), tails, heads)
    return G
