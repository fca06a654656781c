"""ArrayGraph and its edge tables. test_rules.py passes one to every function."""

import io
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import specgraph as sg

from_edges = sg.ArrayGraph.from_edges
COLUMN_TYPES = {
    "list": list,
    "iterator": iter,
    "object array": lambda values: np.array(values, object),
    "pandas": pd.Series,
    "pandas with an index": lambda values: pd.Series(
        values, index=np.arange(len(values))[::-1]
    ),
    "pandas nullable": pd.array,
    "pandas category": lambda values: pd.Series(values, dtype="category"),
    "pandas Arrow": lambda values: pd.arrays.ArrowExtensionArray(pa.array(values)),
    "polars": pl.Series,
    "polars category": lambda values: pl.Series(
        values, dtype=pl.Categorical if isinstance(values[0], str) else None
    ),
    "arrow": pa.array,
    "arrow chunks": lambda values: pa.chunked_array([pa.array(values)[:2], values[2:]]),
    "arrow dictionary": lambda values: pa.array(values).dictionary_encode(),
    "masked": lambda values: np.ma.array(
        [values[0] if value is None else value for value in values],
        mask=[value is None for value in values],
    ),
}
for_each_column_type = pytest.mark.parametrize(
    "convert", COLUMN_TYPES.values(), ids=COLUMN_TYPES
)


def get_weights(G):
    edges = G.to_networkx().edges(data="weight")
    return {tuple(sorted((u, v))): weight for u, v, weight in edges}


@for_each_column_type
@pytest.mark.parametrize("create_id", [int, "n{}".format, lambda i: 2**60 - i])
def test_every_column_type_gives_the_networkx_graph(convert, create_id):
    source, target = (list(map(create_id, x)) for x in ([3, 0, 3, 4], [1, 1, 2, 0]))
    weights = [1.5, 2.0, 3.0, 4.0]
    expected = nx.Graph()
    expected.add_weighted_edges_from(zip(source, target, weights, strict=True))
    actual = from_edges(convert(source), convert(target), convert(weights))
    assert actual.nodes == list(expected)
    assert set(map(type, actual)) == {type(source[0])}
    assert nx.utils.graphs_equal(actual.to_networkx(), expected)


@for_each_column_type
@pytest.mark.parametrize("ids", [[1, 2, None, 4], ["a", "b", None, "d"]])
def test_a_blank_id_or_weight_is_named(convert, ids):
    other = [ids[0]] * 4
    with pytest.raises(sg.InvalidInput, match="row 2 of target is blank"):
        from_edges(convert(other), convert(ids))
    with pytest.raises(sg.InvalidInput, match=r"Edge \(2, 3\) has weight"):
        from_edges(range(4), range(1, 5), convert([1, 2, None, 4]))


@for_each_column_type
@pytest.mark.parametrize("labels", [[7, 8, None, 7], ["a", "b", None, "a"]])
def test_a_null_group_is_missing(convert, labels):
    G = from_edges(range(3), range(1, 4), attributes={"g": convert(labels)})
    for groups in ("g", convert(labels)):
        with pytest.raises(sg.InvalidInput, match="has no group"):
            sg.group_matrix(G, groups)
    assert sg.group_matrix(G, "g", missing="ignore").shape == (4, 1)


@given(
    st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4), st.integers(0, 2))),
    st.sampled_from(["error", "sum", "max"]),
    st.booleans(),
)
def test_duplicates_follow_their_definition(rows, duplicates, is_weighted):
    rows = [(u, v, weight if is_weighted else 1) for u, v, weight in rows]
    expected, has_repeats = {}, False
    for pair in {tuple(sorted(row[:2])) for row in rows if row[0] != row[1]}:
        listed = [row for row in rows if tuple(sorted(row[:2])) == pair]
        u, v, weight = listed[0]
        if listed[1:] not in ([], [(v, u, weight)]):
            has_repeats = True
            weight = (sum if duplicates == "sum" else max)(row[2] for row in listed)
        expected |= {pair: weight} if weight else {}
    columns = [[row[index] for row in rows] for index in range(2 + is_weighted)]
    if has_repeats and duplicates == "error":
        with pytest.raises(sg.InvalidInput, match=r"listed \d+ times.*duplicates="):
            from_edges(*columns)
    else:
        assert get_weights(from_edges(*columns, duplicates=duplicates)) == expected


def test_counts_of_duplicates_do_not_overflow():
    G = from_edges([0] * 300, [1] * 300, duplicates="sum")
    assert get_weights(G) == {(0, 1): 300}


def test_any_hashable_is_an_id():
    nodes = [1, "1", (0, 1), (2, 3), frozenset([2]), 2.5]
    assert from_edges(nodes[:-1], nodes[1:]).nodes == nodes
    assert from_edges([(0, 1)], [(0, 2)]).nodes == [(0, 1), (0, 2)]


