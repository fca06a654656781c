"""The rules for every function, run across every function that they apply to."""

import copy
import inspect
import json
import pickle
import random
import re
import threading
from decimal import Decimal
from fractions import Fraction

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse

import specgraph as sg
from tests.calls import (
    CALLS,
    FUNCTIONS,
    Inputs,
    get_parameters,
    list_functions_with,
    omit_most_drawing,
)
from tests.oracles import plain


def for_each_function(names):
    return pytest.mark.parametrize("name", names)


UNDIRECTED = [name for name in CALLS if name != "symmetrize"]
WEIGHTED = list_functions_with("weight")
# compute_layout stores a pair of attributes, which its own tests cover.
STORING = [name for name in list_functions_with("store_as") if name != "compute_layout"]
WEIGHTED_UNDIRECTED = [name for name in WEIGHTED if name != "symmetrize"]


@pytest.fixture
def G():
    """Twelve nodes with no symmetry. Its edges come in order."""
    G = nx.empty_graph(12)
    G.add_edges_from(sorted(map(sorted, nx.frucht_graph().edges)))
    for number, (_, _, data) in enumerate(G.edges(data=True)):
        data["weight"] = float(1 + number % 5)
    return G


def have_equal_results(name, G, H, **options):
    return plain(CALLS[name](G)) == plain(CALLS[name](H, **options))


def convert_weights(G, convert, attribute="weight"):
    H = nx.empty_graph(G)
    H.add_edges_from(
        (u, v, {attribute: convert(w)}) for u, v, w in G.edges(data="weight")
    )
    return H


def copy_contents(G):
    return copy.deepcopy((G.graph, list(G.nodes(data=True)), list(G.edges(data=True))))


@for_each_function(sg.__all__)
def test_public_names_have_a_running_example(name):
    assert ">>>" in getattr(sg, name).__doc__


@for_each_function(FUNCTIONS)
def test_common_options_are_keywords_with_common_defaults(name):
    defaults = {
        "weight": "weight",
        "seed": None if "sbm" in name else 0,
        "missing": "error",
        "progress": None,
        "store_as": "pos" if name.endswith("_graph") else None,
        "ax": None,
    }
    for option, spec in get_parameters(name).items():
        if option in defaults:
            assert (spec.kind, spec.default) == (
                inspect.Parameter.KEYWORD_ONLY,
                defaults[option],
            )
        assert re.search(rf"\b{option}\b", FUNCTIONS[name].__doc__), (
            f"{option} is undocumented"
        )
    assert ("groups" in get_parameters(name)) == ("missing" in get_parameters(name))


@for_each_function(CALLS)
def test_the_graph_threads_and_global_random_state_are_untouched(name, G):
    def get_state():
        numpy_state = pickle.dumps(np.random.get_state())  # noqa: NPY002
        return copy_contents(G), random.getstate(), numpy_state

    before, threads = get_state(), set(threading.enumerate())
    CALLS[name](G)
    assert get_state() == before and set(threading.enumerate()) <= threads


@for_each_function(omit_most_drawing(CALLS))
@pytest.mark.parametrize(
    "form",
    [
        sparse.csr_array,
        sparse.csc_matrix,
        sparse.coo_array,
        sparse.lil_array,
        sparse.dok_array,
        sparse.bsr_array,
        sparse.dia_array,
        np.asarray,
        lambda W: np.ma.masked_less(np.where(W, W, -1), 0),
        lambda W: W.astype(np.float16),
        lambda W: sparse.csr_array(W.astype(np.uint8)),
    ],
)
def test_a_matrix_equals_its_graph(name, form, G):
    assert have_equal_results(name, G, form(nx.to_numpy_array(G)))


@for_each_function(UNDIRECTED)
def test_views_frozen_graphs_and_multigraphs(name, G):
    larger = G.copy()
    larger.add_edge(0, "extra", weight=-1)
    doubled = nx.MultiGraph(convert_weights(G, lambda w: w / 2))
    doubled.add_edges_from(list(doubled.edges(data=True)))
    for H in (nx.restricted_view(larger, ["extra"], []), nx.freeze(G.copy()), doubled):
        assert have_equal_results(name, G, H)


