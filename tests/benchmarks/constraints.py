"""Districts, school classes, planted constraints, and their cost on large graphs."""

import csv
import itertools
import time
from functools import partial

import networkx as nx
import numpy as np
lazy import gerrychain
lazy from gerrychain.optimization import SingleMetricOptimizer
lazy from ortools.sat.python import cp_model

import specgraph as sg
from tests import datasets, planted
from tests.benchmarks.cases import (
    generate_matrix,
    is_available,
    is_selected,
    print_row,
    selection,
    summarize_ratios,
)
from tests.benchmarks.timing import time_call

# The grades of a school in the Add Health study, their number of classes, and the edge
# cut that CP-SAT had reached after 60 s on two cores in an earlier run.
SCHOOL_CLASSES = ((range(7, 9), 4, 56), (range(9, 13), 6, 127), (range(6, 13), 10, 352))


def _measure(function):
    start = time.perf_counter()
    try:
        result = function()
    except sg.Infeasible as error:
        result = error
    return result, time.perf_counter() - start


def _load_districts(name):
    G = datasets.load(name)
    for _, data in G.nodes(data=True):
        data["population"] = int(float(data["population"]))
    return G


def _draw_districts(G, k, bounds, effort=1):
    options = {
        "constraints": [bounds, sg.Connected()],
        "effort": effort,
        "seed": selection["seed"],
    }
    return _measure(partial(sg.spectral_partition, G, k, objective="edge", **options))


def districts():
    """Connected districts of equal population: our cut, the best published, seconds."""
    if not is_available("best_districts.csv"):
        return
    with (datasets.DATA_DIRECTORY / "best_districts.csv").open() as file:
        rows = list(csv.DictReader(file))
    for effort in (1, 10):
        ratios = []
        for row in rows:
            if is_selected(name := f"{row['graph']} effort={effort}"):
                limits = {
                    side: int(row[f"{side}_population"]) for side in ("min", "max")
                }
                G, bounds = (
                    _load_districts(row["graph"]),
                    sg.SumBounds("population", **limits),
                )
                partition, seconds = _draw_districts(G, int(row["k"]), bounds, effort)
                ratios.append(
                    getattr(partition, "score", np.inf) / int(row["best_cut"])
                )
                print_row(
                    name,
                    getattr(partition, "score", "unsolved"),
                    row["best_cut"],
                    seconds,
                )
        summarize_ratios(f"cut over the best published, effort={effort}", ratios)


def many_districts():
    """Our cut and seconds, and the cut of ReCom's short bursts in ten times as long."""
    if not is_available("district_pa_tract"):
        return
    G, k, tolerance = _load_districts("district_pa_tract"), 18, 0.005
    partition, seconds = _draw_districts(
        G, k, sg.SumBounds("population", tolerance=tolerance)
    )
    print_row("specgraph", partition.score, seconds)
    share = sum(x for _, x in G.nodes(data="population")) / k
    initial = gerrychain.Partition.from_random_assignment(
        gerrychain.Graph.from_networkx(G), k, tolerance, "population",
        updaters={"population": gerrychain.updaters.Tally("population")},
        rng=selection["seed"],
    )  # fmt: skip
    proposal = partial(
        gerrychain.proposals.recom,
        pop_col="population",
        pop_target=share,
        epsilon=tolerance,
    )
    optimizer = SingleMetricOptimizer(
        proposal, [], initial, lambda state: len(state["cut_edges"]), maximize=False,
    )  # fmt: skip
    deadline = time.perf_counter() + 10 * seconds
    for _ in optimizer.short_bursts(5, 10**6):
        if time.perf_counter() > deadline:
            break
    print_row("GerryChain", optimizer.best_score, 10 * seconds)


