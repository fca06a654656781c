"""Random constraints read off a hidden partition, and plain checks of them."""

import itertools

import networkx as nx
import numpy as np
from scipy import optimize, sparse

import specgraph as sg
from tests import oracles
from tests.benchmarks import graphs

KINDS = (
    "sum",
    "mean",
    "fixed",
    "must",
    "cannot",
    "neighbors",
    "connected",
    "groups",
    "sizes",
)


def build_connected_graph(n, rng):
    seed = int(rng.integers(2**31))
    makers = (
        lambda: nx.grid_2d_graph(int(n**0.5), n // int(n**0.5)),
        lambda: nx.from_scipy_sparse_array(graphs.mesh(3 * n, rng)),
        lambda: nx.from_scipy_sparse_array(graphs.road(1.3 * n, rng)),
        lambda: nx.connected_watts_strogatz_graph(n, 4, 0.2, seed=seed),
        lambda: nx.powerlaw_cluster_graph(n, 2, 0.5, seed=seed),
    )
    return nx.convert_node_labels_to_integers(makers[rng.integers(len(makers))]())


def grow_partition(G, k, rng):
    """Return labels of k connected clusters, which take a node each in turn."""
    labels = np.full(len(G), -1)
    frontiers = [[seed] for seed in rng.choice(len(G), k, replace=False).tolist()]
    while any(frontiers):
        for cluster, frontier in enumerate(frontiers):
            frontier[:] = [node for node in frontier if labels[node] < 0]
            if frontier:
                node = frontier.pop(rng.integers(len(frontier)))
                labels[node] = cluster
                frontier += G[node]
    return labels


def read_off_options(G, labels, kinds, rng):
    """Return options with `kinds` of constraints that `labels` satisfy."""
    n, k, sizes = len(G), labels.max() + 1, np.bincount(labels)
    members = [np.flatnonzero(labels == cluster) for cluster in range(k)]
    options, constraints, count = {}, [], int(rng.integers(2, 4 + n // 30))
    for kind in kinds:
        if kind == "sum":
            values = rng.lognormal(size=n)
            sums = np.bincount(labels, values)
            lower, upper = (
                (sums, sums) if rng.random() < 0.3 else (sums.min(), sums.max())
            )
            constraints.append(sg.SumBounds(values, min=0.98 * lower, max=1.02 * upper))
        elif kind == "mean":
            values = rng.normal(50, 10, n)
            means = np.bincount(labels, values) / sizes
            constraints.append(
                sg.MeanBounds(values, min=means.min() - 0.1, max=means.max() + 0.1)
            )
        elif kind == "fixed":
            nodes = rng.choice(n, count, replace=False).tolist()
            constraints.append(
                sg.FixedNodes({node: int(labels[node]) for node in nodes})
            )
        elif kind == "must":
            pairs = [
                rng.choice(members[x], 2).tolist() for x in rng.integers(k, size=count)
            ]
            constraints.append(sg.MustLink(pairs))
        elif kind == "cannot":
            pairs = rng.integers(n, size=(2 * count, 2))
            constraints.append(
                sg.CannotLink(pairs[labels[pairs[:, 0]] != labels[pairs[:, 1]]])
            )
        elif kind == "neighbors":
            nominations = nx.DiGraph()
            for node in G:
                if friends := [x for x in G[node] if labels[x] == labels[node]]:
                    heads = rng.choice(friends), *rng.choice(list(G[node]), 2)
                    nominations.add_edges_from((node, int(head)) for head in heads)
            constraints.append(sg.MinNeighbors(1, graph=nominations))
        elif kind == "connected":
            constraints.append(sg.Connected())
        elif kind == "groups":
            groups = rng.integers(2, size=n)
            balance = sg.group_balance(G, labels, groups)
            options |= {"groups": groups, "slack": min(round(1.01 - balance, 2), 1)}
        else:
            options |= {"min_size": int(sizes.min()), "max_size": int(sizes.max())}
    return options | {"constraints": constraints}


def plant_problem(seed, size_range=(40, 1000), max_k=7):
    """Return a graph, k, three kinds of constraints, and feasible options."""
    rng = np.random.default_rng(seed)
    G = build_connected_graph(int(np.exp(rng.uniform(*np.log(size_range)))), rng)
    k = int(rng.integers(2, max_k + 1))
    kinds = rng.choice(KINDS, 3, replace=False).tolist()
    options = read_off_options(G, grow_partition(G, k, rng), kinds, rng)
    objective = str(rng.choice(["normalized", "ratio", "edge"]))
    return G, k, kinds, options | {"objective": objective}


def partition_graph(G, k, **options):
    function = sg.fair_partition if "groups" in options else sg.spectral_partition
    return function(G, k, **options)


def is_satisfied(G, labels, constraint):
    """Check one constraint on a graph with nodes 0..n-1, by its definition."""
    labels = np.asarray(labels)
    match constraint:
        case sg.SumBounds() | sg.MeanBounds():
            totals = np.bincount(labels, constraint.values)
            totals /= (
                np.bincount(labels) if isinstance(constraint, sg.MeanBounds) else 1
            )
            return np.all(
                (np.array(constraint.min) <= totals) & (totals <= constraint.max)
            )
        case sg.FixedNodes():
            return all(labels[node] == x for node, x in constraint.assignments.items())
        case sg.MustLink():
            return all(len({*labels[list(x)]}) == 1 for x in constraint.sets)
        case sg.CannotLink():
            return all(len({*labels[list(x)]}) == len(x) for x in constraint.sets)
        case sg.MinNeighbors():
            return all(
                sum(labels[x] == labels[node] for x in heads)
                >= min(constraint.count, len(heads))
                for node, heads in constraint.graph.adjacency()
            )
    return all(
        nx.is_connected(G.subgraph(np.flatnonzero(labels == x).tolist()))
        for x in set(labels)
    )


def satisfies_options(G, labels, options):
    sizes = np.bincount(labels)
    return (
        options.get("min_size", 1)
        <= sizes.min()
        <= sizes.max()
        <= options.get("max_size", len(G))
        and not (
            "groups" in options
            and oracles.unfair_groups(labels, options["groups"], options["slack"])
        )
        and all(is_satisfied(G, labels, x) for x in options["constraints"])
    )


def plant_reassignment(seed):
    """Return a graph, labels, refine_partition's options and the fewest moves."""
    rng = np.random.default_rng(seed)
    G = build_connected_graph(int(rng.integers(20, 70)), rng)
    n, k = len(G), int(rng.integers(2, 6))
    labels = grow_partition(G, k, rng)
    groups = (rng.random(n) < 0.2 + 0.6 * labels / (k - 1)).astype(int)
    values, pairs = rng.integers(1, 20, n), rng.choice(n, (4, 2), replace=False)
    sizes, share = (max(n // k - 2, 1), n // k + 3), values.sum() / k
    options = {
        "groups": groups,
        "slack": 0.25,
        "min_size": sizes[0],
        "max_size": sizes[1],
        "constraints": [],
    }
    rows = [(np.ones(n), *sizes)]
    for is_member in (groups == 0, groups == 1):
        rows.append((is_member - 0.75 * is_member.mean(), 0, np.inf))
        rows.append((0.75 * is_member - is_member.mean(), -np.inf, 0))
    if seed % 2:
        options["constraints"].append(
            sg.SumBounds(values, min=0.9 * share, max=1.1 * share)
        )
        rows.append((values, 0.9 * share, 1.1 * share))
    if seed % 3:
        options["constraints"].append(sg.CannotLink(pairs))
        rows += [(np.isin(range(n), pair), 0, 1) for pair in pairs]
    # The variables are by cluster and node.
    program = [
        (sparse.kron(sparse.eye_array(k), [1.0 * x]), *limits) for x, *limits in rows
    ]
    program.append(
        (sparse.hstack(list(itertools.repeat(sparse.eye_array(n), k))), 1, 1)
    )
    costs = (np.arange(k)[:, None] != labels).ravel()
    result = optimize.milp(costs, constraints=program, integrality=1, bounds=(0, 1))
    return G, labels, options, None if result.x is None else round(result.fun)