@for_each_function(CALLS)
def test_an_array_graph_equals_its_source(name, G):
    multigraph = nx.MultiGraph(nx.relabel_nodes(G, str))
    multigraph.add_weighted_edges_from([("9", "0", 2), ("0", "1", 3), ("3", "3", 1)])
    multigraph.add_edge("2", "11", weight=0)
    assert have_equal_results(name, multigraph, sg.ArrayGraph(multigraph))
    if name in WEIGHTED:
        unweighted = multigraph.copy()
        nx.set_edge_attributes(unweighted, 1, "weight")
        stored = sg.ArrayGraph(multigraph)
        assert have_equal_results(name, unweighted, stored, weight=None)
    columns = zip(*G.edges(data="weight"), strict=True)
    assert have_equal_results(name, G, sg.ArrayGraph.from_edges(*columns, nodes=G))


@for_each_function(CALLS)
def test_loops_and_edges_of_weight_zero_are_no_edges(name, G):
    H = G.copy()
    H.add_edge(3, 3, weight=50)
    H.add_edge(*next(nx.non_edges(G)), weight=0)
    assert have_equal_results(name, G, H)
    assert have_equal_results(name, G, nx.to_scipy_sparse_array(H))


@for_each_function([name for name in CALLS if name != "incidence_matrix"])
def test_results_do_not_depend_on_the_edge_order(name, G):
    H = nx.empty_graph(G)
    H.add_edges_from(list(G.edges(data=True))[::-1])
    assert have_equal_results(name, G, H)


@for_each_function(CALLS)
def test_results_do_not_depend_on_node_names(name, G):
    names = [
        1,
        "1",
        (0, 1),
        2.5,
        frozenset([3]),
        "b",
        "a",
        (),
        b"x",
        -7,
        Fraction(1, 3),
        "_$",
    ]
    H = nx.relabel_nodes(G, dict(enumerate(names)))

    def rename_nodes(value):
        if isinstance(value, set):
            return {names[node] for node in value}
        return [rename_nodes(v) for v in value] if isinstance(value, list) else value

    expected, actual = CALLS[name](G), CALLS[name](H)
    if name == "depth_first_search":
        assert list(actual.finish.items()) == list(
            zip(names, expected.finish.values(), strict=True)
        )
    elif name == "spectrum":
        assert actual.nodes == names and (expected.vectors == actual.vectors).all()
    elif name == "fairness_report":
        assert [x.node for x in actual.representation.worst] == [
            names[x.node] for x in expected.representation.worst
        ]
    else:
        assert rename_nodes(plain(expected)) == plain(actual)


@for_each_function(UNDIRECTED)
def test_directed_graphs_are_refused(name, G):
    with pytest.raises(nx.NetworkXNotImplemented, match="symmetrize"):
        CALLS[name](G.to_directed())


@for_each_function(WEIGHTED_UNDIRECTED)
def test_asymmetric_matrices_are_refused(name, G):
    with pytest.raises(sg.InvalidInput, match="symmetrize"):
        CALLS[name](np.triu(nx.to_numpy_array(G)))


@for_each_function(CALLS)
@pytest.mark.parametrize("bad", [None, "graph.gml", [[0, 1], [1, 0]], np.ones((2, 3))])
def test_other_objects_are_not_graphs(name, bad, G):
    with pytest.raises(sg.InvalidInput, match="G must be"):
        CALLS[name](bad, Inputs.of(G))


@for_each_function(WEIGHTED)
def test_weights_by_name_function_or_none(name, G):
    assert have_equal_results(name, G, convert_weights(G, float, "w"), weight="w")
    assert have_equal_results(
        name, G, convert_weights(G, lambda w: -w), weight=lambda u, v, d: -d["weight"]
    )
    assert have_equal_results(
        name, nx.Graph(convert_weights(G, float, "other")), G, weight=None
    )
    partly = G.copy()
    del partly.edges[0, 1]["weight"]
    assert G.edges[0, 1]["weight"] == 1 and have_equal_results(name, G, partly)