def test_node_tables_are_matched_by_id_and_keep_isolates():
    table = pd.DataFrame({"id": ["z", "b", "a"], "age": [30, 20, 10]}, index=[5, 6, 7])
    by_id = table.set_index("id")
    for options in (
        {"attributes": by_id},
        {"attributes": {"age": by_id["age"]}},
        {"attributes": by_id.to_dict()},
        {"nodes": table["id"], "attributes": table[["age"]]},
        {"nodes": ["z", "b", "a"], "attributes": by_id[::-1]},
        {"nodes": by_id.index, "attributes": pl.DataFrame({"age": [30, 20, 10]})},
        {"nodes": by_id.index, "attributes": pa.table({"age": [30, 20, 10]})},
    ):
        G = from_edges(["a"], ["b"], **options)
        assert (G.nodes, G.attributes) == (["z", "b", "a"], {"age": [30, 20, 10]})
        assert get_weights(G) == {("a", "b"): 1}
    assert from_edges(["a"], ["c"], attributes=by_id).attributes["age"][3] is None


def test_float_ids_match_integer_ids():
    edges = pd.read_csv(io.StringIO("u,v\n1,2\n3,\n2,3")).dropna()
    G = from_edges(edges["u"], edges["v"], nodes=[3, 2, 1])
    assert get_weights(G) == {(1, 2): 1, (2, 3): 1}
    assert repr(from_edges(edges["u"], edges["v"]).nodes) == "[1, 2, 3]"


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        (([1, 2], ["2", "x"]), {}, "differ only in type"),
        ((["a", "b"], [" b", " c"]), {}, "white space"),
        (([1], [2]), {"nodes": ["1", "2"]}, r"1 \(int\) and '1' \(str\)"),
        (([1], [2]), {"attributes": {"g": {"1": 0, "2": 1}}}, "one type"),
        (([1], [2]), {"attributes": pd.DataFrame({"g": [0, 1]})}, "set_index"),
        (([2], [1]), {"attributes": {"g": [0, 1]}}, "Pass nodes="),
        (([1], [2]), {"attributes": {"g": [0]}}, "1 values for 2 nodes"),
        (([1], [2]), {"attributes": [0, 1]}, "mapping from name"),
        (([1], [2]), {"nodes": [1]}, "id 2, which is not in nodes"),
        (([1], [2]), {"nodes": [1, 2, 1]}, "Node 1 appears more than once"),
        ((["a"], [" "]), {}, "is blank"),
        (([2.0**60], [1.0]), {}, "too large"),
        (([[1]], [2]), {}, "hashable"),
        (([1, 2], [2]), {}, "target has 1 rows, but source has 2"),
        (([1], [2], "weight"), {}, "weight must be a column"),
        (([1], [2], ["3"]), {}, "has weight '3'.*It is text"),
        (([1], [2], [-1]), {}, "has weight -1"),
        (({1, 2}, [3, 4]), {}, "no order"),
        ((np.ones((2, 2)), [3, 4]), {}, r"shape \(2, 2\)"),
        (([1], [2]), {"duplicates": "mean"}, "duplicates must be one of"),
    ],
)
def test_a_bad_table_names_the_cause(columns, options, message):
    with pytest.raises(sg.InvalidInput, match=message):
        from_edges(*columns, **options)


def test_it_is_independent_of_its_source_and_its_results():
    G = nx.karate_club_graph()
    matrix, ages = sg.adjacency_matrix(G), np.arange(34)
    graphs = sg.ArrayGraph(G), sg.ArrayGraph(matrix, attributes={"age": ages})
    expected = pickle.dumps([graph.to_networkx() for graph in graphs])
    G.nodes[0]["club"] = G.edges[0, 1]["weight"] = matrix.data[:] = ages[:] = 9
    for graph in graphs:
        for function in (sg.adjacency_matrix, sg.degree_matrix, sg.laplacian_matrix):
            result = function(graph)
            result.data[:] = result.indices[:] = 0
        next(iter(graph.attributes.values())).clear()
    copies = pickle.loads(pickle.dumps(graphs))
    for actual, graph in zip(copies, pickle.loads(expected), strict=True):
        assert nx.utils.graphs_equal(actual.to_networkx(), graph)


def test_weights_are_chosen_once():
    G = nx.MultiGraph([(0, 1, {"w": 2}), (0, 1, {"w": 3}), (1, 2, {"w": 0})])
    stored = sg.ArrayGraph(G, weight="w")
    assert sg.volume(stored, [1]) == sg.volume(stored, [1], weight="w") == 5
    assert sg.volume(stored, [1], weight=None) == sg.volume(G, [1], weight=None) == 3
    for weight in ("other", len, ["w"]):
        with pytest.raises(sg.InvalidInput, match="keeps only the weights"):
            sg.adjacency_matrix(stored, weight=weight)


def test_loops_count_in_a_representation():
    R = nx.Graph([(2, 2), (0, 1), (2, 3)])
    expected = sg.representation_operator(nx.path_graph(4), R) @ np.eye(4)
    for stored in (
        sg.ArrayGraph(R),
        sg.ArrayGraph(nx.to_numpy_array(R, range(4))),
        from_edges([2, 0, 2], [2, 1, 3]),
    ):
        actual = sg.representation_operator(nx.path_graph(4), stored) @ np.eye(4)
        assert actual.tolist() == expected.tolist()


def test_it_is_a_collection_of_nodes():
    G = from_edges(["a", "a"], ["b", "a"], nodes=["c", "b", "a"])
    assert (len(G), G.number_of_nodes(), G.number_of_edges()) == (3, 3, 1)
    assert "c" in G and "d" not in G and [] not in G