def _solve_classes(G, nominations, k):
    """Return the edge cut that CP-SAT reaches in 60 s."""
    model, clusters, n = cp_model.CpModel(), range(k), len(G)
    is_in = {key: model.new_bool_var("") for key in itertools.product(G, clusters)}
    is_cut = {frozenset(edge): model.new_bool_var("") for edge in G.edges}
    for node in G:
        model.add_exactly_one(is_in[node, c] for c in clusters)
        if heads := [x for x in nominations[node] if x != node]:
            model.add_bool_or(~is_cut[frozenset((node, x))] for x in heads)
    for (u, v), c in itertools.product(G.edges, clusters):
        for a, b in ((u, v), (v, u)):
            model.add_bool_or(~is_in[a, c], is_in[b, c], is_cut[frozenset((u, v))])
    for c in clusters:
        size = sum(is_in[node, c] for node in G)
        model.add_linear_constraint(size, n // k, -(-n // k))
        for sex in "12":
            members = [node for node in G if G.nodes[node]["sex"] == sex]
            count = sum(is_in[node, c] for node in members)
            model.add(10 * n * count >= 9 * len(members) * size)
            model.add(9 * n * count <= 10 * len(members) * size)
    model.minimize(sum(is_cut.values()))
    solver = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds, solver.parameters.num_workers = 60, 8
    return (
        solver.objective_value
        if solver.solve(model) in (cp_model.OPTIMAL, cp_model.FEASIBLE)
        else np.inf
    )


def school_classes():
    """Our edge cut and seconds, and the lower of two cuts of CP-SAT in 60 s."""
    if not is_available("addhealth_9"):
        return
    school, ratios = datasets.load("addhealth_9"), []
    arcs = datasets.load("addhealth_9", layer="arcs", create_using=nx.DiGraph)
    for grades, k, earlier_cut in SCHOOL_CLASSES:
        pupils = [
            x
            for x, data in school.nodes(data=True)
            if data.get("sex") in ("1", "2") and int(data.get("grade", 0)) in grades
        ]
        G, nominations, n = (
            school.subgraph(pupils).copy(),
            arcs.subgraph(pupils),
            len(pupils),
        )
        partition, seconds = _measure(
            partial(
                sg.fair_partition, G, k, groups="sex", slack=0.1, objective="edge",
                min_size=n // k, max_size=-(-n // k), seed=selection["seed"],
                constraints=[sg.MinNeighbors(1, graph=nominations)],
            )
        )  # fmt: skip
        peer_cut = min(
            earlier_cut,
            _solve_classes(G, nominations, k) if is_selected("CP-SAT") else np.inf,
        )
        ratios.append(partition.score / peer_cut)
        print_row(f"{n} pupils, k={k}", partition.score, seconds, peer_cut)
    summarize_ratios("cut over CP-SAT's", ratios)


def planted_constraints(count=100):
    """Three constraints read off a hidden partition: the unsolved problems."""
    solved_count, each_seconds = 0, []
    for seed in range(count * selection["seed"], count * (selection["seed"] + 1)):
        G, k, kinds, options = planted.plant_problem(seed)
        if not is_selected(" ".join(kinds)):
            continue
        result, seconds = _measure(partial(planted.partition_graph, G, k, **options))
        each_seconds.append(seconds)
        if isinstance(result, sg.Infeasible):
            assert not result.is_proven, seed
            print_row(f"seed {seed}: {G}, k={k}", kinds, seconds)
        else:
            assert planted.satisfies_options(G, result.labels, options), seed
            solved_count += 1
    print_row(
        "solved, median and longest seconds",
        f"{solved_count} of {len(each_seconds)}",
        *np.quantile(each_seconds, [0.5, 1]),
    )


def fewest_moves(count=100):
    """How often max_moves="min" equals the optimum of an integer program."""
    seeds = itertools.count(10 * count * selection["seed"])
    problems = (x for x in map(planted.plant_reassignment, seeds) if x[-1] is not None)
    excesses = [
        len(sg.refine_partition(G, labels, max_moves="min", **options).moved_nodes)
        - optimum
        for G, labels, options, optimum in itertools.islice(problems, count)
    ]
    print_row(
        "optimal, and the most extra moves",
        f"{excesses.count(0)} of {count}",
        max(excesses),
    )


def large_constraints():
    """A million edges, k=16: seconds without and with constraints, and their ratio."""
    rng = np.random.default_rng(selection["seed"])
    for kind, objective in itertools.product(
        ("mesh", "block_model", "power_law"), ("normalized", "edge")
    ):
        if not is_selected(f"{kind} {objective}"):
            continue
        A = generate_matrix(kind, 1_000_000)
        values, groups = (
            rng.lognormal(size=A.shape[0]),
            rng.integers(3, size=A.shape[0]),
        )
        call = partial(sg.spectral_partition, A, 16, objective=objective)
        bounds = sg.SumBounds(values, tolerance=0.05)
        variants = {
            "sums and groups": partial(
                sg.fair_partition,
                A,
                16,
                objective=objective,
                groups=groups,
                constraints=[bounds],
            )
        }
        if kind == "mesh":
            variants["connected"] = partial(call, constraints=[sg.Connected()])
            variants["connected and sums"] = partial(
                call, constraints=[sg.Connected(), bounds]
            )
        plain = time_call(call)
        for name, variant in variants.items():
            run = time_call(variant)
            print_row(
                f"{kind}, {objective}, {name}",
                plain.seconds,
                run.seconds,
                run.seconds / plain.seconds,
                run.result.score / plain.result.score,
            )


def looser_sizes():
    """The cut under max_size alone, over that with the mirrored min_size too."""
    ratios = []
    names = sorted(x.name for x in datasets.DATA_DIRECTORY.glob("*") if x.is_dir())
    for name in filter(is_selected, names):
        A = sg.adjacency_matrix(datasets.load(name, largest=True))
        for k, objective in itertools.product((16, 64), ("normalized", "ratio")):
            if (share := A.shape[0] / k) >= 2:
                call = partial(
                    sg.spectral_partition,
                    A,
                    k,
                    objective=objective,
                    max_size=int(np.ceil(1.03 * share)),
                    seed=selection["seed"],
                )
                ratios.append(call().score / call(min_size=int(0.97 * share)).score)
                if ratios[-1] > 1.03:
                    print_row(f"{name} k={k} {objective}", ratios[-1])
    summarize_ratios("looser cut over tighter", ratios)