@for_each_function(omit_most_drawing(WEIGHTED))
def test_any_real_number_type(name, G):
    for kind in (int, np.uint8, np.float32, Fraction, Decimal):
        assert have_equal_results(name, G, convert_weights(G, kind))
    for weight in (True, np.True_, 2**62):
        assert have_equal_results(
            name,
            convert_weights(G, lambda _, w=weight: float(w)),
            convert_weights(G, lambda _, w=weight: w),
        )
    hundreds = 100 * nx.to_numpy_array(G, weight=None)
    assert have_equal_results(name, hundreds, hundreds.astype(np.int8))


@for_each_function(WEIGHTED)
@pytest.mark.parametrize("bad", [-1, np.nan, np.inf, "2", None, 1j, pd.NA, 10**400])
def test_a_bad_weight_names_its_edge(name, bad, G):
    G.edges[4, 5]["weight"] = bad
    with pytest.raises(sg.InvalidInput, match=r"Edge \((4, 5|5, 4)\)"):
        CALLS[name](G)


@for_each_function(WEIGHTED)
def test_a_misspelled_weight_lists_the_attributes(name, G):
    with pytest.raises(sg.InvalidInput, match=r"'wieght'.*\['weight'\]"):
        CALLS[name](G, weight="wieght")


@for_each_function([name for name in STORING if name in WEIGHTED])
@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_scale_of_the_weights_changes_no_answer(name, scale, G):
    H = convert_weights(G, lambda w: w * scale)
    for graph in (G, H):
        CALLS[name](graph, store_as="x")
    assert dict(H.nodes(data="x")) == pytest.approx(dict(G.nodes(data="x")))


def list_label_forms(G, labels):
    by_node = dict(zip(G, labels, strict=True))
    nx.set_node_attributes(G, by_node, "label")
    sets = [{node for node in G if by_node[node] == label} for label in (0, 1)]
    series = pd.Series(by_node)[::-1]
    return [
        "label",
        by_node,
        series,
        series.astype("category"),
        sets,
        iter(sets),
        list(labels),
        pa.array(labels),
    ]


@pytest.mark.parametrize(
    ("name", "argument"),
    [(n, a) for a in ("partition", "groups") for n in list_functions_with(a)],
)
def test_every_form_of_labels(name, argument, G):
    labels = getattr(Inputs.of(G), argument)
    expected = plain(CALLS[name](G, **{argument: labels}))
    for form in list_label_forms(G, labels):
        actual = plain(CALLS[name](G, **{argument: form}))
        assert repr(actual).replace("'label'", "'groups'") == repr(expected)

    by_node = dict(zip(G, labels, strict=True))
    bad_inputs = {
        "Node 11 has no": dict(list(by_node.items())[:-1]),
        "Node 0 has no": pa.array([None, *labels[1:]]),
        "Node 1 has no": np.ma.array(labels, mask=np.arange(12) == 1),
        "Node 4 has no": {**by_node, 4: float("nan")},
        "node 'absent'": {**by_node, "absent": 0},
        "Node 2 appears more": [set(G), {2}],
        "11 labels for 12": labels[1:],
        "attribute 'lable'.*'label'": "lable",
    }
    for message, bad_input in bad_inputs.items():
        with pytest.raises(sg.InvalidInput, match=message):
            CALLS[name](G, **{argument: bad_input})
    with pytest.raises(sg.InvalidInput, match="sort_index"):
        CALLS[name](nx.to_numpy_array(G), **{argument: pd.Series(labels)[::-1]})


@for_each_function(list_functions_with("groups"))
def test_missing_groups(name, G):
    results = []
    for blank in (None, np.nan, pd.NA):
        groups = {node: blank if node < 4 else node % 2 for node in G}
        with pytest.raises(sg.InvalidInput, match=r'Node 0 .*missing="ignore"'):
            CALLS[name](G, groups=groups)
        results.append(plain(CALLS[name](G, groups=groups, missing="ignore")))
    absent = {node: node % 2 for node in range(4, 12)}
    assert results == [plain(CALLS[name](G, groups=absent, missing="ignore"))] * 3


# A report quotes the constraints themselves, whose arguments differ here.
@for_each_function(sorted({*list_functions_with("constraints")} - {"fairness_report"}))
def test_constraints_read_every_container(name, G):
    scores, nominations = np.arange(12.0), nx.cycle_graph(12)
    nx.set_node_attributes(G, dict(enumerate(scores)), "score")
    matrix = nx.to_numpy_array(G)

    def call(graph, values, second_graph):
        constraints = [
            sg.SumBounds(values, tolerance=0.2),
            sg.MinNeighbors(graph=second_graph),
            sg.CannotLink([(0, 6)]),
        ]
        return plain(CALLS[name](graph, constraints=constraints))

    expected = call(G, scores, nominations)
    stored = sg.ArrayGraph(G), pa.array(scores), sg.ArrayGraph(nominations)
    for arguments in (stored, (matrix, scores, nx.to_numpy_array(nominations))):
        assert call(*arguments) == expected
    assert call(sg.ArrayGraph(G), "score", nominations) == expected
    with pytest.raises(sg.InvalidInput, match="sort_index"):
        call(matrix, pd.Series(scores)[::-1], nominations)


@for_each_function(list_functions_with("representation"))
def test_representation_is_matched_by_node(name, G):
    arcs = [(0, 5), (0, 7), (5, 5), (5, 9), (7, 2)]
    R = nx.empty_graph(12, nx.DiGraph)
    R.add_edges_from(arcs)
    messy = nx.MultiDiGraph([(u, v, {"weight": 9}) for u, v in 2 * arcs[::-1]])
    forms = (R, messy, 3 * nx.to_numpy_array(R), nx.to_scipy_sparse_array(R)[:10, :10])
    first, *others = (plain(CALLS[name](G, representation=form)) for form in forms)
    assert others == [first] * 3
    with pytest.raises(sg.InvalidInput, match="'absent'"):
        CALLS[name](G, representation=nx.Graph([(0, "absent")]))


@for_each_function(STORING)
def test_stored_values_are_plain_and_survive_saving(name, G, tmp_path):
    G = nx.relabel_nodes(G, str)
    G.__networkx_cache__["backends"] = {"outdated": None}
    CALLS[name](G, store_as="result")
    assert not G.__networkx_cache__
    stored = dict(G.nodes(data="result"))
    assert {type(value) for value in stored.values()} in ({int}, {float})
    for kind in ("graphml", "gexf", "gml"):
        getattr(nx, f"write_{kind}")(G, tmp_path / kind)
        assert (
            dict(getattr(nx, f"read_{kind}")(tmp_path / kind).nodes(data="result"))
            == stored
        )
    assert dict(json.loads(json.dumps(nx.adjacency_data(G)))["nodes"][0]) == {
        "id": "0",
        "result": stored["0"],
    }


@for_each_function(STORING)
def test_nothing_is_stored_on_failure(name, G):
    nx.set_node_attributes(G, {node: node % 2 for node in G}, "side")
    before = copy_contents(G)
    with pytest.raises(sg.InvalidInput, match="matrix"):
        CALLS[name](nx.to_numpy_array(G), store_as="x")
    with pytest.raises(sg.InvalidInput, match="read-only"):
        CALLS[name](sg.ArrayGraph(G), store_as="x")
    bad_input = {"weight": "nope"} if name in WEIGHTED else {"partition": "nope"}
    with pytest.raises(sg.InvalidInput):
        CALLS[name](G, store_as="x", **bad_input)
    for groups in ("side", ["side"]) if name in list_functions_with("groups") else ():
        with pytest.raises(sg.InvalidInput, match="overwrite"):
            CALLS[name](G, groups=groups, store_as="side")
    assert copy_contents(G) == before


@for_each_function(list_functions_with("seed"))
def test_every_kind_of_seed(name):
    G = nx.connected_watts_strogatz_graph(40, 4, 0.2, seed=1)
    for make in (int, np.int64, np.random.default_rng, np.random.RandomState):
        assert plain(CALLS[name](G, seed=make(5))) == plain(
            CALLS[name](G, seed=make(5))
        )
    CALLS[name](G, seed=None)
    for bad in (-1, 1.5, "1", True):
        with pytest.raises(sg.InvalidInput, match="seed"):
            CALLS[name](G, seed=bad)


@for_each_function(list_functions_with("progress"))
def test_progress_can_be_forced(name, G, capsys):
    for progress in (None, False, True):
        CALLS[name](G, progress=progress)
        out, err = capsys.readouterr()
        assert not out and ("steps" in err) == bool(progress)


@for_each_function(list_functions_with("k"))
@pytest.mark.parametrize("k", [13, 0, -1, 2.5, True, "2", None])
def test_bad_k(name, k, G):
    with pytest.raises(sg.InvalidInput, match="k must be an integer from 1 to 12"):
        CALLS[name](G, k=k)


@pytest.mark.parametrize(
    ("name", "option"),
    [
        (n, o)
        for o in ("objective", "laplacian", "missing")
        for n in list_functions_with(o)
    ],
)
def test_a_bad_choice_lists_the_valid_ones(name, option, G):
    with pytest.raises(sg.InvalidInput, match=f"{option} must be one of '"):
        CALLS[name](G, **{option: "nope"})


@for_each_function(list_functions_with("S"))
def test_node_sets(name, G):
    expected = CALLS[name](G, S={0, 1})
    for form in (
        [0, 0, 1],
        iter([0, 1]),
        np.array([0, 1]),
        range(2),
        np.arange(12) < 2,
        G.subgraph([0, 1]),
    ):
        assert CALLS[name](G, S=form) == expected
    for graph in (G, nx.to_numpy_array(G)):
        for bad, message in (
            ([0, "absent"], "'absent'"),
            ([-1], "-1"),
            (3, "collection"),
        ):
            with pytest.raises(sg.InvalidInput, match=message):
                CALLS[name](graph, S=bad)


@for_each_function(list_functions_with("nodelist"))
def test_nodelist(name, G):
    order = [7, 3, 2, 0, 1]
    H = nx.empty_graph(order)
    H.add_edges_from(G.subgraph(order).edges(data=True))
    expected, actual = CALLS[name](G, nodelist=iter(order)), CALLS[name](H)
    assert (expected @ expected.T).toarray() == pytest.approx(
        (actual @ actual.T).toarray()
    )
    for bad, message in (([0, 0], "more than once"), ([0, 99], "99")):
        with pytest.raises(sg.InvalidInput, match=message):
            CALLS[name](G, nodelist=bad)


@for_each_function(CALLS)
@pytest.mark.parametrize("n", [0, 1, 4])
@pytest.mark.parametrize("as_matrix", [False, True])
@pytest.mark.filterwarnings("ignore::specgraph.FairnessWarning")
def test_no_nodes_or_no_edges(name, n, as_matrix):
    G = np.zeros((n, n)) if as_matrix else nx.empty_graph(n)
    try:
        assert not re.search(r"\b(nan|inf)\b", repr(plain(CALLS[name](G))))
    except sg.InvalidInput as error:
        assert n < 2 and re.search("empty|two nodes|from 1 to 1", str(error))


def test_error_types():
    assert issubclass(sg.InvalidInput, nx.NetworkXError) and issubclass(
        sg.InvalidInput, ValueError
    )
    assert issubclass(sg.Infeasible, nx.NetworkXUnfeasible)
